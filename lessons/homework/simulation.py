"""The hand-in of a student who does not exist, for tests and benchmarks."""

from collections.abc import Collection
from dataclasses import replace

from lrbm.engine.jobs import Job

from ..experiment_run import ExperimentRun
from ..lesson import Lesson, Step
from ..questions import NumericQuestion
from .asked import Asked
from .assignments import is_run, open_numbers, own_key, with_answers
from .handin import HandIn, Record, Result
from .judging import first_numbers


def simulating(
    lesson: Lesson, student: str, student_id: str = "", wrong: Collection[str] = (), explanation: str = "In my words."
) -> Job[HandIn]:
    """Every question is answered rightly and every goal is reached, but in the steps that are named in `wrong`."""
    hand_in = HandIn(student, student_id=student_id)
    key = own_key(lesson, hand_in) if lesson.assignment else ""
    own = with_answers(lesson, key)
    for step in own.steps:
        answer = yield from _answering(step, step.name not in wrong)
        words = explanation if step.explanation else None
        record = Record(answer, words, asked=Asked.of(own, step, answer), drawn_for=key)
        if (setup := step.setup) and (is_run(step) or not lesson.assignment):
            only = open_numbers(step) if lesson.assignment else None
            record = replace(record, first=Result.of((yield from ExperimentRun(setup, {}, step.seed).running()), only))
            if setup.goal and step.name not in wrong:
                solved = Result.of((yield from ExperimentRun(setup, setup.solution, step.seed).running()), only)
                record = replace(record, latest=solved, solved=solved)
        hand_in.records[lesson.name, step.name] = record
    return hand_in


def _answering(step: Step, rightly: bool) -> Job[str | None]:
    if isinstance(question := step.question, NumericQuestion):
        value = question.value((yield from first_numbers(step)))
        return question.written(value if rightly else value + 1 + 3 * question.tolerance.around(value))
    return next((each.source for each in question.choices if each.right == rightly), None) if question else None
