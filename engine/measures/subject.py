"""What a measure is taken of, and the seed that it draws with."""

from dataclasses import dataclass, field

import numpy as np

from ..io.data import Dataset, as_grids
from ..kernels import host_backend
from ..kernels.backend import Backend
from ..model.layer import Layer
from ..sampling.inference import Inference, pass_up
from ..training.state import RunState
from .images import binarize_for, padding_for

# Every measure draws with this seed unless a person asks for another, and never with the run's own. So one run gets
# one score wherever it is measured, and two runs meet the same sampled test pixels.
SEED = 0


@dataclass(frozen=True, eq=False)
class Subject:
    """A model to measure: its layers, the data that it learned from, and how it infers."""

    layers: tuple[Layer, ...]  # from the image up, in NumPy arrays
    data: Dataset
    inference: Inference = field(default_factory=Inference)
    binarize: str = "sample"  # as in training
    chain_states: np.ndarray | None = None  # v of training's chains in the top layer: (count, maps, height, width)
    is_trained: bool = True
    backend: Backend = field(default_factory=host_backend)  # one whose arrays are NumPy's
    chains_persist: bool = True  # CD's do not: they stay next to the data, whatever the model believes

    @classmethod
    def of(cls, state: RunState, depth: int | None = None) -> "Subject":
        """A run's first `depth` layers, or all of them."""
        layers, settings, chain_states = state.layers[:depth], state.settings, None
        if state.chains and len(layers) == len(state.layers):
            chain_states = np.moveaxis(state.chains[0], -1, 0)[: settings.batch_size]
        binarize = binarize_for(layers[0], settings.binarize)
        known = layers, state.data, Inference.of(settings), binarize, chain_states, state.update > 0
        return cls(*known, chains_persist=settings.algorithm != "cd")

    def test_images(self, first: int, count: int) -> np.ndarray:
        """Test images, not binarised, padded to the model's size: (count, maps, height, width).

        After the last comes the first.
        """
        test = self.data.test
        pad = padding_for(self.layers[0].visible.grid, self.data.shape)
        return as_grids(test[(first + np.arange(count)) % len(test)], pad)

    def passed_up(self, images: np.ndarray) -> np.ndarray:
        """Images as the top layer sees them."""
        return pass_up(self.backend, self.layers[:-1], images, self.inference)
