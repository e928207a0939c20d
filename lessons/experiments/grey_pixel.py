"""One Gaussian pixel, and how many greys a few binary hidden units can give it."""

import numpy as np

from lrbm.engine.jobs import Job
from lrbm.engine.kernels import host_backend
from lrbm.engine.measures.marginals import log_marginal

from .. import figures
from ..experiment import Experiment, Number, Outputs, Values, number, whole
from .enumeration import names, states
from .gaussian_rbm import GaussianRbm, lattice

_DARKEST, _RANGE = 0.15, 0.7
_GREYS = np.linspace(0, 1, 401)
_IN_USE = 0.02  # the probability from which a hidden state counts


def count_hills(density: np.ndarray) -> int:
    return int(((density[1:-1] > density[:-2]) & (density[1:-1] >= density[2:])).sum())


def most_even(units: int, sigma: float) -> tuple[GaussianRbm, np.ndarray]:
    """A pixel whose mean counts up in binary with the hidden state, and p(h).

    Each unit's bias is tried at many values, and those that give p(h) the highest entropy are taken.
    """
    weights, hidden = _RANGE / (2**units - 1) * 2.0 ** np.arange(units)[::-1], states(units)

    def model(hidden_bias: np.ndarray) -> GaussianRbm:
        return GaussianRbm.of_parameters(weights[None], np.array([_DARKEST]), hidden_bias, sigma)

    layer, backend = model(np.zeros(units)).layer, host_backend()
    batch = backend.pack(hidden.astype(np.float32).reshape(-1, *layer.hidden.grid))
    # A unit with the bias −t·w / σ² turns on where the pixel passes t. We try four t from each mean to the next.
    thresholds = _DARKEST + np.linspace(0, _RANGE, 4 * len(hidden) - 3)
    biases = -lattice(*[thresholds] * units) * weights / sigma**2
    log_p = log_marginal(backend, layer, layer.hidden, batch)[: len(hidden)] + biases @ hidden.T
    log_p -= np.logaddexp.reduce(log_p, axis=1, keepdims=True)
    best = (np.exp(log_p) * log_p).sum(axis=1).argmin()
    return model(biases[best]), np.exp(log_p[best])


def _greys(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    model, shares = most_even(values["hidden"], values["sigma"])
    density = np.exp(model.log_density(_GREYS[:, None]))
    note, axes = "From black at 0 to white at 100.", ("brightness", "p(v)")
    curve = figures.line("", 100 * _GREYS, density)
    outputs.show("density", figures.curves("The pixel", note, axes, curve, timed=False))
    note, axes = "From the darkest mean to the brightest.", ("hidden state", "p(h)")
    outputs.show("states", figures.bars("The hidden units", note, axes, names(values["hidden"]), {"": shares}))
    outputs.report(hills=count_hills(density), used=(shares > _IN_USE).sum())
    yield 1


EXPERIMENTS = {
    "grey-pixel": Experiment(
        _greys,
        {"hidden": whole("Hidden units", 3, 1, 3), "sigma": number("Noise σ", 0.025, 0.02, 0.5)},
        ("density", "states"),
        {"hills": Number("Hills", ".0f"), "used": Number("Hidden states in use", ".0f")},
        seeded=False,
        explore={"preset": "photos"},
    )
}
