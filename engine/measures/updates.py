"""One update of training, phase by phase, read from the very arrays that train the model."""

from dataclasses import dataclass, field

import numpy as np

from ..io.data import from_grids
from ..kernels import host_backend
from ..model.layer import Layer
from ..training.run import TrainingRun
from ..training.score_matching import ScoreTrainer
from ..training.state import RunState
from ..training.trainer import Phase, Stage
from .receptive_fields import impact_area

_ITERATIONS_KEPT = 6


@dataclass(frozen=True, eq=False)
class FilterChange:
    """Why one unit's filter moved. Each is a picture of the unit's window, in the image or the first map below.

    In score matching the two terms are ⟨e·p⟩ and ⟨ṽ·δ⟩, and the change is Adam's step along their sum.
    """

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
    noisy: np.ndarray | None = None  # in score matching, the batch with its noise

    @classmethod
    def of(cls, run: TrainingRun) -> "UpdateTrace":
        """An empty trace of the update that `run` has begun."""
        return cls(run.update + 1, run.rate(run.update), run.state().layers[-1])

    def record(self, run: TrainingRun) -> None:
        """Keep the numbers of the phase that `run` has just carried out."""
        phase, trainer = run.phase, run.trainer
        if phase is None or phase.stage is Stage.UPDATE:
            return
        if isinstance(trainer, ScoreTrainer):
            self._record_denoising(trainer, phase)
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

    def _record_denoising(self, trainer: ScoreTrainer, phase: Phase) -> None:
        """Score matching has r(ṽ) in the place of the fantasies, and δ in that of their hidden units."""
        batch = {
            Stage.BATCH: trainer.data,
            Stage.DATA_HIDDEN: trainer.data_hidden.probability,
            Stage.FANTASY_VISIBLE: trainer.fantasy.probability,
            Stage.FANTASY_HIDDEN: trainer.fantasy_hidden.field,
        }[phase.stage]
        self.batches[phase.stage] = images = trainer.backend.unpack(batch, trainer.count)
        self.iterates[phase.stage] = [(phase, images[0])]
        if phase.stage is Stage.BATCH:
            self.noisy = trainer.backend.unpack(trainer.noisy, trainer.count)
            self.iterates[phase.stage].append((phase, self.noisy[0]))

    def filter_change(self, after: RunState, unit: int) -> FilterChange:
        """`after` is the run's state once this update is finished."""
        backend, settings, layer = host_backend(), after.settings, after.layers[-1]
        windows, is_centred = layer.windows, settings.centring and settings.uses("centring")
        window = impact_area([layer], unit).places(*windows.source[1:])

        def in_window(weights: np.ndarray) -> np.ndarray:
            maps = windows.picture(weights, unit)
            return (from_grids(maps[None])[0] if len(after.layers) == 1 else maps[0])[window]

        def mean_product(v: np.ndarray, h: np.ndarray) -> np.ndarray:
            products = backend.zeros(windows.shape)
            if is_centred and self.noisy is None:
                v, h = v - layer.visible.mean, h - layer.hidden.mean
            backend.gradient(windows, backend.pack(v), backend.pack(h), 1 / settings.batch_size, products)
            return in_window(products)

        data, data_hidden, fantasy, fantasy_hidden = (self.batches[stage] for stage in list(Stage)[:4])
        if self.noisy is not None:
            data, fantasy = data - fantasy, self.noisy
        change = in_window(layer.weights - self.before.weights) / (self.rate or 1)
        if layer.visible.is_gaussian:  # the layer holds W / σ²
            change *= in_window(windows.from_connections(self.before.visible.variance.ravel()[windows.pairs()[0]]))
        return FilterChange(mean_product(data, data_hidden), mean_product(fantasy, fantasy_hidden), change)
