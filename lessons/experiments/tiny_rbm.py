"""An RBM of four visible and three hidden units, with all 128 states in sight."""

from collections.abc import Sequence

import numpy as np

from lrbm.engine.figures import Axis, HeatMap
from lrbm.engine.jobs import Job

from .. import figures
from ..experiment import Experiment, Number, Outputs, Values, array, choice, number
from ..figures import Figure, short
from .enumeration import SmallRbm, names

VISIBLE, HIDDEN = ("v₁", "v₂", "v₃", "v₄"), ("h₁", "h₂", "h₃")
# h₁ and h₃ like the left pair of pixels, h₂ the right pair.
SETTINGS = {
    "weights": array("Weights", [[2, -2, 1], [2, -2, 1], [-2, 2, -1], [-2, 2, -1]], "v", "h"),
    "visible_bias": array("Visible biases a", [-0.5, -0.5, 0.5, 0.5], "v"),
    "hidden_bias": array("Hidden biases b", [0, 0, 0], "h"),
    "scale": number("Multiply all parameters by", 1, 0, 10),
}
# Two common images, and two rare ones.
DATA = {"1100": 0.4, "0011": 0.4, "1110": 0.1, "0111": 0.1}


def machine(values: Values) -> SmallRbm:
    return SmallRbm(*(values["scale"] * np.array(values[name]) for name in ("weights", "visible_bias", "hidden_bias")))


def drawing(rbm: SmallRbm, note: str, state: Sequence[float | None] = (None,) * 7) -> Figure:
    """The graph, with the visible and then the hidden units in `state`."""
    places = [(at / 3, 1.0) for at in range(4)] + [((at + 0.5) / 3, 0.0) for at in range(3)]
    units = zip(VISIBLE + HIDDEN, places, [*rbm.visible_bias, *rbm.hidden_bias], state, strict=True)
    nodes = [figures.node(name, x, y, value=value, text=f"bias {short(bias)}") for name, (x, y), bias, value in units]
    weights = np.ndenumerate(rbm.weights)
    edges = [figures.edge(i, 4 + j, weight, text=short(weight) if weight else "") for (i, j), weight in weights]
    return figures.graph("The machine", note, nodes, edges)


def _tiny_rbm(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    rbm, images = machine(values), names(4)
    joint, p, target = rbm.joint, rbm.marginal, images.index(values["pattern"])
    outputs.show("graph", drawing(rbm, "Red weights are positive, blue ones negative."))
    axes, energies = (Axis("image v", categories=images), Axis("h", categories=names(3))), rbm.energies.T.ravel()
    texts = [short(energy) for energy in energies]
    cells = HeatMap("Energy of all 128 states", *axes, energies, label="energy", texts=texts, less_is_better=True)
    note = "A column for each image v, a row for each h. The bluer the cell, the more probable."
    outputs.show("states", figures.grid(cells, note, "h \\ v", joint.T / joint.max()))
    note = "p(v) adds up p(v, h) over the eight hidden states."
    outputs.show("probabilities", figures.bars("Probability of each image", note, ("image v", "p(v)"), images, {"": p}))
    data = np.array([DATA.get(image, 0) for image in images])
    note = "A good model puts its probability where the data is."
    outputs.show("fit", figures.bars("Model and data", note, ("image v", "share"), images, {"model": p, "data": data}))

    everywhere, given = _second_given_first(joint.sum(axis=0)), _second_given_first(np.exp(-rbm.energies[0b1110]))
    series = {"if h₁ is off": [everywhere[0], given[0]], "if h₁ is on": [everywhere[1], given[1]]}
    note, labels = "Equal bars mean that h₁ tells nothing about h₂.", ["image unknown", "image known: 1110"]
    outputs.show("dependence", figures.bars("Is h₂ on?", note, ("", "p(h₂ = 1)"), labels, series))
    free_energy = data @ rbm.free_energy(rbm.visible_states)
    outputs.report(states=joint.size, z=np.exp(rbm.log_z), log_z=rbm.log_z, probability=p[target])
    outputs.report(free_energy=free_energy, likelihood=-free_energy - rbm.log_z)
    outputs.report(if_off=everywhere[0], if_on=everywhere[1], known_if_off=given[0], known_if_on=given[1])
    yield 1


def _second_given_first(scores: np.ndarray) -> np.ndarray:
    """p(h₂ = 1 | h₁ = 0) and p(h₂ = 1 | h₁ = 1), from scores of the eight hidden states."""
    pairs = scores.reshape(2, 2, 2).sum(axis=2) + 1e-300
    return pairs[:, 1] / pairs.sum(axis=1)


EXPERIMENTS = {
    "tiny-rbm": Experiment(
        _tiny_rbm,
        SETTINGS | {"pattern": choice("Image", *names(4))},
        ("graph", "states", "probabilities", "fit", "dependence"),
        {
            "states": Number("States", ".0f"),
            "z": Number("Z", ".4g"),
            "log_z": Number("log Z", ".2f"),
            "probability": Number("Probability of the image", ".1%"),
            "free_energy": Number("Free energy of the data", ".2f"),
            "likelihood": Number("Log-likelihood of the data", ".2f"),
            "if_off": Number("p(h₂ = 1) if h₁ is off", ".0%"),
            "if_on": Number("p(h₂ = 1) if h₁ is on", ".0%"),
            "known_if_off": Number("The same given 1110, h₁ off", ".0%"),
            "known_if_on": Number("The same given 1110, h₁ on", ".0%"),
        },
        seeded=False,
        explore={"preset": "bars-and-stripes"},
    )
}
