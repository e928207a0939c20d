"""A student's progress, and the one file that holds it. docs/homework.md describes the format."""

import json
import math
from collections.abc import Collection
from dataclasses import dataclass, field, fields, replace
from typing import Any

from lrbm.engine.errors import LabError
from lrbm.engine.io.formats import Format

from ..experiment_run import ExperimentRun
from ..figures import Figure, from_version_1
from ..lesson import Step
from .asked import Asked
from .drawing import identity

FORMAT = Format("lrbm-hand-in", 3, "hand-in")
MOST_BYTES = 16 * 2**20
LONGEST_NAME = 100
LONGEST_TEXT = 4000
_MOST_STEPS = 2000


@dataclass(frozen=True)
class Result:
    """One finished run of a step's experiment: how it was set up, and what it showed."""

    experiment: str
    controls: dict[str, Any]
    seed: int
    settings: dict[str, dict[str, Any]]  # all of them, for each variant
    numbers: dict[str, float]
    figures: list[Figure]

    @classmethod
    def of(cls, run: ExperimentRun, only: Collection[str] | None = None) -> "Result":
        """With all of the run's numbers, or `only` some."""
        numbers = {name: value for name, value in run.numbers.items() if only is None or name in only}
        controls, settings = json.loads(json.dumps([run.chosen, run.values]))  # tuples become lists
        return cls(run.setup.name, controls, run.seed, settings, numbers, run.figures())


@dataclass(frozen=True)
class Record:
    """What a student did in one step."""

    answer: str | None = None  # a choice's Markdown, or a number as it was typed
    explanation: str | None = None
    first: Result | None = None  # the run that the prediction was about
    latest: Result | None = None  # the last one with other controls or another seed
    solved: Result | None = None  # the first that reached the goal
    saw_solution: bool = False
    asked: Asked | None = None  # the step as it was worded then; versions 1 and 2 lack it
    drawn_for: str = ""  # in an assignment: the name or ID whose numbers it was done with
    is_unsure: bool = False  # the step has changed, so that the answer may not fit it. This is not stored.

    def answers(self, step: Step) -> bool:
        """Whether it holds an answer to the step's question as that stands now."""
        return bool(step.question and not self.is_unsure and step.question.accepts(self.answer))

    @property
    def has_work(self) -> bool:
        """Whether the student did more than look."""
        return bool(self.answer or self.explanation or self.solved)

    def completes(self, step: Step) -> bool:
        answered = not step.question or self.answers(step)
        return answered and bool(self.first or not step.setup) and bool(self.explanation or not step.explanation)

    def is_within(self, other: "Record | None") -> bool:
        """Whether `other` holds all that the student did here."""
        if other is None or identity(other.drawn_for) != identity(self.drawn_for):
            return False
        same_words = self.answer in (None, other.answer) and self.explanation in (None, other.explanation)
        return same_words and self.results.keys() <= other.results.keys()

    @property
    def results(self) -> dict[str, Result]:
        return {name: result for name in _RESULTS if (result := getattr(self, name))}


_RESULTS = "first", "latest", "solved"


@dataclass
class HandIn:
    """A student's name, and their work in every lesson."""

    student: str = ""
    records: dict[tuple[str, str], Record] = field(default_factory=dict)  # by lesson and step
    student_id: str = ""
    saved: str = ""  # when it was downloaded, by the student's clock: ISO 8601, in UTC

    def record(self, lesson: str, step: str) -> Record:
        return self.records.get((lesson, step), Record())

    def is_within(self, other: "HandIn") -> bool:
        """Whether `other` holds all the work of this one."""
        return all(record.is_within(other.records.get(place)) for place, record in self.records.items())

    def to_bytes(self) -> bytes:
        steps = [{"lesson": lesson, "step": step, **vars(record)} for (lesson, step), record in self.records.items()]
        for step in steps:
            del step["is_unsure"]
        who = {"student": self.student, "student_id": self.student_id, "saved": self.saved}
        document = {**FORMAT.header, **who, "steps": steps}
        return json.dumps(document, default=vars, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, contents: bytes, name: str) -> "HandIn":
        """`name` stands for the file in messages."""
        try:
            if len(contents) > MOST_BYTES:
                raise LabError(f"it is larger than the limit, {MOST_BYTES // 2**20} MB.")
            return _read(json.loads(contents, parse_float=_finite, parse_constant=_finite))
        except LabError as error:
            raise LabError(f"Cannot open {name}: {error}") from error
        except (ValueError, RecursionError, OverflowError) as error:
            raise LabError(f"Cannot open {name}: it is damaged, or not a hand-in ({str(error)[:80]}).") from error


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(f"it holds {text[:20]}")
    return value


def _take(source: Any, key: str, *kinds: type, longest: int = LONGEST_TEXT) -> Any:
    value = source.get(key) if isinstance(source, dict) else ...
    if type(value) not in kinds or (isinstance(value, str | list | dict) and len(value) > longest):
        raise LabError(f"it is damaged: {key[:40]!r} is missing, too long or of the wrong kind.")
    return printable(value) if isinstance(value, str) else value


def printable(text: str) -> str:
    """Without the halves of characters that JSON can spell and no file can hold."""
    return text.encode(errors="replace").decode()


def _read(document: Any) -> HandIn:
    version = FORMAT.checked(document)["version"]
    hand_in, none = HandIn(_take(document, "student", str, longest=LONGEST_NAME)), type(None)
    if version >= 3:
        hand_in.student_id = _take(document, "student_id", str, longest=LONGEST_NAME)
        hand_in.saved = _take(document, "saved", str, longest=LONGEST_NAME)
    for step in _take(document, "steps", list, longest=_MOST_STEPS):
        first, latest, solved = (_read_result(_take(step, name, dict, none), version) for name in _RESULTS)
        record = Record(
            _take(step, "answer", str, none),
            _take(step, "explanation", str, none),
            first,
            latest,
            solved,
            _take(step, "saw_solution", bool),
        )
        if version >= 3:
            asked = _read_asked(_take(step, "asked", dict, none))
            record = replace(record, asked=asked, drawn_for=_take(step, "drawn_for", str, longest=LONGEST_NAME))
        hand_in.records[_take(step, "lesson", str), _take(step, "step", str)] = record
    return hand_in


def _read_asked(source: dict[str, Any] | None) -> Asked | None:
    if source is None:
        return None
    texts = {each.name: _take(source, each.name, str, longest=MOST_BYTES) for each in fields(Asked) if each.type is str}
    steps, choices = (
        tuple(_take({name: text}, name, str, longest=MOST_BYTES) for text in _take(source, name, list))
        for name in ("steps", "choices")
    )
    drawn = _take(source, "drawn", dict)
    return Asked(
        **texts,
        steps=steps,
        choices=choices,
        drawn={name: _take(drawn, name, str) for name in drawn},
        was_right=_take(source, "was_right", bool, type(None)),
    )


def _read_result(source: dict[str, Any] | None, version: int) -> Result | None:
    if source is None:
        return None
    kinds = str, dict, int, dict, dict, list
    result = Result(*(_take(source, each.name, kind) for each, kind in zip(fields(Result), kinds, strict=True)))
    for name in result.settings:
        _take(result.settings, name, dict)
    for name in result.numbers:
        result.numbers[name] = float(_take(result.numbers, name, float, int))
    for figure in result.figures:
        _take(figure, "kind", str)
    return replace(result, figures=[*map(from_version_1, result.figures)]) if version <= 1 else result
