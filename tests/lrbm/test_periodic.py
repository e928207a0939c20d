"""A periodic model is on a torus wherever it goes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lrbm

IMAGES = np.random.default_rng(0).random((40, 5, 7))
TORUS = {"periodic": True, "maps": 1, "stride": 1, "radius": 2, "lateral_radius": 2, "updates": 4, "batch_size": 10}


def trained(**changes):
    return lrbm.train(IMAGES, backend="reference", binarize="none", **TORUS | changes)


def distances(height, width):
    y, x = np.divmod(np.arange(height * width), width)
    dy, dx = abs(y - y[:, None]), abs(x - x[:, None])
    return np.maximum(np.minimum(dy, height - dy), np.minimum(dx, width - dx))


@pytest.mark.parametrize(("model", "laterals"), [("lsrbm", "L"), ("srbm", "I")])
def test_the_export_wraps_through_every_change_of_radius_and_after_saving(model, laterals, tmp_path):
    """At 3 a window is as high as the torus, and from 4 on it would meet itself."""
    run, apart = trained(model=model), distances(5, 7)
    for radius, lateral_radius in (2, 2), (3, 9), (9, 3), (2, 4), (1, 2):
        run.change(radius=radius, lateral_radius=lateral_radius).train(3).save(tmp_path / "run.npz")
        run = lrbm.load(tmp_path / "run.npz", backend="reference")
        found = run.matrices()
        assert_array_equal(found["W"] != 0, apart < radius)
        assert_array_equal(found[laterals] != 0, (apart > 0) & (apart < lateral_radius))
        assert_allclose(found[laterals], found[laterals].T, atol=1e-7)


def test_filters_of_a_stack_and_energies_are_those_of_its_matrices():
    run = trained(above="1r2")
    found, v = run.matrices(), IMAGES.reshape(40, 35)
    assert_array_equal(found["W_2"] != 0, distances(5, 7) < 2)
    assert_allclose(run.filters([0, 34]).reshape(2, 35), (found["W"] @ found["W_2"]).T[[0, 34]], atol=1e-6)
    h = v[::-1]
    fields = v @ found["W"] + h @ found["L"] / 2 + found["hidden_bias"]
    assert_allclose(run.energy(IMAGES, h), -(fields * h).sum(axis=1) - v @ found["visible_bias"], atol=1e-4)


def test_a_convolutional_model_on_a_torus_cannot_tell_where_an_image_was_cut():
    run = trained(model="crbm", lateral_radius=0, pool=1, maps=2)
    shifted = np.roll(IMAGES, (2, 4), (1, 2))
    assert_allclose(run.hidden(shifted), np.roll(run.hidden(IMAGES), (2, 4), (2, 3)), atol=1e-6)
    assert_allclose(run.free_energy(shifted), run.free_energy(IMAGES), atol=1e-4)
