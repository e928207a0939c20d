"""The lessons in some folders. A file with a mistake is reported, and the others still load."""

import re
from dataclasses import dataclass
from pathlib import Path

from lrbm.engine.errors import LabError

from .glossary import Glossary
from .lesson import Lesson
from .mistakes import Mistake
from .reader import name_of, read_lesson

BUILT_IN = Path(__file__).parent
MOST_BYTES = 256 * 2**10
# The first release had eleven lessons, and numbered a lecturer's own from 12. Links keep those numbers.
_LATER_LESSONS = "memories", "temperature", "photographs", "score"
_SUFFIXES = (".md", ".markdown")


@dataclass(frozen=True)
class Broken:
    """A lesson file that could not be loaded, and its first mistake."""

    path: Path
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"


@dataclass(frozen=True, eq=False)
class Course:
    """The lessons by name, in teaching order, with their glossary and the files that could not be loaded."""

    lessons: dict[str, Lesson]
    glossary: Glossary
    broken: tuple[Broken, ...]
    numbered: tuple[str, ...]  # the lessons that `lesson=1`, `lesson=2`, … name in a link


def lesson_files(place: Path) -> list[Path]:
    """A folder's Markdown files, with 2 before 10; or the one file that is named."""
    if place.is_file():
        return [place]
    try:
        paths = [path for path in place.iterdir() if path.suffix.lower() in _SUFFIXES and path.name[0] not in ".~"]
    except OSError as error:
        raise LabError(f"Cannot open the lessons in {place}: {error.strerror}.") from error
    wanted = (path for path in paths if path.stem.lower() != "readme")
    return sorted(wanted, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(9), path.name.lower()))


def load_course(*places: Path) -> Course:
    """The course in those folders. A lesson takes the place of one with the same name from an earlier folder."""
    lessons: dict[str, Lesson] = {}
    glossary, broken = Glossary(), []
    for place in places:
        taken: dict[str, Path] = {}
        for path in lesson_files(place):
            try:
                if (first := taken.setdefault(name := name_of(path), path)) != path:
                    raise Mistake(1, f"{first.name} has the name {name!r} too: rename one of the two files.")
                if name == "glossary":
                    glossary = glossary.extended(_text(path))
                else:
                    lessons[name] = read_lesson(_text(path), path)
            except Mistake as mistake:
                broken.append(Broken(path, mistake.line, str(mistake)))
    numbered = sorted(lessons, key=lambda name: name in _LATER_LESSONS)
    return Course(lessons, glossary, tuple(broken), tuple(numbered))


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise Mistake(1, f"The file is larger than the limit, {MOST_BYTES // 2**10} kB.")
        # Markdown takes a no-break space, as in text that was pasted from slides, for a letter.
        return path.read_text("utf-8-sig").replace("\N{NO-BREAK SPACE}", " ")
    except OSError as error:
        raise Mistake(1, f"Cannot open the file: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise Mistake(line, "The file is not UTF-8 text: save it again with that encoding.") from error
