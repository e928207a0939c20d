"""Reads a course file, which chooses, orders and hides lessons. docs/lessons.md describes the format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lrbm.engine.io.formats import Format, NewerFormat

from ..experiment import read_setting, whole
from ..links import slug
from ..mistakes import Mistake, carrying_on, meant, note, on_line
from ..prose import Prose, blocks, prose
from .reader import name_of
from .yaml_blocks import YamlEntry

FORMAT = Format("lrbm-course", 1, "course file")
FILE_NAMES = "course.yaml", "course.yml"
_KEYS = "format", "title", "introduction", "lessons", "hidden"


@dataclass(frozen=True)
class Outline:
    """Which lessons a course has. Any other is left out."""

    listed: tuple[str, ...]  # in teaching order
    hidden: tuple[str, ...] = ()  # not listed, but a link opens them
    title: str = ""
    introduction: Prose = field(default_factory=list)


def read_outline(text: str, numbered: Sequence[str], titles: Mapping[str, str]) -> Outline:
    """`numbered` has the name of every lesson that there is, and `titles` the title of each that could be read."""
    block = YamlEntry.read(text, 1, "the course file")
    _check_version(block)
    entries = block.mapping(_KEYS)
    # An unknown key may have meant `lessons`, and an empty file may be one that is being saved.
    if "lessons" not in entries and (not entries or block.mapping().keys() - set(_KEYS)):
        raise Mistake(block.line, "A course file lists its lessons below a line `lessons:`.")
    listed = _names(entries["lessons"], numbered, titles) if "lessons" in entries else tuple(numbered)
    hidden = _names(entries["hidden"], numbered, titles) if "hidden" in entries else ()
    if not listed and not hidden:
        note(Mistake(entries.get("lessons", block).line, "The course has no lesson: name some, each as `- energy`."))
    title, introduction = "", []
    if entry := entries.get("title"):
        with carrying_on(entry.line):
            title = entry.text()
    if entry := entries.get("introduction"):
        with carrying_on(entry.line):
            introduction = prose(blocks("\n" * (entry.line - 1) + entry.text()))
    return Outline(tuple(name for name in listed if name not in hidden), hidden, title, introduction)


def _check_version(block: YamlEntry) -> None:
    """Before the other keys, of which a later version may have more."""
    for key, node in block.node.value if block.is_mapping else ():
        if str(key.value).lower() == "format":
            entry = YamlEntry(node, block.first_line, "format")
            with on_line(entry.line):
                try:
                    FORMAT.check_version(read_setting({"format": whole("", 1, 1, 10**6)}, "format", entry.text()))
                except NewerFormat as error:
                    raise Mistake(entry.line, f"This course file cannot be read: {error}") from error


def _names(entry: YamlEntry, numbered: Sequence[str], titles: Mapping[str, str]) -> tuple[str, ...]:
    """Each lesson may be given by its name, its file's name or its title."""
    by_title, names = {slug(title): name for name, title in titles.items()}, list[str]()
    for item in entry.items():
        with carrying_on(item.line):
            whole_text = item.text()
            for text in [whole_text] if slug(whole_text) in by_title else filter(str.strip, whole_text.split(",")):
                name = name_of(Path(f"{slug(text).removesuffix('-markdown').removesuffix('-md')}.md"))
                found = name if name in numbered else by_title.get(slug(text))
                if not found and name.isdecimal() and 1 <= int(name[:9]) <= len(numbered):
                    found = numbered[int(name[:9]) - 1]
                    note(Mistake(item.line, f"A number changes as lessons are added: write {found}, not {name}."))
                found = found or meant(item.line, "lesson", name, numbered)
                if found in names:
                    note(Mistake(item.line, f"The lesson {found} is named twice."))
                elif found:
                    names.append(found)
    return tuple(names)
