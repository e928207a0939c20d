"""Who submitted a file, as Moodle and Canvas write it into the file's name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

MOODLE, CANVAS = "Moodle", "Canvas"
MOODLE_ANONYM = "Participant"

# NAME_PARTICIPANT_assignsubmission_file is a folder, or the start of the file's name.
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_")
# LASTFIRST_[LATE_]USER_UPLOAD_FILE, with the name in small letters. Anonymous marking has [LATE_]anon_CODE instead.
_CANVAS = re.compile(
    r"(?:(?P<name>(?:[^\W_A-Z]|-)+)_(?P<late>LATE_|late_)?(?P<id>[1-9]\d*)|(?:LATE_)?(?P<code>anon_[A-Za-z0-9]+))"
    r"_(?:(?P<upload>[1-9]\d*)_|text\.html$|link\.html$)"
)
_MOSTLY = 0.9  # a student may change their name between two downloads


@dataclass(frozen=True)
class Submitter:
    """An account on a platform. Two are equal if they are the same account."""

    platform: str
    identifier: str
    name: str = field(default="", compare=False)  # empty in anonymous marking
    late: bool = field(default=False, compare=False)  # only Canvas says
    upload: int = field(default=0, compare=False)  # Canvas numbers the files that it gets

    def __str__(self) -> str:
        return f"{self.platform} {self.identifier}"


def submitters(paths: Iterable[tuple[str, ...]]) -> dict[tuple[str, ...], Submitter]:
    """The submitter of each path that names one. The outermost name counts, since students choose the inner ones."""
    found = {path: who for path in paths if (who := next(filter(None, map(_submitter, path)), None))}
    # On Canvas an account has one name, so ann_1_2_x.json and bob_1_2_x.json were named by hand.
    accounts = {(who.identifier, who.name) for who in found.values() if who.platform == CANVAS}
    if len(dict(accounts)) >= _MOSTLY * len(accounts):
        return found
    return {path: who for path, who in found.items() if who.platform != CANVAS}


def _submitter(part: str) -> Submitter | None:
    if match := _MOODLE.match(part):
        name = " ".join(match["name"].replace("_", " ").split())
        return Submitter(MOODLE, match["id"], "" if name == MOODLE_ANONYM else name)
    if (match := _CANVAS.match(part)) and not _is_date(match["id"], match["upload"]):
        late = bool(match["late"]) or part.startswith("LATE_")
        return Submitter(CANVAS, match["id"] or match["code"], match["name"] or "", late, int(match["upload"] or 0))
    return None


def _is_date(user: str | None, upload: str | None) -> bool:
    """As in homework_2026_10_15.json and homework_20261015_143000_final.json, which people name their own files."""
    return bool(re.fullmatch(r"20\d\d_[1-3]?\d|20\d\d[01]\d[0-3]\d_[12]\d[0-5]\d([0-5]\d)?", f"{user}_{upload}"))
