"""The lessons in some folders. A file with a mistake is reported, and the others still load."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lrbm.engine.errors import LabError

from .authored.own_files import FilesAmongHandIns, OwnFiles
from .glossary import Glossary
from .lesson import Lesson
from .links import named
from .mistakes import Mistake, gathering, known
from .pictures import Picture
from .prose import Prose, nodes_in
from .reading.outline import FILE_NAMES, Outline, read_outline
from .reading.reader import name_of, read_draft

BUILT_IN = Path(__file__).parent
MOST_BYTES = 256 * 2**10
# The first release had eleven lessons, and numbered a lecturer's own from 12. Links keep those numbers.
_LATER_LESSONS = "memories", "temperature", "photographs", "score"
_SUFFIXES = (".md", ".markdown")


@dataclass(frozen=True)
class Broken:
    """A file that could not be loaded, and its first mistake."""

    path: Path
    line: int
    message: str
    mistakes: tuple[Mistake, ...] = field(default=(), compare=False)  # all of them
    draft: Lesson | None = field(default=None, compare=False)  # the parts of a lesson that could be read

    @classmethod
    def of(cls, path: Path, mistakes: list[Mistake], draft: Lesson | None = None) -> "Broken":
        return cls(path, mistakes[0].line, str(mistakes[0]), tuple(mistakes), draft)

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"


@dataclass(frozen=True, eq=False)
class Course:
    """The lessons by name, with their glossary and the files that could not be loaded.

    `lessons` has those too that a course file leaves out, since progress and hand-ins may name them.
    """

    lessons: dict[str, Lesson]
    glossary: Glossary
    broken: tuple[Broken, ...]
    numbered: tuple[str, ...]  # the lessons that `lesson=1`, `lesson=2`, … name in a link; no course file changes it
    outline: Outline
    folders: tuple[OwnFiles, ...]

    @property
    def title(self) -> str:
        return self.outline.title

    @property
    def introduction(self) -> Prose:
        return self.outline.introduction

    @property
    def listed(self) -> tuple[str, ...]:
        """The lessons that students are shown, in teaching order."""
        return tuple(name for name in self.outline.listed if name in self.lessons)

    @property
    def hidden(self) -> tuple[str, ...]:
        """The lessons that only a link opens."""
        return tuple(name for name in self.outline.hidden if name in self.lessons)

    @property
    def files(self) -> OwnFiles:
        """Those of the last folder, which is the lecturer's if there is one."""
        return self.folders[-1]

    @property
    def obstacles(self) -> tuple[Broken, ...]:
        """The broken files that students would miss. A draft that the course leaves out is not among them."""
        return tuple(each for each in self.broken if not (is_lesson(each.path) and self.leaves_out(name_of(each.path))))

    def leaves_out(self, name: str) -> bool:
        return name not in (*self.outline.listed, *self.outline.hidden)

    def find(self, text: str) -> str:
        """The name of the lesson that a link gives."""
        return named("lesson", text, self.numbered)

    def offered(self, name: str) -> Lesson:
        """That lesson, if a student may open it."""
        if self.leaves_out(known("lesson", name, self.numbered)):
            raise LabError(f"The lesson {name} is not part of this course.")
        if name not in self.lessons:
            raise LabError(f"The lesson {name} cannot be opened until a mistake in its file is mended.")
        return self.lessons[name]

    def number(self, name: str) -> int | None:
        """The number that students see, which is always the one of links. In another order it would mislead."""
        numbers = [self.numbered.index(each) + 1 for each in self.listed]
        return self.numbered.index(name) + 1 if name in self.listed and numbers == sorted(numbers) else None

    def picture(self, key: str) -> Picture:
        pictures = (picture for files in self.folders for picture in list(files.pictures.values()))
        if found := next((picture for picture in pictures if picture.key == key), None):
            return found
        raise LabError("The lesson no longer has this picture.")

    def picture_addresses(self, holder: Any) -> dict[str, str]:
        """A data URL for the key of each picture in some lessons, steps or prose, for a file that stands alone."""
        return {key: self.picture(key).address for key in {node[1]: 0 for node in nodes_in(holder, "picture")}}


def _listing(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        raise LabError(f"Cannot open the lessons in {folder}: {error.strerror}.") from error


def lesson_files(place: Path) -> list[Path]:
    """A folder's Markdown files, with 2 before 10; or the one file that is named."""
    if place.is_file():
        return [place]
    paths = [path for path in _listing(place) if path.suffix.lower() in _SUFFIXES and path.name[0] not in ".~"]
    wanted = (path for path in paths if path.stem.lower() != "readme")
    return sorted(wanted, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(9), path.name.lower()))


def course_files(place: Path) -> list[Path]:
    """A folder's course file, of which there should be one at most."""
    return [] if place.is_file() else [path for path in _listing(place) if path.name.lower() in FILE_NAMES]


def is_lesson(path: Path) -> bool:
    return path.name.lower() not in FILE_NAMES and name_of(path) != "glossary"


def in_link_order(paths: list[Path]) -> tuple[str, ...]:
    """The names of those lesson files, the built-in ones first, as `lesson=1`, `lesson=2`, … count them."""
    # A lecturer's lesson may have had one of the later names first, and then keeps its number.
    is_later = (path.parent == BUILT_IN and name_of(path) in _LATER_LESSONS for path in paths)
    ordered = sorted(zip(is_later, map(name_of, paths), strict=True), key=lambda each: each[0])
    return tuple(dict.fromkeys(name for _, name in ordered))


def load_course(*places: Path, files_in: Callable[[Path], OwnFiles] = OwnFiles) -> Course:
    """The course in those folders. A lesson takes the place of one with the same name from an earlier folder.

    It runs the Python files that the lessons name, so no place may ever come from a visitor or a hand-in.
    """
    lessons: dict[str, Lesson] = {}
    every_file: list[Path] = []  # a broken lesson too keeps its number, or the others' would change
    glossary, broken, folders = Glossary(), [], []
    for place in places:
        folders.append(files := files_in(place.parent if place.is_file() else place))
        taken: dict[str, Path] = {}
        for path in lesson_files(place):
            draft = None
            with gathering() as mistakes:
                if (first := taken.setdefault(name := name_of(path), path)) != path:
                    raise Mistake(1, f"{first.name} has the name {name!r} too: rename one of the two files.")
                if name == "glossary":
                    extended = glossary.extended(text_of(path))
                    glossary = glossary if mistakes else extended
                else:
                    every_file.append(path)
                    draft = read_draft(text_of(path), path, files)
            if mistakes:
                broken.append(Broken.of(path, mistakes, draft))
            elif draft:
                lessons[name] = draft
    numbered = in_link_order(every_file)
    outline = Outline(numbered)
    if paths := course_files(places[-1]):
        # A file that cannot be read may have kept an exam from the class, so only the built-in lessons are offered.
        outline = Outline(tuple(name for name in numbered if name in lessons and lessons[name].path.parent == BUILT_IN))
        with gathering() as mistakes:
            if paths[1:]:
                raise Mistake(1, f"{paths[1].name} is a course file too: remove one of the two.")
            outline = read_outline(text_of(paths[0]), numbered, {name: each.title for name, each in lessons.items()})
        broken += [Broken.of(paths[0], mistakes)] if mistakes else []
    in_order = {name: lessons[name] for name in (*outline.listed, *numbered) if name in lessons}
    return Course(in_order, glossary, tuple(broken), numbered, outline, tuple(folders))


def course_for_marking(lessons: Path | None, hand_ins: Path) -> Course:
    """The built-in lessons and those in `lessons`, where no Python is run if that folder holds the hand-ins too."""

    def files_in(folder: Path) -> OwnFiles:
        return (FilesAmongHandIns if folder.resolve() == hand_ins.resolve() else OwnFiles)(folder)

    return load_course(BUILT_IN, *([] if lessons is None else [lessons]), files_in=files_in)


def text_of(path: Path) -> str:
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
