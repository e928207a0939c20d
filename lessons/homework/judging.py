"""Whether a student's answer is right."""

from collections.abc import Mapping
from typing import NamedTuple

from lrbm.engine.jobs import Job

from ..experiment_run import ExperimentRun
from ..lesson import Step
from ..questions import NumericQuestion
from .handin import Record


class Judgement(NamedTuple):
    """`right` is None where there is no answer that fits the question. `expected` is the right one, as text."""

    right: bool | None
    expected: str


def judging(step: Step, record: Record, trusted: bool = False) -> Job[Judgement]:
    """Judge the answer to a step of the student's own version.

    Another processor may give a seeded run other numbers, so those that the student saw count too, if `trusted`.
    """
    question, answer = step.question, record.answer if record.answers(step) else None
    if not isinstance(question, NumericQuestion):
        choice = question.choice(answer) if question else None
        return Judgement(choice.right if choice else None, (yield from solving(step)))
    ours = yield from first_numbers(step)
    first = record.first if trusted and record.first and record.first.seed == step.seed else None
    theirs = ours | first.numbers if first else ours
    if answer is None:
        return Judgement(None, _expected(question, theirs))
    if question.is_right(answer, ours):
        return Judgement(True, _expected(question, ours))
    return Judgement(question.is_right(answer, theirs), _expected(question, theirs))


def solving(step: Step) -> Job[str]:
    """The right answer to the step's question, as text."""
    if isinstance(question := step.question, NumericQuestion):
        return _expected(question, (yield from first_numbers(step)))
    return " / ".join(choice.source for choice in question.choices if choice.right) if question else ""


def first_numbers(step: Step) -> Job[dict[str, float]]:
    """The numbers of the step's first run, if its question needs any."""
    if step.setup and isinstance(step.question, NumericQuestion) and step.question.numbers:
        return (yield from ExperimentRun(step.setup, {}, step.seed).running()).numbers
    return {}


def _expected(question: NumericQuestion, numbers: Mapping[str, float]) -> str:
    value = question.value(numbers)
    margin = question.tolerance.around(value)
    return question.written(value) + (f" ± {margin:.2g}" if margin else "")
