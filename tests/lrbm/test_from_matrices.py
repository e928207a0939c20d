"""Anyone's weights as a run."""

import itertools

import numpy as np
import pytest
from direct import Direct
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp
from sklearn.neural_network import BernoulliRBM
from tiny_runs import KINDS, tiny_run

import lrbm

RANDOM = np.random.default_rng(0)
DENSE = {"W": RANDOM.normal(size=(6, 5)), "visible_bias": RANDOM.normal(size=6), "hidden_bias": RANDOM.normal(size=5)}
UPPER = np.triu(RANDOM.normal(size=(6, 6)), 1)
LATERALS = {"none": {}, "L": {"L": (UPPER + UPPER.T)[:5, :5]}, "I": {"I": UPPER + UPPER.T}}
SHAPING = "model", "hidden", "maps", "stride", "radius", "lateral_radius", "pool", "periodic", "above"
MODELS = KINDS | {"convolutional stack": {"model": "crbm", "above": "4r2"}}


def states(units):
    return np.array(list(itertools.product((0.0, 1.0), repeat=units)))


def assert_same_matrices(found, expected):
    for name, values in expected.items():
        assert_allclose(found[name], values, rtol=1e-6, err_msg=name)


@pytest.mark.parametrize("kind", MODELS)
def test_a_run_comes_back_from_its_matrices_with_its_shape(kind):
    run = lrbm.Run(tiny_run(**MODELS[kind])).train()
    again = lrbm.from_matrices(run.matrices(), shape=(7, 8), backend="cpu")
    used = [name for name in SHAPING if run._engine.settings.uses(name)]
    assert {name: again.settings[name] for name in used} == {name: run.settings[name] for name in used}
    assert again.matrices().keys() == run.matrices().keys()
    assert_same_matrices(again.matrices(), run.matrices())
    assert_array_equal(again.hidden(run.data.test), run.hidden(run.data.test))


@pytest.mark.parametrize("laterals", LATERALS)
def test_dense_weights_with_any_laterals_have_their_likelihood_and_save_and_train_on(laterals, tmp_path):
    given, v, h = DENSE | LATERALS[laterals], states(6), states(5)
    lrbm.from_matrices(given, data=lrbm.load_data(v[:20], shape=(2, 3))).save(tmp_path / "run.npz")
    run = lrbm.load(tmp_path / "run.npz")
    assert_same_matrices(run.matrices(), given)

    def own(states, bias, name):
        return states @ given[bias] + ((states @ given[name] * states).sum(axis=1) / 2 if name in given else 0)

    marginal = logsumexp(v @ given["W"] @ h.T + own(h, "hidden_bias", "L"), axis=1) + own(v, "visible_bias", "I")
    before = lrbm.evaluate(run, part="all")["log_likelihood"]
    assert before == pytest.approx(marginal[:20].mean() - logsumexp(marginal), abs=1e-4)
    assert lrbm.evaluate(run.train(200), part="all")["log_likelihood"] > before + 1


def test_a_bernoulli_rbm_keeps_its_features():
    images = lrbm.load_data("bars-and-stripes").images
    rbm = BernoulliRBM(16, n_iter=5, random_state=0).fit(flat := images.reshape(-1, 16))
    run = lrbm.from_matrices(rbm)
    assert_allclose(run.hidden(images).reshape(-1, 16), rbm.transform(flat), atol=1e-5)
    with pytest.warns(UserWarning, match="no data but its own fantasies"):
        run.train(1)


@pytest.mark.parametrize("laterals", LATERALS)
def test_explore_opens_it_and_says_that_it_has_no_data(laterals, tmp_path):
    run, tab = lrbm.from_matrices(DENSE | LATERALS[laterals], shape=(2, 3)), Direct()
    run.save(path := tmp_path / "run.npz")
    tab.upload("page", "open", "run.npz", path.read_bytes())
    assert tab.shown["page"]["settings"] == run.settings
    assert "came without data" in tab.notices[-1]
    assert_array_equal(tab.weights()[0], run._engine.state().layers[0].weights)


def test_a_file_with_padding_and_given_settings(tmp_path):
    run = lrbm.train("bars-and-stripes", pad=2, radius=2, lateral_radius=2, updates=3)
    run.export(tmp_path / "dense.npz")
    again = lrbm.from_matrices(tmp_path / "dense.npz", data="bars-and-stripes", radius=3, damping=0.5)
    assert [again.settings[name] for name in ("pad", "radius", "lateral_radius", "damping")] == [2, 3, 2, 0.5]
    assert_same_matrices(again.matrices(), run.matrices())
    with pytest.raises(lrbm.LabError, match=r"dense weights\. lrbm\.from_matrices makes a run"):
        lrbm.load(tmp_path / "dense.npz")
    with pytest.raises(lrbm.LabError, match="no model with model='lsrbm', dense=False, radius=1 holds"):
        lrbm.from_matrices(run.matrices(), model="lsrbm", dense=False, radius=1)


def test_weights_that_are_all_zero_stay_dense():
    zeros = {"W": np.zeros((16, 4)), "visible_bias": np.zeros(16), "hidden_bias": np.zeros(4)}
    assert lrbm.from_matrices(zeros).settings["model"] == "rbm"


@pytest.mark.parametrize(
    ("weights", "more", "message"),
    [
        (DENSE, {"shape": (2, 4)}, r"have 6 pixels, but shape \(2, 4\) has 8"),
        (DENSE, {"shape": None}, "make no square: give shape"),
        (DENSE, {"shape": 6}, r"shape must be \(height, width\)"),
        (DENSE, {"data": "bars-and-stripes"}, r"have shape \(4, 4\), and no even margin"),
        (DENSE, {"dampng": 0.1}, "did you mean damping"),
        (DENSE | {"hidden_bias": np.zeros(4)}, {}, r"W has shape \(6, 5\), but the biases call for \(6, 4\)"),
        (DENSE | {"L": np.zeros((4, 4))}, {}, r"L has shape \(4, 4\)"),
        (
            DENSE | {"L": np.eye(5, k=3) * [0, 0, 0, 1, 0]},
            {},
            r"L must be symmetric.* L\[0, 3\] differs from L\[3, 0\]",
        ),
        (DENSE | {"L": np.eye(5)}, {}, "the diagonal is not zero"),
        (DENSE | LATERALS["L"] | LATERALS["I"], {}, "both I and L"),
        (DENSE | {"W": DENSE["W"] * np.nan}, {}, "W holds values that are not finite"),
        (DENSE | {"visible_bias": np.full(6, np.inf)}, {}, "visible_bias holds values that are not finite"),
        (DENSE | {f"{name}_2": values for name, values in DENSE.items()}, {}, "W_2 has 6 inputs, but the layer below"),
        (DENSE | {"pool": 2}, {}, "no model with shared filters"),
        ({"W": DENSE["W"]}, {}, "lacks visible_bias and hidden_bias"),
        (BernoulliRBM(), {}, "BernoulliRBM is not a fitted RBM"),
        (DENSE["W"], {}, "must be a dict of arrays"),
    ],
)
def test_a_mistake_is_named(weights, more, message):
    with pytest.raises(lrbm.LabError, match=message):
        lrbm.from_matrices(weights, **{"shape": (2, 3)} | more)
