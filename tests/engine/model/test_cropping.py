from dataclasses import replace

import numpy as np
import pytest
from enumeration import random_layers
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from tiny_runs import CPU, tiny_run

from lrbm.engine.io.data import as_grids
from lrbm.engine.io.runs import dense_arrays, load_run
from lrbm.engine.model.cropping import cropped, inhibited, inhibited_layers
from lrbm.engine.model.layer_spec import layer_specs
from lrbm.engine.sampling.inference import Inference, infer_hidden
from lrbm.engine.training.presets import pretrained_path, settings_for

SHAPE = 7, 9
radii = st.tuples(st.integers(1, 9), st.integers(0, 6))
models = st.fixed_dictionaries({"model": st.sampled_from(["lsrbm", "srbm"]), "periodic": st.booleans()})


def start(model):
    return random_layers(SHAPE, **model, radius=3, lateral_radius=3)[0]


def at(model, layer, cut, radius, lateral_radius):
    settings = settings_for("lsrbm", {**model, "radius": radius, "lateral_radius": lateral_radius})
    return cropped(layer, layer_specs(settings, SHAPE)[0], cut)


def mean_inputs(layer):
    dense, mu, lam = dense_arrays((layer,)), layer.visible.mean.ravel(), layer.hidden.mean.ravel()
    visible = dense["visible_bias"] + dense["W"] @ lam + (dense["I"] @ mu if "I" in dense else 0)
    return np.concatenate([visible, dense["hidden_bias"] + mu @ dense["W"] + dense["L"] @ lam])


@given(models, radii)
def test_cropping_keeps_the_inner_weights_and_every_mean_input(model, new):
    layer = start(model)
    result, _ = at(model, layer, {}, *new)
    assert_allclose(mean_inputs(result), mean_inputs(layer), atol=1e-4)
    exists = result.windows.to_matrix(np.ones(result.windows.shape))
    assert_array_equal(result.windows.to_matrix(result.weights), layer.windows.to_matrix(layer.weights) * exists)
    assert not result.weights[~result.windows.mask()].any()


@given(models, st.lists(radii, min_size=1, max_size=5))
def test_sliding_back_restores_the_layer_by_any_way(model, way):
    layer, cut = start(model), {}
    for new in [*way, (3, 3)]:
        layer, cut = at(model, layer, cut, *new)
    for name, values in start(model).arrays().items():
        assert_allclose(layer.arrays()[name], values, rtol=0, atol=1e-4 if name.endswith("bias") else 0)


def test_sliding_back_joins_what_was_cut_to_what_was_learned_since():
    run = tiny_run()
    run.train(3)
    wide = run.state().layers[0]
    run.change({"radius": 2})
    run.train(3)
    narrow = dense_arrays(run.state().layers)["W"]
    run.change({"radius": 3})
    assert_array_equal(dense_arrays(run.state().layers)["W"], np.where(narrow, narrow, dense_arrays((wide,))["W"]))


def test_an_lrbm_gains_laterals_that_start_at_zero_and_learn():
    run = tiny_run(model="lrbm")
    run.train(3)
    before = run.state().parameter_count
    run.change({"lateral_radius": 2})
    assert (run.settings.model, run.state().parameter_count - before) == ("lsrbm", 4 * 42)
    assert not run.layers[0].hidden.laterals.any()
    run.train(1)
    assert run.layers[0].hidden.laterals.any()


@pytest.mark.parametrize("changes", [{}, {"periodic": True, "radius": 6}], ids=["plane", "wider than its torus"])
def test_a_cropped_convolution_still_shares_its_filters_and_biases(changes):
    run = tiny_run(model="crbm", **changes)
    run.train(3)
    run.change({"radius": 2})
    (layer,) = run.state().layers
    assert_array_equal(layer.weights, layer.weights[:, 1:2, 1:2] * layer.windows.mask())
    assert np.ptp(layer.hidden.bias, axis=(1, 2)).max() == np.ptp(layer.visible.bias) == 0


@pytest.mark.parametrize("lateral_radius", [0, 3])
def test_inhibition_lowers_the_eight_nearest_laterals_and_keeps_the_mean_inputs(lateral_radius):
    (layer,) = random_layers(SHAPE, radius=3, lateral_radius=lateral_radius)
    result = replace(layer, hidden=inhibited(layer.hidden, 2))
    added = (dense_arrays((result,))["L"] - dense_arrays((layer,))["L"])[6].reshape(layer.hidden.grid)
    expected = np.zeros(layer.hidden.grid)
    expected[0, :3, :3] = [[-2, -2, -2], [-2, 0, -2], [-2, -2, -2]]
    assert_allclose(added, expected, atol=1e-6)
    assert_allclose(mean_inputs(result), mean_inputs(layer), atol=1e-4)


def test_on_a_torus_inhibition_reaches_around_the_border():
    changes = {"model": "lrbm", "radius": 3, "periodic": True}
    layers = inhibited_layers(random_layers(SHAPE, **changes), settings_for(changes=changes).with_inhibition(2))
    assert_array_equal(dense_arrays(layers)["L"].sum(axis=0), -16)


@pytest.mark.parametrize(
    ("strength", "damping", "oscillates"),
    [(0, 0, False), (1, 0, True), (1, 0.6, False), (2, 0.2, True), (2, 0.8, False)],
)
def test_inhibition_makes_the_pretrained_lsrbm_oscillate_and_damping_calms_it(strength, damping, oscillates):
    state = load_run(pretrained_path("lsrbm"))
    (layer,), images = state.layers, as_grids(state.data.test[:16], 2)
    layer = replace(layer, hidden=inhibited(layer.hidden, strength))
    hidden = infer_hidden(CPU, layer, images, Inference(False, damping, 100))
    residual = abs(hidden.probability - hidden.previous).mean() / (1 - damping)
    assert residual > 0.1 if oscillates else residual < 0.01
