"""What the views share: they are drawn again only when what they show has changed."""

from typing import Any, ClassVar

from lrbm.app.focus import Focus
from lrbm.app.parts import Part


class View(Part):
    # While only training changes it, it is drawn in every so many frames.
    every: ClassVar[int] = 1

    def __init__(self, focus: Focus) -> None:
        self.focus = focus
        self._drawn: dict[str, Any] = {}
        self._drawn_from: tuple[object, object] = None, None
        self._frames_since = 0

    def choices(self) -> tuple[object, ...]:
        """All that a person can change about this view, for comparing with `==`."""
        focus = self.focus
        return focus.bench.lineage, focus.bench.settings, focus.depth, focus.inhibition

    def draw(self) -> dict[str, Any]:
        raise NotImplementedError

    def show(self) -> dict[str, Any]:
        choices, update = self.choices(), self.focus.state.update
        self._frames_since += 1
        due = self._frames_since >= self.every or not self.focus.bench.playing
        if choices != self._drawn_from[0] or (update != self._drawn_from[1] and due):
            self._drawn, self._drawn_from, self._frames_since = self.draw(), (choices, update), 0
        return self._drawn
