"""A trained model, as a lecturer's experiment or figure gets it: in plain arrays, with nothing of the engine."""

from types import MappingProxyType

import numpy as np
from numpy.typing import ArrayLike

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import as_grids, from_grids
from lrbm.engine.jobs import Job
from lrbm.engine.kernels import host_backend
from lrbm.engine.measures.images import binarize_for, padding_for, prepared, spread_over
from lrbm.engine.model.energy import free_energy
from lrbm.engine.sampling.inference import Activity, Inference, finish, infer_hidden, visible_stages
from lrbm.engine.training.state import RunState

from ..experiment import Values
from ..experiments import models

MODEL_SETTINGS = MappingProxyType(models.SETTINGS)


class Model:
    """A run's first layer. Images are (count, height, width), without the margin that the model may add."""

    def __init__(self, state: RunState) -> None:
        self._state, self._layer, self._inference = state, state.layers[0], Inference.of(state.settings)
        self._pad = padding_for(self._layer.visible.grid, state.data.shape)

    def test_images(self, count: int) -> np.ndarray:
        """At most that many of the test part, binarised as in training, and the same each time."""
        images, binarize = spread_over(self._state.data.test, count), self._state.settings.binarize
        grids = prepared(
            images, self._layer.visible.grid, binarize_for(self._layer, binarize), np.random.default_rng(0)
        )
        return self._images(grids)

    def hidden(self, images: ArrayLike) -> np.ndarray:
        """p(hⱼ = 1 | v): (count, hidden units)."""
        backend, grids = host_backend(), self._grids(images)
        probabilities = infer_hidden(backend, self._layer, grids, self._inference).probability
        return backend.unpack(probabilities, len(grids)).reshape(len(grids), -1)

    def visible(self, hidden: ArrayLike) -> np.ndarray:
        """Each pixel's mean given those states of the hidden units, as images."""
        backend, grid, states = host_backend(), self._layer.hidden.grid, np.asarray(hidden, np.float32)
        if states.ndim != 2 or states.shape[1] != grid.size or not len(states):
            raise LabError(f"The hidden states must have the shape (count, {grid.size}), not {states.shape}.")
        pixels = Activity(backend, self._layer.visible, len(states))
        packed = backend.pack(np.ascontiguousarray(states.reshape(-1, *grid)))
        finish(visible_stages(backend, self._layer, packed, pixels, self._inference, None))
        return self._images(backend.unpack(pixels.probability, len(states)))

    def free_energy(self, images: ArrayLike) -> np.ndarray:
        """F(v) of each image, so that p(v) ∝ exp(−F(v)). With hidden laterals it is mean field's upper bound."""
        return free_energy(host_backend(), self._layer, self._grids(images), self._inference)

    def _grids(self, images: ArrayLike) -> np.ndarray:
        values, shape = np.asarray(images, np.float32), self._state.data.shape
        if values.shape[1:] != shape or not len(values):
            raise LabError(f"The images must have the shape (count, {', '.join(map(str, shape))}), not {values.shape}.")
        return as_grids(values, self._pad)

    def _images(self, grids: np.ndarray) -> np.ndarray:
        height, width = self._state.data.shape[:2]
        return from_grids(grids[:, :, self._pad : self._pad + height, self._pad : self._pad + width]).copy()


def trained(settings: Values, seed: int) -> Job[Model]:
    """The model that the `MODEL_SETTINGS` among `settings` describe: `model = yield from trained(settings, seed)`."""
    if "preset" not in settings:
        raise LabError("To train a model, declare its settings: `settings=MODEL_SETTINGS | {…}`.")
    return Model((yield from models.trained(settings, seed)))
