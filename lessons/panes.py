"""A pane of a scene: a rectangle with coordinates of its own, what is drawn in it, and what a hand can do there.

Places are in the pane's coordinates, and widths and radii in pixels. A `colour` is one of `COLOURS`. A `term` ties a
mark to `\\term{that}{…}` in a formula, and several are joined by spaces. A `name` puts the mark in the legend.
"""

import base64
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lrbm.engine.errors import LabError
from lrbm.engine.jobs import Job

COLOURS = "text", "muted", "line", "card", "blue", "orange", "green", "pink", "sky", "red"

Range: TypeAlias = tuple[float, float]
Outcome: TypeAlias = Job[object] | None  # of an action. One that takes longer than about 30 ms is a job.


class Stroke(NamedTuple):
    """Where a pointer, or the keyboard's cursor, has been since the last call."""

    points: np.ndarray  # (count, 2), all within the pane, and no further apart than the surface's step
    begins: bool  # the pointer went down at the first of them


Action: TypeAlias = Callable[[Stroke], Outcome]


class Pane:
    """Made by `Scene.pane`. Images lie at the bottom, and the other marks on top of each other in their order."""

    def __init__(self, about: dict[str, Any], actions: dict[str, Action]) -> None:
        self.x, self.y, self._actions = about["x"], about["y"], actions
        self._marks: list[dict[str, Any]] = []
        self._inputs: list[dict[str, Any]] = []
        self.data = about | {"marks": self._marks, "inputs": self._inputs}

    def line(
        self, x: ArrayLike, y: ArrayLike, colour: str = "text", *, width: float = 2, dashed: bool = False, **tags: str
    ) -> None:
        """A curve through the points (x, y)."""
        points = self._shares(np.column_stack([np.ravel(x), np.ravel(y)]))
        self._mark("line", colour, points=points, width=width, dashed=dashed, **tags)

    def segments(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        colour: str = "line",
        *,
        width: float = 1.5,
        arrows: bool = False,
        **tags: str,
    ) -> None:
        """Straight lines, each from one of the points `starts` (count, 2) to its end."""
        lines = {"starts": self._shares(starts), "ends": self._shares(ends)}
        self._mark("segments", colour, **lines, width=width, arrows=arrows, **tags)

    def dots(
        self, points: ArrayLike, colour: str = "blue", *, radius: ArrayLike = 4, opacity: float = 1, **tags: str
    ) -> None:
        """Discs at `points` (count, 2), with one radius or one each."""
        radii = np.ravel(radius).astype(np.float64).round(1).tolist()
        self._mark("dots", colour, points=self._shares(points), radii=radii, opacity=opacity, **tags)

    def box(
        self, x: Range, y: Range, colour: str = "orange", *, fill: float = 0, width: float = 2, **tags: str
    ) -> None:
        """A rectangle, filled with that share of its colour. A `width` of 0 leaves out its outline."""
        corners = self._shares(np.column_stack([x, y]))
        self._mark("box", colour, points=corners, fill=round(float(fill), 3), width=width, **tags)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: str = "text",
        *,
        anchor: str = "middle",
        shift: tuple[float, float] = (0, 0),
        **tags: str,
    ) -> None:
        """Text whose start, middle or end is at (x, y), moved by `shift` pixels to the right and down."""
        self._mark("text", colour, points=self._shares([x, y]), text=text, anchor=anchor, shift=shift, **tags)

    def unit(self, x: float, y: float, label: str, level: float | None = None, **tags: str) -> None:
        """A unit of a network, 16 pixels in radius: off at the `level` 0, on at 1, and dashed without one."""
        level = level if level is None else round(float(level), 3)
        self._mark("unit", "text", points=self._shares([x, y]), text=label, level=level, **tags)

    def image(
        self,
        pixels: np.ndarray,
        x: Range | None = None,
        y: Range | None = None,
        *,
        limit: float | None = None,
        smooth: bool = False,
        photograph: bool = False,
        term: str = "",
    ) -> None:
        """Pixels (height, width), the first row on top: ink in 0–1, or signed values up to ±`limit`.

        It fills the pane, or else the part `x` by `y`. A photograph has light in 0–1, and looks the same in any theme.
        """
        levels = 255 * pixels if limit is None else 128 + 127 * pixels / max(limit, 1e-9)
        text = base64.b64encode(np.rint(levels.clip(0, 255)).astype(np.uint8).tobytes()).decode()
        corners = self._shares(np.column_stack([x or self.x, y or self.y]))
        picture = {"pixels": text, "shape": list(pixels.shape), "signed": limit is not None, "smooth": smooth}
        self._mark("image", "text", points=corners, **picture, photograph=photograph, term=term)

    def button(
        self,
        label: str,
        x: float,
        y: float,
        action: Callable[[], Outcome],
        *,
        pressed: bool | None = None,
        term: str = "",
    ) -> None:
        """Makes what is drawn at (x, y) pressable. A label is read aloud, and stays the same from scene to scene."""
        state = pressed if pressed is None else bool(pressed)
        self._input("button", label, lambda stroke: action(), at=self._shares([x, y]), pressed=state, term=term)

    def handle(
        self,
        label: str,
        x: float,
        y: float,
        action: Callable[[float, float], Outcome],
        *,
        step: tuple[float, float],
        reading: str,
        term: str = "",
    ) -> None:
        """A knob at (x, y) to drag. An arrow key moves it by `step`, and it stays put along an axis whose step is 0.

        `reading` is its value in words.
        """

        def moved(stroke: Stroke) -> Outcome:
            return action(*self._placed(stroke).points[-1].tolist())

        self._input("handle", label, moved, at=self._shares([x, y]), step=self._step(step), reading=reading, term=term)

    def surface(self, label: str, action: Action, *, step: tuple[float, float], drags: bool = True) -> None:
        """The whole pane answers to a click and, if it `drags`, to painting. Arrow keys move a cursor by `step`."""
        self._input("surface", label, lambda stroke: action(self._placed(stroke)), step=self._step(step), drags=drags)

    def _mark(self, kind: str, colour: str, **content: Any) -> None:
        if colour not in COLOURS:
            raise LabError(f"A figure's colour is one of {', '.join(COLOURS)}, not {colour!r}.")
        self._marks.append({"kind": kind, "colour": colour, **content})

    def _input(self, kind: str, label: str, action: Action, **content: Any) -> None:
        self._inputs.append({"kind": kind, "label": registered(self._actions, label, action), **content})

    # The page knows places only as shares of the pane's width and height, from the top left.

    @property
    def _corner_and_size(self) -> tuple[np.ndarray, np.ndarray]:
        (left, right), (bottom, top) = self.x, self.y
        return np.array([left, top]), np.array([right - left, bottom - top])

    def _shares(self, points: ArrayLike) -> list[float]:
        corner, size = self._corner_and_size
        shares = (np.asarray(points, np.float64).reshape(-1, 2) - corner) / size
        return np.nan_to_num(shares).clip(-9, 9).round(4).ravel().tolist()

    def _placed(self, stroke: Stroke) -> Stroke:
        corner, size = self._corner_and_size
        # Just inside the edges, so that rounding down always gives a pixel of the image.
        return stroke._replace(points=corner + size * stroke.points.clip(1e-9, 1 - 1e-9))

    def _step(self, step: Sequence[float]) -> list[float]:
        return np.abs(np.divide(step, self._corner_and_size[1])).tolist()


def registered(actions: dict[str, Action], label: str, action: Action) -> str:
    """Note what the input of that label does."""
    if actions.setdefault(label, action) is not action:
        raise LabError(f"Two inputs of a figure have the label {label!r}.")
    return label
