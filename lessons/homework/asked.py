"""What a hand-in notes of a step's wording, so that the step and the answer can be found again once that changes."""

import hashlib
import json
from dataclasses import dataclass

from ..lesson import Lesson, Step
from ..prose import Prose
from ..questions import NumericQuestion


@dataclass(frozen=True)
class Asked:
    """A step as a student met it. What the step lacks is empty."""

    lesson: str  # its title
    steps: tuple[str, ...]  # the names of all of that lesson's
    text: str  # a digest
    question: str
    choices: tuple[str, ...]
    unit: str
    explain: str
    drawn: dict[str, str]  # the student's own numbers in this step
    # Of the chosen answer, and never in an assignment:
    feedback: str  # a digest
    was_right: bool | None

    @classmethod
    def of(cls, lesson: Lesson, step: Step, answer: str | None = None) -> "Asked":
        question = step.question
        choice = question.choice(answer) if question and not lesson.assignment else None
        return cls(
            lesson.title,
            tuple(each.name for each in lesson.steps),
            digest(step.text),
            question.source if question else "",
            tuple(each.source for each in question.choices) if question else (),
            question.unit if isinstance(question, NumericQuestion) else "",
            step.explanation.source if step.explanation else "",
            dict(step.drawn),
            digest(choice.feedback) if choice else "",
            choice.right if choice else None,
        )


def digest(text: Prose) -> str:
    return hashlib.sha256(json.dumps(text).encode()).hexdigest()[:12] if text else ""
