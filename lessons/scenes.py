"""One moment of a figure that is worked by hand, as plain data. app/web/learn/scene/ draws it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .panes import Action, Outcome, Pane, Range, registered


class Scene:
    """Rows of panes, with a formula above them, and numbers, buttons and a sentence below."""

    def __init__(self) -> None:
        self.actions: dict[str, Action] = {}  # by the label of their input
        self.data: dict[str, Any] = {"formula": "", "rows": [[]], "numbers": [], "buttons": [], "says": ""}

    def formula(self, tex: str) -> None:
        r"""In it, `\term{name}{…}` lights up together with the marks of that term, and the control of that name."""
        self.data["formula"] = tex

    def pane(
        self,
        title: str,
        x: Range = (0, 1),
        y: Range = (0, 1),
        *,
        axes: tuple[str, str] = ("", ""),
        aspect: float | None = None,
    ) -> Pane:
        """A pane with `x` from left to right and `y` from bottom to top. An axis that has a name gets numbers too.

        `aspect` is its width over its height. Without one, both axes have the same scale.
        """
        aspect = aspect or abs((x[1] - x[0]) / (y[1] - y[0]))
        ranges = {"x": [float(end) for end in x], "y": [float(end) for end in y]}
        pane = Pane({"title": title, **ranges, "axes": axes, "aspect": round(float(aspect), 3)}, self.actions)
        self.data["rows"][-1].append(pane.data)
        return pane

    def picture(
        self, title: str, pixels: np.ndarray, *, limit: float | None = None, photograph: bool = False, term: str = ""
    ) -> Pane:
        """A pane that an image fills. Its x counts columns and its y rows, from the top left corner."""
        pane = self.pane(title, (0, pixels.shape[1]), (pixels.shape[0], 0))
        pane.image(pixels, limit=limit, photograph=photograph, term=term)
        return pane

    def new_row(self) -> None:
        """The panes from here on stand below the earlier ones."""
        self.data["rows"].append([])

    def number(self, label: str, text: str, *, term: str = "") -> None:
        self.data["numbers"].append({"label": label, "text": text, "term": term})

    def say(self, sentence: str) -> None:
        """What the figure shows now, for everybody and for screen readers."""
        self.data["says"] = sentence

    def button(self, label: str, action: Callable[[], Outcome], *, enabled: bool = True) -> None:
        self._button(label, action, enabled=bool(enabled))

    def player(self, label: str, tick: Callable[[], None], *, seconds: float = 0.08, enabled: bool = True) -> None:
        """A button that calls `tick` every so many `seconds`, until it is pressed again or is no longer `enabled`."""
        self._button(label, tick, enabled=bool(enabled), seconds=seconds)

    def _button(self, label: str, action: Callable[[], Outcome], **about: Any) -> None:
        self.data["buttons"].append({"label": label, **about})
        registered(self.actions, label, lambda stroke: action() if about["enabled"] else None)
