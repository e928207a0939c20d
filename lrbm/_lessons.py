"""Checking lessons against their experiments."""

from typing import TYPE_CHECKING, Any

from ._checks import PathLike, file_path, whole_number

if TYPE_CHECKING:
    from ._lesson_folders import Checked

_MOST_SEEDS = 100


def check_lessons(folder: PathLike | None = None, *, seeds: int = 3, progress: bool = False) -> list[dict[str, Any]]:
    """Look for all that a student would find wrong in some lessons: run their experiments, and test their claims.

    Each lesson gives its `name`, its number of `claims`, whether it `passed`, and its `failures` as lines of text.
    So does a course file or a glossary that has a failure. The Python files that the lessons name are run.

    Args:
        folder (str or Path): of lesson files. Unless given: the built-in course.
        seeds (int): how many seeds each claim must hold for.
        progress (bool): show a bar on standard error.

    Example:
        failed = [lesson["name"] for lesson in lrbm.check_lessons("my-lessons") if not lesson["passed"]]
    """
    return checked_folder(folder, seeds, progress).files


def checked_folder(folder: PathLike | None, seeds: int, progress: bool) -> "Checked":
    from ._lesson_folders import checked  # only here, since `help(lrbm)` should not wait for the course

    chosen = range(whole_number("seeds", seeds, 1, _MOST_SEEDS))
    return checked(None if folder is None else file_path("folder", folder), chosen, progress)
