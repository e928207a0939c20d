"""Markdown as a tree of plain data. The page builds elements from it, so no text of a lesson ever runs as HTML.

A node is text, or [tag, child, …]. The tags `math`, `formula` (set on a line of its own) and `number` hold one text;
`term` and `a` hold a glossary entry's name or an address, and then their children. `picture` holds a picture's key,
and the words that stand for it.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, ValuesView
from dataclasses import is_dataclass
from typing import Any, TypeAlias

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from .mistakes import Mistake, carrying_on, known, note

Prose: TypeAlias = list[Any]

_PARSER = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .use(front_matter_plugin)
    .use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
)
_TAGS = {"p", "ul", "ol", "li", "blockquote", "em", "strong", "table", "thead", "tbody", "tr", "th", "td", "hr"}
_LEAVES = {
    "math_inline": "math",
    "math_inline_double": "formula",
    "math_block": "formula",
    "code_inline": "code",
    "code_block": "pre",
    "fence": "pre",
}
FOLLOWED_ADDRESS = re.compile(r"https?://|\?")
# In the place of the numbers of an experiment that could not be read: nothing can be said against any name then.
ANY_NUMBER: Collection[str] = frozenset(["any"])
_NUMBER = re.compile(r"\{\{\s*([^{}]*?)\s*\}\}")


def blocks(text: str) -> list[SyntaxTreeNode]:
    """The top-level blocks of a Markdown text."""
    return SyntaxTreeNode(_PARSER.parse(text)).children


def line_of(node: SyntaxTreeNode) -> int:
    """Markdown knows only the line on which a paragraph begins, so the breaks within it are counted."""
    breaks = 0
    while not node.is_root and not node.map and node.parent:
        earlier = node.parent.children[: node.parent.children.index(node)]
        breaks += sum(each.type in ("softbreak", "hardbreak") for sibling in earlier for each in sibling.walk())
        node = node.parent
    return node.map[0] + 1 + breaks if not node.is_root and node.map else 1


def source(node: SyntaxTreeNode) -> str:
    """The Markdown of a heading or a paragraph, on one line."""
    return " ".join(" ".join(each.content for each in node.walk() if each.type == "inline").split())


def prose(nodes: Iterable[SyntaxTreeNode], numbers: Collection[str] | None = None) -> Prose:
    """Parsed Markdown as a tree. `numbers` are those that the text may quote as {{name}}."""
    return [converted for node in nodes for converted in _converted(node, numbers)]


def _converted(node: SyntaxTreeNode, numbers: Collection[str] | None) -> Iterator[Any]:
    if node.type == "text":
        yield from _with_numbers(node, numbers)
    elif node.type in ("softbreak", "hardbreak"):
        yield " "
    elif node.type in _LEAVES:
        yield [_LEAVES[node.type], node.content.strip()]
    elif node.type == "image":
        if "picture" in node.meta:  # the lesson's reader has found its file
            yield ["picture", node.meta["picture"], " ".join(node.content.split())]
        else:
            note(Mistake(line_of(node), "Only a lesson can hold a picture."))
    elif node.type == "link" and FOLLOWED_ADDRESS.match(address := str(node.attrs["href"])):
        yield ["a", address, *prose(node.children, numbers)]
    elif node.type == "heading" or node.tag in _TAGS:
        yield [node.tag if node.tag in _TAGS else "h4", *prose(node.children, numbers)]
    else:
        yield from prose(node.children, numbers)


def _with_numbers(node: SyntaxTreeNode, numbers: Collection[str] | None) -> Iterator[Any]:
    for at, piece in enumerate(_NUMBER.split(node.content)):
        if at % 2 == 0:
            yield from [piece] if piece else []
        elif numbers is None:
            note(Mistake(line_of(node), f"{{{{{piece}}}}} can only be quoted after an experiment has run."))
            yield piece
        else:
            if numbers is not ANY_NUMBER and piece.lower() not in numbers:
                with carrying_on(line_of(node)):
                    known("number", piece.lower(), numbers)
            yield ["number", piece.lower()]


def nodes_in(holder: Any, *tags: str) -> Iterator[Prose]:
    """The nodes with those tags in some prose, or in whatever holds prose: a step, a lesson, or a list of either."""
    if isinstance(holder, list) and holder and isinstance(holder[0], str) and holder[0] in tags:
        yield holder
    elif is_dataclass(holder):
        yield from nodes_in(vars(holder), *tags)
    elif isinstance(holder, Mapping):
        yield from nodes_in(holder.values(), *tags)
    elif isinstance(holder, list | tuple | ValuesView):
        for each in holder:
            yield from nodes_in(each, *tags)


def filled(nodes: Prose, texts: Mapping[str, str]) -> Prose:
    """With each number's name replaced by its text."""
    return [
        node
        if isinstance(node, str)
        else ["number", texts.get(node[1], "?")]
        if node[0] == "number"
        else [node[0], *filled(node[1:], texts)]
        for node in nodes
    ]
