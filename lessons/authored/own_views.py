"""The figures that a lecturer's experiment can show. Unlike those of figures.py, their arguments never change."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from lrbm.engine.errors import LabError

from .. import figures
from ..figures import Figure

# A view travels to each student, and into each hand-in.
_MOST_POINTS, _MOST_PIXELS, _MOST_CELLS = 5_000, 100_000, 2_000


def curves(
    title: str,
    x: ArrayLike,
    ys: Mapping[str, ArrayLike],
    *,
    axes: tuple[str, str] = ("", ""),
    log: str = "",
    note: str = "",
) -> Figure:
    """A curve over `x` for each name in `ys`. `log` names the logarithmic axes: "x", "y" or "xy"."""
    along = _finite("x", x).ravel()
    series = _series(ys, len(along))
    if any(
        axis in log and (values <= 0).any() for axis, values in (("x", along), *(("y", y) for y in series.values()))
    ):
        raise LabError("A logarithmic axis takes only numbers above 0.")
    lines = [figures.line(name, along, values) for name, values in series.items()]
    chart = figures.curves(title, note, axes, *lines, log=log, timed=False)
    # The lab's own curves count steps, and so have ticks at whole numbers only.
    return chart | {"x": {key: value for key, value in chart["x"].items() if key != "whole" or not (along % 1).any()}}


def bars(
    title: str,
    labels: Sequence[object],
    heights: Mapping[str, ArrayLike],
    *,
    axes: tuple[str, str] = ("", ""),
    note: str = "",
) -> Figure:
    """For each label, a bar for each name in `heights`."""
    series = _series(heights, len(labels))
    chart = figures.bars(title, note, axes, list(map(str, labels)), series)
    dropped = {"percent", *(["low"] if any((values < 0).any() for values in series.values()) else [])}
    return chart | {"y": {key: value for key, value in chart["y"].items() if key not in dropped}}


def images(title: str, pixels: ArrayLike, *, columns: int = 8, signed: bool = False, note: str = "") -> Figure:
    """Images (count, height, width), or one (height, width): ink from 0 to 1 or, if `signed`, weights of any size."""
    values = _finite("pixels", pixels)
    values = values[None] if values.ndim == 2 else values
    if values.ndim != 3 or not values.size:
        raise LabError(f"pixels must have the shape (count, height, width), not {values.shape}.")
    _check_size(values.size, _MOST_PIXELS, "pixels")
    limit = np.abs(values).max() if signed else None
    return figures.images(title, note, values, max(1, min(columns, len(values))), limit=limit)


def table(title: str, columns: Sequence[object], rows: Sequence[Sequence[object]], *, note: str = "") -> Figure:
    """Rows of cells under those headings. A fraction shows with four digits."""
    cells = [list(map(_as_text, row)) for row in rows]
    if any(len(row) != len(columns) for row in cells):
        raise LabError(f"Each row needs {len(columns)} cells, one for each column.")
    _check_size(len(cells) * len(columns), _MOST_CELLS, "cells")
    return figures.table(title, note, list(map(str, columns)), cells)


def _as_text(cell: object) -> str:
    return f"{float(cell):z.4g}".replace("-", "−") if isinstance(cell, float | np.floating) else str(cell)


def _finite(name: str, values: ArrayLike) -> np.ndarray:
    if not np.isfinite(array := np.asarray(values, np.float64)).all():
        raise LabError(f"{name} holds a NaN or an infinity, which cannot be drawn.")
    return array


def _series(given: Mapping[str, ArrayLike], length: int) -> dict[str, np.ndarray]:
    if not isinstance(given, Mapping) or not given:
        raise LabError('Give the values by name, as in {"energy": values}.')
    series = {str(name): _finite(repr(name), values).ravel() for name, values in given.items()}
    for name, values in series.items():
        if len(values) != length:
            raise LabError(f"{name!r} has {len(values):,} values, and needs {length:,}.")
    _check_size(length * len(series), _MOST_POINTS, "values")
    return series


def _check_size(count: int, most: int, what: str) -> None:
    if count > most:
        raise LabError(f"A view has at most {most:,} {what}, and this one has {count:,}.")
