"""A lecturer's folder as a site holds it: what the offered lessons name, and nothing else."""

import io
import json
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import Dataset

from ..course import Course, course_files, is_lesson, lesson_files, text_of
from ..homework.drawing import filled_in
from ..homework.stripping import for_students
from ..mistakes import Mistake
from ..pictures import Picture
from ..reading.reader import name_of, read_lesson
from ..reading.yaml_blocks import YamlEntry
from .own_code import Import
from .own_data import OwnData
from .own_files import OwnFiles, data_key

_INDEX = "packed/index.json"
_LONGEST_LIST = 100  # of an assignment's values that may name files


class Packed(NamedTuple):
    """Files by their names in the folder."""

    first: dict[str, bytes]  # to read the course
    later: dict[str, bytes]  # pictures and data, which only some steps need
    imports: list[Import]  # the libraries that its Python needs


def packed(course: Course, folder: Path) -> Packed:
    """The course's lessons from that folder. Data is read here, so that a browser needs none of the readers."""
    files, first = OwnFiles(folder), {}
    if paths := course_files(folder):
        first[paths[0].name] = _course_file(course, text_of(paths[0]))
    for path in lesson_files(folder):
        if not is_lesson(path):
            first[path.name] = text_of(path).encode()
        elif course.leaves_out(name_of(path)):
            first[path.name] = b""  # it keeps its number, so that the others keep theirs
        else:
            first[path.name] = _lesson_file(path, files)
    later = {f"packed/{each.key}": each.contents() for each in files.pictures.values()}
    pictures = {address: [each.key, each.kind] for address, each in files.pictures.items()}
    data = {}
    for key, each in files.data.items():
        dataset = each.dataset
        arrays: dict[str, Any] = dataset.arrays()
        np.savez_compressed(contents := io.BytesIO(), **arrays)
        later[file := f"packed/{dataset.digest[:24]}.npz"] = contents.getvalue()
        data[key] = {"text": each, "shape": each.shape, "file": file, "name": dataset.name, "classes": dataset.classes}
    first[_INDEX] = json.dumps({"pictures": pictures, "data": data}).encode()
    return Packed(first | files.code.sources, later, files.code.imports)


def _course_file(course: Course, text: str) -> bytes:
    """Without its comments, which may be notes to oneself."""
    entries = YamlEntry.read(text, 1, "the course file").mapping()
    texts = {name: entries[name].text() for name in ("title", "introduction") if name in entries}
    return yaml.safe_dump(texts | {"lessons": list(course.listed), "hidden": list(course.hidden)}).encode()


def _lesson_file(path: Path, files: OwnFiles) -> bytes:
    """Reading the students' copy tells `files` what that needs. A solution's picture is not among it."""
    try:
        lesson = read_lesson(text := for_students(text_of(path)), path, files)
        if assignment := lesson.assignment:  # a drawn value may be part of a file's name
            lists = [values for values in assignment.draws.values() if len(values) <= _LONGEST_LIST]
            for at in range(max(map(len, lists), default=0)):
                assignment.read(
                    filled_in(text, {name: each[at % len(each)] for name, each in assignment.draws.items()})
                )
    except Mistake as mistake:
        raise LabError(f"{path}:{mistake.line}: {mistake}") from mistake
    return text.encode()


class PackedFiles(OwnFiles):
    """What `packed` wrote. `fetch` puts one of the later files in its place."""

    def __init__(self, folder: Path, fetch: Callable[[Path], None]) -> None:
        super().__init__(folder)
        self._fetch = fetch

    @cached_property
    def _index(self) -> dict[str, Any]:
        return json.loads((self.folder / _INDEX).read_bytes())

    def _later(self, name: str) -> bytes:
        self._fetch(self.folder / name)
        return (self.folder / name).read_bytes()

    def _entry(self, kind: str, key: str) -> Any:
        if key not in self._index[kind]:
            raise LabError(f"This site was built without {key}.")
        return self._index[kind][key]

    def _has_data(self, name: str) -> bool:
        return data_key(name, {}) in self._index["data"]

    def _read_picture(self, address: str) -> Picture:
        key, kind = self._entry("pictures", address)
        return Picture(key, kind, partial(self._later, f"packed/{key}"))

    def _read_data(self, name: str, given: dict[str, Any]) -> OwnData:
        about = self._entry("data", data_key(name, given))

        def read() -> Dataset:
            with np.load(io.BytesIO(self._later(about["file"]))) as arrays:
                return Dataset.from_arrays(about["name"], tuple(about["classes"]), arrays)

        return OwnData.of(about["text"], tuple(about["shape"]), read)
