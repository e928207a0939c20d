"""What `Run.plot` and `Run.measure` give: each of Explore's views as a figure, and as the arrays behind it.

A view is a function from a run and a person's choices to a `Shown`. To add one, list it in `VIEWS`.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lrbm.app.protocol.encoding import as_maps
from lrbm.engine.errors import LabError
from lrbm.engine.figures import Chart, Figure, SideBySide, sheets
from lrbm.engine.figures.energy_charts import energy_chart
from lrbm.engine.figures.learning_charts import activity_chart, error_chart, swaps_chart, weights_chart
from lrbm.engine.figures.settling_charts import NOTHING_TO_SETTLE, residual_chart, restless_chart
from lrbm.engine.io.data import from_grids
from lrbm.engine.jobs import complete
from lrbm.engine.measures.energies import energies
from lrbm.engine.measures.receptive_fields import ReceptiveFields, browsing_order, receptive_fields
from lrbm.engine.measures.settling import has_laterals, long_trace
from lrbm.engine.measures.subject import SEED, Subject
from lrbm.engine.measures.units import hidden_activity, unit_equation
from lrbm.engine.sampling.fantasies import fantasies

from ._checks import layer_number, whole_number

if TYPE_CHECKING:
    from ._run import Run

_MOST_PICTURES = 400


class Shown(NamedTuple):
    """A view's figure, and its numbers. The arrays are equally long."""

    figure: Figure
    arrays: Mapping[str, np.ndarray]


def _subject(run: "Run", layer: int) -> Subject:
    state = run._engine.state()
    return Subject.of(state, layer_number(layer, len(state.layers)))


def _seed(seed: int) -> int:
    return whole_number("seed", seed, 0, 2**32 - 1)


def _image(run: "Run", image: np.ndarray | None) -> np.ndarray:
    """The image as the model sees it, (maps, height, width). Unless given: the one that Explore opens with."""
    if image is None:
        subject = _subject(run, 1)
        return subject.test_images(int(not subject.data.test[0].any()), 1)[0]
    if np.ndim(image) != len(shape := run._engine.data.shape):
        raise LabError(f"image must be one image, of shape {shape}, not {np.shape(image)}.")
    return run._grids(np.asarray(image)[None])[0]


def _fields(run: "Run", units: Any, layer: int) -> tuple[ReceptiveFields, list[int]]:
    subject = _subject(run, layer)
    if units is None:
        units = browsing_order(subject.layers[-1])[: sheets.PAGE]
    if not np.iterable(units) or not 0 < len(units := list(units)) <= _MOST_PICTURES:
        raise LabError(f"units must be a list of 1 to {_MOST_PICTURES} unit numbers, such as [0, 3].")
    chosen = [whole_number("A unit", unit, 0, subject.layers[-1].hidden.grid.size - 1) for unit in units]
    return receptive_fields(subject.layers, chosen, subject.data), chosen


def _filters(run: "Run", units: Any = None, layer: int = -1) -> Shown:
    found, chosen = _fields(run, units, layer)
    return Shown(sheets.filter_sheet(found, chosen), {"unit": np.array(chosen), "images": found.filters})


def _laterals(run: "Run", units: Any = None, layer: int = -1) -> Shown:
    found, chosen = _fields(run, units, layer)
    images = found.filters[:0] if found.laterals is None else found.laterals
    return Shown(sheets.lateral_sheet(found, chosen), {"unit": np.array(chosen)[: len(images)], "images": images})


def _fantasies(run: "Run", count: int = 16, seed: int = SEED, layer: int = -1) -> Shown:
    subject, count = _subject(run, layer), whole_number("count", count, 1, _MOST_PICTURES)
    images = complete(fantasies(subject.backend, subject.layers, subject.inference, count, _seed(seed)))
    images = subject.data.as_pixels(images).clip(0, 1)
    return Shown(sheets.fantasy_sheet(subject.data.drawn(images)), {"images": images})


def _draws(run: "Run", count: int = 16, **how: Any) -> Shown:
    images = run.draw(whole_number("count", count, 1, _MOST_PICTURES), **how)
    return Shown(sheets.draw_sheet(run._engine.data.drawn(images), how.get("temperature", 1)), {"images": images})


def _hidden(run: "Run", image: np.ndarray | None = None, layer: int = -1) -> Shown:
    maps = unit_equation(_subject(run, layer), from_grids(_image(run, image)[None])[0], 0).maps
    return Shown(sheets.hidden_sheet(as_maps(maps)), {"images": maps})


def _energy(run: "Run", seed: int = SEED, layer: int = -1) -> Shown:
    found = complete(energies(_subject(run, layer), seed=_seed(seed)))
    return Shown(energy_chart(found), {name: values for name, values in vars(found).items() if values is not None})


def _mean_field(run: "Run", image: np.ndarray | None = None) -> Shown:
    subject, seen = _subject(run, 1), _image(run, image)
    if not has_laterals(subject.layers[0]):
        return Shown(NOTHING_TO_SETTLE, {name: np.empty(0) for name in ("iteration", "residual", "restless")})
    trace = complete(long_trace(subject.layers[0], seen, subject.inference))
    charts = SideBySide([residual_chart(trace, subject.inference.iterations), restless_chart(trace)])
    iterations = np.arange(len(trace.residuals))
    return Shown(charts, {"iteration": iterations, "residual": trace.residuals, "restless": trace.restless})


def _over_updates(chart_of: Callable[..., Chart]) -> Callable[["Run"], Shown]:
    def view(run: "Run") -> Shown:
        chart = chart_of({"": run._engine.curves}, run.planned)
        return Shown(replace(chart, empty="The curve starts when the run trains."), run.curves)

    return view


def _activity(run: "Run", layer: int = -1) -> Shown:
    found = hidden_activity(_subject(run, layer))
    return Shown(activity_chart({"": found}), {"low": found.edges[:-1], "high": found.edges[1:], "share": found.shares})


def _swaps(run: "Run") -> Shown:
    rates = run.swap_rates
    chart = replace(swaps_chart({"": rates.tolist()}), empty="Train with algorithm='tempering'.")
    return Shown(chart, {"rung": 1 + np.arange(len(rates)), "rate": rates})


VIEWS: dict[str, Callable[..., Shown]] = {
    "filters": _filters,
    "laterals": _laterals,
    "fantasies": _fantasies,
    "draws": _draws,
    "hidden": _hidden,
    "energy": _energy,
    "mean-field": _mean_field,
    "curves": _over_updates(error_chart),
    "weights": _over_updates(weights_chart),
    "activity": _activity,
    "swaps": _swaps,
}


def shown(run: "Run", name: str, choices: Mapping[str, Any]) -> Shown:
    """That view of the run as it stands."""
    if not isinstance(name, str) or name not in VIEWS:
        raise LabError(f"There is no view {name!r}; choose from {', '.join(VIEWS)}.")
    _, *offered = inspect.signature(type(run).draw if name == "draws" else VIEWS[name]).parameters
    if unknown := [choice for choice in choices if choice not in offered]:
        raise LabError(f"The view {name} takes {', '.join(offered) or 'no choices'}, not {unknown[0]}.")
    return VIEWS[name](run, **choices)
