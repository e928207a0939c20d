"""A run at one update: all that views, files and a rollback need."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..io.data import Dataset
from ..model.cropping import CroppedWeights
from ..model.layer import Layer
from ..sampling.samplers import StoredChains, compact_chains
from ..sampling.tempering import StoredLadder
from .curves import Curves
from .settings import Settings


@dataclass(frozen=True, eq=False)
class RunState:
    """A snapshot of a run. Its arrays are NumPy's, and never change."""

    settings: Settings
    data: Dataset
    layers: tuple[Layer, ...]  # from the image up, as far as training has come; the last is in training
    update: int  # updates done, in all layers
    segment: tuple[int, int]  # the updates at which the learning rate starts afresh, and reaches 0
    curves: Curves = field(default_factory=Curves)
    chains: StoredChains | None = None  # batches of v and h
    velocities: dict[str, np.ndarray] = field(default_factory=dict)
    cropped: CroppedWeights = field(default_factory=dict)  # of the first layer, the one that the radii shape
    learned_at: tuple[int, int] | None = None  # r and r′ in the first layer's last update, if they have changed since
    ladder: StoredLadder | None = None  # with tempering

    @property
    def parameter_count(self) -> int:
        return sum(layer.parameter_count for layer in self.layers)

    @property
    def nbytes(self) -> int:
        """The memory of its own arrays. The data and the finished layers are shared among a run's states."""
        cropped = [kept.weights for kept in self.cropped.values()]
        arrays = [*self.layers[-1].arrays().values(), *self.velocities.values(), *(self.chains or ()), *cropped]
        arrays += [batch for rung in self.ladder.rungs for batch in rung] if self.ladder else []
        return sum(array.nbytes for array in arrays)

    def compacted(self) -> "RunState":
        """An equal state that takes less memory, for keeping. It serves wherever a state does."""
        if not self.chains:
            return self
        return replace(self, chains=compact_chains(self.chains, self.layers[-1]))

    def expanded(self) -> "RunState":
        """The inverse of `compacted`: the chains as float32, ready for arithmetic."""
        if not self.chains or all(batch.dtype == np.float32 for batch in self.chains):
            return self
        return replace(self, chains=(self.chains[0].astype(np.float32), self.chains[1].astype(np.float32)))
