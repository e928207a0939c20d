"""An experiment's figures as plain data, which the Learn page draws and a hand-in keeps.

Each has a `kind`, a `title` and a `note` on how to read it. One of the kind "chart" is a `Chart` of engine/figures, as
`to_data` writes it. The other kinds are "images", "table", "graph" and "scene".
"""

import base64
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lrbm.engine.figures import COLOURS, Axis, Bars, Chart, Colour, HeatMap, Line, Points, to_data
from lrbm.engine.io.formats import JSON_DAMAGE

from .scenes import Scene

Figure: TypeAlias = dict[str, Any]

_GUIDE_COLOURS: tuple[Colour, ...] = "grey", "pink"
_MOST_CLASSES = 100


def _numbers(values: ArrayLike) -> np.ndarray:
    return np.asarray(values, np.float64).ravel()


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


def line(label: str, x: ArrayLike, y: ArrayLike, *, guide: bool = False) -> Line:
    """A curve for `curves`. A guide is a level to compare with: it is dashed, and drawn whole from the start."""
    return Line(_numbers(x), _numbers(y), name=label, dashed=guide)


def curves(
    title: str, note: str, axes: tuple[str, str], *lines: Line, log: str = "", timed: bool = True, span: float = 0
) -> Figure:
    """`log` names the logarithmic axes. A timed figure has the experiment's clock along x.

    The y axis covers at least `span`, in decades if it is logarithmic, so that a level curve looks level.
    """
    x, y = Axis(axes[0], log="x" in log, whole=True), Axis(axes[1], log="y" in log, span=span)
    series = [each for each in lines if not each.dashed]
    for place, guide in enumerate(each for each in lines if each.dashed):
        series.append(replace(guide, colour=_GUIDE_COLOURS[place % len(_GUIDE_COLOURS)]))
    return _with_wide_guides(to_data(Chart(title, x, y, series)) | {"note": note, "timed": timed})


def are_curves(figure: Figure) -> bool:
    return "timed" in figure


def overlaid(charts: Sequence[tuple[str, Figure]]) -> Figure:
    """The curves of several figures of `curves` in one, each named after its label, with the first one's guides."""
    lines = [
        each | {"name": f"{label} {each.get('name', '')}".strip()}
        for label, chart in charts
        for each in chart["series"]
        if "dashed" not in each
    ]
    first = charts[0][1]
    return _with_wide_guides(first | {"series": lines + [each for each in first["series"] if "dashed" in each]})


def _with_wide_guides(chart: Figure) -> Figure:
    """Each guide reaches across the whole chart."""
    xs = [x for each in chart["series"] for x in each["x"] if x > 0 or "log" not in chart["x"]]
    ends = [min(xs, default=1), max(xs, default=1)]
    return chart | {"series": [each | {"x": ends} if "dashed" in each else each for each in chart["series"]]}


def bars(
    title: str, note: str, axes: tuple[str, str], labels: Sequence[str], series: Mapping[str, ArrayLike]
) -> Figure:
    """For each label, a bar of each series. If none is above 1, they are shares, and read in percent."""
    heights = {name: _numbers(values) for name, values in series.items()}
    y = Axis(axes[1], low=0, percent=all((values <= 1).all() for values in heights.values()))
    groups = [Bars(values, name=name) for name, values in heights.items()]
    return to_data(Chart(title, Axis(axes[0], categories=labels), y, groups)) | {"note": note}


def scatter(title: str, note: str, axes: tuple[str, str], points: np.ndarray, marks: Sequence[int]) -> Figure:
    """Points of shape (count, 2), each drawn as the number of its class."""
    members = defaultdict(list)
    for place, mark in enumerate(marks):
        members[int(mark)].append(place)
    if len(members) > _MOST_CLASSES:
        raise ValueError(f"A scatter chart shows at most {_MOST_CLASSES} classes.")
    classes = [
        Points(*points[places].T, name=str(mark), symbol=str(mark), colour=COLOURS[mark % len(COLOURS)])
        for mark, places in sorted(members.items())
    ]
    # A few far-off points would squeeze the rest into a corner.
    ends = np.quantile(points, [1 / 64, 63 / 64], axis=0).T
    x, y = (Axis(label, low=low, high=high) for label, (low, high) in zip(axes, ends, strict=True))
    return to_data(Chart(title, x, y, classes)) | {"note": note}


def from_version_1(figure: Figure) -> Figure:
    """A figure of a hand-in of version 1, in which curves, bars and scatter charts were kinds of their own.

    One that is damaged stays as it is. The rest of its hand-in is still worth reading, and the report says what is not.
    """
    try:
        if figure["kind"] not in ("curves", "bars", "scatter"):
            return figure
        start = figure["title"], figure["note"], figure["axes"]
        if figure["kind"] == "curves":
            lines = [line(each["label"], each["x"], each["y"], guide=each["guide"]) for each in figure["lines"]]
            chart = curves(*start, *lines, log=figure["log"], timed=figure["timed"], span=figure["span"])
        elif figure["kind"] == "bars":
            chart = bars(*start, figure["labels"], {each["label"]: each["y"] for each in figure["series"]})
        else:
            chart = scatter(*start, np.column_stack([_numbers(figure["x"]), _numbers(figure["y"])]), figure["marks"])
    except JSON_DAMAGE:
        return figure
    if "variant" in figure:
        chart["variant"] = figure["variant"]
    return chart


def table(title: str, note: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> Figure:
    """Rows of text. The first cell of each is its heading."""
    return _figure("table", title, note, columns=list(columns), rows=[list(row) for row in rows])


def grid(cells: HeatMap, note: str, corner: str, shades: np.ndarray) -> Figure:
    """A heat map's texts as a table, shaded from 0 to 1. It is exported as the heat map."""
    texts = np.reshape(cells.texts, shades.shape).tolist()
    rows = [[name, *row] for name, row in zip(cells.y.categories, texts, strict=True)]
    extras = {"shades": np.asarray(shades, np.float64).round(2).tolist(), "exported": to_data(cells)}
    return table(cells.title, note, [corner, *cells.x.categories], rows) | extras


def node(label: str, x: float, y: float, *, value: float | None = None, text: str = "") -> dict[str, Any]:
    """A unit of a graph. x and y run from 0 to 1, from the top left. `value` is how far the unit is on."""
    return {"label": label, "x": x, "y": y, "value": value if value is None else round(float(value), 3), "text": text}


def edge(start: int, end: int, weight: float, *, text: str = "", arrow: bool = False) -> dict[str, Any]:
    """A connection between two nodes, given by their places in the graph's list."""
    return {"ends": [start, end], "weight": float(weight), "text": text, "arrow": arrow}


def graph(title: str, note: str, nodes: Sequence[dict[str, Any]], edges: Sequence[dict[str, Any]]) -> Figure:
    """A small network, of what `node` and `edge` return."""
    return _figure("graph", title, note, nodes=list(nodes), edges=list(edges))


def scene(title: str, note: str, drawn: Scene) -> Figure:
    """A scene that is only looked at."""
    return _figure("scene", title, note, **drawn.data)


def signed(value: float, digits: int = 1) -> str:
    """A number as text, with a true minus sign, and none before a zero."""
    return f"{round(float(value), digits) + 0.0:.{digits}f}".replace("-", "−")


def short(value: float) -> str:
    """As `signed`, without the decimal of a whole number."""
    return signed(value).removesuffix(".0")
