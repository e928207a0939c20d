"""Magnetisation, energy and correlations of several named sets of spins, such as data and draws."""

from collections.abc import Mapping

import numpy as np

from ..measures.spins import SpinStatistics
from .description import COLOURS, Axis, Chart, Line, Series, Steps

_MOST_BINS = 20


def _histograms(title: str, axis: Axis, samples: Mapping[str, np.ndarray]) -> Chart:
    """The values lie on a grid, so each bin holds as many of its places. Otherwise the outline would have teeth."""
    values = np.unique(np.concatenate([*samples.values()]).round(9))
    step = np.diff(values).min() if len(values) > 1 else 0.1
    places = round((values[-1] - values[0]) / step) + 1
    in_a_bin = -(-places // _MOST_BINS)
    edges = values[0] + step * (np.arange(0, places + in_a_bin, in_a_bin) - 0.5)
    series = [Steps(edges, np.histogram(each, edges)[0] / len(each), name=name) for name, each in samples.items()]
    return Chart(title, axis, Axis("images", low=0, percent=True), series)


def _correlations(sets: Mapping[str, SpinStatistics]) -> Chart:
    series: list[Series] = []
    for (name, found), colour in zip(sets.items(), COLOURS, strict=False):
        border = f"{name}, border"
        series.append(Line(found.distances, found.correlation, name=name, colour=colour, dots=True))
        series.append(Line(found.distances, found.border_correlation, name=border, colour=colour, dashed=True))
    return Chart("Correlation", Axis("distance", whole=True), Axis("correlation", span=0.2), series)


def spin_charts(sets: Mapping[str, SpinStatistics]) -> dict[str, Chart]:
    """By the name of what each shows."""
    magnetisations = {name: found.magnetisations for name, found in sets.items()}
    energies = {name: found.energies for name, found in sets.items()}
    return {
        "magnetisation": _histograms("Magnetisation", Axis("mean spin m"), magnetisations),
        "energy": _histograms("Energy", Axis("Ising energy of a spin"), energies),
        "correlation": _correlations(sets),
    }
