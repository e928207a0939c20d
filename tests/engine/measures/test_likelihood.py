"""Every way to a likelihood, against the enumerated distribution of a small model of each kind."""

import math
from dataclasses import replace

import numpy as np
import pytest
from enumeration import Exact, random_layers, state_numbers

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import Dataset
from lrbm.engine.jobs import complete
from lrbm.engine.measures.likelihood import Effort, likelihood
from lrbm.engine.measures.subject import Subject
from lrbm.engine.model.layer import dense_layer

SHAPE = (3, 3)
KINDS = {
    "rbm": {"model": "rbm", "hidden": 6},
    "lrbm": {"model": "lrbm", "maps": 2, "radius": 2},
    "lsrbm": {"model": "lsrbm", "maps": 2, "radius": 2, "lateral_radius": 2},
    "srbm": {"model": "srbm", "maps": 2, "radius": 2, "lateral_radius": 2},
    "crbm on a torus": {"model": "crbm", "maps": 1, "stride": 1, "radius": 2, "pool": 2, "periodic": True},
    "crbm": {"model": "crbm", "maps": 1, "stride": 1, "radius": 2, "pool": 2},
    "crbm, pool 3": {"model": "crbm", "maps": 1, "stride": 1, "radius": 2, "pool": 3},
}
ENUMERATE, ANNEAL = Effort(0, 0, 2**30), Effort(256, 100, 0)


def drawn_from(exact, count=200):
    chosen = np.random.default_rng(1).choice(len(exact.v), count, p=np.exp(exact.log_p_v))
    images = exact.v[chosen].reshape(count, *SHAPE).astype(np.float32)
    return Dataset("drawn", images, images), exact.log_p_v[chosen].mean()


@pytest.mark.parametrize("kind", KINDS)
def test_the_exact_likelihood_is_that_of_enumeration(kind):
    layers = random_layers(SHAPE, **KINDS[kind])
    exact = Exact(layers[0])
    data, truth = drawn_from(exact)
    found = complete(likelihood(Subject(layers, data), ENUMERATE))
    assert (found.kind, found.method, found.stderr, found.warnings) == ("exact", "exact", 0, ())
    assert found.log_z == pytest.approx(exact.log_z, abs=1e-4)
    assert found.log_likelihood == pytest.approx(truth, abs=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_annealing_finds_log_z_within_its_error_bar(kind):
    layers = random_layers(SHAPE, **KINDS[kind])
    exact = Exact(layers[0])
    data, truth = drawn_from(exact)
    found = complete(likelihood(Subject(layers, data), ANNEAL))
    assert (found.method, found.warnings) == ("ais", ())
    assert 0 < found.stderr < 0.03
    assert found.log_z == pytest.approx(exact.log_z, abs=4 * found.stderr)
    # A quarter of the chains has twice the error.
    assert found.reverse_log_z == pytest.approx(exact.log_z, abs=8 * found.stderr)
    if kind != "lsrbm":
        assert found.kind == "estimate"
        assert found.log_likelihood == pytest.approx(truth, abs=4 * found.stderr)


@pytest.mark.parametrize("strength", [0, 0.3, 1])
def test_the_mean_field_bound_is_short_by_the_least_divergence_from_the_posterior(strength):
    (layer,) = random_layers(SHAPE, **KINDS["lsrbm"])
    layer.hidden.laterals[...] *= strength
    exact = Exact(layer)
    data, truth = drawn_from(exact)
    found = complete(likelihood(Subject((layer,), data), ANNEAL))
    gap = truth - (found.log_likelihood + found.log_z - exact.log_z)
    # The product of the posterior's marginals is one q that mean field could have found, so it does no worse.
    posterior = exact.h_given_v[state_numbers(data.test)]
    marginals = posterior @ exact.h
    log_q = np.log(marginals) @ exact.h.T + np.log1p(-marginals) @ (1 - exact.h.T)
    divergence = (np.exp(log_q) * (log_q - np.log(posterior))).sum(axis=1).mean()
    assert found.kind == "estimated lower bound"
    assert (1e-3 if strength else -1e-4) < gap < divergence + 1e-4


def stack_figures(layers):
    """log p(v) of every image under the stack, and the bound with q(h | v) the first layer's posterior."""
    first = Exact(layers[0])
    log_p_above = stack_figures(layers[1:])[0] if len(layers) > 2 else Exact(layers[1]).log_p_v
    side = layers[0].hidden
    pooled, sizes = first.h.reshape(-1, *side.grid), np.ones((1, *side.grid))
    for axis in (2, 3):
        pooled, sizes = (np.add.reduceat(x, range(0, x.shape[axis], side.pool), axis=axis) for x in (pooled, sizes))
    log_p_h = log_p_above[state_numbers(pooled)] - (pooled * np.log(sizes)).sum(axis=(1, 2, 3))
    log_joint = np.log(first.v_given_h.T) + log_p_h
    bound = (first.h_given_v * (log_joint - np.log(first.h_given_v))).sum(axis=1)
    return np.logaddexp.reduce(log_joint, axis=1), bound


@pytest.mark.parametrize("effort", [ENUMERATE, ANNEAL], ids=["enumerated", "annealed"])
@pytest.mark.parametrize("kind", ["rbm", "lrbm", "srbm", "crbm"])
def test_a_stack_gets_the_variational_bound(kind, effort):
    layers = random_layers(SHAPE, 0.6, above="5", **KINDS[kind])
    data, _ = drawn_from(Exact(layers[0]))
    log_p, bound = stack_figures(layers)
    found, rows = complete(likelihood(Subject(layers, data), effort)), state_numbers(data.test)
    assert np.exp(log_p).sum() == pytest.approx(1)
    assert found.kind == "estimated lower bound"
    assert found.stderr < 0.1
    assert found.log_likelihood == pytest.approx(bound[rows].mean(), abs=4 * found.stderr)
    assert bound[rows].mean() < log_p[rows].mean()


@pytest.mark.parametrize("changes", [KINDS["lsrbm"] | {"above": "5"}, KINDS["lrbm"] | {"above": "3r1,4"}])
def test_deeper_stacks_and_those_on_laterals_stay_below_their_likelihood(changes):
    layers = random_layers(SHAPE, 0.15, **changes)
    data, _ = drawn_from(Exact(layers[0]))
    truth = stack_figures(layers)[0][state_numbers(data.test)].mean()
    found = complete(likelihood(Subject(layers, data), ENUMERATE))
    # Weak weights leave the upward pass close to the posterior, so the bound is tight as well.
    assert truth - 0.5 < found.log_likelihood < truth + 4 * found.stderr


def test_a_layer_on_top_that_repeats_the_prior_leaves_the_likelihood_as_it_was():
    (layer,) = random_layers(SHAPE, **KINDS["rbm"])
    mirror = dense_layer(layer.windows.to_matrix(layer.weights).T, layer.hidden.bias, layer.visible.bias)
    data, truth = drawn_from(Exact(layer))
    assert complete(likelihood(Subject((layer, mirror), data), ENUMERATE)).log_likelihood == pytest.approx(
        truth, abs=1e-4
    )


def test_a_stack_on_pixel_laterals_says_that_only_its_first_layer_is_scored():
    layers = random_layers((5, 5), 0.3, above="4", model="srbm", maps=1, radius=2, lateral_radius=2)
    images = np.zeros((4, 5, 5), np.float32)
    data, effort = Dataset("blank", images, images), Effort(64, 30, 0)
    stacked, alone = (complete(likelihood(Subject(some, data), effort)) for some in (layers, layers[:1]))
    assert stacked.log_likelihood == alone.log_likelihood
    assert "Only the first layer" in stacked.warnings[-1]


def test_each_binarisation_scores_its_own_pixels():
    bias = np.linspace(-2, 3, 9).reshape(1, *SHAPE)
    layers, images = [dense_layer(np.zeros((9, 1)), bias, np.zeros(1))], np.full((4000, *SHAPE), 0.7, np.float32)
    data, log_z = Dataset("grey", images, images), np.logaddexp(0, bias).sum()
    found = {
        how: complete(likelihood(Subject(layers, data), ENUMERATE, how)) for how in ("sample", "threshold", "none")
    }
    error = math.sqrt(0.7 * 0.3 * (bias**2).sum() / len(images))
    assert [one.binarisation for one in found.values()] == ["sampled", "thresholded", "grey"]
    assert found["threshold"].log_likelihood == pytest.approx(bias.sum() - log_z, abs=1e-4)
    assert found["none"].log_likelihood == pytest.approx(0.7 * bias.sum() - log_z, abs=1e-4)
    assert 1e-4 < abs(found["sample"].log_likelihood - found["none"].log_likelihood) < 4 * error


def test_bytes_score_as_the_same_pixels_from_0_to_1():
    layers = random_layers(SHAPE, **KINDS["lrbm"])
    data, truth = drawn_from(Exact(layers[0]))
    as_bytes = replace(data, test=(255 * data.test).astype(np.uint8))
    assert complete(likelihood(Subject(layers, as_bytes), ENUMERATE)).log_likelihood == pytest.approx(truth, abs=1e-4)


def test_inputs_beyond_88_do_not_overflow():
    layers = random_layers(SHAPE, 60, **KINDS["rbm"])
    with np.errstate(invalid="ignore"):
        exact = Exact(layers[0])
    images = np.ones((3, *SHAPE), np.float32)
    found = complete(likelihood(Subject(layers, Dataset("full", images, images)), ENUMERATE))
    assert found.log_z == pytest.approx(exact.log_z, rel=1e-5)
    assert found.log_likelihood == pytest.approx(exact.log_p_v[-1], rel=1e-4)


def test_images_are_padded_to_the_model_or_refused():
    layers, dots = random_layers(SHAPE, **KINDS["rbm"]), np.ones((2, 1, 1), np.float32)
    found = complete(likelihood(Subject(layers, Dataset("dots", dots, dots)), ENUMERATE))
    assert found.log_likelihood == pytest.approx(Exact(layers[0]).log_p_v[0b000_010_000], abs=1e-4)
    for shape in (2, 2), (5, 5), (1, 3):
        images = np.ones((2, *shape), np.float32)
        with pytest.raises(LabError, match=f"3×3 pixels.*{shape[0]}×{shape[1]}"):
            next(likelihood(Subject(layers, Dataset("other", images, images)), ENUMERATE))


def test_too_few_temperatures_get_both_warnings():
    layers = random_layers((8, 8), 1.5, model="rbm", hidden=40)
    noise = np.random.default_rng(0).random((50, 8, 8), np.float32)
    gap, chains = complete(likelihood(Subject(layers, Dataset("noise", noise, noise)), Effort(64, 1, 0))).warnings
    assert "reverse AIS differ" in gap
    assert "error bar is too small" in chains


def test_a_seed_repeats_its_estimate_and_progress_only_rises():
    layers = random_layers(SHAPE, above="5", **KINDS["lsrbm"])
    data, shares = drawn_from(Exact(layers[0]))[0], []
    first = complete(likelihood(Subject(layers, data), ANNEAL), shares.append)
    assert first == complete(likelihood(Subject(layers, data), ANNEAL))
    assert first.log_z != complete(likelihood(Subject(layers, data), ANNEAL, seed=1)).log_z
    assert min(np.diff([0, *shares, 1])) > -1e-9


def test_an_effort_goes_further_only_while_there_is_a_warning():
    layers = random_layers((8, 8), 0.5, model="rbm", hidden=40)
    noise = np.random.default_rng(0).random((50, 8, 8), np.float32)
    subject, shares = Subject(layers, Dataset("noise", noise, noise)), []
    poor, enough = (complete(likelihood(subject, Effort(*size, 0))) for size in ((16, 1), (64, 300)))
    assert (bool(poor.warnings), enough.warnings) == (True, ())
    assert complete(likelihood(subject, Effort(16, 1, 0, further=((64, 300), (64, 400)))), shares.append) == enough
    assert min(np.diff([0, *shares, 1])) > -1e-9
    assert complete(likelihood(subject, Effort(16, 2, 0, further=((16, 1),)))) == poor
