"""Draws: states that follow p(v). Fantasies do not, since their last steps slide each chain into its mode."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..jobs import Job, part
from ..kernels.backend import Backend, HostBackend, lanes_for
from ..model.layer import Layer, Side
from ..model.temperature import at_temperature
from .inference import Activity, Clamp, Inference, finish, hidden_stages, noise, pass_up, visible_stages
from .randomness import Purpose, key
from .tempering import TemperedWalk
from .walks import EXACT, GibbsWalk, WalkMaker

STEPS = 1000
TEMPERATURES = 0.01, 100
# Chains are run in batches of about this many units, which bounds memory and keeps them in the cache.
_UNITS_AT_A_TIME = 2**17
_MOST_AT_A_TIME = 4096
# With this field a unit is as good as certainly on, and with its negative off.
_CERTAIN = 30


@dataclass(frozen=True)
class Method:
    """How to draw: for how long, at what temperature, and with which walk."""

    steps: int = STEPS
    temperature: float = 1.0
    walk: WalkMaker = GibbsWalk


class Start(NamedTuple):
    """Where chains begin. Arrays are (count, maps, height, width), and are repeated if there are more chains."""

    states: np.ndarray | None = None  # of the top layer's visible units; without them, noise
    held: np.ndarray | None = None  # which of those units are clamped ...
    values: np.ndarray | None = None  # ... and at what

    def rows(self, first: int, stop: int) -> "Start":
        """The start of those chains."""
        return Start(*(None if array is None else array[np.arange(first, stop) % len(array)] for array in self))


def _on(backend: Backend, layers: Sequence[Layer]) -> list[Layer]:
    """Layers of NumPy arrays, for `backend` to read. Only a device needs copies."""
    return [layer if isinstance(backend, HostBackend) else layer.converted(backend.upload) for layer in layers]


def passed_up(backend: Backend, layers: Sequence[Layer], images: np.ndarray) -> np.ndarray:
    """Images as the top of `layers` sees them. The layers' arrays are NumPy's."""
    below = _on(backend, layers[:-1])
    groups = (images[first:stop] for first, stop in batches_of(layers, len(images)))
    return np.concatenate([pass_up(backend, below, group, Inference()) for group in groups])


class DrawChains:
    """Chains in the top of `layers`, whose arrays are NumPy's. `start` them before anything else."""

    def __init__(self, backend: Backend, layers: Sequence[Layer], method: Method, count: int, seed: int) -> None:
        self._backend, self.count, self._seed = backend, count, seed
        self.follow(layers, method.temperature)
        self.walk = method.walk(backend, self.layers[-1], count)
        self._clamp: Clamp | None = None
        self.steps = self._restarts = 0

    def follow(self, layers: Sequence[Layer], temperature: float) -> None:
        """Carry on under other values of the same parameters, or at another temperature."""
        self.layers = _on(self._backend, [at_temperature(layer, temperature) for layer in layers])

    def start(self, start: Start) -> None:
        backend, top, start = self._backend, self.layers[-1], start.rows(0, lanes_for(self.count))
        self._restarts += 1
        self._clamp, self.steps = None, 0
        random = noise(backend, top.visible, self._key(Purpose.NOISE), self.count)
        # Binary units cannot be grey, so each kind takes the nearest state that it has.
        v = np.moveaxis(random, -1, 0) if start.states is None else top.visible.kind.compact(start.states)
        if start.held is not None and start.values is not None:
            values = top.visible.kind.compact(start.values)
            v, self._clamp = np.where(start.held, values, v), Clamp(backend.pack(start.held), backend.pack(values))
        batch, hidden = backend.pack(v), Activity(backend, top.hidden, self.count)
        finish(hidden_stages(backend, top, batch, hidden, EXACT, self._key(Purpose.DATA_HIDDEN)))
        self.walk.place(backend.download(batch), backend.download(hidden.state))

    def _key(self, purpose: Purpose) -> int:
        return key(self._seed, self._restarts, purpose, self.steps)

    def advance(self) -> None:
        """Take one step."""
        self.walk.step(self.layers[-1], self._key(Purpose.SAMPLING), self._clamp)
        self.steps += 1

    @property
    def swap_rates(self) -> tuple[float, ...]:
        """Those of tempering, from the coldest pair of rungs on; with any other walk, none."""
        return self.walk.swaps.rates if isinstance(self.walk, TemperedWalk) else ()

    def top_states(self) -> tuple[np.ndarray, np.ndarray]:
        """v and h of the top layer, each (count, maps, height, width)."""
        v, h = (np.moveaxis(batch[..., : self.count], -1, 0) for batch in self.walk.states())
        return v, h

    def images(self, sweeps: int) -> Job[np.ndarray]:
        """Each chain's pixels, (count, maps, height, width). A stack's layers are sampled on the way down.

        Below the top, pixels that have laterals take that many further Gibbs `sweeps`.
        """
        backend, states = self._backend, self.top_states()[0]
        for depth, layer in reversed(list(enumerate(self.layers[:-1]))):
            draw = key(self._key(Purpose.FANTASY_VISIBLE), depth)
            h, visible = (
                self._unpooled(layer.hidden, states, key(draw, 0)),
                Activity(backend, layer.visible, self.count),
            )
            finish(visible_stages(backend, layer, h, visible, EXACT, key(draw, 1)))
            if neighbours := layer.visible.neighbours:
                for sweep in range(sweeps):
                    backend.gibbs_sweep(neighbours, layer.visible.laterals, visible, key(draw, 2, sweep))
                    yield sweep / sweeps
            states = backend.unpack(visible.state, self.count)
        return states

    def _unpooled(self, side: Side, above: np.ndarray, draw: int) -> np.ndarray:
        """A batch of h. Under a pooling unit that is on, each unit is as likely to be the one, as in the likelihood."""
        backend = self._backend
        if side.pool == 1:
            return backend.pack(above)
        units = Activity(backend, side, self.count)
        units.field = backend.pack(side.kind.spread(np.where(above > 0, _CERTAIN, -_CERTAIN), side.grid))
        backend.pool(side.pool, units, units.pooled, draw)
        return units.state


def batches_of(layers: Sequence[Layer], count: int) -> list[tuple[int, int]]:
    """(first, stop) of each group of chains that run together."""
    widest = max(side.grid.size for layer in layers for side in (layer.visible, layer.hidden))
    size = min(lanes_for(max(_UNITS_AT_A_TIME // widest, 1)), _MOST_AT_A_TIME)
    return [(first, min(first + size, count)) for first in range(0, count, size)]


def _drawing(chains: DrawChains, steps: int) -> Job[np.ndarray]:
    while chains.steps < steps:
        chains.advance()
        yield chains.steps / steps
    return (yield from part(chains.images(steps), 1, 1))


def draws(
    backend: Backend, layers: Sequence[Layer], method: Method, start: Start, count: int, seed: int
) -> Job[np.ndarray]:
    """The last states of `count` independent chains: (count, maps, height, width)."""
    found = []
    for first, stop in batches_of(layers, count):
        chains = DrawChains(backend, layers, method, stop - first, key(seed, first))
        chains.start(start.rows(first, stop))
        found.append((yield from part(_drawing(chains, method.steps), first / count, stop / count)))
    return np.concatenate(found)
