"""A lesson's own images, as the value of the setting `data`."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import Dataset
from lrbm.engine.io.data.collection import dataset_of
from lrbm.engine.io.data.options import ReadOptions
from lrbm.engine.io.data.reading import read_data
from lrbm.engine.jobs import complete

MOST_FILES = 10_000
MOST_BYTES = 64 * 2**20  # on the disk, and again in memory


class OwnData(str):
    """As text it is the file's name and a digest of the images, as in `faces.npy #1f0c93ab`.

    Caches and hand-ins hold that text, and so know when the images have changed. Text alone never leads to a file.
    """

    shape: tuple[int, ...]
    _read: Callable[[], Dataset]

    @classmethod
    def of(cls, text: str, shape: tuple[int, ...], read: Callable[[], Dataset]) -> "OwnData":
        data = cls(text)
        data.shape, data._read = shape, read
        return data

    @cached_property
    def dataset(self) -> Dataset:
        return self._read()


@lru_cache(maxsize=8)
def read_own_data(path: Path, options: ReadOptions, edits: object) -> OwnData:
    """`edits` differs once a file has changed, so that mending a lesson's text does not read the images again."""
    dataset = dataset_of(complete(read_data(path, options)))
    if dataset.own_bytes > MOST_BYTES:
        size = f"{dataset.own_bytes / 2**20:,.0f} MB, and a lesson's limit is {MOST_BYTES // 2**20} MB"
        raise LabError(f"The images of {path.name} take {size}: resize them, or take fewer.")
    # Not of the whitening, whose last digits differ from one computer to another.
    text = f"{path.name}{', whitened' * options.whiten} #{dataset.pixels.digest[:8]}"
    return OwnData.of(text, dataset.shape, lambda: dataset)
