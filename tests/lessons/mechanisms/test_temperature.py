import json

import numpy as np
import pytest
from hands import WITH_FIGURES, Hand, inputs_of

from lrbm.engine.errors import LabError
from lrbm.lessons.experiments import EXPERIMENTS
from lrbm.lessons.experiments.enumeration import SmallRbm, states
from lrbm.lessons.experiments.lattices import Crossings, Ladders, as_rbm, energies, exact_magnetisation, torus
from lrbm.lessons.mechanisms.walls import walls

MAGNET, ISLAND, WAITING, LADDER, HOTTER = (place for place in WITH_FIGURES if place.startswith("temperature/"))
EVERY_4X4 = (2 * states(16) - 1).reshape(-1, 4, 4)


def plain_energies(spins):
    return -sum((spins * np.roll(spins, 1, axis)).sum(axis=(-2, -1)) for axis in (-2, -1))


def test_the_rbm_of_a_torus_has_its_energy():
    black, white = (EVERY_4X4[:, colour] > 0 for colour in torus().colours((4, 4)))
    rbm = SmallRbm.of(as_rbm(4))
    own = -(black @ rbm.weights * white).sum(axis=1) - black @ rbm.visible_bias - white @ rbm.hidden_bias
    np.testing.assert_allclose(own - 32, plain_energies(EVERY_4X4))


def test_every_rung_of_a_ladder_has_the_exact_mean_energy_of_its_temperature():
    temperatures, levels = (1.8, 2.6, 5), plain_energies(EVERY_4X4)
    ladders = Ladders(4, temperatures, 2048, 0)
    for _ in range(40):
        ladders.step()
    for temperature, spins in zip(temperatures, ladders.spins, strict=True):
        found, exact = energies(spins), np.average(levels, weights=np.exp(-levels / temperature))
        assert abs(found.mean() - exact) < 4 * found.std() / np.sqrt(2048)


def test_an_odd_side_is_refused():
    with pytest.raises(LabError, match="side must be even"):
        EXPERIMENTS["crossings"].values({"side": 5})


def test_a_crossing_counts_only_once_the_other_valley_is_reached():
    crossings = Crossings(2)
    for pair in [(-0.4, -0.6), (0.9, -0.9), (-0.4, 0.4), (0.9, 0.6)]:
        crossings.see(np.array(pair))
    assert crossings.count == 2


def test_a_magnet_that_is_heated_by_hand_follows_the_exact_curve():
    hand = Hand(MAGNET)
    for share in np.linspace(0, 1, 31):
        hand.work("Temperature", (share, 1))
    temperatures, order = np.array(hand.figure.seen).T
    away = (temperatures < 2.05) | (temperatures > 2.9)
    np.testing.assert_allclose(order[away], exact_magnetisation(temperatures[away]), atol=0.2)
    assert exact_magnetisation(np.array([2, 2.27])) == pytest.approx([0.9113, 0], abs=1e-4)


@pytest.mark.parametrize("side", [4, 7, 32])
def test_the_walls_that_are_drawn_are_the_energy(side):
    hand = Hand(WAITING)
    hand.set(side=side)
    spins = hand.figure.chain.spins = np.random.default_rng(side).choice([-1, 1], (side, side))
    assert 2 * int(hand.numbers["Length of the walls"].replace(",", "")) - 2 * side**2 == plain_energies(spins)
    assert len(json.dumps(hand.scene, separators=(",", ":"))) < 40_000


def test_the_walls_of_a_bar_go_round_it():
    spins = np.ones((5, 5))
    spins[1, 2:4] = -1
    assert np.hstack(walls(spins)).tolist() == [[2, 1, 4, 1], [2, 2, 4, 2], [2, 1, 2, 2], [4, 1, 4, 2]]


def test_an_island_melts_and_a_painted_band_lasts():
    hand = Hand(ISLAND)
    hand.work("Run", times=200)
    assert hand.figure.chain.spins.mean() > 0.9
    hand.work("Paint the spins", *((x, y) for x in np.linspace(0, 1, 32) for y in (0.4, 0.5, 0.6)))
    hand.work("Run", times=25)
    assert (hand.figure.chain.spins < 0).any(axis=0).all()


def test_a_swap_is_taken_with_the_chance_that_is_shown_and_letters_go_with_their_states():
    hand = Hand(LADDER)
    figure, expected, taken = hand.figure, 0, 0
    copies = dict(zip(figure.letters, figure.spins, strict=True))
    for cold in [0, 1, 2, 3] * 50:
        before, (colder, hotter) = figure.letters[cold], plain_energies(figure.spins[cold : cold + 2])
        chance = min(1, np.exp((figure.betas[cold] - figure.betas[cold + 1]) * (colder - hotter)))
        assert figure.chances[cold] == pytest.approx(chance)
        figure.offer(cold)
        expected, taken = expected + chance, taken + (figure.letters[cold] != before)
    assert abs(taken - expected) < 15 < taken
    assert all((copies[letter] == spins).all() for letter, spins in zip(figure.letters, figure.spins, strict=True))


def test_letters_follow_the_engine_s_swaps():
    figure = Hand(LADDER).figure
    figure.ladders.walk.betas = [9.0] * 5  # so cold that no spin flips, and all alike, so that every swap is taken
    signs = dict(zip("ABCDE", (1, -1, -1, 1, 1), strict=True))
    figure.ladders.spins = np.reshape([*signs.values()], (5, 1, 1, 1)) * np.ones((10, 10))
    figure.run(3)
    assert "".join(figure.letters) == "DBEAC"
    assert figure.spins.mean(axis=(1, 2)).tolist() == [signs[letter] for letter in figure.letters]


def test_the_coldest_rung_crosses_on_a_close_ladder_and_not_alone_or_on_a_stretched_one():
    close, alone, stretched = Hand(LADDER), Hand(LADDER), Hand(HOTTER)
    alone.set(rungs=1)
    stretched.work("Temperature of rung 3", (1, 0.85))
    assert 1 / stretched.figure.betas[-1] == pytest.approx(50)
    for hand in (close, alone, stretched):
        hand.figure.run(400)
    assert close.figure.crossings.count > 5
    assert alone.figure.crossings.count == stretched.figure.crossings.count == 0


def test_rungs_keep_their_order_wherever_they_are_dragged():
    hand, rng = Hand(LADDER), np.random.default_rng(0)
    handles = [each["label"] for each in inputs_of(hand.scene) if each["kind"] == "handle"]
    for _ in range(60):
        hand.work(rng.choice(handles), (rng.choice([0, 1, rng.random()]), 0.85))
        assert (np.diff(hand.figure.betas) < 0).all()
        assert hand.figure.betas[0] == pytest.approx(1 / 1.8)
