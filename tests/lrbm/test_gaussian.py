"""Models with Gaussian pixels, as people use them. test_closed_forms.py has their mathematics."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from tiny_runs import assert_same_run, reopened, tiny_run

import lrbm
from lrbm.engine.errors import Diverged
from lrbm.engine.measures.updates import UpdateTrace
from lrbm.engine.training.trainer import Stage

KINDS = {
    "laterals and a learned σ": {"learn_sigma": True, "momentum": 0.5},
    "score": {"model": "lrbm", "algorithm": "score", "weight_decay": 0.01},
    "pooled, by score": {"model": "crbm", "algorithm": "score"},
    "stack on score": {"model": "lrbm", "algorithm": "score", "above": "8", "updates": 6},
}


def gaussian_run(**changes):
    return tiny_run(visible="gaussian", learning_rate=0.02, **changes)


def slopes(count=400, colour=False):
    """Bright or dark 8×8 ramps in one of two directions: like a photograph's patches, the pixels all vary together."""
    random = np.random.default_rng(0)
    labels, ramp = np.arange(count) % 2, np.linspace(-0.15, 0.15, 8)
    images = random.uniform(0.25, 0.75, (count, 1, 1)) + np.where(labels[:, None, None], ramp, ramp[:, None])
    images = images[..., None] * [1, 0.9, 0.6] if colour else images
    return (images + random.normal(0, 0.02, images.shape)).clip(0, 1), labels


def train(data=None, **settings):
    return lrbm.train(slopes()[0] if data is None else data, visible="gaussian", backend="cpu", **settings)


@pytest.mark.parametrize("kind", KINDS)
def test_a_run_continues_exactly_from_its_file(kind):
    whole, run = gaussian_run(**KINDS[kind]), gaussian_run(**KINDS[kind])
    for each in whole, run:
        each.train(3)
        each.change({"radius": 2})
    run = reopened(run)
    for each in whole, run:
        each.train()
    assert_same_run(run, whole)


def test_the_algorithm_can_change_during_a_run():
    run = gaussian_run(model="lrbm", momentum=0.5)
    for algorithm in "score", "tempering", "score", "pcd":
        before = run.state().layers[0].weights
        run.change({"algorithm": algorithm})
        run.train(3)
        state = reopened(run).state()
        assert (state.chains is None) == ("steps" in state.velocities) == (algorithm == "score")
        assert not np.array_equal(state.layers[0].weights, before)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model": "srbm"}, "srbm has laterals among binary pixels"),
        ({"algorithm": "score"}, "score cannot train laterals"),
        ({"model": "rbm", "algorithm": "score", "learn_sigma": True}, "turn learn_sigma off"),
        ({"model": "rbm", "algorithm": "score", "visible": "binary"}, "score needs real-valued pixels"),
        ({"sigma": 0}, "sigma must be a number"),
    ],
)
def test_what_makes_no_sense_is_refused_by_name(settings, cause):
    with pytest.raises(lrbm.LabError, match=cause):
        lrbm.start("bars-and-stripes", **{"visible": "gaussian"} | settings)


def test_a_sweep_cannot_mix_probabilities_and_densities():
    with pytest.raises(lrbm.LabError, match="visible cannot be varied"):
        lrbm.sweep({"visible": ["binary", "gaussian"]}, data="bars-and-stripes")


@pytest.mark.parametrize(
    "settings",
    [{}, {"model": "rbm"}, {"model": "rbm", "hidden": 1024}, {"model": "rbm", "algorithm": "score"}],
    ids=str,
)
def test_the_defaults_learn_from_unprepared_pixels(settings):
    run = train(updates=300, **settings)
    # Knowing only each image's brightness leaves the ramps, with a variance of 0.0096.
    assert run.curves["reconstruction"][-1] < 0.015 < run.curves["reconstruction"][0]


def test_a_run_that_diverges_goes_back_and_says_what_to_change():
    run = lrbm.start(slopes()[0], visible="gaussian", model="rbm", learning_rate=2, backend="cpu")
    with pytest.raises(Diverged, match=r"Lower the learning rate.*whiten"):
        run.train()
    assert np.isfinite(run.change(learning_rate=0.01).train(50).matrices()["W"]).all()


@pytest.mark.parametrize("make", [lrbm.load, lambda name: lrbm.start(preset=name)], ids=["pretrained", "new"])
def test_score_matching_goes_back_before_too_high_a_rate_turns_its_units_off(make):
    run = make("photos").change(learning_rate=0.1)
    with pytest.raises(Diverged, match=r"Lower the learning rate: score matching"):
        run.train(200)
    assert run.change(learning_rate=0.02).train(200).curves["activity"][-1] > 0.01


@pytest.mark.parametrize("algorithm", ["pcd", "score"])
def test_learning_is_the_same_in_any_unit_of_brightness(algorithm):
    settings = {"model": "rbm", "hidden": 8, "updates": 20, "algorithm": algorithm, "learn_sigma": algorithm == "pcd"}
    bright, dim = (train(slopes()[0] * scale, **settings).matrices() for scale in (1, 0.5))
    for name, scale in {"W": 2, "visible_bias": 2, "sigma": 2, "hidden_bias": 1}.items():
        assert_allclose(scale * dim[name], bright[name], atol=1e-4, err_msg=name)


def test_a_learned_sigma_finds_each_pixel_s_noise():
    noise = np.float32([[0.02, 0.05], [0.1, 0]])
    images = 0.5 + noise * np.random.default_rng(0).standard_normal((2000, 2, 2)).clip(-4, 4)
    run = train(images, model="rbm", hidden=1, learn_sigma=True, updates=2000, schedule="linear")
    assert_allclose(run.matrices()["sigma"], [0.02, 0.05, 0.1, 0.5 / 255], rtol=0.08)
    assert run.parameters == 4 + 4 + 4 + 1


def test_a_likelihood_is_a_density_that_names_its_preprocessing():
    data = lrbm.load_data(slopes(colour=True)[0], colour=True, whiten=True)
    run = train(data, model="rbm", hidden=4, updates=0, sigma=1)
    found, whitened = lrbm.evaluate(run), run._engine.data
    # An untrained model is nearly a normal around the data's mean.
    normal = -((whitened.test - whitened.mean) ** 2 + np.log(2 * np.pi)).sum(axis=(1, 2, 3)).mean() / 2
    assert found["log_likelihood"] == pytest.approx(normal, abs=0.5)
    assert found["preprocessing"] == "8×8 colour images, whitened to unit variance"
    basis = np.eye(192, dtype=np.float32).reshape(-1, 8, 8, 3)
    jacobian = (whitened.prepared(basis) - whitened.prepared(0 * basis)).reshape(192, 192)
    change = found["pixel_log_likelihood"] - found["log_likelihood"]
    assert change == pytest.approx(np.linalg.slogdet(jacobian)[1], abs=0.01)
    assert lrbm.evaluate(run, binarize="threshold")["log_likelihood"] == found["log_likelihood"]


def test_a_stack_s_bound_lies_just_below_its_density():
    images = slopes()[0][:, 3:5, ::3]
    run = train(images, model="rbm", hidden=4, above="3", updates=300)
    found, m = lrbm.evaluate(run), run.matrices()
    h = np.float64([[int(digit) for digit in f"{number:04b}"] for number in range(16)])
    log_prior = h @ m["visible_bias_2"] + np.logaddexp(0, h @ m["W_2"] + m["hidden_bias_2"]).sum(axis=1)
    deviations = (run.data.test.reshape(-1, 1, 6) - m["visible_bias"] - h @ m["W"].T) / m["sigma"]
    log_joint = log_prior - (deviations**2 / 2 + np.log(np.sqrt(2 * np.pi) * m["sigma"])).sum(axis=2)
    truth = np.logaddexp.reduce(log_joint, axis=1).mean() - np.logaddexp.reduce(log_prior)
    assert truth - 0.5 < found["log_likelihood"] < truth + 3 * found["stderr"]


@pytest.mark.parametrize("settings", [{"model": "rbm", "hidden": 5}, {"maps": 1, "stride": 3, "radius": 3}], ids=str)
def test_exported_matrices_give_the_same_model(settings):
    run = train(updates=50, learn_sigma=True, **settings)
    matrices, score = run.matrices(), lrbm.evaluate(run)["log_likelihood"]
    again = lrbm.from_matrices(matrices, data=run.data)
    assert again.settings["visible"] == "gaussian"
    for name, values in again.matrices().items():
        assert_allclose(values, matrices[name], atol=1e-6, err_msg=name)
    assert lrbm.evaluate(matrices, run.data)["log_likelihood"] == pytest.approx(score, abs=1e-3)
    assert_allclose(run.filters([2]).ravel(), matrices["W"][:, 2], atol=1e-7)
    for sigma, cause in (0, "sigma must be at least"), ([1, 2], "sigma has 2 entries"):
        with pytest.raises(lrbm.LabError, match=cause):
            lrbm.evaluate(matrices | {"sigma": sigma}, run.data)


def test_an_own_rule_works_in_the_units_of_the_matrices():
    def rule(update):
        seen.append(update.parameters)
        return {"W": 1, "visible_bias": -1}

    run, seen = train(model="rbm", hidden=2, updates=0, schedule="constant", learning_rate=0.01), []
    before, after = run.matrices(), run.train(1, rule=rule).matrices()
    for name, step in {"W": 0.01, "visible_bias": -0.01, "sigma": 0}.items():
        assert_allclose(seen[0][name], before[name], atol=1e-6)
        assert_allclose(after[name], before[name] + step, atol=1e-6)


def test_repair_knows_more_than_the_brightness_and_ignores_what_was_scribbled():
    run, known = (train(model="rbm", hidden=32, sigma=0.08, updates=1500), np.arange(64).reshape(8, 8) % 2 == 0)
    images = run.data.test[:16]
    repaired = run.repair(images * known, known)
    assert_allclose(repaired[:, known], images[:, known], atol=1e-6)
    flat = images[:, known].mean(axis=1)[:, None, None]
    assert abs(repaired - images)[:, ~known].mean() < abs(flat - images)[:, ~known].mean()
    assert_array_equal(run.repair(np.where(known, images, 1), known), repaired)


def test_in_slow_motion_a_filter_moves_by_data_minus_fantasies():
    run = gaussian_run(learn_sigma=True)
    run.step_phase()
    trace = UpdateTrace.of(run)
    while run.phase.stage is not Stage.UPDATE:
        trace.record(run)
        run.step_phase()
    found = trace.filter_change(run.state(), 5)
    assert_allclose(found.change, found.data - found.fantasies, atol=1e-6)


def test_fine_tuning_keeps_colour_and_whitening(tmp_path):
    images, labels = slopes(colour=True)
    data = lrbm.load_data(images, labels=labels, colour=True, whiten=True)
    run = train(data, model="rbm", hidden=16, updates=300)
    classifier = lrbm.finetune(run, updates=200)
    classifier.save(tmp_path / "classifier.npz")
    assert classifier.scores["test"]["error"] == 0
    assert_array_equal(lrbm.load_network(tmp_path / "classifier.npz").predict(images), labels)
    autoencoder = lrbm.finetune(run, task="autoencode", updates=1000)
    rebuilt = autoencoder.decode(autoencoder.encode(images))
    assert np.square(rebuilt - images).mean() < images.var(axis=0).mean() / 4
