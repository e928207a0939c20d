"""Distance, variety and ink of a model's fantasies, and of real images for comparison."""

from dataclasses import dataclass

import numpy as np

from ..io.data import Dataset, as_grids, from_grids
from ..jobs import Job
from ..model.layer import Layer
from ..sampling.fantasies import Chains, fantasies
from ..sampling.randomness import key
from .images import spread_over
from .quality import FANTASIES, Quality, quality
from .subject import SEED, Subject


@dataclass(frozen=True, eq=False)
class ScoredFantasies:
    """A model's fantasies, and their scores."""

    images: np.ndarray  # pixel probabilities, (count, height, width)
    quality: Quality


def draw_fantasies(subject: Subject, count: int = FANTASIES, seed: int = SEED) -> Job[np.ndarray]:
    """Fantasies from noise, (count, height, width). A smaller `count` gives the first of a larger one."""
    return fantasies(subject.backend, _uploaded(subject), subject.inference, count, seed)


def first_chains(subject: Subject, count: int, seed: int = SEED) -> Chains:
    """Chains at noise, which the schedule takes to the first few of those fantasies: for watching them form."""
    return Chains(subject.backend, _uploaded(subject), subject.inference, count, key(seed, 0))


def _uploaded(subject: Subject) -> list[Layer]:
    return [layer.converted(subject.backend.upload) for layer in subject.layers]


def fantasy_scores(subject: Subject, seed: int = SEED, count: int = FANTASIES) -> Job[ScoredFantasies]:
    """Draw fantasies, and score them against the training images."""
    images = yield from draw_fantasies(subject, count, seed)
    return ScoredFantasies(images, quality(images, subject.data))


def real_quality(data: Dataset, count: int = FANTASIES) -> Quality:
    """The scores of unseen real images, which a perfect model would match."""
    return quality(from_grids(as_grids(spread_over(data.test, count), 0)), data)
