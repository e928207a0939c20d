"""A figure's numbers as CSV. app/web/charts/values.js writes the same table in the browser."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from .description import Axis, Band, Bars, Chart, HeatMap, Series, Steps, Values
from .plain_data import rounded

_DIGITS = 8
# A spreadsheet that is set to another separator begins a cell at these too, even inside quotation marks.
_FORMULA_INSIDE = re.compile(r'(?<=[;\t\r\n])(?="*([=+@]|-\S))')


def csv_bytes(rows: Iterable[Sequence[object]], encoding: str = "utf-8-sig") -> bytes:
    """A CSV file in which no text runs as a formula. The default encoding makes Excel read it as UTF-8."""
    text = io.StringIO()
    plain, quoting = csv.writer(text), csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        # LibreOffice by default cuts at semicolons and tabs as well, unless they are quoted.
        would_be_cut = any(isinstance(cell, str) and (";" in cell or "\t" in cell) for cell in row)
        (quoting if would_be_cut else plain).writerow(map(_inert, row))
    return text.getvalue().encode(encoding)


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = _FORMULA_INSIDE.sub("'", cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def to_csv(figure: Chart | HeatMap) -> bytes:
    """A row for each point, bin, bar, mark or cell. A column that would be empty is left out."""
    x, y = figure.x.label or "x", figure.y.label or "y"
    rows: list[Sequence[object]]
    if isinstance(figure, HeatMap):
        header = [x, y, figure.label or "value", "text"]
        places = product(figure.y.categories, figure.x.categories)
        cells = zip(places, _numbers(figure.values), figure.texts or [""] * len(figure.values), strict=True)
        rows = [(column, row, value, text) for (row, column), value, text in cells]
    else:
        header = ["series", x, f"{x} (to)", y, f"{y} (to)", "mark"]
        rows = [row for series in figure.series for row in _series_rows(series, figure.x)]
        rows += [("", rounded(mark.x, _DIGITS), None, None, None, mark.text) for mark in figure.marks]
    used = [column for column in range(len(header)) if any(row[column] not in (None, "") for row in rows)]
    return csv_bytes([row[column] for column in used] for row in (header, *rows))


def _series_rows(series: Series, axis: Axis) -> Iterator[Sequence[object]]:
    ys = _numbers(series.low if isinstance(series, Band) else series.y)
    nothing: list[float | None] = [None] * len(ys)
    x_ends, y_ends = nothing, _numbers(series.high) if isinstance(series, Band) else nothing
    if isinstance(series, Steps):
        xs, x_ends = _numbers(series.edges[:-1]), _numbers(series.edges[1:])
    else:
        xs = _numbers(range(len(ys)) if isinstance(series, Bars) else series.x)
    names = {rounded(place, _DIGITS): name for place, name in axis.ticks.items()}
    for x, x_end, y, y_end in zip(xs, x_ends, ys, y_ends, strict=True):
        yield series.name, names.get(x, x), x_end, y, y_end, ""


def _numbers(values: Values) -> list[float | None]:
    return [None if value is None else rounded(float(value), _DIGITS) for value in values]
