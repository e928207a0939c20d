"""Whether chains have forgotten their start, and how fast they forget where they are.

Half of the chains start from noise and half from data. All is measured in the top layer, where the chains run.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..jobs import Job, part
from ..kernels.backend import Backend
from ..model.energy import energy
from ..model.layer import Layer
from ..sampling.draws import DrawChains, Method, Start, batches_of
from ..sampling.randomness import Purpose, key

# What is followed in each chain: E(v, h), and the means of the visible and of the hidden units.
QUANTITIES = ("energy", "visible", "hidden")
PAIRS = 64
# Chains that have forgotten their start are said to disagree at most this often.
_FALSE_ALARMS = 0.01
_LOOKS = 8
# Sokal's window: the autocorrelations are summed up to this many times their sum so far.
_WINDOW = 5


@dataclass(frozen=True)
class Mixing:
    """The diagnostics of one way to draw. Each dictionary has the names of `QUANTITIES`."""

    traces: dict[str, np.ndarray]  # (chains, steps): the chains from noise, and then those from data
    autocorrelation_time: dict[str, float]  # over the second half of the steps
    r_hat: dict[str, float]  # likewise
    disagreement: str | None  # what chains from noise and from data still differ in, if anything
    swap_rates: tuple[float, ...]  # from the coldest pair of rungs on; none without tempering


def autocorrelation_time(traces: np.ndarray) -> float:
    """τ = 1 + 2·Σₜ ρ(t), for traces (chains, steps): the steps that one independent draw costs.

    Deviations are from the mean of all chains, so that chains which are stuck apart get a τ as long as their traces.
    """
    steps, deviations = traces.shape[1], traces - traces.mean()
    if not np.ptp(traces):
        return math.nan
    power = abs(np.fft.rfft(deviations, 2 * steps)) ** 2
    covariances = np.fft.irfft(power.mean(axis=0))[:steps]
    times = 2 * np.cumsum(covariances / covariances[0]) - 1
    settled = np.flatnonzero(np.arange(steps) >= _WINDOW * np.maximum(times, 1))
    return float(times[settled[0] if settled.size else -1])


def r_hat(traces: np.ndarray) -> float:
    """Split R̂ (Gelman and others 2013): the spread of all chains over the spread within half a chain. 1 when mixed."""
    length = traces.shape[1] // 2
    halves = np.concatenate([traces[:, :length], traces[:, -length:]])
    within, between = halves.var(axis=1, ddof=1).mean(), halves.mean(axis=1).var(ddof=1)
    if not np.ptp(halves, axis=1).any():
        return math.inf if np.ptp(halves) else math.nan
    return math.sqrt((length - 1) / length + between / within)


def difference(from_noise: np.ndarray, from_data: np.ndarray) -> str | None:
    """The first of `QUANTITIES` in which paired chains differ, or else "pattern" if a single visible unit does.

    Once both have forgotten their start, each difference d is as likely as −d. Hoeffding's inequality then bounds
    P(|Σd| > z·√Σd²) by 2·exp(−z²/2), whatever the model.
    """
    d = from_noise - from_data
    limit = math.sqrt(2 * math.log(2 * d.shape[1] / _FALSE_ALARMS))
    differing = np.flatnonzero(abs(d.sum(axis=0)) > limit * np.sqrt(np.square(d).sum(axis=0)))
    return (*QUANTITIES, "pattern")[min(differing[0], len(QUANTITIES))] if differing.size else None


def _watching(
    backend: Backend, chains: DrawChains, steps: int, is_traced: bool
) -> Job[tuple[list[np.ndarray], np.ndarray]]:
    """The quantities after each step, if they are traced; and those and v, summed over a few of the last steps."""
    looks = set(np.linspace(steps, 0.75 * steps, _LOOKS).round().tolist())
    trace, late = [], np.zeros((chains.count, len(QUANTITIES) + chains.layers[-1].visible.grid.size))
    while chains.steps < steps:
        chains.advance()
        if is_traced or chains.steps in looks:
            v, h = chains.top_states()
            means = (states.mean(axis=(1, 2, 3), dtype=np.float64) for states in (v, h))
            trace.append(np.column_stack([energy(backend, chains.layers[-1], v, h), *means]))
            if chains.steps in looks:
                late += np.column_stack([trace[-1], v.reshape(len(v), -1)])
        yield chains.steps / steps
    return trace, late


def _both_starts(
    backend: Backend, top: Layer, method: Method, data: Start, seed: int, is_traced: bool
) -> Job[tuple[np.ndarray, str | None, np.ndarray]]:
    """The traces (quantities, chains, steps), what the two starts differ in, and the swap rates."""
    starts = data._replace(states=None), data
    groups = [(start, first, stop) for start in starts for first, stop in batches_of([top], PAIRS)]
    traces, lates, rates = [], [], []
    for group, (start, first, stop) in enumerate(groups):
        chains = DrawChains(backend, [top], method, stop - first, key(seed, group, Purpose.EVALUATION))
        chains.start(start.rows(first, stop))
        job = _watching(backend, chains, method.steps, is_traced)
        trace, late = yield from part(job, group / len(groups), (group + 1) / len(groups))
        traces.append(np.array(trace).T)
        lates.append(late)
        rates.append(chains.swap_rates)
    return np.concatenate(traces, axis=1), difference(*np.split(np.concatenate(lates), 2)), np.mean(rates, axis=0)


def disagreement(backend: Backend, layers: Sequence[Layer], method: Method, data: Start, seed: int) -> Job[str | None]:
    """What chains from noise and from `data` still differ in at the end: one of `QUANTITIES`, "pattern" or None."""
    return (yield from _both_starts(backend, layers[-1], method, data, seed, False))[1]


def mixing(backend: Backend, layers: Sequence[Layer], method: Method, data: Start, seed: int) -> Job[Mixing]:
    """All the diagnostics. They need at least 8 steps."""
    traces, differs_in, rates = yield from _both_starts(backend, layers[-1], method, data, seed, True)
    named = dict(zip(QUANTITIES, traces, strict=True))
    late = {name: trace[:, method.steps // 2 :] for name, trace in named.items()}
    times = {name: autocorrelation_time(trace) for name, trace in late.items()}
    return Mixing(named, times, {name: r_hat(trace) for name, trace in late.items()}, differs_in, tuple(rates.tolist()))
