"""What a step asks of a student."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from lrbm.engine.errors import LabError

from .homework.expressions import Expression
from .homework.typed_numbers import read_number
from .prose import Prose


@dataclass(frozen=True, eq=False)
class Choice:
    """One answer to a question, with the feedback for a student who picks it."""

    source: str  # its Markdown, by which a hand-in names it
    text: Prose
    right: bool
    feedback: Prose


@dataclass(frozen=True, eq=False)
class Question:
    """A prediction or a quiz: a text, and answers to choose from."""

    source: str
    text: Prose
    choices: tuple[Choice, ...]

    def choice(self, source: str | None) -> Choice | None:
        """The answer that a record names. The lesson may since have changed its capitals or its closing stop."""
        if source is None:
            return None
        same = [choice for choice in self.choices if choice.source == source]
        alike = same or [choice for choice in self.choices if _wording(choice.source) == _wording(source)]
        return alike[0] if len(alike) == 1 else None

    def accepts(self, answer: str | None) -> bool:
        """Whether that is an answer to it, be it right or wrong."""
        return self.choice(answer) is not None


def _wording(answer: str) -> str:
    return answer.casefold().rstrip(" .,;:!?…")


class Tolerance(NamedTuple):
    """How far an answer may be off: by an amount, or by a share of the right value, whichever is more."""

    absolute: float = 0
    relative: float = 0

    def around(self, value: float) -> float:
        return max(self.absolute, self.relative * abs(value))

    def allows(self, given: float, value: float) -> bool:
        # 0.31 is within 0.01 of 0.3, though not in binary arithmetic.
        return abs(given - value) <= self.around(value) + 1e-9 * abs(value)


class Slip(NamedTuple):
    """A tempting wrong number, with the feedback for a student who gives it."""

    value: Expression
    feedback: Prose


@dataclass(frozen=True, eq=False)
class NumericQuestion(Question):
    """A question that is answered with a number, and so has no choices. `line` is that of its answer in the file."""

    line: int
    answer: Expression
    tolerance: Tolerance
    unit: str
    settings: Mapping[str, float]  # of the step, as it opens
    feedback: Prose
    slips: tuple[Slip, ...]

    def accepts(self, answer: str | None) -> bool:
        try:
            self.read(answer or "")
        except LabError:
            return False
        return True

    def read(self, typed: str) -> float:
        return read_number(typed, self.unit)

    @property
    def numbers(self) -> list[str]:
        """Those of the experiment's numbers that the answer needs."""
        return [name for name in self.answer.names if name not in self.settings]

    def value(self, numbers: Mapping[str, float]) -> float:
        """The right answer, given the numbers of the step's first run."""
        return self.answer.value({**self.settings, **numbers})

    def is_right(self, typed: str, numbers: Mapping[str, float]) -> bool:
        return self.tolerance.allows(self.read(typed), self.value(numbers))

    def slip(self, typed: str, numbers: Mapping[str, float]) -> Slip | None:
        """The tempting wrong number that `typed` is, if any."""
        given, known = self.read(typed), {**self.settings, **numbers}
        return next((slip for slip in self.slips if self.tolerance.allows(given, slip.value.value(known))), None)

    def written(self, value: float, exactly: bool = False) -> str:
        """A value with its unit, in as many digits as the tolerance calls for, or `exactly` as it was typed."""
        margin, digits = self.tolerance.around(value), 12
        if margin and value and not exactly:
            digits = max(1, min(12, math.floor(math.log10(abs(value))) - math.floor(math.log10(margin)) + 2))
        text = f"{float(f'{value:.{digits}g}'):z.12g}".replace("-", "−")
        return text + self.unit if self.unit in ("", "%") else f"{text} {self.unit}"


@dataclass(frozen=True, eq=False)
class Explanation:
    """A question for the student's own words."""

    source: str
    text: Prose
    model_answer: Prose
