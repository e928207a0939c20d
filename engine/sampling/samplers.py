"""Samplers: the ways to draw the fantasies that an update compares with its data.

To add one, subclass `Sampler`, and name it in `SAMPLERS` and among the choices of the setting `algorithm`.
From outside the package, pass a function instead: see `own_sampler`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from ..kernels.backend import Array, Backend
from ..model.layer import Layer
from ..training.settings import Settings
from .gibbs import GibbsChains
from .inference import Inference, hidden_stages
from .randomness import Purpose, key
from .tempering import StoredLadder, SwapRates, TemperedWalk, inverse_temperatures
from .walks import Walk, WalkMaker

# Batches of v and h in NumPy arrays: the chains, as a run's state holds them.
StoredChains: TypeAlias = tuple[np.ndarray, np.ndarray]
SIDES = ("visible", "hidden")


class Sampler(ABC):
    """Training's chains in one layer. `draw` moves copies of them, and only `keep` makes those the chains."""

    def __init__(self, backend: Backend, layer: Layer, count: int, stored: StoredChains | None = None) -> None:
        self._backend, self._layer, self._count = backend, layer, count
        self.ladder: StoredLadder | None = None  # tempering's hot chains, after the last update
        self._gibbs = GibbsChains(backend, layer, count)
        self.visible, self.hidden = self._gibbs.visible, self._gibbs.hidden  # the fantasies of the latest `draw`
        # The chains' (v, h) after the last update, if there has been one.
        self.chains = (backend.upload(stored[0]), backend.upload(stored[1])) if stored else None

    @property
    @abstractmethod
    def starts_at_data(self) -> bool:
        """Whether the next `draw` starts at the data, and so needs a sample of its hidden units."""

    def draw(
        self, data: tuple[Array, Array], inference: Inference, settings: Settings, update: int
    ) -> Iterator[tuple[str, int, int]]:
        """Take k Gibbs steps into `visible` and `hidden`. Pauses with (side, step, iteration of its inference)."""
        gibbs, layer = self._gibbs, self._layer
        gibbs.place(*self._start(data))
        for step in range(settings.gibbs_steps):
            for iteration in gibbs.down(layer, inference, key(settings.seed, update, Purpose.FANTASY_VISIBLE, step)):
                yield "visible", step, iteration
            for iteration in gibbs.up(layer, inference, key(settings.seed, update, Purpose.FANTASY_HIDDEN, step)):
                yield "hidden", step, iteration

    def draw_by(
        self, make: WalkMaker, data: tuple[Array, Array], inference: Inference, settings: Settings, update: int
    ) -> Iterator[tuple[str, int, int]]:
        """As `draw`, but with the steps of another walk."""
        walk = make(self._backend, self._layer, self._count)
        v, h = map(self._backend.download, self._start(data))
        walk.place(self._layer.visible.kind.compact(v).astype(np.float32), h)  # grey data is no state of binary units
        yield from self._walking(walk, inference, settings, update)

    def _start(self, data: tuple[Array, Array]) -> tuple[Array, Array]:
        return self.chains if self.chains and not self.starts_at_data else data

    def _walking(
        self, walk: Walk, inference: Inference, settings: Settings, update: int
    ) -> Iterator[tuple[str, int, int]]:
        backend, layer, visible, hidden = self._backend, self._layer, self.visible, self.hidden
        for step in range(settings.gibbs_steps):
            walk.step(layer, key(settings.seed, update, Purpose.FANTASY_VISIBLE, step))
            v, h = map(backend.upload, walk.states())
            for source, out in ((v, visible.state), (v, visible.probability), (h, hidden.state)):
                backend.copy(source, out)
            yield "visible", step, 0
            # The rule compares the hidden probabilities of data and fantasies, so both are inferred in the same way.
            draw = key(settings.seed, update, Purpose.FANTASY_HIDDEN, step) if inference.gibbs else None
            for iteration in hidden_stages(backend, layer, v, hidden, inference, draw, hidden.state):
                yield "hidden", step, iteration

    def keep(self) -> None:
        """The drawn states become the chains, and the old chains' memory is free for the next `draw`."""
        v, h = self.visible.state, self.hidden.state
        spare = self.chains or (self._backend.zeros(v.shape), self._backend.zeros(h.shape))
        self.chains, (self.visible.state, self.hidden.state) = (v, h), spare

    def stored(self) -> StoredChains | None:
        """A copy of the chains, from which a new sampler of any kind carries on."""
        if not self.chains:
            return None
        return self._backend.download(self.chains[0]), self._backend.download(self.chains[1])


class ContrastiveDivergence(Sampler):
    """CD-k (Hinton, 2002): the chains restart at the data in every update."""

    @property
    def starts_at_data(self) -> bool:
        return True


class PersistentContrastiveDivergence(Sampler):
    """PCD-k (Tieleman, 2008): the chains start at the first batch, and then carry on from update to update."""

    @property
    def starts_at_data(self) -> bool:
        return self.chains is None


class ParallelTempering(PersistentContrastiveDivergence):
    """PCD whose chains swap with hotter copies (Desjardins and others, 2010). A new rung starts as the one below it."""

    def __init__(self, backend: Backend, layer: Layer, count: int, stored: StoredChains | None = None) -> None:
        super().__init__(backend, layer, count, stored)
        self._walk = TemperedWalk(backend, layer, count, ())
        self._has_moved = False  # whether the walk holds the ladder of the latest draw

    def draw(
        self, data: tuple[Array, Array], inference: Inference, settings: Settings, update: int
    ) -> Iterator[tuple[str, int, int]]:
        walk, (v, h) = self._walk, map(self._backend.download, self._start(data))
        hot, walk.swaps = self.ladder or ((), SwapRates())
        walk.betas, rungs = inverse_temperatures(settings.rungs, settings.hottest), [(v, h), *hot]
        walk.rungs = (rungs + rungs[-1:] * settings.rungs)[: settings.rungs]
        yield from self._walking(walk, inference, settings, update)
        self._has_moved = True

    def draw_by(
        self, make: WalkMaker, data: tuple[Array, Array], inference: Inference, settings: Settings, update: int
    ) -> Iterator[tuple[str, int, int]]:
        self._has_moved = False
        return super().draw_by(make, data, inference, settings, update)

    def keep(self) -> None:
        super().keep()
        if self._has_moved:
            hot = tuple(compact_chains(rung, self._layer) for rung in self._walk.rungs[1:])
            self.ladder = StoredLadder(hot, self._walk.swaps)


SAMPLERS: dict[str, type[Sampler]] = {
    "pcd": PersistentContrastiveDivergence,
    "cd": ContrastiveDivergence,
    "tempering": ParallelTempering,
}


def compact_chains(chains: StoredChains, layer: Layer) -> StoredChains:
    """Each side's states, as its kind of unit stores them."""
    return layer.visible.kind.compact(chains[0]), layer.hidden.kind.compact(chains[1])
