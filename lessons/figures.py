"""Figures as plain data, which the page draws and a hand-in keeps."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

Figure: TypeAlias = dict[str, Any]


def rounded(values: ArrayLike) -> list[float]:
    return [float(f"{value:.5g}") for value in np.asarray(values, np.float64).ravel()]


def _figure(kind: str, title: str, note: str, **content: Any) -> Figure:
    return {"kind": kind, "title": title, "note": note, **content}


def images(
    title: str,
    note: str,
    pixels: np.ndarray,
    columns: int,
    *,
    limit: ArrayLike | None = None,
    captions: Sequence[str] = (),
    boxes: Sequence[Sequence[Any]] = (),
) -> Figure:
    """Images of shape (count, height, width): ink in 0–1, or signed values up to ±`limit`.

    A box is (image, top, left, height, width).
    """
    levels = 255 * pixels if limit is None else 128 + 127 * pixels / np.maximum(limit, 1e-9)
    data = base64.b64encode(np.rint(levels.clip(0, 255)).astype(np.uint8).tobytes()).decode()
    layout = {"shape": list(pixels.shape), "columns": columns, "captions": list(captions)}
    outlines = [[int(value) for value in box] for box in boxes]
    return _figure("images", title, note, pixels=data, signed=limit is not None, boxes=outlines, **layout)


def peaks(pixels: np.ndarray) -> np.ndarray:
    """The `limit` that gives each image a scale of its own."""
    return np.abs(pixels).max(axis=(1, 2), keepdims=True)


def line(label: str, x: ArrayLike, y: ArrayLike, *, guide: bool = False) -> dict[str, Any]:
    """A guide is a level to compare with. It is dashed, and drawn whole from the start."""
    return {"label": label, "x": rounded(x), "y": rounded(y), "guide": guide}


def curves(
    title: str,
    note: str,
    axes: tuple[str, str],
    *lines: dict[str, Any],
    log: str = "",
    timed: bool = True,
    span: float = 0,
) -> Figure:
    """`log` names the logarithmic axes. A timed figure has the experiment's clock along x.

    The y axis covers at least `span`, in decades if it is logarithmic, so that a level curve looks level.
    """
    return _figure("curves", title, note, axes=list(axes), lines=list(lines), log=log, timed=timed, span=span)


def bars(
    title: str, note: str, axes: tuple[str, str], labels: Sequence[str], series: Mapping[str, ArrayLike]
) -> Figure:
    groups = [{"label": label, "y": rounded(values)} for label, values in series.items()]
    return _figure("bars", title, note, axes=list(axes), labels=list(labels), series=groups)


def scatter(title: str, note: str, axes: tuple[str, str], points: np.ndarray, marks: Sequence[int]) -> Figure:
    """Each point is drawn as the number of its class."""
    x, y = points.T
    return _figure("scatter", title, note, axes=list(axes), x=rounded(x), y=rounded(y), marks=list(map(int, marks)))


def table(title: str, note: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> Figure:
    return _figure("table", title, note, columns=list(columns), rows=[list(row) for row in rows])


def grid(title: str, note: str, columns: Sequence[str], rows: Sequence[Sequence[str]], shades: np.ndarray) -> Figure:
    """A table whose cells, after the first of each row, are shaded from 0 to 1."""
    return table(title, note, columns, rows) | {"shades": [rounded(row.round(2)) for row in shades]}


def node(label: str, x: float, y: float, *, value: float | None = None, text: str = "") -> dict[str, Any]:
    """x and y run from 0 to 1, from the top left. `value` is how far the unit is on."""
    return {"label": label, "x": x, "y": y, "value": value if value is None else round(float(value), 3), "text": text}


def edge(start: int, end: int, weight: float, *, text: str = "", arrow: bool = False) -> dict[str, Any]:
    return {"ends": [start, end], "weight": float(weight), "text": text, "arrow": arrow}


def graph(title: str, note: str, nodes: Sequence[dict[str, Any]], edges: Sequence[dict[str, Any]]) -> Figure:
    return _figure("graph", title, note, nodes=list(nodes), edges=list(edges))


def signed(value: float, digits: int = 1) -> str:
    return f"{round(float(value), digits) + 0.0:.{digits}f}".replace("-", "−")
