"""The report on a class's hand-ins: one HTML file, which holds the Learn page's code for figures and formulas."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import jinja2

from lrbm.lessons.course import Course
from lrbm.lessons.lesson import Step
from lrbm.lessons.marking.grading import Grading
from lrbm.lessons.marking.marked import REACHED, MarkedStep
from lrbm.lessons.marking.points import Grade
from lrbm.lessons.marking.replay import VERDICTS

from .standalone import page_variables

_TEMPLATE = Path(__file__).parent / "web" / "learn" / "report.html"


def summary(grade: Grade) -> dict[str, Any]:
    """A student's line in the report's first table."""
    student, steps = grade.marked.student, grade.marked.steps.values()
    return {
        "name": student.name,
        "id": student.hand_in.student_id,
        "file": student.file,
        "answered": sum(marked.right is not None for marked in steps),
        "right": sum(bool(marked.right) for marked in steps),
        "explained": sum(bool(marked.record.explanation) for marked in steps),
        "goals": sum(marked.goal == REACHED for marked in steps),
        "replay": max((marked.verdict for marked in steps if marked.verdict), key=VERDICTS.index, default=""),
        "points": grade.points,
        "to_mark": grade.to_mark,
        "flags": [flag._asdict() for flag in student.flags],
    }


def _votes(grading: Grading, course: Course) -> list[dict[str, Any]]:
    """How the class answered each question that anyone did. A student's own version has its choices in this order."""
    answers: dict[tuple[str, str], list[MarkedStep]] = defaultdict(list)
    for student in grading.marked.students:
        for place, each in student.steps.items():
            answers[place] += [each] if each.right is not None else []

    def of(step: Step, given: list[MarkedStep]) -> dict[str, Any]:
        questions = ((each.step.question, each.choice) for each in given if each.step and each.choice)
        counts = Counter(question.choices.index(choice) for question, choice in questions if question)
        return {"step": step, "counts": counts, "right": sum(bool(each.right) for each in given), "all": len(given)}

    return [
        {"lesson": lesson, **of(step, given)}
        for lesson in course.lessons.values()
        for step in lesson.steps
        if (given := answers[lesson.name, step.name])
    ]


def as_html(grading: Grading, course: Course, skipped: list[str]) -> bytes:
    """The report on a class. `skipped` says why other files were left out."""
    figures: dict[str, int] = {}  # most of a class has the same ones

    def places(each: list[Any]) -> str:
        return " ".join(str(figures.setdefault(json.dumps(figure), len(figures))) for figure in each)

    done = {each.lesson for grade in grading.grades for each in grade.marked.steps.values()}
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["points"] = lambda value: f"{round(value, 2):g}"
    page = environment.from_string(_TEMPLATE.read_text("utf-8")).render(
        grading=grading,
        sums={grade: summary(grade) for grade in grading.grades},
        numbers={grade: number for number, grade in enumerate(grading.grades, 1)},
        votes=_votes(grading, course),
        lessons=course.lessons,
        skipped=skipped,
        places=places,
        figures=figures,
        pictures=course.picture_addresses([lesson for lesson in course.lessons.values() if lesson.name in done]),
        **page_variables("learn/report.js", "learn/lesson_pictures.css", "learn/report.css"),
    )
    return page.encode(errors="replace")
