"""A lecturer's lessons, as files of a site."""

from pathlib import Path

from lrbm.engine.errors import LabError
from lrbm.lessons.authored.packing import packed
from lrbm.lessons.course import Course

from .python_files import SITE_PACKAGES, Tree, has_for_lessons

_FOLDER = f"{SITE_PACKAGES}lrbm/lessons/own/"


def own_lessons(course: Course, folder: Path) -> tuple[Tree, Tree]:
    """The files of the first download, and those that come later."""
    first, later, imports = packed(course, folder)
    for each in imports:
        if not has_for_lessons(each.module):
            advice = "there, a lesson has NumPy, lrbm.authoring and most of Python's own library"
            raise LabError(f"{folder / each.file}:{each.line}: A browser cannot import {each.module}: {advice}.")
    first |= dict.fromkeys(later, b"")  # each is an empty file until it has come
    return {_FOLDER + name: first[name] for name in first}, {_FOLDER + name: later[name] for name in later}
