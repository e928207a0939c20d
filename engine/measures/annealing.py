"""Annealed importance sampling (Neal 2001; Salakhutdinov and Murray 2008), forwards and in reverse.

The path runs from a base model, whose units are independent and as often on as on the data, to the layer:

θ(β) = (1 − β)·θ_base + β·θ          log w = Σₖ log p*(sₖ; βₖ) − log p*(sₖ; βₖ₋₁)

s is one side; the other is summed out. That is v, unless laterals tie the hidden units together: then it is h.
Gaussian pixels keep their σ all along the path.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from ..jobs import Job, part
from ..kernels.backend import LANES, Backend
from ..model.geometry import Grid
from ..model.layer import Layer
from ..model.units import GaussianUnits, UnitKind
from ..sampling.inference import Activity, Inference, finish, hidden_stages, infer_hidden, visible_stages
from ..sampling.randomness import key
from ..turns import blocks
from .marginals import lane_sums, lateral_terms

# Only Gibbs sampling leaves each intermediate distribution unchanged; mean field does not.
_GIBBS = Inference(gibbs=True)
_RAREST = 0.001
# Reverse chains first take this share of their steps at β = 1, to get from the data to the model.
_BURN_IN_SHARE = 0.1
_UNITS_AT_A_TIME = 2**19


@dataclass(frozen=True)
class Estimate:
    """log Z from one direction of annealing, with its error."""

    log_z: float
    stderr: float
    effective_chains: float  # (Σw)² / Σw²: how many chains carry the estimate


def log_mean_weight(log_weights: np.ndarray) -> Estimate:
    """The log of the weights' mean, with its standard error by the delta method."""
    top = log_weights.max()
    weights = np.exp(log_weights - top)
    mean, error = weights.mean(), weights.std(ddof=1) / math.sqrt(len(weights))
    return Estimate(float(top + np.log(mean)), float(error / mean), float(weights.sum() ** 2 / (weights**2).sum()))


def annealed_side(layer: Layer) -> str:
    return "h" if layer.hidden.neighbours else "v"


def _base_bias(mean: np.ndarray, kind: UnitKind) -> np.ndarray:
    """The biases under which independent blocks have that mean: log P(this unit is on) − log P(none is)."""
    if isinstance(kind, GaussianUnits):
        return kind.bias_for(mean)[0].astype(np.float32)
    none = 1 - kind.block_members(mean[..., None]).sum(axis=0)[..., 0]
    none = kind.spread(none[None], Grid(*mean.shape))[0]
    return np.log(mean.clip(_RAREST) / none.clip(_RAREST)).astype(np.float32)


class Path:
    """The models between a base that is fitted to `examples`, (count, maps, height, width), and `layer`."""

    def __init__(self, backend: Backend, layer: Layer, examples: np.ndarray) -> None:
        self.backend, self.layer, self.examples = backend, layer, examples
        hidden = backend.unpack(infer_hidden(backend, layer, examples, Inference()).probability, len(examples))
        self.visible_base = _base_bias(examples.mean(axis=0), layer.visible.kind)
        self.hidden_base = _base_bias(hidden.mean(axis=0), layer.hidden.kind)

    @property
    def base_log_z(self) -> float:
        sides = (self.visible_base, self.layer.visible.kind), (self.hidden_base, self.layer.hidden.kind)
        log_z = sum(float(kind.log_block_sums(bias[..., None]).sum(dtype=np.float64)) for bias, kind in sides)
        # The layer's own constant serves the whole path, and so drops out of every weight.
        return log_z - self.layer.visible.kind.energy_offset(self.layer.visible.bias)

    def write(self, beta: float, out: Layer) -> None:
        """out = θ(β)"""
        for values, tempered in zip(self.layer.linear_arrays().values(), out.linear_arrays().values(), strict=True):
            for block in blocks(values.shape):
                np.multiply(values[block], np.float32(beta), out=tempered[block])
        out.visible.bias[...] += np.float32(1 - beta) * self.visible_base
        out.hidden.bias[...] += np.float32(1 - beta) * self.hidden_base


class Walkers:
    """Chains that move along a path, and gather weight."""

    def __init__(self, path: Path, count: int, seed: int) -> None:
        backend, layer = path.backend, path.layer
        self._path, self._backend, self._count, self._seed = path, backend, count, seed
        self._tempered, self._draws = layer.converted(backend.upload), itertools.count()
        self.visible, self.hidden = Activity(backend, layer.visible, count), Activity(backend, layer.hidden, count)
        parts = [
            (self._sample_visible, self._tempered.visible, self.visible, path.visible_base),
            (self._sample_hidden, self._tempered.hidden, self.hidden, path.hidden_base),
        ]
        self._kept, self._summed = parts if annealed_side(layer) == "v" else parts[::-1]
        self._scratch = backend.units(self._kept[1].grid, count)
        self.log_weights = np.zeros(count)

    def _sample_hidden(self) -> None:
        draw, v, h = key(self._seed, next(self._draws)), self.visible, self.hidden
        finish(hidden_stages(self._backend, self._tempered, v.state, h, _GIBBS, draw, h.state))

    def _sample_visible(self) -> None:
        draw, v, h = key(self._seed, next(self._draws)), self.visible, self.hidden
        finish(visible_stages(self._backend, self._tempered, h.state, v, _GIBBS, draw, v.state))

    def start_at_data(self) -> None:
        chosen = np.resize(np.arange(len(self._path.examples)), self._count)
        self._backend.copy(self._backend.pack(self._path.examples[chosen]), self.visible.state)
        self._path.write(1, self._tempered)
        self._sample_hidden()

    def stay(self, beta: float) -> None:
        """One Gibbs step at β. At β = 0 that is an exact draw from the base."""
        self._path.write(beta, self._tempered)
        self._summed[0]()
        self._kept[0]()

    def move(self, old: float, new: float) -> None:
        """Weigh the chains for going from `old` to `new`, then take a Gibbs step at `new`."""
        # The fields at one β give those at any other, unless it is 0. No step is needed there: the path has ended.
        beta = new or old
        self._path.write(beta, self._tempered)
        self._summed[0]()
        self.log_weights += self._log_ratio(old / beta, new / beta)[: self._count]
        self._kept[0]()

    def _log_ratio(self, old: float, new: float) -> np.ndarray:
        """log p*(s; new·β) − log p*(s; old·β), from the fields at β."""
        (_, side, units, base), (_, other, other_units, other_base) = self._kept, self._summed
        own = (side.bias - base).ravel() @ units.state.reshape(side.grid.size, -1)
        own = own + lateral_terms(self._backend, side, units.state, self._scratch)
        field = other_units.field

        def log_sums(share: float) -> np.ndarray:
            shifted = field if share == 1 else field + np.float32(share - 1) * (field - other_base[..., None])
            return other.kind.log_block_sums(shifted)

        return (new - old) * own + lane_sums(log_sums(new) - log_sums(old))


def _schedule(temperatures: int) -> list[float]:
    """β crowds towards 1, where trained models mix slowest. Even steps gather four fifths of their error above 0.9."""
    left = np.linspace(1, 0, temperatures + 1)
    # The linear part keeps the last steps large enough for float32 to feel them.
    return (1 - left / 8 - left**4 * 7 / 8).tolist()


def _forward_weights(walkers: Walkers, temperatures: int) -> Job[np.ndarray]:
    walkers.stay(0)
    for step, (old, new) in enumerate(itertools.pairwise(_schedule(temperatures)), 1):
        walkers.move(old, new)
        yield step / temperatures
    return walkers.log_weights


def _reverse_weights(walkers: Walkers, temperatures: int) -> Job[np.ndarray]:
    burn_in = math.ceil(_BURN_IN_SHARE * temperatures)
    walkers.start_at_data()
    for step in range(burn_in):
        walkers.stay(1)
        yield step / (burn_in + temperatures)
    for step, (old, new) in enumerate(itertools.pairwise(reversed(_schedule(temperatures))), burn_in + 1):
        walkers.move(old, new)
        yield step / (burn_in + temperatures)
    return walkers.log_weights


def _log_weights(path: Path, chains: int, temperatures: int, seed: int, backwards: bool) -> Job[np.ndarray]:
    """A large model's chains go a few at a time, which bounds the memory and the length of a step."""
    widest = max(path.layer.visible.grid.size, path.layer.hidden.grid.size)
    size, found = LANES * max(1, _UNITS_AT_A_TIME // widest // LANES), []
    for group, first in enumerate(range(0, chains, size)):
        stop = min(first + size, chains)
        walkers = Walkers(path, stop - first, key(seed, 2 * group + backwards))
        job = (_reverse_weights if backwards else _forward_weights)(walkers, temperatures)
        found.append((yield from part(job, first / chains, stop / chains)))
    return np.concatenate(found)


def forward(path: Path, chains: int, temperatures: int, seed: int) -> Job[Estimate]:
    """Z ≈ Z_base·mean(w). This is unbiased for Z, so its log errs low."""
    return log_mean_weight((yield from _log_weights(path, chains, temperatures, seed, False)) + path.base_log_z)


def reverse(path: Path, chains: int, temperatures: int, seed: int) -> Job[Estimate]:
    """1/Z ≈ mean(w)/Z_base, from the layer down to the base. From true samples of the layer, log Z errs high."""
    inverse = log_mean_weight((yield from _log_weights(path, chains, temperatures, seed, True)) - path.base_log_z)
    return Estimate(-inverse.log_z, inverse.stderr, inverse.effective_chains)
