"""What a Hopfield network recalls: pictures from damaged cues, too many random patterns, and a false memory."""

import numpy as np

from lrbm.engine.jobs import Job

from .. import figures
from ..experiment import Experiment, Number, Outputs, Values, choice, number, whole
from .hopfield import CAPACITY, RULES, Network, blend, damaged, hebb, projection, random_patterns, weights_for
from .sketches import NAMES, SKETCHES, ink

_CUES = 10  # for each picture
_LOADS = np.linspace(0.02, 0.3, 15)
_PROBES = 12
_KEPT = 0.1  # a pattern counts as kept while fewer than this share of its units end up wrong
_TRIES = 12
_SWEEPS = 30
_EXPLORE = {"preset": "classroom"}


def _recall(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    rng, pictures = np.random.default_rng(seed), SKETCHES[: values["pictures"]]
    weights, (count, units) = weights_for(pictures, values["rule"]), pictures.shape
    cues, ends = np.zeros((2, _CUES, count, units), np.float32)
    for turn in range(_CUES):
        for place, picture in enumerate(pictures):
            cues[turn, place] = damaged(picture, values["noise"], rng.permutation(units))
            ends[turn, place] = Network(weights, cues[turn, place]).settle(rng)
        yield (turn + 1) / _CUES
    title, pixels = "Top: the cues. Below: where they settle", ink(np.concatenate([cues[0], ends[0]]))
    outputs.show("recalled", figures.images(title, f"The first of {_CUES} cues for each picture.", pixels, count))
    wrong = (ends != pictures).sum(axis=2)
    outputs.report(exact=(wrong == 0).mean(), before=(cues != pictures).sum(axis=2).mean(), after=wrong.mean())
    outputs.report(alike=(pictures[:, None] == pictures).mean(axis=2)[np.triu_indices(count, 1)].mean())


def _capacity(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    rng, units = np.random.default_rng(seed), values["units"]
    counts = np.rint(_LOADS * units).astype(int)
    patterns, weights = random_patterns(counts[-1], units, rng), np.zeros((units, units), np.float32)
    kept, oldest, newest = [], [], []
    for point, (before, count) in enumerate(zip([0, *counts], counts, strict=False)):
        weights += hebb(patterns[before:count])
        probes = []
        for place in np.linspace(0, count - 1, _PROBES).round().astype(int):
            probes.append((Network(weights, patterns[place]).settle(rng) != patterns[place]).mean() < _KEPT)
            yield ((point + len(probes) / _PROBES) / len(counts)) ** 2  # a fuller network takes longer to settle
        kept.append(np.mean(probes))
        oldest.append(np.mean(probes[: _PROBES // 2]))
        newest.append(np.mean(probes[_PROBES // 2 :]))
    note = f"Kept: less than {_KEPT:.0%} of it goes wrong. Of {_PROBES} patterns at each load, from oldest to newest."
    measured = figures.line(f"{units:,} units", 100 * _LOADS, 100 * np.array(kept))
    theory = figures.line("infinitely many", 100 * np.array([0, CAPACITY, CAPACITY, _LOADS[-1]]), [100, 100, 0, 0])
    axes = "patterns for every 100 units", "kept, %"
    outputs.show("kept", figures.curves("Patterns that are kept", note, axes, measured, theory, timed=False))
    # The area under a falling step is where it falls, and is steadier than the place where a noisy curve crosses ½.
    breaks = np.sum(kept) * (_LOADS[1] - _LOADS[0]) + _LOADS[0] / 2
    outputs.report(light=kept[4], heavy=kept[-1], oldest=oldest[-1], newest=newest[-1], breaks=breaks, limit=CAPACITY)


def _false_memory(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    rng, weights = np.random.default_rng(seed), projection(SKETCHES)
    networks = [Network(weights, blend(SKETCHES[:3])) for _ in range(_TRIES)]
    energies, distances = [], []
    for sweep in range(_SWEEPS + 1):
        for network in networks if sweep else ():
            network.sweep(values["temperature"], rng)
        states = np.stack([network.state for network in networks])
        energies.append(np.mean([network.energy for network in networks]))
        distances.append((states[:, None] != SKETCHES).sum(axis=2).min(axis=1).mean())
        if sweep < 6 or sweep % 3 == 0:
            outputs.show("tries", figures.images(f"{_TRIES} tries from the same blend", "", ink(states), 6), sweep)
        yield sweep / _SWEEPS
    stored = np.mean([Network(weights, picture).energy for picture in SKETCHES])
    lines = figures.line("mean", range(_SWEEPS + 1), energies), figures.line("stored", [0, 1], [stored] * 2, guide=True)
    outputs.show("energy", figures.curves("Energy", "Mean over the tries.", ("sweep", "E(s)"), *lines))
    outputs.report(before=distances[0], after=distances[-1], first_energy=energies[0], energy=energies[-1])


EXPERIMENTS = {
    "recall": Experiment(
        _recall,
        {
            "rule": choice("Rule", *RULES),
            "pictures": whole("Pictures", len(NAMES), 2, len(NAMES)),
            "noise": number("Share of pixels flipped", 0.25, 0, 1),
        },
        ("recalled",),
        {
            "exact": Number("Recalled exactly", ".0%", "estimate"),
            "before": Number("Wrong pixels in a cue", ".0f"),
            "after": Number("Wrong pixels at the end", ".0f", "estimate"),
            "alike": Number("Pixels on which two pictures agree", ".0%"),
        },
        explore=_EXPLORE,
    ),
    "capacity": Experiment(
        _capacity,
        {"units": whole("Units N", 1024, 50, 2048)},
        ("kept",),
        {
            "light": Number("Kept at 0.1 N patterns", ".0%", "estimate"),
            "heavy": Number("Kept at 0.3 N", ".0%", "estimate"),
            "oldest": Number("Of the older half", ".0%", "estimate"),
            "newest": Number("Of the newer half", ".0%", "estimate"),
            "breaks": Number("Edge, in patterns a unit", ".2f", "estimate"),
            "limit": Number("Edge for infinite N", ".3f"),
        },
        explore=_EXPLORE,
    ),
    "false-memory": Experiment(
        _false_memory,
        {"temperature": number("Temperature T", 0.3, 0, 5)},
        ("tries", "energy"),
        {
            "before": Number("Pixels from the nearest picture, at first", ".0f"),
            "after": Number("Pixels from the nearest picture, at the end", ".1f", "estimate"),
            "first_energy": Number("Energy of the blend", ".0f"),
            "energy": Number("Energy at the end", ".0f", "estimate"),
        },
        clock="sweep",
        explore=_EXPLORE,
    ),
}
