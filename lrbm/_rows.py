"""How the rows of a scikit-learn table become the images that a model sees."""

import math
from dataclasses import dataclass

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.io.data.dataset import LARGEST_SIDE

from ._warnings import warn


def shape_for(width: int, is_dense: bool) -> tuple[int, int]:
    """The image that holds a row: a square, a single line, or for a dense model a rectangle with some pixels spare."""
    if (side := math.isqrt(width)) ** 2 == width and side <= LARGEST_SIDE:
        return side, side
    if width <= LARGEST_SIDE:
        return 1, width
    if width > LARGEST_SIDE**2:
        raise LabError(f"X has {width:,} features, and the limit is {LARGEST_SIDE**2:,}.")
    if not is_dense:
        raise LabError(f"A local model needs images, but {width:,} features are no square: give shape=(H, W).")
    height = min(range(math.ceil(width / LARGEST_SIDE), LARGEST_SIDE + 1), key=lambda height: -width % height)
    return height, math.ceil(width / height)


@dataclass(frozen=True)
class RowLayout:
    """The shape of the images, and the values that stand for off and on."""

    shape: tuple[int, ...]
    low: float
    high: float

    @classmethod
    def fitted(cls, rows: np.ndarray, shape: tuple[int, ...]) -> "RowLayout":
        low, high = float(rows.min()), float(rows.max())
        if low >= 0 and high <= 1:
            return cls(shape, 0, 1)
        if rows.dtype == np.uint8:
            return cls(shape, 0, 255)
        low, high = min(low, 0), max(high, 0)
        warn(f"X is not between 0 and 1, so {low:g} is taken as off and {high:g} as on. Or use a MinMaxScaler.")
        return cls(shape, low, high)

    def images(self, rows: np.ndarray) -> np.ndarray:
        """As a `Dataset` holds them. Spare pixels are off."""
        if (self.low, self.high) != (0, 1) and not (rows.dtype == np.uint8 and (self.low, self.high) == (0, 255)):
            rows = ((rows - self.low) / (self.high - self.low)).clip(0, 1).astype(np.float32)
        elif (self.low, self.high) == (0, 1):
            rows = rows.astype(np.float32, copy=False)
        if spare := math.prod(self.shape) - rows.shape[1]:
            rows = np.pad(rows, ((0, 0), (0, spare)))
        return rows.reshape(-1, *self.shape)

    def later_images(self, rows: np.ndarray) -> np.ndarray:
        """`images`, for rows that it was not fitted to. Values beyond the range count as its ends."""
        low, high, slack = rows.min(), rows.max(), self.high - self.low
        if low < self.low - slack or high > self.high + slack:
            warn(f"X runs from {low:g} to {high:g}, and is clipped to what was fitted: {self.low:g} to {self.high:g}.")
        return self.images(rows if self.low <= low and high <= self.high else rows.clip(self.low, self.high))
