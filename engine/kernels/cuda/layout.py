"""`Windows` as kernels read them: one table of integers that stays on the device, and so one argument.

The table holds the `Sizes`, then `Windows.rows` and `Windows.columns`, and then for each source row and
each source column the first target that sees it, and the one past the last. Windows on a torus reach
past the borders, so those rows and columns run from one length before the source to one length after it.
"""

from typing import NamedTuple

import numpy as np

from ...model.geometry import LATERAL_GROUP, Grid, Windows
from .compiling import Integers, inlined
from .quads import divide

assert LATERAL_GROUP % 4 == 0, "the four units of a tile must share their stencils' origin"


class Sizes(NamedTuple):
    """The dimensions of some windows, as kernels read them.

    Numba's integers are 64 bits wide once they are added or multiplied, so no offset can overflow.
    """

    source_maps: int
    source_height: int
    source_width: int
    maps: int
    height: int
    width: int
    depth: int  # source maps in a stencil
    stencil_height: int
    stencil_width: int
    lateral: int
    periodic: int
    tiles: int  # of target units
    source_tiles: int

    @property
    def terms(self) -> int:
        """How many products a target unit's sum has, at most."""
        return self.depth * self.stencil_height * self.stencil_width

    @property
    def source_terms(self) -> int:
        """And a source unit's, on average."""
        sources = self.source_maps * self.source_height * self.source_width
        return self.terms * self.maps * self.height * self.width // sources


class Tile(NamedTuple):
    """Up to four target units that read the same source units, so that each read serves all four.

    They are four maps at one position or, for laterals, four neighbours in a row.
    """

    unit: int  # the first
    step: int  # from one unit to the next
    members: int
    row: int
    column: int
    source_map: int  # the first


_HEADER = len(Sizes._fields)


def describe(windows: Windows) -> tuple[Sizes, np.ndarray]:
    """The sizes and the table."""
    source, target = windows.source, windows.target
    if windows.is_matrix and target[1:] == (1, 1) and windows.count == source.size * target.size:
        # The same weights, seen as one long row, which fills every tile.
        source = Grid(1, 1, source.size)
        windows = Windows.dense(source, target.size)
    across = target.width if windows.lateral else target.maps
    tiles = target.size // across * -(-across // 4), source.maps * source.height * -(-source.width // 4)
    sizes = Sizes(*source, *windows.shape, int(windows.lateral), int(windows.periodic), *tiles)
    spans = windows.rows, windows.columns
    seen_by = [_seen_by(span, length) for span, length in zip(spans, source[1:], strict=True)]
    return sizes, np.concatenate([sizes, *spans, *seen_by], axis=None).astype(np.int32)


def _seen_by(spans: np.ndarray, length: int) -> np.ndarray:
    places = np.arange(-length, 2 * length)
    return np.column_stack([np.searchsorted(spans[:, end], places, "right") for end in (1, 0)])


@inlined
def read_sizes(table: Integers) -> Sizes:
    t = table
    return Sizes(t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7], t[8], t[9], t[10], t[11], t[12])


@inlined
def window_rows(table: Integers, row: int) -> tuple[int, int, int]:
    """The first source row that a target row sees, the one past the last, and its stencils' origin."""
    at = _HEADER + 3 * row
    return table[at], table[at + 1], table[at + 2]


@inlined
def window_columns(table: Integers, sizes: Sizes, column: int) -> tuple[int, int, int]:
    return window_rows(table, sizes.height + column)


@inlined
def rows_that_see(table: Integers, sizes: Sizes, y: int) -> tuple[int, int]:
    """The first target row that sees a source row, and the one past the last."""
    at = _HEADER + 3 * (sizes.height + sizes.width) + 2 * (sizes.source_height + y)
    return table[at], table[at + 1]


@inlined
def columns_that_see(table: Integers, sizes: Sizes, x: int) -> tuple[int, int]:
    return rows_that_see(table, sizes, 2 * sizes.source_height + sizes.source_width + x)


@inlined
def wrapped(place: int, length: int) -> int:
    """The source's own row or column, for one that may lie up to a length beyond its borders."""
    return place + length if place < 0 else place - length if place >= length else place


@inlined
def copy_of(sizes: Sizes, copy: int, y: int, x: int) -> tuple[int, int]:
    """Where windows find a source unit. On a torus they see 3 × 3 copies of the source, and otherwise one."""
    down_by, across = divide(copy, 3)
    return y + (down_by - sizes.periodic) * sizes.source_height, x + (across - sizes.periodic) * sizes.source_width


@inlined
def copies(sizes: Sizes) -> int:
    return 9 if sizes.periodic else 1


@inlined
def split(index: int, height: int, width: int) -> tuple[int, int, int]:
    """Map, row and column of an index into a grid."""
    line, column = divide(index, width)
    map_, row = divide(line, height)
    return map_, row, column


@inlined
def source_unit(sizes: Sizes, map_: int, y: int, x: int) -> int:
    return (map_ * sizes.source_height + y) * sizes.source_width + x


@inlined
def target_unit(sizes: Sizes, map_: int, row: int, column: int) -> int:
    return (map_ * sizes.height + row) * sizes.width + column


@inlined
def slot(sizes: Sizes, unit: int, depth: int, row: int, column: int) -> int:
    """Where the weights keep that slot of a target unit's stencil."""
    return ((unit * sizes.depth + depth) * sizes.stencil_height + row) * sizes.stencil_width + column


@inlined
def tile_at(sizes: Sizes, index: int) -> Tile:
    if sizes.lateral:
        map_, row, group = split(index, sizes.height, (sizes.width + 3) >> 2)
        column = 4 * group
        step, members, source_map = 1, sizes.width - column, map_
    else:
        row, column, group = split(index, sizes.width, (sizes.maps + 3) >> 2)
        map_ = 4 * group
        step, members, source_map = sizes.height * sizes.width, sizes.maps - map_, 0
    return Tile(target_unit(sizes, map_, row, column), step, min(members, 4), row, column, source_map)


@inlined
def member(tile: Tile, k: int) -> int:
    """A tile's k-th unit. The last stands in for those that are missing, so that inner loops need no branch."""
    return tile.unit + tile.step * min(k, tile.members - 1)
