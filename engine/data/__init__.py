"""Built-in data sets, and people's own images."""

import math
import os
from pathlib import Path

import numpy as np

from lrbm.engine.data.catalogue import CATALOGUE, built_in
from lrbm.engine.data.dataset import Dataset, as_grids
from lrbm.engine.errors import LabError

__all__ = ["CATALOGUE", "Dataset", "as_grids", "built_in", "load_data"]


def load_data(source: "str | os.PathLike[str] | np.ndarray | Dataset") -> Dataset:
    """A built-in data set by name, a file, or an array of images."""
    if isinstance(source, Dataset):
        return source
    if isinstance(source, str) and source in CATALOGUE:
        return built_in(source)
    if not isinstance(source, np.ndarray) and not Path(source).exists():
        raise LabError(f"There is no file or built-in data {str(source)!r}.")
    images = source if isinstance(source, np.ndarray) else np.load(source)
    if images.ndim == 2:
        side = math.isqrt(images.shape[1])
        images = images.reshape(-1, side, side)
    images = (images / (255 if images.max() > 1 else 1)).astype(np.float32)
    return Dataset("array", images, images)
