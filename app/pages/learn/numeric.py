"""A numeric question as the Learn page is sent it: how a number was read, and its feedback."""

from typing import Any

from lrbm.engine.errors import LabError
from lrbm.lessons.homework.handin import Record
from lrbm.lessons.lesson import Lesson, Step
from lrbm.lessons.prose import Prose
from lrbm.lessons.questions import NumericQuestion


def reading(lesson: Lesson, step: Step, record: Record, typed: str | None) -> dict[str, Any] | None:
    """The text in the box, with its value as the lab reads it, or with why it cannot be read."""
    if not isinstance(question := step.question, NumericQuestion):
        return None
    is_kept = record.answers(step) or (lesson.assignment and not record.is_unsure)
    text = (record.answer if is_kept else typed) or ""
    try:
        return {"text": text, "value": text and question.written(question.read(text), exactly=True)}
    except LabError as error:
        return {"text": text, "problem": str(error)}


def is_right(question: NumericQuestion, record: Record) -> bool | None:
    """None if the lesson has changed, so that the student's run lacks a number which the answer needs."""
    try:
        return question.is_right(record.answer or "", record.first.numbers if record.first else {})
    except LabError:
        return None


def feedback(question: NumericQuestion, record: Record) -> Prose:
    """The right value, and then the feedback on the student's slip, if the lesson foresaw it, or else the general."""
    typed, numbers = record.answer or "", record.first.numbers if record.first else {}
    try:
        value = question.value(numbers)
        slip = None if question.is_right(typed, numbers) else question.slip(typed, numbers)
    except LabError:
        return [["p", "This step has changed since you ran it: restart the lesson to be told the answer."]]
    verdict = ["p", "It is ", ["strong", question.written(value)], "."]
    if not question.is_right(typed, numbers):
        verdict[1] = f"That is too {'high' if question.read(typed) > value else 'low'}: it is "
    return [verdict, *(slip.feedback if slip else question.feedback)]
