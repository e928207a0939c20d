"""Which variants of the kernels a module needs. Numba compiles one on demand; a browser cannot.

So the back end is rehearsed on windows of every shape that plans tell apart, and its calls are noted.
"""

import itertools
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

import numba
import numpy as np

from ...model.geometry import Grid, Windows
from ..backend import LANES
from ..cpu.backend import KERNELS
from ..cpu.operations import CompiledBackend
from ..cpu.vectors import Tiling
from .backend import TILES


class Variant(NamedTuple):
    """A kernel's name, and Numba's types for its arguments."""

    kernel: str
    types: tuple[Any, ...]


def all_variants() -> list[Variant]:
    # A plan looks at what divides the maps, the width and the lanes, and at the narrowest window.
    sizes, found = range(1, 5), []
    for maps, width in itertools.product(sizes, (*sizes, 8)):  # a torus takes full tiles only from a width of 8
        source = Grid(1, 2, width)
        found += [Windows(source, Grid(maps, 1, 1), 1, 4, shared=True), Windows.within(source, maps + 1)]
    cases = itertools.product(filter(None, found), (False, True), sizes)
    return variants_for((replace(windows, periodic=periodic), LANES * n) for windows, periodic, n in cases)


def variants_for(cases: Iterable[tuple[Windows, int]]) -> list[Variant]:
    """The variants that all operations call, between them, on those windows with those many lanes."""
    noted: dict[Variant, None] = {}

    def note(kernel: str, *arguments: object) -> None:
        noted[Variant(kernel, tuple(map(numba.typeof, arguments)))] = None

    backend = CompiledBackend(SimpleNamespace(**{name: partial(note, name) for name in KERNELS}), TILES, Tiling)
    for windows, lanes in cases:
        _rehearse_products(backend, windows, lanes)
    _rehearse_the_rest(backend)
    return list(noted)


def _rehearse_products(backend: CompiledBackend, windows: Windows, lanes: int) -> None:
    weights, bias = backend.zeros(windows.shape), backend.zeros(windows.target)
    source, target = backend.units(windows.source, lanes), backend.units(windows.target, lanes)
    backend.up(windows, weights, bias, source.state, target, None)
    backend.gradient(windows, source.state, target.state, 1.0, weights)
    backend.recentre(windows, weights, bias, bias, bias, bias)
    if windows.lateral:
        backend.mean_field_step(windows, weights, target.field, target.state, 0.0, target.probability)
        backend.gibbs_sweep(windows, weights, target, 0)
    else:
        backend.down(windows, weights, bias, target.state, source, None)


def _rehearse_the_rest(backend: CompiledBackend) -> None:
    units, bias, flat = backend.units(Grid(1, 1, 1), 1), backend.zeros((1, 1, 1)), backend.zeros((1,))
    batch = units.state
    for pixel in (np.uint8, np.float32):
        backend.load(np.zeros((1, 1, 1), pixel), np.zeros(LANES, np.int64), batch)
    backend.sample(batch, None, batch)
    backend.pool(1, units, batch, None)
    backend.average(batch, batch, 1, bias, bias, 0.0, (0.0, 0.0))
    backend.centre(batch, batch, 1, bias, 1.0, batch)
    for velocity in (None, flat):
        backend.step(flat, flat, velocity, 0.0, 0.0, 0.0)
    backend.gaussian(bias, units, None)
    backend.add_noise(batch, bias, 0, batch)
    backend.gaussian_statistics(batch, batch, 1, bias, bias, batch, bias, bias)
    backend.step_variance(bias, bias, bias, 0.0, 0.0, bias)
    backend.through_blocks(1, batch, batch)
    backend.drop(batch, 0.0, 0, batch)
    backend.through_sigmoid(batch, batch)
    backend.sum_lanes(batch, 1.0, bias)
    backend.adamw(flat, flat, flat, flat, 1, 0.0, 0.0)
