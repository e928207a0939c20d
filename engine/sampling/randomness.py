"""Counter-based random numbers: each is a hash of seed, update, purpose, unit and image.

Nothing is consumed, so a run does not depend on pauses, threads or open views, and every back end
draws the same uniforms.
"""

from enum import IntEnum
from functools import lru_cache

import numpy as np

# SplitMix64 (Steele, Lea and Flood 2014) spreads a key over the units ...
UNIT_STEP = 0x9E3779B97F4A7C15
UNIT_MIX = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
# ... and a 32-bit hash, which vectorises, over a unit's images. The constants are Wellons's triple32.
LANE_STEP = 0x9E3779B9
LANE_MIX = (0xED5AD4BB, 0xAC4C1B51, 0x31848BAB)

_WORD = 2**64 - 1


class Purpose(IntEnum):
    """What a draw is for. Saved runs continue with these numbers, so they never change."""

    WEIGHTS = 0
    ORDER = 1
    BATCH = 2
    DATA_HIDDEN = 3
    FANTASY_VISIBLE = 4
    FANTASY_HIDDEN = 5
    NOISE = 6
    SAMPLING = 7
    EVALUATION = 8
    VIEW = 9


def key(*counters: int) -> int:
    """Hash counters, or a key and further counters, into the 63-bit key of one array of uniforms."""
    return _word(counters) >> 1


@lru_cache(maxsize=64)  # the keys of one update begin with the same counters
def _word(counters: tuple[int, ...]) -> int:
    if not counters:
        return 0
    word = (_word(counters[:-1]) + (int(counters[-1]) + 1) * UNIT_STEP) & _WORD
    word = ((word ^ word >> 30) * UNIT_MIX[0]) & _WORD
    word = ((word ^ word >> 27) * UNIT_MIX[1]) & _WORD
    return word ^ word >> 31


def uniforms(key: int, shape: tuple[int, ...]) -> np.ndarray:
    """The uniforms in [0, 1) of `key`, for a batch of `shape`: units first, images last."""
    units = np.arange(np.prod(shape[:-1]), dtype=np.uint64)[:, None]
    word = np.uint64(key) + units * np.uint64(UNIT_STEP)
    word = (word ^ word >> 30) * np.uint64(UNIT_MIX[0])
    word = (word ^ word >> 27) * np.uint64(UNIT_MIX[1])
    word ^= word >> 31
    bits = word.astype(np.uint32) + np.arange(shape[-1], dtype=np.uint32) * np.uint32(LANE_STEP)
    bits = (bits ^ bits >> 17) * np.uint32(LANE_MIX[0]) + (word >> 32).astype(np.uint32)
    bits = (bits ^ bits >> 11) * np.uint32(LANE_MIX[1])
    bits = (bits ^ bits >> 15) * np.uint32(LANE_MIX[2])
    bits ^= bits >> 14
    return ((bits >> 8).astype(np.float32) * np.float32(2**-24)).reshape(shape)


def normals(key: int, shape: tuple[int, ...]) -> np.ndarray:
    """The standard normal numbers of `key`, each from two uniforms by the method of Box and Muller (1958)."""
    for_length, for_angle = uniforms(key, shape), uniforms(key ^ 1, shape)
    return np.sqrt(-2 * np.log1p(-for_length)) * np.sin(np.float32(np.pi) * (for_angle - np.float32(0.5)))
