"""The hand-ins in a folder or a zip, and in the zips that students put into it."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lrbm.engine.errors import LabError
from lrbm.engine.io.data.entries import FileEntry, in_folder, in_zip, on_disk
from lrbm.engine.io.data.options import MB, OWN_MACHINE
from lrbm.engine.jobs import Job

from ..figures import Figure
from ..homework.handin import MOST_BYTES, HandIn, Record, printable
from ..homework.rewording import Note, Place
from .platforms import Submitter, submitters

CLASS_LIMITS = replace(OWN_MACHINE, unpacked=4096 * MB, files=20_000)
STUDENT_LIMITS = replace(OWN_MACHINE, unpacked=64 * MB, files=200)  # for all in a zip inside the class's zip
_DEEPEST_ZIP = 3
_ARCHIVES = {"rar", "7z", "tar", "tgz"}


@dataclass(frozen=True, eq=False)
class Submission:
    """One hand-in, and where it was found."""

    file: str
    hand_in: HandIn
    submitter: Submitter | None = None
    # Once `hand_in` has today's wording: for each of its places, the place and the record that the file has.
    originals: Mapping[Place, tuple[Place, Record]] = field(default_factory=dict)
    rewordings: Sequence[Note] = ()


class Unread(NamedTuple):
    """A file that was skipped."""

    file: str
    reason: str
    may_be_hand_in: bool  # by its name, and so no picture or PDF that came along


@dataclass
class Collection:
    """What a class sent."""

    submissions: list[Submission] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # why each other file was
    unreadable: dict[Submitter, list[Unread]] = field(default_factory=dict)  # those of them that have a submitter


def collecting(place: Path, is_ignored: Callable[[Path], bool] = lambda path: False) -> Job[Collection]:
    """Read a folder with its subfolders, a zip, or one file. What cannot be read is listed, and stops nothing."""
    if not place.exists():
        raise LabError(f"There is no folder or file {place}.")
    found, figures = Collection(), dict[str, list[Figure]]()
    with ExitStack() as closing:
        if place.is_dir():
            files = [each for each in in_folder(place, CLASS_LIMITS) if not is_ignored(place.joinpath(*each.path))]
        else:
            files = [on_disk(place, place.name)]
        entries: list[FileEntry] = []
        for file in files:
            if file.suffix != "zip":
                entries.append(file)
            elif place.is_dir():
                entries += _in_zip_of_folder(file, closing)
            else:
                entries += [replace(each, path=each.path[1:]) for each in in_zip(file, CLASS_LIMITS, closing)]
        who = submitters(entry.path for entry in entries)
        for at, entry in enumerate(entries):
            submitter = who.get(entry.path)
            for read in _read(entry, _Allowance()):
                if isinstance(read, Submission):
                    _share_figures(read.hand_in, figures)
                    found.submissions.append(replace(read, submitter=submitter))
                else:
                    found.skipped.append(read.reason)
                    if submitter:
                        found.unreadable.setdefault(submitter, []).append(read)
            yield (at + 1) / len(entries)
    return found


def _share_figures(hand_in: HandIn, seen: dict[str, list[Figure]]) -> None:
    """Most of a class has the same runs, whose figures would take megabytes of memory for each student."""
    for place, record in hand_in.records.items():
        for result in record.results.values():
            if (first := seen.setdefault(repr((place, result.numbers)), result.figures)) == result.figures:
                result.figures[:] = first


def _in_zip_of_folder(file: FileEntry, closing: ExitStack) -> list[FileEntry]:
    """A class's zip stands for its files. One student's, or a damaged one, stays whole for `_read` to deal with."""
    with ExitStack() as looking:
        try:
            members = in_zip(file, CLASS_LIMITS, looking)
        except LabError:
            return [file]
        is_small = len(members) <= STUDENT_LIMITS.files and sum(m.size for m in members) <= STUDENT_LIMITS.unpacked
        if submitters([file.path]) or (is_small and not submitters(member.path for member in members)):
            return [file]
        closing.push(looking.pop_all())
        return members


@dataclass
class _Allowance:
    """What one student's zip has unpacked to so far, with the zips inside it."""

    files: int = 0
    size: int = 0

    def take(self, members: list[FileEntry], name: str) -> None:
        self.files += len(members)
        self.size += sum(member.size for member in members)
        STUDENT_LIMITS.check_files(self.files, name)
        STUDENT_LIMITS.check_unpacked(self.size, name)


def _read(entry: FileEntry, allowance: _Allowance, depth: int = 1) -> Iterator[Submission | Unread]:
    name = printable("/".join(entry.path))
    try:
        if entry.suffix in _ARCHIVES:
            raise LabError(f"Cannot open {name}: of archives, only zips are read. Unpack it first.")
        if entry.suffix != "zip":
            with entry.open() as stream:
                yield Submission(name, HandIn.from_bytes(stream.read(MOST_BYTES + 1), name))
            return
        if depth > _DEEPEST_ZIP:
            raise LabError(f"Cannot open {name}: it is a zip inside {_DEEPEST_ZIP} others.")
        if entry.size > STUDENT_LIMITS.unpacked:
            limit = f"{STUDENT_LIMITS.unpacked // MB} MB, the limit for one student's zip"
            raise LabError(f"Cannot open {name}: it is larger than {limit}. If it is the class's, replay it by itself.")
        with entry.open() as stream, ExitStack() as closing:
            # Every seek in a packed stream would unpack it again.
            members = in_zip(replace(entry, stored=partial(io.BytesIO, stream.read())), STUDENT_LIMITS, closing)
            allowance.take(members, name)
            if not members:
                raise LabError(f"Cannot open {name}: the zip is empty.")
            for member in members:
                yield from _read(member, allowance, depth + 1)
    except LabError as error:
        yield Unread(name, printable(str(error)), entry.suffix in ("", "json", "txt", "zip", *_ARCHIVES))
