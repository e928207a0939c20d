"""The YAML header of a lesson file."""

import re
from dataclasses import dataclass, field

from markdown_it.tree import SyntaxTreeNode as Node

from lrbm.engine.io.formats import Format, NewerFormat
from lrbm.engine.training.declarations import read_value

from ..experiment import choice, whole
from ..experiments import models
from ..homework.drawing import Draws, read_draws
from ..mistakes import Mistake, on_line
from ..prose import blocks
from .yaml_blocks import YamlEntry

FORMAT = Format("lrbm-lesson", 2, "lesson")
_VALUES = {
    "format": whole("", FORMAT.version, 1, 10**6),
    "minutes": whole("", 5, 1, 600),
    "assignment": choice("", "name", "id"),
    "answers": choice("", "withheld"),
}
_KEYS = *_VALUES, "settings", "draw", "reworded"
_UP_TO_ITS_END = re.compile(r"---.*?\n[ \t]*---+[ \t\r]*$", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Header:
    """What holds for a whole lesson."""

    minutes: int | None = None
    settings: dict[str, YamlEntry] = field(default_factory=dict)  # for every step that trains a model
    assignment: str = ""  # "name" or "id": what a student's numbers are drawn from. Empty in an ordinary lesson.
    draws: Draws = field(default_factory=dict)
    is_stripped: bool = False  # this is the copy for students, without the answers
    reworded: tuple[tuple[str, str], ...] = ()  # an earlier wording, and today's


def read_header(text: str) -> tuple[Header, list[Node]]:
    """A lesson's header, and the Markdown below it."""
    entries, rest = split_header(text)
    return header_of(entries), blocks(rest)


def header_of(entries: dict[str, YamlEntry]) -> Header:
    if "draw" in entries and "assignment" not in entries:
        raise Mistake(entries["draw"].line, "Only an assignment draws numbers: add `assignment: name`, or `id`.")
    return Header(
        int(minutes) if (minutes := _value(entries, "minutes")) else None,
        entries["settings"].mapping(models.SETTINGS, "setting") if "settings" in entries else {},
        str(_value(entries, "assignment") or ""),
        read_draws(entries["draw"]) if "draw" in entries else {},
        bool(_value(entries, "answers")),
        tuple(map(_rewording, entries["reworded"].items())) if "reworded" in entries else (),
    )


def split_header(text: str) -> tuple[dict[str, YamlEntry], str]:
    """The header's entries, and the text with blank lines in the header's place, which keep the line numbers true."""
    body = text.lstrip()
    blank_lines = text[: len(text) - len(body)].count("\n")
    opening = _UP_TO_ITS_END.match(body)
    first = next(iter(blocks(opening[0] if opening else body)), None) if body.startswith("---") else None
    if first is None or first.type != "front_matter" or not first.map:
        return {}, text
    entry = YamlEntry.read(first.content, blank_lines + 2, "the header")
    try:
        FORMAT.check_version(_value(entry.mapping(), "format") or FORMAT.version)
    except NewerFormat as error:
        raise Mistake(entry.mapping()["format"].line, f"This lesson cannot be read: {error}") from error
    return entry.mapping(_KEYS), "\n" * (blank_lines + first.map[1]) + "\n".join(body.split("\n")[first.map[1] :])


def _value(header: dict[str, YamlEntry], name: str) -> int | str | None:
    if name not in header:
        return None
    with on_line(header[name].line):
        return read_value(_VALUES, name, header[name].text())


def _rewording(item: YamlEntry) -> tuple[str, str]:
    entries = item.mapping(("was", "now"))
    if len(entries) < 2:
        raise Mistake(item.line, 'Each entry of `reworded` has both wordings: `- {was: "…", now: "…"}`.')
    return entries["was"].text(), entries["now"].text()
