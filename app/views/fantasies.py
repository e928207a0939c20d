"""Chains that keep moving, whether or not the run is training: its fantasies, or its draws."""

import time
from dataclasses import replace
from typing import Any

from lrbm.engine.errors import LabError
from lrbm.engine.sampling.draws import TEMPERATURES
from lrbm.engine.sampling.fantasies import Chains
from lrbm.engine.sampling.schedule import is_sampling
from lrbm.engine.training.settings import DECLARED
from lrbm.engine.training.state import RunState

from ..protocol.encoding import MOST_PIXELS, pictures
from ..protocol.parts import Part, one_of, within
from ..training.selection import Selection
from .draws import RUNGS, DrawChoices, LiveDraws, can_temper
from .view import subject_of

_STEPS_A_SECOND = 60
_STEPS_A_SECOND_FROM_NOISE = 150
_USUAL_FRAME = 0.07  # seconds


def _era(state: RunState) -> tuple[int, int]:
    """A value that changes 1, 2, 4, 8, … updates after the learning rate starts afresh."""
    start = state.segment[0]
    return start, (state.update - start).bit_length()


class FantasiesView(Part):
    """The live fantasies or draws. They move only as frames are sent, so a tab that nobody watches costs nothing."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.kind, self.mode, self._choices = "fantasies", "gibbs", DrawChoices()
        self._origin = "training"
        self._chains: Chains | LiveDraws | None = None
        self._made_for: object = None
        self._era: object = None  # of training, when the chains last started
        self._is_chosen = False  # whether a person chose that start
        self._restarts = 0
        self._owed, self._since = 0.0, time.monotonic()
        self._drawn: tuple[int, Any] = -1, None

    def on_kind(self, kind: str) -> None:
        self.kind = one_of("kind", kind, ("fantasies", "draws"))

    def on_sampler(self, sampler: str) -> None:
        one_of("sampler", sampler, ("gibbs", "tempering"))
        if sampler == "tempering" and not can_temper(self.selection.layers[-1]):
            raise LabError("This model is too large to temper on the page. Save it, and use lrbm sample --draw.")
        self._choose(sampler=sampler)

    def on_temperature(self, temperature: float) -> None:
        self._choose(temperature=within("The temperature", temperature, *TEMPERATURES))

    def on_hottest(self, hottest: float) -> None:
        self._choose(hottest=within("The hottest copy's temperature", hottest, *DECLARED["hottest"].bounds))

    def _choose(self, **choices: Any) -> None:
        if (chosen := replace(self._choices, **choices)) != self._choices and self.kind == "draws":
            self._origin, self._drawn = "change", (-1, None)
        self._choices = chosen

    def on_mode(self, mode: str) -> None:
        self.mode = one_of("mode", mode, ("gibbs", "mean-field"))

    def on_restart(self, origin: str) -> None:
        chains = self.chains
        self._origin, self._is_chosen = one_of("origin", origin, ("noise", "data")), True
        self._start(chains)

    @property
    def chains(self) -> Chains | LiveDraws:
        selection, layers = self.selection, self.selection.layers
        if self._chains is None or self._made_for != (selection.lineage, selection.depth, self.kind):
            pixels = layers[0].visible.grid.size
            count = 16 if 16 * pixels <= MOST_PIXELS else 8 if pixels <= 128**2 else 2
            backend, seed = selection.backend, selection.settings.seed
            if self.kind == "draws":
                self._chains = LiveDraws(backend, layers, self._choices, count, seed)
            else:
                self._chains = Chains(backend, layers, selection.inference, count, seed)
            self._made_for, self._is_chosen = (selection.lineage, selection.depth, self.kind), False
            self._origin = self._fair_origin()
            self._start(self._chains)
        if isinstance(self._chains, LiveDraws):
            self._chains.follow(layers, self._choices)
        else:
            self._chains.follow(layers, selection.inference)
        if self._is_outgrown():
            self._origin = self._fair_origin()
            self._start(self._chains)
        return self._chains

    def _fair_origin(self) -> str:
        """Training's own chains, if it has any, have long forgotten their start."""
        return "noise" if subject_of(self.selection).chain_states is None else "training"

    def _is_outgrown(self) -> bool:
        """Whether the chains should rejoin training's persistent ones, as they do each time that it doubles in length.

        Learning never looks at these chains. One that drifts where the young model lets it, such as to a blank image,
        is walled in there as the weights grow, and would show for ever a state that the trained model does not visit.
        Score matching has no chains to rejoin, so there they start from noise again.
        """
        selection = self.selection
        if self._is_chosen or self._era == _era(selection.state) or selection.settings.algorithm == "cd":
            return False
        return selection.settings.algorithm == "score" or subject_of(selection).chain_states is not None

    def _start(self, chains: Chains | LiveDraws) -> None:
        selection, self._drawn = self.selection, (-1, None)
        self._era = _era(selection.state)
        if self._origin == "data":
            chains.start_from(selection.test_images(self._restarts * chains.count, chains.count))
            self._restarts += 1
        elif self._origin == "training":
            chains.start_from_training(selection.state)
            self._advance(chains, sampled=True)
        else:
            chains.start_from_noise()

    def _is_leaving_noise(self, chains: Chains | LiveDraws) -> bool:
        """As in the paper's Figure 4, mean-field fantasies from noise are sampled at first."""
        return self._origin == "noise" and isinstance(chains, Chains) and is_sampling(chains)

    @staticmethod
    def _advance(chains: Chains | LiveDraws, sampled: bool) -> None:
        if isinstance(chains, LiveDraws):
            chains.advance()
        else:
            chains.advance(1, sampled)

    def work(self) -> bool:
        """The steps that are owed. On a crowded server fewer are taken, and the debt lapses."""
        if self._chains is None or self._owed < 1:
            return False
        self._owed -= 1
        chains = self._chains
        self._advance(chains, sampled=self.mode == "gibbs" or self._is_leaving_noise(chains))
        return True

    def show(self) -> dict[str, Any]:
        chains, now = self.chains, time.monotonic()
        elapsed, self._since = now - self._since, now
        cost = RUNGS if isinstance(chains, LiveDraws) and chains.is_tempered else 1
        if self._is_leaving_noise(chains):
            self._owed = max(1, _STEPS_A_SECOND_FROM_NOISE * min(elapsed, _USUAL_FRAME))
        elif self.is_crowded:  # a turn for `work` may not come before the next frame
            self._owed = 1
            self.work()
        else:
            self._owed = max(1, _STEPS_A_SECOND / cost * min(elapsed, 2 * _USUAL_FRAME))
        if self._drawn[0] != chains.steps:
            self._drawn = chains.steps, pictures(self.selection.state.data.shown(chains.images()))
        return {
            "images": self._drawn[1],
            "mode": self.mode,
            "gaussian": self.selection.layers[0].visible.is_gaussian,
            "steps": chains.steps,
            "origin": self._origin,
            "sampling": self._is_leaving_noise(chains),
            "draws": chains.facts() if isinstance(chains, LiveDraws) else None,
        }
