"""What the top layer's hidden units do with images."""

from dataclasses import dataclass

import numpy as np

from ..io.data import as_grids
from ..sampling.inference import infer_hidden
from .subject import Subject

ACTIVITY_IMAGES = 16
_ACTIVITY_BINS = 25


@dataclass(frozen=True, eq=False)
class UnitEquation:
    """One unit's terms for one image. Without pooling, settled mean field has probability = σ(their sum)."""

    input: float  # from the layer below
    bias: float
    neighbours: float | None  # through the laterals, if there are any
    probability: float
    maps: np.ndarray  # the probabilities of all hidden units, (maps, height, width)


@dataclass(frozen=True, eq=False)
class HiddenActivity:
    """A histogram of P(h = 1 | v), over all hidden units and the first few test images."""

    edges: np.ndarray
    shares: np.ndarray  # of each bin; they add up to 1


def unit_equation(subject: Subject, image: np.ndarray, unit: int) -> UnitEquation:
    """`image` is (height, width[, 3]) as the model sees it, and `unit` counts map by map, then row by row."""
    layer = subject.layers[-1]
    side = layer.hidden
    hidden = infer_hidden(subject.backend, layer, subject.passed_up(as_grids(image[None], 0)), subject.inference)
    maps, bias, neighbours = hidden.probability[..., 0], float(side.bias.flat[unit]), None
    if side.neighbours:
        neighbours = float((side.neighbours.picture(side.laterals, unit) * maps).sum())
    return UnitEquation(float(hidden.field[..., 0].flat[unit]) - bias, bias, neighbours, float(maps.flat[unit]), maps)


def hidden_activity(subject: Subject) -> HiddenActivity:
    images = subject.passed_up(subject.test_images(0, ACTIVITY_IMAGES))
    hidden = infer_hidden(subject.backend, subject.layers[-1], images, subject.inference).probability
    counts, edges = np.histogram(hidden, _ACTIVITY_BINS, (0, 1))
    return HiddenActivity(edges, counts / hidden.size)
