"""A data set's images as the model under test sees them."""

import math

import numpy as np

from ..errors import LabError
from ..io.data import as_grids, from_grids
from ..model.geometry import Grid
from ..model.layer import Layer
from ..sampling.binarising import binarised


def padding_for(grid: Grid, shape: tuple[int, ...]) -> int:
    """The margin that brings images of `shape` to the model's size."""
    if grid.maps != math.prod(shape[2:]):
        ours, theirs = ("grey", "in colour") if grid.maps == 1 else ("colour", "grey")
        raise LabError(f"The model takes {ours} images, but the data's are {theirs}.")
    pad = (grid.height - shape[0]) // 2
    if pad < 0 or (shape[0] + 2 * pad, shape[1] + 2 * pad) != grid[1:]:
        raise LabError(
            f"The model takes images of {grid.height}×{grid.width} pixels, and no even margin "
            f"brings the data's {shape[0]}×{shape[1]} to that."
        )
    return pad


def spread_over(images: np.ndarray, most: int | None) -> np.ndarray:
    """At most that many, evenly spaced: files are often sorted by label."""
    if most is None or len(images) <= most:
        return images
    return images[np.arange(most) * len(images) // most]


def binarize_for(layer: Layer, binarize: str) -> str:
    """That choice of the setting `binarize`, unless the layer's pixels are real numbers and take images as they are."""
    return "none" if layer.visible.is_gaussian else binarize


def prepared(images: np.ndarray, grid: Grid, binarize: str, random: np.random.Generator) -> np.ndarray:
    """Binarised and padded, (count, maps, height, width). A generator draws the same pixels for any padding."""
    pad = padding_for(grid, images.shape[1:])
    return as_grids(binarised(from_grids(as_grids(images, 0)), binarize, random), pad)
