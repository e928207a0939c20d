"""A data set of people's own images in an archive: inside a saved run, or as a file of its own."""

from typing import IO, Any

from .archive import MOST_UNPACKED_BYTES, open_npz, read_header, write_archive
from .data.dataset import Dataset
from .formats import Format

FORMAT = Format("lrbm-sweep-data", 2, "saved data set")  # sweeps were the first to store one


def dataset_from(arrays: Any, name: str, classes: Any, prefix: str = "") -> Dataset:
    """The data set whose `arrays()` an open archive holds, each under `prefix` and its name."""
    return Dataset.from_arrays(str(name), tuple(map(str, classes)), arrays, prefix)


def write_dataset(data: Dataset, file: IO[bytes], compress: bool = True) -> None:
    write_archive(file, FORMAT, {"classes": data.classes}, data.arrays(), compress)


def read_dataset(file: IO[bytes], file_name: str, name: str, most_bytes: int = MOST_UNPACKED_BYTES) -> Dataset:
    """What `write_dataset` wrote, as the data set `name`. `file_name` stands for the file in messages."""
    with open_npz(file, file_name, min(most_bytes, MOST_UNPACKED_BYTES)) as arrays:
        return dataset_from(arrays, name, read_header(arrays, FORMAT)["classes"])
