"""Spins on a square torus, p(s) ∝ exp(Σ sᵢsⱼ / T), as the engine's samplers take them."""

from collections.abc import Sequence

import numpy as np

from lrbm.engine.io.data.ising import CRITICAL_TEMPERATURE
from lrbm.engine.kernels import host_backend
from lrbm.engine.kernels.backend import lanes_for
from lrbm.engine.model.layer import Layer, dense_layer
from lrbm.engine.model.random_field import Denoiser, Field
from lrbm.engine.sampling.randomness import Purpose, key
from lrbm.engine.sampling.tempering import TemperedWalk, inverse_temperatures

EXPLORE = {"preset": "ising", "tool": "ising"}
_VALLEY = 0.5  # a lattice has crossed once its mean spin is this far on the other side


def torus(temperature: float = 1) -> Field:
    return Field(coupling=1 / temperature, fidelity=0, periodic=True)


def gibbs_chains(images: np.ndarray, temperature: float, seed: int) -> Denoiser:
    """Chains that start at `images` (…, side, side) in 0–1. With no pull towards an image, a denoiser is just that."""
    return Denoiser(images, torus(temperature), "gibbs", seed)


def energies(spins: np.ndarray) -> np.ndarray:
    """−Σ sᵢsⱼ of each lattice."""
    return torus().energy(spins, spins)


def exact_magnetisation(temperatures: np.ndarray) -> np.ndarray:
    """|m| of an infinite lattice, by the formula of Onsager and Yang."""
    return np.where(temperatures < CRITICAL_TEMPERATURE, np.abs(1 - np.sinh(2 / temperatures) ** -4.0) ** (1 / 8), 0)


def island(side: int, share: float) -> np.ndarray:
    """An image that is up, but for a square in its middle with about that share of the spins."""
    image, width = np.ones((side, side), np.float32), round(side * share**0.5)
    inside = slice((side - width) // 2, (side + width) // 2)
    image[inside, inside] = 0
    return image


class Crossings:
    """Counts how often chains have gone from mostly up to mostly down, or back. They start up."""

    def __init__(self, chains: int = 1) -> None:
        self.count, self._valleys = 0, np.ones(chains)

    def see(self, magnetisations: np.ndarray) -> None:
        crossed = self._valleys * magnetisations < -_VALLEY
        self._valleys[crossed] *= -1
        self.count += int(crossed.sum())


def even_rungs(coldest: float, hottest: float, rungs: int) -> list[float]:
    """The temperatures of a ladder as the engine spaces it."""
    return [coldest / beta for beta in inverse_temperatures(rungs, hottest / coldest)]


def as_rbm(side: int) -> Layer:
    """The torus of an even side at T = 1. The black squares of a chequerboard are visible, and the white ones hidden.

    With s = 2x − 1, a link's −ss′ is −4xx′ + 2x + 2x′ − 1, and each spin has four links.
    """
    black, white = (colour.ravel() for colour in torus().colours((side, side)))
    links = torus().neighbour_sums(np.eye(side**2).reshape(-1, side, side)).reshape(side**2, -1)[black][:, white]
    biases = np.full(len(links), -8.0)
    return dense_layer(4 * links, biases.reshape(1, 1, -1), biases)


class Ladders:
    """`count` ladders of lattices under the engine's parallel tempering, all up at first. One rung is plain Gibbs."""

    def __init__(self, side: int, temperatures: Sequence[float], count: int, seed: int) -> None:
        self._backend, self._count, self._seed, self.steps = host_backend(), count, seed, 0
        self._layer, self._colours = as_rbm(side).converted(self._backend.upload), torus().colours((side, side))
        self.walk = TemperedWalk(self._backend, self._layer, count, [1 / each for each in temperatures])
        self.spins = np.ones((len(temperatures), count, side, side), np.int8)

    @property
    def spins(self) -> np.ndarray:
        """A copy, of shape (rungs, ladders, side, side)."""
        spins = np.zeros((len(self.walk.rungs), self._count, *self._colours[0].shape), np.int8)
        for colour, batches in zip(self._colours, zip(*self.walk.rungs, strict=True), strict=True):
            units = np.stack(batches)[..., : self._count].reshape(len(spins), -1, self._count)
            spins[:, :, colour] = 2 * units.swapaxes(1, 2) - 1
        return spins

    @spins.setter
    def spins(self, spins: np.ndarray) -> None:
        def batch(units: np.ndarray, grid: tuple[int, ...]) -> np.ndarray:
            lanes = np.zeros((*grid, lanes_for(self._count)), np.float32)
            lanes[..., : self._count] = (units.T > 0).reshape(*grid, -1)
            return lanes

        (black, white), layer = self._colours, self._layer
        self.walk.rungs = [
            (batch(rung[:, black], layer.visible.grid), batch(rung[:, white], layer.hidden.grid)) for rung in spins
        ]

    def step(self) -> None:
        """A sweep on every rung, and then swaps."""
        self.walk.step(self._layer, key(self._seed, Purpose.SAMPLING, self.steps))
        self.steps += 1
