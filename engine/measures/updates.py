"""One update of training, phase by phase, read from the very arrays that train the model."""

from dataclasses import dataclass, field

import numpy as np

from ..kernels import host_backend
from ..model.layer import Layer
from ..training.run import TrainingRun
from ..training.state import RunState
from ..training.trainer import Phase, Stage
from .receptive_fields import impact_area

_ITERATIONS_KEPT = 6


@dataclass(frozen=True, eq=False)
class FilterChange:
    """Why one unit's filter moved. Each is a picture of the unit's window, in the first map below."""

    data: np.ndarray  # ⟨vh⟩ on the batch, centred if training centres it
    fantasies: np.ndarray  # the same on the chains
    change: np.ndarray  # ΔW over the learning rate: their difference, but for momentum, decay and sparsity


@dataclass(eq=False)
class UpdateTrace:
    """What the phases of one update have shown so far. Call `record` after each `run.step_phase()`."""

    number: int  # counted from 1
    rate: float
    before: Layer
    # The units for the batch's first image, in the last few iterations of each stage's latest Gibbs step.
    iterates: dict[Stage, list[tuple[Phase, np.ndarray]]] = field(default_factory=dict)
    batches: dict[Stage, np.ndarray] = field(default_factory=dict)  # the whole batch, after the latest iteration

    @classmethod
    def of(cls, run: TrainingRun) -> "UpdateTrace":
        """An empty trace of the update that `run` has begun."""
        return cls(run.update + 1, run.rate(run.update), run.state().layers[-1])

    def record(self, run: TrainingRun) -> None:
        """Keep the numbers of the phase that `run` has just carried out."""
        phase, trainer = run.phase, run.trainer
        if phase is None or phase.stage is Stage.UPDATE:
            return
        batch = {
            Stage.BATCH: trainer.data,
            Stage.DATA_HIDDEN: trainer.data_hidden.probability,
            Stage.FANTASY_VISIBLE: trainer.fantasy.state,
            Stage.FANTASY_HIDDEN: trainer.fantasy_hidden.probability,
        }[phase.stage]
        self.batches[phase.stage] = images = run.backend.unpack(batch, trainer.count)
        if phase.stage is Stage.FANTASY_VISIBLE and trainer.layer.visible.neighbours:
            images = run.backend.unpack(trainer.fantasy.probability, 1)  # it is sampled only at the end
        earlier = [(then, units) for then, units in self.iterates.get(phase.stage, []) if then.step == phase.step]
        self.iterates[phase.stage] = [*earlier, (phase, images[0])][-_ITERATIONS_KEPT:]

    def filter_change(self, after: RunState, unit: int) -> FilterChange:
        """`after` is the run's state once this update is finished."""
        backend, settings, layer = host_backend(), after.settings, after.layers[-1]
        windows, is_centred = layer.windows, settings.centring and settings.uses("centring")
        window = impact_area([layer], unit).places(*windows.source[1:])

        def in_window(weights: np.ndarray) -> np.ndarray:
            return windows.picture(weights, unit)[0][window]

        def mean_product(visible: Stage, hidden: Stage) -> np.ndarray:
            v, h, products = self.batches[visible], self.batches[hidden], backend.zeros(windows.shape)
            if is_centred:
                v, h = v - layer.visible.mean, h - layer.hidden.mean
            backend.gradient(windows, backend.pack(v), backend.pack(h), 1 / settings.batch_size, products)
            return in_window(products)

        return FilterChange(
            mean_product(Stage.BATCH, Stage.DATA_HIDDEN),
            mean_product(Stage.FANTASY_VISIBLE, Stage.FANTASY_HIDDEN),
            in_window(layer.weights - self.before.weights) / (self.rate or 1),
        )
