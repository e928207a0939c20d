"""The lessons that a server offers, from its disk."""

import logging
import threading
from pathlib import Path

from lrbm.engine.errors import LabError
from lrbm.engine.turns import undivided
from lrbm.lessons.authored.own_files import Stamp, stamp
from lrbm.lessons.course import BUILT_IN, Course, course_files, lesson_files, load_course

_log = logging.getLogger(__name__)
_loading = threading.Lock()
_loaded: dict[Path | None, tuple[dict[Path, Stamp], Course]] = {}


def current_course(folder: Path | None) -> Course:
    """The built-in lessons and the lecturer's, read again when one of the lecturer's files has changed."""
    try:
        edits = {path: stamp(path) for path in (*lesson_files(folder), *course_files(folder))} if folder else {}
    except LabError as error:
        _log.warning("%s", error)
        folder, edits = None, {}
    with _loading, undivided():
        if folder not in _loaded or _loaded[folder][0] != edits or _loaded[folder][1].files.has_changed:
            course = load_course(BUILT_IN, *([folder] if folder else []))
            _loaded[folder] = edits, course
            for broken in course.broken:
                _log.warning("%s", broken)
        return _loaded[folder][1]
