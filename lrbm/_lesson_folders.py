"""Checks a folder of lessons as a whole: each file, and what it says of the others and of the lab's pages."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from PIL import Image

from lrbm.app.protocol.parts import PAGES
from lrbm.app.training.links import read_run_link
from lrbm.engine.errors import LabError
from lrbm.lessons.checks.checking import as_lines, count_claims, lesson_failures
from lrbm.lessons.checks.link_checking import link_faults, links_in, query_of
from lrbm.lessons.checks.proofreading import slips
from lrbm.lessons.checks.run_checking import Failure
from lrbm.lessons.course import BUILT_IN, Course, course_files, is_lesson, lesson_files, load_course, text_of
from lrbm.lessons.homework.drawing import OWN_NUMBER
from lrbm.lessons.mistakes import known
from lrbm.lessons.pictures import Picture
from lrbm.lessons.prose import blocks, line_of
from lrbm.lessons.reading.reader import name_of

from ._progress import with_progress

# What Explore's link holds besides a run.
_BESIDE_A_RUN = "page", "start", "inhibition", "embed", "theme"
_NEARLY_A_COURSE_FILE = re.compile(r".*course.*\.ya?ml(\.txt)?|course\.txt", re.IGNORECASE)


class Checked(NamedTuple):
    """A folder's results."""

    files: list[dict[str, Any]]  # as `check_lessons` returns them
    notes: list[str]  # what may be meant, but is easily overlooked


def checked(place: Path | None, seeds: Sequence[int], progress: bool) -> Checked:
    """`place` is a folder or one lesson; without one, the built-in course."""
    place = place or BUILT_IN
    paths = [*lesson_files(place), *course_files(place)]
    if not paths:
        raise LabError(f"There is no lesson in {place}: a lesson is a file whose name ends in .md.")
    if place.is_file() and place.suffix.lower() in (".py", ".yaml", ".yml"):
        raise LabError(f"{place.name} is no lesson: give the folder that it is in.")
    course = load_course(place) if BUILT_IN in (place, place.parent) else load_course(BUILT_IN, place)
    linked = _as_linked(course, place)
    files = [_checked_file(path, course, linked, seeds, progress) for path in paths]
    names = [name_of(path) for path in paths if is_lesson(path)]
    notes = [f"The course file leaves out {name}." for name in names if course.leaves_out(name)]
    notes += [f"{path.name} is not read: its name must end in .md." for path in sorted(place.glob("*.md.txt"))]
    if place.is_dir() and not course_files(place):
        misnamed = (path.name for path in sorted(place.iterdir()) if _NEARLY_A_COURSE_FILE.fullmatch(path.name))
        notes += [f"{name} is not read, so every lesson is offered: a course file is course.yaml." for name in misnamed]
    return Checked(
        [each for path, each in zip(paths, files, strict=True) if is_lesson(path) or each["failures"]], notes
    )


def _as_linked(course: Course, place: Path) -> Course:
    """A lesson that is checked alone may link to the files beside it, which are neither read nor run."""
    if not place.is_file():
        return course
    beside = (name_of(path) for path in lesson_files(place.parent) if is_lesson(path))
    names = tuple(dict.fromkeys([*course.numbered, *beside]))
    return replace(course, numbered=names, outline=replace(course.outline, listed=names))


def _checked_file(path: Path, course: Course, linked: Course, seeds: Sequence[int], progress: bool) -> dict[str, Any]:
    broken = next((each for each in course.broken if each.path == path), None)
    failures = [(mistake.line, str(mistake)) for mistake in broken.mistakes] if broken else []
    name = name_of(path) if path.suffix.lower() not in (".yaml", ".yml") else path.name
    lesson = broken.draft if broken else course.lessons[name] if is_lesson(path) else None
    text = ""
    with suppress(LabError):  # which is among the mistakes
        text = lesson.markdown if lesson else text_of(path) if name != path.name else ""
    if lesson:
        failures += with_progress(lesson_failures(lesson, seeds, is_whole=not broken), name, progress)
    else:
        failures += slips(OWN_NUMBER.sub("1", text))
    failures += [*link_faults(text, linked), *_page_link_faults(text), *_picture_faults(text, course)]
    lines = as_lines(path, failures)
    return {"name": name, "claims": count_claims(lesson) if lesson else 0, "passed": not lines, "failures": lines}


def _page_link_faults(text: str) -> Iterator[Failure]:
    for line, query in ((line, query_of(address)) for line, address in links_in(text) if address.startswith("?")):
        complaints: list[str] = []
        try:
            if known("page", query.get("page", "explore"), PAGES) == "explore" and not {"lesson", "step"} & set(query):
                run = {name: value for name, value in query.items() if name not in _BESIDE_A_RUN}
                read_run_link(run, complaints.append, lambda: None)
        except LabError as error:
            complaints.append(f"In the link: {error}")
        yield from ((line, complaint) for complaint in complaints)


def _picture_faults(text: str, course: Course) -> Iterator[Failure]:
    """Loading a lesson looks only at how a picture's file begins."""
    for node in (inner for block in blocks(text) for inner in block.walk() if inner.type == "image"):
        if (picture := course.files.pictures.get(str(node.attrs["src"]))) and not _is_sound(picture):
            yield line_of(node), "This picture is damaged or cut short, so a browser would not show it: save it again."


def _is_sound(picture: Picture) -> bool:
    try:
        if picture.kind == "image/svg+xml":
            return ElementTree.fromstring(picture.contents()).tag == "{http://www.w3.org/2000/svg}svg"
        with Image.open(io.BytesIO(picture.contents())) as image:
            image.load()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return False
    return True
