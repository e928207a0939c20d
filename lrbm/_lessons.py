"""Checking lessons against their experiments."""

from typing import Any

from lrbm.engine.errors import LabError

from ._checks import PathLike, file_path, whole_number
from ._progress import with_progress

# The course is imported where it is used, since `help(lrbm)` should not wait for it.

_MOST_SEEDS = 100


def check_lessons(folder: PathLike | None = None, *, seeds: int = 3, progress: bool = False) -> list[dict[str, Any]]:
    """Run the experiments of some lessons, and test their claims.

    Each lesson gives its `name`, its number of `claims`, whether it `passed`, and its `failures` as lines of text.

    Args:
        folder (str or Path): of lesson files. Unless given: the built-in course.
        seeds (int): how many seeds each claim must hold for.
        progress (bool): show a bar on standard error.

    Example:
        failed = [lesson["name"] for lesson in lrbm.check_lessons("my-lessons") if not lesson["passed"]]
    """
    from lrbm.lessons.checking import checking, count_claims
    from lrbm.lessons.course import BUILT_IN, load_course
    from lrbm.lessons.reader import name_of

    chosen = range(whole_number("seeds", seeds, 1, _MOST_SEEDS))
    course = load_course(BUILT_IN if folder is None else file_path("folder", folder))
    if not course.lessons and not course.broken:
        raise LabError(f"There is no lesson in {folder}: a lesson is a file whose name ends in .md.")
    found = [(name_of(broken.path), 0, [str(broken)]) for broken in course.broken]
    for name, lesson in course.lessons.items():
        found.append((name, count_claims(lesson), with_progress(checking(lesson, chosen), name, progress)))
    return [
        {"name": name, "claims": claims, "passed": not failed, "failures": failed} for name, claims, failed in found
    ]
