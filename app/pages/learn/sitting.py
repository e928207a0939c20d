"""A student at one step: what may be done there and in which order, and the record that this leaves."""

from dataclasses import replace
from typing import Any

from lrbm.engine.errors import LabError
from lrbm.lessons.experiment_run import ExperimentRun
from lrbm.lessons.homework.asked import Asked
from lrbm.lessons.homework.assignments import SPECIMEN, drawn_for, open_numbers, students_copy
from lrbm.lessons.homework.drawing import identity
from lrbm.lessons.homework.handin import Record, Result
from lrbm.lessons.lesson import Lesson
from lrbm.lessons.mistakes import known
from lrbm.lessons.questions import NumericQuestion

from . import documents, numeric
from .answers import Answers


class Sitting:
    """In a lesson an answer is locked in before anything runs. In an assignment all is open, and can be changed."""

    def __init__(self, answers: Answers, lesson: Lesson, step: str = "") -> None:
        """At that step, or at the lesson's first unfinished one."""
        self._answers = answers
        self.key = drawn_for(lesson, answers.progress) if lesson.assignment else ""  # whose numbers it has
        self.lesson = own = students_copy(lesson, self.key or SPECIMEN)
        steps, record = {each.name: each for each in own.steps}, answers.progress.record
        waiting = (each for each in own.steps if not documents.is_done(own, each, record(own.name, each.name)))
        self.step = steps[known("step", step, steps)] if step else next(waiting, own.steps[0])
        self.on_screen: Result | None = None  # the last run that finished
        self._before_typing: Record | None = None  # while an explanation is typed and not yet sent
        self._typed: str | None = None  # a number that is not locked in

    @property
    def is_locked(self) -> bool:
        """Whether it is an assignment that does not yet know whose it is."""
        return bool(self.lesson.assignment) and not self.key

    @property
    def is_stale(self) -> bool:
        """Whether the assignment has been given other numbers since, perhaps in another tab."""
        now = drawn_for(self.lesson, self._answers.progress) if self.lesson.assignment else ""
        return identity(now) != identity(self.key)

    @property
    def record(self) -> Record:
        return self._answers.progress.record(self.lesson.name, self.step.name)

    def arrive(self) -> tuple[ExperimentRun, bool] | None:
        """The run to show as the step opens, and whether that is only a preview."""
        if (is_assignment := bool(self.lesson.assignment)) and not self.record.asked:
            self._write()
        setup, record = self.step.setup, self.record
        if setup and (last := record.latest or record.first) and (is_assignment or not record.is_unsure):
            try:
                return ExperimentRun(setup, last.controls, last.seed), False
            except LabError:  # the lesson has been edited since
                return ExperimentRun(setup, {}, self.step.seed), False
        if setup and (is_assignment or setup.before):
            return ExperimentRun(setup, {}, self.step.seed), not is_assignment
        return None

    def choose(self, choice: int) -> ExperimentRun | None:
        """Returns the run that the answer sets off."""
        question = self.step.question
        if not question or not 0 <= choice < len(question.choices):
            raise LabError("There is no such answer in this step.")
        return self._answer(question.choices[choice].source)

    def type_number(self, text: str, is_final: bool) -> ExperimentRun | None:
        """An assignment keeps the text at once, and a lesson when it `is_final` and can be read."""
        if not isinstance(question := self.step.question, NumericQuestion):
            raise LabError("This step asks for no number.")
        if self.lesson.assignment or (is_final and question.accepts(text)):
            return self._answer(text or None)
        self._typed = text
        return None

    def explain(self, text: str, is_final: bool) -> None:
        """The model answer stays hidden until the text `is_final`, or the step is left."""
        if not self.step.explanation:
            raise LabError("This step asks for no explanation.")
        self._before_typing = None if is_final else self._before_typing or self.record
        self._write()
        self._answers.explain(self.lesson.name, self.step.name, text)

    def run(self, controls: dict[str, Any], seed: int) -> ExperimentRun:
        step = self.step
        if not step.setup:
            raise LabError("This step has no experiment.")
        if step.question and not self.lesson.assignment and not self.record.answers(step):
            raise LabError("Make your prediction first.")
        # The first run is the one that the question and its feedback are about.
        return ExperimentRun(step.setup, *((controls, seed) if self.record.first else ({}, step.seed)))

    def solution(self) -> ExperimentRun:
        if self.lesson.assignment:
            raise LabError("An assignment shows no solutions.")
        if not (setup := self.step.setup) or not setup.goal or not self.record.first:
            raise LabError("There is no solution to show yet.")
        if not self.record.solved:
            self._write(saw_solution=True)
        return self.run(dict(setup.solution), 0)

    def finish(self, run: ExperimentRun) -> None:
        record, goal = self.record, run.setup.goal
        result = self.on_screen = Result.of(run, open_numbers(self.step) if self.lesson.assignment else None)
        if not record.first:
            self._write(first=result)
        elif (result.controls, result.seed) != (record.first.controls, record.first.seed):
            self._write(latest=result)
        if goal and not record.solved and goal.holds(result.numbers):
            self._write(solved=result)

    def show(self) -> dict[str, Any]:
        course, record, before = self._answers.course, self.record, self._before_typing
        shown = {"step": documents.step(course, self.lesson, self.step, self.is_locked)}
        if self.is_locked:
            return shown
        sent = replace(record, explanation=before.explanation) if before else record
        return shown | {
            "explanation": record.explanation,
            "number": numeric.reading(self.lesson, self.step, record, self._typed),
            "record": documents.record(course, self.lesson, self.step, sent, self.on_screen),
        }

    def _answer(self, answer: str | None) -> ExperimentRun | None:
        if self.record.answers(self.step) and not self.lesson.assignment:
            raise LabError("This prediction is locked in already.")
        self._write(answer=answer)
        return self.run({}, 0) if self.step.setup and not self.lesson.assignment else None

    def _write(self, **changes: Any) -> None:
        """Change the record, which also notes how the step is worded, and whose numbers it has."""
        if "answer" in changes or not self.record.is_unsure:
            asked = Asked.of(self.lesson, self.step, changes.get("answer", self.record.answer))
            changes |= {"asked": asked, "is_unsure": False}
        self._answers.update(self.lesson.name, self.step.name, drawn_for=self.key, **changes)
