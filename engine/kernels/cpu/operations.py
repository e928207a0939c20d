"""The operations of a back end, as calls of the compiled kernels."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ...model.geometry import Windows
from ..backend import LANES, NO_KEY, Array, HostBackend, Units
from .plans import Tiles, kernel_plan

# A pass over a batch costs about this many multiply-adds an entry.
_PASS = 16


def _outputs(units: Units, key: int | None) -> tuple:
    return units.field, units.probability, units.state, NO_KEY if key is None else key


def _flat(batch: Array) -> np.ndarray:
    return batch.reshape(-1, batch.shape[-1])


def call_whole(kernel: Callable[..., None], count: int, _cost: int, *arguments: Any) -> None:
    """`KernelThreads.share` where there are no threads."""
    kernel(0, count, *arguments)


class CompiledBackend(HostBackend):
    """A back end that picks a kernel and a tiling for each operation, whatever the kernels were compiled to."""

    def __init__(
        self,
        kernels: Any,
        tiles: Tiles,
        tiling: Callable[[int, int, bool], object],
        share: Callable[..., None] = call_whole,
        on_blas: Callable[[Array, Array, Array], None] | None = None,
    ) -> None:
        """`kernels` has each kernel as an attribute, and `tiling(rows, lanes, periodic)` tells them a tile's shape.

        `on_blas(left, right, out)` multiplies matrices. Without it, the kernels serve dense layers too.
        """
        self._kernels, self._tiling, self._share, self._on_blas = kernels, tiling, share, on_blas
        self._plan = lru_cache(maxsize=512)(partial(kernel_plan, tiles, tiling))

    def _each_unit(self, kernel: Array, batch: Array, *arguments: object) -> None:
        self._share(kernel, batch.size // batch.shape[3], _PASS * batch.size, *arguments)

    def load(self, images: np.ndarray, indices: np.ndarray, out: Array) -> None:
        scale = 1 / 255 if images.dtype == np.uint8 else 1.0
        indices = indices.astype(np.int64, copy=False)  # in a browser, NumPy counts in 32 bits
        rows = images.reshape(*images.shape[:2], -1)
        self._share(self._kernels.load_images, images.shape[1], _PASS * out.size, rows, indices, scale, out)

    def sample(self, probability: Array, key: int | None, out: Array) -> None:
        self._each_unit(self._kernels.sample, out, probability, NO_KEY if key is None else key, out)

    def up(self, windows: Windows, weights: Array, bias: Array, source: Array, target: Units, key: int | None) -> None:
        (maps, height, _), plan = windows.target, self._plan(windows, source.shape[3])
        if plan.suits_blas and self._on_blas:
            matrix = weights.reshape(windows.target.size, -1)
            self._on_blas(matrix, _flat(source), _flat(target.field))
        elif windows.lateral:
            self._share(self._kernels.lateral, maps * height, *plan.product, weights, source, target.field)
        else:
            self._share(self._kernels.up, plan.bands, *plan.product, weights, bias, source, *_outputs(target, key))
            return
        self._each_unit(self._kernels.activate, target.field, bias, *_outputs(target, key))

    def down(
        self, windows: Windows, weights: Array, bias: Array, target: Array, source: Units, key: int | None
    ) -> None:
        plan, outputs = self._plan(windows, target.shape[3]), _outputs(source, key)
        if plan.suits_blas and self._on_blas:
            matrix = weights.reshape(windows.target.size, -1)
            self._on_blas(matrix.T, _flat(target), _flat(source.field))
            self._each_unit(self._kernels.activate, source.field, bias, *outputs)
        else:
            self._share(self._kernels.down, windows.source.height, *plan.product, weights, bias, target, *outputs)

    def pool(self, size: int, units: Units, pooled: Array, key: int | None) -> None:
        *batches, key = _outputs(units, key)
        self._each_unit(self._kernels.pool, pooled, size, *batches, pooled, key)

    def mean_field_step(
        self, windows: Windows, weights: Array, field: Array, current: Array, damping: float, out: Array
    ) -> None:
        lines, plan = windows.target.maps * windows.target.height, self._plan(windows, field.shape[3])
        self._share(self._kernels.mean_field_step, lines, *plan.product, weights, field, current, float(damping), out)

    def gibbs_sweep(self, windows: Windows, weights: Array, units: Units, key: int) -> None:
        plan = self._plan(windows, units.field.shape[3])
        self._share(self._kernels.gibbs_sweep, windows.target.maps, *plan.product, weights, *_outputs(units, key))

    def average(
        self,
        data: Array,
        fantasy: Array,
        count: int,
        difference: Array,
        running_mean: Array,
        rate: float,
        sparsity: tuple[float, float],
    ) -> None:
        numbers = float(rate), float(sparsity[0]), float(sparsity[1])
        self._each_unit(self._kernels.average, data, data, fantasy, count, difference, running_mean, *numbers)

    def centre(self, data: Array, fantasy: Array, count: int, offset: Array, sign: float, out: Array) -> None:
        self._each_unit(self._kernels.centre, data, data, fantasy, count, offset, float(sign), out)

    def gradient(self, windows: Windows, source: Array, target: Array, scale: float, out: Array) -> None:
        units, plan = windows.target.size, self._plan(windows, source.shape[3])
        if plan.suits_blas and self._on_blas:
            self._on_blas(_flat(target), _flat(source).T, out.reshape(units, -1))
            out *= np.float32(scale)
        else:
            kernel = self._kernels.lateral_gradient if windows.lateral else self._kernels.gradient
            parts = windows.target.maps if windows.lateral else plan.bands
            self._share(kernel, parts, *plan.gradient, source, target, float(scale), out)
        if windows.shared:
            self.tie(out)
        if windows.shared or (plan.suits_blas and self._on_blas and windows.count < out.size):
            self._share(self._kernels.clear_outside, units, out.size, windows.rows, windows.columns, out)

    def recentre(
        self,
        windows: Windows,
        gradient: Array,
        source_offset: Array,
        target_offset: Array,
        source_change: Array | None,
        target_change: Array,
    ) -> None:
        cost, tiling = _PASS * gradient.size, self._tiling(1, LANES, windows.periodic)
        tables = tiling, windows.rows, windows.columns, gradient
        lines = windows.target.maps * windows.target.height
        self._share(self._kernels.recentre_target, lines, cost, windows.lateral, *tables, source_offset, target_change)
        if source_change is not None:
            self._share(
                self._kernels.recentre_source, windows.source.height, cost, *tables, target_offset, source_change
            )

    def step(
        self, values: Array, change: Array, velocity: Array | None, rate: float, momentum: float, decay: float
    ) -> None:
        work = values.size, _PASS * values.size, values.reshape(-1), change.reshape(-1)
        if velocity is None:
            self._share(self._kernels.step, *work, float(rate), float(decay))
        else:
            numbers = float(rate), float(momentum), float(decay)
            self._share(self._kernels.step_with_momentum, *work, velocity.reshape(-1), *numbers)

    def gaussian(self, variance: Array, units: Units, key: int | None) -> None:
        self._each_unit(self._kernels.gaussian, units.field, variance, *_outputs(units, key))

    def add_noise(self, source: Array, variance: Array, key: int, out: Array) -> None:
        self._each_unit(self._kernels.add_noise, out, source, variance, key, out)

    def gaussian_statistics(
        self,
        data: Array,
        fantasy: Array,
        count: int,
        offset: Array,
        variance: Array,
        pair: Array,
        bias_change: Array,
        variance_change: Array,
    ) -> None:
        outputs = pair, bias_change, variance_change
        self._each_unit(self._kernels.gaussian_statistics, data, data, fantasy, count, offset, variance, *outputs)

    def step_variance(
        self, variance: Array, change: Array, offset: Array, rate: float, least: float, bias: Array
    ) -> None:
        self._kernels.step_variance(variance, change, offset, float(rate), float(least), bias)

    def through_blocks(self, size: int, probability: Array, error: Array) -> None:
        self._share(self._kernels.through_blocks, len(error), _PASS * error.size, size, probability, error)

    def drop(self, source: Array, share: float, key: int, out: Array) -> None:
        self._kernels.drop(source, share, key, out)

    def through_sigmoid(self, probability: Array, error: Array) -> None:
        self._kernels.through_sigmoid(probability, error)

    def sum_lanes(self, batch: Array, scale: float, out: Array) -> None:
        self._kernels.sum_lanes(batch, scale, out)

    def adamw(
        self, values: Array, gradient: Array, first: Array, second: Array, step: int, rate: float, decay: float
    ) -> None:
        flat = (array.reshape(-1) for array in (values, gradient, first, second))
        self._kernels.adamw(*flat, step, float(rate), float(decay))
