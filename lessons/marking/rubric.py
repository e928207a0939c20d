"""The rubric: which lessons count, and what each thing in them is worth. docs/marking.md describes its file."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from lrbm.engine.errors import LabError
from lrbm.engine.io.formats import Format

from ..course import Course
from ..lesson import Lesson, Step
from ..mistakes import Mistake, known, on_line
from ..reading.yaml_blocks import YamlEntry
from .platforms import CANVAS, MOODLE

FORMAT = Format("lrbm-rubric", 1, "rubric")
MOST_BYTES = 256 * 2**10
MOST_POINTS = 10_000
PLAIN = "plain"
# Each kind of points, with its default and its meaning. Wrong predictions are part of a lesson, so they cost nothing.
KINDS = {
    "prediction": (1.0, "any answer to a question of a lesson"),
    "right_prediction": (0.0, "more, if that answer is right"),
    "answer": (2.0, "a right answer in an assignment"),
    "goal": (1.0, "a goal that is reached, and that the replay confirms"),
    "goal_after_solution": (0.0, "instead, if the solution was shown first"),
    "explanation": (2.0, "the most for an explanation, which you mark in marks.csv"),
}
_KEYS = "format", "version", "title", "lessons", "points", "steps", "out_of", "late_penalty", "gradebook"
_GRADEBOOKS = {name.lower(): name for name in (MOODLE, CANVAS, PLAIN)}
_HEADING, _POINTS = " heading", " points"  # no lesson has a space in its name
_AS_WRITTEN = "# The default rubric {}. Until you change this file, each replay writes it afresh.\n"


@dataclass(frozen=True)
class Rubric:
    """What is left empty follows from the hand-ins."""

    title: str = ""
    lessons: tuple[str, ...] = ()
    points: Mapping[str, float] = field(default_factory=dict)  # by kind, where it is not the default
    steps: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # likewise, by `lesson` or `lesson/step`
    out_of: float | None = None  # what the sum is scaled to
    late_penalty: float = 0  # a share of the points
    gradebook: str = ""

    def worth(self, kind: str, lesson: Lesson, step: Step) -> float:
        return next((each[kind] for each in self._layers(lesson, step).values() if kind in each), KINDS[kind][0])

    def _layers(self, lesson: Lesson, step: Step) -> dict[str, Mapping[str, float]]:
        """Where a step's points are given. The first that has a kind counts."""
        places = {place: self.steps.get(place, {}) for place in (f"{lesson.name}/{step.name}", lesson.name)}
        return places | {_HEADING: _in_lesson_file(lesson, step), _POINTS: self.points}

    def overruled(self, lessons: list[Lesson]) -> list[str]:
        """Notes on points that the lecturer has given, in the rubric or in a heading, and that do not count."""
        notes, winners, losers = [], set[tuple[str, str]](), dict[tuple[str, str], float]()
        for lesson, step in ((each, step) for each in lessons for step in each.steps):
            for kind in _kinds_in(lesson, step):
                given = {where: each[kind] for where, each in self._layers(lesson, step).items() if kind in each}
                worth = self.worth(kind, lesson, step)
                winners |= {(where, kind) for where, points in given.items() if points == worth}
                if (seen := given.pop(_HEADING, worth)) != worth:
                    place = f"{lesson.name}/{step.name}"
                    notes.append(f"In {place} the rubric's {kind}: {worth:g} counts, and not the heading's {seen:g}.")
                losers |= {(where, kind): points for where, points in given.items()}
        for (where, kind), points in losers.items():
            if (where, kind) not in winners and (where, points) != (_POINTS, KINDS[kind][0]):
                advice = "each step has points of its own, under `steps` or in its heading"
                notes.append(f"The rubric's {kind}: {points:g} under `{where.strip()}` changes nothing: {advice}.")
        return notes


def _kinds_in(lesson: Lesson, step: Step) -> list[str]:
    """The kinds of points that a step offers."""
    kinds = ["answer"] if lesson.assignment else ["prediction", "right_prediction"]
    goal = ["goal"] if step.setup and step.setup.goal else []
    return (kinds if step.question else []) + goal + (["explanation"] if step.explanation else [])


def _in_lesson_file(lesson: Lesson, step: Step) -> dict[str, float]:
    """The points in the step's headings. Those of a question are for its right answer."""
    points = dict(step.points)
    if (right := points.pop("question", None)) is None:
        return points
    return ({"answer": right} if lesson.assignment else {"prediction": 0, "right_prediction": right}) | points


def default_text(title: str, lessons: list[Lesson]) -> str:
    """The file for a rubric that nobody has chosen. Its first line tells whether anyone has changed it since."""

    def quoted(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    def line(lesson: Lesson, step: Step, points: Mapping[str, float]) -> str:
        cells = ", ".join(f"{kind}: {round(value, 2):g}" for kind, value in points.items())
        return f"  {quoted(f'{lesson.name}/{step.name}')}: {{{cells}}}"

    kinds = [f"  {f'{kind}: {value:g}':<24}# {meaning}" for kind, (value, meaning) in KINDS.items()]
    steps = [(lesson, step) for lesson in lessons for step in lesson.steps]
    weights = [line(*place, points) for place in steps if (points := _in_lesson_file(*place))]
    lines = [
        *(f"{key}: {value}" for key, value in FORMAT.header.items()),
        "",
        f"title: {quoted(title)}  # in Canvas, the assignment's name",
        f"lessons: {quoted([lesson.name for lesson in lessons])}  # those that count",
        "points:",
        *kinds,
        "steps:  # a lesson or a step with points of its own, in place of those above",
        *(weights or [f"  # {line(*place, {'explanation': 4}).strip()}" for place in steps[-1:]]),
        "late_penalty: 0%  # of the points, for a file that Canvas calls late",
        "# out_of: 100  # scales the sum",
        "# gradebook: canvas  # or moodle or plain: the columns of grades.csv, which otherwise follow the files' names",
    ]
    text = "\n".join(lines) + "\n"
    return _AS_WRITTEN.format(_digest(text)) + text


def is_default(text: str) -> bool:
    first, _, rest = text.partition("\n")
    return f"{first}\n" == _AS_WRITTEN.format(_digest(rest))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def rubric_text(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise LabError(f"{path} is larger than the limit, {MOST_BYTES // 2**10} kB.")
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise LabError(f"Cannot open {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise LabError(f"{path} is not UTF-8 text: save it again with that encoding.") from error


def read_rubric(text: str, name: str, course: Course) -> Rubric:
    """`name` stands for the file in messages."""
    try:
        return _read(YamlEntry.read(text.replace("\N{NO-BREAK SPACE}", " "), 1, "the rubric"), course)
    except Mistake as mistake:
        raise LabError(f"{name}:{mistake.line}: {mistake}") from mistake
    except LabError as error:
        raise LabError(f"Cannot open {name}: {error}") from error


def _read(document: YamlEntry, course: Course) -> Rubric:
    # The version comes first, since a newer file may have keys that this release does not know.
    entries = document.mapping()
    header = {key: entries[key].text().lower() for key in ("format", "version") if key in entries}
    version = header.get("version", "1")
    FORMAT.checked({"format": header.get("format", FORMAT.name), "version": int(version) if _is_whole(version) else ""})
    entries = {key: entry for key, entry in document.mapping(_KEYS).items() if entry.node.value}
    rubric = Rubric()
    if entry := entries.get("title"):
        rubric = replace(rubric, title=" ".join(entry.text().split()))
    if entry := entries.get("lessons"):
        names = [name.strip() for item in entry.items() for name in item.text().split(",") if name.strip()]
        lessons = (_place("lesson", name, course.lessons, entry.line) for name in names)
        rubric = replace(rubric, lessons=tuple(dict.fromkeys(lessons)))
    if entry := entries.get("points"):
        rubric = replace(rubric, points=_points(entry))
    if entry := entries.get("steps"):
        steps = (f"{lesson.name}/{step.name}" for lesson in course.lessons.values() for step in lesson.steps)
        places = [*course.lessons, *steps]
        given = entry.mapping().items()
        weights = {_place("lesson or step", name, places, each.line): _points(each) for name, each in given}
        rubric = replace(rubric, steps=weights)
    if entry := entries.get("out_of"):
        if not (out_of := _number(entry)):
            raise Mistake(entry.line, "out_of must be above 0.")
        rubric = replace(rubric, out_of=out_of)
    if entry := entries.get("late_penalty"):
        match = re.fullmatch(r"(\d{1,3}(?:[.,]\d+)?)\s*%|0", entry.text())
        if not match or (percent := float((match[1] or "0").replace(",", "."))) > 100:
            raise Mistake(entry.line, f"late_penalty is a percentage from 0% to 100%, not {entry.text()[:30]!r}.")
        rubric = replace(rubric, late_penalty=percent / 100)
    if entry := entries.get("gradebook"):
        with on_line(entry.line):
            rubric = replace(rubric, gradebook=_GRADEBOOKS[known("gradebook", entry.text().lower(), _GRADEBOOKS)])
    return rubric


def _is_whole(text: str) -> bool:
    return bool(re.fullmatch(r"\d{1,9}", text))


def _place(kind: str, name: str, places: Iterable[str], line: int) -> str:
    """As the course spells it."""

    def plain(text: str) -> str:
        return re.sub(r"[ _]", "-", text.lower())

    spellings = {plain(place): place for place in places}
    with on_line(line):
        return spellings[known(kind, plain(name), spellings)]


def _points(entry: YamlEntry) -> dict[str, float]:
    return {kind: _number(each) for kind, each in entry.mapping(KINDS, "kind of points").items()}


def _number(entry: YamlEntry) -> float:
    """With two decimals at most, so that 1,000 is never read as 1."""
    text = entry.text()
    if not re.fullmatch(r"\d{1,5}([.,]\d\d?)?|\.\d\d?", text) or (value := float(text.replace(",", "."))) > MOST_POINTS:
        limits = f"from 0 to {MOST_POINTS}, with two decimals at most"
        raise Mistake(entry.line, f"{entry.name} takes a number {limits}, not {text[:30]!r}.")
    return value
