"""A slice of a sweep: two of its axes and one measure, which the heat map, the curves and the fantasies all show."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from lrbm.engine.sweeps.plan import Cell, value_text
from lrbm.engine.sweeps.results import Results
from lrbm.engine.training.settings import DECLARED

_SYMBOLS = {"radius": "r", "lateral_radius": "r′", "damping": "α", "gibbs_steps": "k"}


class Measure(NamedTuple):
    """How the page presents one of the figures that each run of a sweep yields."""

    title: str  # on its button
    label: str  # on an axis
    number_format: str
    hint: str
    less_is_better: bool = False


MEASURES = {
    "log_likelihood": Measure(
        "Likelihood", "log-likelihood (nats)", ".1f", "How probable the model finds unseen images: higher is better."
    ),
    "distance": Measure(
        "Distance",
        "distance",
        ".3f",
        "A proxy: how far fantasies are from their nearest real images. Lower is better, if variety stays high.",
        True,
    ),
    "variety": Measure("Variety", "variety", ".1f", "A proxy: how many classes the fantasies cover, in effect."),
    "ink": Measure(
        "Ink", "pixels on", ".0f", "Pixels that are on in a fantasy. It should be near that of real images."
    ),
    "parameters": Measure("Parameters", "parameters", ",.0f", "The exact number of weights and biases.", True),
    "seconds": Measure("Seconds", "seconds", ".1f", "Processor time in training, where the sweep ran.", True),
}


class SliceAxis(NamedTuple):
    """A setting that a sweep varies, and its values."""

    name: str
    values: tuple[Any, ...]

    @property
    def label(self) -> str:
        return DECLARED[self.name].label

    @property
    def headings(self) -> list[str]:
        """Such as "r = 4", for each value."""
        return [_heading(self.name, value) for value in self.values]


class SliceCell(NamedTuple):
    """One combination of settings, with the measure over those of its seeds that are done."""

    cell: Cell
    title: str
    mean: float | None
    spread: float  # the standard deviation
    values: tuple[float, ...]  # one for each seed
    text: str  # the mean and spread, with the number of seeds if some are missing, or why there are none
    message: str  # a warning or an error of its runs


@dataclass(frozen=True)
class SweepSlice:
    """One measure over a table of cells, with every further axis held at one value."""

    measure: Measure
    columns: SliceAxis
    rows: SliceAxis | None  # None if the sweep has one axis
    held: dict[str, Any]
    cells: tuple[SliceCell, ...]  # row by row
    hint: str


def symbol(name: str) -> str:
    """The shortest name of a setting."""
    return _SYMBOLS.get(name, DECLARED[name].label.lower())


def _heading(name: str, value: Any) -> str:
    return f"{symbol(name)} = {value_text(value)}"


def slice_of(results: Results, measure: str, across: str, held: dict[str, str]) -> SweepSlice:
    """`across` names the axis of the columns, and `held` gives, as text, the value of each axis beyond the two."""
    grid = results.plan.grid
    columns, *others = (SliceAxis(name, grid[name]) for name in sorted(grid, key=lambda name: name != across))
    rows = others.pop(0) if others else None
    fixed = {
        name: next((value for value in values if value_text(value) == held.get(name)), values[0])
        for name, values in others
    }
    cells = []
    for row in [{rows.name: value} for value in rows.values] if rows else [{}]:
        for column in columns.values:
            varied = {columns.name: column} | row
            title = ", ".join(_heading(name, value) for name, value in varied.items())
            cells.append(_slice_cell(results, tuple((fixed | varied)[name] for name in grid), title, measure))
    return SweepSlice(MEASURES[measure], columns, rows, fixed, tuple(cells), _hint(results, measure))


def _slice_cell(results: Results, cell: Cell, title: str, measure: str) -> SliceCell:
    summary, outcomes = results.summary(cell), [outcome for _, outcome in results.of_cell(cell)]
    mean, spread, number_format = summary[measure], summary[f"{measure}_sd"] or 0, MEASURES[measure].number_format
    if mean is None:
        status = outcomes[0].status if outcomes else ""
        return SliceCell(cell, title, None, 0, (), "–" if summary["done"] else status, summary["message"])

    text, message = format(mean, number_format).replace("-", "−"), ""
    if measure == "log_likelihood":
        message = summary["message"]
        if "bound" in summary["kind"]:
            text = f"≥ {text}"
        if any(outcome.kind and outcome.message for outcome in outcomes):
            text += "?"
    if spread:
        text += f" ± {spread:{number_format}}"
    values = tuple(value for outcome in outcomes if (value := getattr(outcome, measure)) is not None)
    if len(values) < results.plan.seeds:
        text += f", {len(values)} of {results.plan.seeds} seeds"
    if summary["diverged"]:
        text += f", {summary['diverged']} diverged"
    return SliceCell(cell, title, mean, spread, values, text, message)


def _hint(results: Results, measure: str) -> str:
    plan, outcomes, hint = results.plan, results.outcomes.values(), MEASURES[measure].hint
    if measure == "variety" and plan.data.train_labels is None:
        return "Variety needs data with labels."
    if measure != "log_likelihood":
        return hint
    if plan.effort == "none":
        return "This sweep leaves the likelihood out."
    if kinds := " ".join(outcome.kind for outcome in outcomes).strip():
        method = "Estimated by AIS" if "estimate" in kinds else "Exact"
        hint += f" {method}, on {plan.pixels} pixels."
    if "bound" in kinds:
        hint += " ≥ marks a lower bound."
    if any(outcome.kind and outcome.message for outcome in outcomes):
        hint += " ? marks a doubtful estimate: raise the effort."
    return hint
