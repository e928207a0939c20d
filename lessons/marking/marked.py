"""Each student's work beside the lessons: what is right, which goals are reached, and how the runs replay."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace

from lrbm.engine.errors import LabError
from lrbm.engine.jobs import Job, part

from ..course import Course
from ..homework.assignments import own_version
from ..homework.handin import Record, Result
from ..homework.judging import first_numbers, judging
from ..homework.rewording import Note, Place, as_worded_now
from ..lesson import Step
from ..questions import Choice, NumericQuestion
from .collecting import Collection
from .replay import CHANGED, CONFIRMED, VERDICTS, replaying
from .students import Flag, Student, students_of

REACHED, SOLUTION_SHOWN, NOT_REACHED = "reached", "solution shown", "not reached"
_A_STUDENT = 0.02  # of a run, for the progress: judging answers is quick


@dataclass(frozen=True, eq=False)
class MarkedStep:
    """A student's record of one step, beside the step as they had it and the verdicts of the replay."""

    lesson: str
    name: str
    step: Step | None  # None if the course has no such step
    record: Record
    verdicts: dict[str, str]  # for each of the record's results
    right: bool | None = None  # None without an answer that fits the question
    expected: str = ""  # the right answer
    value: float | None = None  # the same, of a numeric question

    @property
    def choice(self) -> Choice | None:
        question = self.step.question if self.step and self.right is not None else None
        return question.choice(self.record.answer) if question else None

    @property
    def goal(self) -> str:
        goal, solved = self.step.setup.goal if self.step and self.step.setup else None, self.record.solved
        if not goal:
            return ""
        if not (solved and self.verdicts["solved"] in CONFIRMED and goal.holds(solved.numbers)):
            return NOT_REACHED
        return SOLUTION_SHOWN if self.record.saw_solution else REACHED

    @property
    def verdict(self) -> str:
        # Text that is no number was never an answer, whatever became of the lesson.
        is_typed = self.step and isinstance(self.step.question, NumericQuestion) and not self.record.is_unsure
        is_gone = not self.step or (self.record.answer and self.right is None and not is_typed)
        return max([*self.verdicts.values(), *([CHANGED] if is_gone else [])], key=VERDICTS.index, default="")


@dataclass(frozen=True, eq=False)
class MarkedStudent:
    student: Student
    steps: dict[Place, MarkedStep]  # in the course's order


@dataclass(frozen=True, eq=False)
class MarkedClass:
    students: list[MarkedStudent]
    notes: list[str]  # on the files that do not count whole
    rewordings: list[str]  # how old wordings were matched, or why they were not


def matching(found: Collection, course: Course) -> Job[Collection]:
    """The same files in today's wording. For an assignment, this makes each student's own version of it."""
    submissions = []
    for each in found.submissions:
        try:
            hand_in, notes = as_worded_now(each.hand_in, course)
        except LabError as error:
            hand_in, notes = each.hand_in, [Note("", "", str(error), True)]
        originals = dict(zip(hand_in.records, each.hand_in.records.items(), strict=True))  # the order is kept
        submissions.append(replace(each, hand_in=hand_in, originals=originals, rewordings=notes))
        yield len(submissions) / len(found.submissions)
    return replace(found, submissions=submissions)


def marking(matched: Collection, course: Course) -> Job[MarkedClass]:
    """Find the students in those files, judge their answers, and run each of their experiments again."""
    students, notes = students_of(matched)
    replay, marked = _Replay(students), []
    for student in students:
        marked.append((yield from _marking(student, course, replay)))
        lost = (note for each in student.files for note in each.rewordings if note.is_lost)
        student.flags += [Flag("not matched", text) for text in _texts(lost, course)]
        replay.students_done += 1
        yield replay.share
    rewordings = (note for student in students for each in student.files for note in each.rewordings)
    return MarkedClass(marked, notes, _texts(rewordings, course))


def _texts(notes: Iterable[Note], course: Course) -> list[str]:
    """Each once. A lesson that is missing gets one, and not one for each of its steps."""
    texts = (
        f"{each.lesson}/{each.step}: {each.text}" if each.lesson in course.lessons else each.text for each in notes
    )
    return list(dict.fromkeys(texts))


class _Replay:
    """The verdicts on a class's runs. One that students have in common is computed once, and counts once."""

    def __init__(self, students: list[Student]) -> None:
        self._verdicts: dict[str, str] = {}
        records = ((place, record) for each in students for place, record in each.hand_in.records.items())
        runs = {self._key(place, record, result) for place, record in records for result in record.results.values()}
        self.students_done, self._work = 0, len(runs) + _A_STUDENT * len(students)

    @staticmethod
    def _key(place: Place, record: Record, result: Result) -> str:
        run = result.experiment, result.controls, result.seed, result.settings, result.numbers
        return json.dumps([place, record.drawn_for, run])

    @property
    def share(self) -> float:
        return (len(self._verdicts) + _A_STUDENT * self.students_done) / self._work

    def verdict(self, place: Place, step: Step | None, record: Record, result: Result) -> Job[str]:
        if (key := self._key(place, record, result)) not in self._verdicts:
            job = replaying(step.setup if step else None, result)
            self._verdicts[key] = yield from part(job, self.share, self.share + 1 / self._work)
        yield self.share
        return self._verdicts[key]


def _marking(student: Student, course: Course, replay: _Replay) -> Job[MarkedStudent]:
    records, steps = student.hand_in.records, dict[Place, Step]()
    for name in course.lessons.keys() & {lesson for lesson, _ in records}:
        try:
            steps |= {(name, step.name): step for step in own_version(course.lessons[name], student.hand_in).steps}
        except LabError as error:
            student.flags.append(Flag("not matched", f"{name} cannot be made with this student's numbers: {error}"))
    order = [(lesson.name, step.name) for lesson in course.lessons.values() for step in lesson.steps]
    marked = {}
    for place in (each for each in dict.fromkeys([*order, *records]) if each in records):
        step, record, verdicts = steps.get(place), records[place], {}
        for which, result in record.results.items():
            verdicts[which] = yield from replay.verdict(place, step, record, result)
        job = _judged(MarkedStep(*place, step, record, verdicts))
        marked[place] = yield from part(job, replay.share, replay.share)
    return MarkedStudent(student, marked)


def _judged(marked: MarkedStep) -> Job[MarkedStep]:
    """A question that has no answer for this student's numbers stays unjudged, and so goes to the lecturer."""
    if not (step := marked.step):
        return marked
    try:
        right, expected = yield from judging(step, marked.record, marked.verdicts.get("first") in CONFIRMED)
        question = step.question
        value = question.value((yield from first_numbers(step))) if isinstance(question, NumericQuestion) else None
    except LabError:
        return marked
    return replace(marked, right=right, expected=expected, value=value)
