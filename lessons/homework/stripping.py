"""The copy of an assignment that students get. It is built from what they may see, so the rest cannot slip in."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

import yaml
from markdown_it.tree import SyntaxTreeNode as Node

from ..prose import blocks, line_of, source
from ..reading.header import split_header
from ..reading.numeric_reader import is_number_block, number_entries
from ..reading.question_reader import BOX, is_choices
from ..reading.yaml_blocks import YamlEntry, kind_of_block
from .drawing import OWN_NUMBER, name_in

_SECRET_KEYS = "claims", "solution"
_OPEN_SECTIONS = "", "question", "try", "explain"
_LINK_TARGET = re.compile(r"^ {0,3}\[([^\]\n]+)\]:[ \t]*\S.*$", re.MULTILINE)
_INNER_COMMENT = re.compile(r"\[//\]: *# *\(.*?\)[ \t]*$", re.MULTILINE | re.DOTALL)  # in a list or a quotation


@lru_cache(maxsize=32)
def for_students(text: str) -> str:
    """An assignment without answers, feedback, results, model answers, claims, solutions or comments.

    It reads like any other: every choice is ticked, and every number is 0. An ordinary lesson stays as it is.
    """
    header, body = split_header(text)
    if "assignment" not in header or "answers" in header:
        return text
    lines, section, is_past_question = body.split("\n"), "", False
    kept: list[str] = []
    for node in blocks(body):
        if node.tag in ("h2", "h3"):
            section, is_past_question = _section(node), False
        if section == "question" and (is_choices(node) or is_number_block(node)):
            if not is_past_question or kept[-1].startswith("- [x]"):
                kept += _unanswered(node)
            is_past_question = True
        elif kind_of_block(node):
            kept.append(_without_secrets(node))
        elif section in _OPEN_SECTIONS and not is_past_question and (section, node.type) != ("explain", "blockquote"):
            kept.append("\n".join(lines[slice(*node.map or (0, 0))]).rstrip())
    shown = "\n\n".join(_INNER_COMMENT.sub("", block) for block in kept)
    # A target that no link uses is Markdown's way to write a comment.
    targets = [found[0] for found in _LINK_TARGET.finditer(body) if f"[{found[1].lower()}]" in shown.lower()]
    top = {name: _written(entry.node) for name, entry in header.items()} | {"answers": "withheld"}
    if "draw" in header:
        # A number that only an answer or a solution uses is as secret as they are.
        used = {name_in(found) for found in OWN_NUMBER.finditer(f"{shown} {top.get('settings')} {top.get('reworded')}")}
        top["draw"] = _mapping(_draws(header["draw"], used))
    return "\n\n".join([f"---\n{_as_yaml(top)}---", shown, *targets]) + "\n"


def _draws(block: YamlEntry, used: set[str]) -> Iterator[tuple[str, str]]:
    for name, entry in block.mapping().items():
        if name in used:
            yield name, _written(entry.node)
        elif any(each.startswith(f"{name}.") for each in used):
            rows = (item.mapping().items() for item in entry.items())
            kept = (((key, _written(cell.node)) for key, cell in row if f"{name}.{key}" in used) for row in rows)
            yield name, f"[{', '.join(map(_mapping, kept))}]"


def _section(heading: Node) -> str:
    word = re.search(r"[a-z]+", source(heading).lower()) if heading.tag == "h3" else None
    return word[0].replace("predict", "question") if word else ""


def _unanswered(node: Node) -> Iterator[str]:
    if is_number_block(node):
        unit = {name: _written(entry.node) for name, entry in number_entries(node).items() if name == "unit"}
        yield f"```number\n{_as_yaml({'answer': '0', 'tolerance': '0'} | unit)}```"
    else:
        yield from (f"- [x] {BOX.sub('', source(item.children[0]), 1)}" for item in node.children if item.children)


def _without_secrets(block: Node) -> str:
    entries = YamlEntry.read(block.content, line_of(block) + 1, "the block").mapping()
    kept = {name: _written(entry.node) for name, entry in entries.items() if name not in _SECRET_KEYS}
    return f"```{block.info}\n{_as_yaml(kept | ({'solution': '{}'} if 'goal' in kept else {}))}```"


def _as_yaml(entries: Mapping[str, str]) -> str:
    return "".join(f"{name}: {value}\n" for name, value in entries.items())


def _mapping(entries: Iterable[tuple[str, str]]) -> str:
    return "{" + ", ".join(f"{json.dumps(name)}: {value}" for name, value in entries) + "}"


def _written(node: yaml.Node) -> str:
    """A YAML value on one line, without its comments."""
    if isinstance(node, yaml.MappingNode):
        return _mapping((key.value, _written(value)) for key, value in node.value)
    if isinstance(node, yaml.SequenceNode):
        return f"[{', '.join(map(_written, node.value))}]"
    # An own number without quotes may stand for a whole list.
    is_bare = isinstance(node, yaml.ScalarNode) and not node.style and OWN_NUMBER.fullmatch(node.value)
    return node.value if is_bare else json.dumps(node.value, ensure_ascii=False)
