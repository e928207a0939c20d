"""Kernels of the learning rule.

A long sum is dealt out to a *team* of threads, which read neighbouring addresses and meet in shared
memory. There are no atomic additions, so the order of each sum is fixed and a run repeats exactly.
"""

from typing import Any

import numpy as np
from numba import cuda

from .compiling import BLOCK, Floats, Integers, Kernel, inlined
from .layout import (
    Sizes,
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
from .quads import ONE, ZERO, ZEROS, Quad, add_dot, add_scaled, divide, first, load, place, same, store

# Eight quads are one line of the cache.
TEAM = 8
# Rows of this odd length start in different banks of shared memory.
TEAMS_ROW = BLOCK + 1


@inlined
def team_sum(partial: Any, row: int, thread: int) -> Any:
    total, leader = ZERO, thread - thread % TEAM
    for k in range(TEAM):
        total += partial[row, leader + k]
    return total


@Kernel
def average(
    data: Floats,
    fantasy: Floats,
    difference: Floats,
    running_mean: Floats,
    units: int,
    lanes: int,
    count: int,
    rate: float,
    target: float,
    strength: float,
) -> None:
    """A team for each unit."""
    partial = cuda.shared.array((2, TEAMS_ROW), np.float32)
    thread, unit, rank = cuda.threadIdx.x, cuda.grid(1) // TEAM, cuda.threadIdx.x % TEAM
    data_sum = fantasy_sum = ZERO
    if unit < units:
        for lane in range(4 * rank, count, 4 * TEAM):
            counted = first(count - lane, same(ONE))
            data_sum = add_dot(data_sum, counted, load(data, unit * lanes + lane))
            fantasy_sum = add_dot(fantasy_sum, counted, load(fantasy, unit * lanes + lane))
    partial[0, thread], partial[1, thread] = data_sum, fantasy_sum
    cuda.syncthreads()
    if unit < units and rank == 0:
        mean = team_sum(partial, 0, thread) / np.float32(count)
        difference[unit] = mean - team_sum(partial, 1, thread) / np.float32(count) + strength * (target - mean)
        running_mean[unit] += rate * (mean - running_mean[unit])


@Kernel
def sum_for_curves(batch: Floats, other: Floats, out: Floats, units: int, lanes: int, count: int, squared: int) -> None:
    """A team for each unit sums its lanes, or else the squares of their differences from `other`."""
    partial = cuda.shared.array((1, TEAMS_ROW), np.float32)
    thread, unit, rank = cuda.threadIdx.x, cuda.grid(1) // TEAM, cuda.threadIdx.x % TEAM
    total = ZERO
    for lane in range(rank, count if unit < units else 0, TEAM):
        at = unit * lanes + lane
        total += (batch[at] - other[at]) * (batch[at] - other[at]) if squared else batch[at]
    partial[0, thread] = total
    cuda.syncthreads()
    if unit < units and rank == 0:
        out[unit] = team_sum(partial, 0, thread)


@Kernel
def centre(
    data: Floats, fantasy: Floats, offset: Floats, out: Floats, units: int, lanes: int, count: int, sign: float
) -> None:
    unit, lane = place(cuda.grid(1), units, lanes)
    if lane < lanes:
        at, to, mean = unit * lanes + lane, 2 * unit * lanes + lane, offset[unit]
        store(out, to, first(count - lane, add_scaled(same(-mean), ONE, load(data, at))))
        store(out, to + lanes, first(count - lane, add_scaled(same(-sign * mean), sign, load(fantasy, at))))


@inlined
def _is_connection(table: Integers, sizes: Sizes, row: int, column: int, down_by: int, across: int) -> bool:
    """`Windows.mask`, for one slot of the unit at (row, column)."""
    top, bottom, y_origin = window_rows(table, row)
    left, right, x_origin = window_columns(table, sizes, column)
    y, x = y_origin + down_by, x_origin + across
    return top <= y < bottom and left <= x < right and not (sizes.lateral != 0 and y == row and x == column)


@inlined
def _add_dots(totals: Quad, target: Quad, sources: tuple[Quad, Quad, Quad, Quad]) -> Quad:
    a, b = add_dot(totals[0], target, sources[0]), add_dot(totals[1], target, sources[1])
    return a, b, add_dot(totals[2], target, sources[2]), add_dot(totals[3], target, sources[3])


@inlined
def _readable(sizes: Sizes, x: int) -> int:
    """The source's column for a slot. One that is no connection gets any column, and its sum is dropped."""
    return min(max(wrapped(x, sizes.source_width), 0), sizes.source_width - 1)


@Kernel
def gradient(table: Integers, source: Floats, target: Floats, out: Floats, lanes: int, scale: float) -> None:
    """A team for each four slots in a stencil row of a tile: eight quads feed 64 multiply-adds.

    Each of the sixteen sums takes its lanes in the same order, which keeps laterals exactly symmetric.
    """
    partial = cuda.shared.array((16, TEAMS_ROW), np.float32)
    sizes, thread, rank = read_sizes(table), cuda.threadIdx.x, cuda.threadIdx.x % TEAM
    line, down_by, group = split(cuda.grid(1) // TEAM, sizes.stencil_height, (sizes.stencil_width + 3) >> 2)
    index, depth = divide(line, sizes.depth)
    tile = tile_at(sizes, min(index, sizes.tiles - 1))
    top, bottom, y_origin = window_rows(table, tile.row)
    y, x = y_origin + down_by, window_columns(table, sizes, tile.column)[2] + 4 * group
    working = index < sizes.tiles and top <= y < bottom
    a = b = c = d = ZEROS
    if working:
        start = source_unit(sizes, tile.source_map + depth, wrapped(y, sizes.source_height), 0)
        s0, s1 = start + _readable(sizes, x), start + _readable(sizes, x + 1)
        s2, s3 = start + _readable(sizes, x + 2), start + _readable(sizes, x + 3)
        lane = 4 * rank
        while lane < lanes:
            sources = (
                load(source, s0 * lanes + lane),
                load(source, s1 * lanes + lane),
                load(source, s2 * lanes + lane),
                load(source, s3 * lanes + lane),
            )
            a = _add_dots(a, load(target, member(tile, 0) * lanes + lane), sources)
            b = _add_dots(b, load(target, member(tile, 1) * lanes + lane), sources)
            c = _add_dots(c, load(target, member(tile, 2) * lanes + lane), sources)
            d = _add_dots(d, load(target, member(tile, 3) * lanes + lane), sources)
            lane += 4 * TEAM
    for j in range(4):
        partial[j, thread], partial[4 + j, thread] = a[j], b[j]
        partial[8 + j, thread], partial[12 + j, thread] = c[j], d[j]
    cuda.syncthreads()
    for which in range(rank, 16, TEAM):
        k, across = which >> 2, 4 * group + (which & 3)
        column = tile.column + k * sizes.lateral
        if working and k < tile.members and _is_connection(table, sizes, tile.row, column, down_by, across):
            out[slot(sizes, member(tile, k), depth, down_by, across)] = scale * team_sum(partial, which, thread)


@Kernel
def clear_outside(table: Integers, weights: Floats, size: int) -> None:
    """Zero the slots that are no connections."""
    sizes, at = read_sizes(table), cuda.grid(1)
    if at < size:
        stencil, down_by, across = split(at, sizes.stencil_height, sizes.stencil_width)
        _, row, column = split(divide(stencil, sizes.depth)[0], sizes.height, sizes.width)
        if not _is_connection(table, sizes, row, column, down_by, across):
            weights[at] = ZERO


@inlined
def _share_of_target(table: Integers, sizes: Sizes, change: Floats, offset: Floats, unit: int, rank: int) -> Any:
    """One thread's share of (ΔWᵀ·offset)[unit]."""
    map_, row, column = split(unit, sizes.height, sizes.width)
    top, bottom, y_origin = window_rows(table, row)
    left, right, x_origin = window_columns(table, sizes, column)
    total = ZERO
    for term in range(rank, sizes.depth * (bottom - top) * (right - left), TEAM):
        depth, y, x = split(term, bottom - top, right - left)
        weight = change[slot(sizes, unit, depth, top + y - y_origin, left + x - x_origin)]
        y, x = wrapped(top + y, sizes.source_height), wrapped(left + x, sizes.source_width)
        total += weight * offset[source_unit(sizes, map_ * sizes.lateral + depth, y, x)]
    return total


@inlined
def _share_of_source(table: Integers, sizes: Sizes, change: Floats, offset: Floats, unit: int, rank: int) -> Any:
    """One thread's share of (ΔW·offset)[unit]."""
    depth, own_y, own_x = split(unit, sizes.source_height, sizes.source_width)
    total = ZERO
    for copy in range(copies(sizes)):
        y, x = copy_of(sizes, copy, own_y, own_x)
        top, bottom = rows_that_see(table, sizes, y)
        left, right = columns_that_see(table, sizes, x)
        for term in range(rank, sizes.maps * (bottom - top) * (right - left), TEAM):
            map_, row, column = split(term, bottom - top, right - left)
            down_by, across = y - window_rows(table, top + row)[2], x - window_columns(table, sizes, left + column)[2]
            other = target_unit(sizes, map_, top + row, left + column)
            total += change[slot(sizes, other, depth, down_by, across)] * offset[other]
    return total


@Kernel
def recentre(
    table: Integers,
    change: Floats,
    source_offset: Floats,
    target_offset: Floats,
    source_change: Floats,
    target_change: Floats,
    targets: int,
    sources: int,
) -> None:
    """A team for each target unit, and then one for each of `sources` source units."""
    partial = cuda.shared.array((1, TEAMS_ROW), np.float32)
    sizes = read_sizes(table)
    thread, unit, rank = cuda.threadIdx.x, cuda.grid(1) // TEAM, cuda.threadIdx.x % TEAM
    if unit < targets:
        partial[0, thread] = _share_of_target(table, sizes, change, source_offset, unit, rank)
    elif unit < targets + sources:
        partial[0, thread] = _share_of_source(table, sizes, change, target_offset, unit - targets, rank)
    cuda.syncthreads()
    if rank == 0 and unit < targets:
        target_change[unit] -= team_sum(partial, 0, thread)
    elif rank == 0 and unit < targets + sources:
        source_change[unit - targets] -= team_sum(partial, 0, thread)


@Kernel
def tie(array: Floats, positions: int, entries: int, width: int) -> None:
    """`array` is (maps, positions, entries). A block takes `width` entries of a map, and shares out the positions."""
    partial = cuda.shared.array(BLOCK, np.float32)
    map_, strip = divide(cuda.blockIdx.x, (entries + width - 1) // width)
    part, own = divide(cuda.threadIdx.x, width)
    parts, entry = cuda.blockDim.x // width, strip * width + own
    stop, start = positions if entry < entries else 0, map_ * positions * entries + entry
    total = ZERO
    for position in range(part, stop, parts):
        total += array[start + position * entries]
    partial[cuda.threadIdx.x] = total
    cuda.syncthreads()
    total = ZERO
    for other in range(parts):
        total += partial[other * width + own]
    for position in range(part, stop, parts):
        array[start + position * entries] = total / np.float32(positions)


@Kernel
def step(values: Floats, change: Floats, size: int, rate: float, decay: float) -> None:
    at = cuda.grid(1)
    if at < size:
        values[at] += rate * (change[at] - decay * values[at])


@Kernel
def step_with_momentum(
    values: Floats, change: Floats, velocity: Floats, size: int, rate: float, momentum: float, decay: float
) -> None:
    at = cuda.grid(1)
    if at < size:
        velocity[at] = direction = momentum * velocity[at] + (change[at] - decay * values[at])
        values[at] += rate * direction
