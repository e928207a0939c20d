"""A marked class with its rubric and its grades, and the files in which a lecturer adjusts them."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path
from statistics import fmean

from lrbm.engine.io.archive import replacing
from lrbm.engine.io.data.entries import listed

from ..course import Course
from ..lesson import Lesson
from .flags import flag_all
from .marked import MarkedClass
from .points import Grade, Score, Task, grades_of, lessons_done, lessons_set, tasks_of
from .rubric import PLAIN, Rubric, default_text, is_default, read_rubric, rubric_text
from .sheet import Row, Sheets, new_sheet_path, read_sheets, sheet_bytes
from .tables import account, gradebook_of, grades_csv, results_csv

REPORT, RESULTS, GRADES, RUBRIC = "report.html", "results.csv", "grades.csv", "rubric.yaml"


@dataclass(frozen=True)
class Choices:
    """What the lecturer has written."""

    rubric: Rubric
    rubric_text: str | None  # None for the default rubric
    sheets: Sheets


@dataclass(frozen=True, eq=False)
class Grading:
    marked: MarkedClass
    choices: Choices
    title: str
    gradebook: str
    lessons: list[Lesson]  # those that count
    tasks: list[Task]
    grades: list[Grade]
    notes: list[str]  # to read before the grades are used

    @property
    def new_rows(self) -> list[Row]:
        """Question by question, what is to be marked by hand and in no sheet yet."""
        return [score.row for task in self.tasks for _, score in self.by_hand(task) if score.row and not score.mark]

    def by_hand(self, task: Task) -> list[tuple[Grade, Score]]:
        return [(grade, grade.scores[task]) for grade in self.grades if grade.scores[task].row]

    def mean(self, task: Task) -> float | None:
        """Of those who handed in, once all are marked."""
        scores = [grade.scores[task] for grade in self.grades if grade.points is not None]
        return None if any(score.is_open for score in scores) else fmean(score.points for score in scores)


def read_choices(out: Path, rubric: Path | None, course: Course) -> Choices:
    """The given rubric, or else one that was changed in `out`; and the marks there."""
    path = rubric or out / RUBRIC
    text = rubric_text(path) if rubric or path.exists() else None
    if text is None or (is_default(text) and not rubric):
        return Choices(Rubric(), None, read_sheets(out))
    return Choices(read_rubric(text, str(path), course), text, read_sheets(out))


def graded(marked: MarkedClass, choices: Choices, course: Course) -> Grading:
    rubric = choices.rubric
    lessons = [course.lessons[name] for name in rubric.lessons] or lessons_set(marked.students, course)
    flag_all(marked.students, lessons)
    tasks = tasks_of(lessons, rubric)
    grades = grades_of(marked.students, tasks, rubric, choices.sheets.marks)
    title = rubric.title or (lessons[0].title if len(lessons) == 1 else "Homework")
    gradebook = rubric.gradebook or gradebook_of([each.student for each in marked.students])
    notes = [
        *_notes_on_lessons(lessons, marked, course),
        *_notes_on_rubric(lessons, choices),
        *_notes_on_marks(grades, choices.sheets),
        *_notes_on_accounts(grades, gradebook),
        *marked.rewordings,
    ]
    return Grading(marked, choices, title, gradebook, lessons, tasks, grades, notes)


def _notes_on_lessons(lessons: list[Lesson], marked: MarkedClass, course: Course) -> list[str]:
    done, counted, notes = lessons_done(marked.students, course), [lesson.name for lesson in lessons], []
    if idle := [name for name in counted if not done[name]]:
        notes.append(f"The rubric counts {listed(idle)}, in which nobody has any work. Is it meant for this homework?")
    if left := [f"{name} ({done[name]})" for name in course.lessons if done[name] and name not in counted]:
        notes.append(f"Some students have work in lessons that the rubric does not count: {listed(left, 20)}.")
    return notes


def _notes_on_rubric(lessons: list[Lesson], choices: Choices) -> list[str]:
    notes = choices.rubric.overruled(lessons)
    # A hand-in holds all of a student's work, and so last week's too.
    if not choices.rubric.lessons and len(names := [each.name for each in lessons if each.assignment]) > 1:
        notes.append(f"The grades add up {listed(names)}. If only one was set, name it under `lessons` in the rubric.")
    return notes


def _notes_on_marks(grades: list[Grade], sheets: Sheets) -> list[str]:
    used = {score.row.key for grade in grades for score in grade.scores.values() if score.row}
    unused = [mark for key, mark in sheets.marks.items() if key not in used and mark.share is not None]
    if not unused:
        return sheets.notes
    rows = listed([f"{mark.where} ({mark.student})" if mark.student else mark.where for mark in unused], 5)
    return [*sheets.notes, f"Some marks are not used, since their answer is replaced, gone or not counted: {rows}."]


def _notes_on_accounts(grades: list[Grade], gradebook: str) -> list[str]:
    students = [grade.marked.student for grade in grades]
    notes = []
    if gradebook != PLAIN and (strangers := [each.label for each in students if not account(each, gradebook)]):
        notes.append(f"No file's name gives the {gradebook} number of {listed(strangers, 5)}: check their import.")
    if empty := [each.label for each in students if not each.files]:
        notes.append(f"There is no grade for {listed(empty, 10)}, in whose files no hand-in could be read.")
    return notes


def write_tables(grading: Grading, out: Path) -> Path | None:
    """Write all but the report. Returns the new sheet of marks, if one was needed."""
    rubric = grading.choices.rubric_text or default_text(grading.title, grading.lessons)
    files = {
        out / RESULTS: results_csv(grading.marked.students),
        out / GRADES: grades_csv(grading.grades, grading.gradebook, grading.title),
    }
    before = rubric_text(out / RUBRIC) if (out / RUBRIC).exists() else None
    if before != rubric:
        if before and not is_default(before):
            earlier = (out / f"rubric-earlier-{number}.yaml" for number in count(1))
            files[next(path for path in earlier if not path.exists())] = before.encode()
        files[out / RUBRIC] = rubric.encode()
    sheet = new_sheet_path(out) if (rows := grading.new_rows) else None
    for path, contents in (files | ({sheet: sheet_bytes(rows)} if sheet else {})).items():
        with replacing(path) as file:
            file.write(contents)
    return sheet
