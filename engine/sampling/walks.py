"""Walks: ways to move a batch of chains that leave a layer's p(v, h) unchanged."""

from collections.abc import Callable
from typing import Protocol, TypeAlias

import numpy as np

from ..kernels.backend import Backend
from ..model.layer import Layer
from .gibbs import GibbsChains
from .inference import Clamp, Inference, finish
from .randomness import key

# Where there are laterals, only sequential Gibbs sampling is exact. Mean field is not.
EXACT = Inference(gibbs=True)


class Walk(Protocol):
    """Chains in one layer. The layer comes with each step, since the weights may move under the chains."""

    def place(self, v: np.ndarray, h: np.ndarray) -> None:
        """Put the chains at these batches."""

    def step(self, layer: Layer, draw: int, clamp: Clamp | None = None) -> None:
        """Move every chain once, with the random numbers of the key `draw`."""

    def states(self) -> tuple[np.ndarray, np.ndarray]:
        """Batches of v and h, which the caller may keep but not change."""


# It makes a walk on a back end, for a layer and a number of chains.
WalkMaker: TypeAlias = Callable[[Backend, Layer, int], Walk]


class GibbsWalk:
    """v ~ p(v | h), then h ~ p(h | v)."""

    def __init__(self, backend: Backend, layer: Layer, count: int) -> None:
        self._backend, self._gibbs = backend, GibbsChains(backend, layer, count)
        self.visible, self.hidden = self._gibbs.visible, self._gibbs.hidden

    def place(self, v: np.ndarray, h: np.ndarray) -> None:
        self._gibbs.place(self._backend.upload(v), self._backend.upload(h))
        self._placed: tuple[np.ndarray, np.ndarray] | None = v, h

    def step(self, layer: Layer, draw: int, clamp: Clamp | None = None) -> None:
        finish(self._gibbs.down(layer, EXACT, key(draw, 0), clamp))
        finish(self._gibbs.up(layer, EXACT, key(draw, 1)))
        self._placed = None

    def states(self) -> tuple[np.ndarray, np.ndarray]:
        return self._placed or (self._backend.download(self.visible.state), self._backend.download(self.hidden.state))
