"""The figure that a student works by hand in the open step."""

from copy import deepcopy
from typing import TYPE_CHECKING, Any

import numpy as np
import param

from lrbm.engine.errors import LabError
from lrbm.engine.jobs import Job
from lrbm.lessons.experiment import Values
from lrbm.lessons.lesson import Step
from lrbm.lessons.mechanism import FigureSetup, Mechanism, scene_of
from lrbm.lessons.panes import Outcome, Stroke
from lrbm.lessons.scenes import Scene

from ...protocol.parts import Part, Task
from .drawings import Drawing, Drawings
from .exploring import open_in_explore

if TYPE_CHECKING:
    from ...protocol.visitor import Visitor

_MOST_POINTS = 400
_TICKS_A_LEAP = 25


class Stage(Part):
    """The part "figure". A command names the `figure` that it is for, since the step may have turned meanwhile."""

    def __init__(self, visitor: "Visitor") -> None:
        self.drawings = Drawings(visitor.history, visitor.keep)
        self._drawing: Drawing | None = None  # as this figure last read or wrote it
        self.chosen: Values = {}  # where the controls of the step's experiment stand
        self._visitor, self._task, self._opened = visitor, Task(), 0
        self._is_leaping = False
        self._step: Step | None = None
        self._mechanism: Mechanism | None = None
        self._scene: Scene | None = None  # None until it is drawn again

    def open(self, step: Step | None) -> None:
        self._step, self.chosen = step, {}
        self._restart()

    def on_reset(self) -> None:
        """Put the figure back as the step opened it. What the student drew stays."""
        self._restart()

    def on_set(self, figure: int, name: str, value: Any) -> None:
        if self._is_open(figure) and (setup := self._setup) and self._mechanism:
            self._acted(setup.set_control(self._mechanism, name, value))

    def on_work(self, figure: int, label: str, points: list[Any], begins: bool = True) -> None:
        """Use the input of that label. `points` are shares of its pane's width and height."""
        stroke = Stroke(_read_points(points), begins)
        if self._is_open(figure) and (scene := self._drawn()) and (action := scene.actions.get(label)):
            self._acted(action(stroke))

    def on_leap(self, figure: int, label: str) -> None:
        """Let that player tick many times, and show only the end. This is for those who ask for less motion."""
        if self._is_open(figure) and self._mechanism:
            self._is_leaping = True
            self._task.start(_leaping(self._mechanism, label))

    def on_explore(self) -> None:
        """Turn to the nearest thing in Explore."""
        if self._step:
            open_in_explore(self._visitor, self._step, self.chosen, self._mechanism)

    def work(self) -> bool:
        self._follow_the_drawing()
        worked = self._task.work()
        self._is_leaping &= self._task.progress is not None
        if worked and not self._is_leaping:
            self._changed()
        return worked

    def show(self) -> dict[str, Any]:
        if not (step := self._step) or not (setup := step.figure):
            return {}
        self._follow_the_drawing()
        scene, values = self._drawn(), self._mechanism.values if self._mechanism else setup.values
        about = {"id": self._opened, "step": step.name, "title": setup.mechanism.title, "hint": setup.hint}
        return {
            "about": about | {"controls": [_control(name, setup.mechanism.settings[name]) for name in setup.controls]},
            "values": {name: values[name] for name in setup.controls},
            "scene": scene and scene.data,
            "progress": self._task.progress and round(self._task.progress, 2),
        }

    @property
    def _setup(self) -> FigureSetup | None:
        return self._step.figure if self._step else None

    def _is_open(self, figure: int) -> bool:
        self._follow_the_drawing()
        return figure == self._opened

    def _follow_the_drawing(self) -> None:
        """Another tab may have drawn, and this figure must not write its older copy over that."""
        if (setup := self._setup) and self.drawings.get(setup.drawing_name) is not self._drawing:
            self._restart()

    def _restart(self) -> None:
        self._task.cancel()
        self._mechanism = self._scene = None
        self._opened += 1
        if setup := self._setup:
            self._drawing = self.drawings.get(setup.drawing_name)
            self._task.start(setup.starting(deepcopy(self._drawing or {})), self._started)
            self._task.work_a_turn()

    def _started(self, mechanism: Mechanism) -> None:
        self._mechanism = mechanism

    def _acted(self, outcome: Outcome) -> None:
        if outcome:
            self._task.start(outcome)
        self._changed()

    def _changed(self) -> None:
        self._scene = None
        if (setup := self._setup) and self._mechanism:
            if self._mechanism.has_erased:
                self._mechanism.has_erased = False
                self.drawings.keep(setup.drawing_name, setup.mechanism.title)
            self.drawings.put(setup.drawing_name, self._mechanism.drawing)
            self._drawing = self.drawings.get(setup.drawing_name)

    def _drawn(self) -> Scene | None:
        if self._mechanism and not self._scene:
            self._scene = scene_of(self._mechanism)
        return self._scene


def _leaping(mechanism: Mechanism, player: str) -> Job[None]:
    for tick in range(_TICKS_A_LEAP):
        if action := scene_of(mechanism).actions.get(player):
            action(Stroke(_read_points([]), True))
        yield tick / _TICKS_A_LEAP


def _read_points(points: list[Any]) -> np.ndarray:
    try:
        array = np.array(points[-_MOST_POINTS:] or [[0.5, 0.5]], np.float64)
    except (TypeError, ValueError, OverflowError):
        array = np.zeros(0)
    if array.shape[1:] != (2,) or not np.isfinite(array).all():
        raise LabError("A place in a figure is a pair of numbers.")
    return array


def _control(name: str, declared: Any) -> dict[str, Any]:
    about = {"name": name, "label": declared.label}
    if isinstance(declared, param.Boolean):
        return about | {"kind": "switch"}
    if isinstance(declared, param.Selector):
        return about | {"kind": "choice", "choices": list(declared.objects)}
    low, high = declared.softbounds or declared.bounds
    usual = 1 if isinstance(declared, param.Integer) else (high - low) / 100
    return about | {"kind": "number", "range": [low, high], "step": declared.step or usual}
