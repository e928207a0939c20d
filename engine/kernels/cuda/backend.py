"""The CUDA back end: picks a kernel and its threads for each operation."""

import weakref
from functools import lru_cache

import numpy as np

from ...model.geometry import Grid, Windows
from ...sampling.randomness import uniforms
from ..backend import BETA_1, BETA_2, LANES, NO_KEY, Array, Backend, Units
from . import activation, gaussian, learning, products
from .compiling import BLOCK, Kernel
from .device import Device, DeviceArray
from .layout import Sizes, describe
from .learning import TEAM
from .parts import MOST_PARTS, parts_for
from .quads import threads_for

_TABLES_KEPT = 256
# A block that ties takes a 32-byte sector of entries, so that what it fetches is all used.
_TIED_ENTRIES = 8


def _key(key: int | None) -> int:
    return NO_KEY if key is None else key


def _batches(units: Units) -> tuple[Array, Array, Array]:
    return units.field, units.probability, units.state


def _units_and_lanes(batch: Array) -> tuple[int, int]:
    return batch.size // batch.shape[3], batch.shape[3]


class CudaBackend(Backend):
    """The back end of the CUDA kernels, whose arrays live on one device."""

    name = "cuda"

    def __init__(self) -> None:
        self.device = Device()
        self.description = f"CUDA, {self.device.name}"
        self._launch = self.device.launch
        self._table = lru_cache(_TABLES_KEPT)(self._upload_table)
        self._images: dict[int, DeviceArray] = {}
        # Small arrays that all runs share, by length and type. Whoever uses one holds the device's lock.
        self._buffer = lru_cache(_TABLES_KEPT)(lambda length, dtype: self.device.empty((length,), dtype))
        self._try_out()

    def _try_out(self) -> None:
        halves, out = self.upload(np.full((1, 1, 1, LANES), 0.5)), self.zeros((1, 1, 1, LANES))
        self.sample(halves, 0, out)
        if not np.array_equal(self.download(out), uniforms(0, out.shape) < 0.5):
            raise ArithmeticError("a wrong result")

    def _upload_table(self, windows: Windows) -> tuple[Sizes, DeviceArray]:
        sizes, table = describe(windows)
        return sizes, self.device.upload(table, np.int32)

    def _launch_in_parts(self, kernel: Kernel, threads: int, terms: int, *arguments: object) -> None:
        parts = parts_for(threads, terms)
        self._launch(kernel, threads * parts, *arguments, parts)

    def zeros(self, shape: tuple[int, ...]) -> DeviceArray:
        return self.device.zeros(shape)

    def upload(self, values: np.ndarray) -> DeviceArray:
        return self.device.upload(values, np.float32)

    def download(self, array: Array) -> np.ndarray:
        return self.device.download(array)

    def copy(self, source: Array, out: Array) -> None:
        self.device.copy(source, out)

    def load(self, images: np.ndarray, indices: np.ndarray, out: Array) -> None:
        (height, width), (maps, *_, lanes) = images.shape[1:3], out.shape
        kernel = activation.load_bytes if images.dtype == np.uint8 else activation.load_floats
        # All runs share the images, which go up once and stay as long as the original.
        with self.device.lock:
            if id(images) not in self._images:
                self._images[id(images)] = self.device.upload(images, images.dtype)
                weakref.finalize(images, self._images.pop, id(images))
            self.device.write(indices, chosen := self._buffer(lanes, np.int32))
            arrays, pad = (self._images[id(images)], chosen, out), (out.shape[1] - height) // 2
            self._launch(kernel, threads_for(height * width * maps, lanes), *arrays, height, width, maps, lanes, pad)

    def sample(self, probability: Array, key: int | None, out: Array) -> None:
        shape = _units_and_lanes(out)
        self._launch(activation.sample, threads_for(*shape), probability, out, *shape, _key(key))

    def up(self, windows: Windows, weights: Array, bias: Array, source: Array, target: Units, key: int | None) -> None:
        (sizes, table), lanes = self._table(windows), source.shape[3]
        arrays = table, weights, bias, source, *_batches(target)
        self._launch_in_parts(products.up, threads_for(sizes.tiles, lanes), sizes.terms, *arrays, lanes, _key(key))

    def down(
        self, windows: Windows, weights: Array, bias: Array, target: Array, source: Units, key: int | None
    ) -> None:
        (sizes, table), lanes = self._table(windows), target.shape[3]
        arrays = table, weights, bias, target, *_batches(source)
        threads = threads_for(sizes.source_tiles, lanes)
        self._launch_in_parts(products.down, threads, sizes.source_terms, *arrays, lanes, _key(key))

    def pool(self, size: int, units: Units, pooled: Array, key: int | None) -> None:
        self._launch(activation.pool, pooled.size, *_batches(units), pooled, *units.field.shape, size, _key(key))

    def mean_field_step(
        self, windows: Windows, weights: Array, field: Array, current: Array, damping: float, out: Array
    ) -> None:
        (sizes, table), lanes = self._table(windows), out.shape[3]
        arrays = table, weights, field, current, out
        threads = threads_for(sizes.tiles, lanes)
        self._launch_in_parts(products.mean_field_step, threads, sizes.terms, *arrays, lanes, damping)

    def gibbs_sweep(self, windows: Windows, weights: Array, units: Units, key: int) -> None:
        (sizes, table), lanes = self._table(windows), units.state.shape[3]
        blocks, block = sizes.maps * lanes // LANES, min(sizes.stencil_height, MOST_PARTS) * LANES // 4
        self._launch(products.gibbs_sweep, blocks * block, table, weights, *_batches(units), lanes, key, block=block)

    def clamp(self, held: Array, values: Array, units: Units) -> None:
        self._launch(activation.clamp, held.size, held, values, *_batches(units), held.size)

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
        arrays, (units, lanes) = (data, fantasy, difference, running_mean), _units_and_lanes(data)
        self._launch(learning.average, units * TEAM, *arrays, units, lanes, count, rate, *sparsity)

    def mean(self, batch: Array, count: int) -> float:
        return self._mean(batch, batch, count, squared=False)

    def mean_squared_error(self, batch: Array, other: Array, count: int) -> float:
        return self._mean(batch, other, count, squared=True)

    def _mean(self, batch: Array, other: Array, count: int, squared: bool) -> float:
        units, lanes = _units_and_lanes(batch)
        with self.device.lock:
            sums = self._buffer(units, np.float32)
            self._launch(learning.sum_for_curves, units * TEAM, batch, other, sums, units, lanes, count, squared)
            return float(self.download(sums).mean(dtype=np.float64)) / count

    def centre(self, data: Array, fantasy: Array, count: int, offset: Array, sign: float, out: Array) -> None:
        shape = _units_and_lanes(data)
        self._launch(learning.centre, threads_for(*shape), data, fantasy, offset, out, *shape, count, sign)

    def gradient(self, windows: Windows, source: Array, target: Array, scale: float, out: Array) -> None:
        sizes, table = self._table(windows)
        teams = sizes.tiles * sizes.depth * sizes.stencil_height * -(-sizes.stencil_width // 4)
        self._launch(learning.gradient, teams * TEAM, table, source, target, out, source.shape[3], scale)
        if windows.shared:
            self.tie(out)
            self._launch(learning.clear_outside, out.size, table, out, out.size)

    def recentre(
        self,
        windows: Windows,
        gradient: Array,
        source_offset: Array,
        target_offset: Array,
        source_change: Array | None,
        target_change: Array,
    ) -> None:
        targets, sources = target_change.size, source_change.size if source_change else 0
        arrays = gradient, source_offset, target_offset, source_change or target_change, target_change
        self._launch(learning.recentre, (targets + sources) * TEAM, self._table(windows)[1], *arrays, targets, sources)

    def tie(self, array: Array) -> None:
        maps, positions = array.shape[0], array.shape[1] * array.shape[2]
        entries = array.size // (maps * positions)
        width = min(entries, _TIED_ENTRIES)
        blocks, block = maps * -(-entries // width), width * min(positions, BLOCK // width)
        self._launch(learning.tie, blocks * block, array, positions, entries, width, block=block)

    def step(
        self, values: Array, change: Array, velocity: Array | None, rate: float, momentum: float, decay: float
    ) -> None:
        size = values.size
        if velocity is None:
            self._launch(learning.step, size, values, change, size, rate, decay)
        else:
            self._launch(learning.step_with_momentum, size, values, change, velocity, size, rate, momentum, decay)

    def gaussian(self, variance: Array, units: Units, key: int | None) -> None:
        size, lanes = units.field.size, units.field.shape[3]
        self._launch(gaussian.finish, size, variance, *_batches(units), size, lanes, _key(key))

    def add_noise(self, source: Array, variance: Array, key: int, out: Array) -> None:
        self._launch(gaussian.add_noise, out.size, source, variance, out, out.size, out.shape[3], key)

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
        arrays = data, fantasy, offset, variance, pair, bias_change, variance_change
        self._launch(gaussian.statistics, offset.size * TEAM, *arrays, *_units_and_lanes(data), count)

    def step_variance(
        self, variance: Array, change: Array, offset: Array, rate: float, least: float, bias: Array
    ) -> None:
        self._launch(gaussian.step_variance, bias.size, variance, change, offset, bias, bias.size, rate, least)

    def through_blocks(self, size: int, probability: Array, error: Array) -> None:
        maps, height, width, lanes = error.shape
        threads = Grid(maps, height, width).shrunk(maps, size).size * lanes
        self._launch(gaussian.through_blocks, threads, probability, error, *error.shape, size)

    def adamw(
        self, values: Array, gradient: Array, first: Array, second: Array, step: int, rate: float, decay: float
    ) -> None:
        scales = 1 / (1 - BETA_1**step), 1 / (1 - BETA_2**step)
        self._launch(gaussian.adamw, values.size, values, gradient, first, second, values.size, *scales, rate, decay)
