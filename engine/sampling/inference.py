"""The two conditionals, p(h | v) and p(v | h), for every kind of layer.

Without laterals they factorise, and one pass gives them exactly. With laterals they are found by
damped mean field or by sequential Gibbs sampling. The `…_stages` generators pause after the first
pass (yielding 0) and after each iteration, so that the slow-motion view can look in.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..kernels.backend import Array, Backend, Units, lanes_for
from ..model.geometry import Windows
from ..model.layer import Layer, Side
from ..training.settings import Settings
from ..turns import give_way
from . import randomness

# Sweeps that take an independent draw to the posterior, where no chain's own state is at hand.
BURN_IN_SWEEPS = 20


@dataclass(frozen=True)
class Inference:
    """How a side with laterals is inferred: by Gibbs sweeps, or by iterations of damped mean field."""

    gibbs: bool = False
    damping: float = 0.2
    iterations: int = 5

    @classmethod
    def of(cls, settings: Settings) -> "Inference":
        return cls(settings.inference == "gibbs", settings.damping, settings.iterations)


@dataclass(frozen=True)
class Clamp:
    """Two batches: which units are held, and at what."""

    held: Array
    values: Array


class Activity(Units):
    """The batches that inference on one side needs."""

    def __init__(self, backend: Backend, side: Side, count: int) -> None:
        super().__init__(*(backend.batch(side.grid, count) for _ in range(3)))
        # Mean field writes its next iterate here, and then swaps; afterwards it holds the one before.
        self.previous = backend.batch(side.grid, count) if side.neighbours else None
        self.pooled = backend.batch(side.output, count) if side.pool > 1 else None

    @property
    def output(self) -> Array:
        """The probabilities that a layer above is trained on."""
        return self.probability if self.pooled is None else self.pooled


def hidden_stages(
    backend: Backend,
    layer: Layer,
    visible: Array,
    hidden: Activity,
    inference: Inference,
    key: int | None,
    own_state: Array = None,
) -> Iterator[int]:
    """Infer h given v into `hidden`.

    Without a `key` nothing is sampled, and so laterals get mean field. Gibbs inference takes one
    sweep from a chain's `own_state`, or else burns in from an independent draw.
    """
    side = layer.hidden
    product = partial(backend.up, layer.windows, layer.weights, side.bias, visible)
    side.kind.activate(backend, product, hidden, None if side.neighbours else key)
    yield 0
    if side.neighbours:
        yield from _settle(backend, side.neighbours, side.laterals, hidden, inference, key, own_state)


def visible_stages(
    backend: Backend,
    layer: Layer,
    hidden: Array,
    visible: Activity,
    inference: Inference,
    key: int | None,
    own_state: Array = None,
    clamp: Clamp | None = None,
) -> Iterator[int]:
    """Infer v given h into `visible`, as `hidden_stages` does, holding the pixels of `clamp`."""
    side = layer.visible
    product = partial(backend.down, layer.windows, layer.weights, side.bias, hidden)
    side.kind.activate(backend, product, visible, None if side.neighbours else key)
    if clamp:
        backend.clamp(clamp.held, clamp.values, visible)
    yield 0
    if side.neighbours:
        yield from _settle(backend, side.neighbours, side.laterals, visible, inference, key, own_state)
        if clamp:
            backend.clamp(clamp.held, clamp.values, visible)


def _settle(
    backend: Backend,
    neighbours: Windows,
    laterals: Array,
    units: Activity,
    inference: Inference,
    key: int | None,
    own_state: Array,
) -> Iterator[int]:
    if inference.gibbs and key is not None:
        if own_state is None:
            backend.sample(units.probability, key, units.state)
        elif own_state is not units.state:
            backend.copy(own_state, units.state)
        for sweep in range(1, 1 + (BURN_IN_SWEEPS if own_state is None else 1)):
            backend.gibbs_sweep(neighbours, laterals, units, randomness.key(key, sweep))
            yield sweep
        return
    for iteration in range(1, 1 + inference.iterations):
        current, following = units.probability, units.previous
        backend.mean_field_step(neighbours, laterals, units.field, current, inference.damping, following)
        units.probability, units.previous = following, current
        if key is not None and iteration == inference.iterations:
            backend.sample(units.probability, key, units.state)
        yield iteration


def noise(backend: Backend, side: Side, key: int, count: int) -> np.ndarray:
    """A batch, in NumPy, for `count` chains to start from."""
    return side.kind.converted(backend.download).noise(key, backend.download(side.mean), lanes_for(count))


def finish(stages: Iterator[object]) -> None:
    """Run through all stages."""
    for _ in stages:
        give_way()


def infer_hidden(
    backend: Backend, layer: Layer, images: np.ndarray, inference: Inference, key: int | None = None
) -> Activity:
    """h given `images`, of shape (count, maps, height, width), in batches of its own."""
    hidden = Activity(backend, layer.hidden, len(images))
    finish(hidden_stages(backend, layer, backend.pack(images), hidden, inference, key))
    return hidden


def pass_up(backend: Backend, layers: Sequence[Layer], images: np.ndarray, inference: Inference) -> np.ndarray:
    """The probabilities that `layers` hand to the one above them."""
    for layer in layers:
        images = backend.unpack(infer_hidden(backend, layer, images, inference).output, len(images))
    return images
