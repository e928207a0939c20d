"""The kernels of the weight update: statistics, the gradient and the step."""

import numpy as np

from ..backend import LANES, Array
from .compiling import inlined, kernel
from .products import laps, piece, span
from .vectors import (
    Compiled,
    add_products,
    extent,
    lane_numbers,
    less,
    load,
    load_first,
    load_ring,
    load_tile,
    read,
    store,
    store_first,
    store_totals,
    to_floats,
    total,
    write,
    zero_products,
    zeros,
)


@inlined
def counted_lanes(lane: int, count: int) -> Compiled:
    """1 in the lanes that hold an image, 0 in the spare ones."""
    return less(to_floats(lane_numbers() + lane), count)


@kernel
def average(
    first: int,
    stop: int,
    data: Array,
    fantasy: Array,
    count: int,
    difference: Array,
    running_mean: Array,
    rate: float,
    target: float,
    strength: float,
) -> None:
    lanes, share = data.shape[3], 1 / count
    for unit in range(first, stop):
        positive = negative = zeros()
        for lane in range(0, lanes, LANES):
            positive = positive + load(data, unit * lanes + lane) * counted_lanes(lane, count)
            negative = negative + load(fantasy, unit * lanes + lane) * counted_lanes(lane, count)
        mean, old = total(positive) * share, read(running_mean, unit)
        write(difference, unit, mean - total(negative) * share + strength * (target - mean))
        write(running_mean, unit, old + rate * (mean - old))


@kernel
def centre(
    first: int, stop: int, data: Array, fantasy: Array, count: int, offset: Array, sign: float, out: Array
) -> None:
    lanes = data.shape[3]
    for unit in range(first, stop):
        for lane in range(0, lanes, LANES):
            at, to, counted = unit * lanes + lane, 2 * unit * lanes + lane, counted_lanes(lane, count)
            store(out, to, (load(data, at) - read(offset, unit)) * counted)
            store(out, to + lanes, (load(fantasy, at) - read(offset, unit)) * counted * sign)


@inlined
def _correlate(
    tiling: Compiled,
    pixels: Compiled,
    source: Array,
    line: int,
    across: Compiled,
    target: Array,
    unit: int,
    apart: int,
    scale: float,
    out: Array,
    slot: int,
) -> None:
    """Sum source·target over the lanes, for one row of a window and a tile of units that lie `apart`.

    `line` counts the source's rows through all maps. A run of `pixels` shares each load of the tile;
    the last run in a row overlaps the one before, and any run may cross the border of a torus.
    """
    lanes, unit_stride = source.shape[3], apart * out.shape[3] * out.shape[4] * out.shape[5]
    (run, step), width = extent(pixels), source.shape[2]
    for start in range(across[0], across[1], run):
        x = min(start, across[1] - run)
        sums = zero_products(tiling, pixels)
        for lane in range(0, lanes, step):
            tile = load_tile(target, unit * lanes + lane, apart * lanes, tiling)
            sums = add_products(sums, tile, load_ring(source, line * width * lanes + lane, lanes, x, width, pixels))
        store_totals(out, slot + x - across[2], unit_stride, sums, pixels, scale)


@kernel
def gradient(
    first: int,
    stop: int,
    tiling: Compiled,
    pixels: Compiled,
    rows: Array,
    columns: Array,
    source: Array,
    target: Array,
    scale: float,
    out: Array,
) -> None:
    """Bands `first`…`stop`, as in `products.up`. Sliding along one source row at a time keeps it in the cache."""
    maps, height, width, source_maps, stencil_height, stencil_width = out.shape
    for band in range(first, stop):
        row, map_ = divmod(band * extent(tiling)[0], maps)
        for below in range(source_maps):
            for y in range(rows[row, 0], rows[row, 1]):
                line = below * source.shape[1] + y % source.shape[1]
                for column in range(width):
                    unit, across = (map_ * height + row) * width + column, span(columns, column, 1)
                    slot = ((unit * source_maps + below) * stencil_height + y - rows[row, 2]) * stencil_width
                    _correlate(tiling, pixels, source, line, across, target, unit, height * width, scale, out, slot)


@kernel
def lateral_gradient(
    first: int,
    stop: int,
    tiling: Compiled,
    pixels: Compiled,
    rows: Array,
    columns: Array,
    source: Array,
    target: Array,
    scale: float,
    out: Array,
) -> None:
    """Maps `first`…`stop`. L is symmetric, so a unit takes the rows above its own from the units there."""
    _, height, width, _, stencil_height, stencil_width = out.shape
    tile_units, area = extent(tiling)[0], stencil_height * stencil_width
    for map_ in range(first, stop):
        for row in range(height):
            line, down = (map_ * height + row) * width, span(rows, row, 1)
            for row_lap in laps(tiling, down, height):
                top, bottom, origin_y = piece(tiling, down, row_lap, height)
                for y in range(max(top, row), bottom):
                    for column in range(0, width, tile_units):
                        unit, across = line + column, span(columns, column, tile_units)
                        slot = unit * area + (y - origin_y) * stencil_width
                        _correlate(tiling, pixels, source, map_ * height + y, across, target, unit, 1, scale, out, slot)
                for column in range(width):
                    across = span(columns, column, 1)
                    stencil = (line + column) * area - origin_y * stencil_width - across[2]
                    for y in range(top, min(bottom, row)):
                        # Seen from there, this unit lies as many laps away in the other direction.
                        theirs = (map_ * height + y) * width * area
                        theirs += (row - row_lap * height - rows[y, 2]) * stencil_width + column
                        for lap in laps(tiling, across, width):
                            left, right, _ = piece(tiling, across, lap, width)
                            for x in range(left, right):
                                mirrored = read(out, theirs - lap * width + x * area - columns[x, 2])
                                write(out, stencil + y * stencil_width + lap * width + x, mirrored)
                    for y in range(max(top, row), bottom):
                        _clear_beside(out, stencil + y * stencil_width, *across)
                    if not row_lap:
                        write(out, stencil + row * stencil_width + column, 0)


@inlined
def _clear_beside(stencils: Array, line: int, left: int, right: int, origin: int) -> None:
    for x in range(origin, left):
        write(stencils, line + x, 0)
    for x in range(right, origin + stencils.shape[5]):
        write(stencils, line + x, 0)


@kernel
def clear_outside(first: int, stop: int, rows: Array, columns: Array, stencils: Array) -> None:
    """Zero the slots outside the windows of units `first`…`stop`."""
    _, height, width, source_maps, stencil_height, stencil_width = stencils.shape
    for unit in range(first, stop):
        top, bottom, origin_y = span(rows, unit // width % height, 1)
        left, right, origin = span(columns, unit % width, 1)
        for below in range(source_maps):
            for y in range(origin_y, origin_y + stencil_height):
                line = ((unit * source_maps + below) * stencil_height + y - origin_y) * stencil_width - origin
                if top <= y < bottom:
                    _clear_beside(stencils, line, left, right, origin)
                else:
                    _clear_beside(stencils, line, origin, origin, origin)


@kernel
def recentre_target(
    first: int,
    stop: int,
    lateral: bool,
    tiling: Compiled,
    rows: Array,
    columns: Array,
    gradient: Array,
    offset: Array,
    change: Array,
) -> None:
    """change −= ΔWᵀ·offset, for target lines `first`…`stop`: the rows of all maps, counted through."""
    _, height, width, source_maps, stencil_height, stencil_width = gradient.shape
    _, source_height, source_width = offset.shape
    for line in range(first, stop):
        down = span(rows, line % height, 1)
        for column in range(width):
            unit, across, sums = line * width + column, span(columns, column, 1), zeros()
            for below in range(source_maps):
                map_ = line // height if lateral else below
                for row_lap in laps(tiling, down, source_height):
                    top, bottom, origin_y = piece(tiling, down, row_lap, source_height)
                    stencil = ((unit * source_maps + below) * stencil_height - origin_y) * stencil_width
                    for lap in laps(tiling, across, source_width):
                        left, right, origin = piece(tiling, across, lap, source_width)
                        for x in range(left, right, LANES):
                            slot, at = stencil + x - origin, map_ * source_height * source_width + x
                            for y in range(top, bottom):
                                weights = load_first(gradient, slot + y * stencil_width, right - x)
                                sums = sums + weights * load_first(offset, at + y * source_width, right - x)
            write(change, unit, read(change, unit) - total(sums))


@kernel
def recentre_source(
    first: int, stop: int, tiling: Compiled, rows: Array, columns: Array, gradient: Array, offset: Array, change: Array
) -> None:
    """change −= ΔW·offset, for source rows `first`…`stop`."""
    _, source_height, source_width = change.shape
    for row in range(gradient.shape[1]):
        for row_lap in laps(tiling, span(rows, row, 1), source_height):
            top, bottom, origin = piece(tiling, span(rows, row, 1), row_lap, source_height)
            down = max(top, first), min(bottom, stop), origin
            for column in range(gradient.shape[2]):
                for lap in laps(tiling, span(columns, column, 1), source_width):
                    across = piece(tiling, span(columns, column, 1), lap, source_width)
                    _recentre_piece(gradient, offset, row, column, down, across, change)


@inlined
def _recentre_piece(
    gradient: Array, offset: Array, row: int, column: int, down: Compiled, across: Compiled, change: Array
) -> None:
    """What all maps at one position take from one piece of their window."""
    maps, height, width, source_maps, stencil_height, stencil_width = gradient.shape
    _, source_height, source_width = change.shape
    stencil_size, (left, right, origin) = source_maps * stencil_height * stencil_width, across
    for below in range(source_maps):
        for y in range(down[0], down[1]):
            for x in range(left, right, LANES):
                slot = (below * stencil_height + y - down[2]) * stencil_width + x - origin
                sums = zeros()
                for map_ in range(maps):
                    unit = (map_ * height + row) * width + column
                    weights = load_first(gradient, unit * stencil_size + slot, right - x)
                    sums = sums + weights * read(offset, unit)
                at = (below * source_height + y) * source_width + x
                if x + LANES <= source_width:  # masked stores are slow, and this row is ours alone
                    store(change, at, load(change, at) - sums)
                else:
                    store_first(change, at, right - x, load_first(change, at, right - x) - sums)


@kernel
def step(first: int, stop: int, values: Array, change: Array, rate: float, decay: float) -> None:
    for at in range(first, stop):
        value = read(values, at)
        write(values, at, value + np.float32(rate) * (read(change, at) - np.float32(decay) * value))


@kernel
def step_with_momentum(
    first: int, stop: int, values: Array, change: Array, velocity: Array, rate: float, momentum: float, decay: float
) -> None:
    for at in range(first, stop):
        value = read(values, at)
        speed = np.float32(momentum) * read(velocity, at) + (read(change, at) - np.float32(decay) * value)
        write(velocity, at, speed)
        write(values, at, value + np.float32(rate) * speed)
