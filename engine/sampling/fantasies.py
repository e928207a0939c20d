"""Markov chains that show what a model believes."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..errors import LabError
from ..io.data import from_grids
from ..jobs import Job, part
from ..kernels.backend import Backend, lanes_for
from ..model.layer import Layer
from ..training.state import RunState
from .gibbs import GibbsChains
from .inference import Activity, Clamp, Inference, finish, hidden_stages, noise, pass_up, visible_stages
from .randomness import Purpose, key
from .schedule import STEPS, scheduled_steps

# Chains are run this many at a time, which bounds memory and keeps them in the cache.
_CHUNK = 64
_UNPOOLING_ROUNDS = 4


class Chains:
    """Markov chains in the top of `layers`, which are on `backend`. They start from noise."""

    def __init__(self, backend: Backend, layers: Sequence[Layer], inference: Inference, count: int, seed: int) -> None:
        self._backend, self.count, self._seed = backend, count, seed
        self.layers, self.inference = layers, inference
        self._gibbs = GibbsChains(backend, layers[-1], count)
        self.visible, self.hidden = self._gibbs.visible, self._gibbs.hidden
        self._clamp: Clamp | None = None
        self._restarts = 0
        self.start_from_noise()

    def start_from_noise(self) -> None:
        side, draw = self.layers[-1].visible, key(self._seed, self._restarts, Purpose.NOISE)
        self._start(self._backend.upload(noise(self._backend, side, draw, self.count)))

    def start_from(self, images: np.ndarray, held: np.ndarray | None = None) -> None:
        """Start at `images`. Chains in a single layer keep the pixels where `held` is true."""
        if held is not None and (pixels := self.layers[0].visible).is_gaussian:
            # With a small σ chains hardly move, so what was scribbled must not be where they start.
            images = np.where(held, images, self._backend.download(pixels.mean))
        start = self._backend.pack(pass_up(self._backend, self.layers[:-1], images, self.inference))
        self._start(start)
        if held is not None:
            self._clamp = Clamp(self._backend.pack(np.broadcast_to(held, images.shape)), start)

    def start_from_training(self, state: RunState) -> None:
        """Start where the training chains of `state` stand, which have long forgotten their own start.

        Those are in its top layer, so these must be too. If they are fewer, they are repeated.
        """
        if not state.chains or state.layers[-1].visible.grid != self.layers[-1].visible.grid:
            raise LabError("This layer has no training chains to start from.")
        lanes = np.arange(lanes_for(self.count)) % state.settings.batch_size
        self._start(self._backend.upload(state.chains[0][..., lanes]))

    def _start(self, batch: np.ndarray) -> None:
        self._backend.copy(batch, self.visible.state)
        self._backend.copy(batch, self.visible.probability)
        self._gibbs.place(self.visible.probability)
        self._clamp, self.steps = None, 0
        self._restarts += 1

    def follow(self, layers: Sequence[Layer], inference: Inference) -> None:
        """Carry on under other weights, on the same grids."""
        self.layers, self.inference = layers, inference
        for side, activity in ((layers[-1].visible, self.visible), (layers[-1].hidden, self.hidden)):
            if side.neighbours and activity.previous is None:
                activity.previous = self._backend.batch(side.grid, self.count)

    @property
    def would_go_flat(self) -> bool:
        """Whether to spare them the steps on probabilities: free Gaussian pixels would all slide to one flat image.

        Their means given the sampled hidden units are free of noise anyway.
        """
        return self.layers[-1].visible.is_gaussian and self._clamp is None

    def advance(self, steps: int, sampled: bool) -> None:
        """Take steps of v → h → v, passing on samples (Gibbs fantasies) or probabilities (mean-field ones)."""
        for _ in range(steps):
            up, down = (
                key(self._seed, self._restarts, Purpose.SAMPLING, self.steps, half) if sampled else None
                for half in (0, 1)
            )
            finish(self._gibbs.up(self.layers[-1], self.inference, up))
            finish(self._gibbs.down(self.layers[-1], self.inference, down, self._clamp))
            self.steps += 1

    def images(self) -> np.ndarray:
        """Each chain's pixel probabilities, of shape (count, height, width[, 3])."""
        images = self._backend.unpack(self.visible.probability, self.count)
        for layer in reversed(self.layers[:-1]):
            images = pass_down(self._backend, layer, images, self.inference)
        return from_grids(images)


def pass_down(backend: Backend, layer: Layer, above: np.ndarray, inference: Inference) -> np.ndarray:
    """The visible probabilities, given those of the hidden or pooling units."""
    count, pool = len(above), layer.hidden.pool
    visible = Activity(backend, layer.visible, count)
    spread = partial(layer.hidden.kind.spread, grid=layer.hidden.grid)
    finish(visible_stages(backend, layer, backend.pack(spread(above) / pool**2), visible, inference, None))
    # A pooling unit does not say which unit of its block is on. The image decides, and sharpens in turn.
    for _ in range(_UNPOOLING_ROUNDS if pool > 1 else 0):
        hidden = Activity(backend, layer.hidden, count)
        finish(hidden_stages(backend, layer, visible.probability, hidden, inference, None))
        shares = backend.unpack(hidden.probability, count) / spread(backend.unpack(hidden.output, count) + 1e-30)
        finish(visible_stages(backend, layer, backend.pack(spread(above) * shares), visible, inference, None))
    return backend.unpack(visible.probability, count)


def _settling(chains: Chains) -> Job[np.ndarray]:
    for step in scheduled_steps(chains):
        yield step / STEPS
    return chains.images()


def fantasies(
    backend: Backend,
    layers: Sequence[Layer],
    inference: Inference,
    count: int,
    seed: int,
    start: tuple[np.ndarray, np.ndarray] | None = None,
) -> Job[np.ndarray]:
    """The paper's Figure 4: from noise, 300 sampled steps, then 100 on probabilities alone.

    With `start`, (images, held), the chains begin at the images and keep the held pixels.
    """
    parts = []
    for first in range(0, count, _CHUNK):
        stop = min(first + _CHUNK, count)
        chains = Chains(backend, layers, inference, stop - first, key(seed, first))
        if start:
            chains.start_from(start[0][first:stop], start[1][first:stop])
        parts.append((yield from part(_settling(chains), first / count, stop / count)))
    return np.concatenate(parts)
