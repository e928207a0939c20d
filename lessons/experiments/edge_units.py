"""Edges, and what the hidden units of the pretrained `photos` make of them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lrbm.engine.io.data.dataset import as_grids, in_colour
from lrbm.engine.jobs import Job
from lrbm.engine.kernels import host_backend
from lrbm.engine.model import projection
from lrbm.engine.model.energy import hidden_field
from lrbm.engine.training.state import RunState

from . import models

SIDE = 8
ANGLES = np.arange(0, 361, 5)  # in degrees
CONTRAST = 0.5


def edges(angles: ArrayLike, shift: float = 0, contrast: float = CONTRAST) -> np.ndarray:
    """Patches (count, 8, 8), each bright towards its angle: right at 0°, up at 90°. `shift` moves the edge that way."""
    radians, places = np.radians(np.ravel(angles))[:, None, None], np.arange(SIDE) - (SIDE - 1) / 2
    beyond = places * np.cos(radians) - places[:, None] * np.sin(radians) - shift
    return 0.5 + contrast * beyond.clip(-0.5, 0.5)


@dataclass(frozen=True, eq=False)
class EdgeUnits:
    """The model sees colour. Here it gets grey patches, whitened as its own were."""

    state: RunState

    @classmethod
    def opening(cls) -> Job["EdgeUnits"]:
        return cls((yield from models.trained(models.resolve({"preset": "photos", "pretrained": True}), 0)))

    def inputs(self, patches: np.ndarray) -> np.ndarray:
        """To each hidden unit: (count, units)."""
        grids = as_grids(self.state.data.prepared(in_colour(patches)), 0)
        return hidden_field(host_backend(), self.state.layers[0], grids).reshape(len(patches), -1)

    def keenest(self, angle: float) -> int:
        """The unit that gets the most input from that edge."""
        return int(self.inputs(edges(angle)).argmax())

    def filters(self, units: list[int]) -> np.ndarray:
        """Their weights, averaged over the colours."""
        return projection.filters(self.state.layers, units).mean(axis=3)
