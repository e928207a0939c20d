"""A digit that a student can paint on, as the base of the figures that show what a model makes of it."""

from typing import ClassVar

import numpy as np

from ..mechanism import Mechanism
from ..panes import Pane, Stroke
from ..scenes import Scene
from .digit_models import A_THREE, SMALL_DIGITS, digits

_BRUSH = 0.055  # its radius, as a share of the image's side: about as wide as the digits' own strokes
_DIGITS_TO_TURN = 1000


def brushed(stroke: Stroke, side: int) -> np.ndarray:
    """Which pixels of a square image the stroke covers."""
    y, x = np.mgrid[:side, :side, :1][:2] + 0.5
    return (np.hypot(x - stroke.points[:, 0], y - stroke.points[:, 1]) < _BRUSH * side).any(axis=2)


def first_pixel(stroke: Stroke) -> tuple[int, int]:
    """The row and the column."""
    return int(stroke.points[0, 1]), int(stroke.points[0, 0])


def last_pixel(stroke: Stroke) -> tuple[int, int]:
    """The row and the column."""
    return int(stroke.points[-1, 1]), int(stroke.points[-1, 0])


class DigitPad(Mechanism):
    """Keeps an `image`, (height, width), and calls `look` whenever that or a control has changed."""

    source: ClassVar[tuple[str, int]] = SMALL_DIGITS, 0  # the data, and the margin that the model expects
    image: np.ndarray
    _digit, _ink = A_THREE, 1.0

    def look(self) -> None:
        """Work out what the model makes of the image."""

    def changed(self, control: str) -> None:
        self.look()

    def load_digit(self, number: int = A_THREE) -> None:
        self._digit, self.image = number, digits([number], *self.source)[0]

    @property
    def batch(self) -> np.ndarray:
        """The image as the engine takes it."""
        return self.image[None, None]

    def paint(self, stroke: Stroke) -> None:
        """A stroke that begins on ink erases."""
        if stroke.begins:
            self._ink = float(self.image[first_pixel(stroke)] < 0.5)
        self.image[brushed(stroke, len(self.image))] = self._ink
        self.look()

    def next_digit(self) -> None:
        self.load_digit((self._digit + 1) % _DIGITS_TO_TURN)
        self.look()

    def clear(self) -> None:
        self.image[...] = 0
        self.look()

    def draw_pad(self, scene: Scene, title: str = "Image v: paint here", *, clears: bool = True) -> Pane:
        pane = scene.picture(title, self.image, term="v")
        pane.surface("Paint the image, or erase by starting on ink", self.paint, step=(1, 1))
        scene.button("Next digit", self.next_digit)
        if clears:
            scene.button("Clear", self.clear, enabled=bool(self.image.any()))
        return pane
