"""A run's learning curves, and the changes marked on them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..model.layer import Layer
from ..sampling.inference import Activity, Inference, finish, visible_stages
from .score_matching import ScoreTrainer
from .trainer import Trainer

_MOST_POINTS = 400
_MOST_MARKS = 100
_INTERVALS = (25, 50, 100, 200)


class CurvePoint(NamedTuple):
    """What the learning curves show of one update."""

    update: int
    reconstruction: float  # mean squared error of the batch after one pass up and down: only a proxy
    activity: float  # mean hidden probability given the batch
    filters: float  # root mean square of W
    laterals: float  # root mean square of L, or of I


class CurveMark(NamedTuple):
    """A note on the curves: something that was changed at an update."""

    update: int
    topic: str
    text: str


@dataclass(frozen=True)
class Curves:
    """A run's points and marks. Immutable, and bounded: when full, every other point goes and the interval doubles."""

    points: tuple[CurvePoint, ...] = ()
    marks: tuple[CurveMark, ...] = ()
    interval: int = _INTERVALS[0]

    @classmethod
    def for_run(cls, updates: int) -> "Curves":
        """A point costs a copy of the run, so a long run starts with the wider interval that it would reach."""
        return cls(interval=next((n for n in _INTERVALS if n * _MOST_POINTS >= updates), _INTERVALS[-1]))

    def with_point(self, point: CurvePoint) -> "Curves":
        points = (*self.points, point)
        if len(points) <= _MOST_POINTS:
            return replace(self, points=points)
        return replace(self, points=points[::2], interval=2 * self.interval)

    def with_mark(self, mark: CurveMark) -> "Curves":
        """A slider that is dragged leaves one mark, for where it came to rest."""
        marks = self.marks
        if marks and marks[-1].topic == mark.topic and mark.update - marks[-1].update <= 2 * self.interval:
            marks = marks[:-1]
        return replace(self, marks=(*marks, mark)[-_MOST_MARKS:])


def _root_mean_square(values: np.ndarray, count: int) -> float:
    flat = values.ravel()
    return float(np.sqrt(np.einsum("i,i", flat, flat) / count))


def measure(
    trainer: Trainer | ScoreTrainer, layer: Layer, update: int, inference: Inference, scratch: Activity
) -> CurvePoint:
    """The point for the update that `trainer` just made. `layer` is its layer, in NumPy arrays."""
    backend, hidden = trainer.backend, trainer.data_hidden.probability
    finish(visible_stages(backend, trainer.layer, hidden, scratch, inference, None))
    sides = layer.hidden, layer.visible
    laterals = [_root_mean_square(side.laterals, 2 * side.neighbours.count) for side in sides if side.neighbours]
    unit = float(layer.visible.variance.mean()) if layer.visible.is_gaussian else 1.0  # the layer holds W / σ²
    return CurvePoint(
        update,
        backend.mean_squared_error(scratch.probability, trainer.data, trainer.count),
        backend.mean(hidden, trainer.count),
        _root_mean_square(layer.weights, layer.windows.count) * unit,
        laterals[0] if laterals else 0.0,
    )
