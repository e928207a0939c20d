from itertools import product

import numpy as np
import pytest
from hands import Hand

from lrbm.lessons.mechanisms import digging


def value(text):
    return float(text.replace("−", "-").replace(",", "").removesuffix("%"))


def test_three_spins_have_the_energy_of_their_links():
    hand = Hand("energy/arrows-or-links")
    hand.set(coupling=0.7)
    spins = np.array([1, 1, -1])
    for pixel in (0, 1, 0, 2, 0, 1, 0):  # a Gray code, through all eight
        hand.work(f"Pixel {pixel + 1}")
        spins[pixel] *= -1
        assert value(hand.numbers["Its energy E"]) == pytest.approx(-0.7 * spins[:-1] @ spins[1:])


def test_greedy_sweeps_end_where_no_pixel_is_pulled_over_and_a_scribble_starts_them_again():
    hand = Hand("energy/clean-up-a-digit")
    energies = [value(hand.numbers["Energy"])]
    while hand.scene["buttons"][0]["enabled"]:
        hand.work("Sweep")
        energies.append(value(hand.numbers["Energy"]))
    assert energies == sorted(energies, reverse=True)
    assert energies[-1] < energies[0] - 100
    hand.work("Scribble on the noisy image", (0.1, 0.9))
    assert hand.figure.denoiser.images[25, 2] == 1
    hand.work("Sweep")
    assert hand.figure.denoiser.images[25, 2] == 0


def test_a_state_s_energy_counts_only_what_is_on():
    hand = Hand("tiny-rbm/count-the-states")
    assert value(hand.numbers["Energy E"]) == 0.5 + 0.5 - 1 - 1
    hand.work("Hidden unit 1")
    assert value(hand.numbers["Energy E"]) == 0.5 + 0.5 - 1 - 1 - 2 - 2
    hand.work("Hidden unit 2")
    assert value(hand.numbers["Energy E"]) == -1


def test_pulled_weights_give_the_z_of_all_128_states():
    hand = Hand("tiny-rbm/be-the-learning-rule")
    for pixel, height in enumerate((0, 1, 1, 0), 1):
        hand.work(f"Weight of pixel {pixel}", (0.5, height))
    scores = [
        np.exp(4 * h[0] * (v[0] - v[1] - v[2] + v[3]))
        for v in product((0, 1), repeat=4)
        for h in product((0, 1), repeat=3)
    ]
    assert value(hand.numbers["log Z"]) == pytest.approx(np.log(sum(scores)), abs=0.005)
    assert hand.scene["says"].endswith(": 1001.")


def test_one_unit_is_on_as_often_as_the_sigmoid_of_its_input_says():
    hand = Hand("gibbs/one-half-step")
    hand.work("Pixel 2")
    assert hand.numbers["σ(0 + 1 + 1 − 1)"] == "0.73"
    hand.work("Draw once", times=400)
    assert int(hand.numbers["Times on"].split()[0]) == pytest.approx(400 * 0.731, abs=4 * np.sqrt(400 * 0.731 * 0.269))


def test_a_cold_chain_keeps_to_its_valley_and_a_warm_one_visits_as_p_says():
    hand = Hand("gibbs/a-calm-chain")
    hand.figure.step(1000)
    assert hand.numbers["Crossings"] == "0"
    hand.set(temperature=2)
    hand.figure.step(10_000)
    assert np.abs(hand.figure.visits / 10_000 - hand.figure.rbm.marginal).max() < 0.02


def test_an_update_lowers_f_at_the_data_and_raises_it_at_quantiles_of_p(monkeypatch):
    monkeypatch.setattr(digging, "_UPDATES_A_TICK", 1)
    figure, grid = Hand("learning/two-phases").figure, np.linspace(-8, 8, 16001)

    def parameters():
        return np.concatenate([array.ravel() for array in figure.layer.linear_arrays().values()]).astype(float)

    def log_score(theta, v):
        return theta[4] * v - 2 * v**2 + np.logaddexp(0, np.outer(v, theta[:4]) + theta[5:]).sum(axis=1)

    def contrast(theta):
        return log_score(theta, figure.data).mean() - log_score(theta, figure.fantasies).mean()

    scores = np.exp(log_score(before := parameters(), grid)).cumsum()
    assert np.interp(figure.fantasies, grid, scores / scores[-1]) == pytest.approx(np.arange(0.5, 24) / 24, abs=1e-3)
    gradient = np.array([contrast(before + 1e-6 * way) - contrast(before) for way in np.eye(9)]) / 1e-6
    gradient[:5] /= 0.25  # σ², by which the engine divides for Gaussian pixels
    figure.learn()
    assert parameters() - before == pytest.approx(0.02 * gradient, abs=1e-5)


def test_without_the_negative_phase_the_data_sink_and_yet_become_improbable():
    hand, both = Hand("learning/skip-the-hard-half"), Hand("learning/two-phases")
    start = hand.numbers
    while hand.scene["buttons"][0]["enabled"]:
        hand.work("Step")
        both.work("Step")
    assert value(hand.numbers["F at the data"]) < value(start["F at the data"]) - 10
    assert value(hand.numbers["Log-likelihood"]) < value(start["Log-likelihood"]) - 1
    assert value(both.numbers["Log-likelihood"]) > value(start["Log-likelihood"]) + 1


def test_cd_leaves_the_false_valley_that_true_fantasies_fill():
    depths = {}
    for fantasies in ("cd", "true", "pcd"):
        hand = Hand("learning/just-do-it-once")
        hand.set(fantasies=fantasies)
        hand.work("Step", times=30)
        false, true = hand.figure.free_energy(np.array([2, -1.8]))
        depths[fantasies] = false - true
    assert depths["cd"] < 0.5
    assert depths["true"] > 2.5
    assert depths["pcd"] > 2.5
