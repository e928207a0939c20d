"""Slips in a lesson's text that leave it readable, but that a student would see. The lesson still loads."""

import re
from collections.abc import Iterator
from functools import cache

from markdown_it.tree import SyntaxTreeNode as Node

from lrbm import assets

from ..prose import blocks, line_of
from ..reading.yaml_blocks import kind_of_block

_QUOTED_NUMBER = re.compile(r"\{\{\s*[A-Za-z_][\w.]*\s*\}\}")
_TIGHT_HEADING = re.compile(r"#{2,6}(?=[^#\s])")
_OPEN_FORMULA = re.compile(r"\$[A-Za-z$]|\$\S*[\\^_{]")
_TAGS = "a|b|i|u|p|br|hr|em|strong|su[bp]|img|div|span|center|font|table|details|figure|iframe|video|h[1-6]"
# What people write from habit, and Markdown here leaves as it is typed.
_HABITS = {
    r"<<[a-z_][\w.]*>>": "This shows as text: only an assignment has own numbers, which its header draws.",
    r"<!--": "A comment shows as text: write `[//]: # (like this)` after an empty line.",
    rf"<({_TAGS})( +[\w-]+=[^>]*)? */?>": "HTML shows as text: write Markdown, as in `**bold**` or `![words](a.png)`.",
    r"!\[[^\]]*\] ?\(": "This picture shows as text: write `![words](<my file.png>)` if the file's name has a space.",
    r"(?<!!)\[[^\]]+\]\((https?:|\?)": "This link shows as text: end it with `)`, and write %20 for a space.",
    r"\{\{|\}\}": "This shows as text: a number is quoted with two braces on each side, as in {{name}}.",
    r"\\(frac|sum|text|term|begin|alpha|beta|sigma|mathbf)\b": "TeX shows as text unless it stands between `$` signs.",
}
_WHOLE_NUMBER = re.compile(r"\{\{[^{}]*\}\}")
_TEX_BRACKETS = re.compile(r"\\\(.*\\\)|\\\[.*[\\^_=].*\\\]|^\\\[$")
_CODE_OR_FORMULA = re.compile(r"`+[^`]*`+|\$+[^$]*\$+")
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
        if node.tag in ("h1", "h2") and (marked := _marked_up(node)):
            yield line_of(node), f"A title is plain text, so {marked} in it shows as it is typed."
        elif node.type == "fence" and node.map and node.map[1] - node.map[0] < len(node.content.splitlines()) + 2:
            if not kind_of_block(node) and re.search("^##", node.content, re.MULTILINE):
                yield line_of(node), "This block is never closed, so all below it shows as code: end it with ```."
        elif node.type == "inline":
            plain = _CODE_OR_FORMULA.sub(lambda found: "x" + "\n" * found[0].count("\n"), node.content)
            for below, line in enumerate(plain.split("\n")):
                if _TEX_BRACKETS.search(line.strip()):
                    yield line_of(node) + below, r"This shows as text: put a formula between `$` signs, not \( and \)."
                if marks := _TIGHT_HEADING.match(line.lstrip()):
                    yield line_of(node) + below, f"This shows as text: a heading needs a space after `{marks[0]}`."
        elif node.type == "text" and _OPEN_FORMULA.search(node.content):
            yield line_of(node), "A formula is never closed: end it with as many `$` as it begins with."
        elif node.type == "text" and (advice := _habit_in(node.content)):
            yield line_of(node), advice
        elif node.type.startswith("math_") and (fault := fault_in_formula(node.content)):
            yield line_of(node), f"In the formula `{' '.join(node.content.split())[:60]}`, {fault}."


def _marked_up(heading: Node) -> str | None:
    kinds = {
        "math_inline": "a formula",
        "code_inline": "`code`",
        "strong": "**bold**",
        "em": "*italics*",
        "link": "a link",
    }
    found = (kinds.get(node.type) or ("{{name}}" if "{{" in node.content else None) for node in heading.walk())
    return next(filter(None, found), None)


def _habit_in(text: str) -> str | None:
    text = _WHOLE_NUMBER.sub("", text)
    return next((advice for habit, advice in _HABITS.items() if re.search(habit, text, re.IGNORECASE)), None)


@cache
def _commands() -> frozenset[str]:
    """The commands that the page's KaTeX knows: its source quotes each, and formula.js adds one."""
    source = (assets.FOLDER / "web" / "katex" / "katex.min.js").read_text("utf-8")
    return frozenset([r"\term", *re.findall(r'"\\(\\[A-Za-z]+)"', source)])


def fault_in_formula(tex: str) -> str | None:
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
