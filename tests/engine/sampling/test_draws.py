"""Draws agree with enumeration, on tiny models of every kind."""

from functools import partial

import numpy as np
import pytest
from enumeration import Exact, all_states, random_layers, state_numbers
from tiny_runs import CPU, assert_drawn_from

from lrbm.engine.jobs import complete
from lrbm.engine.sampling.draws import Method, Start, draws
from lrbm.engine.sampling.fantasies import fantasies
from lrbm.engine.sampling.inference import Inference
from lrbm.engine.sampling.tempering import TemperedWalk, inverse_temperatures
from lrbm.engine.sampling.walks import GibbsWalk

COUNT = 8192
LOCAL = {"maps": 1, "stride": 1, "radius": 2}
MODELS = {
    "rbm": {"model": "rbm", "hidden": 4},
    "lrbm": {"model": "lrbm", **LOCAL},
    "lsrbm": {"lateral_radius": 2, **LOCAL},
    "srbm": {"model": "srbm", "lateral_radius": 2, **LOCAL},
    "crbm": {"model": "crbm", **LOCAL},
}
STACKS = {name: changes | {"above": "4"} for name, changes in MODELS.items() if name not in ("lrbm", "crbm")} | {
    "crbm": MODELS["crbm"] | {"above": "1r2"},
    "three layers": MODELS["lrbm"] | {"above": "1r2,4"},
}
WALKS = {"gibbs": GibbsWalk, "tempering": partial(TemperedWalk, betas=inverse_temperatures(4, 5))}


def p_of_v(layers, temperature=1):
    """From the definition: the top layer's p(v), passed down through each p(v | h), with every energy over T."""
    p = None
    for layer in reversed(layers):
        exact = Exact(layer)
        joint = exact.joint ** (1 / temperature)
        if p is None:
            p = joint.sum(axis=1) / joint.sum()
            continue
        blocks = exact.h.reshape(-1, *layer.hidden.grid)
        for axis in (2, 3):
            blocks = np.add.reduceat(blocks, range(0, blocks.shape[axis], layer.hidden.pool), axis=axis)
        above = state_numbers(blocks)
        p = joint / joint.sum(axis=0) @ (p[above] / np.bincount(above)[above])
    return exact.v, p


def drawn(layers, walk="gibbs", temperature=1, start=Start()):  # noqa: B008 (it is immutable)
    return complete(draws(CPU, layers, Method(50, temperature, WALKS[walk]), start, COUNT, 0))


@pytest.mark.parametrize("walk", WALKS)
@pytest.mark.parametrize(("model", "temperature"), [*((name, 1) for name in MODELS), ("lsrbm", 2.5), ("srbm", 0.7)])
def test_draws_follow_p_of_v(model, temperature, walk):
    layers = random_layers((2, 3), **MODELS[model])
    assert_drawn_from(drawn(layers, walk, temperature), *p_of_v(layers, temperature))


@pytest.mark.parametrize("walk", WALKS)
@pytest.mark.parametrize(("stack", "temperature"), [*((name, 1) for name in STACKS), ("srbm", 2)])
def test_draws_of_a_stack_follow_p_of_v(stack, temperature, walk):
    layers = random_layers((2, 3), **STACKS[stack])
    assert_drawn_from(drawn(layers, walk, temperature), *p_of_v(layers, temperature))


@pytest.mark.parametrize("walk", WALKS)
@pytest.mark.parametrize("model", ["lsrbm", "srbm"])
@pytest.mark.parametrize("shape", [(1, 5), (5, 1), (2, 4)], ids=str)
def test_draws_on_a_torus_follow_p_of_v(model, shape, walk):
    """A ring's first and last units are neighbours, and must not be drawn together."""
    layers = random_layers(shape, periodic=True, **MODELS[model])
    assert_drawn_from(drawn(layers, walk), *p_of_v(layers))


@pytest.mark.parametrize("model", MODELS)
def test_fantasies_fail_that_test_even_when_their_pixels_are_sampled(model):
    layers = random_layers((2, 3), **MODELS[model])
    probabilities = complete(fantasies(CPU, layers, Inference(), 64, 0))
    pixels = np.random.default_rng(0).random((COUNT, 2, 3)) < np.resize(probabilities, (COUNT, 2, 3))
    with pytest.raises(AssertionError):
        assert_drawn_from(pixels, *p_of_v(layers))


@pytest.mark.parametrize("walk", WALKS)
@pytest.mark.parametrize("model", ["lsrbm", "srbm", "crbm"])
def test_clamped_draws_follow_the_conditional(model, walk):
    layers = random_layers((2, 3), **MODELS[model])
    held, grey = np.array([[[[1, 0, 0], [0, 1, 0]]]], bool), np.array([[[[0.8, 1, 1], [1, 0.3, 1]]]], np.float32)
    found, (states, p) = drawn(layers, walk, start=Start(None, held, grey)), p_of_v(layers)
    allowed = (states[:, 0] == 1) & (states[:, 4] == 0)
    assert_drawn_from(found, states[allowed], p[allowed] / p[allowed].sum())


@pytest.mark.parametrize("walk", WALKS)
@pytest.mark.parametrize(("model", "temperature", "clamped"), [("rbm", 1, 0), ("lsrbm", 2, 0), ("crbm", 0.7, 2)])
def test_gaussian_draws_have_the_moments_of_their_mixture(model, temperature, clamped, walk):
    """Each h is a normal component, whose weight is the integral of exp(−E / T) over the free pixels."""
    (layer,) = random_layers((2, 3), 0.6, visible="gaussian", **MODELS[model])
    layer.visible.variance[...] = np.linspace(0.4, 1.5, 6).reshape(1, 2, 3)
    variance, h, side = layer.visible.variance.ravel(), all_states(layer.hidden), layer.hidden
    held, values = np.arange(6) < clamped, np.linspace(-1.5, 2, 6, dtype=np.float32)
    field = layer.visible.bias.ravel() + h @ layer.windows.to_matrix(layer.weights).T
    log_weights = h @ side.bias.ravel() + np.where(held, values * field, variance * field**2 / 2).sum(axis=1)
    if side.neighbours:
        log_weights += np.einsum("si,ij,sj->s", h, side.neighbours.to_matrix(side.laterals), h) / 2
    weights = np.exp(log_weights / temperature) / np.exp(log_weights / temperature).sum()
    means = np.where(held, values, variance * field)
    products = np.einsum("s,si,sj->ij", weights, means, means) + np.diag(temperature * variance * ~held)

    start = Start(None, held.reshape(1, 1, 2, 3), values.reshape(1, 1, 2, 3)) if clamped else Start()
    v = drawn([layer], walk, temperature, start).reshape(COUNT, 6).astype(float)
    for found, expected in ((v, weights @ means), (v[:, :, None] * v[:, None], products)):
        assert (abs(found.mean(axis=0) - expected) < 4.5 * found.std(axis=0) / np.sqrt(COUNT) + 1e-6).all()
