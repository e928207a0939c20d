"""An experiment as one step sets it up: its settings, the variants that it compares, and what a student may change."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lrbm.engine.errors import LabError

from .authored.own_data import OwnData
from .claims import Comparison
from .experiment import Experiment, Number, Values
from .experiments import EXPERIMENTS
from .mistakes import known

MOST_SEED = 2**32 - 1


class Variant(NamedTuple):
    """One of the runs that a step compares, with the settings that set it apart."""

    name: str  # empty where nothing is compared
    label: str
    settings: Values

    def qualified(self, number: str) -> str:
        return f"{self.name}.{number}" if self.name else number


class Claim(NamedTuple):
    """A comparison that a lesson says is true, or false, of its experiment."""

    line: int
    comparison: Comparison
    chosen: Values  # where the controls stand
    expected: bool = True


@dataclass(frozen=True, eq=False)
class Setup:
    """A step's `experiment` block, read and checked. `name` is the experiment's, and `line` the block's in its file."""

    name: str
    line: int
    settings: Values
    variants: tuple[Variant, ...] = (Variant("", "", {}),)
    controls: dict[str, tuple[Any, ...] | None] = field(default_factory=dict)  # each one's stops; None is any value
    views: tuple[str, ...] = ()
    before: tuple[str, ...] = ()  # the views that a student sees before predicting
    numbers: tuple[str, ...] = ()
    claims: tuple[Claim, ...] = ()
    goal: Comparison | None = None
    solution: Values = field(default_factory=dict)
    own_experiment: Experiment | None = None  # a lecturer's, whose file `name` is
    lines: dict[str, int] = field(default_factory=dict)  # of the block's keys, and of each control as controls.NAME

    @property
    def experiment(self) -> Experiment:
        return self.own_experiment or EXPERIMENTS[self.name]

    @property
    def all_numbers(self) -> dict[str, Number]:
        numbers = self.experiment.numbers
        return {variant.qualified(name): numbers[name] for variant in self.variants for name in numbers}

    @property
    def shown_numbers(self) -> list[str]:
        return [variant.qualified(name) for name in self.numbers for variant in self.variants]

    def texts(self, numbers: Mapping[str, float]) -> dict[str, str]:
        return {name: about.text(numbers[name]) for name, about in self.all_numbers.items() if name in numbers}

    @property
    def takes_a_model(self) -> bool:
        return "preset" in self.experiment.settings

    @property
    def seeded(self) -> bool:
        return self.experiment.seeded

    def start(self, control: str) -> Any:
        """Where a control stands at first."""
        free = [variant for variant in self.variants if control not in variant.settings]
        if not free:
            raise LabError(f"Every variant sets {control}, so a control for it would do nothing.")
        return self.values(free[0], {})[control]

    def chosen(self, given: Values) -> dict[str, Any]:
        """Every control's value, checked: the given one, or else where it starts."""
        chosen = {name: self.start(name) for name in self.controls}
        for name, value in given.items():
            stops = self.controls[known("control", name, self.controls)]
            # A browser or a hand-in sends a lesson's own images as their name, and can have only those of a stop.
            own = [stop for stop in stops or () if isinstance(stop, OwnData) and stop == value]
            chosen[name] = own[0] if own else self.experiment.read(name, value)
            if stops is not None and chosen[name] not in stops:
                raise LabError(f"{name} must be one of {', '.join(map(str, stops))} in this step, not {chosen[name]}.")
        return chosen

    def values(self, variant: Variant, chosen: Values) -> dict[str, Any]:
        return self.experiment.values({**self.settings, **chosen, **variant.settings})
