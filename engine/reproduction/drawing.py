"""Rows of small images and line charts, as figures."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7")
_WIDTH = 9  # inches


def image_rows(rows: Mapping[str, np.ndarray], signed: bool) -> Figure:
    """Each row is (count, height, width): signed values, each image on its own scale, or else pixels in 0–1."""
    columns = max(map(len, rows.values()))
    figure = Figure(figsize=(_WIDTH, len(rows) * (_WIDTH - 1.4) / columns + 0.1), layout="compressed")
    for line, (label, images) in zip(figure.subplots(len(rows), columns, squeeze=False), rows.items(), strict=True):
        line[0].set_ylabel(label, rotation=0, ha="right", va="center")
        for axes, image in zip(line, images, strict=True):
            top = float(np.abs(image).max()) or 1 if signed else 1
            axes.imshow(image, "RdBu_r" if signed else "Greys", vmin=-top * signed, vmax=top, interpolation="nearest")
            axes.set(xticks=[], yticks=[])
            axes.spines[:].set_color("0.8")
    return figure


def side_by_side(count: int) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(_WIDTH, 3.4), layout="constrained")
    charts = list(figure.subplots(1, count, squeeze=False)[0])
    for axes in charts:
        axes.set_prop_cycle(color=_COLOURS)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.92")
        axes.set_axisbelow(True)
    return figure, charts


def curves(axes: Axes, lines: Mapping[str, tuple[ArrayLike, ArrayLike]], across: str, up: str) -> None:
    """Lines of (x, y), with x on a log scale."""
    for (label, (x, y)), marker in zip(lines.items(), "os^D", strict=False):
        axes.plot(x, y, label=label, marker=marker, markersize=4)
    axes.set(xscale="log", xlabel=across, ylabel=up)
    axes.xaxis.set_major_formatter("{x:,g}")
