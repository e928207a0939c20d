"""Long sums in parts.

A small model has too few tiles to fill a GPU, and each thread would wait for hundreds of reads in a row.
So several threads of a block each take a part of one tile's sums, and meet in shared memory.
"""

from typing import Any, NamedTuple, TypeAlias

from .compiling import BLOCK, inlined
from .quads import ONE, ZEROS, Quad, add_scaled, divide

Sums: TypeAlias = tuple[Quad, Quad, Quad, Quad]  # for four units

# The shape of the shared memory in which a block's threads meet.
MEETING = 16, BLOCK
MOST_PARTS = 16
ENOUGH_THREADS = 2**16
FEWEST_TERMS = 16


def parts_for(threads: int, terms: int) -> int:
    """Into how many parts to cut sums of that many terms, which would occupy that many threads if left whole."""
    most = max(min(MOST_PARTS, ENOUGH_THREADS // threads, terms // FEWEST_TERMS), 1)
    return 1 << most.bit_length() - 1


class Share(NamedTuple):
    """A thread's share of some sums."""

    part: int
    parts: int
    column: int  # of the shared memory, where the first part is left
    step: int  # from there to the next part's


@inlined
def share_of(block: int, thread: int, threads: int, parts: int) -> tuple[int, Share]:
    """The number that a thread would have if the sums were left whole, and its share of them."""
    step = divide(threads, parts)[0]
    part, column = divide(thread, step)
    return block * step + column, Share(part, parts, column, step)


@inlined
def portion(start: int, stop: int, share: Share) -> tuple[int, int]:
    """A share's stretch of a range, which may be empty."""
    length = divide(stop - start + share.parts - 1, share.parts)[0]
    return start + share.part * length, min(start + (share.part + 1) * length, stop)


@inlined
def hand_in(meeting: Any, share: Share, sums: Sums) -> None:
    own = share.column + share.part * share.step
    for k in range(4):
        for lane in range(4):
            meeting[4 * k + lane, own] = sums[k][lane]


@inlined
def total(meeting: Any, share: Share, k: int) -> Quad:
    """The sum for the k-th unit, once all parts have been handed in."""
    found, row = ZEROS, 4 * k
    for part in range(share.parts):
        at = share.column + part * share.step
        quad = meeting[row, at], meeting[row + 1, at], meeting[row + 2, at], meeting[row + 3, at]
        found = add_scaled(found, ONE, quad)
    return found
