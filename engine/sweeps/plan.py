"""A sweep's plan: a grid of cells, and a trial for each cell and seed."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from param import Integer

from ..errors import LabError
from ..io.data import Dataset
from ..measures.likelihood import EFFORTS
from ..model.layer_spec import MOST_BYTES, layer_specs
from ..sampling.binarising import BINARISATIONS
from ..training.declarations import read_value
from ..training.settings import DECLARED, LADDER, Settings, layers_above

MOST_TRIALS = 10_000
MOST_AXES = 6
MOST_VALUES = 100
MOST_SEEDS = 100
SWEEP_EFFORTS = ("none", *EFFORTS)
_SYMBOLS = {"r": "radius", "r'": "lateral_radius", "r′": "lateral_radius", "α": "damping", "alpha": "damping"}
_NUMBER = r"([0-9]{1,10}(?:\.[0-9]{1,10})?|\.[0-9]{1,10})"
_RANGE = re.compile(rf"{_NUMBER}(?:\.\.|:|…){_NUMBER}(?::{_NUMBER})?")

Cell = tuple[Any, ...]  # a value for each axis


class Trial(NamedTuple):
    """One run of a sweep: a cell of the grid, and a seed."""

    cell: Cell
    seed: int


@dataclass(frozen=True, eq=False)
class Plan:
    """What a sweep trains: the `base` settings, varied over a `grid`, with several seeds. `planned` makes one."""

    preset: str
    base: Settings
    data: Dataset
    grid: dict[str, tuple[Any, ...]]
    seeds: int
    effort: str
    most_bytes: int = MOST_BYTES

    @cached_property
    def cells(self) -> list[Cell]:
        return list(itertools.product(*self.grid.values()))

    @cached_property
    def trials(self) -> list[Trial]:
        """One seed of every cell comes first, so that the whole map shows early."""
        return [Trial(cell, self.base.seed + more) for more in range(self.seeds) for cell in self.cells]

    @property
    def binarize(self) -> str:
        """All cells are scored on the same pixels, whatever they were trained on."""
        return "threshold" if self.base.binarize == "threshold" else "sample"

    @property
    def pixels(self) -> str:
        """What those pixels are called."""
        if self.base.visible == "gaussian":
            return "whitened" if self.data.whitening else "real-valued"
        return BINARISATIONS[self.binarize]

    def settings(self, trial: Trial) -> Settings:
        """Raises for a cell that cannot exist, such as a dense model with laterals."""
        settings = self.base.changed({**dict(zip(self.grid, trial.cell, strict=True)), "seed": trial.seed})
        layer_specs(settings, self.data.shape, self.most_bytes)
        return settings

    @cached_property
    def possible(self) -> dict[Cell, Settings | LabError]:
        """Each cell's settings with the first seed, or why it has none."""
        found: dict[Cell, Settings | LabError] = {}
        for cell in self.cells:
            try:
                found[cell] = self.settings(Trial(cell, self.base.seed))
            except LabError as error:
                found[cell] = error.with_traceback(None)
        return found

    @property
    def possible_settings(self) -> list[Settings]:
        """The settings of the cells that can exist."""
        return [settings for settings in self.possible.values() if isinstance(settings, Settings)]


def planned(
    preset: str,
    base: Settings,
    data: Dataset,
    axes: Iterable[tuple[str, Any]],
    seeds: Any = 3,
    effort: str = "quick",
    most_trials: int = MOST_TRIALS,
    most_bytes: int = MOST_BYTES,
) -> Plan:
    """A checked plan. `axes` are pairs of a setting and its values: a list, or text such as `2,4,6` or `2..8:2`."""
    plan = stored_plan(preset, base, data, axes, seeds, effort, most_trials, most_bytes)
    if "visible" in plan.grid:
        raise LabError("visible cannot be varied: a probability and a density share no scale. Make a sweep for each.")
    cells = plan.possible_settings
    for name in plan.grid:
        if not any(settings.uses(name) for settings in cells):
            if name in LADDER:
                raise LabError(f"Only the algorithm tempering uses {name}, so varying it would change nothing.")
            models = " or ".join(dict.fromkeys(settings.model for settings in cells))
            where = " in any layer of this stack" if any(settings.above for settings in cells) else ""
            raise LabError(f"The model {models} does not use {name}{where}, so varying it would change nothing.")
    return plan


def stored_plan(
    preset: str,
    base: Settings,
    data: Dataset,
    axes: Iterable[tuple[str, Any]],
    seeds: Any,
    effort: str,
    most_trials: int,
    most_bytes: int,
) -> Plan:
    """As `planned`, but an axis may be one that the model ignores: folders of version 0.1 can hold such a sweep."""
    grid: dict[str, tuple[Any, ...]] = {}
    for given, values in axes:
        if (name := axis_name(given)) in grid:
            raise LabError(f"{name} is varied twice: give all its values at once.")
        grid[name] = axis_values(name, values)
    if not 1 <= len(grid) <= MOST_AXES:
        raise LabError(f"A sweep varies from 1 to {MOST_AXES} settings, not {len(grid)}.")
    seeds = seed_count(seeds)
    read_value(DECLARED, "seed", base.seed + seeds - 1)
    if effort not in SWEEP_EFFORTS:
        raise LabError(f"effort must be one of {', '.join(SWEEP_EFFORTS)}, not {str(effort)[:40]!r}.")
    if (count := seeds * math.prod(map(len, grid.values()))) > most_trials:
        raise LabError(f"That makes {count:,} runs, and the limit is {most_trials:,}: take fewer values or seeds.")
    plan = Plan(preset, base, data, grid, seeds, effort, most_bytes)
    if not plan.possible_settings:
        raise LabError(str(plan.possible[plan.cells[0]]))
    return plan


def seed_count(seeds: Any) -> int:
    """The checked number of seeds a cell, which may be given as text."""
    if not re.fullmatch(r"[0-9]{1,9}", str(seeds).strip()) or not 1 <= int(seeds) <= MOST_SEEDS:
        raise LabError(f"seeds is how many a cell gets, from 1 to {MOST_SEEDS}, not {str(seeds)[:40]!r}.")
    return int(seeds)


def axis_name(given: str) -> str:
    """The setting that an axis stands for, which may be written as a flag or a symbol."""
    name = str(given).strip().lower().lstrip("-").replace("-", "_").replace(" ", "_")
    name = _SYMBOLS.get(name, name)
    if name == "seed":
        raise LabError("The seed is not an axis: say how many seeds each cell gets.")
    if name not in DECLARED:
        read_value(DECLARED, name[:40], None)  # names the nearest
    return name


def axis_values(name: str, given: Any) -> tuple[Any, ...]:
    """An axis's checked values, in the order given. In text, + joins a stack's layers, and `none` is no stack."""
    if isinstance(given, str):
        text = given.strip().strip("[]()")
        if isinstance(DECLARED[name], Integer):
            text = _without_thousands(text)
        # Where semicolons separate the values, a comma is a decimal one.
        text = re.sub(r"(?<=[0-9]),(?=[0-9])", "+" if name == "above" else ".", text) if ";" in text else text
        given = itertools.chain.from_iterable(map(_expanded, re.findall(r"[^,;\s]+", text)))
    elif not isinstance(given, Iterable) or isinstance(given, Mapping):
        given = [given]
    values = tuple(_value(name, value) for value in itertools.islice(given, MOST_VALUES + 1))
    if not 1 <= len(values) <= MOST_VALUES:
        raise LabError(f"Give {name} from 1 to {MOST_VALUES} values, such as 2,4,6 or 2..8.")
    if twice := [value for value in values if values.count(value) > 1]:
        advice = " For decimals write 0.2,0.4." if isinstance(twice[0], float) else ""
        raise LabError(f"{name} has the value {value_text(twice[0])} twice.{advice}")
    return values


def _without_thousands(text: str) -> str:
    """2,500, 10,000 as 2500, 10000. Only a group such as 000 shows that commas do this: 100,200 is two values."""
    if not re.search(r"[0-9],0[0-9]{2}", text):
        return text
    for number in re.findall(r"[0-9]+(?:,[0-9]+)+", text):
        if not re.fullmatch(r"[0-9]{1,3}(,[0-9]{3})+", number):
            raise LabError(f"Cannot tell the values in {number[:40]!r} apart: add spaces, as in 500, 1,000.")
    return re.sub(r"(?<=[0-9]),(?=[0-9])", "", text)


def _expanded(word: str) -> Iterable[str]:
    if not (match := _RANGE.fullmatch(word)):
        return [word]
    first, last, step = (Decimal(number or 1) for number in match.groups())
    if not 0 < step <= last - first:
        raise LabError(f"The range {word} needs a step that leads from its start up to its end, as in 0..0.8:0.2.")
    return (str(first + step * place) for place in range(int((last - first) / step) + 1))


def _value(name: str, value: Any) -> Any:
    if name != "above":
        return read_value(DECLARED, name, value)
    layers = layers_above("" if str(value).lower() == "none" else str(value).replace("+", ","))
    return ",".join(f"{size}r{radius}" if radius else str(size) for size, radius in layers)


def value_text(value: Any) -> str:
    """A value as text that `axis_values` reads back."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "auto" if value is None else str(value).replace(",", "+") or "none"
