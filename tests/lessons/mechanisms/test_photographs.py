import numpy as np
import pytest
from hands import Hand

import lrbm
from lrbm.engine.io.data.photographs import photograph
from lrbm.lessons.experiments.edge_units import edges
from lrbm.lessons.experiments.enumeration import states
from lrbm.lessons.experiments.grey_photographs import grey_patches
from lrbm.lessons.experiments.grey_pixel import most_even
from lrbm.lessons.experiments.photographs import kinds_of_filter

PHOTOGRAPH = photograph("camera").reshape(128, 4, 128, 4).mean(axis=(1, 3)) / 255


def value(text):
    return float(text.replace("−", "-").removesuffix("%"))


@pytest.mark.parametrize("units", [1, 2, 3])
def test_the_best_biases_share_a_pixel_evenly_among_one_more_grey_than_there_are_units(units):
    model, shares = most_even(units, 0.025)
    means = np.linspace(0.15, 0.85, 2**units)
    greys = np.linspace(0, 1, 101)[:, None]
    mixture = np.exp(-np.square(greys - means) / (2 * 0.025**2)) @ shares / np.sqrt(2 * np.pi * 0.025**2)
    assert np.exp(model.log_density(greys)) == pytest.approx(mixture, abs=1e-2)
    used = states(units)[shares > 0.01]
    assert shares[shares > 0.01] == pytest.approx([1 / (units + 1)] * (units + 1), abs=0.01)
    assert (np.diff(used, axis=0) >= 0).all()  # no unit turns off as the pixel brightens


def test_the_picture_takes_the_nearest_hill_s_grey_and_a_dragged_hill_pushes_the_others():
    hand = Hand("photographs/a-pixel-with-many-greys")
    hand.set(sigma=0.025)
    hand.work("Hill 1", (0.1, 0.5))
    nearest = np.where(PHOTOGRAPH < (0.1 + 0.75) / 2, 0.1, 0.75)
    assert value(hand.numbers["Error of the picture"]) == pytest.approx(
        np.sqrt(np.square(nearest - PHOTOGRAPH).mean()), abs=2e-3
    )
    hand.set(hidden=3)
    hand.work("Hill 2", (1, 0.5))
    assert hand.figure.means == pytest.approx([0.25, 0.96, 0.98, 1])


def test_the_window_s_correlation_is_that_of_its_pixels_until_whitening_takes_it_out():
    hand = Hand("photographs/whitening")
    hand.work("Move the window", (1, 0.5))
    hand.set(gap=3)
    cat = photograph("chelsea")[22:278, 97:353].reshape(128, 2, 128, 2, 3).mean(axis=(1, 3, 4))
    window = cat[50:78, 100:]
    expected = np.corrcoef(window[:, :-3].ravel(), window[:, 3:].ravel())[0, 1]
    assert value(hand.numbers["Correlation in the window"]) == pytest.approx(expected, abs=0.006)
    hand.set(gap=1)
    assert value(hand.numbers["In the whole photograph"]) > 0.85
    hand.set(whitening=1)
    assert abs(value(hand.numbers["In the whole photograph"])) < 0.4


@pytest.mark.parametrize("whiten", [False, True])
def test_the_noise_has_the_covariance_of_the_photographs(whiten):
    real, noise = (np.cov(grey_patches(scrambled, whiten).train.reshape(-1, 64).T) for scrambled in (False, True))
    assert real.diagonal().mean() == pytest.approx(1, abs=0.02)
    assert np.abs(real - noise).max() < 0.08  # five standard errors of a variance of 16,000 values, and a little


def test_filters_are_told_apart_as_flat_oriented_or_neither():
    speckle = np.random.default_rng(0).normal(size=(5, 8, 8))
    filters = np.concatenate([edges([0, 30]), edges([0, 30, 100]) - 0.5, speckle])
    assert kinds_of_filter(filters) == (0.2, 0.3)


def test_the_tuning_curve_is_the_pretrained_run_s_and_is_traced_only_where_the_edge_has_been():
    hand = Hand("photographs/turn-an-edge")
    assert value(hand.numbers["P(on)"]) > 90
    hand.work("Turn the edge", (0.5 - 0.3 * np.cos(np.radians(20)), 0.5 - 0.3 * np.sin(np.radians(20))))
    assert hand.numbers["Direction"] == "160°"
    assert (5 * np.flatnonzero(hand.figure.tried)).tolist() == [160, 165, 170, 175, 180]
    (patch,) = edges(160)
    assert patch[0, 0] == patch[0, 3] == 0.75 and patch[7, 3] == patch[7, 7] == 0.25
    hidden = lrbm.load("photos").hidden(patch[None, ..., None].repeat(3, axis=3)).ravel()
    assert value(hand.numbers["P(on)"]) == pytest.approx(100 * hidden[hand.figure.units[0]], abs=0.6)
    assert hand.numbers["Units that are on"] == f"{(hidden > 0.5).sum()} of 256"
