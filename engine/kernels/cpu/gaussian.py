"""The kernels of Gaussian units, and of score matching. `Backend` gives their equations."""

import math

import numpy as np

from ..backend import LANES, LARGEST_VARIANCE_STEP, NO_KEY, Array
from .activation import uniform, unit_word
from .compiling import inlined, kernel
from .learning import counted_lanes
from .vectors import Compiled, load, read, same_bits, square_root, store, to_floats, total, write, zeros

_BITS_OF_ONE, _BITS_OF_ROOT_HALF = 0x3F800000, 0x3F3504F3


@inlined
def _logarithm(x: Compiled) -> Compiled:
    """ln x = n·ln 2 + ln m with √½ ≤ m < √2, and ln m from the series of 2·artanh((m − 1) / (m + 1))."""
    exponent = (same_bits(x) + (_BITS_OF_ONE - _BITS_OF_ROOT_HALF)) >> 23
    m = same_bits(same_bits(x) - (exponent << 23) + _BITS_OF_ONE)
    s = (m - 1) / (m + 1)
    q = s * s
    return (to_floats(exponent) - 127) * math.log(2) + s * (2 + q * (2 / 3 + q * (2 / 5 + q * (2 / 7))))


@inlined
def _sine(x: Compiled) -> Compiled:
    """sin x from its series: float32 accuracy for |x| ≤ π/2."""
    q = x * x
    return x * (1 + q * (-1 / 6 + q * (1 / 120 + q * (-1 / 5040 + q * (1 / 362880 + q * (-1 / 39916800))))))


@inlined
def _add_noise(first: int, stop: int, source: Array, variance: Array, key: int, out: Array) -> None:
    """The noise is that of `randomness.normals`."""
    lanes = out.shape[3]
    for unit in range(first, stop):
        for_length, for_angle = unit_word(key, unit), unit_word(key ^ 1, unit)
        factor = np.float32(-2) * read(variance, unit)
        for lane in range(0, lanes, LANES):
            length = square_root(_logarithm(1 - uniform(for_length, lane)) * factor)
            noise = length * _sine((uniform(for_angle, lane) - 0.5) * math.pi)
            store(out, unit * lanes + lane, load(source, unit * lanes + lane) + noise)


@kernel
def add_noise(first: int, stop: int, source: Array, variance: Array, key: int, out: Array) -> None:
    _add_noise(first, stop, source, variance, key, out)


@kernel
def gaussian(first: int, stop: int, variance: Array, field: Array, mean: Array, state: Array, key: int) -> None:
    lanes = field.shape[3]
    for unit in range(first, stop):
        for at in range(unit * lanes, (unit + 1) * lanes, LANES):
            store(mean, at, load(field, at) * read(variance, unit))
        if key != NO_KEY:
            _add_noise(unit, unit + 1, mean, variance, key, state)


@kernel
def gaussian_statistics(
    first: int,
    stop: int,
    data: Array,
    fantasy: Array,
    count: int,
    offset: Array,
    variance: Array,
    pair: Array,
    bias_change: Array,
    variance_change: Array,
) -> None:
    lanes = data.shape[3]
    for unit in range(first, stop):
        precision = np.float32(1) / read(variance, unit)
        sums = squares = zeros()
        for lane in range(0, lanes, LANES):
            at, to, counted = unit * lanes + lane, 2 * unit * lanes + lane, counted_lanes(lane, count)
            x, y = (load(data, at) - read(offset, unit)) * counted, (load(fantasy, at) - read(offset, unit)) * counted
            store(pair, to, x * precision)
            store(pair, to + lanes, y * precision)
            sums, squares = sums + (x - y), squares + (x - y) * (x + y)
        write(bias_change, unit, total(sums) * precision / count)
        write(variance_change, unit, total(squares) * precision / (2 * count))


@kernel
def step_variance(variance: Array, change: Array, offset: Array, rate: float, least: float, bias: Array) -> None:
    for unit in range(variance.size):
        old, share = (
            read(variance, unit),
            min(max(rate * read(change, unit), -LARGEST_VARIANCE_STEP), LARGEST_VARIANCE_STEP),
        )
        new = np.float32(max(old * (1 + share), min(old, least)))
        write(variance, unit, new)
        write(bias, unit, read(bias, unit) + read(offset, unit) * (old - new) / (old * new))


@kernel
def through_blocks(first: int, stop: int, size: int, probability: Array, error: Array) -> None:
    """Maps `first`…`stop`."""
    _, height, width, lanes = error.shape
    for map_ in range(first, stop):
        for top in range(0, height, size):
            rows = range(map_ * height + top, map_ * height + min(top + size, height))
            for left in range(0, width, size):
                columns = range(left, min(left + size, width))
                for lane in range(0, lanes, LANES):
                    mean = zeros()
                    for y in rows:
                        for x in columns:
                            at = (y * width + x) * lanes + lane
                            mean = mean + load(probability, at) * load(error, at)
                    for y in rows:
                        for x in columns:
                            at = (y * width + x) * lanes + lane
                            store(error, at, load(probability, at) * (load(error, at) - mean))
