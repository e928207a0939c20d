"""What the top layer's hidden units look at: their impact areas, filters and lateral interactions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ..io.data import Dataset
from ..model import projection
from ..model.geometry import Windows
from ..model.layer import Layer, Side


class Box(NamedTuple):
    """A rectangle of pixels or units. `bottom` and `right` are one past its last.

    On a torus it may reach past a border, and then goes on at the opposite one.
    """

    top: int
    bottom: int
    left: int
    right: int

    def places(self, height: int, width: int) -> tuple[np.ndarray, ...]:
        """The index of this box in a picture of that size, which holds it in one piece."""
        return np.ix_(np.arange(self.top, self.bottom) % height, np.arange(self.left, self.right) % width)


@dataclass(frozen=True, eq=False)
class ReceptiveFields:
    """Some units' weights as pictures, (units, height, width[, 3])."""

    filters: np.ndarray
    connections: Literal["dense", "local", "shared"]
    laterals: np.ndarray | None  # each unit's projected interaction, or the laterals of the pixel under it
    lateral_side: Literal["hidden", "visible"]


def _covered(first: int, stop: int, spans: Sequence[Sequence[int]], length: int) -> tuple[int, int]:
    """What the units `first`…`stop` along an axis cover together, where each covers its span of `length` places."""
    (first_lap, first), (last_lap, last) = divmod(first, len(spans)), divmod(stop - 1, len(spans))
    low, high = spans[first][0] + first_lap * length, spans[last][1] + last_lap * length
    return (low, high) if high - low <= length else (0, length)


def _seen_by(windows: Windows, box: Box) -> Box:
    return Box(
        *_covered(box.top, box.bottom, windows.rows.tolist(), windows.source.height),
        *_covered(box.left, box.right, windows.columns.tolist(), windows.source.width),
    )


def _unpooled(side: Side, box: Box) -> Box:
    def units(first: int, stop: int, length: int) -> tuple[int, int]:
        blocks = [(start, min(start + side.pool, length)) for start in range(0, length, side.pool)]
        return _covered(first, stop, blocks, length)

    return Box(*units(box.top, box.bottom, side.grid.height), *units(box.left, box.right, side.grid.width))


def _own_box(side: Side, unit: int) -> Box:
    _, row, column = map(int, np.unravel_index(unit, side.grid))
    return Box(row, row + 1, column, column + 1)


def impact_area(layers: Sequence[Layer], unit: int) -> Box:
    """The pixels that reach a unit of the top layer."""
    box = _seen_by(layers[-1].windows, _own_box(layers[-1].hidden, unit))
    for layer in reversed(layers[:-1]):
        box = _seen_by(layer.windows, _unpooled(layer.hidden, box))
    return box


def neighbourhood(side: Side, unit: int) -> Box | None:
    """The units of its map that a unit has laterals to, or else its pooling block."""
    own = _own_box(side, unit)
    if side.neighbours:
        return _seen_by(side.neighbours, own)
    if side.pool == 1:
        return None
    top, left = own.top - own.top % side.pool, own.left - own.left % side.pool
    return Box(top, top + side.pool, left, left + side.pool)


def middle_units(layer: Layer) -> np.ndarray:
    """The middle unit of each map."""
    maps, height, width = layer.hidden.grid
    return height // 2 * width + width // 2 + np.arange(maps) * height * width


def browsing_order(layer: Layer) -> np.ndarray:
    """Every distinct filter once: a fixed shuffle, with the units over blank margins, which learn nothing, last."""
    grid, middles = layer.hidden.grid, middle_units(layer)
    if layer.windows.shared or grid.height * grid.width == 1:
        return middles
    if not layer.windows.stride:  # dense units with laterals
        return np.arange(grid.size)
    mean = layer.visible.mean[:, :: layer.windows.stride, :: layer.windows.stride].mean(axis=0)
    spread = np.broadcast_to(1 if layer.visible.is_gaussian else mean * (1 - mean), grid).ravel()
    order = np.random.default_rng(0).permutation(grid.size)
    rank = np.where(order == middles[0], -1, np.digitize(-spread[order], -spread.max() * np.array([0.6, 0.1])))
    return order[np.argsort(rank, kind="stable")]


def filter_pictures(layers: Sequence[Layer], units: Sequence[int], data: Dataset | None = None) -> np.ndarray:
    """Those units' filters on the image, with any whitening of the model's `data` undone."""
    filters = projection.filters(layers, units)
    return data.filters_as_pixels(filters) if data else filters


def lateral_pictures(layers: Sequence[Layer], units: Sequence[int], data: Dataset | None = None) -> np.ndarray | None:
    """As `filter_pictures`, for their projected lateral interactions, if they have any."""
    laterals = projection.lateral_interactions(layers, units)
    return data.filters_as_pixels(laterals) if data and laterals is not None else laterals


def receptive_fields(layers: Sequence[Layer], units: Sequence[int], data: Dataset | None = None) -> ReceptiveFields:
    """A shared filter is the same everywhere, so its picture holds only the impact area."""
    layer = layers[-1]
    windows, pixels = layer.windows, layer.visible
    connections: Literal["dense", "local", "shared"]
    if windows.shared:
        middles = middle_units(layer)[np.unravel_index(units, layer.hidden.grid)[0]].tolist()
        down, across = impact_area(layers, middles[0]).places(*layers[0].visible.grid[1:])
        filters, connections = filter_pictures(layers, middles, data)[:, down, across], "shared"
    else:
        filters = filter_pictures(layers, units, data)
        connections = "local" if windows.count < windows.source.size * windows.target.size else "dense"
    if not pixels.neighbours:
        return ReceptiveFields(filters, connections, lateral_pictures(layers, units, data), "hidden")
    _, rows, columns = np.unravel_index(units, layer.hidden.grid)
    under = windows.stride * (rows * pixels.grid.width + columns)
    if layer.hidden.grid[1:] == (1, 1):  # a dense unit lies over no pixel, so take that of its strongest weight
        under = np.array([np.abs(windows.picture(layer.weights, unit)).argmax() for unit in units])
    laterals = np.stack([pixels.neighbours.picture(pixels.laterals, pixel)[0] for pixel in under])
    return ReceptiveFields(filters, connections, laterals, "visible")


def window_filters(layer: Layer, units: Sequence[int], data: Dataset | None = None) -> np.ndarray:
    """A first layer's filters, each cut to the square of its window: (units, 2r − 1, 2r − 1[, 3])."""
    reach, stride = layer.windows.radius - 1, layer.windows.stride
    filters = filter_pictures([layer], units, data)
    margins = [(0, 0), (reach, reach), (reach, reach), (0, 0)][: filters.ndim]
    padded = np.pad(filters, margins, "wrap") if layer.windows.periodic else np.pad(filters, margins)
    _, rows, columns = np.unravel_index(units, layer.hidden.grid)
    corners, side = zip(padded, rows * stride, columns * stride, strict=True), 2 * reach + 1
    return np.array([picture[y : y + side, x : x + side] for picture, y, x in corners])
