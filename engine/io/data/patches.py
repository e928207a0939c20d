"""Square patches of photographs of any size, cut so that training and test patches never overlap."""

import math
from dataclasses import dataclass

import numpy as np

from ...errors import LabError
from ...sampling.randomness import key, uniforms
from .collection import TEST_SHARE, shuffled, split

# A patch of a camera's many megapixels holds blur and grain, and hardly ever an edge.
LONGEST_SIDE = 1024
_VALUES = 10_000_000  # in all patches together
_FEWEST, _MOST = 200, 60_000
_ENOUGH_TO_HOLD_OUT = 10  # pictures


def shrinking(size: tuple[int, ...], side: int) -> int:
    """The whole factor that brings a picture within `LONGEST_SIDE`, as far as it leaves room for two patches."""
    return max(1, min(math.ceil(max(size) / LONGEST_SIDE), min(size) // (2 * side)))


@dataclass(frozen=True)
class Places:
    """Where the patches of a block of pictures lie. Each array has an entry for each patch."""

    side: int
    pictures: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    in_strip: np.ndarray  # whether it is from the part of its picture that is held out

    def cut(self, block: np.ndarray) -> np.ndarray:
        if not len(self.pictures):
            return np.empty((0, self.side, self.side, *block.shape[3:]), block.dtype)
        windows = np.lib.stride_tricks.sliding_window_view(block, (self.side, self.side), axis=(1, 2))
        patches = windows[self.pictures, self.rows, self.columns]
        return np.ascontiguousarray(np.moveaxis(patches, (-2, -1), (1, 2)))


class Cutter:
    """Places the patches of that many pictures, block after block, with as many in each picture.

    Of a few pictures that come without a test part, a strip of each is held out. Of many, whole ones are.
    """

    def __init__(self, side: int, colour: bool, pictures: int, has_test_part: bool, seed: int) -> None:
        total = min(max(_VALUES // (side**2 * (3 if colour else 1)), _FEWEST), _MOST)
        self._side, self._each, self._seed = side, math.ceil(total / pictures), seed
        self._has_strips = pictures < _ENOUGH_TO_HOLD_OUT and not has_test_part
        self._blocks = 0

    def places(self, count: int, height: int, width: int) -> Places:
        """In the next block, of that many pictures of one size. Those that are smaller than a patch have none."""
        self._blocks += 1
        regions = self._regions(height, width)
        found = [self._spread(count, *region, key(self._blocks, place)) for place, region in enumerate(regions)]
        in_strip = np.repeat([False, True][: len(found)], [len(pictures) for pictures, _, _ in found])
        pictures, rows, columns = (np.concatenate(values) for values in zip(*found, strict=True))
        return Places(self._side, pictures, rows, columns, in_strip)

    def _regions(self, height: int, width: int) -> list[tuple[range, range, int]]:
        """The rows and columns of a picture, or of its bulk and its strip, and the patches to take there."""
        length = max(height, width)
        if not self._has_strips or length < 2 * self._side:
            return [(range(height), range(width), self._each)]
        thickness, held_out = max(self._side, round(TEST_SHARE * length)), math.ceil(TEST_SHARE * self._each)
        bulk, strip = range(length - thickness), range(length - thickness, length)
        if uniforms(key(self._seed, self._blocks), (1, 1))[0, 0] < 0.5:
            bulk, strip = range(thickness, length), range(thickness)
        parts = (bulk, self._each - held_out), (strip, held_out)
        return [(lines, range(width), n) if height > width else (range(height), lines, n) for lines, n in parts]

    def _spread(self, count: int, rows: range, columns: range, most: int, draw: int) -> tuple[np.ndarray, ...]:
        """Different places all over that region of each picture: one from each of `most` equal runs of places."""
        down, across = (max(len(lines) - self._side + 1, 0) for lines in (rows, columns))
        if not (each := min(most, down * across)):
            return (np.empty(0, np.int64),) * 3
        starts = np.arange(each + 1, dtype=np.int64) * (down * across) // each
        offsets = uniforms(draw, (count, each)).astype(np.float64) * np.diff(starts)
        row, column = np.divmod((starts[:-1] + offsets.astype(np.int64)).ravel(), across)
        return np.arange(count).repeat(each), rows.start + row, columns.start + column


def held_out(pictures: np.ndarray, in_strip: np.ndarray, seed: int, name: str) -> np.ndarray:
    """Which patches are the test part: those of the strips, or without any those of a tenth of the `pictures`."""
    if in_strip.any():
        return in_strip
    numbers, places = np.unique(pictures, return_inverse=True)
    if len(numbers) == 1:
        raise LabError(f"{name} has no room for a training and a test patch side by side: take smaller patches.")
    return split(len(numbers), seed)[places]


def mixed(is_test: np.ndarray) -> np.ndarray:
    """An order with the training part first, in which any first few of a part come from all over the pictures."""
    order = shuffled(len(is_test), 0)
    return order[np.argsort(is_test[order], kind="stable")]
