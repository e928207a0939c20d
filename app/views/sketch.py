"""An image that a person draws on."""

import numpy as np

from lrbm.engine.errors import LabError

_MOST_POINTS = 200


class Sketch:
    """An image, grey or in colour, and which pixels were drawn on. Both arrays are replaced, so `is` tells a change."""

    def __init__(self, image: np.ndarray) -> None:
        self.image = image.astype(np.float32)
        self.touched: np.ndarray = np.zeros(image.shape[:2], bool)

    def stroke(self, points: list[list[float]], erase: bool) -> None:
        """Draw a line through (x, y) points, each from 0 to 1 across the image."""
        height, width = self.touched.shape
        try:
            path = np.array(points[:_MOST_POINTS], float).reshape(-1, 2).clip(-1, 2) * (width, height) - 0.5
        except (TypeError, ValueError, OverflowError) as error:
            raise LabError("A stroke is a list of (x, y) points.") from error
        radius = max(max(height, width) / (11 if erase else 26), 0.3)
        y, x = np.ogrid[:height, :width]
        distance = np.full((height, width), np.inf)
        for (x0, y0), (x1, y1) in zip(path, [*path[1:], *path[-1:]], strict=True):
            dx, dy = x1 - x0, y1 - y0
            along = (((x - x0) * dx + (y - y0) * dy) / (dx**2 + dy**2 + 1e-9)).clip(0, 1)
            distance = np.fmin(distance, np.hypot(x - x0 - along * dx, y - y0 - along * dy))
        ink = (radius + 0.5 - distance).clip(0, 1).astype(np.float32)
        self.touched = self.touched | (ink > 0)
        ink = ink if self.image.ndim == 2 else ink[..., None]
        self.image = np.minimum(self.image, 1 - ink) if erase else np.maximum(self.image, ink)
