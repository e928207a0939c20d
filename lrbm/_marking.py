"""Marking a class's hand-ins."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lrbm.engine.errors import LabError
from lrbm.engine.io.archive import replacing

from ._checks import PathLike, file_path
from ._progress import with_progress

# The course is imported where it is used, since `help(lrbm)` should not wait for it.
if TYPE_CHECKING:
    from lrbm.lessons.course import Course
    from lrbm.lessons.marking.marked import MarkedClass

_WRITTEN = re.compile(r"report\.html|(results|grades)\.csv|rubric.*\.yaml")


def replay_hand_ins(
    folder: PathLike,
    out: PathLike,
    *,
    lessons: PathLike | None = None,
    rubric: PathLike | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Mark hand-ins, run their experiments again, and write the grades.

    The result has the `students`, each with its `points`, `to_mark` and `flags`; what they are `out_of`, and the
    `lessons` that count; what was `skipped`, and other `notes`; and the paths of the `report`, the `csv` of results,
    the `grades`, the `rubric` and any new `sheet` for your marks.

    Args:
        folder (str or Path): of hand-ins, or the zip that Moodle or Canvas gives.
        out (str or Path): the folder for the files. Marks and a rubric that you have written there are read.
        lessons (str or Path): the folder of your own lessons, if the class had any.
        rubric (str or Path): a rubric file, in place of the one in `out`.
        progress (bool): show a bar on standard error.

    Example:
        students = lrbm.replay_hand_ins("hand-ins", "marks")["students"]
    """
    from lrbm.app.report import as_html, summary
    from lrbm.lessons.course import course_for_marking
    from lrbm.lessons.marking.collecting import collecting
    from lrbm.lessons.marking.grading import GRADES, REPORT, RESULTS, RUBRIC, graded, read_choices, write_tables
    from lrbm.lessons.marking.marked import marking, matching
    from lrbm.lessons.marking.sheet import is_sheet

    folder, out = file_path("folder", folder), file_path("out", out)
    course = course_for_marking(None if lessons is None else file_path("lessons", lessons), folder)
    rubric = None if rubric is None else file_path("rubric", rubric)
    # A slip in the rubric or the marks is reported before the long part.
    choices = read_choices(out, rubric, course)

    def is_ours(path: Path) -> bool:
        is_written = bool(_WRITTEN.fullmatch(path.name)) or is_sheet(path.name)
        return (is_written and path.parent.resolve() == out.resolve()) or bool(rubric and path.samefile(rubric))

    found = with_progress(collecting(folder, is_ours), "Reading", progress)
    if not found.submissions:
        raise LabError(f"There is no hand-in in {folder}. {' '.join(found.skipped[:3])}".strip())
    for name in {lesson for each in found.submissions for lesson, _ in each.hand_in.records} & set(course.lessons):
        if (assignment := course.lessons[name].assignment) and assignment.is_stripped:
            raise LabError(f"{course.lessons[name].path} is the copy for students: mark with the one that has answers.")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LabError(f"Cannot write to {out}: {error.strerror}.") from error
    found = with_progress(matching(found, course), "Matching", progress)
    marked = with_progress(marking(found, course), "Replaying", progress)
    skipped = [*found.skipped, *marked.notes, *map(str, course.broken), *_unknown_lessons(marked, course)]
    grading = graded(marked, choices, course)
    sheet = write_tables(grading, out)
    with replacing(out / REPORT) as file:
        file.write(as_html(grading, course, skipped))
    paths = {"report": REPORT, "csv": RESULTS, "grades": GRADES, "rubric": RUBRIC}
    return {
        "students": [summary(grade) for grade in grading.grades if grade.points is not None],
        "out_of": grading.grades[0].out_of,
        "lessons": [lesson.name for lesson in grading.lessons],
        "skipped": skipped,
        "notes": grading.notes,
        **{key: str(out / name) for key, name in paths.items()},
        "sheet": sheet and str(sheet),
    }


def _unknown_lessons(marked: "MarkedClass", course: "Course") -> list[str]:
    unknown = sorted({lesson for each in marked.students for lesson, _ in each.steps} - set(course.lessons))
    names = ", ".join(map(repr, unknown[:3])) + (", …" if len(unknown) > 3 else "")
    return [f"The course has no lesson {names}: give the folder of your own lessons with --lessons."] if unknown else []
