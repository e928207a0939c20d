"""What a lesson takes from its folder: pictures, data and Python. Nothing outside the folder is ever opened."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from difflib import get_close_matches
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import Any, TypeAlias
from urllib.parse import unquote

import param

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import CATALOGUE
from lrbm.engine.io.data.options import ReadOptions

from .. import pictures
from ..experiment import read_setting
from ..pictures import Picture
from ..reading.yaml_blocks import YamlEntry
from . import own_data
from .own_code import OwnCode
from .own_data import OwnData

Stamp: TypeAlias = tuple[int, int, int] | None

MOST_CODE_BYTES = 256 * 2**10
MOST_PICTURE_BYTES = 64 * 2**20  # of all together
_DATA_KEYS = "file", "folder", *(each.name for each in fields(ReadOptions))
_SWITCHES = dict.fromkeys((each.name for each in fields(ReadOptions) if each.default is False), param.Boolean())


def stamp(path: Path) -> Stamp:
    """Differs once the file has been changed, replaced or removed."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


class OwnFiles:
    """One folder of lessons. It keeps what they have asked for, and is not used again once a file has changed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.watched: dict[Path, Stamp] = {}  # all that was looked for, found or not
        self.pictures: dict[str, Picture] = {}  # by the address that a lesson gives
        self.data: dict[str, OwnData] = {}  # by the file's name and its options
        self.code = OwnCode(self.source, self.has)
        self._picture_bytes = 0

    @property
    def has_changed(self) -> bool:
        return any(stamp(path) != then for path, then in list(self.watched.items()))

    def watch(self, path: Path) -> Stamp:
        return self.watched.setdefault(path, stamp(path))

    def has(self, name: str) -> bool:
        return self.watch(self.folder / name) is not None

    def source(self, name: str) -> bytes:
        """A Python file's contents."""
        return self._contents(name, MOST_CODE_BYTES, "split it")

    def picture(self, address: str) -> Picture:
        if address not in self.pictures:
            self.pictures[address] = self._read_picture(address)
        return self.pictures[address]

    def data_of(self, entry: YamlEntry) -> OwnData | None:
        """The images that an entry `data` names; None if it names no file, and may be built in."""
        if entry.is_mapping:
            given = {name: each.value() for name, each in entry.mapping(_DATA_KEYS).items()}
            if not isinstance(name := given.pop("file", None) or given.pop("folder", None), str) or "folder" in given:
                raise LabError("Name one file or folder of images, as in `data: {file: faces.csv, shape: 8x8}`.")
        elif len(items := entry.items()) == 1 and items[0].node is entry.node:
            name, given = entry.text(), {}
            if name.lower().replace("_", "-") in CATALOGUE or not (set(name) & set("./\\") or self._has_data(name)):
                return None
        else:
            return None
        if (key := data_key(name, given)) not in self.data:
            self.data[key] = self._read_data(name, given)
        return self.data[key]

    def _has_data(self, name: str) -> bool:
        return bool(name) and self.has(name)

    def _read_picture(self, address: str) -> Picture:
        if address.lower().startswith(("http:", "https:", "//", "data:")):
            raise LabError("A picture must be a file in the lesson's folder: save it there, and give the file's name.")
        name = unquote(address)
        contents = self._contents(name, pictures.MOST_BYTES, "scale it down to about 1,200 pixels across")
        if self._picture_bytes + len(contents) > MOST_PICTURE_BYTES:
            raise LabError(f"With {name}, the course's pictures pass their limit, {MOST_PICTURE_BYTES // 2**20} MB.")
        self._picture_bytes += len(contents)
        return Picture.of(contents, name)

    def _read_data(self, name: str, given: dict[str, Any]) -> OwnData:
        switches = {key: read_setting(_SWITCHES, key, given[key]) for key in given.keys() & _SWITCHES}
        if str(seed := given.get("split_seed", "")).isdecimal():
            switches["split_seed"] = int(seed)
        options, path = ReadOptions.checked(**given | switches), self._located(name)
        if path.resolve() == self.folder.resolve():
            raise LabError("Put the images in a folder of their own, beside the lessons.")
        with _opening(name):
            members = list(islice(self._members(path), own_data.MOST_FILES + 1))
        if len(members) > own_data.MOST_FILES:
            raise LabError(f"{name} holds more files than a lesson's limit, {own_data.MOST_FILES:,}.")
        edits = tuple(map(self.watch, members))
        if sum(each[1] for each in edits if each) > own_data.MOST_BYTES:
            raise LabError(f"{name} is larger than a lesson's limit, {own_data.MOST_BYTES // 2**20} MB.")
        return own_data.read_own_data(path.absolute(), options, edits)

    def _members(self, path: Path) -> Iterator[Path]:
        """All that the readers of data may open for that path."""
        if not path.is_dir():
            # An IDX file's labels are in another one beside it.
            yield from self._inside([path, *(path.parent.glob("*idx1*") if "idx3" in path.name else ())])
            return
        seen = set()
        for here, folders, files in os.walk(path, followlinks=True):
            seen.add(Path(here).resolve())
            folders[:] = sorted(each for each in folders if Path(here, each).resolve() not in seen)
            yield from self._inside([Path(here), *(Path(here, each) for each in sorted(files))])

    def _inside(self, paths: Iterable[Path]) -> Iterator[Path]:
        folder = self.folder.resolve()
        for path in paths:
            self.watch(path)
            if not Path(os.path.realpath(path)).is_relative_to(folder):
                name = path.relative_to(self.folder).as_posix()
                raise LabError(f"{name} leads out of the lesson's folder: put the file itself there.")
            yield path

    def _located(self, name: str) -> Path:
        # Windows separates folders by backslashes, and macOS spells é as two characters.
        written = PureWindowsPath(name)
        if written.anchor or ".." in written.parts or not name.isprintable() or name.startswith("~"):
            raise LabError(f"{name[:200]} is outside the lesson's folder: put it there, and give its name alone.")
        spellings = (unicodedata.normalize(form, written.as_posix()) for form in ("NFC", "NFD"))
        if found := next(filter(self.has, spellings), None):
            return next(self._inside([self.folder / found]))
        missing = f"There is no file {name[:200]!r} in the lesson's folder"
        nearby = (path for pattern in ("*", "*/*") for path in islice(self.folder.glob(pattern), 2000))
        names = {path.name.lower(): path.relative_to(self.folder).as_posix() for path in nearby}
        close = get_close_matches(written.name.lower(), names, n=1, cutoff=0.75)
        raise LabError(f"{missing}; did you mean {names[close[0]]}?" if close else f"{missing}.")

    def _contents(self, name: str, most: int, advice: str) -> bytes:
        if not (path := self._located(name)).is_file():
            raise LabError(f"{name or 'That'} is not a file.")
        with _opening(name):
            if (size := path.stat().st_size) > most:
                raise LabError(f"{name} has {size / 2**10:,.0f} kB, and the limit is {most // 2**10:,} kB: {advice}.")
            return path.read_bytes()


class FilesAmongHandIns(OwnFiles):
    """A lessons folder that holds hand-ins too. A student may have sent in a lesson, and the Python that it names."""

    def source(self, name: str) -> bytes:
        raise LabError(f"{name} is not run, since it lies among the hand-ins: move those to a folder of their own.")


def data_key(name: str, options: dict[str, Any]) -> str:
    return repr([name, *sorted(options.items())])


@contextmanager
def _opening(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LabError(f"Cannot open {name}: {error.strerror}.") from error
