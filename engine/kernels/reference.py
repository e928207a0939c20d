"""The equations in plain NumPy, on dense float64 matrices: slow, and the oracle for the other back ends."""

import numpy as np

from ..errors import LabError
from ..model.geometry import Windows
from ..sampling.randomness import normals, uniforms
from .backend import BETA_1, BETA_2, EPSILON, LARGEST_VARIANCE_STEP, Array, HostBackend, Units

LARGEST_MATRIX = 2**26


def sigmoid(x: np.ndarray) -> np.ndarray:
    """σ(x) = 1 / (1 + exp(−x)), in a form that cannot overflow."""
    return np.exp(-np.logaddexp(0, -x))


def _flat(batch: Array) -> np.ndarray:
    """A view of shape (units, lanes)."""
    return batch.reshape(-1, batch.shape[-1])


def _matrix(windows: Windows, weights: Array) -> np.ndarray:
    """W, of shape (source units, target units)."""
    if windows.source.size * windows.target.size > LARGEST_MATRIX:
        raise LabError("The reference back end builds dense matrices, and this model is too large: use cpu.")
    return windows.to_matrix(weights).astype(np.float64)


class ReferenceBackend(HostBackend):
    """The back end that needs only NumPy."""

    name = "reference"
    description = "NumPy reference"

    def load(self, images: np.ndarray, indices: np.ndarray, out: Array) -> None:
        height, width = images.shape[1:3]
        pad = (out.shape[1] - height) // 2
        scale = np.float32(1 / 255 if images.dtype == np.uint8 else 1)
        chosen = images[indices].reshape(len(indices), height, width, -1)
        out[:, pad : pad + height, pad : pad + width] = chosen.swapaxes(0, 3) * scale

    def sample(self, probability: Array, key: int | None, out: Array) -> None:
        out[...] = (0.5 if key is None else uniforms(key, out.shape)) < probability

    def up(self, windows: Windows, weights: Array, bias: Array, source: Array, target: Units, key: int | None) -> None:
        self._activate(bias.reshape(-1, 1) + _matrix(windows, weights).T @ _flat(source), target, key)

    def down(
        self, windows: Windows, weights: Array, bias: Array, target: Array, source: Units, key: int | None
    ) -> None:
        self._activate(bias.reshape(-1, 1) + _matrix(windows, weights) @ _flat(target), source, key)

    def _activate(self, field: np.ndarray, units: Units, key: int | None) -> None:
        _flat(units.field)[...] = field
        _flat(units.probability)[...] = sigmoid(field)
        if key is not None:
            self.sample(units.probability, key, units.state)

    def pool(self, size: int, units: Units, pooled: Array, key: int | None) -> None:
        draws = None if key is None else uniforms(key, pooled.shape)
        for map_, row, column in np.ndindex(pooled.shape[:3]):
            block = map_, slice(row * size, (row + 1) * size), slice(column * size, (column + 1) * size)
            shape = units.field[block].shape
            x = _flat(units.field[block]).astype(np.float64)
            probability = np.exp(x - np.logaddexp(0, np.logaddexp.reduce(x)))
            units.probability[block] = probability.reshape(shape)
            pooled[map_, row, column] = probability.sum(axis=0)
            if draws is not None:
                reached = draws[map_, row, column] < probability.cumsum(axis=0)
                units.state[block] = (reached.cumsum(axis=0) == 1).reshape(shape)

    def mean_field_step(
        self, windows: Windows, weights: Array, field: Array, current: Array, damping: float, out: Array
    ) -> None:
        h = _flat(current)
        _flat(out)[...] = damping * h + (1 - damping) * sigmoid(_flat(field) + _matrix(windows, weights) @ h)

    def gibbs_sweep(self, windows: Windows, weights: Array, units: Units, key: int) -> None:
        laterals = _matrix(windows, weights)
        field, probability, state = _flat(units.field), _flat(units.probability), _flat(units.state)
        for unit, draw in enumerate(uniforms(key, state.shape)):
            probability[unit] = sigmoid(field[unit] + laterals[unit] @ state)
            state[unit] = draw < probability[unit]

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
        target, strength = sparsity
        mean = data[..., :count].mean(axis=-1)
        difference[...] = mean - fantasy[..., :count].mean(axis=-1) + strength * (target - mean)
        running_mean += rate * (mean - running_mean)

    def centre(self, data: Array, fantasy: Array, count: int, offset: Array, sign: float, out: Array) -> None:
        lanes = data.shape[-1]
        out[...] = 0
        out[..., :count] = data[..., :count] - offset[..., None]
        out[..., lanes : lanes + count] = sign * (fantasy[..., :count] - offset[..., None])

    def gradient(self, windows: Windows, source: Array, target: Array, scale: float, out: Array) -> None:
        out[...] = windows.from_matrix(scale * (_flat(source).astype(np.float64) @ _flat(target).T))
        if windows.shared:
            self.tie(out)
            out *= windows.mask()

    def recentre(
        self,
        windows: Windows,
        gradient: Array,
        source_offset: Array,
        target_offset: Array,
        source_change: Array | None,
        target_change: Array,
    ) -> None:
        change = _matrix(windows, gradient)
        target_change -= (change.T @ source_offset.ravel()).reshape(windows.target)
        if source_change is not None:
            source_change -= (change @ target_offset.ravel()).reshape(windows.source)

    def step(
        self, values: Array, change: Array, velocity: Array | None, rate: float, momentum: float, decay: float
    ) -> None:
        direction = change - decay * values
        if velocity is not None:
            direction = velocity[...] = momentum * velocity + direction
        values += rate * direction

    def gaussian(self, variance: Array, units: Units, key: int | None) -> None:
        units.probability[...] = variance[..., None] * units.field
        if key is not None:
            self.add_noise(units.probability, variance, key, units.state)

    def add_noise(self, source: Array, variance: Array, key: int, out: Array) -> None:
        out[...] = source + np.sqrt(variance)[..., None] * normals(key, out.shape)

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
        self.centre(data, fantasy, count, offset, 1, pair)
        x, y = np.split(pair.astype(np.float64), 2, axis=-1)
        bias_change[...] = (x - y).sum(axis=-1) / count / variance
        variance_change[...] = (x**2 - y**2).sum(axis=-1) / count / (2 * variance)
        pair /= variance[..., None]

    def step_variance(
        self, variance: Array, change: Array, offset: Array, rate: float, least: float, bias: Array
    ) -> None:
        old, share = variance.copy(), (rate * change).clip(-LARGEST_VARIANCE_STEP, LARGEST_VARIANCE_STEP)
        variance[...] = np.maximum(old * (1 + share), np.minimum(old, least))
        bias += offset * (old - variance) / (old * variance)

    def through_blocks(self, size: int, probability: Array, error: Array) -> None:
        for row, column in np.ndindex(-(-error.shape[1] // size), -(-error.shape[2] // size)):
            block = slice(None), slice(row * size, (row + 1) * size), slice(column * size, (column + 1) * size)
            p = probability[block]
            error[block] = p * (error[block] - (p * error[block]).sum(axis=(1, 2), keepdims=True))

    def drop(self, source: Array, share: float, key: int, out: Array) -> None:
        out[...] = source * (uniforms(key, source.shape) >= share) / (1 - share)

    def through_sigmoid(self, probability: Array, error: Array) -> None:
        error *= probability * (1 - probability)

    def sum_lanes(self, batch: Array, scale: float, out: Array) -> None:
        out[...] = scale * batch.sum(axis=-1)

    def adamw(
        self, values: Array, gradient: Array, first: Array, second: Array, step: int, rate: float, decay: float
    ) -> None:
        first[...] = BETA_1 * first + (1 - BETA_1) * gradient
        second[...] = BETA_2 * second + (1 - BETA_2) * gradient**2
        mean, square = first / (1 - BETA_1**step), second / (1 - BETA_2**step)
        values -= rate * (mean / (np.sqrt(square) + EPSILON) + decay * values)
