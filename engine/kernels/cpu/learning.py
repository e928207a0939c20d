"""The kernels of the weight update: statistics, the gradient and the step."""

import numpy as np

from lrbm.engine.kernels.backend import LANES, Array
from lrbm.engine.kernels.cpu.compiling import inlined, kernel
from lrbm.engine.kernels.cpu.products import span
from lrbm.engine.kernels.cpu.vectors import (
    Compiled,
    add_products,
    extent,
    lane_numbers,
    less,
    load,
    load_row,
    load_tile,
    read,
    store,
    store_totals,
    to_floats,
    total,
    write,
    zero_tile,
)


@inlined
def _counted(lane: int, count: int) -> Compiled:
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
        positive = negative = _counted(0, 0)
        for lane in range(0, lanes, LANES):
            positive = positive + load(data, unit * lanes + lane) * _counted(lane, count)
            negative = negative + load(fantasy, unit * lanes + lane) * _counted(lane, count)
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
            at, to, counted = unit * lanes + lane, 2 * unit * lanes + lane, _counted(lane, count)
            store(out, to, (load(data, at) - read(offset, unit)) * counted)
            store(out, to + lanes, (load(fantasy, at) - read(offset, unit)) * counted * sign)


@inlined
def _correlate(
    tiling: Compiled,
    source: Array,
    map_: int,
    down: Compiled,
    across: Compiled,
    target: Array,
    unit: int,
    apart: int,
    scale: float,
    out: Array,
    stencil: int,
) -> None:
    """Sum source·target over the lanes, for one window and a tile of units that lie `apart`.

    Three pixels share each load of the tile. At the end of a row the last pixel stands in for the missing ones.
    """
    _, height, width, lanes = source.shape
    unit_stride = apart * out.shape[3] * out.shape[4] * out.shape[5]
    for y in range(down[0], down[1]):
        line, slot = (map_ * height + y) * width, stencil + (y - down[2]) * out.shape[5] - across[2]
        for x0 in range(across[0], across[1], 3):
            x1, x2 = min(x0 + 1, across[1] - 1), min(x0 + 2, across[1] - 1)
            sums0 = sums1 = sums2 = zero_tile(tiling)
            for lane in range(0, lanes, extent(tiling)[1]):
                tile = load_tile(target, unit * lanes + lane, apart * lanes, tiling)
                sums0 = add_products(sums0, tile, load_row(source, (line + x0) * lanes + lane, tiling))
                sums1 = add_products(sums1, tile, load_row(source, (line + x1) * lanes + lane, tiling))
                sums2 = add_products(sums2, tile, load_row(source, (line + x2) * lanes + lane, tiling))
            store_totals(out, slot + x0, unit_stride, sums0, scale)
            store_totals(out, slot + x1, unit_stride, sums1, scale)
            store_totals(out, slot + x2, unit_stride, sums2, scale)


@kernel
def gradient(
    first: int,
    stop: int,
    tiling: Compiled,
    rows: Array,
    columns: Array,
    source: Array,
    target: Array,
    scale: float,
    out: Array,
) -> None:
    """Target rows `first`…`stop`."""
    maps, height, width, source_maps, stencil_height, stencil_width = out.shape
    for row in range(first, stop):
        for column in range(width):
            down, across = span(rows, row, 1), span(columns, column, 1)
            for map_ in range(0, maps, extent(tiling)[0]):
                unit = (map_ * height + row) * width + column
                for below in range(source_maps):
                    stencil = (unit * source_maps + below) * stencil_height * stencil_width
                    _correlate(tiling, source, below, down, across, target, unit, height * width, scale, out, stencil)


@kernel
def lateral_gradient(
    first: int,
    stop: int,
    tiling: Compiled,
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
            line = (map_ * height + row) * width
            for column in range(0, width, tile_units):
                down, across = (row, rows[row, 1], rows[row, 2]), span(columns, column, tile_units)
                unit = line + column
                _correlate(tiling, source, map_, down, across, target, unit, 1, scale, out, unit * area)
            for column in range(width):
                left, right, origin = span(columns, column, 1)
                stencil = (line + column) * area - rows[row, 2] * stencil_width - origin
                for y in range(rows[row, 0], row):
                    theirs = (map_ * height + y) * width * area + (row - rows[y, 2]) * stencil_width + column
                    for x in range(left, right):
                        write(out, stencil + y * stencil_width + x, read(out, theirs + x * area - columns[x, 2]))
                for y in range(row, rows[row, 1]):
                    _clear_beside(out, stencil + y * stencil_width, left, right, origin)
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
    first: int, stop: int, lateral: bool, rows: Array, columns: Array, gradient: Array, offset: Array, change: Array
) -> None:
    """change −= ΔWᵀ·offset, for target lines `first`…`stop`: the rows of all maps, counted through."""
    _, height, width, source_maps, stencil_height, stencil_width = gradient.shape
    _, source_height, source_width = offset.shape
    for line in range(first, stop):
        top, bottom, origin_y = span(rows, line % height, 1)
        for column in range(width):
            left, right, origin = span(columns, column, 1)
            unit, sums, rest = line * width + column, _counted(0, 0), np.float32(0)
            for below in range(source_maps):
                map_ = line // height if lateral else below
                for y in range(top, bottom):
                    slot = ((unit * source_maps + below) * stencil_height + y - origin_y) * stencil_width - origin
                    at = (map_ * source_height + y) * source_width
                    # A vector may reach past the window, but never past the end of an array.
                    if slot + right + LANES <= gradient.size and at + right + LANES <= offset.size:
                        for x in range(left, right, LANES):
                            sums = sums + load(gradient, slot + x) * _counted(x, right) * load(offset, at + x)
                    else:
                        for x in range(left, right):
                            rest += read(gradient, slot + x) * read(offset, at + x)
            write(change, unit, read(change, unit) - total(sums) - rest)


@kernel
def recentre_source(
    first: int, stop: int, rows: Array, columns: Array, gradient: Array, offset: Array, change: Array
) -> None:
    """change −= ΔW·offset, for source rows `first`…`stop`."""
    maps, height, width, source_maps, stencil_height, stencil_width = gradient.shape
    _, source_height, source_width = change.shape
    area = stencil_height * stencil_width
    map_stride = height * width * source_maps * area
    for row in range(height):
        top, bottom = max(rows[row, 0], first), min(rows[row, 1], stop)
        for column in range(width if top < bottom else 0):
            left, right, origin = span(columns, column, 1)
            place = row * width + column
            for below in range(source_maps):
                for y in range(top, bottom):
                    slot = (place * source_maps + below) * area + (y - rows[row, 2]) * stencil_width - origin
                    at = (below * source_height + y) * source_width
                    for x in range(left, right, LANES):
                        # Past the window a vector writes back what it read, which only its own row may do.
                        if x + LANES <= source_width and (maps - 1) * map_stride + slot + x + LANES <= gradient.size:
                            sums = _counted(0, 0)
                            for map_ in range(maps):
                                weight = read(offset, map_ * height * width + place)
                                sums = sums + load(gradient, map_ * map_stride + slot + x) * weight
                            store(change, at + x, load(change, at + x) - sums * _counted(x, right))
                        else:
                            for pixel in range(x, min(x + LANES, right)):
                                value = read(change, at + pixel)
                                for map_ in range(maps):
                                    weight = read(offset, map_ * height * width + place)
                                    value -= read(gradient, map_ * map_stride + slot + pixel) * weight
                                write(change, at + pixel, value)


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
