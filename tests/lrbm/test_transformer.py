"""RBMTransformer among scikit-learn's tools."""

import itertools
import pickle

import numpy as np
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from tiny_runs import GREY, KINDS, assert_same_run, tiny_run

import lrbm
from lrbm import RBMTransformer

PATTERNS = lrbm.load_data("bars-and-stripes")
ROWS = PATTERNS.images.reshape(-1, 16)
RANDOM = np.random.default_rng(0)


@pytest.mark.filterwarnings("ignore:X is not in 0–1", "ignore:X runs from", "ignore:Skipping check")
@pytest.mark.parametrize("settings", [{"hidden": 4}, {"hidden": 4, "visible": "gaussian"}, {"radius": 2}], ids=str)
def test_scikit_learn_s_checks(settings):
    settings = settings | ({"backend": "reference"} if "radius" in settings else {})  # each width would be compiled
    assert {each["status"] for each in check_estimator(RBMTransformer(updates=10, **settings))} <= {"passed", "skipped"}


@pytest.mark.parametrize("kind", ["lsrbm", "srbm", "stack"])
def test_it_learns_what_a_run_learns_from_images_or_rows(kind):
    run = lrbm.Run(tiny_run(**KINDS[kind])).train()
    settings = {name: run.settings[name] for name in run._engine.settings.used_names()}
    expected = run.hidden(run.data.test, layer=-1).reshape(10, -1)
    on_images = RBMTransformer(backend="cpu", **settings).fit(GREY.train)
    on_rows = RBMTransformer(backend="cpu", shape=(7, 8), **settings).fit(GREY.train.reshape(-1, 56))
    assert_allclose(on_images.transform(GREY.test.reshape(-1, 56)), expected, atol=1e-6)
    assert_allclose(on_rows.transform(GREY.test), expected, atol=1e-6)
    assert len(on_rows.get_feature_names_out()) == expected.shape[1]


@pytest.mark.parametrize("width", [1, 13, 600, 1031])
def test_rows_of_any_width_give_bernoulli_rbm_s_formula(width):
    rows = RANDOM.random((20, width))
    model = RBMTransformer(hidden=4, updates=5).fit(rows)
    assert model.intercept_visible_.shape == (width,)
    assert_allclose(model.transform(rows), expit(rows @ model.components_.T + model.intercept_hidden_), atol=1e-5)


def test_components_follow_the_columns_of_x_in_colour_and_with_a_margin():
    images = RANDOM.random((20, 3, 4, 3))
    model = RBMTransformer(hidden=4, pad=1, updates=5, backend="reference").fit(images)
    expected = expit(images.reshape(20, -1) @ model.components_.T + model.intercept_hidden_)
    assert_allclose(model.transform(images), expected, atol=1e-5)
    assert model.intercept_visible_.shape == (36,)


def test_its_run_warns_before_it_is_scored_on_the_rows_that_it_kept():
    with pytest.warns(UserWarning, match="a few rows that it learned from"):
        lrbm.evaluate(RBMTransformer(hidden=4, updates=5).fit(ROWS).run_)


def test_grey_images_may_have_a_channel_and_a_failed_fit_changes_nothing():
    model = RBMTransformer(hidden=4, updates=5).fit(PATTERNS.images[:, None])
    features = model.transform(PATTERNS.images[..., None])
    with pytest.raises(lrbm.LabError, match="shape is"):
        model.set_params(shape=(4, 4)).fit(ROWS[:, :10])
    assert_array_equal(model.transform(ROWS), features)


def test_a_pickle_is_small_and_carries_on_exactly():
    rows = RANDOM.random((20_000, 16))
    model = RBMTransformer(hidden=4, updates=5).fit(rows)
    pickled = pickle.dumps(model)
    assert len(pickled) < rows.nbytes / 20
    assert_same_run(pickle.loads(pickled).partial_fit(ROWS).run_._engine, model.partial_fit(ROWS).run_._engine)


def test_a_parallel_search_over_a_pipeline_finds_the_features_that_help():
    features = RBMTransformer(hidden=4, updates=300, backend="reference")
    pipeline = make_pipeline(features, LogisticRegression(C=100))
    search = GridSearchCV(pipeline, {"rbmtransformer__hidden": [1, 8]}, cv=2, n_jobs=2)
    labels = np.tile([3, 5, 20, 24], 20)
    images = np.abs(PATTERNS.images[labels] - (RANDOM.random((80, 4, 4)) < 0.03))
    with parallel_config("loky", idle_worker_timeout=1):
        search.fit(images, labels)
    assert search.best_params_ == {"rbmtransformer__hidden": 8}
    assert search.best_score_ > 0.9


def test_each_partial_fit_is_an_epoch_at_a_constant_rate_and_obeys_new_settings():
    model = RBMTransformer(hidden=8, batch_size=10, updates=7)
    for _ in range(10):
        model.partial_fit(ROWS[:30])
    whole = RBMTransformer(hidden=8, batch_size=10, updates=30, schedule="constant").fit(ROWS[:30])
    assert_array_equal(model.components_, whole.components_)
    before = model.components_
    assert_array_equal(model.set_params(learning_rate=0).partial_fit(ROWS).components_, before)


@pytest.mark.parametrize("settings", [{"hidden": 4}, {"radius": 2, "lateral_radius": 2}], ids=str)
def test_the_scores_of_all_states_are_probabilities_that_add_up_to_one(settings):
    states = np.array(list(itertools.product((0, 1), repeat=9)))
    model = RBMTransformer(updates=100, **settings).fit(states[:10])
    chances = np.exp(model.score_samples(states))
    assert chances.sum() == pytest.approx(1, abs=1e-4)
    assert chances[:10].sum() > 0.5


def test_gaussian_scores_are_a_density_in_the_units_of_x():
    model = RBMTransformer(visible="gaussian", hidden=4, updates=200).fit(RANDOM.normal(-20, 5, (200, 1)))
    line = np.arange(-80, 40, 0.25)
    density = np.exp(model.score_samples(line[:, None]))
    assert density.sum() / 4 == pytest.approx(1, abs=1e-3)
    assert density @ line / 4 == pytest.approx(-20, abs=2)


def test_other_ranges_are_brought_to_the_unit_range():
    def features(rows):
        return RBMTransformer(hidden=4, updates=5).fit_transform(rows)

    assert_allclose(features((255 * ROWS).astype(np.uint8)), features(ROWS), atol=1e-6)
    with pytest.warns(UserWarning, match="-1 counts as off and 1 as on"):
        assert_array_equal(features(2 * ROWS - 1), features(ROWS))
    with pytest.warns(UserWarning, match="0 counts as off and 16 as on"):
        assert_array_equal(features((16 * ROWS).astype(np.uint8)), features(ROWS).astype(np.float64))
    with pytest.warns(UserWarning, match="255 was fitted as on"):
        RBMTransformer(hidden=4, updates=5).fit((255 * ROWS).astype(np.uint8)).transform(ROWS)
    with pytest.warns(UserWarning, match="runs from 0 to 255, and is clipped"):
        RBMTransformer(hidden=4, updates=5).fit(ROWS).transform(255 * ROWS)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: RBMTransformer(n_components=4), "use hidden"),
        (lambda: RBMTransformer(raduis=4), "did you mean radius"),
        (lambda: RBMTransformer(hidden=0).fit(ROWS), "hidden must be a whole number"),
        (lambda: RBMTransformer(shape=(3, 5)).fit(ROWS), r"shape is \(3, 5\), but each sample of X has shape \(16,\)"),
        (lambda: RBMTransformer(radius=2).fit(np.zeros((2, 600))), "600 features are no square: give shape"),
        (lambda: RBMTransformer(updates=1).fit(ROWS).transform(ROWS.reshape(-1, 2, 8)), r"have shape \(2, 8\)"),
        (lambda: RBMTransformer(above="4").partial_fit(ROWS), "call fit first"),
        (lambda: RBMTransformer().fit(PATTERNS), "give the data's train or images"),
        (lambda: RBMTransformer(visible="gaussian").fit(1e7 * ROWS), "standardise it first"),
        (lambda: lrbm.from_matrices(RBMTransformer(updates=1).fit(ROWS)), "holds a run already, as run_"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(lrbm.LabError, match=message):
        mistake()
