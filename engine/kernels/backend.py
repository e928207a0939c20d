"""The operations that a back end provides. `reference.py` spells each of them out in NumPy.

A *batch* is a float32 array of shape (maps, height, width, lanes), with one image in each lane.
Lanes come in multiples of `LANES`; the spare ones are computed like the rest and never counted.
Every operation writes into arrays that it is given, and draws the uniforms of `randomness`.
"""

import ctypes
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ..model.geometry import Grid, Windows
from ..turns import ENTRIES_A_BLOCK, blocks

Array: TypeAlias = Any  # a NumPy array, or its counterpart on a device

LANES = 16
NO_KEY = -1  # what a kernel gets in place of the key None
# A clamped unit gets this input, which its neighbours cannot outweigh.
CLAMPED_FIELD = 1e6
BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8  # AdamW's
LARGEST_VARIANCE_STEP = 0.05  # as a share of the variance
_SMALL_BYTES = 2**17


def lanes_for(count: int) -> int:
    """The lanes of a batch of that many images."""
    return -(-count // LANES) * LANES


@dataclass
class Units:
    """Three batches: the units' input from the other layer and the bias, P(on) or the mean, and a sample."""

    field: Array
    probability: Array
    state: Array


class Backend(ABC):
    """The arithmetic of a model, on one kind of processor.

    Wherever `key` may be None, None means that nothing is sampled and `state` stays as it is.
    """

    name: str
    description: str

    @abstractmethod
    def zeros(self, shape: tuple[int, ...]) -> Array: ...

    @abstractmethod
    def upload(self, values: np.ndarray) -> Array:
        """A float32 copy where the back end computes."""

    @abstractmethod
    def download(self, array: Array) -> np.ndarray:
        """A copy that the caller owns."""

    @abstractmethod
    def copy(self, source: Array, out: Array) -> None: ...

    @abstractmethod
    def load(self, images: np.ndarray, indices: np.ndarray, out: Array) -> None:
        """Put `images[indices]`, one index a lane, in the middle of `out`, whose margin stays zero.

        `images` is (N, height, width) or (N, height, width, maps), and never changes. Bytes are divided by 255,
        and float32 is taken as it is.
        """

    @abstractmethod
    def sample(self, probability: Array, key: int | None, out: Array) -> None:
        """out = uniform < probability; without a key, out = ½ < probability."""

    @abstractmethod
    def up(self, windows: Windows, weights: Array, bias: Array, source: Array, target: Units, key: int | None) -> None:
        """field = bias + Wᵀ·source, probability = σ(field), and a sample. Serves laterals too."""

    @abstractmethod
    def down(
        self, windows: Windows, weights: Array, bias: Array, target: Array, source: Units, key: int | None
    ) -> None:
        """field = bias + W·target, probability = σ(field), and a sample."""

    @abstractmethod
    def pool(self, size: int, units: Units, pooled: Array, key: int | None) -> None:
        """Let at most one unit of each size × size block be on; `pooled` is P(one of them is).

        A block draws the uniform of its pooling unit, and its units take their shares row by row.
        """

    @abstractmethod
    def mean_field_step(
        self, windows: Windows, weights: Array, field: Array, current: Array, damping: float, out: Array
    ) -> None:
        """out = α·current + (1 − α)·σ(field + L·current)."""

    @abstractmethod
    def gibbs_sweep(self, windows: Windows, weights: Array, units: Units, key: int) -> None:
        """Resample each unit in turn from σ(field + L·state), which is kept as its probability."""

    @abstractmethod
    def clamp(self, held: Array, values: Array, units: Units) -> None:
        """Where the batch `held` is not zero: probability = state = values, and the field holds them."""

    @abstractmethod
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
        """Average the first `count` lanes of each unit. With sparsity = (target, strength):

        difference = ⟨data⟩ − ⟨fantasy⟩ + strength·(target − ⟨data⟩)
        running_mean += rate·(⟨data⟩ − running_mean)
        """

    @abstractmethod
    def centre(self, data: Array, fantasy: Array, count: int, offset: Array, sign: float, out: Array) -> None:
        """out = [data − offset, sign·(fantasy − offset)] side by side, with the spare lanes zero."""

    @abstractmethod
    def gradient(self, windows: Windows, source: Array, target: Array, scale: float, out: Array) -> None:
        """out = scale · source·targetᵀ on existing connections, averaged over a shared filter's copies.

        `out` comes with zeros in its other slots, and keeps them. For laterals the product must be symmetric.
        """

    @abstractmethod
    def recentre(
        self,
        windows: Windows,
        gradient: Array,
        source_offset: Array,
        target_offset: Array,
        source_change: Array | None,
        target_change: Array,
    ) -> None:
        """target_change −= ΔWᵀ·source_offset and, but for laterals, source_change −= ΔW·target_offset."""

    @abstractmethod
    def tie(self, array: Array) -> None:
        """Replace the entries by their mean over axes 1 and 2, the positions in a map."""

    @abstractmethod
    def step(
        self, values: Array, change: Array, velocity: Array | None, rate: float, momentum: float, decay: float
    ) -> None:
        """velocity = momentum·velocity + change − decay·values, then values += rate·velocity."""

    @abstractmethod
    def gaussian(self, variance: Array, units: Units, key: int | None) -> None:
        """Finish Gaussian units from their field: probability = variance·field, which is their mean, and a sample."""

    @abstractmethod
    def add_noise(self, source: Array, variance: Array, key: int, out: Array) -> None:
        """out = source + √variance · normal, with one variance for each unit."""

    @abstractmethod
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
        """`average` and `centre` for Gaussian units. With x = data − offset and y = fantasy − offset:

        pair = [x, y] / variance,  bias_change = ⟨x − y⟩ / variance,  variance_change = ⟨x² − y²⟩ / (2·variance)
        """

    @abstractmethod
    def step_variance(
        self, variance: Array, change: Array, offset: Array, rate: float, least: float, bias: Array
    ) -> None:
        """variance *= 1 + rate·change, by at most `LARGEST_VARIANCE_STEP`, and falling no further than `least`.

        `bias` follows, so that bias − offset / variance stays as it is.
        """

    @abstractmethod
    def through_blocks(self, size: int, probability: Array, error: Array) -> None:
        """error = p·(error − Σ_block p·error): back through the probabilities of `pool`, or with size 1 a sigmoid."""

    @abstractmethod
    def adamw(
        self, values: Array, gradient: Array, first: Array, second: Array, step: int, rate: float, decay: float
    ) -> None:
        """Step number `step`, from 1, of AdamW (Loshchilov and Hutter 2019):

        m = β₁·m + (1 − β₁)·g,  v = β₂·v + (1 − β₂)·g²,  values −= rate·(m̂ / (√v̂ + ε) + decay·values)
        """

    def batch(self, grid: Grid, count: int) -> Array:
        return self.zeros((*grid, lanes_for(count)))

    def units(self, grid: Grid, count: int) -> Units:
        return Units(self.batch(grid, count), self.batch(grid, count), self.batch(grid, count))

    def pack(self, images: np.ndarray) -> Array:
        """Images of shape (count, maps, height, width) as a batch."""
        batch = np.zeros((*images.shape[1:], lanes_for(len(images))), np.float32)
        batch[..., : len(images)] = np.moveaxis(images, 0, -1)
        return self.upload(batch)

    def unpack(self, batch: Array, count: int) -> np.ndarray:
        """The first `count` lanes as images of shape (count, maps, height, width)."""
        return np.moveaxis(self.download(batch)[..., :count], -1, 0)

    def mean(self, batch: Array, count: int) -> float:
        """Over all units, and the first `count` lanes."""
        return float(self.unpack(batch, count).mean())

    def mean_squared_error(self, batch: Array, other: Array, count: int) -> float:
        error = self.unpack(batch, count)
        error -= self.unpack(other, count)
        return float(np.square(error, out=error).mean())


class HostBackend(Backend):
    """A back end whose arrays are NumPy's. Only these have the operations of fine-tuning."""

    def zeros(self, shape: tuple[int, ...]) -> np.ndarray:
        # Aligned to a cache line, so that no vector of lanes straddles two.
        size = 4 * (math.prod(shape) + LANES)
        # NumPy's zeros take no memory until they are used, but give up the GIL, which a busy server is slow to return.
        memory = bytearray(size) if size < _SMALL_BYTES else np.zeros(size, np.uint8).data
        return np.ndarray(shape, np.float32, memory, -ctypes.addressof(ctypes.c_char.from_buffer(memory)) % (4 * LANES))

    def upload(self, values: np.ndarray) -> np.ndarray:
        array = self.zeros(values.shape)
        self.copy(values, array)
        return array

    def download(self, array: np.ndarray) -> np.ndarray:
        self.copy(array, copied := np.empty(array.shape, array.dtype))
        return copied

    def copy(self, source: np.ndarray, out: np.ndarray) -> None:
        for block in [...] if out.size <= ENTRIES_A_BLOCK else blocks(out.shape):
            out[block] = source[block]

    def clamp(self, held: np.ndarray, values: np.ndarray, units: Units) -> None:
        where = held != 0
        np.copyto(units.field, np.where(values > 0.5, CLAMPED_FIELD, -CLAMPED_FIELD), where=where)
        np.copyto(units.probability, values, where=where)
        np.copyto(units.state, values, where=where)

    def tie(self, array: np.ndarray) -> None:
        array[...] = array.mean(axis=(1, 2), keepdims=True)

    @abstractmethod
    def drop(self, source: Array, share: float, key: int, out: Array) -> None:
        """out = source / (1 − share) where uniform ≥ share, and 0 elsewhere."""

    @abstractmethod
    def through_sigmoid(self, probability: Array, error: Array) -> None:
        """error *= p·(1 − p)"""

    @abstractmethod
    def sum_lanes(self, batch: Array, scale: float, out: Array) -> None:
        """out = scale · each unit's sum over all lanes."""
