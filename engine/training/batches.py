"""The stream of training batches."""

from collections.abc import Sequence

import numpy as np

from ..io.data import Dataset, as_grids
from ..kernels.backend import Array, Backend, lanes_for
from ..model.geometry import Grid
from ..model.layer import Layer
from ..sampling.inference import Activity, Inference, finish, hidden_stages
from ..sampling.randomness import Purpose, key
from .settings import Settings

_PIXELS_FOR_A_SPREAD = 2**20
# Blank images have no spread, and a density needs one: this is a byte's step.
_LEAST_SPREAD = 1 / 255


def first_sigma(settings: Settings, data: Dataset) -> float:
    """The σ that Gaussian pixels start with: the setting, or else how far the data's pixels lie from their means."""
    if settings.sigma is not None:
        return settings.sigma
    images = as_grids(data.train[:: max(1, data.train.size // _PIXELS_FOR_A_SPREAD)], 0)
    deviations = images - as_grids(data.mean[None], 0)
    return max(float(np.sqrt(np.square(deviations).mean(dtype=np.float64))), _LEAST_SPREAD)


class Batches:
    """The training images as batches: shuffled epochs, end to end, so that every batch is full.

    A batch passes up through the finished layers `below`.
    """

    def __init__(
        self, backend: Backend, data: Dataset, grid: Grid, below: Sequence[Layer], count: int, seed: int
    ) -> None:
        self._backend, self._data, self._count, self._seed = backend, data, count, seed
        self._grey, self._binary = backend.batch(grid, count), backend.batch(grid, count)
        self._below = [(layer, Activity(backend, layer.hidden, count)) for layer in below]
        self._epoch, self._order = -1, np.empty(0, np.int64)
        self.indices = np.zeros(lanes_for(count), np.int64)

    def load(self, update: int, settings: Settings) -> Array:
        """The batch of that update, valid until the next call."""
        self._choose(update)
        self._backend.load(self._data.train, self.indices, batch := self._grey)
        if settings.binarize != "none" and settings.visible == "binary":
            draw = key(self._seed, update, Purpose.BATCH) if settings.binarize == "sample" else None
            self._backend.sample(self._grey, draw, batch := self._binary)
        for layer, hidden in self._below:
            finish(hidden_stages(self._backend, layer, batch, hidden, Inference.of(settings), None))
            batch = hidden.output
        return batch

    def _choose(self, update: int) -> None:
        filled = 0
        while filled < self._count:
            epoch, place = divmod(update * self._count + filled, len(self._data.train))
            if epoch != self._epoch:
                random = np.random.default_rng(key(self._seed, epoch, Purpose.ORDER))
                self._epoch, self._order = epoch, random.permutation(len(self._data.train))
            part = self._order[place : place + self._count - filled]
            self.indices[filled : filled + len(part)] = part
            filled += len(part)
