"""A figure that a student works by hand, and how one step sets it up."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import param

from lrbm.engine.errors import LabError
from lrbm.engine.jobs import Job

from .experiment import Values, read_setting
from .panes import Outcome
from .scenes import Scene


class Mechanism:
    """A small live model. `draw` describes it as it stands, and ties each input to the method that changes it."""

    title: ClassVar[str]
    hint: ClassVar[str]  # what to do with it
    settings: ClassVar[dict[str, Any]] = {}  # as an experiment declares them
    controls: ClassVar[tuple[str, ...]] = ()  # the settings that get a slider, a switch or buttons
    explore: ClassVar[Values] = {}  # as an experiment's
    drawing_of: ClassVar[str] = ""  # the figure whose `drawing` it shares
    has_erased = False  # set by an action that takes the student's own work out of `drawing`, for Undo

    def __init__(self, values: Values, drawing: dict[str, Any]) -> None:
        self.values = dict(values)
        self.drawing = drawing  # plain data that the student made. It is saved, and passes from step to step.
        self.rng = np.random.default_rng(0)

    @classmethod
    def resolve(cls, given: Values) -> dict[str, Any]:
        """Fill in and check what a lesson gives, beyond each setting's own bounds."""
        return dict(given)

    def start(self) -> Outcome:
        """Make its state, before the first `draw`."""
        return None

    def changed(self, control: str) -> Outcome:
        """A student has moved that control, and `values` has its new value."""
        return None

    def draw(self, scene: Scene) -> None:
        """Changes nothing, and takes a few milliseconds."""
        raise NotImplementedError


def slider(label: str, default: float, low: float, high: float, step: float) -> Any:
    """The declaration of a setting that is dragged from `low` to `high`."""
    return param.Number(default, bounds=(low, high), step=step, label=label)


def switch(label: str, default: bool) -> Any:
    """The declaration of a setting that is on or off."""
    return param.Boolean(default, label=label)


@dataclass(frozen=True, eq=False)
class FigureSetup:
    """A step's `figure` block, read and checked. `name` is the mechanism's, and `line` the block's in its file."""

    name: str
    line: int
    mechanism: type[Mechanism]
    values: Values
    controls: tuple[str, ...]
    hint: str

    @property
    def drawing_name(self) -> str:
        return self.mechanism.drawing_of or self.name

    def starting(self, drawing: dict[str, Any]) -> Job[Mechanism]:
        mechanism = self.mechanism(self.values, drawing)
        yield from mechanism.start() or ()
        return mechanism

    def set_control(self, mechanism: Mechanism, name: str, value: Any) -> Outcome:
        if name not in self.controls:
            raise LabError(f"This figure has no control {name[:40]!r}.")
        mechanism.values[name] = read_setting(mechanism.settings, name, value)
        return mechanism.changed(name)


def scene_of(mechanism: Mechanism) -> Scene:
    mechanism.draw(scene := Scene())
    return scene
