"""grades.csv, in the columns that a gradebook imports, and results.csv."""

import json
from collections import Counter
from collections.abc import Sequence

from lrbm.engine.figures.spreadsheet import csv_bytes

from .flags import has_anothers_id
from .marked import MarkedStudent
from .platforms import CANVAS, MOODLE, MOODLE_ANONYM
from .points import ANSWER, EXPLANATION, GOAL, Grade
from .rubric import PLAIN
from .students import Student

_DETAILS = "Answers", "Goals", "Explanations", "To mark", "Late", "Flags", "Evidence", "Comments", "Files"
_RESULTS = "student file lesson step question answer right explanation goal seed controls replay"


def gradebook_of(students: list[Student]) -> str:
    """The platform that most files came from."""
    platforms = Counter(each.submitter.platform for each in students if each.submitter)
    return max(platforms, key=platforms.__getitem__, default=PLAIN)


def account(student: Student, gradebook: str) -> str:
    """The number by which that platform knows the student, if a file's name gave it."""
    who = student.submitter
    return who.identifier if who and who.platform == gradebook and who.identifier.isdigit() else ""


def grades_csv(grades: list[Grade], gradebook: str, title: str) -> bytes:
    """A row for each student: what the gradebook reads, and then how the points came about."""
    rows: list[Sequence[object]]
    if gradebook == CANVAS:
        # Canvas takes every further column for an assignment, unless this second row calls it read only.
        rows = [
            ("Student", "ID", "SIS User ID", "SIS Login ID", "Section", title, *_DETAILS),
            ("Points Possible", *[None] * 4, _number(grades[0].out_of), *["(read only)"] * len(_DETAILS)),
        ]
    elif gradebook == MOODLE:
        rows = [("Identifier", "Full name", "ID", "Grade", "Maximum grade", "Last modified (grade)", *_DETAILS)]
    else:
        rows = [("Student", "ID", "Grade", "Maximum grade", *_DETAILS)]
    rows += [(*_imported(grade, gradebook), *_details(grade)) for grade in grades]
    return csv_bytes(rows)


def _imported(grade: Grade, gradebook: str) -> tuple[object, ...]:
    student, points, out_of = grade.marked.student, _number(grade.points), _number(grade.out_of)
    if not grade.scores:  # as when the lessons were not found: a 0 would be imported
        points = None
    name, number = " ".join(student.name.split()), account(student, gradebook)
    # The ID in somebody else's file would send this grade to them.
    typed = "" if has_anothers_id(student) else student.hand_in.student_id
    if gradebook == CANVAS:
        return name, number, typed, None, None, points
    if gradebook == MOODLE:
        return number and f"{MOODLE_ANONYM} {number}", name, typed, points, out_of, None
    return name, typed, points, out_of


def _details(grade: Grade) -> list[object]:
    student = grade.marked.student
    is_late = student.submitter and student.submitter.late
    texts = (
        f"yes, {grade.penalty * 100:g}% off" if grade.penalty else "yes" if is_late else "",
        ", ".join(dict.fromkeys(flag.kind for flag in student.flags)),
        " | ".join(flag.evidence for flag in student.flags),
        grade.comments,
        " | ".join(each.file for each in student.files),
    )
    points = [_number(grade.of_kind(kind)) for kind in (ANSWER, GOAL, EXPLANATION)]
    # Canvas reads a file's first lines one by one.
    return [*points, grade.to_mark, *(" ".join(text.split()) for text in texts)]


def _number(value: float | None) -> float | None:
    return int(value) if value is not None and value == int(value) else value


def results_csv(students: list[MarkedStudent]) -> bytes:
    """A row for each student and step."""
    rows: list[Sequence[object]] = [_RESULTS.split()]
    for each in students:
        for place, marked in each.steps.items():
            step, record, last = marked.step, marked.record, marked.record.latest or marked.record.first
            asked = " ".join(part.source for part in (step.question, step.explanation) if part) if step else ""
            right = "" if marked.right is None else int(marked.right)
            run = (last.seed, json.dumps(last.controls) if last.controls else "") if last else ("", "")
            cells = each.student.name, each.student.source(place).file, *place, asked, record.answer, right
            rows.append((*cells, record.explanation, marked.goal, *run, marked.verdict))
    return csv_bytes(rows)
