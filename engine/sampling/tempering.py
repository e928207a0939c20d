"""Parallel tempering (Geyer 1991; for RBMs, Desjardins and others 2010).

Each chain has a copy on every rung of a ladder. A rung's energy lies between the layer's, E, and that of a base, E₀,
whose units are independent and as often on as on the data:

E_β = E₀ + β·(E − E₀)          P(states s and s′ swap between β and β′) = min(1, exp((β − β′)·(gap(s) − gap(s′))))

with gap = E − E₀. Hot copies cross between valleys, and swaps bring what they find down to β = 1. Even and odd pairs of
rungs take turns (Okabe and others 2001), which carries a state along the ladder faster than chance would.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..kernels.backend import Array, Backend
from ..model.layer import Layer, Side
from .inference import Clamp
from .randomness import key, uniforms
from .walks import GibbsWalk

# A swap rate is the mean over about this many of the latest attempts.
_SWAPS_REMEMBERED = 50


def inverse_temperatures(rungs: int, hottest: float) -> tuple[float, ...]:
    """β of each rung, in even steps from 1 down to 1 / `hottest`."""
    return tuple(np.linspace(1, 1 / hottest, rungs).tolist())


def swap_chances(betas: Sequence[float], gaps: np.ndarray) -> np.ndarray:
    """For each rung and the next hotter one, the chance that they swap states with those `gaps` (rungs, chains)."""
    return np.exp(np.minimum(np.diff(betas)[:, None] * np.diff(gaps, axis=0), 0))


class SwapRates(NamedTuple):
    """How often each rung has lately swapped with the next hotter one."""

    rates: tuple[float, ...] = ()
    steps: int = 0

    def after(self, chances: Sequence[float]) -> "SwapRates":
        """With one more step, in which the pairs had those mean chances of a swap."""
        before = self.rates or chances
        share = 1 / min(self.steps + 1, _SWAPS_REMEMBERED)
        rates = (old + share * (new - old) for old, new in zip(before, chances, strict=True))
        return SwapRates(tuple(rates), self.steps + 1)


class StoredLadder(NamedTuple):
    """What tempering adds to training's chains, as a run's state holds it."""

    rungs: tuple[tuple[np.ndarray, np.ndarray], ...]  # compact batches of v and h, from the second rung on
    swaps: SwapRates


class TemperedWalk:
    """A Gibbs step on every rung, and then swaps. The rungs' states are NumPy's, and take turns on the back end."""

    def __init__(self, backend: Backend, layer: Layer, count: int, betas: Sequence[float]) -> None:
        self._backend, self._count, self.betas = backend, count, betas
        self._gibbs = GibbsWalk(backend, layer, count)
        self.rungs: list[tuple[np.ndarray, np.ndarray]] = []  # batches of v and h, from β = 1 on
        self.swaps = SwapRates()
        self.swapped: dict[int, np.ndarray] = {}  # the lanes that the last step swapped, by their colder rung
        self._hot = {name: backend.zeros(values.shape) for name, values in layer.linear_arrays().items()}
        sides = layer.visible, layer.hidden
        self._lateral = {side.neighbours: backend.units(side.grid, count) for side in sides if side.neighbours}

    def place(self, v: np.ndarray, h: np.ndarray) -> None:
        self.rungs, self.swaps = [(v, h)] * len(self.betas), SwapRates()

    def states(self) -> tuple[np.ndarray, np.ndarray]:
        return self.rungs[0]

    def step(self, layer: Layer, draw: int, clamp: Clamp | None = None) -> None:
        backend, rungs = self._backend, list(self.rungs)
        v_kind, h_kind = layer.visible.kind.converted(backend.download), layer.hidden.kind
        v_base, h_base = (
            kind.bias_for(backend.download(side.mean))[0].astype(np.float32)
            for kind, side in ((v_kind, layer.visible), (h_kind, layer.hidden))
        )
        v_field = (backend.download(layer.visible.bias) - v_base)[..., None]
        base = {"visible_bias": backend.upload(v_base), "hidden_bias": backend.upload(h_base)}
        gaps = np.empty((len(rungs), rungs[0][0].shape[-1]))
        for rung, beta in enumerate(self.betas):
            self._gibbs.place(*rungs[rung])
            self._gibbs.step(layer if beta == 1 else self._tempered(layer, base, beta), key(draw, rung), clamp)
            rungs[rung] = v, h = self._gibbs.states()
            # The step has left h's field at this β, from which Wᵀv follows without another product.
            h_field = (backend.download(self._gibbs.hidden.field) - h_base[..., None]) / np.float32(beta)
            gaps[rung] = self._energy(layer.hidden, h, h_field) + self._energy(layer.visible, v, v_field)
        self._swap(rungs, gaps, key(draw, len(rungs)))

    def _tempered(self, layer: Layer, base: dict[str, Array], beta: float) -> Layer:
        """θ_β = θ + (1 − β)·(θ₀ − θ), in arrays that the next rung uses again."""
        backend, hot = self._backend, self._hot
        for name, values in layer.linear_arrays().items():
            backend.copy(values, hot[name])
            if name in base:
                backend.step(hot[name], base[name], None, 1 - beta, 0, 1)
            else:
                backend.step(hot[name], values, None, beta - 1, 0, 0)
        visible = replace(layer.visible, bias=hot["visible_bias"], laterals=hot.get("visible_laterals"))
        hidden = replace(layer.hidden, bias=hot["hidden_bias"], laterals=hot.get("hidden_laterals"))
        return replace(layer, weights=hot["weights"], visible=visible, hidden=hidden)

    def _energy(self, side: Side, states: np.ndarray, field: np.ndarray) -> np.ndarray:
        """−s·field − ½sᵀLs. Gaussian units keep their σ on every rung, so it is no part of a gap."""
        if side.neighbours:
            backend, units = self._backend, self._lateral[side.neighbours]
            backend.up(side.neighbours, side.laterals, backend.zeros(side.grid), backend.upload(states), units, None)
            field = field + backend.download(units.field) / 2
        return -(states * field).reshape(side.grid.size, -1).sum(axis=0, dtype=np.float64)

    def _swap(self, rungs: list[tuple[np.ndarray, np.ndarray]], gaps: np.ndarray, draw: int) -> None:
        chances = swap_chances(self.betas, gaps)
        accepted = uniforms(draw, chances.shape) < chances
        self.swapped = {cold: np.flatnonzero(accepted[cold]) for cold in range(self.swaps.steps % 2, len(rungs) - 1, 2)}
        for cold, lanes in self.swapped.items():
            for ours, theirs in zip(rungs[cold], rungs[cold + 1], strict=True):
                ours[..., lanes], theirs[..., lanes] = theirs[..., lanes], ours[..., lanes]
        self.rungs, self.swaps = rungs, self.swaps.after(chances[:, : self._count].mean(axis=1).tolist())
