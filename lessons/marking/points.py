"""The points of each student, by the rubric and the lecturer's marks."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from ..course import Course
from ..lesson import Lesson, Step
from .flags import has_anothers_id
from .marked import NOT_REACHED, REACHED, SOLUTION_SHOWN, MarkedStep, MarkedStudent
from .rubric import Rubric
from .sheet import KEY_START, Mark, Row

ANSWER, GOAL, EXPLANATION = "answer", "goal", "explanation"
_PARTS = {ANSWER: "answer", GOAL: "solved", EXPLANATION: "explanation"}  # of a record


@dataclass(frozen=True, eq=False)
class Task:
    """One thing in a step that earns points."""

    lesson: Lesson
    step: Step
    kind: str
    most: float
    least: float = 0  # for any answer to a prediction, or for a goal whose solution was shown

    @property
    def place(self) -> tuple[str, str]:
        return self.lesson.name, self.step.name

    @property
    def title(self) -> str:
        return f"{self.lesson.title}: {self.step.title}"


@dataclass(frozen=True)
class Score:
    """What a student has for one task."""

    points: float
    row: Row | None = None  # if it is marked by hand
    mark: Mark | None = None

    @property
    def is_open(self) -> bool:
        return bool(self.row) and (not self.mark or self.mark.share is None)


@dataclass(frozen=True, eq=False)
class Grade:
    marked: MarkedStudent
    scores: dict[Task, Score]
    penalty: float  # the share that is taken off for lateness
    out_of: float

    @property
    def points(self) -> float | None:
        """None for a student of whom nothing could be read."""
        if not self.marked.student.files:
            return None
        earned, most = sum(score.points for score in self.scores.values()), sum(task.most for task in self.scores)
        return rounded(earned * (1 - self.penalty) * self.out_of / most) if most else 0.0

    @property
    def to_mark(self) -> int:
        return sum(score.is_open for score in self.scores.values())

    def of_kind(self, kind: str) -> float:
        return rounded(sum(score.points for task, score in self.scores.items() if task.kind == kind))

    @property
    def comments(self) -> str:
        marks = ((task, score.mark) for task, score in self.scores.items())
        return " | ".join(f"{task.step.title}: {mark.comment}" for task, mark in marks if mark and mark.comment)


def rounded(points: float) -> float:
    """To two decimals, as gradebooks show them. A half goes to the student."""
    return float(Decimal(f"{points:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP))


def lessons_done(students: list[MarkedStudent], course: Course) -> Counter[str]:
    """How many students have work in each of the course's lessons."""
    done = ({each.lesson for each in one.steps.values() if each.record.has_work} for one in students)
    return Counter(name for names in done for name in names if name in course.lessons)


def lessons_set(students: list[MarkedStudent], course: Course) -> list[Lesson]:
    """What the class seems to have been given. One student's extra lessons must not raise everybody's maximum."""
    done, size = lessons_done(students, course), sum(bool(each.student.files) for each in students)
    lessons = [lesson for lesson in course.lessons.values() if done[lesson.name]]
    lessons = [lesson for lesson in lessons if 2 * done[lesson.name] >= size] or lessons
    return [lesson for lesson in lessons if lesson.assignment] or lessons


def tasks_of(lessons: list[Lesson], rubric: Rubric) -> list[Task]:
    return [task for lesson in lessons for step in lesson.steps for task in _tasks(lesson, step, rubric) if task.most]


def _tasks(lesson: Lesson, step: Step, rubric: Rubric) -> Iterator[Task]:
    def worth(kind: str) -> float:
        return rubric.worth(kind, lesson, step)

    if step.question and lesson.assignment:
        yield Task(lesson, step, ANSWER, worth("answer"))
    elif step.question:
        yield Task(lesson, step, ANSWER, worth("prediction") + worth("right_prediction"), worth("prediction"))
    if step.setup and step.setup.goal:
        yield Task(lesson, step, GOAL, worth("goal"), min(worth("goal"), worth("goal_after_solution")))
    if step.explanation:
        yield Task(lesson, step, EXPLANATION, worth("explanation"))


def grades_of(
    students: list[MarkedStudent], tasks: list[Task], rubric: Rubric, marks: Mapping[str, Mark]
) -> list[Grade]:
    grades, keys = [], set[str]()
    for marked in students:
        scores = {}
        for task in tasks:
            points, to_judge = _by_rule(task, marked.steps.get(task.place))
            if not to_judge:
                scores[task] = Score(points)
                continue
            row = _row(task, marked, to_judge, keys, marks)
            mark = marks.get(row.key)
            scores[task] = Score(points if not mark or mark.share is None else mark.share * task.most, row, mark)
        is_late = marked.student.submitter and marked.student.submitter.late
        out_of = rubric.out_of or rounded(sum(task.most for task in tasks))
        grades.append(Grade(marked, scores, rubric.late_penalty if is_late else 0, out_of))
    return grades


def _by_rule(task: Task, marked: MarkedStep | None) -> tuple[float, str]:
    """The points that are sure, and what the lecturer has to judge, if anything."""
    if not marked:
        return 0, ""
    record = marked.record
    if task.kind == EXPLANATION:
        return 0, (record.explanation or "").strip()
    if task.kind == ANSWER:
        if not record.answer:
            return 0, ""
        is_unsure = marked.right is None and task.most > task.least
        return task.most if marked.right else task.least, record.answer if is_unsure else ""
    if record.solved and marked.goal in (NOT_REACHED, "") and not record.saw_solution:
        controls = ", ".join(f"{name} = {value}" for name, value in record.solved.controls.items())
        return (
            0,
            f"Reached with {controls or 'the first settings'}, says the file. Replay: {marked.verdicts['solved']}.",
        )
    return {REACHED: task.most, SOLUTION_SHOWN: task.least}.get(marked.goal, 0), ""


def _row(task: Task, marked: MarkedStudent, answer: str, taken: set[str], marks: Mapping[str, Mark]) -> Row:
    """Its key comes from the student's file, so it outlasts a rewording of the lesson but not a new answer."""
    student, found = marked.student, marked.steps[task.place]
    place, _ = student.source(task.place, _PARTS[task.kind]).originals[task.place]
    work = found.record.solved.controls if task.kind == GOAL and found.record.solved else answer.split()
    whose = [student.key, *([] if has_anothers_id(student) else student.other_keys)]
    keys = [_key(json.dumps([each, place, task.kind, work])) for each in whose]
    key = next((each for each in keys if each in marks and each not in taken), keys[0])
    while key in taken:  # only for namesakes who wrote the same
        key = _key(key)
    taken.add(key)
    step = found.step or task.step
    asked = {ANSWER: step.question, EXPLANATION: step.explanation}.get(task.kind)
    title = task.title if task.kind == EXPLANATION else f"{task.title} ({task.kind})"
    text = asked.source if asked else "The replay does not confirm this goal."
    if task.kind == ANSWER and found.expected:
        text += f" The lesson's answer: {found.expected}"
    return Row(key, title, student.label, task.most, answer, text)


def _key(text: str) -> str:
    return KEY_START + hashlib.sha256(text.encode()).hexdigest()[:12]
