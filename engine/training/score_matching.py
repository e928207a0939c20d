"""Denoising score matching (Vincent, 2011): a way to train Gaussian units that needs neither Z nor chains.

Without laterals the score is ∇ log p(v) = (r(v) − v) / σ², where r(v) is the mean of the pixels given P(h | v).
Noise of that σ turns an image v into ṽ, and Adam descends the loss Σ (v − r(ṽ))² / 2σ². With e = v − r(ṽ),
p = P(h | ṽ), and δ for the error Wᵀe passed back through the hidden units, the way down is

ΔW = ⟨e·pᵀ + ṽ·δᵀ⟩          Δvisible_bias = ⟨e⟩          Δhidden_bias = ⟨δ⟩
"""

from collections.abc import Iterator, Mapping

import numpy as np

from ..errors import LabError
from ..kernels.backend import Array, Backend, lanes_for
from ..model.layer import Layer
from ..sampling.inference import Activity, Inference, finish, hidden_stages, visible_stages
from ..sampling.randomness import Purpose, key
from ..sampling.walks import WalkMaker
from ..turns import cancellable
from .batches import Batches
from .learning import MEAN_RATE
from .own_rule import OwnRule
from .settings import Settings
from .trainer import Phase, Stage

# Adam's running means of a change and of its square. A run stores them among its velocities, with the steps taken.
MOMENTS, STEPS = ("first", "second"), "steps"
_OVERSHOT = 4
_SETTLED = 10**5  # after this many steps, Adam no longer depends on their number


class ScoreRule:
    """The rule for one layer: `measure` finds the changes, and `apply` makes them."""

    def __init__(self, backend: Backend, layer: Layer, count: int) -> None:
        self._backend, self._layer, self._count = backend, layer, count
        self._parameters = layer.linear_arrays()
        self.changes = {name: backend.zeros(array.shape) for name, array in self._parameters.items()}
        self._moments = {
            f"{moment}/{name}": backend.zeros(array.shape) for name, array in self.changes.items() for moment in MOMENTS
        }
        self._steps = 0
        self._sigma = float(np.sqrt(backend.download(layer.visible.variance).mean()))
        # [e, ṽ] and [p, δ] side by side: one product gives ΔW.
        grids = layer.visible.grid, layer.hidden.grid
        self.visible_pair, self.hidden_pair = (backend.zeros((*grid, 2 * lanes_for(count))) for grid in grids)
        self._no_pixels, self._no_units = (backend.batch(grid, count) for grid in grids)
        self._no_visible_bias, self._no_hidden_bias = (backend.zeros(grid) for grid in grids)

    def pass_back(self, error: Array, p: Array, hidden: Activity) -> None:
        """Put δ into the field of `hidden`."""
        layer = self._layer
        self._backend.up(layer.windows, layer.weights, self._no_hidden_bias, error, hidden, None)
        self._backend.through_blocks(layer.hidden.pool, p, hidden.field)

    def measure(self, error: Array, noisy: Array, p: Array, delta: Array) -> None:
        """Fill `changes`."""
        backend, layer, count, changes = self._backend, self._layer, self._count, self.changes
        backend.average(p, p, count, changes["hidden_bias"], layer.hidden.mean, MEAN_RATE, (0, 0))  # only for λ
        backend.average(delta, self._no_units, count, changes["hidden_bias"], layer.hidden.mean, 0, (0, 0))
        backend.centre(p, delta, count, self._no_hidden_bias, 1, self.hidden_pair)
        backend.average(error, self._no_pixels, count, changes["visible_bias"], layer.visible.mean, 0, (0, 0))
        backend.centre(error, noisy, count, self._no_visible_bias, 1, self.visible_pair)
        backend.gradient(layer.windows, self.visible_pair, self.hidden_pair, 1 / count, changes["weights"])
        if layer.windows.shared:
            backend.tie(changes["visible_bias"])
            backend.tie(changes["hidden_bias"])

    def apply(self, settings: Settings, rate: float) -> None:
        """One step of Adam along `changes`. What multiplies a pixel moves by rate / σ, whatever the pixels' unit."""
        self._steps = min(self._steps + 1, _SETTLED)
        for name, values in self._parameters.items():
            unit = 1.0 if name == "hidden_bias" else self._sigma
            decay = settings.weight_decay * unit if name == "weights" else 0.0
            first, second = (self._moments[f"{moment}/{name}"] for moment in MOMENTS)
            # Both signs are turned, since AdamW goes against what it is given.
            self._backend.adamw(values, self.changes[name], first, second, self._steps, -rate / unit, -decay)

    def stored_velocities(self) -> dict[str, np.ndarray]:
        """A copy of what the rule remembers of earlier updates."""
        moments = {name: self._backend.download(values) for name, values in self._moments.items()}
        return moments | {STEPS: np.array([self._steps], np.float32)}

    def take_velocities(self, stored: Mapping[str, np.ndarray]) -> None:
        """Carry on from `stored_velocities`. Those of another rule are of no use."""
        if all(name in stored for name in (STEPS, *self._moments)):
            self._steps = min(max(int(stored[STEPS][0]), 0), _SETTLED)
            self._moments = {name: self._backend.upload(stored[name]) for name in self._moments}


class ScoreTrainer:
    """Score matching's training loop. It has the phases of `Trainer`, with r(ṽ) in the place of the fantasies."""

    sampler = None

    def __init__(self, backend: Backend, layer: Layer, batches: Batches, count: int) -> None:
        self.backend, self.layer, self.batches, self.count = backend, layer, batches, count
        self.rule = ScoreRule(backend, layer, count)
        self.data: Array = None
        self.noisy, self._error, self._blank = (backend.batch(layer.visible.grid, count) for _ in range(3))
        self.data_hidden, self.fantasy_hidden = (Activity(backend, layer.hidden, count) for _ in range(2))
        self.fantasy = Activity(backend, layer.visible, count)

    def has_overshot(self, error: float) -> bool:
        """Whether that mean squared error on the last batch is far above a blank guess's, and above the noise's.

        Adam keeps the weights finite. But after such a spike the hidden units turn off, and never learn again.
        """
        blank = self.backend.mean_squared_error(self._blank, self.data, self.count)
        noise = float(self.backend.download(self.layer.visible.variance).mean())
        return error > max(_OVERSHOT * blank, _OVERSHOT, noise)  # a flat batch makes a blank guess look too good

    def phases(
        self,
        update: int,
        rate: float,
        settings: Settings,
        own_rule: OwnRule | None = None,
        own_walk: WalkMaker | None = None,
    ) -> Iterator[Phase]:
        """Carry out one update, pausing after each phase."""
        if own_rule or own_walk:
            raise LabError("A rule or sampler of your own needs fantasies, and the algorithm score has none: use pcd.")
        backend, layer, inference = self.backend, self.layer, Inference()
        self.data = self.batches.load(update, settings)
        backend.add_noise(self.data, layer.visible.variance, key(settings.seed, update, Purpose.BATCH), self.noisy)
        yield Phase(Stage.BATCH)

        finish(hidden_stages(backend, layer, self.noisy, self.data_hidden, inference, None))
        p = self.data_hidden.probability
        yield Phase(Stage.DATA_HIDDEN)

        finish(visible_stages(backend, layer, p, self.fantasy, inference, None))
        yield Phase(Stage.FANTASY_VISIBLE)

        backend.copy(self.data, self._error)
        backend.step(self._error, self.fantasy.probability, None, -1, 0, 0)  # e = v − r(ṽ)
        self.rule.pass_back(self._error, p, self.fantasy_hidden)
        yield Phase(Stage.FANTASY_HIDDEN)

        with cancellable(False):
            self.rule.measure(self._error, self.noisy, p, self.fantasy_hidden.field)
            self.rule.apply(settings, rate)
        yield Phase(Stage.UPDATE)
