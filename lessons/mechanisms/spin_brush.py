"""Painting on an image of spins, −1 and +1."""

import numpy as np

from ..panes import Stroke


class SpinBrush:
    """A stroke paints the opposite of what it begins on, so the same hand draws and rubs out."""

    def __init__(self) -> None:
        self._spin = 1

    def painted(self, spins: np.ndarray, stroke: Stroke, radius: float = 0) -> np.ndarray:
        """A copy of `spins` (height, width), painted within `radius` pixels of the stroke's."""
        rows, columns = np.indices(spins.shape)
        pixels = stroke.points.astype(int)

        def under(pixel: np.ndarray) -> np.ndarray:
            return np.hypot(columns - pixel[0], rows - pixel[1]) <= radius

        if stroke.begins:
            self._spin = -1 if spins[under(pixels[0])].sum() > 0 else 1
        painted = spins.copy()
        for pixel in np.unique(pixels, axis=0):
            painted[under(pixel)] = self._spin
        return painted
