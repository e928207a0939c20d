"""How the rows of a scikit-learn table become the images that a model sees."""

import math
from dataclasses import dataclass

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.io.data.dataset import LARGEST_SIDE, Dataset
from lrbm.engine.io.data.real_values import real_valued
from lrbm.engine.measures.images import spread_over

from ._warnings import warn

_LARGEST_COUNT = 127  # bytes that go no higher, such as counts to 16, would be nearly black as pixels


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


def without_lone_channel(shape: tuple[int, ...]) -> tuple[int, ...]:
    """(H, W) for a grey image as Keras or PyTorch holds it: (H, W, 1) or (1, H, W)."""
    if len(shape) != 3 or shape[2] == 3:
        return shape
    return shape[:2] if shape[2] == 1 else shape[1:] if shape[0] == 1 else shape


@dataclass(frozen=True)
class RowLayout:
    """The shape of the images, and the values that stand for 0 and 1."""

    shape: tuple[int, ...]
    low: float
    high: float
    is_binary: bool  # Gaussian pixels take any number as it is

    @classmethod
    def fitted(cls, rows: np.ndarray, shape: tuple[int, ...], is_binary: bool) -> "RowLayout":
        low, high = min(float(rows.min()), 0.0), max(float(rows.max()), 1.0)
        if rows.dtype == np.uint8 and high > (_LARGEST_COUNT if is_binary else 1):
            high = 255
        elif not is_binary:
            low, high = 0, 1
        elif (low, high) != (0, 1):
            warn(f'X is not in 0–1, so {low:g} counts as off and {high:g} as on; visible="gaussian" takes it as it is.')
        return cls(shape, low, high, is_binary)

    def images(self, rows: np.ndarray) -> np.ndarray:
        """As a `Dataset` holds them. Spare pixels are 0."""
        if (self.low, self.high) == (0, 1):
            rows = rows.astype(np.float32, copy=False)
        elif (self.low, self.high, rows.dtype) != (0, 255, np.uint8):
            rows = ((rows - float(self.low)) / (self.high - self.low)).astype(np.float32)
            rows = rows.clip(0, 1) if self.is_binary else rows
        if spare := math.prod(self.shape) - rows.shape[1]:
            rows = np.pad(rows, ((0, 0), (0, spare)))
        return rows.reshape(-1, *self.shape)

    def later_images(self, rows: np.ndarray) -> np.ndarray:
        """`images`, for rows that it was not fitted to. Binary pixels are clipped to the range."""
        low, high, slack = float(rows.min()), float(rows.max()), self.high - self.low
        if self.high > _LARGEST_COUNT and 0 < high <= 1:
            warn(f"X lies in 0–1, but {self.high:g} was fitted as on, so it counts as nearly blank.")
        if not self.is_binary or self.low <= low <= high <= self.high:
            return self.images(rows)
        if low < self.low - slack or high > self.high + slack:
            warn(f"X runs from {low:g} to {high:g}, and is clipped to what was fitted: {self.low:g} to {self.high:g}.")
        return self.images(rows.clip(float(self.low), float(self.high)))

    def columns(self, values: np.ndarray, pad: int) -> np.ndarray:
        """Values with a row for each of a model's pixels, in the order of a row of X, and without the margin."""
        height, width = self.shape[:2]
        grids = values.reshape(math.prod(self.shape[2:]), height + 2 * pad, width + 2 * pad, -1)
        inside = np.moveaxis(grids[:, pad : pad + height, pad : pad + width], 0, 2)
        return inside.reshape(-1, *values.shape[1:])

    def dataset(self, name: str, images: np.ndarray, most_tested: int) -> Dataset:
        """Those images to train on, and a few of them as the test part."""
        test = spread_over(images, most_tested).copy()
        is_in_range = self.is_binary or images.dtype == np.uint8
        return Dataset(name, images, test) if is_in_range else real_valued(name, images, test)
