"""Arrays as the browser takes them: pictures as bytes at native size, to be coloured and enlarged there."""

import math
from base64 import b64encode
from collections.abc import Iterable
from typing import Any

import numpy as np

from lrbm.engine.figures import plain_data

MOST_PIXELS = 36_000  # in one value of a frame. One in colour counts three times


def pictures(
    images: np.ndarray, limit: float | np.ndarray | None = None, most_pixels: float = MOST_PIXELS
) -> dict[str, Any]:
    """Images of shape (count, height, width), or in colour (count, height, width, 3), for web/pictures.js.

    They lie in 0–1, or with `limit` (one, or one an image) in ±limit. Too many pixels are averaged in blocks.
    Those in colour look the same in any theme, with a signed 0 as the middle grey.
    """
    count, height, width, *colours = images.shape
    if (block := math.ceil(math.sqrt(images.size / most_pixels))) > 1:
        ys, xs = np.arange(0, height, block), np.arange(0, width, block)
        sums = np.add.reduceat(np.add.reduceat(images, ys, axis=1), xs, axis=2)
        areas = np.outer(np.diff(ys, append=height), np.diff(xs, append=width))
        images = sums / (areas[..., None] if colours else areas)
    if limit is None:
        levels = images * 255 + 0.5
    else:
        levels = images * (127 / np.maximum(limit, 1e-12)).reshape(-1, *[1] * (images.ndim - 1)) + 128.5
    return ({"colour": True} if colours else {}) | {
        "count": count,
        "height": images.shape[1],
        "width": images.shape[2],
        "signed": limit is not None,
        "bytes": b64encode(levels.clip(0, 255).astype(np.uint8).tobytes()).decode(),
    }


def largest(images: np.ndarray) -> float:
    """The `limit` that puts all those images on one scale."""
    return float(np.abs(images).max())


def peaks(images: np.ndarray) -> np.ndarray:
    """The `limit` that each image would need by itself."""
    return np.abs(images).reshape(len(images), -1).max(axis=1)


def as_maps(units: np.ndarray) -> np.ndarray:
    """A layer's units, (maps, rows, columns), as pictures. Those of a dense layer fill one square."""
    if units.shape[1:] != (1, 1):
        return units
    side = math.ceil(math.sqrt(len(units)))
    rows = math.ceil(len(units) / side)
    return np.pad(units.ravel(), (0, rows * side - len(units))).reshape(1, rows, side)


def rounded(values: Iterable[float], digits: int = 4) -> list[float | None]:
    """Short numbers for a frame, with None where there is no finite one."""
    return [plain_data.rounded(float(value), digits) for value in values]
