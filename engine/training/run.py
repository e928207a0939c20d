"""A run: a model in training, with its chains, counters and curves."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import Diverged, LabError
from ..io.data import Dataset, as_grids
from ..jobs import Job, complete
from ..kernels.backend import Backend
from ..model.cropping import balanced, cropped, refit
from ..model.layer import Layer
from ..model.layer_spec import layer_specs, padding
from ..sampling.inference import Activity, Inference, pass_up
from ..sampling.randomness import Purpose, key
from ..sampling.samplers import SAMPLERS
from ..sampling.tempering import SwapRates
from ..sampling.walks import WalkMaker
from ..turns import blocks, cancellable
from .batches import Batches, first_sigma
from .curves import CurveMark, Curves, measure
from .own_rule import OwnRule
from .score_matching import MOMENTS, ScoreTrainer
from .settings import DECLARED, LADDER, SCHEDULES, Settings, is_live, layers_above
from .state import RunState
from .trainer import Phase, Stage, Trainer

# No sigmoid can tell such a weight from infinity.
_DIVERGED_WEIGHT = 200.0
_REMEDY = "Lower the learning rate, the momentum or the weight decay."
_GAUSSIAN_REMEDY = "Lower the learning rate or the momentum, raise σ, or whiten the images."
_WHITENED_REMEDY = "Lower the learning rate or the momentum, or raise σ."
_SCORE_REMEDY = "Lower the learning rate: score matching needs one of about 0.02."
_IMAGES_FOR_A_MEAN = 1024
_LONGEST_SLICE = 0.02  # seconds
# In multiply-adds: what a phase costs however small the model, and about half a second.
_A_PHASE, _A_MOMENT = 10**6, 2 * 10**10


class TrainingRun:
    """A model in training on a back end: its layers in turn, its schedule, its curves and its live changes.

    Not thread-safe: one thread drives it at a time, and others read its `state()`.
    """

    def __init__(self, state: RunState, backend: Backend) -> None:
        self.backend = backend
        self._adopt(state.expanded())

    @classmethod
    def start(cls, settings: Settings, data: Dataset, backend: Backend) -> "TrainingRun":
        """A run at update 0."""
        return cls(first_state(settings, data, backend), backend)

    @cancellable(False)
    def _adopt(self, state: RunState, batches: Batches | None = None) -> None:
        backend, count = self.backend, state.settings.batch_size
        self.settings, self.data, self.curves = state.settings, state.data, state.curves
        self.update, self._segment = state.update, state.segment
        self.layers = [layer.converted(backend.upload) for layer in state.layers]
        *below, top = self.layers
        if batches is None or below:
            batches = Batches(backend, self.data, self.layers[0].visible.grid, below, count, self.settings.seed)
        self.trainer: Trainer | ScoreTrainer
        if (algorithm := self.settings.algorithm) == "score" and not below:
            self.trainer = ScoreTrainer(backend, top, batches, count)
        else:
            # The layers above one that learned by score matching are binary, and need chains.
            sampler = SAMPLERS["pcd" if algorithm == "score" else algorithm](backend, top, count, state.chains)
            sampler.ladder = state.ladder
            self.trainer = Trainer(backend, top, batches, sampler, count)
        self.trainer.rule.take_velocities(state.velocities)
        self._scratch = Activity(backend, top.visible, count)
        self._phases: Iterator[Phase] | None = None
        self.phase: Phase | None = None  # the last one carried out
        self._latest = self._checkpoint = state

    @property
    def _layers_to_come(self) -> int:
        return 1 + len(layers_above(self.settings.above)) - len(self.layers)

    @property
    def planned(self) -> int:
        """The update at which training stops."""
        return self._segment[1] + self._layers_to_come * self.settings.updates

    @property
    def finished(self) -> bool:
        return self.update >= self._segment[1] and self.update >= self.planned

    @property
    def is_slow(self) -> bool:
        """Whether an update takes more than a moment. It is counted and not timed, so every machine says the same."""
        settings, layer = self.settings, self.layers[-1]
        laterals = [side.neighbours.count for side in (layer.visible, layer.hidden) if side.neighbours]
        products = [layer.windows.count] * 2 + laterals * settings.iterations
        a_step = sum(_A_PHASE + count * settings.batch_size for count in products)
        return a_step * (settings.gibbs_steps * settings.chain_batches + 2) > _A_MOMENT

    def rate(self, update: int) -> float:
        """The learning rate of an update in the current segment, counted from 0."""
        start, end = self._segment
        return self.settings.learning_rate * ((end - update) / max(end - start, 1)) ** SCHEDULES[self.settings.schedule]

    def step_phase(self, own_rule: OwnRule | None = None, own_walk: WalkMaker | None = None) -> Phase:
        """Carry out the next phase of the current update."""
        if self._phases is None:
            if self.finished:
                raise LabError("The run has reached its planned length: train on to give it more.")
            if self.update >= self._segment[1]:
                self._start_next_layer()
            self._phases = self.trainer.phases(self.update, self.rate(self.update), self.settings, own_rule, own_walk)
        try:
            self.phase = phase = next(self._phases)
        except BaseException:  # cancelled, interrupted, or its images or its rule failed: the update starts again
            self._phases = self.phase = None
            raise
        if phase.stage is Stage.UPDATE:
            self._phases = None
            self.update += 1
            if self.update % self.curves.interval == 0 or self.update in (self._segment[0] + 1, self._segment[1]):
                self._record()
        return phase

    def training(
        self,
        updates: int | None = None,
        own_rule: OwnRule | None = None,
        stops: Callable[[], bool] = lambda: False,
        own_walk: WalkMaker | None = None,
    ) -> Job[None]:
        """Finish that many updates, one in progress included, or as many as are left of the plan.

        It yields after each, and inside one that takes long. `stops` is asked after each, and may change the run.
        """
        start, due = self.update, time.monotonic() + _LONGEST_SLICE
        most = math.inf if updates is None else start + updates
        while self.update < (stop := min(self.planned, most)):
            while (phase := self.step_phase(own_rule, own_walk)).stage is not Stage.UPDATE:
                if time.monotonic() > due:
                    yield (self.update - start + phase.step / self.settings.gibbs_steps) / (stop - start)
                    due = time.monotonic() + _LONGEST_SLICE
            if stops():
                return
            yield (self.update - start) / (stop - start)
            due = time.monotonic() + _LONGEST_SLICE

    def train(self, updates: int | None = None) -> None:
        complete(self.training(updates))

    def train_on(self, updates: int) -> None:
        """Plan that many more. A finished run has learning rate 0, so it starts a fresh segment."""
        start, end = (self.update, self.update) if self.finished else self._segment
        curves = self.curves.with_mark(CurveMark(self.update, "plan", "trained on")) if self.finished else self.curves
        self._revise(replace(self.state(), segment=(start, end + updates), curves=curves))

    def change(self, changes: Mapping[str, Any]) -> None:
        """Apply live settings. The chains carry on; an update in progress starts again."""
        settings, state = self.settings.changed(changes), self.state()
        names = [name for name in changes if getattr(settings, name) != getattr(self.settings, name)]
        if fixed := [name for name in names if not is_live(name)]:
            raise LabError(f"{fixed[0]} cannot change during a run: start a new one.")
        state = replace(state, settings=settings)
        for name in names:
            text = f"{DECLARED[name].label} = {getattr(settings, name)}"
            state = replace(state, curves=state.curves.with_mark(CurveMark(self.update, name, text)))
        if "updates" in names and not (self.finished and self.update):
            start, end = state.segment
            # A run that trains on to its `updates` counts them from its beginning, and not from this segment's.
            end = settings.updates + (0 if end == self.settings.updates else start)
            state = replace(state, segment=(start, max(end, self.update)))
        if has_new_sampler := not {"algorithm", *LADDER}.isdisjoint(names):
            layer_specs(settings, self.data.shape)  # refuses a ladder that would not fit
            kept = state.ladder if settings.algorithm == "tempering" else None
            state = replace(state, ladder=kept and kept._replace(swaps=SwapRates()))
        if "radius" in names or "lateral_radius" in names:
            self._adopt(_with_radii(state, self.settings), self.trainer.batches)
        elif has_new_sampler:
            self._adopt(state, self.trainer.batches)
        elif names:
            self._revise(state)

    def _revise(self, state: RunState) -> None:
        """Adopt a state whose arrays are the current ones."""
        self.settings, self.curves, self._segment = state.settings, state.curves, state.segment
        self._phases, self.phase = None, None
        self._latest = self._checkpoint = state

    def state(self) -> RunState:
        """The run after its last whole update. A diverged one goes back to its checkpoint, and raises."""
        if self._latest.update == self.update:
            return self._latest
        download, trainer = self.backend.download, self.trainer
        top = trainer.layer.converted(download)
        if _has_diverged(top):
            remedy = _WHITENED_REMEDY if self.data.whitening else _GAUSSIAN_REMEDY
            raise self._gone_back(remedy if top.visible.is_gaussian else _REMEDY)
        self._latest = replace(
            self._latest,
            layers=(*self._latest.layers[:-1], top),
            update=self.update,
            chains=trainer.sampler.stored() if trainer.sampler else None,
            ladder=trainer.sampler.ladder if trainer.sampler else None,
            learned_at=self._latest.learned_at if len(self.layers) > 1 else None,  # only the top layer learns
            velocities=trainer.rule.stored_velocities(),
        )
        return self._latest

    def _gone_back(self, remedy: str) -> Diverged:
        reached = self.update
        self._adopt(self._checkpoint)
        return Diverged(
            f"Training diverged by update {reached:,}, so the run went back to update {self.update:,}. {remedy}"
        )

    @cancellable(False)
    def _record(self) -> None:
        state = self.state()
        point = measure(self.trainer, state.layers[-1], self.update, Inference.of(self.settings), self._scratch)
        if isinstance(self.trainer, ScoreTrainer) and self.trainer.has_overshot(point.reconstruction):
            raise self._gone_back(_SCORE_REMEDY)
        self.curves = self.curves.with_point(point)
        self._latest = self._checkpoint = replace(state, curves=self.curves)

    def _start_next_layer(self) -> None:
        state = self.state()
        layers = (*state.layers, _new_layer(self.settings, self.data, self.backend, self.layers))
        curves = state.curves.with_mark(CurveMark(self.update, f"layer {len(layers)}", f"layer {len(layers)}"))
        segment = self.update, self.update + self.settings.updates
        self._adopt(
            replace(state, layers=layers, segment=segment, curves=curves, chains=None, ladder=None, velocities={})
        )


def _has_diverged(layer: Layer) -> bool:
    arrays = layer.arrays()
    limits = dict.fromkeys(arrays, _DIVERGED_WEIGHT)
    if layer.visible.is_gaussian:
        # Weights count in units of σ. The biases balance the pixels' mean, which may be any number of σ.
        limits = dict.fromkeys(arrays, np.inf) | {"hidden_laterals": _DIVERGED_WEIGHT}
        limits["weights"] = _DIVERGED_WEIGHT / float(np.sqrt(layer.visible.variance.min()))
    return not all(_is_within(values, limits[name]) for name, values in arrays.items())


def _is_within(values: np.ndarray, limit: float) -> bool:
    """NaN never is."""
    parts = (values[block] for block in blocks(values.shape))
    return all(max(part.max(), -part.min()) < limit for part in parts)


def check_pixels(settings: Settings, is_whitened: bool) -> None:
    if is_whitened and settings.visible != "gaussian":
        raise LabError("Whitened images are real numbers: set visible to gaussian, or take the preset photos.")


def first_state(settings: Settings, data: Dataset, backend: Backend) -> RunState:
    """A run before its first update."""
    check_pixels(settings, data.whitening is not None)
    layer = _new_layer(settings, data, backend, ())
    return RunState(settings, data, (layer,), 0, (0, settings.updates), Curves.for_run(settings.updates))


def _new_layer(settings: Settings, data: Dataset, backend: Backend, below: Sequence[Layer]) -> Layer:
    spec, pad = layer_specs(settings, data.shape)[len(below)], padding(settings, data.shape)
    random = np.random.default_rng(key(settings.seed, len(below), Purpose.WEIGHTS))
    activity = settings.sparsity if settings.sparsity_strength else None
    if not below and settings.visible == "gaussian":
        return balanced(spec.initial(as_grids(data.mean[None], pad)[0], random, activity, first_sigma(settings, data)))
    if not below:
        mean = data.thresholded_mean if settings.binarize == "threshold" else data.mean
        return spec.initial(as_grids(mean[None], pad)[0], random, activity)
    chosen = random.permutation(len(data.train))[:_IMAGES_FOR_A_MEAN]
    total = np.zeros(spec.windows.source)
    for start in range(0, len(chosen), settings.batch_size):
        images = as_grids(data.train[chosen[start : start + settings.batch_size]], pad)
        total += pass_up(backend, below, images, Inference.of(settings)).sum(axis=0)
    return spec.initial(total / len(chosen), random, activity)


def _with_radii(state: RunState, earlier: Settings) -> RunState:
    """The state with its first layer cropped, or widened, from the `earlier` radii to those of its settings."""
    old, *above = state.layers
    new, cut = cropped(old, layer_specs(state.settings, state.data.shape)[0], state.cropped)
    velocities = dict(state.velocities)
    for name, before, after in (
        ("weights", old.windows, new.windows),
        *((f"{moment}/weights", old.windows, new.windows) for moment in MOMENTS),
        ("visible_laterals", old.visible.neighbours, new.visible.neighbours),
        ("hidden_laterals", old.hidden.neighbours, new.hidden.neighbours),
    ):
        if not above and (velocity := velocities.pop(name, None)) is not None and before and after:
            velocities[name] = refit(velocity, before, after)
    learned_at = state.learned_at or (earlier.radius, earlier.lateral_radius)
    has_left = state.update > 0 and learned_at != (state.settings.radius, state.settings.lateral_radius)
    return replace(
        state, layers=(new, *above), cropped=cut, velocities=velocities, learned_at=learned_at if has_left else None
    )
