"""A class's hand-ins, marked against the lessons, with their experiments run again."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.figures.spreadsheet import csv_bytes
from lrbm.engine.jobs import Job, part

from .course import Course
from .experiment_run import ExperimentRun
from .experiments.models import EARLIER_DEFAULTS
from .handin import MOST_BYTES, HandIn, Record, Result, printable
from .lesson import Step
from .questions import Choice
from .setups import MOST_SEED, Setup

# From the best to the worst.
VERDICTS = SAME, WITHIN_CHANCE, CHANGED, DIFFERS = "same", "within chance", "lesson changed", "differs"
_OTHER_SEEDS = 5
# Six runs estimate the spread; Student's t with five degrees of freedom passes 7 about once in a thousand.
_SPREADS = 7 * math.sqrt(1 + 1 / (1 + _OTHER_SEEDS))
_COLUMNS = [
    "student",
    "file",
    "lesson",
    "step",
    "question",
    "answer",
    "right",
    "explanation",
    "goal",
    "seed",
    "controls",
    "replay",
]


@dataclass(frozen=True, eq=False)
class MarkedStep:
    """A student's record of one step, beside the lesson's own step and the verdicts of the replay."""

    lesson: str
    name: str
    step: Step | None  # None if the course has no such step
    record: Record
    verdicts: dict[str, str]  # for each of the record's results

    @property
    def choice(self) -> Choice | None:
        return self.step.question.choice(self.record.answer) if self.step and self.step.question else None

    @property
    def right(self) -> bool | None:
        return self.choice.right if self.choice else None

    @property
    def goal(self) -> str:
        goal, solved = self.step.setup.goal if self.step and self.step.setup else None, self.record.solved
        if not goal:
            return ""
        if not (solved and self.verdicts["solved"] in (SAME, WITHIN_CHANCE) and goal.holds(solved.numbers)):
            return "not reached"
        return "solution shown" if self.record.saw_solution else "reached"

    @property
    def verdict(self) -> str:
        is_gone = not self.step or (self.record.answer and not self.choice)
        return max([*self.verdicts.values(), *([CHANGED] if is_gone else [])], key=VERDICTS.index, default="")


@dataclass(frozen=True, eq=False)
class Student:
    """One hand-in, marked."""

    name: str
    file: str
    steps: list[MarkedStep]


def read_folder(folder: Path, ignored: tuple[Path, ...] = ()) -> tuple[dict[str, HandIn], list[str]]:
    """The hand-ins in a folder and its subfolders, by file name, and why each other file was skipped."""
    if not folder.exists():
        raise LabError(f"There is no folder {folder}.")
    hand_ins, skipped = {}, []
    for path in sorted(folder.rglob("*")) if folder.is_dir() else [folder]:
        parts = path.relative_to(folder).parts or (path.name,)
        if not path.is_file() or path.resolve() in ignored or any(each.startswith((".", "__MACOSX")) for each in parts):
            continue
        name = printable("/".join(parts))
        try:
            with path.open("rb") as file:
                hand_ins[name] = HandIn.from_bytes(file.read(MOST_BYTES + 1), name)
        except OSError as error:
            skipped.append(f"Cannot open {name}: {error.strerror}.")
        except LabError as error:
            skipped.append(str(error))
    hand_ins, notes = _without_repeats(hand_ins)
    return hand_ins, skipped + notes


def _without_repeats(hand_ins: dict[str, HandIn]) -> tuple[dict[str, HandIn], list[str]]:
    """Leave out each file whose work is all in another of that student's. Also returns what to tell the lecturer."""
    files_of: dict[str, list[str]] = {}
    for file, hand_in in hand_ins.items():
        files_of.setdefault(" ".join(hand_in.student.casefold().split()) or file, []).append(file)
    kept, notes = dict(hand_ins), []
    for files in files_of.values():
        for file in reversed(files):
            others = (other for other in files if other != file and other in kept)
            if fuller := next((other for other in others if kept[file].is_within(kept[other])), None):
                notes.append(f"{file} is left out: {fuller} has the same name, and all of its answers.")
                del kept[file]
        if len(left := [file for file in files if file in kept]) > 1:
            notes.append(f"{' and '.join(left)} have the same name but different answers, so each is marked.")
    return kept, notes


def marking(hand_ins: dict[str, HandIn], course: Course) -> Job[list[Student]]:
    """Mark those hand-ins, which are given by file name, and run each experiment in them again."""
    students = {file: Student(hand_in.student or file, file, []) for file, hand_in in hand_ins.items()}
    order = [(lesson.name, step.name) for lesson in course.lessons.values() for step in lesson.steps]
    # Step by step, so that what the class has in common is still in the cache.
    places = list(dict.fromkeys([*order, *(place for hand_in in hand_ins.values() for place in hand_in.records)]))
    for at, (lesson, name) in enumerate(places):
        step = course.lessons[lesson].step(name) if lesson in course.lessons else None
        for file, hand_in in hand_ins.items():
            if record := hand_in.records.get((lesson, name)):
                verdicts = {}
                for which, result in record.results.items():
                    job = _verdict(step.setup if step else None, result)
                    verdicts[which] = yield from part(job, at / len(places), at / len(places))
                students[file].steps.append(MarkedStep(lesson, name, step, record, verdicts))
    return list(students.values())


def _verdict(setup: Setup | None, result: Result) -> Job[str]:
    """Only the lesson says what runs. A hand-in supplies no more than a student could set on the page."""
    setup = setup and _as_it_was(setup, result)
    try:
        run = ExperimentRun(setup, result.controls, result.seed) if setup and setup.name == result.experiment else None
    except LabError:
        run = None
    if not setup or not run or not _same_settings(result, run):
        return CHANGED
    try:
        ours = (yield from run.running()).numbers
        if any(
            name not in result.numbers for name in (*setup.shown_numbers, *(setup.goal.names if setup.goal else ()))
        ):
            return DIFFERS
        theirs = {name: value for name, value in result.numbers.items() if name in ours}
        if not (
            off := [name for name in theirs if not math.isclose(theirs[name], ours[name], rel_tol=1e-4, abs_tol=1e-5)]
        ):
            return SAME
        # Another processor rounds differently, one bit flips, and from there on the run is like one with another seed.
        draws = [ours]
        for offset in range(1, 1 + _OTHER_SEEDS):
            other = yield from ExperimentRun(setup, result.controls, (result.seed + offset) % MOST_SEED).running()
            draws.append(other.numbers)
    except LabError:
        return DIFFERS
    samples = np.array([[numbers[name] for name in off] for numbers in draws])
    gaps = np.abs([theirs[name] for name in off] - samples.mean(axis=0))
    return WITHIN_CHANCE if (gaps <= _SPREADS * samples.std(axis=0, ddof=1)).all() else DIFFERS


def _as_it_was(setup: Setup, result: Result) -> Setup:
    """The setup without what is newer than the result: such settings have their earlier default, and variants go."""
    named = {name for settings in result.settings.values() for name in settings}
    earlier = {
        name: value for name, value in EARLIER_DEFAULTS.items() if name in setup.experiment.settings.keys() - named
    }
    variants = tuple(variant for variant in setup.variants if variant.name in result.settings)
    # A comparison needs two, so a result with fewer is of another experiment.
    return replace(setup, settings={**earlier, **setup.settings}, variants=variants if variants[1:] else setup.variants)


def _same_settings(result: Result, run: ExperimentRun) -> bool:
    """Settings that a later version adds do not count."""
    now = json.loads(json.dumps(run.values))
    return now.keys() == result.settings.keys() and all(
        now[variant].get(name, value) == value
        for variant, then in result.settings.items()
        for name, value in then.items()
    )


def as_csv(students: list[Student]) -> bytes:
    """A row for each student and step."""
    rows: list[Sequence[object]] = [_COLUMNS]
    for student in students:
        for marked in student.steps:
            step, record, last = marked.step, marked.record, marked.record.latest or marked.record.first
            asked = " ".join(part.source for part in (step.question, step.explanation) if part) if step else ""
            right = "" if marked.right is None else int(marked.right)
            run = (last.seed, json.dumps(last.controls) if last.controls else "") if last else ("", "")
            cells = student.name, student.file, marked.lesson, marked.name, asked, record.answer, right
            rows.append((*cells, record.explanation, marked.goal, *run, marked.verdict))
    return csv_bytes(rows)
