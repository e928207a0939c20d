"""A lecturer's experiment or figure, checked and made into what the lab's own are. lrbm/authoring.py offers these."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from numbers import Real
from types import ModuleType
from typing import Any

import param

from lrbm.engine.errors import LabError
from lrbm.engine.jobs import Job

from .. import experiment
from ..experiment import Number, Outputs, Values, read_setting
from ..experiments import models
from ..figures import Figure
from ..mechanism import Mechanism
from ..mistakes import known
from ..panes import Outcome
from ..scenes import Scene
from .own_code import blaming


class Results:
    """Where a lecturer's experiment puts what it finds."""

    def __init__(self, declared: "Experiment", outputs: Outputs) -> None:
        self._declared, self._outputs = declared, outputs

    def show(self, view: str, figure: Figure) -> None:
        """Make that the view's figure, in the place of any earlier one."""
        if not isinstance(figure, dict) or "kind" not in figure:
            raise LabError(f"show takes what curves, bars, images or table returns, not {type(figure).__name__}.")
        self._outputs.show(known("view", view, self._declared.views), figure)

    def report(self, **numbers: float) -> None:
        """Set those numbers."""
        for name, value in numbers.items():
            known("number", name, self._declared.numbers)
            if getattr(value, "ndim", 0) or not abs(float(value)) < float("inf"):
                raise LabError(f"{name} must be one finite number, not {str(value)[:60]}.")
        self._outputs.report(**numbers)


@dataclass(frozen=True, eq=False)
class Experiment:
    """A computation that a lesson can name.

    Args:
        run: is called with the settings' values, a seed and `Results`. A long one yields the share that is done.
        settings: each one's declaration, by name.
        views: the names of the figures that it shows.
        numbers: how the page presents each number that it reports, by name.
        seeded: whether it draws random numbers, so that students get a New seed button.
    """

    run: Callable[[Mapping[str, Any], int, Results], Iterator[float] | None]
    settings: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    views: Sequence[str] = field(default=(), kw_only=True)
    numbers: Mapping[str, Number] = field(default_factory=dict, kw_only=True)
    seeded: bool = field(default=True, kw_only=True)

    def __post_init__(self) -> None:
        if not callable(self.run):
            raise LabError("An Experiment takes its function first, as in `Experiment(run, …)`.")
        if isinstance(self.views, str):
            raise LabError(f'views is a list of names, as in `views=["{self.views}"]`.')
        _check_settings(self.settings)
        _check_names("view", self.views)
        _check_names("number", self.numbers)
        for name in self.numbers:
            if not isinstance(self.numbers, Mapping) or not isinstance(self.numbers[name], Number):
                raise LabError(f'Declare each number as in `numbers={{"{name}": Number("Its label", ".2f")}}`.')
            self.numbers[name].text(1.0)


def _check_names(kind: str, names: Any) -> None:
    for name in names:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", str(name)):
            raise LabError(f"A lesson could not name the {kind} {name!r}: use small letters, digits and _.")


def _check_settings(settings: Mapping[str, Any]) -> None:
    _check_names("setting", settings)
    for name, declared in settings.items():
        if not isinstance(declared, param.Parameter):
            raise LabError(f"Declare the setting {name} with slider, whole, choice or switch.")
        for word in declared.objects if isinstance(declared, param.Selector) else ():
            if not isinstance(word, str) or "_" in word:
                raise LabError(f"A choice is a word in quotes, with hyphens and no _, and {name} has {word!r}.")
        read_setting(settings, name, declared.default)


def _takes_a_model(settings: Mapping[str, Any]) -> bool:
    """The lab knows such settings by the name `preset`."""
    if "preset" in settings and not models.SETTINGS.keys() <= settings.keys():
        raise LabError("The setting `preset` belongs to MODEL_SETTINGS: give yours another name.")
    return "preset" in settings


def _job(file: str, outcome: Any) -> Job[None]:
    """A lecturer's generator, which may yield anything or nothing."""
    with blaming(file):
        for share in outcome if inspect.isgenerator(outcome) else ():
            yield min(max(float(share), 0), 1) if isinstance(share, Real) and share == share else 0


@lru_cache(maxsize=256)  # steps that share an experiment share its runs
def experiment_in(module: ModuleType, file: str) -> experiment.Experiment:
    """The module's `EXPERIMENT`."""
    with blaming(file):
        if not isinstance(declared := getattr(module, "EXPERIMENT", None), Experiment):
            raise LabError("It needs a line `EXPERIMENT = Experiment(…)`, with the Experiment of lrbm.authoring.")
        resolve = models.resolve if _takes_a_model(declared.settings) else dict

    def run(values: Values, seed: int, outputs: Outputs) -> Job[None]:
        with blaming(file):
            outcome = declared.run(dict(values), seed, Results(declared, outputs))
        yield from _job(file, outcome)

    about = dict(declared.settings), tuple(declared.views), dict(declared.numbers)
    return experiment.Experiment(run, *about, seeded=declared.seeded, resolve=resolve)


@lru_cache(maxsize=256)
def figure_in(module: ModuleType, file: str) -> type[Mechanism]:
    """The module's `FIGURE`, with each way into it guarded."""
    with blaming(file):
        declared: Any = getattr(module, "FIGURE", None)
        if Mechanism not in getattr(declared, "__mro__", ()):
            raise LabError("It needs a line `FIGURE = YourClass`, whose base is the Mechanism of lrbm.authoring.")
        if lacking := [name for name in ("title", "hint") if not isinstance(getattr(declared, name, None), str)]:
            raise LabError(f'{declared.__name__} needs a line `{lacking[0]} = "…"`.')
        if declared.draw is Mechanism.draw:
            raise LabError(f"{declared.__name__} needs a method `draw(self, scene)`.")
        _check_settings(declared.settings)
        names = [declared.controls] if isinstance(declared.controls, str) else declared.controls
        own_controls = tuple(known("setting", name, declared.settings) for name in names)
        takes_a_model = _takes_a_model(declared.settings)

    def guarded(action: Callable[..., Any], *arguments: Any) -> Outcome:
        with blaming(file):
            outcome = action(*arguments)
        return _job(file, outcome) if inspect.isgenerator(outcome) else None

    class Guarded(Mechanism):
        title, hint, settings, controls = declared.title, declared.hint, declared.settings, own_controls

        def __init__(self, values: Values, drawing: dict[str, Any]) -> None:
            with blaming(file):
                self._own = declared(values, drawing)
                self.values, self.drawing = self._own.values, self._own.drawing

        @classmethod
        def resolve(cls, given: Values) -> dict[str, Any]:
            return models.resolve(given) if takes_a_model else dict(given)

        def start(self) -> Outcome:
            return guarded(self._own.start)

        def changed(self, control: str) -> Outcome:
            return guarded(self._own.changed, control)

        def draw(self, scene: Scene) -> None:
            guarded(self._own.draw, scene)
            scene.actions.update({label: partial(guarded, action) for label, action in scene.actions.items()})

    return Guarded
