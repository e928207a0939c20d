import base64
import itertools
import re
from pathlib import Path

import numpy as np
import pytest

from lrbm.engine.errors import LabError
from lrbm.engine.jobs import complete
from lrbm.engine.kernels import get_backend
from lrbm.engine.measures.exact import exact_log_z
from lrbm.lessons.experiment import Outputs
from lrbm.lessons.experiments import EXPERIMENTS, models
from lrbm.lessons.experiments.enumeration import SmallRbm

RANDOM = np.random.default_rng(0)
RBM = SmallRbm(RANDOM.normal(size=(4, 3)), RANDOM.normal(size=4), RANDOM.normal(size=3))


def run(name, seed=0, **given):
    experiment, outputs = EXPERIMENTS[name], Outputs()
    complete(experiment.run(experiment.values({key: experiment.read(key, given[key]) for key in given}), seed, outputs))
    return outputs


def test_the_small_rbm_agrees_with_a_plain_sum_and_with_the_engine():
    pairs = itertools.product(*(map(np.array, itertools.product((0, 1), repeat=n)) for n in (4, 3)))
    scores = np.exp([v @ RBM.weights @ h + RBM.visible_bias @ v + RBM.hidden_bias @ h for v, h in pairs])
    np.testing.assert_allclose(RBM.joint.ravel(), scores / scores.sum())
    np.testing.assert_allclose(RBM.marginal, RBM.joint.sum(axis=1))
    assert complete(exact_log_z(get_backend("cpu"), RBM.layer())) == pytest.approx(np.log(scores.sum()), abs=1e-5)
    np.testing.assert_allclose(SmallRbm.of(RBM.layer()).weights, RBM.weights, atol=1e-6)


def test_a_gibbs_step_leaves_the_model_s_distribution_and_no_other():
    np.testing.assert_allclose(RBM.after_gibbs_step(RBM.marginal), RBM.marginal)
    shares = np.eye(16)[3]
    for _ in range(100):
        shares = RBM.after_gibbs_step(shares)
    np.testing.assert_allclose(shares, RBM.marginal)


def test_the_two_phases_give_the_slope_of_the_log_likelihood():
    data, nudge = RBM.visible_states[[3, 12, 14]], np.zeros((4, 3))
    nudge[2, 1] = 1e-6
    up, down = (SmallRbm(RBM.weights + sign * nudge, RBM.visible_bias, RBM.hidden_bias) for sign in (1, -1))
    gradient = RBM.statistics(data, np.full(3, 1 / 3))[0] - RBM.statistics(RBM.visible_states, RBM.marginal)[0]
    assert gradient[2, 1] == pytest.approx((up.log_likelihood(data) - down.log_likelihood(data)) / 2e-6, abs=1e-7)


def test_three_pixels_have_the_partition_function_of_an_open_chain():
    assert run("three-pixels", coupling=0.7).numbers["z"] == pytest.approx(2 * (2 * np.cosh(0.7)) ** 2)


@pytest.mark.parametrize("seed", range(4))
def test_each_bit_of_a_half_step_follows_from_the_numbers_beside_it(seed):
    tables = [figure["rows"] for _, figure in run("half-steps", seed, scale=0.5).films["arithmetic"][3::4]]
    rows = [[float(cell.replace("−", "-")) for cell in row[1:]] for table in tables for row in table]
    assert len(rows) == 21
    for _, probability, draw, bit in rows:
        assert bit == (draw < probability) or draw == probability


def test_the_sliding_identity_kernel_returns_the_image():
    films = run("sliding", kernel="identity").films
    image, response = (
        np.frombuffer(base64.b64decode(films[view][-1][1]["pixels"]), np.uint8) for view in ("image", "response")
    )
    np.testing.assert_allclose((response - 128.0) / 127, image / image.max(), atol=0.01)


def test_a_seed_repeats_an_experiment_and_another_does_not():
    assert run("chain", 1, steps=200) == run("chain", 1, steps=200) != run("chain", 2, steps=200)


def test_models_that_differ_only_in_what_they_ignore_are_trained_once():
    first, second, other = (
        complete(models.trained(EXPERIMENTS["filters"].values({"model": "rbm", "updates": 3} | given), 0))
        for given in ({"radius": 2}, {"radius": 5}, {"hidden": 9})
    )
    assert first is second is not other


SMALL = {"updates": 2, "tuning_updates": 2, "data": "bars-and-stripes-8", "hidden": 6, "labels": 20}


@pytest.mark.parametrize("model", [{"model": "rbm"}, {"model": "lsrbm"}, {"model": "crbm", "above": "5"}], ids=str)
@pytest.mark.parametrize("name", [name for name, each in EXPERIMENTS.items() if "preset" in each.settings])
def test_an_experiment_takes_any_model_or_says_why_not(name, model):
    experiment = EXPERIMENTS[name]
    try:
        outputs = run(name, **model, **{key: value for key, value in SMALL.items() if key in experiment.settings})
    except LabError as error:
        assert re.search("has no laterals|too large for an exact", str(error))
    else:
        assert set(outputs.films) == set(experiment.views)
        assert set(outputs.numbers) == set(experiment.numbers)


def test_numbers_that_overflow_are_refused():
    with pytest.raises(LabError, match="too large"), np.errstate(all="ignore"):
        run("tiny-rbm", weights=[[12] * 3] * 4, scale=10)


def test_the_teaching_guide_lists_every_experiment_with_its_views_and_numbers():
    rows = (Path(__file__).parents[2] / "docs" / "experiments.md").read_text("utf-8").splitlines()
    for name, experiment in EXPERIMENTS.items():
        row = next(row for row in rows if row.startswith(f"| `{name}` |"))
        own = [setting for setting in experiment.settings if setting not in models.SETTINGS | models.SCORING]
        assert {*own, *experiment.views, *experiment.numbers} <= set(re.findall(r"[\w-]+", row)), name
