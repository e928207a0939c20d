"""The YAML header of a lesson file."""

from dataclasses import dataclass, field

from markdown_it.tree import SyntaxTreeNode as Node

from lrbm.engine.io.formats import Format, NewerFormat
from lrbm.engine.training.declarations import read_value

from .experiment import whole
from .experiments import models
from .mistakes import Mistake, on_line
from .prose import blocks
from .yaml_blocks import YamlEntry

FORMAT = Format("lrbm-lesson", 1, "lesson")
_NUMBERS = {"format": whole("", FORMAT.version, 1, 10**6), "minutes": whole("", 5, 1, 600)}


@dataclass(frozen=True)
class Header:
    """What holds for a whole lesson."""

    minutes: int | None = None
    settings: dict[str, YamlEntry] = field(default_factory=dict)  # for every step that trains a model


def read_header(text: str) -> tuple[Header, list[Node]]:
    """A lesson's header, and the Markdown below it."""
    entries, nodes = _entries(text)
    settings = entries["settings"].mapping(models.SETTINGS, "setting") if "settings" in entries else {}
    return Header(_whole(entries, "minutes"), settings), nodes


def _entries(text: str) -> tuple[dict[str, YamlEntry], list[Node]]:
    body = text.lstrip()
    blank_lines = text[: len(text) - len(body)].count("\n")
    first = next(iter(blocks(body)), None)
    if first is None or first.type != "front_matter" or not first.map:
        return {}, blocks(text)
    entry = YamlEntry.read(first.content, blank_lines + 2, "the header")
    try:
        FORMAT.check_version(_whole(entry.mapping(), "format") or FORMAT.version)
    except NewerFormat as error:
        raise Mistake(entry.mapping()["format"].line, f"This lesson cannot be read: {error}") from error
    # Blank lines in the header's place keep the line numbers true.
    rest = "\n" * (blank_lines + first.map[1]) + "\n".join(body.split("\n")[first.map[1] :])
    return entry.mapping((*_NUMBERS, "settings")), blocks(rest)


def _whole(header: dict[str, YamlEntry], name: str) -> int | None:
    if name not in header:
        return None
    with on_line(header[name].line):
        return read_value(_NUMBERS, name, header[name].text())
