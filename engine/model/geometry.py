"""Which units are connected, and where each weight is stored.

Dense, local, convolutional and lateral connections are all `Windows`: every target unit sees a
rectangle of the source grid, and stores its weights in a *stencil* that covers that rectangle.

Periodic windows lie on a torus. Their coordinates run on past the border, so that each is still one rectangle:
on a source 16 wide, columns −2…2 are 14, 15, 0, 1, 2. A window wider than the torus sees each unit once.
"""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..turns import blocks

# This many neighbours in a row share one stencil origin, so that a kernel can serve them together.
LATERAL_GROUP = 4
# Once windows cover this share of the image, a dense product with some zeros in it is the faster one.
MATRIX_COVERAGE = 0.75


class Grid(NamedTuple):
    """A layer's units. They are numbered map by map, then row by row."""

    maps: int
    height: int
    width: int

    @property
    def size(self) -> int:
        return self.maps * self.height * self.width

    def shrunk(self, maps: int, factor: int) -> "Grid":
        """`maps` grids with one unit for each `factor` × `factor` block, cut-off blocks included."""
        return Grid(maps, -(-self.height // factor), -(-self.width // factor))


@dataclass(frozen=True)
class Windows:
    """The connections from one grid of units to another.

    Target unit (row, col) sees the source where max(|Δy|, |Δx|) < radius, around stride·(row, col).

    Weights have `shape`, (maps, rows, cols, source maps, stencil height, stencil width), and are
    zero in the slots that `mask` leaves out.
    """

    source: Grid
    target: Grid
    stride: int
    radius: int
    lateral: bool = False  # a unit sees only its own map, and not itself
    shared: bool = False  # all units of a map hold copies of one filter
    periodic: bool = False  # distances are taken around the source's borders too

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """Kept, since every product looks up its kernel by its windows."""
        return hash((self.source, self.target, self.stride, self.radius, self.lateral, self.shared, self.periodic))

    @classmethod
    def dense(cls, source: Grid, units: int) -> "Windows":
        return cls(source, Grid(units, 1, 1), 1, max(source.height, source.width))

    @classmethod
    def within(cls, grid: Grid, radius: int, periodic: bool = False) -> "Windows | None":
        """The laterals of `grid`, or None where `radius` reaches no neighbour."""
        reach = min(radius, max(grid.height, grid.width))
        return cls(grid, grid, 1, reach, lateral=True, periodic=periodic) if reach > 1 else None

    @cached_property
    def is_matrix(self) -> bool:
        """Whether each stencil is the whole source, which makes the weights a (target, source) matrix."""
        if self.lateral or self.shared:
            return False
        return self.count >= (1 if self.periodic else MATRIX_COVERAGE) * self.source.size * self.target.size

    @cached_property
    def count(self) -> int:
        """The connections that exist: those inside the image, and each lateral pair once."""
        rows, columns = (int(np.diff(self._spans(axis)).sum()) for axis in (1, 2))
        if self.lateral:
            return (self.target.maps * rows * columns - self.target.size) // 2
        return self.target.maps * self.source.maps * rows * columns

    @cached_property
    def shape(self) -> tuple[int, int, int, int, int, int]:
        return (*self.target, 1 if self.lateral else self.source.maps, self._side(1), self._side(2))

    @cached_property
    def rows(self) -> np.ndarray:
        """For each target row: the first source row, the one past the last, and the stencil's origin."""
        return self._table(1)

    @cached_property
    def columns(self) -> np.ndarray:
        """As `rows`, for columns."""
        return self._table(2)

    def mask(self, radius: int | None = None) -> np.ndarray:
        """Which stencil slots are connections; with `radius`, only those that it reaches too."""
        reach = self.radius if radius is None else min(radius, self.radius)
        inside = self._reached(1, reach) & self._reached(2, reach)
        if self.lateral:
            rows, columns = np.ogrid[: self.target.height, : self.target.width]
            inside[0, rows, columns, 0, rows - self.rows[rows, 2], columns - self.columns[columns, 2]] = False
        return np.broadcast_to(inside, self.shape)

    def pairs(self, block: Any = ...) -> tuple[np.ndarray, np.ndarray]:
        """The source and target unit of each connection, in the order of `connections`; or of a block of stencils."""
        y, x = (self._along(axis, self._slots(axis) % self.source[axis]) for axis in (1, 2))
        maps = np.arange(self.source.maps).reshape((-1, 1, 1, 1, 1, 1) if self.lateral else (-1, 1, 1))
        targets = np.arange(self.target.size).reshape(*self.target, 1, 1, 1)
        mask = self.mask()[block]
        maps, y, x, targets = (np.broadcast_to(each, self.shape)[block][mask] for each in (maps, y, x, targets))
        return (maps * self.source.height + y) * self.source.width + x, targets

    def to_matrix(self, weights: np.ndarray) -> np.ndarray:
        """The stencils as a (source, target) matrix."""
        matrix, mask = np.zeros((self.source.size, self.target.size), weights.dtype), self.mask()
        for block in blocks(self.shape):
            matrix[self.pairs(block)] = weights[block][mask[block]]
        return matrix

    def from_matrix(self, matrix: np.ndarray) -> np.ndarray:
        """The entries of a (source, target) matrix that are connections, as stencils."""
        return self.from_connections(matrix[self.pairs()])

    def connections(self, weights: np.ndarray) -> np.ndarray:
        """The weights of the connections that exist, in a row. A lateral pair is there twice."""
        values, mask, done = np.empty(self.count * (1 + self.lateral), weights.dtype), self.mask(), 0
        for block in blocks(self.shape):
            found = weights[block][mask[block]]
            values[done : (done := done + len(found))] = found
        return values

    def from_connections(self, values: np.ndarray) -> np.ndarray:
        """The inverse of `connections`."""
        weights, mask, done = np.zeros(self.shape, np.float32), self.mask(), 0
        for block in blocks(self.shape):
            weights[block][mask[block]] = values[done : (done := done + int(np.count_nonzero(mask[block])))]
        return weights

    def picture(self, weights: np.ndarray, unit: int) -> np.ndarray:
        """One target unit's weights, laid out on the source grid."""
        map_, row, column = np.unravel_index(unit, self.target)
        picture = np.zeros(self.source, np.float32)
        maps = slice(map_, map_ + 1) if self.lateral else slice(None)
        stencil = weights[map_, row, column]
        for (top, bottom, y), (left, right, x) in itertools.product(self.pieces(1)[row], self.pieces(2)[column]):
            picture[maps, top:bottom, left:right] = stencil[:, top - y : bottom - y, left - x : right - x]
        return picture

    def pieces(self, axis: int) -> list[list[tuple[int, int, int]]]:
        """`rows` (axis 1) or `columns` (axis 2) in the source's own coordinates: a window that wraps has two pieces."""
        return self._pieces[axis - 1]

    @cached_property
    def _pieces(self) -> list[list[list[tuple[int, int, int]]]]:
        def cut(first: int, stop: int, origin: int, length: int) -> list[tuple[int, int, int]]:
            shifts = range(first // length * length, stop, length)
            return [(max(first - shift, 0), min(stop - shift, length), origin - shift) for shift in shifts]

        tables = (self.rows, self.source.height), (self.columns, self.source.width)
        return [
            [cut(first, stop, origin, length) for first, stop, origin in table.tolist()] for table, length in tables
        ]

    def _centres(self, axis: int) -> np.ndarray:
        return self.stride * np.arange(self.target[axis])

    def _wraps(self, axis: int) -> bool:
        """Whether stencils cross the border. One that holds a whole ring need not, unless its filter is shared."""
        return self.periodic and (self.shared or 2 * self.radius - 1 < self.source[axis])

    def _spans(self, axis: int) -> np.ndarray:
        centres, length = self._centres(axis)[:, None], self.source[axis]
        if self._wraps(axis):
            return centres + np.clip([1 - self.radius, self.radius], -((length - 1) // 2), length // 2 + 1)
        reach = length if self.periodic else self.radius
        return np.add(centres, [1 - reach, reach]).clip(0, length)

    def _group(self, axis: int) -> int:
        return LATERAL_GROUP if self.lateral and axis == 2 else 1

    def _side(self, axis: int) -> int:
        if self.is_matrix:
            return self.source[axis]
        side = 2 * self.radius - 2 + self._group(axis)
        if self.shared:
            return min(side, self.source[axis]) if self.periodic else side
        return side if self._wraps(axis) else min(side, self.source[axis])

    def _table(self, axis: int) -> np.ndarray:
        centres, spans = self._centres(axis), self._spans(axis)
        origins = (spans[:, 0] if self._wraps(axis) else centres + 1 - self.radius) - centres % self._group(axis)
        if not (self.shared or self._wraps(axis)):
            origins = origins.clip(0, self.source[axis] - self._side(axis))
        return np.column_stack([spans, origins]).astype(np.int64)

    def _slots(self, axis: int) -> np.ndarray:
        """The source coordinate of each slot, for each target row or column."""
        return (self.rows if axis == 1 else self.columns)[:, 2:] + np.arange(self._side(axis))

    def _reached(self, axis: int, reach: int) -> np.ndarray:
        """Whether each slot lies in its window, and nearer to the unit than `reach`, along one axis."""
        slots, table = self._slots(axis), self.rows if axis == 1 else self.columns
        distances = abs(slots - self._centres(axis)[:, None])
        if self.periodic:
            distances = np.minimum(distances, self.source[axis] - distances)
        return self._along(axis, (table[:, :1] <= slots) & (slots < table[:, 1:2]) & (distances < reach))

    @staticmethod
    def _along(axis: int, values: np.ndarray) -> np.ndarray:
        """A value for each target row or column and each of its slots, shaped to broadcast against the weights."""
        shape = [1] * 6
        shape[axis], shape[axis + 3] = values.shape
        return values.reshape(shape)
