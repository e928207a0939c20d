"""Whether damped mean field settles on an image."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..errors import LabError
from ..jobs import Job
from ..kernels import host_backend
from ..model.layer import Layer
from ..sampling.inference import Activity, Inference, infer_hidden

SETTLED = 0.01  # a residual up to this counts as none
RESIDUAL_FLOOR = 1e-6  # float32 resolves little less
_LEAST_ITERATIONS = 24
_MOST_VALUES = 2**22  # a huge model is followed for fewer iterations


@dataclass(frozen=True, eq=False)
class MeanFieldTrace:
    """Mean field's way on one image: the first pass between the layers, and then each iteration."""

    iterates: np.ndarray  # the probabilities, (1 + iterations, maps, height, width)
    residuals: np.ndarray  # max |σ(input) − h| of each iterate; 0 at a fixed point
    restless: np.ndarray  # in each iterate, the probability of the unit that moves most in all
    verdict: Literal["settles", "oscillates", "creeps"]

    @property
    def unsettled(self) -> int:
        """How many iterates have not settled."""
        return int((self.residuals > SETTLED).sum())


def has_laterals(layer: Layer) -> bool:
    return bool(layer.hidden.neighbours or layer.visible.neighbours)


def long_trace(layer: Layer, image: np.ndarray, inference: Inference) -> Job[MeanFieldTrace]:
    """`mean_field_trace` for longer than the run itself iterates, so that it shows where mean field is heading."""
    units = (layer.hidden if layer.hidden.neighbours else layer.visible).grid.size
    count = min(max(inference.iterations, _LEAST_ITERATIONS), max(_MOST_VALUES // units, 4))
    return mean_field_trace(layer, image, inference.damping, count)


def mean_field_trace(layer: Layer, image: np.ndarray, damping: float, iterations: int) -> Job[MeanFieldTrace]:
    """Follow the hidden units, given `image`, (maps, height, width); or if only the pixels have laterals, those."""
    side = layer.hidden if layer.hidden.neighbours else layer.visible
    if not side.neighbours:
        raise LabError("This model has no laterals, so mean field has nothing to settle.")
    backend = host_backend()
    units = Activity(backend, side, 1)
    if side is layer.hidden:
        backend.up(layer.windows, layer.weights, side.bias, backend.pack(image[None]), units, None)
    else:
        hidden = infer_hidden(backend, layer, image[None], Inference()).probability
        backend.down(layer.windows, layer.weights, side.bias, hidden, units, None)
    current, following = units.probability, np.empty_like(units.probability)
    path = [current[..., 0].copy()]
    # An iteration moves (1 − α) of the way to σ(input), so one more of them gives the last residual.
    for done in range(iterations + 1):
        backend.mean_field_step(side.neighbours, side.laterals, units.field, current, damping, following)
        current, following = following, current
        path.append(current[..., 0].copy())
        yield done / (iterations + 1)
    iterates = np.array(path)
    flat = iterates.reshape(len(path), -1)
    steps = np.diff(flat, axis=0)
    residuals = np.maximum(np.abs(steps).max(axis=1) / (1 - damping), RESIDUAL_FLOOR)
    restless = flat[:-1, np.abs(steps).sum(axis=0).argmax()]
    return MeanFieldTrace(iterates[:-1], residuals, restless, _verdict(steps, residuals[-1]))


def _verdict(steps: np.ndarray, residual: float) -> Literal["settles", "oscillates", "creeps"]:
    if residual <= SETTLED:
        return "settles"
    last_two = steps[-2:, np.abs(steps[-1]).argmax()]
    return "oscillates" if last_two[0] * last_two[-1] < 0 else "creeps"
