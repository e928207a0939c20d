"""Images of two real-valued pixels, which are points in a plane: data there, and the models that learn it."""

import numpy as np

from lrbm.engine.jobs import Job, part
from lrbm.engine.training.run import TrainingRun

from ..sharing import Shared
from .gaussian_rbm import GaussianRbm, run_on

ACROSS, UP = (0.0, 1.0), (0.2, 0.8)  # the part of the plane that is shown
SIGMA = 0.045
NOISE_LEVELS = (0.3, 0.22, 0.16, 0.12, 0.09, 0.065, SIGMA)
UPDATES = 1000
LEFT_SHARE, ISLANDS_APART, ISLAND_SPREAD = 0.8, 0.56, 0.025

_POINTS = 160
_UPDATES_WHEN_BLURRED = 400
_RULES = {
    "cd": {"algorithm": "cd", "gibbs_steps": 3, "learning_rate": 0.1, "momentum": 0.7},
    "score": {"algorithm": "score", "learning_rate": 0.1},
}
_DENOISERS: Shared[list[GaussianRbm]] = Shared(256)


def ring(random: np.random.Generator) -> np.ndarray:
    angles = 2 * np.pi * (np.arange(_POINTS) + random.random()) / _POINTS
    return random.normal(0.5 + np.column_stack([0.3 * np.cos(angles), 0.19 * np.sin(angles)]), 0.012)


def _island_middles(distance: float) -> np.ndarray:
    return np.array([[0.5 - distance / 2, 0.5], [0.5 + distance / 2, 0.5]])


def islands(random: np.random.Generator, distance: float = ISLANDS_APART) -> np.ndarray:
    """Two clusters, of which the left one has `LEFT_SHARE` of the points."""
    on_the_left = round(LEFT_SHARE * _POINTS)
    return random.normal(_island_middles(distance).repeat([on_the_left, _POINTS - on_the_left], axis=0), ISLAND_SPREAD)


def two_hills(left: float, distance: float, sigma: float) -> GaussianRbm:
    """The model that is just two Gaussians at the islands' places, with the share `left` in the left one."""
    return GaussianRbm.of_hills(_island_middles(distance), [left, 1 - left], sigma)


def scattered(count: int, random: np.random.Generator) -> np.ndarray:
    """Points from all over the part that is shown."""
    return random.uniform((ACROSS[0], UP[0]), (ACROSS[1], UP[1]), (count, 2))


def left_share(points: np.ndarray) -> float:
    return float((points[:, 0] < 0.5).mean())


def distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """From each point to the nearest of the `others`."""
    across, up = (np.subtract.outer(points[:, axis], others[:, axis]) for axis in (0, 1))
    return np.sqrt((across**2 + up**2).min(axis=1))


def started(points: np.ndarray, rule: str, sigma: float, seed: int, updates: int = UPDATES) -> TrainingRun:
    """A run on those points at update 0. `rule` is cd or score."""
    return run_on(points, hidden=32, sigma=sigma, seed=seed, updates=updates, **_RULES[rule])


def _denoiser(points: np.ndarray, sigma: float, seed: int) -> Job[list[GaussianRbm]]:
    def training(finished: list[GaussianRbm]) -> Job[None]:
        run = started(points, "score", sigma, seed, UPDATES if sigma == SIGMA else _UPDATES_WHEN_BLURRED)
        yield from run.training()
        finished.append(GaussianRbm.of(run))

    return _DENOISERS.get((points.tobytes(), sigma, seed), [], training).following()


def denoisers(points: np.ndarray, seed: int, levels: tuple[float, ...] = (SIGMA,)) -> Job[list[GaussianRbm]]:
    """For each level of noise, a model that has learned to remove it. All who have the same points share them."""
    models = []
    for at, sigma in enumerate(levels):
        models += yield from part(_denoiser(points, sigma, seed), at / len(levels), (at + 1) / len(levels))
    return models
