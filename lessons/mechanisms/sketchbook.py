"""The pictures that a student gives a Hopfield network to store."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..experiments.sketches import SIDE, SKETCHES, ink, pattern_of, text_of
from ..panes import Pane, Stroke
from ..scenes import Scene
from .spin_brush import SpinBrush

PAGES = 8
_BLANK = "." * SIDE**2
_STARTERS = [text_of(sketch) for sketch in SKETCHES] + [_BLANK] * (PAGES - len(SKETCHES))


class Sketchbook:
    """Eight pages, one of them open. They live in a figure's `drawing`, as text, once the student has touched them."""

    def __init__(self, drawing: dict[str, Any]) -> None:
        self._drawing, self._brush = drawing, SpinBrush()

    @property
    def _pages(self) -> list[str]:
        return self._drawing.get("pages", _STARTERS)

    @property
    def page(self) -> int:
        return self._drawing.get("page", 0)

    def turn_to(self, page: int) -> None:
        self._drawing["page"] = page

    @property
    def patterns(self) -> np.ndarray:
        """Of every page: (pages, units)."""
        return np.stack([pattern_of(page) for page in self._pages])

    @property
    def used(self) -> list[int]:
        """The pages that have ink on them."""
        return [page for page, text in enumerate(self._pages) if text != _BLANK]

    @property
    def pattern(self) -> np.ndarray:
        """Of the open page."""
        return pattern_of(self._pages[self.page])

    def _write(self, text: str) -> None:
        self._drawing["pages"] = [text if page == self.page else old for page, old in enumerate(self._pages)]

    @property
    def is_own(self) -> bool:
        """Whether the student has drawn on the open page."""
        return self._pages[self.page] not in (_BLANK, _STARTERS[self.page])

    @property
    def can_restore(self) -> bool:
        return _STARTERS[self.page] != _BLANK

    def wipe_or_restore(self) -> None:
        """Wipe the open page or, if it is blank, bring back its first picture."""
        self._write(_BLANK if self.page in self.used else _STARTERS[self.page])

    def show_page(self, scene: Scene, title: str, painted: Callable[[], None]) -> Pane:
        """Add the open page as a pane to paint in, and return that. `painted` hears of each change."""

        def paint(stroke: Stroke) -> None:
            self._write(text_of(self._brush.painted(self.pattern.reshape(SIDE, SIDE), stroke).ravel()))
            painted()

        pane = scene.picture(title, ink(self.pattern), term="pictures")
        pane.surface("Paint the picture", paint, step=(1, 1))
        return pane
