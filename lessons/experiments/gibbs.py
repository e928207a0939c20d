"""Gibbs sampling in the tiny RBM: one half-step at a time, and over a long chain."""

from collections.abc import Iterator
from itertools import count, islice

import numpy as np

from lrbm.engine.jobs import Job
from lrbm.engine.kernels import host_backend
from lrbm.engine.sampling.inference import Activity, Inference, finish, hidden_stages, visible_stages
from lrbm.engine.sampling.randomness import Purpose, key, uniforms

from .. import figures
from ..experiment import Experiment, Number, Outputs, Values, choice, whole
from ..figures import signed
from .enumeration import SmallRbm, names, numbers_of
from .tiny_rbm import HIDDEN, SETTINGS, VISIBLE, drawing, machine

_HALF_STEPS = 6
_COLUMNS = "unit", "input", "σ(input)", "uniform draw", "bit"
_POINTS = 20
_WINDOWS = 50


def _half_steps(rbm: SmallRbm, start: str, seed: int) -> Iterator[tuple[Activity, int]]:
    """The units that each half-step sampled, hidden ones first, and the key of its draws. The chain is lane 0."""
    backend, inference = host_backend(), Inference()
    layer = rbm.layer().converted(backend.upload)
    visible, hidden = Activity(backend, layer.visible, 1), Activity(backend, layer.hidden, 1)
    visible.state[0, 0, :, 0] = list(map(int, start))
    for half in count():
        draw = key(seed, Purpose.SAMPLING, half)
        stages, source, target = (visible_stages, hidden, visible) if half % 2 else (hidden_stages, visible, hidden)
        finish(stages(backend, layer, source.state, target, inference, draw))
        yield target, draw


def _slow_motion(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    rbm = machine(values)
    state: list[float | None] = [*map(float, values["start"]), None, None, None]
    for half, (units, draw) in enumerate(islice(_half_steps(rbm, values["start"], seed), _HALF_STEPS)):
        arrays = units.field, units.probability, uniforms(draw, units.state.shape), units.state
        field, p, uniform, bits = (array[..., 0].ravel() for array in arrays)
        labels, title = (VISIBLE, "Down: v given h") if half % 2 else (HIDDEN, "Up: h given v")
        rows = [
            [label, signed(field[at]), f"{p[at]:.3f}", f"{uniform[at]:.3f}", f"{bits[at]:.0f}"]
            for at, label in enumerate(labels)
        ]
        notes = (
            "Each unit adds its bias to the weights from the units that are on.",
            "The sigmoid turns that input into a probability.",
            "Each unit draws its own number between 0 and 1.",
            "A unit turns on if its draw is below its probability.",
        )
        state[slice(0, 4) if half % 2 else slice(4, 7)] = [None] * len(labels)
        for stage, note in enumerate(notes):
            if stage == len(notes) - 1:
                state[slice(0, 4) if half % 2 else slice(4, 7)] = bits.tolist()
            known, time = [row[: stage + 2] + [""] * (3 - stage) for row in rows], 4 * half + stage + 1
            outputs.show("arithmetic", figures.table(title, note, _COLUMNS, known), time)
            if stage in (0, len(notes) - 1):
                outputs.show(
                    "graph", drawing(rbm, "Filled units are on, empty ones off, dashed ones to be drawn.", state), time
                )
        if not half:
            outputs.report(input=field[2], probability=p[2], draw=uniform[2], bit=bits[2])
        yield (half + 1) / _HALF_STEPS


def _chain(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    rbm, steps = machine(values), values["steps"]
    halves, images, exact = _half_steps(rbm, values["start"], seed), names(4), rbm.marginal
    bits = np.zeros((steps, 4))
    for step in range(steps):
        bits[step] = next(islice(halves, 1, 2))[0].state[0, 0, :, 0]
        if step % 100 == 0:
            yield step / steps
    visits, gaps = numbers_of(bits), []
    times = np.unique(np.geomspace(1, steps, _POINTS).round().astype(int))
    for time in times.tolist():
        shares = np.bincount(visits[:time], minlength=len(images)) / time
        gaps.append(np.abs(shares - exact).sum() / 2)
        note, series = "How often the chain visited each image.", {"chain": shares, "exact": exact}
        outputs.show("counts", figures.bars("Visits", note, ("image v", "share"), images, series), time)
    note, axes = "The share of the probability that is in the wrong place.", ("step", "gap")
    outputs.show("gap", figures.curves("Gap to the exact answer", note, axes, figures.line("", times, gaps), log="x"))
    windows = np.array_split(rbm.free_energy(bits), min(_WINDOWS, steps))
    ends, means = np.cumsum([len(window) for window in windows]), [window.mean() for window in windows]
    level = figures.line("exact mean", [0, steps], [exact @ rbm.free_energy(rbm.visible_states)] * 2, guide=True)
    note, axes = "Averaged over short stretches of the chain.", ("step", "F(v)")
    trace = figures.curves("Free energy along the chain", note, axes, figures.line("chain", ends, means), level, span=2)
    outputs.show("energy", trace)
    modes = visits[np.isin(visits, (0b1100, 0b0011))]
    outputs.report(gap=gaps[-1], crossings=np.count_nonzero(np.diff(modes)), wobble=np.std(means))
    outputs.report(visited=shares[0b0011], deserved=exact[0b0011])


_SETTINGS = SETTINGS | {"start": choice("Start at", *names(4))}

EXPERIMENTS = {
    "half-steps": Experiment(
        _slow_motion,
        _SETTINGS,
        ("graph", "arithmetic"),
        {
            "input": Number("First input of h₃", ".1f"),
            "probability": Number("Its probability", ".3f"),
            "draw": Number("Its draw", ".3f"),
            "bit": Number("Its bit", ".0f"),
        },
        clock="move",
        by_hand=True,
        explore={"preset": "bars-and-stripes"},
    ),
    "chain": Experiment(
        _chain,
        _SETTINGS | {"steps": whole("Steps", 3000, 10, 50_000)},
        ("counts", "gap", "energy"),
        {
            "gap": Number("Gap to the exact answer", ".1%"),
            "crossings": Number("Crossings between 1100 and 0011", ",.0f"),
            "wobble": Number("Wobble of the free energy", ".2f"),
            "visited": Number("Visits to 0011", ".1%"),
            "deserved": Number("Exact probability of 0011", ".1%"),
        },
        clock="step",
        explore={"preset": "bars-and-stripes"},
    ),
}
