"""A Gaussian RBM of one or two pixels, whose density can be drawn whole. Points have the shape (count, pixels)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lrbm.engine.io.data import Dataset
from lrbm.engine.kernels import host_backend
from lrbm.engine.model.energy import free_energy
from lrbm.engine.model.layer import Layer, dense_layer
from lrbm.engine.model.units import GaussianUnits
from lrbm.engine.sampling.gibbs import GibbsChains
from lrbm.engine.sampling.inference import Inference, finish
from lrbm.engine.training.run import TrainingRun
from lrbm.engine.training.settings import Settings

# Langevin's ε, in units of σ². A finite step widens the particles' spread, here by about 7%.
STRIDE = 0.25

_TAILS = 6  # σ beyond the furthest mean, where no probability is left


def lattice(*lines: np.ndarray) -> np.ndarray:
    """All points with those coordinates. The first changes fastest."""
    return np.stack(np.meshgrid(*lines), axis=-1).reshape(-1, len(lines))


def _as_images(points: np.ndarray) -> np.ndarray:
    return points.astype(np.float32)[:, None, None]


def run_on(points: np.ndarray, **settings: Any) -> TrainingRun:
    """A run at update 0."""
    images = _as_images(points.clip(0, 1))[:, 0]
    usual = {"model": "rbm", "visible": "gaussian", "batch_size": 128, "schedule": "linear"}
    return TrainingRun.start(Settings().changed(usual | settings), Dataset("points", images, images), host_backend())


@dataclass(frozen=True, eq=False)
class GaussianRbm:
    """The engine's layer, asked about points."""

    layer: Layer

    @classmethod
    def of(cls, run: TrainingRun) -> "GaussianRbm":
        return cls(run.state().layers[0])

    @classmethod
    def of_parameters(
        cls, weights: np.ndarray, bias: np.ndarray, hidden_bias: np.ndarray, sigma: float
    ) -> "GaussianRbm":
        """The model whose pixels have the mean bias + weights·h."""
        layer = dense_layer(weights / sigma**2, bias[None, None] / sigma**2, hidden_bias)
        pixels = replace(layer.visible, kind=GaussianUnits(np.full(layer.visible.grid, sigma**2, np.float32)))
        return cls(replace(layer, visible=pixels))

    @classmethod
    def of_hills(cls, means: np.ndarray, shares: ArrayLike, sigma: float) -> "GaussianRbm":
        """Gaussians in a row: each hidden unit leads from one to the next. Of two hills, the shares are exact."""
        hidden_bias = np.diff(np.log(shares) - np.square(means).sum(axis=1) / (2 * sigma**2))
        return cls.of_parameters(np.diff(means, axis=0).T, means[0], hidden_bias, sigma)

    @property
    def sigma(self) -> float:
        return float(np.sqrt(self.layer.visible.variance.mean()))

    def free_energy(self, points: np.ndarray) -> np.ndarray:
        return free_energy(host_backend(), self.layer, _as_images(points), Inference())

    def denoised(self, points: np.ndarray) -> np.ndarray:
        """r(v), the mean of the pixels given P(h | v)."""
        return self._up_and_down(points, None, None)

    def score(self, points: np.ndarray) -> np.ndarray:
        """∇ log p(v) = (r(v) − v) / σ²"""
        return (self.denoised(points) - points) / self.sigma**2

    def langevin_step(self, points: np.ndarray, random: np.random.Generator, kicks: float = 1) -> np.ndarray:
        """v + ε·∇ log p(v) + kicks·√(2ε)·z. Only if `kicks` is 1 do the points come to follow p(v)."""
        epsilon = STRIDE * self.sigma**2
        return points + epsilon * self.score(points) + kicks * np.sqrt(2 * epsilon) * random.normal(size=points.shape)

    def gibbs_step(self, points: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return self._up_and_down(points, *random.integers(2**62, size=2).tolist())

    def _up_and_down(self, points: np.ndarray, up_key: int | None, down_key: int | None) -> np.ndarray:
        backend = host_backend()
        chains = GibbsChains(backend, self.layer, len(points))
        chains.place(backend.pack(_as_images(points)))
        finish(chains.up(self.layer, Inference(), up_key))
        finish(chains.down(self.layer, Inference(), down_key))
        pixels = chains.visible.probability if down_key is None else chains.visible.state
        return backend.unpack(pixels, len(points)).reshape(points.shape).astype(np.float64)

    @cached_property
    def _everywhere(self) -> tuple[np.ndarray, float]:
        """F on a lattice that covers all the probability, and log Z.

        The hidden states may be too many to list. But p(v) is a mixture of Gaussians of width σ, and summing those at
        a spacing of σ gives their integral to eight digits.
        """
        layer, sigma = self.layer, self.sigma
        weights, bias = sigma**2 * layer.windows.to_matrix(layer.weights), sigma**2 * layer.visible.bias.ravel()
        lowest = bias + weights.clip(None, 0).sum(axis=1) - _TAILS * sigma
        highest = bias + weights.clip(0, None).sum(axis=1) + _TAILS * sigma
        energies = self.free_energy(lattice(*(np.arange(*ends, sigma) for ends in zip(lowest, highest, strict=True))))
        return energies, float(np.logaddexp.reduce(-energies) + len(bias) * np.log(sigma))

    def log_density(self, points: np.ndarray) -> np.ndarray:
        """log p(v), which is what Z is needed for."""
        return -self.free_energy(points) - self._everywhere[1]

    @property
    def typical_log_density(self) -> float:
        """The mean of log p(v) over the model's own draws."""
        energies, log_z = self._everywhere
        return float(np.average(-energies - log_z, weights=np.exp(energies.min() - energies)))
