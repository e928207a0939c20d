"""Marking a class's hand-ins."""

from typing import Any

from lrbm.engine.errors import LabError
from lrbm.engine.io.archive import replacing

from ._checks import PathLike, file_path
from ._progress import with_progress

# The course is imported where it is used, since `help(lrbm)` should not wait for it.


def replay_hand_ins(
    folder: PathLike, out: PathLike, *, lessons: PathLike | None = None, progress: bool = False
) -> dict[str, Any]:
    """Mark hand-ins, and run their experiments again.

    The result has the `students`, what was `skipped`, and the paths of the `report` and the `csv`.

    Args:
        folder (str or Path): of hand-ins.
        out (str or Path): the folder for report.html and results.csv.
        lessons (str or Path): the folder of your own lessons, if the class had any.
        progress (bool): show a bar on standard error.

    Example:
        students = lrbm.replay_hand_ins("hand-ins", "marks")["students"]
    """
    from lrbm.app.report import as_html, summary
    from lrbm.lessons.course import BUILT_IN, load_course
    from lrbm.lessons.replay import as_csv, marking, read_folder

    course = load_course(BUILT_IN, *([] if lessons is None else [file_path("lessons", lessons)]))
    report, table = (file_path("out", out) / name for name in ("report.html", "results.csv"))
    hand_ins, skipped = read_folder(file_path("folder", folder), (report.resolve(), table.resolve()))
    if not hand_ins:
        raise LabError(f"There is no hand-in in {folder}. {' '.join(skipped[:3])}".strip())
    try:
        report.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LabError(f"Cannot write to {out}: {error.strerror}.") from error
    students, skipped = (
        with_progress(marking(hand_ins, course), "Replaying", progress),
        skipped + list(map(str, course.broken)),
    )
    if unknown := sorted({lesson for each in hand_ins.values() for lesson, _ in each.records} - set(course.lessons)):
        names = ", ".join(map(repr, unknown[:3])) + (", …" if len(unknown) > 3 else "")
        skipped.append(f"The course has no lesson {names}: give the folder of your own lessons with --lessons.")
    for path, contents in ((report, as_html(students, course, skipped)), (table, as_csv(students))):
        with replacing(path) as file:
            file.write(contents)
    return {"students": list(map(summary, students)), "skipped": skipped, "report": str(report), "csv": str(table)}
