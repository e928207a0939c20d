"""The files that a lecturer starts from. Their texts are in assets/starter."""

import re
from pathlib import Path

from lrbm import assets
from lrbm.engine.errors import LabError

from ..course import BUILT_IN, course_files, in_link_order, is_lesson, lesson_files
from ..homework.assignments import READY
from ..homework.drawing import filled_in
from ..links import slug
from ..reading import header, outline
from ..reading.reader import name_of

_FIRST_NUMBER = 12  # which links give to a lecturer's first lesson
_LONGEST_TITLE = 80
_COURSE = """\
format: {version}
title: Boltzmann machines, by experiment

# Students see these lessons, in this order. One that is named nowhere in this file is left out.
lessons:
{lessons}
# These are not listed, but a link opens them.
hidden: []
"""


def write_starters(folder: Path, title: str | None, *, python: bool, assignment: bool, course: bool) -> list[Path]:
    """Write what is asked for, or else a plain lesson. If any of those files is there already, none is written."""
    if folder.is_file() or (folder.suffix.lower() == ".md" and not folder.exists()):
        raise LabError(f'Give a folder, not {folder.name}; the file is named after --title "Your title".')
    present = [path for path in lesson_files(folder) if is_lesson(path)] if folder.exists() else []
    texts: dict[str, str] = {}
    if python or title is not None or not (assignment or course):
        texts |= _lesson(title, python, present)
    if assignment:
        _refuse_a_taken_name("assignment", present, "rename that file first")
        texts["assignment.md"] = READY.read_text("utf-8")
    if course:
        if folder.exists() and (paths := course_files(folder)):
            raise LabError(f"{paths[0]} is there already, and nothing was written.")
        own = [*present, *(Path(name) for name in texts if name.endswith(".md"))]
        lines = "".join(f"  - {name}\n" for name in in_link_order([*_built_in(), *own]))
        texts[outline.FILE_NAMES[0]] = _COURSE.format(version=outline.FORMAT.version, lessons=lines)
    return _written(folder, texts)


def _built_in() -> list[Path]:
    return [path for path in lesson_files(BUILT_IN) if is_lesson(path)]


def _lesson(title: str | None, python: bool, present: list[Path]) -> dict[str, str]:
    title = " ".join((("One unit" if python else "My lesson") if title is None else title).split())
    if len(title) > _LONGEST_TITLE or not any(map(str.isalpha, title)):
        raise LabError(f"A title needs a letter, and has at most {_LONGEST_TITLE} characters.")
    # A later lesson gets a later file name, and so leaves the others' numbers as they are.
    numbers = [re.match(r"\d{1,6}(?!\d)", path.name) for path in present]
    last = max((int(found[0]) for found in numbers if found), default=_FIRST_NUMBER - 1)
    file = f"{last + 1:02}-{slug(title)}.md" if all(numbers) else f"{slug(title)}.md"
    _refuse_a_taken_name(name := name_of(Path(file)), present, "choose another --title")
    if name in ("glossary", "readme", *map(name_of, _built_in())):
        raise LabError(f"The name {name} is the lab's own: choose another --title.")
    stem = name.replace("-", "_")
    templates = {file: "python.md" if python else "lesson.md"}
    templates |= {f"{stem}_{kind}.py": f"{kind}.py.txt" for kind in ("experiment", "figure") if python}
    values = {"title": title, "stem": stem, "format": str(header.FORMAT.version)}
    return {
        name: filled_in((assets.FOLDER / "starter" / template).read_text("utf-8"), values)
        for name, template in templates.items()
    }


def _refuse_a_taken_name(name: str, present: list[Path], advice: str) -> None:
    if taken := [path for path in present if name_of(path) == name]:
        raise LabError(f"{taken[0]} is there already, and nothing was written: {advice}.")


def _written(folder: Path, texts: dict[str, str]) -> list[Path]:
    paths = [folder / name for name in texts]
    if taken := [path for path in paths if path.exists() or path.is_symlink()]:
        raise LabError(f"{taken[0]} is there already, and nothing was written.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path in paths:
            with path.open("x", encoding="utf-8") as file:
                file.write(texts[path.name])
    except OSError as error:
        raise LabError(f"Cannot write to {folder}: {error.strerror}.") from error
    return paths
