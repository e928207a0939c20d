"""Slips in a lesson's text that leave it readable, but that a student would see. The lesson still loads."""

import re
from collections.abc import Iterator
from functools import cache

from lrbm import assets

from .prose import blocks, line_of

_QUOTED_NUMBER = re.compile(r"\{\{\s*[A-Za-z_][\w.]*\s*\}\}")
_TIGHT_HEADING = re.compile(r"#{2,6}(?=[^#\s])")
_OPEN_FORMULA = re.compile(r"\$[A-Za-z$]|\$\S*[\\^_{]")
_TEX_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|%.*|\S")
_CLOSERS = {"{": "}", r"\left": r"\right", r"\begin": r"\end"}
_ARGUMENTS = {"^": 1, "_": 1, r"\sqrt": 1, r"\text": 1, r"\frac": 2, r"\tfrac": 2, r"\dfrac": 2, r"\binom": 2}
_ARGUMENTS[r"\term"] = 2
_DEFINITION = re.compile(r"\\([gex]?def|let|(re)?newcommand|providecommand)\b")


def slips(text: str) -> Iterator[tuple[int, str]]:
    """Each slip in a lesson's Markdown, after its line."""
    nodes = blocks(text)
    if text.lstrip().startswith("---") and blocks(text.lstrip())[0].type != "front_matter":
        yield line_of(nodes[0]), "The header is never closed, so it shows as text: end it with a line `---`."
    for node in (inner for block in nodes for inner in block.walk()):
        if node.type == "inline":
            for below, line in enumerate(node.content.split("\n")):
                if marks := _TIGHT_HEADING.match(line.lstrip()):
                    yield line_of(node) + below, f"This shows as text: a heading needs a space after `{marks[0]}`."
        elif node.type == "text" and _OPEN_FORMULA.search(node.content):
            yield line_of(node), "A formula is never closed: end it with as many `$` as it begins with."
        elif node.type.startswith("math_") and (fault := _fault_in(node.content)):
            yield line_of(node), f"In the formula `{' '.join(node.content.split())[:60]}`, {fault}."


@cache
def _commands() -> frozenset[str]:
    """The commands that the page's KaTeX knows: its source quotes each, and formula.js adds one."""
    source = (assets.FOLDER / "web" / "katex" / "katex.min.js").read_text("utf-8")
    return frozenset([r"\term", *re.findall(r'"\\(\\[A-Za-z]+)"', source)])


def _fault_in(tex: str) -> str | None:
    """The first of the usual faults in some TeX. Only KaTeX, in a browser, knows them all."""
    if quoted := _QUOTED_NUMBER.search(tex):
        return f"{quoted[0]} is not filled in: quote a number outside the `$`"
    tokens, awaited = [token for token in _TEX_TOKEN.findall(tex) if token[0] != "%"], []
    for token in tokens:
        if token[0] == "\\" and token[1:].isalpha() and token not in _commands() and not _DEFINITION.search(tex):
            return f"there is no command {token}"
        if token in _CLOSERS:
            awaited.append(_CLOSERS[token])
        elif token in _CLOSERS.values() and (not awaited or awaited.pop() != token):
            return f"a `{token}` closes nothing"
    if awaited:
        return f"a `{awaited[-1]}` is missing"
    for at, token in enumerate(tokens):
        if token in _ARGUMENTS and not _has_arguments(tokens[at + 1 :], _ARGUMENTS[token]):
            return f"`{token}` lacks an argument"
    return None


def _has_arguments(tokens: list[str], count: int) -> bool:
    """Whether the tokens begin with that many arguments, each a single token or a group in braces."""
    depth = 0
    for token in tokens:
        if depth == 0 and token in ("}", "^", "_", "&", r"\right", r"\end"):
            return False
        depth += (token == "{") - (token == "}")
        if depth == 0 and (count := count - 1) == 0:
            return True
    return False
