"""Reads a step's `Predict`, `Question` and `Explain` sections."""

import re
from collections.abc import Collection

from markdown_it.tree import SyntaxTreeNode as Node

from .mistakes import Mistake
from .prose import line_of, prose, source
from .questions import Choice, Explanation, Question

_BOX = re.compile(r"\[\s*([xX✓]?)\s*\]\s*")


def is_choices(node: Node) -> bool:
    return node.type in ("bullet_list", "ordered_list") and any(_BOX.match(source(item)) for item in node.children)


def read_question(heading: Node, nodes: list[Node], numbers: Collection[str] | None) -> Question:
    first = next((at for at, node in enumerate(nodes) if is_choices(node)), len(nodes))
    items: list[tuple[Node, list[Node]]] = []
    for node in nodes[first:]:
        if is_choices(node):
            items += [(item, item.children[1:]) for item in node.children]
        elif node.type == "blockquote":  # feedback that was not indented
            items[-1][1].append(node)
        else:
            raise Mistake(line_of(node), "Text after the answers needs a heading, `### Result`, or `>` as feedback.")
    choices = [_choice(item, feedback, numbers) for item, feedback in items]
    if len({choice.source for choice in choices}) < max(len(choices), 2):
        raise Mistake(line_of(heading), "A question needs two or more different answers, each `- [ ] like this`.")
    if not any(choice.right for choice in choices):
        raise Mistake(line_of(items[0][0]), "No answer is marked as right: write `- [x]` before one.")
    return Question(" ".join(map(source, nodes[:first])), prose(nodes[:first]), tuple(choices))


def _choice(item: Node, feedback: list[Node], numbers: Collection[str] | None) -> Choice:
    if not item.children or not (box := _BOX.match(text := source(item.children[0]))) or box.end() == len(text):
        raise Mistake(line_of(item), "Write a wrong answer as `- [ ] text`, and a right one as `- [x] text`.")
    if not feedback:
        raise Mistake(line_of(item), "This answer has no feedback: add a line `  > Why it is right, or wrong.`")
    label = prose(item.children[0].children)
    if isinstance(label[0], str):
        label[0] = _BOX.sub("", label[0], count=1)
    return Choice(text[box.end() :], label, bool(box[1]), prose(_unquoted(feedback), numbers))


def _unquoted(nodes: list[Node]) -> list[Node]:
    return [inner for node in nodes for inner in (node.children if node.type == "blockquote" else [node])]


def read_explanation(heading: Node, nodes: list[Node], numbers: Collection[str] | None) -> Explanation:
    asked, answer = [node for node in nodes if node.type != "blockquote"], [n for n in nodes if n.type == "blockquote"]
    if not asked or not answer:
        raise Mistake(line_of(heading), "Explain needs a question, and below it a model answer that starts with `>`.")
    return Explanation(" ".join(map(source, asked)), prose(asked, numbers), prose(_unquoted(answer), numbers))
