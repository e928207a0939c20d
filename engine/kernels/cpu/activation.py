"""Sigmoids, random numbers and sampling, 16 images at a time.

As everywhere in this package, a kernel works on part `first`…`stop` of its job, so that threads can share it.
"""

import numpy as np

from ...sampling.randomness import LANE_MIX, LANE_STEP, UNIT_MIX, UNIT_STEP
from ..backend import LANES, NO_KEY, Array
from .compiling import inlined, kernel
from .vectors import (
    Compiled,
    lane_numbers,
    less,
    load,
    load_transposed,
    maximum,
    minimum,
    read,
    same_bits,
    store,
    store_tile,
    to_floats,
    write,
    zeros,
)

# σ(−30) is 1e-13: far below any uniform, and far above the denormal numbers that stall processors.
_SATURATED = 30.0
# Adding this rounds a float32 to a whole number, which then stands in its lowest bits.
_ROUNDER = 1.5 * 2**23
_UNIT_STEP, _UNIT_MIX_0, _UNIT_MIX_1 = (np.uint64(word) for word in (UNIT_STEP, *UNIT_MIX))


@inlined
def exp(x: Compiled) -> Compiled:
    """eˣ = 2ⁿ·eʳ with |r| ≤ ½ ln 2 and eʳ from its series: float32 accuracy for |x| ≤ 30."""
    x = minimum(maximum(x, -_SATURATED), _SATURATED)
    rounded = x * 1.4426950408889634 + _ROUNDER
    r = x - (rounded - _ROUNDER) * 0.6931471805599453
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))))
    return same_bits(same_bits(series) + (same_bits(rounded) << 23))


@inlined
def sigmoid(x: Compiled) -> Compiled:
    return 1 / (1 + exp(0 - x))


@inlined
def unit_word(key: int, unit: int) -> Compiled:
    """The first half of `randomness.uniforms`: one word for each unit."""
    word = np.uint64(key) + np.uint64(unit) * _UNIT_STEP
    word = (word ^ word >> np.uint64(30)) * _UNIT_MIX_0
    word = (word ^ word >> np.uint64(27)) * _UNIT_MIX_1
    return word ^ word >> np.uint64(31)


@inlined
def uniform(word: Compiled, lane: int) -> Compiled:
    """The second half: that unit's uniforms from `lane` on."""
    bits = (lane_numbers() + lane) * LANE_STEP + word
    bits = (bits ^ bits >> 17) * LANE_MIX[0] + (word >> np.uint64(32))
    bits = (bits ^ bits >> 11) * LANE_MIX[1]
    bits = (bits ^ bits >> 15) * LANE_MIX[2]
    return to_floats((bits ^ bits >> 14) >> 8) * 2.0**-24


@inlined
def _draw(first: int, stop: int, probability: Array, key: int, out: Array) -> None:
    lanes = out.shape[3]
    for unit in range(first, stop):
        word = unit_word(key, unit)
        for lane in range(0, lanes, LANES):
            at = unit * lanes + lane
            store(out, at, less(uniform(word, lane), load(probability, at)))


@kernel
def sample(first: int, stop: int, probability: Array, key: int, out: Array) -> None:
    if key != NO_KEY:
        _draw(first, stop, probability, key, out)
        return
    for at in range(first * out.shape[3], stop * out.shape[3], LANES):
        store(out, at, less(0.5, load(probability, at)))


@kernel
def activate(first: int, stop: int, bias: Array, field: Array, probability: Array, state: Array, key: int) -> None:
    """Finish units whose `field` holds a product: add the bias, squash, and sample."""
    lanes = field.shape[3]
    for unit in range(first, stop):
        for at in range(unit * lanes, (unit + 1) * lanes, LANES):
            x = load(field, at) + read(bias, unit)
            store(field, at, x)
            store(probability, at, sigmoid(x))
    if key != NO_KEY:
        _draw(first, stop, probability, key, state)


@kernel
def pool(
    first: int, stop: int, size: int, field: Array, probability: Array, state: Array, pooled: Array, key: int
) -> None:
    """A softmax over each block and its "all off" state, for pooling units `first`…`stop`."""
    _, height, width, lanes = field.shape
    for unit in range(first, stop):
        map_, place = divmod(unit, pooled.shape[1] * pooled.shape[2])
        row, column = divmod(place, pooled.shape[2])
        rows = range(map_ * height + row * size, map_ * height + min((row + 1) * size, height))
        columns = range(column * size, min((column + 1) * size, width))
        for lane in range(0, lanes, LANES):
            top = zeros()
            for y in rows:
                for x in columns:
                    top = maximum(top, load(field, (y * width + x) * lanes + lane))
            whole = exp(0 - top)
            for y in rows:
                for x in columns:
                    at = (y * width + x) * lanes + lane
                    share = exp(load(field, at) - top)
                    store(probability, at, share)
                    whole = whole + share
            draw, below = uniform(unit_word(key, unit), lane), zeros()
            for y in rows:
                for x in columns:
                    at = (y * width + x) * lanes + lane
                    share = load(probability, at) / whole
                    store(probability, at, share)
                    if key != NO_KEY:
                        store(state, at, less(draw, below + share) - less(draw, below))
                    below = below + share
            store(pooled, unit * lanes + lane, below)


@kernel
def load_images(first: int, stop: int, images: Array, indices: Array, scale: float, out: Array) -> None:
    """Image rows `first`…`stop` of each lane. A row holds each pixel's maps side by side."""
    _, height, width = images.shape
    maps, padded_height, padded_width, lanes = out.shape
    pad, map_size = (padded_height - height) // 2, padded_height * padded_width * lanes
    for y in range(first, stop):
        line = ((y + pad) * padded_width + pad) * lanes
        if width < LANES:
            for lane in range(lanes):
                for x in range(width):
                    pixel = read(images, (indices[lane] * height + y) * width + x)
                    write(
                        out,
                        line + x % maps * map_size + x // maps * lanes + lane,
                        np.float32(pixel) * np.float32(scale),
                    )
            continue
        for start in range(0, width, LANES):
            x = min(start, width - LANES)  # the last block overlaps the one before
            for lane in range(0, lanes, LANES):
                block = load_transposed(images, y * width + x, indices, lane, height * width, scale)
                if maps == 1:
                    store_tile(out, line + x * lanes + lane, lanes, block)
                    continue
                column, map_ = divmod(x, maps)
                for row in block:
                    store(out, line + map_ * map_size + column * lanes + lane, row)
                    column, map_ = (column, map_ + 1) if map_ + 1 < maps else (column + 1, 0)
