"""Lessons as they are printed: plain data for app/web/learn/handout/sheets.js, in the lab and in a file alike."""

from collections.abc import Sequence
from typing import Any

from lrbm.engine.jobs import Job, part

from .course import Course
from .experiment_run import ExperimentRun
from .figures import Figure
from .homework.assignments import SPECIMEN, students_copy, with_answers
from .homework.judging import solving
from .lesson import Lesson, Step
from .mechanism import FigureSetup, scene_of
from .prose import filled
from .questions import NumericQuestion

Sheet = dict[str, Any]


def printing(course: Course, wanted: Sequence[tuple[str, str]], *, answers: bool = False) -> Job[list[Sheet]]:
    """A sheet for each lesson's head, and after it one for each of its steps.

    `wanted` has each lesson's name, and the name or ID whose numbers it gets if it is an assignment, or "".
    Without `answers`, the sheets hold none.
    """
    sheets: list[Sheet] = []
    done, count = 0, sum(len(course.lessons[name].steps) for name, _ in wanted)
    for name, student in wanted:
        lesson = (with_answers if answers else students_copy)(course.lessons[name], student or SPECIMEN)
        sheets.append(_head(course, lesson, student) | {"answers": answers})
        for step in lesson.steps:
            sheets.append((yield from part(_step(step, lesson, answers), done / count, (done + 1) / count)))
            yield (done := done + 1) / count
    return sheets


def _head(course: Course, lesson: Lesson, student: str) -> Sheet:
    note = ""
    if lesson.assignment and lesson.assignment.draws:
        note = f"With the numbers of {student}." if student else "A specimen: each student's own numbers differ."
    head = {"kind": "lesson", "course": course.title, "number": course.number(lesson.name), "title": lesson.title}
    return head | {"summary": lesson.summary, "note": note, "assignment": bool(lesson.assignment)}


def _step(step: Step, lesson: Lesson, answers: bool) -> Job[Sheet]:
    question, asked, run = step.question, step.explanation, None
    sheet: Sheet = {"kind": "step", "title": step.title, "text": step.text, "figures": []}
    if step.figure:
        sheet["figures"] = [(yield from part(_opening_figure(step.figure), 0, 0.2))]
    if step.setup and (answers or (step.setup.before and not step.figure)):
        run = yield from part(ExperimentRun(step.setup, {}, step.seed).running(), 0.2, 1)
        sheet["figures"] = sheet["figures"] or [film[0][1] for film in run.films(step.setup.before)]
    texts = run.setup.texts(run.numbers) if run and answers else {}
    unit = question.unit if isinstance(question, NumericQuestion) else ""
    sheet |= {
        "question": question and {"text": question.text, "choices": [c.text for c in question.choices], "unit": unit},
        "points": dict(step.points),
        "predicts": bool(step.setup),
        # A lesson's Try tells how the experiment came out, and is of no use away from it. An assignment's is a task.
        "challenge": filled(step.challenge, texts) if answers or lesson.assignment else [],
        "explanation": filled(asked.text, texts) if asked else [],
    }
    if answers:
        choices = question.choices if question else ()
        is_numeric = isinstance(question, NumericQuestion)
        sheet["key"] = {
            "choices": [{"right": each.right, "feedback": filled(each.feedback, texts)} for each in choices],
            "number": (yield from part(solving(step), 1, 1)) if is_numeric else "",
            "feedback": filled(question.feedback, texts) if isinstance(question, NumericQuestion) else [],
            "figures": run.figures() if run else [],
            "result": filled(step.result, texts),
            "explanation": filled(asked.model_answer, texts) if asked else [],
        }
    return sheet


def _opening_figure(setup: FigureSetup) -> Job[Figure]:
    """Paper has no sliders, so its note says where they stand."""
    mechanism = yield from setup.starting({})
    settings = (f"{mechanism.settings[name].label}: {_written(mechanism.values[name])}" for name in setup.controls)
    return scene_of(mechanism).data | {"kind": "scene", "title": mechanism.title, "note": " · ".join(settings)}


def _written(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return value if isinstance(value, str) else f"{value:g}".replace("-", "−")
