"""An image that a person draws on."""

import numpy as np

from lrbm.engine.errors import LabError

_MOST_POINTS = 200


def ink_of(points: list[list[float]], shape: tuple[int, ...], radius: float) -> np.ndarray:
    """How much of each pixel a pen covers on a line through (x, y) points, each from 0 to 1 across the image."""
    try:
        path = np.asarray_chkfinite(points[:_MOST_POINTS], float).reshape(-1, 2).clip(-1, 2) * shape[::-1] - 0.5
    except (TypeError, ValueError, OverflowError) as error:
        raise LabError("A stroke is a list of (x, y) points.") from error
    ink = np.zeros(shape, np.float32)
    for start, end in zip(path, [*path[1:], *path[-1:]], strict=True):
        corners = np.array([np.minimum(start, end) - radius - 1, np.maximum(start, end) + radius + 2])
        (left, top), (right, bottom) = corners.clip(0, shape[::-1]).astype(int)
        y, x = np.arange(top, bottom)[:, None] - start[1], np.arange(left, right) - start[0]
        dx, dy = end - start
        along = ((x * dx + y * dy) / (dx**2 + dy**2 + 1e-9)).clip(0, 1)
        near = ink[top:bottom, left:right]
        near[...] = np.maximum(near, (radius + 0.5 - np.hypot(x - along * dx, y - along * dy)).clip(0, 1))
    return ink


class Sketch:
    """An image, grey or in colour, and which pixels were drawn on. Both arrays are replaced, so `is` tells a change."""

    def __init__(self, image: np.ndarray) -> None:
        self.image = image.astype(np.float32)
        self.touched: np.ndarray = np.zeros(image.shape[:2], bool)

    def stroke(self, points: list[list[float]], erase: bool) -> None:
        """Draw a line through (x, y) points, each from 0 to 1 across the image."""
        shape = self.touched.shape
        ink = ink_of(points, shape, max(max(shape) / (11 if erase else 26), 0.3))
        self.touched = self.touched | (ink > 0)
        ink = ink if self.image.ndim == 2 else ink[..., None]
        self.image = np.minimum(self.image, 1 - ink) if erase else np.maximum(self.image, ink)
