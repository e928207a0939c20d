import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from tiny_runs import GREY, KINDS, assert_same_run, tiny_run

import lrbm

SMALL = {"radius": 3, "lateral_radius": 3, "batch_size": 10, "updates": 12, "pad": 1, "backend": "cpu"}
IMAGES = GREY.test[:3] / 255


@pytest.fixture
def run():
    return lrbm.train(GREY.train, **SMALL)


def padded(images):
    return np.pad(images, ((0, 0), (1, 1), (1, 1))).reshape(len(images), -1)


def test_training_in_pieces_through_a_file_equals_training_at_once(run, tmp_path):
    lrbm.start(GREY.train, **SMALL).train(5).save(tmp_path / "run.npz")
    resumed = lrbm.load(str(tmp_path / "run.npz"), backend="cpu")
    assert (resumed.update, resumed.planned) == (5, 12)
    resumed.train()
    for name, values in (run.matrices() | run.curves).items():
        assert_array_equal((resumed.matrices() | resumed.curves)[name], values)


def test_bytes_are_not_taken_for_probabilities(run):
    scaled = lrbm.train(GREY.train / 255, **SMALL)
    assert_allclose(scaled.matrices()["W"], run.matrices()["W"], atol=1e-5)
    with pytest.raises(lrbm.LabError, match="divide bytes by 255"):
        run.hidden(GREY.test)


def test_training_past_the_plan_extends_it(run):
    assert (run.train(3).update, run.planned) == (15, 15)
    assert (run.extend(5).update, run.planned) == (15, 20)


def test_change_crops_the_model(run):
    before = run.parameters
    matrices = run.change(radius=2, lateral_radius=0).matrices()
    assert (
        before
        > run.parameters
        == sum(np.size(matrices[name]) for name in ("visible_bias", "hidden_bias")) + (np.count_nonzero(matrices["W"]))
    )
    assert (run.settings["radius"], matrices["L"].any()) == (2, False)


def test_energy_hidden_and_filters_agree_with_the_matrices(run):
    hidden, v, m = run.change(iterations=50).hidden(IMAGES), padded(IMAGES), run.matrices()
    h = hidden.reshape(3, -1)
    assert hidden.shape == (3, 4, 5, 5)
    assert_allclose(h, 1 / (1 + np.exp(-v @ m["W"] - h @ m["L"] - m["hidden_bias"])), atol=1e-5)
    energy = -((v @ m["W"] + h @ m["L"] / 2 + m["hidden_bias"]) * h).sum(axis=1) - v @ m["visible_bias"]
    assert_allclose(run.energy(IMAGES, hidden), energy, atol=1e-4)
    entropy = -(h * np.log(h) + (1 - h) * np.log(1 - h)).sum(axis=1)
    assert_allclose(run.free_energy(v.reshape(3, 9, 10)), energy - entropy, atol=1e-3)
    assert_array_equal(run.filters([7, 30]).reshape(2, -1), m["W"].T[[7, 30]])


def test_repair_fills_in_the_missing_half_of_bars_and_stripes():
    run = lrbm.load("bars-and-stripes", backend="cpu")
    stripes = np.float32([[1], [0], [0], [1]]).repeat(4, axis=1)
    known = np.zeros((4, 4), bool)
    known[:, :2] = True
    repaired = run.repair(np.stack([stripes * known] * 16), known)
    assert_array_equal(np.median(repaired, axis=0).round(), stripes)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda run: run.sample(0), "count must be a whole number from 1"),
        (lambda run: run.sample(seed=-1), "seed must be"),
        (lambda run: run.train(-1), "updates must be"),
        (lambda run: run.change(maps=2), "maps cannot change during a run"),
        (lambda run: run.hidden(np.zeros((2, 5, 5))), r"shape \(N, 7, 8\)"),
        (lambda run: run.hidden(np.full((2, 7, 8), np.nan)), "between 0 and 1"),
        (lambda run: run.energy(IMAGES, np.zeros((3, 4))), "hidden must have shape"),
        (lambda run: run.repair(IMAGES, np.ones((2, 2))), "known has shape"),
        (lambda run: run.filters([100]), "from 0 to 99"),
        (lambda run: run.save(Path(__file__) / "run.npz"), "Cannot write"),
        (lambda run: lrbm.start(preset="lsrmb"), "no preset 'lsrmb'"),
        (lambda run: lrbm.start(backend="tpu"), "no back end 'tpu'"),
        (lambda run: lrbm.start(threads=0), "threads must be"),
    ],
)
def test_mistakes_are_named(run, call, cause):
    with pytest.raises(lrbm.LabError, match=cause):
        call(run)


def test_hidden_reaches_each_layer_of_a_stack():
    run = lrbm.Run(tiny_run(**KINDS["stack"])).train()
    matrices, expected = run.matrices(), run.hidden(IMAGES).reshape(3, -1)
    for layer in (2, 3):
        expected = expit(expected @ matrices[f"W_{layer}"] + matrices[f"hidden_bias_{layer}"])
        assert_allclose(run.hidden(IMAGES, layer=layer).reshape(3, -1), expected, atol=1e-5)
        assert_array_equal(run.hidden(IMAGES, layer=layer - 4), run.hidden(IMAGES, layer=layer))
    for layer in (0, 4, -4, "top"):
        with pytest.raises(lrbm.LabError, match="layer must be a whole number from 1 to 3"):
            run.hidden(IMAGES, layer=layer)


def test_a_pickled_run_carries_on_exactly():
    run = lrbm.Run(tiny_run(momentum=0.5)).train(5)
    assert_same_run(pickle.loads(pickle.dumps(run)).train()._engine, run.train()._engine)
