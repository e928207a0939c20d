"""What the views share: they are drawn again only when what they show has changed."""

from typing import Any, ClassVar

from lrbm.app.focus import Focus
from lrbm.app.parts import Part


class View(Part):
    # During training it is drawn in every so many frames, on a quiet and on a crowded server ...
    every: ClassVar[tuple[int, int]] = 1, 4
    # ... and at once when one of these settings changes.
    answers: ClassVar[tuple[str, ...]] = ("radius", "lateral_radius")

    def __init__(self, focus: Focus) -> None:
        self.focus = focus
        self._drawn: dict[str, Any] = {}
        self._drawn_from: tuple[object, object] = None, None
        self._frames_since = 0

    def choices(self) -> tuple[object, ...]:
        """All that a person can change about this view, for comparing with `==`."""
        focus = self.focus
        settings = [getattr(focus.bench.settings, name) for name in self.answers]
        return focus.bench.lineage, settings, focus.depth, focus.inhibition

    def draw(self) -> dict[str, Any]:
        raise NotImplementedError

    def show(self) -> dict[str, Any]:
        choices, moment = self.choices(), (self.focus.state.update, self.focus.bench.settings)
        self._frames_since += 1
        due = self._frames_since >= self.every[self.is_crowded] or not self.focus.bench.playing
        if choices != self._drawn_from[0] or (moment != self._drawn_from[1] and due):
            self._drawn, self._drawn_from, self._frames_since = self.draw(), (choices, moment), 0
        return self._drawn
