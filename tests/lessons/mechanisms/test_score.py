import json

import numpy as np
import pytest
from hands import WITH_FIGURES, Hand

from lrbm.engine.jobs import complete
from lrbm.engine.training.declarations import read_value
from lrbm.lessons.experiments import plane
from lrbm.lessons.experiments.enumeration import states
from lrbm.lessons.experiments.gaussian_rbm import STRIDE, GaussianRbm
from lrbm.lessons.experiments.plane_pictures import probability_in_sight
from lrbm.lessons.mechanisms.painting import Painting
from lrbm.lessons.panes import Stroke

SIGMA = 0.1
WEIGHTS = np.array([[0.2, -0.1, 0.05], [0.05, 0.15, -0.2]])
BIAS, HIDDEN_BIAS = np.array([0.4, 0.5]), np.array([-12.0, -3, 6])
MODEL = GaussianRbm.of_parameters(WEIGHTS, BIAS, HIDDEN_BIAS, SIGMA)
MEANS = BIAS + states(3) @ WEIGHTS.T
SHARES = np.exp(states(3) @ HIDDEN_BIAS + np.square(MEANS).sum(axis=1) / (2 * SIGMA**2))
SHARES /= SHARES.sum()


def log_density(points):
    """Of the mixture with one Gaussian for each hidden state."""
    return np.log(
        np.exp(-np.square(points[:, None] - MEANS).sum(axis=2) / (2 * SIGMA**2)) @ SHARES / (2 * np.pi * SIGMA**2)
    )


def value(text):
    return float(text.replace("−", "-").removesuffix("%"))


def test_density_and_score_are_those_of_the_mixture_over_all_hidden_states():
    points = plane.scattered(50, np.random.default_rng(0))
    assert MODEL.log_density(points) == pytest.approx(log_density(points), abs=1e-4)
    slopes = [(log_density(points + step) - log_density(points - step)) / 2e-5 for step in 1e-5 * np.eye(2)]
    assert MODEL.score(points) == pytest.approx(np.transpose(slopes), abs=1e-3)


@pytest.mark.parametrize("sampler", ["gibbs_step", "langevin_step"])
def test_particles_come_to_have_the_mixture_s_mean_and_spread(sampler):
    random, count = np.random.default_rng(0), 4000
    particles = np.zeros((count, 2))
    for _ in range(150):
        particles = getattr(MODEL, sampler)(particles, random)
    mean = SHARES @ MEANS
    variance = SHARES @ np.square(MEANS - mean) + SIGMA**2
    widening = STRIDE / (2 - STRIDE) * (sampler == "langevin_step")  # at most that of a single Gaussian of width σ
    assert (np.abs(particles.mean(axis=0) - mean) < 4 * np.sqrt(variance / count)).all()
    assert particles.var(axis=0) == pytest.approx(variance, rel=4 * np.sqrt(2 / count) + widening)
    assert log_density(particles).mean() == pytest.approx(MODEL.typical_log_density, abs=4 / np.sqrt(count) + widening)


def test_a_hill_s_height_shows_in_the_score_only_once_the_hills_touch():
    hand = Hand("score/two-islands")
    hand.work("The left hill", (0.2, 1 - 0.8 / 1.08))
    share, change = hand.numbers.values()
    assert (share, change) == ("80%", "0.0%")
    hand.set(sigma=0.25)
    assert value(list(hand.numbers.values())[1]) > 50
    peaks = np.array([[0.22, 0.5], [0.78, 0.5]])
    heights = 2 * np.pi * 0.05**2 * np.exp(plane.two_hills(0.8, 0.56, 0.05).log_density(peaks))
    assert heights == pytest.approx([0.8, 0.2], rel=1e-3)


@pytest.mark.parametrize("rule", ["CD", "denoising"])
def test_a_painting_is_learned_and_the_next_steps_get_it(rule):
    hand = Hand("score/learn-by-cleaning-up")
    hand.set(rule=rule)
    hand.work("Clear")
    assert not hand.scene["buttons"][0]["enabled"]
    hand.work("Paint data", *np.linspace((0.2, 0.2), (0.8, 0.8), 40))
    while hand.scene["buttons"][0]["enabled"]:
        hand.figure.learn(500)
    on_the_line, mirrored = GaussianRbm.of(hand.figure.run).log_density(np.array([[0.3, 0.62], [0.3, 0.38]]))
    assert on_the_line > mirrored + 3
    following = WITH_FIGURES["score/follow-the-arrows"]
    assert following.drawing_name == WITH_FIGURES["score/anneal-the-noise"].drawing_name == hand.setup.drawing_name
    particles = complete(following.starting(json.loads(json.dumps(hand.figure.drawing))))
    assert particles.data.tolist() == hand.figure.points.tolist()


def test_a_slow_stroke_sprays_no_more_than_a_quick_one_and_an_endless_one_keeps_its_newest_points():
    def after(places):
        (figure := Painting({"rule": "CD", "sigma": 0.05}, {"points": []})).start()
        figure.paint(Stroke(places, True))
        return figure.points

    quick, slow = (len(after(np.linspace((0.1, 0.5), (0.9, 0.5), count))) for count in (41, 400))
    assert quick <= slow < 1.5 * quick
    endless = after(np.resize([[0, 0.2], [1, 0.8]], (400, 2)))
    assert len(endless) == 500
    assert ((endless >= [0, 0.2]) & (endless <= [1, 0.8])).all()


def test_a_model_whose_probability_lies_outside_the_pane_is_told_apart():
    assert probability_in_sight(plane.two_hills(0.8, 0.56, 0.045)) == pytest.approx(1, abs=1e-3)
    far_off = GaussianRbm.of_hills(np.array([[0.5, 0.5], [2, 0.5]]), [0.01, 0.99], 0.045)
    assert probability_in_sight(far_off) == pytest.approx(0.01, rel=1e-2)


def test_an_empty_painting_leaves_the_particles_the_ring():
    particles = complete(WITH_FIGURES["score/follow-the-arrows"].starting({"points": []}))
    assert particles.data.tolist() == Hand("score/arrows-uphill").figure.points.tolist()


def test_the_ladder_mends_the_shares_that_its_lowest_rung_gets_wrong():
    hand = Hand("score/anneal-the-noise")
    while hand.scene["buttons"][1]["enabled"]:
        hand.work("Anneal")
    assert "σ = 0.045" in hand.scene["says"]
    assert value(hand.numbers["Particles on the left"]) == pytest.approx(80, abs=13)
    hand.work("Scatter")
    hand.work("Run", times=20)
    assert value(hand.numbers["Particles on the left"]) == pytest.approx(50, abs=13)


def test_a_choice_with_capitals_is_read_in_any_case():
    assert [read_value(Painting.settings, "rule", word) for word in ("cd", " CD", "Denoising")] == [
        "CD",
        "CD",
        "denoising",
    ]
