"""Built-in data sets, and people's own images."""

import os
from typing import TypeAlias

import numpy as np

from ...jobs import complete
from .catalogue import CATALOGUE, built_in, names_built_in
from .collection import Data, dataset_of
from .dataset import Dataset, as_grids, from_grids
from .reading import read_data

__all__ = ["CATALOGUE", "Data", "DataSource", "Dataset", "as_grids", "built_in", "from_grids", "load_data"]

DataSource: TypeAlias = str | os.PathLike[str] | np.ndarray | Data | Dataset


def load_data(source: DataSource) -> Dataset:
    """A built-in data set by name, a file or folder, an array of images, or what `read_data` gave.

    Text may name a path, so what a browser sends goes to `built_in`, or to `read_data` as an `Upload`.
    """
    if isinstance(source, Dataset):
        return source
    if isinstance(source, str) and names_built_in(source):
        return built_in(source.lower())
    return dataset_of(source if isinstance(source, Data) else complete(read_data(source)))
