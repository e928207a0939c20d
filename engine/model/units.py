"""Kinds of unit. Each side of a layer has one, which knows the states that its units can take.

A unit's *field* x is its bias plus its weighted input. Arrays here are NumPy's, of shape
(count, maps, height, width), except batches: (maps, height, width, lanes).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..kernels.backend import Array, Backend, Units
from ..sampling.randomness import normals, uniforms
from .geometry import Grid

# A back end's `up` or `down`, given all but its output and key. It applies σ and samples in the same pass.
Product = Callable[[Units, int | None], None]
# A first bias leaves each state at least this likely, so that it is finite.
_RAREST = 0.001


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a * b).sum(axis=(1, 2, 3), dtype=np.float64)


def _softplus(x: np.ndarray) -> np.ndarray:
    """log(1 + exp(x)) = max(x, 0) + log(1 + exp(−|x|)), which cannot overflow."""
    # Several times as fast as np.logaddexp. The floor keeps exp away from the slow denormal numbers.
    tail = np.abs(x)
    np.exp(np.negative(np.minimum(tail, 40, out=tail), out=tail), out=tail)
    tail += 1
    np.log(tail, out=tail)
    tail += np.maximum(x, 0)
    return tail


class _Kind:
    """What holds for every kind, unless it says otherwise."""

    def converted(self, convert: Callable[[Array], Array]) -> Self:
        """The kind with each of its own arrays passed through `convert`."""
        return self

    @property
    def pool(self) -> int:
        """The side of the block of units that a layer above sees as one."""
        return 1

    def output(self, grid: Grid) -> Grid:
        """What a layer above sees of these units."""
        return grid.shrunk(grid.maps, self.pool)

    def spread(self, output: np.ndarray, grid: Grid) -> np.ndarray:
        """Values on the output grid, each given to every unit of its block."""
        return output.repeat(self.pool, axis=2).repeat(self.pool, axis=3)[:, :, : grid.height, : grid.width]

    def block_members(self, batch: np.ndarray, fill: float = 0) -> np.ndarray:
        """The pool² members of every block, along a new first axis. Cut-off blocks are completed with `fill`."""
        pool, (_, height, width, _) = self.pool, batch.shape
        whole = np.pad(batch, ((0, 0), (0, -height % pool), (0, -width % pool), (0, 0)), constant_values=fill)
        return np.stack([whole[:, y::pool, x::pool] for y in range(pool) for x in range(pool)])

    def energy_offset(self, bias: np.ndarray) -> float:
        """The part of the energy that depends on no state."""
        return 0.0

    def log_weights(self, batch: np.ndarray) -> np.ndarray | float:
        """−energy(s, 0) for each lane of a batch of states: how the kind itself weighs them."""
        return 0.0


@dataclass(frozen=True)
class BinaryUnits(_Kind):
    """Units that are 0 or 1, each independently given its field: P(on) = σ(x)."""

    def activate(self, backend: Backend, product: Product, units: Any, key: int | None) -> None:
        """Fill an `Activity` with the field, the probabilities and, given a key, a sample."""
        product(units, key)

    def energy(self, states: np.ndarray, field: np.ndarray) -> np.ndarray:
        """The units' part of the energy: −Σ sᵢxᵢ."""
        return -_dot(states, field)

    def log_partition(self, field: np.ndarray) -> np.ndarray:
        """log Σₛ exp(−energy(s, x)), over all their states: Σ log(1 + exp(xᵢ))."""
        return np.logaddexp(0, field.astype(np.float64)).sum(axis=(1, 2, 3))

    def log_block_sums(self, batch: np.ndarray) -> np.ndarray:
        """The terms of `log_partition` for a batch of fields, one a block, in the batch's own precision."""
        return _softplus(batch)

    def entropy(self, probabilities: np.ndarray) -> np.ndarray:
        """H(q) = −Σ qᵢ log qᵢ + (1 − qᵢ) log(1 − qᵢ)."""
        q = probabilities.astype(np.float64).clip(1e-15, 1 - 1e-15)
        return -_dot(q, np.log(q)) - _dot(1 - q, np.log1p(-q))

    @property
    def resting_mean(self) -> float:
        """A unit's mean when every field is 0."""
        return 1 / (1 + self.pool**2)

    def bias_for(self, mean: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The bias that alone gives units about that mean, and the mean that it does give."""
        members = self.pool**2
        any_on = (mean * members).clip(_RAREST, 1 - _RAREST)
        return np.log(any_on / members / (1 - any_on)), any_on / members

    def noise(self, key: int, mean: np.ndarray, lanes: int) -> np.ndarray:
        """A batch of states that know nothing of the weights, for units with that mean. These are on half the time."""
        return uniforms(key, (*mean.shape, lanes)) < 0.5

    def compact(self, states: np.ndarray) -> np.ndarray:
        """States as they are stored, in the smallest type that holds them exactly."""
        return states > 0.5


@dataclass(frozen=True)
class PooledUnits(BinaryUnits):
    """Binary units of which at most one is on in each `size` × `size` block (Lee and others, 2009):

    P(unit u is on) = exp(xᵤ) / (1 + Σ_block exp(x))
    """

    size: int

    @property
    def pool(self) -> int:
        return self.size

    def activate(self, backend: Backend, product: Product, units: Any, key: int | None) -> None:
        product(units, None)
        backend.pool(self.size, units, units.pooled, key)

    def log_partition(self, field: np.ndarray) -> np.ndarray:
        """Σ over blocks of log(1 + Σ_block exp(x))."""
        return super().log_partition(self._over_blocks(np.logaddexp, field))

    def log_block_sums(self, batch: np.ndarray) -> np.ndarray:
        members = self.block_members(batch, -np.inf)
        top = members.max(axis=0)
        return _softplus(top + np.log(np.exp(np.maximum(members - top, -40)).sum(axis=0)))

    def entropy(self, probabilities: np.ndarray) -> np.ndarray:
        """H(q), where a block's outcomes are its units and "none"."""
        q = probabilities.astype(np.float64).clip(1e-15)
        none = (1 - self._over_blocks(np.add, q)).clip(1e-15)
        return -_dot(q, np.log(q)) - _dot(none, np.log(none))

    def _over_blocks(self, operation: np.ufunc, values: np.ndarray) -> np.ndarray:
        values = values.astype(np.float64)
        for axis in (2, 3):
            values = operation.reduceat(values, range(0, values.shape[axis], self.size), axis=axis)
        return values


@dataclass(frozen=True, eq=False)
class GaussianUnits(_Kind):
    """Real-valued units, each normal given its field: with the variance σ², and the mean σ²·x.

    So the layer holds W / σ² and visible_bias / σ², in terms of the energy that is usually written,

    E = Σ (vᵢ − visible_biasᵢ)² / 2σᵢ² − Σ vᵢWᵢⱼhⱼ / σᵢ² − …

    and the hidden units get their field from the pixels just as from binary ones.
    """

    variance: Array  # σ², one for each unit
    learned: bool = False

    def converted(self, convert: Callable[[Array], Array]) -> Self:
        return replace(self, variance=convert(self.variance))

    def activate(self, backend: Backend, product: Product, units: Any, key: int | None) -> None:
        product(units, None)
        backend.gaussian(self.variance, units, key)

    def energy(self, states: np.ndarray, field: np.ndarray) -> np.ndarray:
        """Σ sᵢ² / 2σᵢ² − sᵢxᵢ."""
        return _dot(states, states / (2 * self.variance.astype(np.float64)) - field)

    def energy_offset(self, bias: np.ndarray) -> float:
        """What completes the square (vᵢ − visible_biasᵢ)² / 2σᵢ²."""
        return float((self.variance * bias.astype(np.float64) ** 2).sum() / 2)

    def log_weights(self, batch: np.ndarray) -> np.ndarray:
        return -(batch**2 / (2 * self.variance[..., None])).sum(axis=(0, 1, 2), dtype=np.float64)

    def log_partition(self, field: np.ndarray) -> np.ndarray:
        """log ∫ exp(−energy(s, x)) ds = Σ σᵢ²xᵢ² / 2 + log √(2πσᵢ²)."""
        return self.log_block_sums(np.moveaxis(field, 0, -1).astype(np.float64)).sum(axis=(0, 1, 2))

    def log_block_sums(self, batch: np.ndarray) -> np.ndarray:
        variance = self.variance[..., None].astype(batch.dtype)
        return (variance * batch**2 + np.log(2 * np.pi * variance)) / 2

    def entropy(self, means: np.ndarray) -> np.ndarray:
        """Σ log √(2πeσᵢ²), whatever the means."""
        return np.full(len(means), np.log(2 * np.pi * np.e * self.variance.astype(np.float64)).sum() / 2)

    @property
    def resting_mean(self) -> float:
        return 0.0

    def bias_for(self, mean: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return mean / self.variance, mean

    def noise(self, key: int, mean: np.ndarray, lanes: int) -> np.ndarray:
        return mean[..., None] + np.sqrt(self.variance)[..., None] * normals(key, (*mean.shape, lanes))

    def compact(self, states: np.ndarray) -> np.ndarray:
        return states


# Every kind has the methods of `BinaryUnits`.
UnitKind = BinaryUnits | PooledUnits | GaussianUnits
BINARY = BinaryUnits()
