"""Reads a step's `Predict`, `Question` and `Explain` sections."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import takewhile

from markdown_it.tree import SyntaxTreeNode as Node

from ..mistakes import Mistake, carrying_on
from ..prose import line_of, prose, source
from ..questions import Choice, Explanation, Question
from ..setups import Setup
from .header import Header
from .numeric_reader import is_number_block, read_numeric

BOX = re.compile(r"\[\s*([xX✓]?)\s*\]\s*")
_POINTS = re.compile(r"[(\[]\s*(\d{1,4}(?:[.,]\d{1,2})?)\s*(?:points?|pts?\.?|marks?)\s*[)\]]\s*$", re.IGNORECASE)
_ORDINARY = Header()


def points_in(heading: str) -> tuple[str, float | None]:
    """A section's heading without its `(2 points)`, and that number."""
    found = _POINTS.search(heading)
    return (heading[: found.start()], float(found[1].replace(",", "."))) if found else (heading, None)


def is_choices(node: Node) -> bool:
    return node.type in ("bullet_list", "ordered_list") and any(BOX.match(source(item)) for item in node.children)


def read_question(
    heading: Node,
    nodes: list[Node],
    numbers: Collection[str] | None,
    setup: Setup | None = None,
    header: Header = _ORDINARY,
) -> Question:
    """An assignment shows no feedback, so it needs none."""
    first = next((at for at, node in enumerate(nodes) if is_choices(node) or is_number_block(node)), len(nodes))
    asked, answers = Question(" ".join(map(source, nodes[:first])), prose(nodes[:first]), ()), nodes[first:]
    if answers and is_number_block(answers[0]):
        quoted = list(takewhile(lambda node: node.type == "blockquote", answers[1:]))
        if not quoted and not header.assignment:
            raise Mistake(line_of(answers[0]), "This question has no feedback: add a line `> Why.` below the block.")
        slips = [
            (line_of(item), _choice(item, more, numbers, True)) for item, more in _items(answers[1 + len(quoted) :])
        ]
        return read_numeric(asked, answers[0], setup, prose(_unquoted(quoted), numbers), slips)
    choices, items = [], _items(answers)
    for item, feedback in items:
        with carrying_on():
            choices.append(_choice(item, feedback, numbers, not header.assignment))
    if len(choices) < len(items):
        return replace(asked, choices=tuple(choices))
    if len({choice.source for choice in choices}) < max(len(choices), 2):
        raise Mistake(line_of(heading), "A question needs two or more different answers, each `- [ ] like this`.")
    if not any(choice.right for choice in choices):
        raise Mistake(line_of(answers[0]), "No answer is marked as right: write `- [x]` before one.")
    return replace(asked, choices=tuple(choices))


def _items(nodes: list[Node]) -> list[tuple[Node, list[Node]]]:
    """Each answer in a list, with its feedback."""
    items: list[tuple[Node, list[Node]]] = []
    for node in nodes:
        if is_choices(node):
            items += [(item, item.children[1:]) for item in node.children]
        elif node.type == "blockquote":  # feedback that was not indented
            items[-1][1].append(node)
        else:
            raise Mistake(line_of(node), "Text after the answers needs a heading, `### Result`, or `>` as feedback.")
    return items


def _choice(item: Node, feedback: list[Node], numbers: Collection[str] | None, needs_feedback: bool) -> Choice:
    if not item.children or not (box := BOX.match(text := source(item.children[0]))) or box.end() == len(text):
        raise Mistake(line_of(item), "Write a wrong answer as `- [ ] text`, and a right one as `- [x] text`.")
    if needs_feedback and not feedback:
        raise Mistake(line_of(item), "This answer has no feedback: add a line `  > Why it is right, or wrong.`")
    label = prose(item.children[0].children)
    if isinstance(label[0], str):
        label[0] = BOX.sub("", label[0], count=1)
    return Choice(text[box.end() :], label, bool(box[1]), prose(_unquoted(feedback), numbers))


def _unquoted(nodes: list[Node]) -> list[Node]:
    return [inner for node in nodes for inner in (node.children if node.type == "blockquote" else [node])]


def read_explanation(
    heading: Node, nodes: list[Node], numbers: Collection[str] | None, header: Header = _ORDINARY
) -> Explanation:
    asked, answer = [node for node in nodes if node.type != "blockquote"], [n for n in nodes if n.type == "blockquote"]
    if not asked or not (answer or header.assignment):
        raise Mistake(line_of(heading), "Explain needs a question, and below it a model answer that starts with `>`.")
    return Explanation(" ".join(map(source, asked)), prose(asked, numbers), prose(_unquoted(answer), numbers))
