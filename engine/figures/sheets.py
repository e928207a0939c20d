"""Explore's pictures, as figures for Python. Its page draws the same arrays on canvases."""

import math
from collections.abc import Sequence

import numpy as np

from ..measures.receptive_fields import ReceptiveFields
from .description import Chart, Sheet

PAGE = 10  # filters in a row
_LATERAL_TITLES = {"hidden": "Projected lateral interactions", "visible": "Laterals of the pixel under each unit"}


def shared_limit(images: np.ndarray) -> float:
    """Where the scale of signed pictures ends. The few largest weights saturate, so that the rest can be seen."""
    peaks = np.sort(np.abs(images).reshape(len(images), -1).max(axis=1))
    return float(peaks[len(images) // 2] or peaks[-1])


def _signed(title: str, images: np.ndarray, units: Sequence[int]) -> Sheet:
    reading = "grey leaves a pixel as it is" if images.ndim == 4 else "red turns a pixel on, blue turns it off"
    captions = [f"unit {unit}" for unit in units]
    return Sheet(
        f"{title}: {reading}", images, PAGE, label="weight", limit=shared_limit(images) or 1, captions=captions
    )


def filter_sheet(found: ReceptiveFields, units: Sequence[int]) -> Sheet:
    return _signed("Filters", found.filters, units)


def lateral_sheet(found: ReceptiveFields, units: Sequence[int]) -> Sheet | Chart:
    if found.laterals is None:
        return Chart("Laterals", empty="This layer has no lateral connections.")
    return _signed(_LATERAL_TITLES[found.lateral_side], found.laterals, units)


def _columns(count: int) -> int:
    return max(8, math.ceil(math.sqrt(count)))


def fantasy_sheet(images: np.ndarray) -> Sheet:
    """`images` are as a data set's `drawn` gives them, here and for the draws."""
    return Sheet(
        "Fantasies: made up by the model, and not draws from p(v)", images, _columns(len(images)), label="pixel"
    )


def draw_sheet(images: np.ndarray, temperature: float) -> Sheet:
    source = "of p(v)" if temperature == 1 else f"at T = {temperature:g}"
    title = f"Draws: true samples {source}, once the chains have mixed"
    return Sheet(title, images, _columns(len(images)), label="pixel")


def hidden_sheet(maps: np.ndarray) -> Sheet:
    return Sheet("Hidden units", maps, _columns(len(maps)), label="P(h = 1 | v)")
