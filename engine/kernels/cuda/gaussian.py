"""The kernels of Gaussian units, and of score matching. `Backend` gives their equations."""

import math
from typing import Any

import numpy as np
from numba import cuda

from ..backend import BETA_1, BETA_2, EPSILON, LARGEST_VARIANCE_STEP, NO_KEY
from . import SIMULATED
from .activation import uniform
from .compiling import Floats, Kernel, inlined
from .layout import split
from .learning import TEAM, TEAMS_ROW, team_sum
from .quads import HALF, ONE, ZERO, divide

if SIMULATED:
    from math import sin
else:
    # As good as float32 for angles up to π. The full sine takes float64 and a stack, for the sake of huge ones.
    from numba.cuda.libdevice import fast_sinf as sin  # type: ignore[no-redef]

_PI, _TWO, _LARGEST_STEP, _EPSILON = map(np.float32, (np.pi, 2, LARGEST_VARIANCE_STEP, EPSILON))
_FIRST_RATE, _SECOND_RATE = map(np.float32, (1 - BETA_1, 1 - BETA_2))


@inlined
def _noise(variance: float, key: int, unit: int, lane: int) -> Any:
    """√variance times one entry of `randomness.normals`."""
    length = math.sqrt(-_TWO * variance * math.log(ONE - uniform(key, unit, lane)))
    return length * sin(_PI * (uniform(key ^ 1, unit, lane) - HALF))


@Kernel
def add_noise(source: Floats, variance: Floats, out: Floats, size: int, lanes: int, key: int) -> None:
    at = cuda.grid(1)
    if at < size:
        unit, lane = divide(at, lanes)
        out[at] = source[at] + _noise(variance[unit], key, unit, lane)


@Kernel
def finish(variance: Floats, field: Floats, mean: Floats, state: Floats, size: int, lanes: int, key: int) -> None:
    at = cuda.grid(1)
    if at < size:
        unit, lane = divide(at, lanes)
        mean[at] = middle = variance[unit] * field[at]
        if key != NO_KEY:
            state[at] = middle + _noise(variance[unit], key, unit, lane)


@Kernel
def statistics(
    data: Floats,
    fantasy: Floats,
    offset: Floats,
    variance: Floats,
    pair: Floats,
    bias_change: Floats,
    variance_change: Floats,
    units: int,
    lanes: int,
    count: int,
) -> None:
    """A team for each unit."""
    partial = cuda.shared.array((2, TEAMS_ROW), np.float32)
    thread, unit, rank = cuda.threadIdx.x, cuda.grid(1) // TEAM, cuda.threadIdx.x % TEAM
    sums = squares = ZERO
    for lane in range(rank, lanes if unit < units else 0, TEAM):
        at, to = unit * lanes + lane, 2 * unit * lanes + lane
        x, y = (data[at] - offset[unit], fantasy[at] - offset[unit]) if lane < count else (ZERO, ZERO)
        pair[to], pair[to + lanes] = x / variance[unit], y / variance[unit]
        sums, squares = sums + (x - y), squares + (x - y) * (x + y)
    partial[0, thread], partial[1, thread] = sums, squares
    cuda.syncthreads()
    if unit < units and rank == 0:
        divisor = np.float32(count) * variance[unit]
        bias_change[unit] = team_sum(partial, 0, thread) / divisor
        variance_change[unit] = HALF * team_sum(partial, 1, thread) / divisor


@Kernel
def step_variance(
    variance: Floats, change: Floats, offset: Floats, bias: Floats, units: int, rate: float, least: float
) -> None:
    unit = cuda.grid(1)
    if unit < units:
        old, share = variance[unit], min(max(rate * change[unit], -_LARGEST_STEP), _LARGEST_STEP)
        variance[unit] = new = max(old * (ONE + share), min(old, least))
        bias[unit] += offset[unit] * (old - new) / (old * new)


@Kernel
def through_blocks(
    probability: Floats, error: Floats, maps: int, height: int, width: int, lanes: int, size: int
) -> None:
    """A thread for each lane of each block."""
    block, lane = divide(cuda.grid(1), lanes)
    map_, row, column = split(block, (height + size - 1) // size, (width + size - 1) // size)
    if map_ >= maps:
        return
    top, bottom = map_ * height + row * size, map_ * height + min(row * size + size, height)
    left, right = column * size, min(column * size + size, width)
    mean = ZERO
    for y in range(top, bottom):
        for x in range(left, right):
            at = (y * width + x) * lanes + lane
            mean += probability[at] * error[at]
    for y in range(top, bottom):
        for x in range(left, right):
            at = (y * width + x) * lanes + lane
            error[at] = probability[at] * (error[at] - mean)


@Kernel
def adamw(
    values: Floats,
    gradient: Floats,
    first: Floats,
    second: Floats,
    size: int,
    first_scale: float,
    second_scale: float,
    rate: float,
    decay: float,
) -> None:
    """The scales make up for moments that started at zero."""
    at = cuda.grid(1)
    if at < size:
        first[at] = mean = first[at] + _FIRST_RATE * (gradient[at] - first[at])
        second[at] = square = second[at] + _SECOND_RATE * (gradient[at] * gradient[at] - second[at])
        direction = first_scale * mean / (math.sqrt(second_scale * square) + _EPSILON)
        values[at] -= rate * (direction + decay * values[at])
