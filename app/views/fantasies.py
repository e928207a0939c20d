"""Chains that keep moving, whether or not the run is training."""

import time
from typing import Any

from lrbm.engine.sampling.fantasies import Chains
from lrbm.engine.sampling.schedule import is_sampling
from lrbm.engine.training.state import RunState

from ..protocol.encoding import MOST_PIXELS, pictures
from ..protocol.parts import Part, one_of
from ..training.selection import Selection
from .view import subject_of

_STEPS_A_SECOND = 60
_STEPS_A_SECOND_FROM_NOISE = 150
_USUAL_FRAME = 0.07  # seconds


def _era(state: RunState) -> tuple[int, int]:
    """A value that changes 1, 2, 4, 8, … updates after the learning rate starts afresh."""
    start = state.segment[0]
    return start, (state.update - start).bit_length()


class FantasiesView(Part):
    """The live fantasies. They move only as frames are sent, so a tab that nobody watches costs nothing."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.mode = "gibbs"
        self._origin = "training"
        self._chains: Chains | None = None
        self._made_for: object = None
        self._era: object = None  # of training, when the chains last started
        self._is_chosen = False  # whether a person chose that start
        self._restarts = 0
        self._owed, self._since = 0.0, time.monotonic()
        self._drawn: tuple[int, Any] = -1, None

    def on_mode(self, mode: str) -> None:
        self.mode = one_of("mode", mode, ("gibbs", "mean-field"))

    def on_restart(self, origin: str) -> None:
        chains = self.chains
        self._origin, self._is_chosen = one_of("origin", origin, ("noise", "data")), True
        self._start(chains)

    @property
    def chains(self) -> Chains:
        selection, layers = self.selection, self.selection.layers
        if self._chains is None or self._made_for != (selection.lineage, selection.depth):
            pixels = layers[0].visible.grid.size
            count = 16 if 16 * pixels <= MOST_PIXELS else 8 if pixels <= 128**2 else 2
            self._chains = Chains(selection.backend, layers, selection.inference, count, selection.settings.seed)
            self._made_for, self._is_chosen = (selection.lineage, selection.depth), False
            # Training's own chains have long forgotten their start, so the first picture is a fair one.
            self._origin = "noise" if subject_of(selection).chain_states is None else "training"
            self._start(self._chains)
        self._chains.follow(layers, selection.inference)
        if self._is_outgrown():
            self._origin = "training"
            self._start(self._chains)
        return self._chains

    def _is_outgrown(self) -> bool:
        """Whether the chains should rejoin training's persistent ones, as they do each time that it doubles in length.

        Learning never looks at these chains. One that drifts where the young model lets it, such as to a blank image,
        is walled in there as the weights grow, and would show for ever a state that the trained model does not visit.
        """
        selection = self.selection
        if self._is_chosen or self._era == _era(selection.state) or selection.settings.algorithm == "cd":
            return False
        return subject_of(selection).chain_states is not None

    def _start(self, chains: Chains) -> None:
        selection, self._drawn = self.selection, (-1, None)
        self._era = _era(selection.state)
        if self._origin == "data":
            chains.start_from(selection.test_images(self._restarts * chains.count, chains.count))
            self._restarts += 1
        elif self._origin == "training":
            chains.start_from_training(selection.state)
            chains.advance(1, sampled=True)
        else:
            chains.start_from_noise()

    def _is_leaving_noise(self, chains: Chains) -> bool:
        """As in the paper's Figure 4, mean-field fantasies from noise are sampled at first."""
        return self._origin == "noise" and is_sampling(chains)

    def work(self) -> bool:
        """The steps that are owed. On a crowded server fewer are taken, and the debt lapses."""
        if self._chains is None or self._owed < 1:
            return False
        self._owed -= 1
        chains = self._chains
        chains.advance(1, sampled=self.mode == "gibbs" or self._is_leaving_noise(chains))
        return True

    def show(self) -> dict[str, Any]:
        chains, now = self.chains, time.monotonic()
        elapsed, self._since = now - self._since, now
        if self._is_leaving_noise(chains):
            self._owed = max(1, _STEPS_A_SECOND_FROM_NOISE * min(elapsed, _USUAL_FRAME))
        elif self.is_crowded:  # a turn for `work` may not come before the next frame
            self._owed = 1
            self.work()
        else:
            self._owed = max(1, _STEPS_A_SECOND * min(elapsed, 2 * _USUAL_FRAME))
        if self._drawn[0] != chains.steps:
            self._drawn = chains.steps, pictures(self.selection.state.data.shown(chains.images()))
        return {
            "images": self._drawn[1],
            "mode": self.mode,
            "steps": chains.steps,
            "origin": self._origin,
            "sampling": self._is_leaving_noise(chains),
        }
