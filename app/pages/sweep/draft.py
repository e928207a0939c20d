"""A sweep as it is being put together on the page, and as a link holds it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import Dataset
from lrbm.engine.sweeps.plan import (
    MOST_AXES,
    SWEEP_EFFORTS,
    Plan,
    axis_name,
    axis_values,
    planned,
    seed_count,
    value_text,
)
from lrbm.engine.training.presets import with_recipe
from lrbm.engine.training.settings import Settings

from ...training.links import Complain, OwnData, read_run_link, run_link

MOST_TRIALS = 300
_AXIS = "vary."
_DECIDING = "model", "dense", "above", "algorithm"  # which other settings count


@dataclass(frozen=True, eq=False)
class Draft:
    """A sweep yet to be run. Each value is right by itself, but together they may not make a plan."""

    preset: str
    base: Settings
    data: Dataset
    grid: dict[str, tuple[Any, ...]]
    seeds: int
    effort: str

    @classmethod
    def of(cls, plan: Plan) -> "Draft":
        return cls(plan.preset, plan.base, plan.data, plan.grid, plan.seeds, plan.effort)

    def plan(self, model_bytes: int) -> Plan:
        axes = self.grid.items()
        return planned(self.preset, self.base, self.data, axes, self.seeds, self.effort, MOST_TRIALS, model_bytes)

    @property
    def axes(self) -> list[tuple[str, str]]:
        return [(name, ",".join(map(value_text, values))) for name, values in self.grid.items()]

    def with_axis(self, place: int, name: str, values: str) -> "Draft":
        """In the place of the one that is there, or added at the end."""
        axes, name = list(self.grid.items()), axis_name(name)
        axes[place : place + 1] = [(name, axis_values(name, values[:2000]))]
        if len(dict(axes)) < len(axes):
            raise LabError(f"{name} is varied already.")
        if len(axes) > MOST_AXES:
            raise LabError(f"A sweep varies at most {MOST_AXES} settings.")
        return replace(self, grid=dict(axes))

    def with_option(self, name: str, value: Any) -> "Draft":
        """The seeds, the effort, or a setting of all cells."""
        if name == "seeds":
            return replace(self, seeds=seed_count(value))
        if name != "effort":
            return replace(self, base=self.base.changed(with_recipe(self.preset, {name: value}, self.base)))
        if value not in SWEEP_EFFORTS:
            raise LabError(f"effort must be one of {', '.join(SWEEP_EFFORTS)}, not {str(value)[:40]!r}.")
        return replace(self, effort=value)

    def with_used_axes(self) -> "Draft":
        """Without the axes that its model ignores. If none is left, it varies the learning rate."""
        varies_the_model = any(name in self.grid for name in _DECIDING)
        grid = {name: values for name, values in self.grid.items() if varies_the_model or self.base.uses(name)}
        rate = self.base.learning_rate or Settings().learning_rate
        return replace(self, grid=grid or {"learning_rate": (rate / 2, rate, min(2 * rate, 100))})

    def link(self) -> dict[str, Any]:
        axes = {_AXIS + name: values for name, values in self.axes}
        return run_link(self.preset, self.base, self.data) | axes | {"seeds": self.seeds, "effort": self.effort}

    def following(self, query: Mapping[str, str], complain: Complain, own_data: OwnData) -> "Draft":
        """The draft of a link. Each wrong value is named to `complain`, and left out."""
        own = {name: value for name, value in query.items() if name.startswith(_AXIS) or name in ("seeds", "effort")}
        preset, base, data = read_run_link({name: query[name] for name in query if name not in own}, complain, own_data)
        draft = Draft(preset, base, data, {}, 3, "quick")
        for name, value in own.items():
            try:
                if name.startswith(_AXIS):
                    draft = draft.with_axis(len(draft.grid), name.removeprefix(_AXIS), value)
                else:
                    draft = draft.with_option(name, value.strip().lower())
            except LabError as error:
                complain(f"In the link: {error}")
        return draft if draft.grid else replace(draft, grid=self.grid).with_used_axes()
