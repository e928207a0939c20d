"""Figures drawn by HoloViews: as objects for a notebook, and as PNG or SVG files. Importing this takes seconds."""

import re
import textwrap
import threading
from collections.abc import Iterator
from importlib import import_module
from typing import IO, Any, Literal

import holoviews as hv
import numpy as np
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from .contact_sheet import laid_out
from .description import (
    Axis,
    Band,
    Bars,
    Chart,
    Colour,
    Figure,
    HeatMap,
    Line,
    PictureGrid,
    Points,
    Series,
    Sheet,
    SideBySide,
    Steps,
    Values,
)

Backend = Literal["bokeh", "matplotlib"]

# Those of the page's light theme.
_SHADES: dict[Colour, str] = {
    "blue": "#0072b2",
    "orange": "#d98e00",
    "green": "#009e73",
    "pink": "#cc79a7",
    "sky": "#56b4e9",
    "red": "#d55e00",
    "brown": "#8c6d31",
    "violet": "#7d5bd0",
    "olive": "#8a9c12",
    "ink": "#1b2130",
    "grey": "#586174",
    "faint": "#d3d8e0",
}
_FILL_OPACITY = 0.14
_BARS_WIDTH = 0.84
_MARGIN = 0.03  # of an axis' range
_MARKS_WITH_TEXT = 3
_WIDE, _NARROW, _HEIGHT = 9, 6, 3.6  # inches
_DOTS_AN_INCH = 110
_SHEET_WIDTH, _SHEET_HEIGHT = 760, 420  # screen pixels, as are the next
_SHEET_MARGIN, _COLOUR_BAR, _TITLE = 10, 72, 36
_LETTERS_A_LINE = 44
# Bokeh's options. In neither case does a plot take the wheel from the page.
_CANVAS: dict[str, Any] = {"backend_opts": {"plot.output_backend": "canvas"}}  # WebGL leaves specks in the margins
_ALONE: dict[str, Any] = _CANVAS | {"active_tools": ["pan"], "toolbar": "above"}
_IN_CARD: dict[str, Any] = _CANVAS | {"active_tools": [], "default_tools": [], "toolbar": None, "show_title": False}
_CHART = _ALONE | {"width": 560, "height": 360, "legend_position": "right"}
_SMALL_LEGEND = {"background_fill_alpha": 0.6, "label_text_font_size": "11px", "padding": 2, "spacing": -4, "margin": 2}
_CHART_IN_CARD = _IN_CARD | {"responsive": True, "height": 220, "legend_opts": _SMALL_LEGEND}
# HoloViews keeps options in global tables, and swaps Matplotlib's settings while it draws.
_drawing = threading.RLock()


def chosen_backend() -> Backend:
    """Matplotlib if `hv.extension` has chosen it, and otherwise Bokeh."""
    is_chosen = hv.Store.current_backend == "matplotlib" and "matplotlib" in hv.Store.loaded_backends()
    return "matplotlib" if is_chosen else "bokeh"


def _load(backend: Backend) -> Any:
    """HoloViews makes the first back end that is loaded its current one. A saved picture must not choose for a user."""
    if not hv.Store.loaded_backends():
        import_module("holoviews.plotting.bokeh")
    return import_module(f"holoviews.plotting.{'mpl' if backend == 'matplotlib' else 'bokeh'}")


def to_holoviews(figure: Figure, backend: Backend = "bokeh", *, in_card: bool = False) -> Any:
    """A HoloViews overlay or layout, styled for that back end. Show it after `hv.extension(backend)`.

    Bokeh's plot `in_card` is as wide as its place, and leaves its title and colour scale to the card's text.
    """
    with _drawing:
        _load(backend)
        panels = _Painter(backend, in_card).panels(figure)
        if isinstance(figure, Chart | HeatMap | Sheet):
            return panels[0][0]
        return hv.Layout([panel for row in panels for panel in row]).cols(len(panels[0]))


def write_figure(figure: Figure, file: IO[bytes], kind: Literal["png", "svg"]) -> None:
    """Draw it with HoloViews' Matplotlib back end, on a canvas of its own, which pyplot and Bokeh know nothing of."""
    with _drawing:
        renderer = _load("matplotlib").MPLRenderer.instance()
        renderer.notebook_context = True  # or it would switch pyplot's interactive mode off
        panels = _Painter("matplotlib").panels(figure)
        rows, columns = len(panels), len(panels[0])
        if isinstance(figure, PictureGrid):
            height = rows * min((_WIDE - 1.4) / columns, _HEIGHT) + 0.1 + 0.3 * bool(figure.title)
            canvas = Canvas(figsize=(_WIDE, height), layout="compressed")
            canvas.suptitle(_Painter("matplotlib").text(figure.title))
        else:
            canvas = Canvas(figsize=(_WIDE if columns > 1 else _NARROW, _HEIGHT), layout="constrained")
        for row, row_axes in zip(panels, canvas.subplots(rows, columns, squeeze=False), strict=True):
            for panel, axes in zip(row, row_axes, strict=True):
                renderer.get_plot(panel, fig=canvas, axis=axes).cleanup()
        canvas.savefig(file, format=kind, dpi=_DOTS_AN_INCH)


class _Painter:
    """Makes HoloViews objects for one back end. The two spell many of their options differently."""

    def __init__(self, backend: Backend, in_card: bool = False) -> None:
        self.backend, self._in_card = backend, in_card

    def text(self, text: str) -> str:
        """Text that the back end does not take for TeX."""
        if self.backend == "matplotlib":
            return text.replace("$", r"\$")
        return re.sub(r"(\$(?=\$)|\\(?=[(\[]))", "\\1\N{ZERO WIDTH SPACE}", text)

    def styled(self, element: Any, bokeh: dict[str, Any], matplotlib: dict[str, Any], **both: Any) -> Any:
        return element.opts(backend=self.backend, **both, **(bokeh if self.backend == "bokeh" else matplotlib))

    def panels(self, figure: Figure) -> list[list[Any]]:
        """The figure's plots, row by row."""
        if isinstance(figure, PictureGrid):
            return self._pictures(figure)
        if isinstance(figure, Sheet):
            return [[self._sheet(figure)]]
        if isinstance(figure, HeatMap):
            return [[self._heat_map(figure)]]
        charts = figure.charts if isinstance(figure, SideBySide) else [figure]
        legends = [_legend(chart) for chart in charts]
        return [[self._chart(chart, legends.index(legends[at]) == at) for at, chart in enumerate(charts)]]

    def _chart(self, chart: Chart, has_legend: bool) -> Any:
        x_range, y_range = _ranges(chart)
        layers = [layer for series in chart.series for layer in self._series(chart, series)]
        for at, mark in enumerate(chart.marks):
            dotted = {"line_dash": "dotted", "line_width": 1}, {"linestyle": "dotted", "linewidth": 1}
            layers.append(self.styled(hv.VLine(mark.x), *dotted, color=_SHADES["grey"]))
            if at >= len(chart.marks) - _MARKS_WITH_TEXT:
                height = _along(chart.y, y_range, 0.96 - (0.09 if self._in_card else 0.06) * (at % _MARKS_WITH_TEXT))
                side = "left" if mark.x < _along(chart.x, x_range, 0.5) else "right"
                text = hv.Text(mark.x, height, self.text(f" {mark.text} "), fontsize=9, halign=side)
                layers.append(self.styled(text, {}, {}, color=_SHADES["grey"]))
        if chart.empty and not any(len(_coordinates(chart, series)[0]) for series in chart.series):
            middle = _along(chart.x, x_range, 0.5), _along(chart.y, y_range, 0.5)
            text = hv.Text(*middle, self.text(textwrap.fill(chart.empty, _LETTERS_A_LINE)), fontsize=10)
            layers.append(self.styled(text, {}, {}, color=_SHADES["grey"]))
        options: dict[str, Any] = {"show_legend": has_legend, "logx": chart.x.log, "logy": chart.y.log}
        if not (chart.series or chart.x.label):
            options |= {"xaxis": None, "yaxis": None}
        # HoloViews links the axes of plots whose dimensions agree, so each is named after what it measures.
        x, y = (self.text(axis.label or f"{chart.title}: {name}") for name, axis in (("x", chart.x), ("y", chart.y)))
        layers = [layer.redim(x=x, y=y, Frequency=y) if x != y else layer for layer in layers or [hv.Curve([])]]
        return self._framed(layers, chart, xlim=x_range, ylim=y_range, **options)

    def _series(self, chart: Chart, series: Series) -> Iterator[Any]:
        colour, name = _SHADES[chart.colour_of(series)], self.text(series.name) if series.in_legend else ""
        xs, ys = _coordinates(chart, series)
        hover = {"tools": ["hover"]}
        if isinstance(series, Line | Steps):
            if isinstance(series, Steps) and not series.dashed:
                yield self._area(hv.Area((xs, ys)), colour)
            dash = "dashed" if series.dashed else "solid"
            strokes = {"line_dash": dash, "line_width": 2} | hover, {"linestyle": dash, "linewidth": 1.8}
            yield self.styled(hv.Curve((xs, ys), label=name), *strokes, color=colour)
            if isinstance(series, Line) and (series.dots or len(xs) == 1):
                yield self.styled(hv.Scatter((xs, ys)), {"size": 5}, {"s": 16}, color=colour)
        elif isinstance(series, Points):
            xs, ys = (values.clip(*_fixed_ends(axis)) for values, axis in ((xs, chart.x), (ys, chart.y)))
            size = 0 if series.symbol else series.size
            dots = hv.Scatter((xs, ys), label="" if series.symbol else name)
            yield self.styled(dots, {"size": size} | hover, {"s": (0.8 * size) ** 2}, color=colour)
            if series.symbol:
                yield self._labels(xs, ys, [series.symbol] * len(xs), colour)
        elif isinstance(series, Band):
            yield self._area(hv.Area((xs, *ys), vdims=["y", "y2"], label=name), colour)
        else:
            bars = [each for each in chart.series if isinstance(each, Bars)]
            width = _BARS_WIDTH / len(bars)
            lefts = xs + (bars.index(series) - len(bars) / 2) * width
            # Each bar is a bin of one histogram, with an empty bin between neighbours.
            edges, heights = np.column_stack([lefts, lefts + width]).ravel(), np.column_stack([ys, 0 * xs]).ravel()
            boxes = hv.Histogram((edges, np.nan_to_num(heights[:-1])), label=name)
            yield self.styled(
                boxes, {"line_color": None, "color": colour} | hover, {"linewidth": 0, "facecolor": colour}
            )

    def _area(self, area: Any, colour: str) -> Any:
        fills = {"line_color": None, "color": colour}, {"linewidth": 0, "facecolor": colour}
        return self.styled(area, *fills, alpha=_FILL_OPACITY)

    def _labels(self, xs: np.ndarray, ys: np.ndarray, texts: list[str], colour: str) -> Any:
        labels = hv.Labels((xs, ys, [self.text(text) for text in texts]), vdims="text")
        return self.styled(labels, {"text_color": colour, "text_font_size": "11px"}, {"color": colour, "size": 8})

    def _heat_map(self, figure: HeatMap) -> Any:
        columns, rows = len(figure.x.categories), len(figure.y.categories)
        values = _numbers(figure.values, Axis())
        low, high = _extent(values)
        high = high if figure.high is None else figure.high
        low, high = (low, high) if high > low else (low - 0.5, high + 0.5)
        edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
        cells = hv.QuadMesh((*edges, values.reshape(rows, columns)))
        scale = {"cmap": "viridis_r" if figure.less_is_better else "viridis", "clim": (low, high)}
        label = self.text(figure.label)

        def add_colour_bar(plot: Any, _element: Any) -> None:  # HoloViews' own would lie over the cells
            plot.handles["fig"].colorbar(plot.handles["artist"], label=label)

        bokeh = {"tools": ["hover"], "colorbar": True, "clabel": label}
        layers = [self.styled(cells, bokeh, {"hooks": [add_colour_bar]}, **scale)]
        shares = (values - low) / (high - low)
        is_dark = (1 - shares if figure.less_is_better else shares) <= 0.55
        for colour, chosen in (("white", np.flatnonzero(is_dark)), ("black", np.flatnonzero(~is_dark))):
            if figure.texts and chosen.size:
                texts = [figure.texts[cell] for cell in chosen.tolist()]
                layers.append(self._labels(chosen % columns, chosen // columns, texts, colour))
        return self._framed(layers, figure, xlim=(-0.5, columns - 0.5), ylim=(-0.5, rows - 0.5), invert_yaxis=True)

    def _framed(self, layers: list[Any], figure: Chart | HeatMap, **options: Any) -> Any:
        """The layers on the figure's axes, under its title."""
        for name, axis in (("x", figure.x), ("y", figure.y)):
            options[f"{name}label"] = self.text(axis.label)
            if axis.categories:
                options[f"{name}ticks"] = [(place, self.text(text)) for place, text in axis.ticks.items()]

        def tidy(plot: Any, _element: Any) -> None:
            axes = plot.handles["axis"]
            axes.yaxis.set_zorder(-1)  # the grid goes behind the first layer
            if isinstance(figure, Chart):
                axes.grid(axis="y", color="0.92")
            for drawn, axis in ((axes.xaxis, figure.x), (axes.yaxis, figure.y)):
                _set_ticks(drawn, axis)
            if sum(map(len, figure.x.categories)) > 50:
                axes.tick_params("x", labelrotation=90)

        matplotlib = {"aspect": "auto", "hooks": [tidy], "legend_opts": {"frameon": False}, "legend_position": "best"}
        has_grid = isinstance(figure, Chart) and bool(figure.series)
        bokeh = {"show_grid": has_grid} | (_CHART_IN_CARD if self._in_card else _CHART)
        return self._titled(layers, figure.title, bokeh, matplotlib, **options)

    def _titled(self, layers: list[Any], title: str, *own: dict[str, Any], **both: Any) -> Any:
        title = self.text(title).replace("{", "{{").replace("}", "}}")  # HoloViews formats it
        # In a DynamicMap, axes and colours then follow each frame.
        layers = [self.styled(layer, {}, {}, framewise=True) for layer in layers]
        return self.styled(hv.Overlay(layers), *own, title=title, framewise=True, **both)

    def _sheet(self, sheet: Sheet) -> Any:
        pixels, captions_at = laid_out(sheet.images, sheet.columns, has_captions=bool(sheet.captions))
        (height, width), limit = pixels.shape[:2], sheet.limit
        # Only sheets of one size share their axes.
        places = {"bounds": (0, 0, width, height), "kdims": [f"x of {width}", f"y of {height}"]}
        if pixels.ndim == 3:
            levels = (pixels if limit is None else 0.5 + pixels / (2 * limit)).clip(0, 1)
            picture = hv.RGB(np.nan_to_num(np.dstack([levels, np.isfinite(levels[..., 0])])), **places)
            layers = [self.styled(picture, {}, {"interpolation": "nearest"})]
        else:
            scale = {"cmap": "Greys", "clim": (0, 1)} if limit is None else {"cmap": "RdBu_r", "clim": (-limit, limit)}
            picture = hv.Image(pixels, vdims=self.text(sheet.label or "value"), **places)
            own = {"tools": ["hover"], "colorbar_opts": {"width": 12}}, {"interpolation": "nearest"}
            gaps = {"NaN": _SHADES["faint"]}
            layers = [self.styled(picture, *own, colorbar=not self._in_card, clipping_colors=gaps, **scale)]
        if sheet.captions:
            captions = self._labels(captions_at[0], height - captions_at[1], list(sheet.captions), _SHADES["ink"])
            layers.append(captions.redim(**dict(zip("xy", picture.kdims, strict=True))))
        zoom = min(_SHEET_WIDTH / width, _SHEET_HEIGHT / height)
        beside = _SHEET_MARGIN + _COLOUR_BAR * (pixels.ndim == 2)
        bokeh = _ALONE | {"width": round(zoom * width) + beside, "height": round(zoom * height) + _TITLE}
        if self._in_card:
            bokeh = _IN_CARD | {"responsive": "width", "aspect": width / height, "border": 0}
        matplotlib = {"aspect": width / height, "fig_inches": _NARROW}
        frame = {"xlim": (0, width), "ylim": (0, height), "xaxis": None, "yaxis": None, "show_legend": False}
        return self._titled(layers, sheet.title, bokeh, matplotlib, **frame)

    def _pictures(self, grid: PictureGrid) -> list[list[Any]]:
        def picture(image: np.ndarray, label: str) -> Any:
            def tidy(plot: Any, _element: Any) -> None:
                axes = plot.handles["axis"]
                axes.set(xticks=[], yticks=[], xlabel="")
                axes.set_ylabel(self.text(label), rotation=0, ha="right", va="center")
                axes.spines[:].set(visible=True, color="0.8")

            peak, (height, width) = float(np.abs(image).max()) or 1, image.shape
            scale = {"cmap": "RdBu_r", "clim": (-peak, peak)} if grid.signed else {"cmap": "Greys", "clim": (0, 1)}
            bokeh = {"frame_width": 80, "xaxis": None, "yaxis": None, "title": self.text(label)}
            element = hv.Image(image, bounds=(0, 0, width, height))
            return self.styled(element, bokeh, {"hooks": [tidy], "interpolation": "nearest"}, data_aspect=1, **scale)

        return [
            [picture(image, "" if at else label) for at, image in enumerate(images)]
            for label, images in grid.rows.items()
        ]


def _set_ticks(drawn: Any, axis: Axis) -> None:
    """Matplotlib's ticks, written as the page writes them."""
    if axis.categories:
        return
    if axis.whole and not axis.log:
        drawn.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))

    def text(value: float, _place: int) -> str:
        return (f"{100 * value:z,.8g}%" if axis.percent else f"{value:z,.8g}").replace("-", "−")

    drawn.set_major_formatter(FuncFormatter(text))
    low, high = drawn.get_view_interval()
    drawn.set_minor_formatter(FuncFormatter(text) if axis.log and high < 10 * low else NullFormatter())


def _legend(chart: Chart) -> list[tuple[str, Colour]]:
    return [(series.name, chart.colour_of(series)) for series in chart.series if series.name and series.in_legend]


def _numbers(values: Values, axis: Axis) -> np.ndarray:
    """With NaN for what that axis cannot show."""
    numbers = np.asarray(values, np.float64)
    return np.where(np.isfinite(numbers) & ((numbers > 0) | (not axis.log)), numbers, np.nan)


def _coordinates(chart: Chart, series: Series) -> tuple[np.ndarray, np.ndarray]:
    """The x and y of a series' points: of a histogram its outline, and of a band two rows of y."""
    if isinstance(series, Steps):
        return _numbers(series.edges, chart.x).repeat(2), np.pad(_numbers(series.y, chart.y).repeat(2), 1)
    xs = _numbers(np.arange(len(series.y)) if isinstance(series, Bars) else series.x, chart.x)
    return xs, _numbers(np.array([series.low, series.high]) if isinstance(series, Band) else series.y, chart.y)


def _extent(numbers: np.ndarray) -> tuple[float, float]:
    known = numbers[np.isfinite(numbers)]
    return (float(known.min()), float(known.max())) if known.size else (0, 1)


def _fixed_ends(axis: Axis) -> tuple[float, float]:
    return -np.inf if axis.low is None else axis.low, np.inf if axis.high is None else axis.high


def _ranges(chart: Chart) -> tuple[tuple[float, float], tuple[float, float]]:
    points = [_coordinates(chart, series) for series in chart.series]
    floor = [0] if any(isinstance(series, Bars) for series in chart.series) else []
    xs, ys = (np.concatenate([[], *(each[at].ravel() for each in points)]) for at in (0, 1))
    return _range(chart.x, np.append(xs, chart.x.places)), _range(chart.y, np.append(ys, floor))


def _range(axis: Axis, values: np.ndarray) -> tuple[float, float]:
    if axis.categories and not axis.places:
        return -0.5, len(axis.categories) - 0.5
    scaled = np.log10 if axis.log else np.asarray
    low, high = _extent(scaled(_numbers(values, axis)))
    low = low if axis.low is None else float(scaled(axis.low))
    high = high if axis.high is None else float(scaled(axis.high))
    lack = max(axis.span - (high - low), 0) if high > low else max(axis.span, 1) + low - high
    downwards = 0 if axis.low is not None else lack if axis.high is not None else lack / 2
    margin = _MARGIN * (high - low + lack)
    low, high = low - downwards - margin, high + lack - downwards + margin
    return (10**low, 10**high) if axis.log else (low, high)


def _along(axis: Axis, ends: tuple[float, float], share: float) -> float:
    """The value that lies that share of the way along an axis."""
    low, high = ends
    return low * (high / low) ** share if axis.log else low + share * (high - low)
