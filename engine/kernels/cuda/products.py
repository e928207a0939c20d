"""Products of stencils and batches, each fused with its activation.

A thread keeps four units × four lanes in registers. One quad and four weights then feed sixteen
multiply-adds, and the weights are the same for a whole warp. Innermost loops are `while` loops:
the CUDA compiler leaves as much bookkeeping in a `range` as there is arithmetic.
"""

import numpy as np
from numba import cuda

from ..backend import LANES
from .activation import activate, sigmoid, sigmoids, uniform
from .compiling import Floats, Integers, Kernel, inlined
from .layout import (
    Sizes,
    Tile,
    columns_that_see,
    copies,
    copy_of,
    member,
    read_sizes,
    rows_that_see,
    slot,
    source_unit,
    split,
    target_unit,
    tile_at,
    window_columns,
    window_rows,
    wrapped,
)
from .parts import MEETING, MOST_PARTS, Share, Sums, hand_in, portion, share_of, total
from .quads import ONE, ZERO, ZEROS, add_scaled, divide, load, place, same, store

_STRIP_QUADS = LANES // 4


@inlined
def _window_sums(
    table: Integers, sizes: Sizes, tile: Tile, weights: Floats, source: Floats, lane: int, lanes: int, share: Share
) -> Sums:
    """Wᵀ·source for a tile, over a share of its window's rows, or of its only row."""
    top, bottom, y_origin = window_rows(table, tile.row)
    left, right, x_origin = window_columns(table, sizes, tile.column)
    if sizes.lateral:
        # Neighbours' windows are staggered, and their stencils hold zeros where only another's reaches.
        right = window_columns(table, sizes, tile.column + tile.members - 1)[1]
    if sizes.stencil_height > 1:
        top, bottom = portion(top, bottom, share)
    else:
        left, right = portion(left, right, share)
    second, third = slot(sizes, member(tile, 1) - tile.unit, 0, 0, 0), slot(sizes, member(tile, 2) - tile.unit, 0, 0, 0)
    fourth = slot(sizes, member(tile, 3) - tile.unit, 0, 0, 0)
    a = b = c = d = ZEROS
    for depth in range(sizes.depth):
        y = top
        while y < bottom:
            start = source_unit(sizes, tile.source_map + depth, wrapped(y, sizes.source_height), 0)
            w, x = slot(sizes, tile.unit, depth, y - y_origin, left - x_origin), wrapped(left, sizes.source_width)
            end = w + right - left
            while w < end:  # once more for each border that the row crosses
                at, stop = (start + x) * lanes + lane, min(end, w + sizes.source_width - x)
                while w < stop:
                    quad = load(source, at)
                    a, b = add_scaled(a, weights[w], quad), add_scaled(b, weights[w + second], quad)
                    c, d = add_scaled(c, weights[w + third], quad), add_scaled(d, weights[w + fourth], quad)
                    w, at = w + 1, at + lanes
                x = 0
            y += 1
    return a, b, c, d


@inlined
def _add_seers(
    sums: Sums, table: Integers, sizes: Sizes, run: tuple, arrays: tuple, lane: int, lanes: int, share: Share
) -> Sums:
    """Add W·target for a run of up to four source units: a share of the rows that see it, or of the only row's maps."""
    (depth, y, x, length), (weights, target), (a, b, c, d) = run, arrays, sums
    top, bottom = rows_that_see(table, sizes, y)
    left = columns_that_see(table, sizes, x)[0]
    right = columns_that_see(table, sizes, x + length - 1)[1]
    first_map, last_map = 0, sizes.maps
    if sizes.height > 1:
        top, bottom = portion(top, bottom, share)
    else:
        first_map, last_map = portion(first_map, last_map, share)
    positions = sizes.height * sizes.width
    for row in range(top, bottom):
        down_by = y - window_rows(table, row)[2]
        for column in range(left, right):
            across = x - window_columns(table, sizes, column)[2]
            room = sizes.stencil_width - across
            unit, map_ = target_unit(sizes, first_map, row, column), first_map
            at, w = unit * lanes + lane, slot(sizes, unit, depth, down_by, across)
            while map_ < last_map:
                quad = load(target, at)
                a = add_scaled(a, weights[w] if -across <= 0 < room else ZERO, quad)
                b = add_scaled(b, weights[w + 1] if -across <= 1 < room else ZERO, quad)
                c = add_scaled(c, weights[w + 2] if -across <= 2 < room else ZERO, quad)
                d = add_scaled(d, weights[w + 3] if -across <= 3 < room else ZERO, quad)
                map_, at, w = map_ + 1, at + positions * lanes, w + slot(sizes, positions, 0, 0, 0)
    return a, b, c, d


@Kernel
def up(
    table: Integers,
    weights: Floats,
    bias: Floats,
    source: Floats,
    field: Floats,
    probability: Floats,
    state: Floats,
    lanes: int,
    key: int,
    parts: int,
) -> None:
    meeting, sizes = cuda.shared.array(MEETING, np.float32), read_sizes(table)
    thread, share = share_of(cuda.blockIdx.x, cuda.threadIdx.x, cuda.blockDim.x, parts)
    index, lane = place(thread, sizes.tiles, lanes)
    tile = tile_at(sizes, index)
    if lane < lanes:
        hand_in(meeting, share, _window_sums(table, sizes, tile, weights, source, lane, lanes, share))
    cuda.syncthreads()
    for k in range(share.part, tile.members if lane < lanes else 0, parts):
        unit = member(tile, k)
        x = add_scaled(same(bias[unit]), ONE, total(meeting, share, k))
        activate(x, unit, lane, lanes, (field, probability, state), key)


@Kernel
def down(
    table: Integers,
    weights: Floats,
    bias: Floats,
    target: Floats,
    field: Floats,
    probability: Floats,
    state: Floats,
    lanes: int,
    key: int,
    parts: int,
) -> None:
    """Four source units in a row gather from the targets that see them, so no two threads write one sum."""
    meeting, sizes = cuda.shared.array(MEETING, np.float32), read_sizes(table)
    thread, share = share_of(cuda.blockIdx.x, cuda.threadIdx.x, cuda.blockDim.x, parts)
    index, lane = place(thread, sizes.source_tiles, lanes)
    depth, y, group = split(index, sizes.source_height, (sizes.source_width + 3) >> 2)
    length, sums = min(sizes.source_width - 4 * group, 4), (ZEROS, ZEROS, ZEROS, ZEROS)
    for copy in range(copies(sizes) if lane < lanes else 0):
        row, column = copy_of(sizes, copy, y, 4 * group)
        sums = _add_seers(sums, table, sizes, (depth, row, column, length), (weights, target), lane, lanes, share)
    hand_in(meeting, share, sums)
    cuda.syncthreads()
    for k in range(share.part, length if lane < lanes else 0, parts):
        unit = source_unit(sizes, depth, y, 4 * group + k)
        x = add_scaled(same(bias[unit]), ONE, total(meeting, share, k))
        activate(x, unit, lane, lanes, (field, probability, state), key)


@Kernel
def mean_field_step(
    table: Integers,
    weights: Floats,
    field: Floats,
    current: Floats,
    out: Floats,
    lanes: int,
    damping: float,
    parts: int,
) -> None:
    meeting, sizes = cuda.shared.array(MEETING, np.float32), read_sizes(table)
    thread, share = share_of(cuda.blockIdx.x, cuda.threadIdx.x, cuda.blockDim.x, parts)
    index, lane = place(thread, sizes.tiles, lanes)
    tile = tile_at(sizes, index)
    if lane < lanes:
        hand_in(meeting, share, _window_sums(table, sizes, tile, weights, current, lane, lanes, share))
    cuda.syncthreads()
    for k in range(share.part, tile.members if lane < lanes else 0, parts):
        at = member(tile, k) * lanes + lane
        x = add_scaled(load(field, at), ONE, total(meeting, share, k))
        store(out, at, add_scaled(add_scaled(ZEROS, damping, load(current, at)), ONE - damping, sigmoids(x)))


@Kernel
def gibbs_sweep(
    table: Integers, weights: Floats, field: Floats, probability: Floats, state: Floats, lanes: int, key: int
) -> None:
    """A block walks through one map, tile by tile, for 16 lanes: nothing else is independent.

    Its threads share out the rows of a tile's window. Then a thread for each lane samples the four
    units in turn, and tells those still to come of each change.
    """
    partial = cuda.shared.array((MOST_PARTS, 4, LANES), np.float32)
    sizes = read_sizes(table)
    strip, map_ = divide(cuda.blockIdx.x, sizes.maps)
    part, quad = divide(cuda.threadIdx.x, _STRIP_QUADS)
    parts, tiles = cuda.blockDim.x // _STRIP_QUADS, sizes.tiles // sizes.maps
    share = Share(part, parts, quad, _STRIP_QUADS)
    for index in range(map_ * tiles, (map_ + 1) * tiles):
        tile = tile_at(sizes, index)
        sums = _window_sums(table, sizes, tile, weights, state, strip * LANES + 4 * quad, lanes, share)
        for k in range(4):
            for j in range(4):
                partial[part, k, 4 * quad + j] = sums[k][j]
        cuda.syncthreads()
        down_by = tile.row - window_rows(table, tile.row)[2]
        across = tile.column - window_columns(table, sizes, tile.column)[2]
        for own in range(cuda.threadIdx.x, LANES, cuda.blockDim.x):
            lane = strip * LANES + own
            for k in range(tile.members):
                at, lateral = (tile.unit + k) * lanes + lane, ZERO
                for other in range(parts):
                    lateral += partial[other, k, own]
                probability[at] = p = sigmoid(field[at] + lateral)
                new = ONE if uniform(key, tile.unit + k, lane) < p else ZERO
                change, state[at] = new - state[at], new
                for later in range(k + 1, tile.members):
                    # On a narrow torus, the later unit may see this one the other way round.
                    for x in range(across + k, sizes.stencil_width, sizes.width):
                        partial[0, later, own] += change * weights[slot(sizes, tile.unit + later, 0, down_by, x)]
        cuda.syncthreads()
