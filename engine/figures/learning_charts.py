"""Learning curves and hidden activity. Each chart takes runs by name, and a single run may have the name ""."""

from collections.abc import Mapping, Sequence

from ..measures.units import HiddenActivity
from ..training.curves import Curves
from .description import COLOURS, Axis, Chart, Line, Mark, Steps


def _over_updates(title: str, label: str, runs: Mapping[str, Curves], planned: int, fields: Sequence[str]) -> Chart:
    """Those fields of the curves' points. Colour tells runs apart, or else the fields of a single run."""
    lines, marks = [], []
    for place, (run, curves) in enumerate(runs.items()):
        updates = [point.update for point in curves.points]
        for number, field in enumerate(fields):
            name = ", ".join(filter(None, (run, field if len(fields) > 1 else "")))
            values = [getattr(point, field) for point in curves.points]
            if len(runs) == 1:
                lines.append(Line(updates, values, name=name))
            else:
                # Dashes mark a run's second field; or if it has none, let the first run show where the curves agree.
                is_dashed = (number if len(fields) > 1 else place) > 0
                lines.append(Line(updates, values, name=name, colour=COLOURS[place], dashed=is_dashed))
        marks += [Mark(mark.update, f"{run}: {mark.text}" if run else mark.text) for mark in curves.marks]
    x, y = Axis("update", low=0, high=planned, whole=True), Axis(label, low=0)
    return Chart(title, x, y, lines, marks, empty="Press Play, and the curve starts.")


def error_chart(runs: Mapping[str, Curves], planned: int) -> Chart:
    """The reconstruction error, on an axis that ends at the `planned` update."""
    label = "reconstruction error" if len(runs) == 1 else "error"  # a legend leaves no room for the long one
    return _over_updates("Reconstruction error", label, runs, planned, ["reconstruction"])


def weights_chart(runs: Mapping[str, Curves], planned: int) -> Chart:
    """The root mean square of the filters and of the laterals."""
    return _over_updates("Size of the weights", "size", runs, planned, ["filters", "laterals"])


def activity_chart(runs: Mapping[str, HiddenActivity]) -> Chart:
    """How sure the hidden units are."""
    series = [Steps(found.edges, found.shares, name=name) for name, found in runs.items()]
    return Chart("Hidden activity", Axis("P(h = 1 | v)"), Axis("share of units", low=0), series)


def swaps_chart(runs: Mapping[str, Sequence[float]]) -> Chart:
    """How often each rung of training's ladder has lately swapped with the next hotter one."""
    lines = [Line(range(1, 1 + len(rates)), rates, name=name, dots=True) for name, rates in runs.items()]
    x, y = Axis("rung, from cold to hot", whole=True), Axis("swap rate", low=0, high=1, percent=True)
    return Chart("Swap rates", x, y, lines, empty="Train with the algorithm “tempering”, under More settings.")
