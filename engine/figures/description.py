"""The kinds of figure and their parts. app/web/charts/description.js has the same types for the browser.

All text is plain text: no renderer reads it as HTML or TeX. Arrays are not copied, so do not change them afterwards.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, Literal, TypeAlias, get_args

import numpy as np

# None, NaN and infinity stand for a missing value, which leaves a gap. So does a value ≤ 0 on a logarithmic axis.
Values: TypeAlias = Sequence[float | None] | np.ndarray

# Each renderer and theme has its own shade of these. The first six stay apart for colour-blind readers.
Colour: TypeAlias = Literal[
    "blue", "orange", "green", "pink", "sky", "red", "brown", "violet", "olive", "ink", "grey", "faint"
]
# The colours that series get in turn. "grey" is for a level to compare with, and "faint" for a background.
COLOURS: tuple[Colour, ...] = get_args(Colour)[:10]


@dataclass(frozen=True)
class Axis:
    """One axis of a chart. An end that is None follows the data."""

    label: str = ""
    _: KW_ONLY
    low: float | None = None
    high: float | None = None
    span: float = 0  # the least range, in decades if `log`, so that a level curve looks level
    log: bool = False
    whole: bool = False  # ticks only at whole numbers
    percent: bool = False  # 0.25 reads 25%
    categories: Sequence[str] = ()  # the only ticks, as text
    places: Sequence[float] = ()  # where the categories lie, if not at 0, 1, 2, …

    @property
    def ticks(self) -> dict[float, str]:
        """Each category by its place."""
        return dict(zip(self.places or range(len(self.categories)), self.categories, strict=True))


@dataclass(frozen=True, eq=False, kw_only=True)
class _Series:
    """What every kind of series has."""

    name: str = ""  # in the legend, the hover box and the CSV; series of one name share an entry in the legend
    colour: Colour | None = None  # by default that of `COLOURS` at the series' place in its chart
    in_legend: bool = True  # a series without a name never is


@dataclass(frozen=True, eq=False)
class Line(_Series):
    """A curve through the points (x, y). A single point is drawn as a dot."""

    kind: ClassVar = "line"
    x: Values
    y: Values
    _: KW_ONLY
    dashed: bool = False
    dots: bool = False  # a dot at each point too

    def __post_init__(self) -> None:
        _check_lengths(len(self.x), len(self.y))


@dataclass(frozen=True, eq=False)
class Steps(_Series):
    """A histogram as a lightly filled outline, or a bare one if dashed. There is one more edge than heights."""

    kind: ClassVar = "steps"
    edges: Values
    y: Values
    _: KW_ONLY
    dashed: bool = False

    def __post_init__(self) -> None:
        _check_lengths(len(self.edges) - 1, len(self.y))


@dataclass(frozen=True, eq=False)
class Points(_Series):
    """A dot at each (x, y). One beyond a fixed end of an axis is drawn at that end."""

    kind: ClassVar = "points"
    x: Values
    y: Values
    _: KW_ONLY
    size: float = 5  # pixels across
    symbol: str = ""  # a short text to draw in place of each dot

    def __post_init__(self) -> None:
        _check_lengths(len(self.x), len(self.y))


@dataclass(frozen=True, eq=False)
class Band(_Series):
    """A shaded area from `low` to `high` at each x, such as the spread around a `Line` of the same colour."""

    kind: ClassVar = "band"
    x: Values
    low: Values
    high: Values

    def __post_init__(self) -> None:
        _check_lengths(len(self.x), len(self.low), len(self.high))


@dataclass(frozen=True, eq=False)
class Bars(_Series):
    """A bar from 0 for each category of the x axis. The bars of several series stand side by side."""

    kind: ClassVar = "bars"
    y: Values


Series: TypeAlias = Line | Steps | Points | Band | Bars


@dataclass(frozen=True)
class Mark:
    """A dotted vertical line with a text, such as a change of settings. Only the last three show theirs unasked."""

    x: float
    text: str


@dataclass(frozen=True, eq=False)
class Chart:
    """Series on two axes. The title names it for screen readers and in exported files; a page has its own heading."""

    kind: ClassVar = "chart"
    title: str
    x: Axis = Axis()
    y: Axis = Axis()
    series: Sequence[Series] = ()
    marks: Sequence[Mark] = ()
    empty: str = ""  # what it says while no series has a value

    def colour_of(self, series: Series) -> Colour:
        return series.colour or COLOURS[self.series.index(series) % len(COLOURS)]


@dataclass(frozen=True, eq=False)
class HeatMap:
    """A table of coloured cells, whose columns are the categories of x and whose rows, from the top, are those of y.

    `values` and `texts` go row by row. A page reports a click on a cell by its place in them.
    """

    kind: ClassVar = "heat_map"
    title: str
    x: Axis
    y: Axis
    values: Values
    _: KW_ONLY
    label: str = ""  # of the colour scale
    texts: Sequence[str] = ()  # written in the cells, where they fit; they may have several lines
    less_is_better: bool = False  # the best cells are the brightest
    high: float | None = None  # where the colours end, if not at the greatest value; greater ones get the last colour

    def __post_init__(self) -> None:
        cells = len(self.x.categories) * len(self.y.categories)
        _check_lengths(cells, len(self.values), len(self.texts) or cells)


@dataclass(frozen=True, eq=False)
class PictureGrid:
    """Named rows of small images, each row (count, height, width). For Python only: pages draw images on canvases.

    Pixels lie in 0–1, or are `signed`, and then each image has a scale of its own.
    """

    title: str
    rows: Mapping[str, np.ndarray]
    signed: bool = False

    def __post_init__(self) -> None:
        _check_lengths(*map(len, self.rows.values()))


@dataclass(frozen=True, eq=False)
class Sheet:
    """Small images on one colour scale, as one picture: (count, height, width[, 3]). For Python only.

    Pixels lie in 0–1, or with a `limit` are signed, and saturate beyond it. In colour a signed 0 is the middle grey.
    """

    title: str
    images: np.ndarray
    columns: int
    _: KW_ONLY
    label: str = ""  # of the colour scale
    limit: float | None = None
    captions: Sequence[str] = ()  # one below each image

    def __post_init__(self) -> None:
        _check_lengths(len(self.images), len(self.captions) or len(self.images))


@dataclass(frozen=True, eq=False)
class SideBySide:
    """Charts in one row, each under its own title. For Python only. A legend that they share is drawn once."""

    charts: Sequence[Chart]


Figure: TypeAlias = Chart | HeatMap | PictureGrid | Sheet | SideBySide


def _check_lengths(*lengths: int) -> None:
    if len(set(lengths)) > 1:
        raise ValueError(f"The parts of a figure must be equally long, but have the lengths {lengths}.")
