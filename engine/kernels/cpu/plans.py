"""How the CPU goes about the products of some windows: on BLAS or with which tiles, and in how many parts."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...model.geometry import LATERAL_GROUP, Windows
from ..backend import LANES


class Tiles(NamedTuple):
    """The size of tile that suits a kind of processor.

    It fills half the registers: enough sums to hide the latency of a multiply-add, and room for the operands.
    """

    floats: int
    gradient_lanes: int


WIDE = Tiles(256, 16)  # AVX-512
MEDIUM = Tiles(64, 8)  # AVX and NEON
NARROW = Tiles(32, 4)  # 16 registers of four floats, which is all that WebAssembly can count on

_FULL_TILE = 4
# BLAS copies the weights for each product, which a small batch does not repay. So the stencil kernels serve
# a matrix too, if its units fill their tiles and the source batch stays in the cache.
_CACHED_FLOATS = 2**17


class KernelPlan(NamedTuple):
    """The choice of kernels and tiles for one set of windows, at one batch size."""

    suits_blas: bool
    bands: int  # the target's rows, once for each tile's worth of maps
    # The kernels' first arguments: the cost in multiply-adds, the tilings, and the tables of the windows.
    product: tuple[int, object, np.ndarray, np.ndarray]
    gradient: tuple[int, object, object, np.ndarray, np.ndarray]


def kernel_plan(tiles: Tiles, tiling: Callable[[int, int, bool], object], windows: Windows, lanes: int) -> KernelPlan:
    maps, height, width = windows.target
    if windows.lateral:
        # The two ends of a tile must not meet around a torus, since a Gibbs sweep passes flips on only directly.
        units = math.gcd(width, 2 if windows.periodic and width == LATERAL_GROUP else LATERAL_GROUP)
    else:
        units = next(n for n in range(_FULL_TILE, 0, -1) if maps % n == 0)
    # Neighbours in a tile all go through the union of their windows, so a small tile gives up units before lanes.
    rows = min(units, tiles.floats // LANES) if windows.lateral else units
    tile_lanes = next(n for n in (64, 32, 16, 8) if lanes % n == 0 and rows * n <= tiles.floats)
    narrowest = (windows.columns[:, 1] - windows.columns[:, 0]).min()
    pixels = next(n for n in (4, 2, 1) if n <= narrowest and n * _FULL_TILE * tiles.gradient_lanes <= tiles.floats)
    cost, tables = windows.count * lanes, (windows.rows, windows.columns)

    def tile(rows: int, lanes: int) -> object:
        return tiling(rows, lanes, windows.periodic)

    return KernelPlan(
        windows.is_matrix and (units < _FULL_TILE or windows.source.size * lanes > _CACHED_FLOATS),
        maps // units * height,
        (cost, tile(rows, tile_lanes), *tables),
        (cost, tile(units, tiles.gradient_lanes), tile(pixels, tiles.gradient_lanes), *tables),
    )
