"""Damped mean field: on two rival units, on a trained model, and beside Gibbs sampling."""

from dataclasses import replace

import numpy as np

from lrbm.engine.jobs import Job, part
from lrbm.engine.measures.mean_field import compare_inference, require_laterals
from lrbm.engine.measures.settling import SETTLED, MeanFieldTrace, mean_field_trace
from lrbm.engine.measures.subject import Subject
from lrbm.engine.model.cropping import inhibited
from lrbm.engine.model.geometry import Grid, Windows
from lrbm.engine.model.layer import Layer, Side

from .. import figures
from ..experiment import Experiment, Number, Outputs, Values, number, whole
from ..figures import signed
from . import models
from .enumeration import names, states

_FILMED = 16
_COMPARED = 128


def _show_residuals(outputs: Outputs, trace: MeanFieldTrace) -> None:
    residuals = trace.residuals.tolist()
    curve, note = figures.line("", range(len(residuals)), residuals), "The largest |σ(input) − h|. Settled is 0."
    outputs.show("residual", figures.curves("Residual", note, ("iteration", "residual"), curve, log="y", span=3))
    outputs.report(residual=residuals[-1], unsettled=trace.unsettled)


def rival_layer(inputs: np.ndarray, coupling: float) -> Layer:
    """Two hidden units with those inputs and that lateral weight, over one pixel that they ignore."""
    pixel, pair = Grid(1, 1, 1), Grid(1, 1, 2)
    windows, neighbours = Windows(pixel, pair, 1, 2), Windows(pair, pair, 1, 2, lateral=True)
    bias, laterals = inputs.astype(np.float32).reshape(pair), neighbours.from_matrix(coupling * (1 - np.eye(2)))
    nothing = np.zeros(pixel, np.float32)
    return Layer(
        windows, np.zeros(windows.shape, np.float32), Side(nothing, nothing), Side(bias, bias, neighbours, laterals)
    )


def rival_states(inputs: np.ndarray, coupling: float, q: np.ndarray) -> dict[str, np.ndarray]:
    """The probabilities of 00, 01, 10 and 11: the exact ones, and those of independent units that are on with `q`."""
    scores = np.exp(states(2) @ inputs + coupling * states(2).prod(axis=1))
    return {"exact": scores / scores.sum(), "mean field": np.where(states(2), q, 1 - q).prod(axis=1)}


def _rivals(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    inputs, coupling = np.array([values["first_input"], values["second_input"]]), values["coupling"]
    layer = rival_layer(inputs, coupling)
    trace = yield from mean_field_trace(layer, layer.visible.bias, values["damping"], values["iterations"])
    path = trace.iterates.reshape(-1, 2)
    for at, h in enumerate(path):
        nodes = [
            figures.node(name, 0.2 + 0.6 * unit, 0.5, value=h[unit], text=f"input {signed(inputs[unit], 2)}")
            for unit, name in enumerate(("h₁", "h₂"))
        ]
        link = figures.edge(0, 1, coupling, text=f"L = {signed(coupling, 0)}")
        outputs.show("graph", figures.graph("Two rivals", "The fuller a unit, the more it is on.", nodes, [link]), at)
    lines = [figures.line(name, range(len(path)), path[:, unit]) for unit, name in enumerate(("h₁", "h₂"))]
    outputs.show("iterates", figures.curves("Mean field", "", ("iteration", "h"), *lines))
    _show_residuals(outputs, trace)
    series = rival_states(inputs, coupling, q := path[-1])
    note, axes = "Mean field treats the two units as independent coins.", ("h₁h₂", "probability")
    outputs.show("distribution", figures.bars("The four states", note, axes, names(2), series))
    outputs.report(exact_first=series["exact"][2:].sum(), first=q[0], second=q[1])


def _settling(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    state = yield from part(models.trained(values, seed), 0, 0.9)
    require_laterals(layer := state.layers[0])
    layer = replace(layer, hidden=inhibited(layer.hidden, values["inhibition"]))
    image = models.unseen_images(state, 100, seed)[seed % min(100, len(state.data.test))]
    outputs.show("image", figures.images("The image", "", image, 4))
    trace = yield from part(mean_field_trace(layer, image, values["damping"], values["iterations"]), 0.9, 1)
    for at, h in enumerate(trace.iterates):
        if at < _FILMED or at == values["iterations"]:
            outputs.show("maps", figures.images("Hidden maps", "The more ink, the more a unit is on.", h[:4], 4), at)
    _show_residuals(outputs, trace)
    outputs.report(activity=trace.iterates[-1].mean())


def _against_gibbs(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    state = yield from part(models.trained(values, seed), 0, 0.2)
    job = compare_inference(Subject.of(state), seed, _COMPARED)
    found = yield from part(job, 0.2, 1)
    energies = {"mean field": found.mean_field_energies, "Gibbs": found.gibbs_energies}
    edges = np.histogram_bin_edges(np.concatenate(list(energies.values())), 10)
    series = {name: np.histogram(each, edges)[0] for name, each in energies.items()}
    labels, note = [signed(edge, 0) for edge in (edges[1:] + edges[:-1]) / 2], f"For the same {_COMPARED} images."
    outputs.show("energies", figures.bars("Energies of the states found", note, ("E(v, h)", "images"), labels, series))
    outputs.report(mean_field=found.mean_field_energies.mean(), gibbs=found.gibbs_energies.mean())
    outputs.report(spread=found.gibbs_energies.std(), ratio=found.update_ratio)


_RESIDUALS = {
    "residual": Number("Residual at the end", ".3f"),
    "unsettled": Number(f"Iterates with a residual above {SETTLED}", ".0f"),
}

EXPERIMENTS = {
    "rivals": Experiment(
        _rivals,
        {
            "first_input": number("Input of h₁", 6, -20, 20),
            "second_input": number("Input of h₂", 6.01, -20, 20),
            "coupling": number("Lateral weight L", -12, -20, 20),
            "damping": models.SETTINGS["damping"],
            "iterations": whole("Iterations", 30, 1, 200),
        },
        ("graph", "iterates", "residual", "distribution"),
        {
            **_RESIDUALS,
            "exact_first": Number("p(h₁ = 1)", ".1%"),
            "first": Number("Mean field's h₁", ".1%", "estimate"),
            "second": Number("Mean field's h₂", ".1%", "estimate"),
        },
        clock="iteration",
        seeded=False,
        explore={"preset": "lsrbm"},
    ),
    "settling": Experiment(
        _settling,
        models.SETTINGS | {"inhibition": number("Neighbour inhibition g", 0, 0, 10)},
        ("image", "maps", "residual"),
        {**_RESIDUALS, "activity": Number("Mean of h at the end", ".4f")},
        clock="iteration",
        resolve=models.resolve,
    ),
    "against-gibbs": Experiment(
        _against_gibbs,
        models.SETTINGS,
        ("energies",),
        {
            "mean_field": Number("Mean energy, by mean field", ".1f", "estimate"),
            "gibbs": Number("Mean energy, by Gibbs sampling", ".1f", "estimate"),
            "spread": Number("Spread between images", ".1f", "estimate"),
            "ratio": Number("‖ΔW(Gibbs) − ΔW(mean field)‖ / ‖ΔW(Gibbs)‖", ".2f", "estimate"),
        },
        resolve=models.resolve,
    ),
}
