"""Answers and points that stand where they have no effect. Such an answer would be shown to students as text."""

import re
from collections.abc import Iterator, Mapping, Sequence

from markdown_it.tree import SyntaxTreeNode as Node

from ..mistakes import Mistake
from ..prose import line_of, source
from .numeric_reader import is_number_block
from .question_reader import is_choices

_HEADER_LINE = re.compile(r"^\s*assignment\s*:\s*(name|id)\s*(#.*)?$", re.IGNORECASE | re.MULTILINE)
_SOLUTION = re.compile(r"\W*(model )?(answer|solution)s?\W*", re.IGNORECASE)
_SHOWN = "Students would see this"


def refuse_a_stray_header(nodes: Sequence[Node]) -> None:
    """Without its header an assignment is an ordinary lesson, which tells its answers."""
    for node in (inner for block in nodes for inner in block.children if inner.type == "inline"):
        if found := _HEADER_LINE.search(node.content):
            line = line_of(node) + node.content.count("\n", 0, found.start())
            raise Mistake(line, "This belongs in the header: at the very top of the file, between two lines `---`.")


def exposed_answers(sections: Mapping[str, Sequence[Node]], is_assignment: bool) -> Iterator[Mistake]:
    """`sections` are those of one step by their kind, with its opening text under ""."""
    for kind, nodes in sections.items():
        for node in (inner for block in nodes for inner in block.walk()):
            is_asked = kind == "question" and node in nodes
            if is_number_block(node) and not is_asked and "answer" in node.content.lower():
                yield Mistake(line_of(node), f"{_SHOWN}: a number block stands below `### Question`, not indented.")
            elif is_assignment and kind != "result" and (advice := _advice(node, kind, nodes)):
                yield Mistake(line_of(node), f"{_SHOWN}: {advice}.")


def _advice(node: Node, kind: str, section: Sequence[Node]) -> str | None:
    """What to do with a part of an assignment's section that looks like an answer, and would not be withheld."""
    before = section[: section.index(node)] if node in section else None  # None for a part that lies inside another
    if is_choices(node) and (before is None or kind in ("try", "explain")):
        return "answers to choose from stand below `### Question`, not indented"
    if node.type == "heading" and _SOLUTION.fullmatch(source(node)):
        return "put a solution below `### Result`"
    if node.type == "blockquote" and kind == "try":
        return "put a solution below `### Result`, and write anything else without `>`"
    if kind != "explain":
        return None
    if before is None:
        is_nested = node.type == "blockquote" and node.parent and node.parent.type == "list_item"
        return "the model answer comes last, and is not indented" if is_nested else None
    if node.type != "blockquote" and before and before[-1].type == "blockquote":
        return "the model answer comes last, and each of its paragraphs begins with `>`"
    return None
