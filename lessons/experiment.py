"""What an experiment declares, and what it produces."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import param

from lrbm.engine.errors import LabError
from lrbm.engine.jobs import Job
from lrbm.engine.training.declarations import read_value

from .authored.own_data import OwnData
from .figures import Figure

Values: TypeAlias = Mapping[str, Any]

LARGEST_ENTRY = 12


class Number(NamedTuple):
    """How the page presents one of an experiment's numbers."""

    label: str
    number_format: str  # as `format` takes it
    kind: str = "exact"  # or estimate, or proxy

    def text(self, value: float) -> str:
        return format(value, "z" + self.number_format).replace("-", "−")


@dataclass
class Outputs:
    """The figures and numbers that an experiment has produced so far.

    Other threads read them while it writes, so entries are replaced and never changed.
    """

    films: dict[str, tuple[tuple[float, Figure], ...]] = field(default_factory=dict)
    numbers: dict[str, float] = field(default_factory=dict)

    def show(self, view: str, figure: Figure, at: float | None = None) -> None:
        """Replace that view's figure or, `at` a time on the experiment's clock, add a frame to its film."""
        self.films[view] = ((0, figure),) if at is None else (*self.films.get(view, ()), (at, figure))

    def report(self, **numbers: Any) -> None:
        """Set those numbers."""
        if not np.isfinite(list(numbers.values())).all():
            raise LabError("The experiment's numbers grew too large to compute: use milder settings.")
        self.numbers = self.numbers | {name: float(value) for name, value in numbers.items()}


@dataclass(frozen=True, eq=False)
class Experiment:
    """A computation that a lesson can name, with the settings that it takes and the views and numbers that it yields.

    `run` gets every declared setting, after `resolve` has filled in and checked them, a seed, and where to write.
    """

    run: Callable[[Values, int, Outputs], Job[None]]
    settings: dict[str, Any]
    views: tuple[str, ...]
    numbers: dict[str, Number]
    clock: str = ""  # what the times of its films count
    by_hand: bool = False  # its film waits to be stepped through
    seeded: bool = True
    resolve: Callable[[Values], dict[str, Any]] = dict
    # The nearest thing in Explore: a run's link, and perhaps a `tool`. One that trains a preset needs none.
    explore: Values = field(default_factory=dict)

    def read(self, name: str, value: Any) -> Any:
        """`value`, which may be text, as that setting takes it."""
        return read_setting(self.settings, name, value)

    def values(self, given: Values) -> dict[str, Any]:
        defaults = {name: self.read(name, declared.default) for name, declared in self.settings.items()}
        return defaults | self.resolve(given)


def read_setting(settings: Mapping[str, Any], name: str, value: Any) -> Any:
    """`value`, which may be text, as the declaration `settings[name]` takes it."""
    if isinstance(value, OwnData) and "preset" in settings:  # a lesson's own images, read already
        return value
    if isinstance(settings.get(name), param.Array):
        return _read_array(name, settings[name].default.shape, value)
    if isinstance(value, list | dict):
        raise LabError(f"{name} takes one value, not a list.")
    return read_value(settings, name, value)


def _read_array(name: str, shape: tuple[int, ...], value: Any) -> tuple[Any, ...]:
    try:
        array = np.array(value, np.float64)
    except (TypeError, ValueError, OverflowError):
        array = np.zeros(0)
    if array.shape != shape or not (np.abs(array) <= LARGEST_ENTRY).all():
        size = " rows of ".join(map(str, shape))
        raise LabError(f"{name} must be a list of {size} numbers from −{LARGEST_ENTRY} to {LARGEST_ENTRY}.")
    return tuple(tuple(row) if array.ndim > 1 else row for row in array.tolist())


def number(label: str, default: float, low: float, high: float) -> Any:
    """The declaration of a setting that is a number from `low` to `high`."""
    return param.Number(default, bounds=(low, high), label=label)


def whole(label: str, default: int, low: int, high: int) -> Any:
    """The declaration of a setting that is a whole number from `low` to `high`."""
    return param.Integer(default, bounds=(low, high), label=label)


def choice(label: str, *words: str) -> Any:
    """The declaration of a setting that is one of some words. The first word is the default."""
    return param.Selector(objects=list(words), label=label)


def array(label: str, default: list[Any], *axes: str) -> Any:
    """The declaration of a list or a matrix of numbers. `axes` has the letter of its rows, then that of its columns."""
    return param.Array(np.array(default, np.float64), label=label, metadata={"axes": axes})
