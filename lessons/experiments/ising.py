"""The Ising model: its transition, an island that melts, and chains that cross between its valleys or do not."""

from functools import lru_cache
from typing import Any

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.io.data.ising import CRITICAL_TEMPERATURE
from lrbm.engine.io.data.wolff import wolff_states
from lrbm.engine.jobs import Job
from lrbm.engine.measures.spins import spin_statistics
from lrbm.engine.sampling.randomness import key

from .. import figures
from ..experiment import Experiment, Number, Outputs, Values, number, whole
from .lattices import EXPLORE, Crossings, Ladders, energies, even_rungs, exact_magnetisation, gibbs_chains, island

_TEMPERATURES = (1, 1.5, 2, 2.2, 2.35, 2.5, 3, 4)
_ISLAND_SIDE, _ISLANDS = 32, 12
_FRAMES = 16
_SHOWN = 10
_TRACE_POINTS = 200
_SWEEPS_BETWEEN_ENERGIES = 5


def _transition(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    examples = []
    order: dict[float, float] = {}
    for temperature in _TEMPERATURES:
        (states,) = wolff_states(values["side"], temperature, 1, 1, key(seed, len(order)))
        examples.append(states[np.argmax(states.mean(axis=(1, 2)) > 0.5)])
        order[temperature] = spin_statistics(states).magnetisation
        yield len(order) / len(_TEMPERATURES)
    captions, note = (
        [f"T = {each}" for each in _TEMPERATURES],
        "Ink is up. These lean up, and their negatives are as likely.",
    )
    outputs.show(
        "lattices", figures.images("A draw at each temperature", note, np.stack(examples), 4, captions=captions)
    )
    fine = np.sort(np.append(np.linspace(1, 4, 121), CRITICAL_TEMPERATURE))
    lines = (
        figures.line("{0}×{0} spins".format(values["side"]), _TEMPERATURES, list(order.values())),
        figures.line("infinitely many", fine, exact_magnetisation(fine)),
    )
    note, axes = f"Each point is the mean of {len(states)} independent draws.", ("temperature T", "|m|")
    outputs.show("order", figures.curves("Magnetisation", note, axes, *lines, timed=False))
    outputs.report(at_1=order[1], at_2=order[2], at_2_5=order[2.5], at_3=order[3], at_4=order[4])
    outputs.report(critical=CRITICAL_TEMPERATURE)


def _island(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    start, sweeps = island(_ISLAND_SIDE, values["share"]), values["sweeps"]
    chains = gibbs_chains(np.tile(start, (_ISLANDS, 1, 1)), values["temperature"], seed)
    times, shares = np.unique((np.linspace(0, 1, _FRAMES) ** 2 * sweeps).astype(int)).tolist(), []
    for time in times:
        while chains.sweeps < time:
            chains.sweep()
            yield chains.sweeps / sweeps
        shares.append((chains.spins < 0).mean(axis=(1, 2)))
        title, note = f"{_ISLANDS} chains from the same island", "Ink is up."
        outputs.show("lattices", figures.images(title, note, chains.images, 6), time)
    curve, axes = figures.line("", times, 100 * np.median(shares, axis=1)), ("sweep", "spins down, %")
    outputs.show("share", figures.curves("Share of spins that are down", "The median of the chains.", axes, curve))
    outputs.report(before=shares[0].mean(), after=np.median(shares[-1]), down_wins=(shares[-1] > 0.9).mean())


def _resolve_ladder(given: Values) -> dict[str, Any]:
    if given.get("side", 0) % 2:
        raise LabError(f"side must be even, so that a chequerboard closes round the torus, not {given['side']}.")
    return dict(given)


@lru_cache(maxsize=64)
def _energy_of_draws(side: int, temperature: float) -> float:
    return spin_statistics(wolff_states(side, temperature, 4, 8, 0).reshape(-1, side, side)).energy


def _crossings(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    side, count, sweeps, coldest = values["side"], values["chains"], values["sweeps"], values["temperature"]
    ladders = Ladders(side, even_rungs(coldest, values["hottest"], values["rungs"]), count, seed)
    crossings, m, energy = Crossings(count), np.zeros((sweeps, count)), []
    settled = sweeps // 2  # the first half forgets the start
    for sweep in range(sweeps):
        ladders.step()
        spins = ladders.spins[0]
        m[sweep] = spins.mean(axis=(1, 2))
        crossings.see(m[sweep])
        if sweep >= settled and sweep % _SWEEPS_BETWEEN_ENERGIES == 0:
            energy.append(energies(spins).mean() / side**2)
        yield sweep / sweeps
    times = np.unique(np.linspace(0, sweeps - 1, _TRACE_POINTS).astype(int))
    trace, axes = figures.line("", times + 1, m[times, 0]), ("sweep", "m")
    note = f"The first of {count} chains, which all start with every spin up."
    guides = (figures.line(name, [0, 1], [level] * 2, guide=True) for name, level in (("all up", 1), ("all down", -1)))
    outputs.show("trace", figures.curves("Mean spin along a chain", note, axes, trace, *guides, timed=False))
    title, note = "Where the chains end", f"The first {min(count, _SHOWN)}, at T = {coldest:g}. Ink is up."
    outputs.show("lattices", figures.images(title, note, (spins[:_SHOWN] > 0).astype(np.float32), _SHOWN))
    outputs.report(crossings=crossings.count, down=(m[settled:] < 0).mean(), energy=np.mean(energy))
    outputs.report(true_energy=_energy_of_draws(side, coldest), swaps=min(ladders.walk.swaps.rates, default=0))


EXPERIMENTS = {
    "transition": Experiment(
        _transition,
        {"side": whole("Side", 24, 4, 48)},
        ("lattices", "order"),
        {
            f"at_{each:g}".replace(".", "_"): Number(f"|m| at T = {each:g}", ".2f", "estimate")
            for each in (1, 2, 2.5, 3, 4)
        }
        | {"critical": Number("Critical temperature", ".2f")},
        explore=EXPLORE,
    ),
    "island": Experiment(
        _island,
        {
            "share": number("Share of the island", 0.56, 0, 1),
            "temperature": number("Temperature T", 1.5, 0.1, 10),
            "sweeps": whole("Sweeps", 600, 20, 3000),
        },
        ("lattices", "share"),
        {
            "before": Number("Spins down at first", ".0%"),
            "after": Number("Spins down at the end", ".0%", "estimate"),
            "down_wins": Number("Chains in which down has won", ".0%", "estimate"),
        },
        clock="sweep",
        explore=EXPLORE,
    ),
    "crossings": Experiment(
        _crossings,
        {
            "side": whole("Side", 10, 4, 24),
            "temperature": number("Temperature T", 1.8, 0.5, 10),
            "rungs": whole("Rungs", 1, 1, 12),
            "hottest": number("Hottest rung", 3, 0.5, 100),
            "chains": whole("Chains", 16, 1, 256),
            "sweeps": whole("Sweeps", 400, 10, 10_000),
        },
        ("trace", "lattices"),
        {
            "crossings": Number("Crossings", ",.0f"),
            "down": Number("Time spent mostly down", ".0%", "estimate"),
            "energy": Number("Energy of a spin", ".2f", "estimate"),
            "true_energy": Number("That of independent draws", ".2f", "estimate"),
            "swaps": Number("Lowest swap rate", ".0%", "estimate"),
        },
        resolve=_resolve_ladder,
        explore=EXPLORE,
    ),
}
