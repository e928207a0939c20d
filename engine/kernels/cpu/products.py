"""The products of a stencil with a batch: up, down, and along the laterals.

Each keeps a tile of several units × 16 or more images in registers. The tile's units share a window:
they are one position's maps or, for laterals, neighbours in a row. `rows` and `columns` are the
tables of `Windows`. A window that crosses the border of a torus is taken a piece at a time.
"""

from ..backend import LANES, Array
from .activation import activate, sigmoid, uniform, unit_word
from .compiling import inlined, kernel
from .vectors import (
    Compiled,
    extent,
    fan_in,
    fan_out,
    is_periodic,
    less,
    load,
    load_row,
    load_tile,
    read,
    store,
    store_tile,
    write,
    zero_tile,
)

# The down pass finishes this many source rows at a time, while they are in the cache.
_STRIP = 16
# Every unit of a dense layer visits the whole strip, which should then fit the fastest cache.
_DENSE_STRIP_FLOATS = 6144


@inlined
def span(table: Array, first: int, count: int) -> Compiled:
    """(first, stop, origin) of the window that `count` neighbours from `first` on cover together."""
    return table[first, 0], table[first + count - 1, 1], table[first, 2]


@inlined
def laps(tiling: Compiled, window: Compiled, length: int) -> Compiled:
    """The copies of a source of that length that a window touches: −1 lies before the source, and 1 after it."""
    wraps = is_periodic(tiling)
    return range(-1 if wraps and window[0] < 0 else 0, 2 if wraps and window[1] > length else 1)


@inlined
def piece(tiling: Compiled, window: Compiled, lap: int, length: int) -> Compiled:
    """(first, stop, origin) of the window's part in that lap, in the source's own coordinates."""
    if not is_periodic(tiling):
        return window
    shift = lap * length
    return max(window[0] - shift, 0), min(window[1] - shift, length), window[2] - shift


@inlined
def _gather(
    tile: Compiled,
    tiling: Compiled,
    weights: Array,
    stencil: int,
    unit_stride: int,
    source: Array,
    map_: int,
    lane: int,
    down: Compiled,
    across: Compiled,
) -> Compiled:
    """Add one source map's window to the tile. `down` and `across` are (first, stop, origin)."""
    _, height, width, lanes = source.shape
    for row_lap in laps(tiling, down, height):
        top, bottom, origin_y = piece(tiling, down, row_lap, height)
        for lap in laps(tiling, across, width):
            left, right, origin = piece(tiling, across, lap, width)
            for y in range(top, bottom):
                slot = stencil + (y - origin_y) * weights.shape[5] + left - origin
                at = ((map_ * height + y) * width + left) * lanes + lane
                for x in range(right - left):
                    tile = fan_out(tile, weights, slot + x, unit_stride, load_row(source, at + x * lanes, tiling))
    return tile


@kernel
def up(
    first: int,
    stop: int,
    tiling: Compiled,
    rows: Array,
    columns: Array,
    weights: Array,
    bias: Array,
    source: Array,
    field: Array,
    probability: Array,
    state: Array,
    key: int,
) -> None:
    """Bands `first`…`stop`. A band is one target row of one tile's maps."""
    maps, height, width, lanes = field.shape
    tile_maps, tile_lanes = extent(tiling)
    source_maps, area = weights.shape[3], weights.shape[4] * weights.shape[5]
    map_stride = height * width * source_maps * area
    for band in range(first, stop):
        row, map_ = divmod(band * tile_maps, maps)
        line = (map_ * height + row) * width
        for column in range(width):
            unit, down, across = line + column, span(rows, row, 1), span(columns, column, 1)
            for lane in range(0, lanes, tile_lanes):
                tile = zero_tile(tiling)
                for below in range(source_maps):
                    stencil = (unit * source_maps + below) * area
                    tile = _gather(tile, tiling, weights, stencil, map_stride, source, below, lane, down, across)
                store_tile(field, unit * lanes + lane, height * width * lanes, tile)
        for unit in range(line, line + tile_maps * height * width, height * width):
            activate(unit, unit + width, bias, field, probability, state, key)


@inlined
def _scatter(
    tile: Compiled,
    tiling: Compiled,
    weights: Array,
    stencil: int,
    unit_stride: int,
    field: Array,
    map_: int,
    lane: int,
    down: Compiled,
    across: Compiled,
) -> None:
    """The transpose of `_gather`: add the tile's units to their window, of which `down` is one piece."""
    _, height, width, lanes = field.shape
    for lap in laps(tiling, across, width):
        left, right, origin = piece(tiling, across, lap, width)
        for y in range(down[0], down[1]):
            slot = stencil + (y - down[2]) * weights.shape[5] + left - origin
            at = ((map_ * height + y) * width + left) * lanes + lane
            for x in range(right - left):
                pixel = load_row(field, at + x * lanes, tiling)
                store(field, at + x * lanes, fan_in(tile, weights, slot + x, unit_stride, pixel))


@kernel
def down(
    first: int,
    stop: int,
    tiling: Compiled,
    rows: Array,
    columns: Array,
    weights: Array,
    bias: Array,
    target: Array,
    field: Array,
    probability: Array,
    state: Array,
    key: int,
) -> None:
    """Source rows `first`…`stop`. A pixel's terms are added in the same order however rows are shared out."""
    maps, height, width, lanes = target.shape
    source_maps, source_height, source_width, _ = field.shape
    tile_maps, tile_lanes = extent(tiling)
    area = weights.shape[4] * weights.shape[5]
    map_stride = height * width * source_maps * area
    strip = _STRIP if height > 1 else max(1, _DENSE_STRIP_FLOATS // (source_width * lanes))
    for below in range(source_maps):
        for top in range(first, stop, strip):
            bottom = min(top + strip, stop)
            start, end = ((below * source_height + top) * source_width, (below * source_height + bottom) * source_width)
            for at in range(start * lanes, end * lanes):
                write(field, at, 0)
            for row in range(height):
                for lap in laps(tiling, span(rows, row, 1), source_height):
                    seen = piece(tiling, span(rows, row, 1), lap, source_height)
                    part = max(seen[0], top), min(seen[1], bottom), seen[2]
                    for column in range(width if part[0] < part[1] else 0):
                        across = span(columns, column, 1)
                        for map_ in range(0, maps, tile_maps):
                            unit = (map_ * height + row) * width + column
                            stencil = (unit * source_maps + below) * area
                            for lane in range(0, lanes, tile_lanes):
                                tile = load_tile(target, unit * lanes + lane, height * width * lanes, tiling)
                                _scatter(tile, tiling, weights, stencil, map_stride, field, below, lane, part, across)
            activate(start, end, bias, field, probability, state, key)


@inlined
def _lateral_input(
    tiling: Compiled, rows: Array, columns: Array, weights: Array, source: Array, unit: int, lane: int
) -> Compiled:
    """L·source for a tile of neighbours, from `unit` on."""
    _, height, width, _ = source.shape
    area = weights.shape[4] * weights.shape[5]
    line, column = divmod(unit, width)
    map_, row = divmod(line, height)
    down, across = span(rows, row, 1), span(columns, column, extent(tiling)[0])
    return _gather(zero_tile(tiling), tiling, weights, unit * area, area, source, map_, lane, down, across)


@kernel
def lateral(
    first: int, stop: int, tiling: Compiled, rows: Array, columns: Array, weights: Array, source: Array, out: Array
) -> None:
    """out = L·source, for lines `first`…`stop`: the rows of all maps, counted through."""
    _, _, width, lanes = source.shape
    tile_units, tile_lanes = extent(tiling)
    for unit in range(first * width, stop * width, tile_units):
        for lane in range(0, lanes, tile_lanes):
            tile = _lateral_input(tiling, rows, columns, weights, source, unit, lane)
            store_tile(out, unit * lanes + lane, lanes, tile)


@kernel
def mean_field_step(
    first: int,
    stop: int,
    tiling: Compiled,
    rows: Array,
    columns: Array,
    weights: Array,
    field: Array,
    current: Array,
    damping: float,
    out: Array,
) -> None:
    """Lines `first`…`stop`."""
    size = field.shape[2] * field.shape[3]
    for line in range(first, stop):
        lateral(line, line + 1, tiling, rows, columns, weights, current, out)
        for at in range(line * size, (line + 1) * size, LANES):
            proposal = sigmoid(load(field, at) + load(out, at))
            store(out, at, load(current, at) * damping + proposal * (1 - damping))


@kernel
def gibbs_sweep(
    first: int,
    stop: int,
    tiling: Compiled,
    rows: Array,
    columns: Array,
    weights: Array,
    field: Array,
    probability: Array,
    state: Array,
    key: int,
) -> None:
    """Maps `first`…`stop`.

    A tile's units get their lateral input together, parked in `probability`. Each then passes its
    own flip on to those after it, so the sweep is exactly sequential.
    """
    _, height, width, lanes = state.shape
    tile_units, tile_lanes = extent(tiling)
    area = weights.shape[4] * weights.shape[5]
    for start in range(first * height * width, stop * height * width, tile_units):
        for lane in range(0, lanes, tile_lanes):
            tile = _lateral_input(tiling, rows, columns, weights, state, start, lane)
            store_tile(probability, start * lanes + lane, lanes, tile)
        for unit in range(start, start + tile_units):
            row, column = unit // width % height, unit % width
            slot = (row - rows[row, 2]) * weights.shape[5] + column - columns[column, 2]
            word = unit_word(key, unit)
            for lane in range(0, lanes, LANES):
                at = unit * lanes + lane
                chance = sigmoid(load(field, at) + load(probability, at))
                drawn = less(uniform(word, lane), chance)
                flip = drawn - load(state, at)
                store(probability, at, chance)
                store(state, at, drawn)
                for later in range(unit + 1, start + tile_units):
                    there = later * lanes + lane
                    store(probability, there, load(probability, there) + flip * read(weights, later * area + slot))
