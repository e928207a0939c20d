"""The one training loop: an update is a sequence of named phases.

Playing, single-stepping, the command line and the API all run `Trainer.phases`.
"""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from ..kernels.backend import Array, Backend
from ..model.layer import Layer
from ..sampling.inference import Activity, Inference, hidden_stages
from ..sampling.randomness import Purpose, key
from ..sampling.samplers import Sampler
from ..sampling.walks import WalkMaker
from ..turns import cancellable
from .batches import Batches
from .learning import LearningRule
from .own_rule import DenseView, OwnRule, Update
from .settings import Settings


class Stage(StrEnum):
    """The parts of an update, in their order."""

    BATCH = "batch"
    DATA_HIDDEN = "hidden given data"
    FANTASY_VISIBLE = "visible given fantasy"
    FANTASY_HIDDEN = "hidden given fantasy"
    UPDATE = "weight update"


_FANTASY_STAGES = {"visible": Stage.FANTASY_VISIBLE, "hidden": Stage.FANTASY_HIDDEN}


class Phase(NamedTuple):
    """A place in an update at which training can pause."""

    stage: Stage
    step: int = 0  # which of the chains' k steps
    iteration: int = 0  # 0 for the pass between the layers, then each mean-field iteration or Gibbs sweep


class Trainer:
    """The training loop of one layer, which it changes in place.

    Only the last phase changes anything that outlasts the update, so an update that is dropped
    half way leaves no trace.
    """

    def __init__(self, backend: Backend, layer: Layer, batches: Batches, sampler: Sampler, count: int) -> None:
        self.backend, self.layer, self.batches, self.sampler, self.count = backend, layer, batches, sampler, count
        self.rule = LearningRule(backend, layer, count)
        self.data: Array = None
        self.data_hidden = Activity(backend, layer.hidden, count)
        self.fantasy, self.fantasy_hidden = sampler.visible, sampler.hidden

    def phases(
        self,
        update: int,
        rate: float,
        settings: Settings,
        own_rule: OwnRule | None = None,
        own_walk: WalkMaker | None = None,
    ) -> Iterator[Phase]:
        """Carry out one update, pausing after each phase."""
        sampler, inference = self.sampler, Inference.of(settings)
        self.data = self.batches.load(update, settings)
        yield Phase(Stage.BATCH)

        draw = key(settings.seed, update, Purpose.DATA_HIDDEN) if inference.gibbs or sampler.starts_at_data else None
        for iteration in hidden_stages(self.backend, self.layer, self.data, self.data_hidden, inference, draw):
            yield Phase(Stage.DATA_HIDDEN, 0, iteration)

        given = (self.data, self.data_hidden.state), inference, settings, update
        for side, step, iteration in sampler.draw_by(own_walk, *given) if own_walk else sampler.draw(*given):
            yield Phase(_FANTASY_STAGES[side], step, iteration)

        with cancellable(False):
            if own_rule:
                self._measure_by(own_rule, update, rate, settings)
            else:
                self._measure(settings)
            self.rule.apply(settings, rate)
        sampler.keep()
        yield Phase(Stage.UPDATE)

    def _measure(self, settings: Settings) -> None:
        self.rule.measure(settings, self.data, self.data_hidden, self.fantasy.state, self.fantasy_hidden)

    def _measure_by(self, own_rule: OwnRule, update: int, rate: float, settings: Settings) -> None:
        """Find the built-in changes, and let a researcher's rule replace them."""
        backend, layer, view = self.backend, self.layer, DenseView(self.backend, self.layer)
        batches = self.data, self.data_hidden.probability, self.fantasy.state, self.fantasy_hidden.probability
        v, h, fantasy_v, fantasy_h = (backend.unpack(batch, self.count).reshape(self.count, -1) for batch in batches)
        given = Update(update, rate, v, h, fantasy_v, fantasy_h, view.matrices, view.parameters, self.rule.changes)
        running_mean = backend.download(layer.hidden.mean)
        self._measure(settings)
        try:
            view.write(own_rule(given), self.rule.changes)
        except BaseException:  # the update is dropped, and must leave no trace
            backend.copy(backend.upload(running_mean), layer.hidden.mean)
            raise
