"""Kernels that treat each unit by itself: loading, sampling, pooling and clamping."""

import math
from typing import Any

import numpy as np
from numba import cuda

from ...sampling.randomness import LANE_MIX, LANE_STEP, UNIT_MIX, UNIT_STEP
from ..backend import CLAMPED_FIELD, NO_KEY
from .compiling import Bytes, Floats, Integers, Kernel, exact, inlined
from .layout import split
from .quads import HALF, ONE, ZERO, ZEROS, Quad, add_scaled, divide, load, place, same, store

_UNIT_STEP, _UNIT_MIX_0, _UNIT_MIX_1 = (np.uint64(word) for word in (UNIT_STEP, *UNIT_MIX))
_LANE_STEP, _LANE_MIX_0, _LANE_MIX_1, _LANE_MIX_2 = (np.uint32(word) for word in (LANE_STEP, *LANE_MIX))
_CLAMPED, _BYTE, _LAST_BIT = np.float32(CLAMPED_FIELD), np.float32(1 / 255), np.float32(2**-24)


@exact
def uniform(key: int, unit: int, lane: int) -> Any:
    """One entry of `randomness.uniforms`."""
    word = np.uint64(key) + np.uint64(unit) * _UNIT_STEP
    word = (word ^ word >> np.uint64(30)) * _UNIT_MIX_0
    word = (word ^ word >> np.uint64(27)) * _UNIT_MIX_1
    word ^= word >> np.uint64(31)
    bits = np.uint32(np.uint32(word) + np.uint32(lane) * _LANE_STEP)
    bits = np.uint32((bits ^ bits >> np.uint32(17)) * _LANE_MIX_0 + (word >> np.uint64(32)))
    bits = np.uint32((bits ^ bits >> np.uint32(11)) * _LANE_MIX_1)
    bits = np.uint32((bits ^ bits >> np.uint32(15)) * _LANE_MIX_2)
    return np.float32(np.uint32((bits ^ bits >> np.uint32(14)) >> np.uint32(8))) * _LAST_BIT


@exact
def sigmoid(x: float) -> Any:
    return ONE / (ONE + math.exp(-x))


@inlined
def sigmoids(x: Quad) -> Quad:
    return sigmoid(x[0]), sigmoid(x[1]), sigmoid(x[2]), sigmoid(x[3])


@inlined
def _below(u: Quad, p: Quad) -> Quad:
    return np.float32(u[0] < p[0]), np.float32(u[1] < p[1]), np.float32(u[2] < p[2]), np.float32(u[3] < p[3])


@inlined
def _uniforms(key: int, unit: int, lane: int) -> Quad:
    a, b = uniform(key, unit, lane), uniform(key, unit, lane + 1)
    return a, b, uniform(key, unit, lane + 2), uniform(key, unit, lane + 3)


@inlined
def activate(x: Quad, unit: int, lane: int, lanes: int, units: tuple[Floats, Floats, Floats], key: int) -> None:
    """Store a quad's field, its probability and a sample, while the field is still in registers."""
    field, probability, state = units
    at, p = unit * lanes + lane, sigmoids(x)
    store(field, at, x)
    store(probability, at, p)
    if key != NO_KEY:
        store(state, at, _below(_uniforms(key, unit, lane), p))


@Kernel
def sample(probability: Floats, out: Floats, units: int, lanes: int, key: int) -> None:
    unit, lane = place(cuda.grid(1), units, lanes)
    if lane < lanes:
        draws = same(HALF) if key == NO_KEY else _uniforms(key, unit, lane)
        store(out, unit * lanes + lane, _below(draws, load(probability, unit * lanes + lane)))


@inlined
def _gather(
    thread: int, images: Any, scale: float, indices: Integers, out: Floats, shape: tuple[int, ...], pad: int
) -> None:
    height, width, maps, lanes = shape
    pixels = height * width * maps
    pixel, lane = place(thread, pixels, lanes)
    if lane < lanes:
        grey = (
            np.float32(images[np.int64(indices[lane]) * pixels + pixel]),
            np.float32(images[np.int64(indices[lane + 1]) * pixels + pixel]),
            np.float32(images[np.int64(indices[lane + 2]) * pixels + pixel]),
            np.float32(images[np.int64(indices[lane + 3]) * pixels + pixel]),
        )
        y, x, map_ = split(pixel, width, maps)
        unit = (map_ * (height + 2 * pad) + y + pad) * (width + 2 * pad) + x + pad
        store(out, unit * lanes + lane, add_scaled(ZEROS, scale, grey))


@Kernel
def load_bytes(
    images: Bytes, indices: Integers, out: Floats, height: int, width: int, maps: int, lanes: int, pad: int
) -> None:
    _gather(cuda.grid(1), images, _BYTE, indices, out, (height, width, maps, lanes), pad)


@Kernel
def load_floats(
    images: Floats, indices: Integers, out: Floats, height: int, width: int, maps: int, lanes: int, pad: int
) -> None:
    _gather(cuda.grid(1), images, ONE, indices, out, (height, width, maps, lanes), pad)


@Kernel
def pool(
    field: Floats,
    probability: Floats,
    state: Floats,
    pooled: Floats,
    maps: int,
    height: int,
    width: int,
    lanes: int,
    size: int,
    key: int,
) -> None:
    """A thread for each lane of each block."""
    block, lane = divide(cuda.grid(1), lanes)
    map_, row, column = split(block, (height + size - 1) // size, (width + size - 1) // size)
    if map_ >= maps:
        return
    top, bottom = map_ * height + row * size, map_ * height + min(row * size + size, height)
    left, right = column * size, min(column * size + size, width)
    peak = ZERO  # the field of "all off"; with the largest one taken out, nothing overflows
    for y in range(top, bottom):
        for x in range(left, right):
            peak = max(peak, field[(y * width + x) * lanes + lane])
    total = np.float32(math.exp(-peak))
    for y in range(top, bottom):
        for x in range(left, right):
            total += math.exp(field[(y * width + x) * lanes + lane] - peak)
    draw, reached = uniform(key, block, lane), ZERO
    for y in range(top, bottom):
        for x in range(left, right):
            at = (y * width + x) * lanes + lane
            probability[at] = share = math.exp(field[at] - peak) / total
            if key != NO_KEY:
                state[at] = ONE if reached <= draw < reached + share else ZERO
            reached += share
    pooled[block * lanes + lane] = reached


@Kernel
def clamp(held: Floats, values: Floats, field: Floats, probability: Floats, state: Floats, size: int) -> None:
    at = cuda.grid(1)
    if at < size and held[at] != ZERO:
        field[at] = _CLAMPED if values[at] > HALF else -_CLAMPED
        probability[at] = state[at] = values[at]
