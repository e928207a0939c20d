"""Works a step's figure as students will: each control to its ends, and each input all over its pane."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import param

from lrbm.engine.errors import LabError
from lrbm.engine.jobs import Job, part

from ..mechanism import FigureSetup, Mechanism, scene_of
from ..panes import Outcome, Stroke
from ..scenes import Scene
from .run_checking import Failure, cause_of

TERM = re.compile(r"\\term\s*\{(.*?)\}")
# As shares of a pane: its middle, its corners, and a line across.
_STROKES = [[(0.5, 0.5)], [(0, 0)], [(1, 1)], [(0, 1)], [(1, 0)], [(at, at) for at in np.linspace(0.1, 0.9, 9)]]
_TICKS = 25
_MOST_INPUTS = 24  # of a scene that has one for each pixel, say


def terms_in(scene: Any) -> set[str]:
    """The names by which a formula can light up a part of that scene, or of those views."""
    if isinstance(scene, dict):
        return set(str(scene.get("term") or "").split()) | terms_in(list(scene.values()))
    inner = [each for each in scene if isinstance(each, dict | list | tuple)] if isinstance(scene, list | tuple) else []
    return set().union(*map(terms_in, inner))


class FigureCheck:
    """Once `working` has ended it has the figure's `failures`, its `formulas`, and the `terms` of all its scenes."""

    def __init__(self, setup: FigureSetup) -> None:
        self._setup = setup
        self._causes: dict[str, str] = {}  # each with the first thing that met it
        self.formulas: set[str] = set()
        self.terms = set(setup.controls)
        self.has_started = False

    @property
    def failures(self) -> list[Failure]:
        return [(self._setup.line, f"The figure fails {when}: {cause}") for cause, when in self._causes.items()]

    def working(self) -> Job[None]:
        if not (mechanism := (yield from self._started())):
            return
        self.has_started = True
        for when, move in self._moves(self._drawn(mechanism)):
            try:
                yield from part(move(mechanism), 0, 0)
            except Exception as error:
                self._causes.setdefault(cause_of(error), when)
                if not (mechanism := (yield from self._started())):
                    return

    def _started(self) -> Job[Mechanism | None]:
        when = "to start"
        try:
            mechanism = yield from part(self._setup.starting({}), 0, 0)
            when = "to draw"
            self._drawn(mechanism)
        except Exception as error:
            self._causes.setdefault(cause_of(error), when)
            return None
        return mechanism

    def _drawn(self, mechanism: Mechanism) -> Scene:
        scene = scene_of(mechanism)
        try:
            json.dumps(scene.data, allow_nan=False, default=lambda array: array.tolist())
            json.dumps(mechanism.drawing, allow_nan=False)
        except (AttributeError, TypeError, ValueError) as error:
            raise LabError("its scene or its drawing holds a NaN, or something other than text and numbers.") from error
        self.formulas.add(str(scene.data["formula"]))
        self.terms |= terms_in(scene.data)
        return scene

    def _moves(self, scene: Scene) -> Iterator[tuple[str, Callable[[Mechanism], Job[None]]]]:
        """The inputs come before the controls and again after them, since either may enable the other."""
        labels = list(scene.actions)
        labels = labels[: _MOST_INPUTS // 2] + labels[_MOST_INPUTS // 2 :][-_MOST_INPUTS // 2 :]
        uses = [(f"when “{label}” is used", partial(self._using, label)) for label in labels]
        yield from uses
        for name in self._setup.controls:
            for value in (*_ends(self._setup.mechanism.settings[name]), self._setup.values[name]):
                yield f"with {name} at {value}", partial(self._setting, name, value)
        yield from uses

    def _using(self, label: str, mechanism: Mechanism) -> Job[None]:
        scene = self._drawn(mechanism)
        panes = (pane for row in scene.data["rows"] for pane in row)
        inputs = [*scene.data["buttons"], *(each for pane in panes for each in pane["inputs"])]
        about: dict[str, Any] = next((each for each in inputs if each["label"] == label), {})
        is_dragged = about.get("kind") in ("handle", "surface")
        for points in _STROKES if is_dragged else _STROKES[:1] * (_TICKS if "seconds" in about else 1):
            if action := scene.actions.get(label):
                scene = yield from self._after(action(Stroke(np.array(points, np.float64), True)), mechanism)

    def _setting(self, name: str, value: Any, mechanism: Mechanism) -> Job[None]:
        yield from self._after(self._setup.set_control(mechanism, name, value), mechanism)

    def _after(self, outcome: Outcome, mechanism: Mechanism) -> Job[Scene]:
        yield from outcome or [0.0]
        return self._drawn(mechanism)


def _ends(declared: Any) -> tuple[Any, ...]:
    if isinstance(declared, param.Boolean):
        return False, True
    if isinstance(declared, param.Selector):
        return tuple(declared.objects)
    return tuple(declared.softbounds or declared.bounds) if isinstance(declared, param.Number) else ()
