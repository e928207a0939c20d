"""The chains behind Explore's draws, which the view of the fantasies shows in their place."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lrbm.engine.io.data import from_grids
from lrbm.engine.jobs import complete
from lrbm.engine.kernels.backend import Backend
from lrbm.engine.measures.subject import Subject
from lrbm.engine.model.layer import Layer
from lrbm.engine.sampling.draws import DrawChains, Method, Start, passed_up
from lrbm.engine.sampling.tempering import TemperedWalk, inverse_temperatures
from lrbm.engine.sampling.walks import GibbsWalk
from lrbm.engine.training.state import RunState

RUNGS = 8
# Beyond these, a ladder would take more memory than a page claims for its views.
_MOST_TEMPERED_WEIGHTS, _MOST_TEMPERED_UNITS = 2**22, 2**15


def can_temper(layer: Layer) -> bool:
    weights = sum(values.size for values in layer.arrays().values())
    return (
        weights <= _MOST_TEMPERED_WEIGHTS and layer.visible.grid.size + layer.hidden.grid.size <= _MOST_TEMPERED_UNITS
    )


@dataclass(frozen=True)
class DrawChoices:
    """What a person can choose about the draws."""

    sampler: str = "gibbs"
    temperature: float = 1.0
    hottest: float = 2.0


class LiveDraws:
    """Chains whose weights, sampler and temperature change under them. They start as the fantasies' `Chains` do."""

    def __init__(self, backend: Backend, layers: Sequence[Layer], choices: DrawChoices, count: int, seed: int) -> None:
        self._backend, self.count, self._seed = backend, count, seed
        self._layers, self._choices = layers, choices
        self._chains = self._new_chains()
        self.steps = 0  # since the start, or since a choice changed

    def _new_chains(self) -> DrawChains:
        betas, self._seed = _walk_for(self._layers[-1], self._choices)[0], self._seed + 1
        walk = partial(TemperedWalk, betas=betas) if betas else GibbsWalk
        method = Method(temperature=self._choices.temperature, walk=walk)
        return DrawChains(self._backend, self._layers, method, self.count, self._seed)

    def start_from_noise(self) -> None:
        self._start(Start())

    def start_from(self, images: np.ndarray) -> None:
        self._start(Start(passed_up(self._backend, self._layers, images)))

    def start_from_training(self, state: RunState) -> None:
        self._start(Start(Subject.of(state).chain_states))

    def _start(self, start: Start) -> None:
        self._chains.start(start)
        self.steps = 0

    def follow(self, layers: Sequence[Layer], choices: DrawChoices) -> None:
        """Carry on from where the chains stand."""
        if layers is self._layers and choices == self._choices:
            return
        if choices != self._choices:
            self.steps = 0
        needs_new_walk = _walk_for(layers[-1], choices) != _walk_for(self._layers[-1], self._choices)
        self._layers, self._choices = layers, choices
        if needs_new_walk:
            start, self._chains = Start(self._chains.top_states()[0]), self._new_chains()
            self._chains.start(start)
        else:
            self._chains.follow(layers, choices.temperature)

    @property
    def is_tempered(self) -> bool:
        return isinstance(self._chains.walk, TemperedWalk)

    def facts(self) -> dict[str, Any]:
        """What the page shows beside the pictures."""
        choices, rates = self._choices, [round(rate, 2) for rate in self._chains.swap_rates]
        return {
            "temperature": choices.temperature,
            "hottest": choices.hottest,
            "tempered": self.is_tempered,
            "swap_rates": rates,
        }

    def advance(self) -> None:
        self._chains.advance()
        self.steps += 1

    def images(self) -> np.ndarray:
        return from_grids(complete(self._chains.images(sweeps=0)))


def _walk_for(layer: Layer, choices: DrawChoices) -> tuple[tuple[float, ...], object]:
    """The ladder, if there is one, and the shapes that a walk's arrays are made for."""
    is_tempered = choices.sampler == "tempering" and can_temper(layer)
    shapes = layer.windows, layer.visible.neighbours, layer.hidden.neighbours
    return inverse_temperatures(RUNGS, choices.hottest) if is_tempered else (), shapes
