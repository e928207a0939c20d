"""The copy of an assignment that students get. It is built from what they may see, so the rest cannot slip in."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import yaml
from markdown_it.tree import SyntaxTreeNode as Node

from .header import split_header
from .numeric_reader import is_number_block, number_entries
from .prose import blocks, line_of, source
from .question_reader import BOX, is_choices
from .yaml_blocks import YamlEntry

_SECRET_KEYS = "claims", "solution"
_LINK_TARGET = re.compile(r"^ {0,3}\[([^\]\n]+)\]:[ \t]*\S.*$", re.MULTILINE)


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
        elif node.type == "fence" and re.search("experiment|figure", node.info.lower()):
            kept.append(_without_secrets(node))
        elif not (is_past_question or section == "result" or (section, node.type) == ("explain", "blockquote")):
            kept.append("\n".join(lines[slice(*node.map or (0, 0))]).rstrip())
    shown = "\n\n".join(kept)
    # A target that no link uses is Markdown's way to write a comment.
    targets = [found[0] for found in _LINK_TARGET.finditer(body) if f"[{found[1].lower()}]" in shown.lower()]
    top = {name: _plain(entry.node) for name, entry in header.items()} | {"answers": "withheld"}
    return "\n\n".join([f"---\n{_as_yaml(top)}---", shown, *targets]) + "\n"


def _section(heading: Node) -> str:
    word = re.search(r"[a-z]+", source(heading).lower()) if heading.tag == "h3" else None
    return word[0].replace("predict", "question") if word else ""


def _unanswered(node: Node) -> Iterator[str]:
    if is_number_block(node):
        unit = {name: entry.text() for name, entry in number_entries(node).items() if name == "unit"}
        yield f"```number\n{_as_yaml({'answer': '0', 'tolerance': '0'} | unit)}```"
    else:
        yield from (f"- [x] {BOX.sub('', source(item.children[0]), 1)}" for item in node.children if item.children)


def _without_secrets(block: Node) -> str:
    entries = YamlEntry.read(block.content, line_of(block) + 1, "the block").mapping()
    kept = {name: _plain(entry.node) for name, entry in entries.items() if name not in _SECRET_KEYS}
    return f"```{block.info}\n{_as_yaml(kept | ({'solution': {}} if 'goal' in kept else {}))}```"


def _plain(node: yaml.Node) -> Any:
    if isinstance(node, yaml.MappingNode):
        return {key.value: _plain(value) for key, value in node.value}
    return [*map(_plain, node.value)] if isinstance(node, yaml.SequenceNode) else node.value


def _as_yaml(entries: dict[str, Any]) -> str:
    return "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in entries.items())
