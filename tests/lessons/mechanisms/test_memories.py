import json
from itertools import product

import numpy as np
import pytest
from hands import WITH_FIGURES, Hand

from lrbm.engine.jobs import complete
from lrbm.lessons.experiments.hopfield import Network, damaged, hebb, projection, random_patterns
from lrbm.lessons.experiments.parity import DATA, FullMachine
from lrbm.lessons.experiments.sketches import SKETCHES

RECALL, HEBB, CROWDING, BLEND, PARITY = (place for place in WITH_FIGURES if place.startswith("memories/"))


def stroke(*pixels):
    return [((column + 0.5) / 16, (row + 0.5) / 16) for row, column in pixels]


def recall(hand):
    hand.work("Recall", times=200)
    return hand.scene["says"]


def test_the_projection_rule_is_hebb_s_for_what_is_new_in_each_picture():
    new = []
    for picture in SKETCHES.astype(float):
        rest = picture - sum(each * (each @ picture) / 256 for each in new)
        new.append(rest * 16 / np.linalg.norm(rest))
    np.testing.assert_allclose(projection(SKETCHES), hebb(np.array(new)), atol=1e-6)
    repeated = np.vstack([SKETCHES, SKETCHES[0], -SKETCHES[1]])
    np.testing.assert_allclose(projection(repeated), projection(SKETCHES), atol=1e-6)


def test_thin_scribbles_that_hebb_s_rule_loses_are_recalled():
    rng, pictures = np.random.default_rng(0), -np.ones((8, 16, 16), np.float32)
    for picture in pictures:
        for start, end in rng.integers(16, size=(3, 2, 2)):
            picture[tuple(np.linspace(start, end, 32).round().astype(int).T)] = 1
    pictures = pictures.reshape(8, -1)
    cues = [(picture, damaged(picture, 0.2, rng.permutation(256))) for picture in pictures for _ in range(10)]
    good, bad = (
        np.mean([(Network(weights, cue).settle(rng) == picture).all() for picture, cue in cues])
        for weights in (projection(pictures), hebb(pictures))
    )
    assert good > 0.95
    assert bad == 0


def test_noisy_sweeps_visit_each_state_as_its_energy_says():
    rng, temperature = np.random.default_rng(0), 1.5
    weights, states = hebb(random_patterns(3, 4, rng)), list(product((-1, 1), repeat=4))
    scores = np.exp([np.dot(state, weights @ state) / 2 / temperature for state in states])
    network, visits = Network(weights, np.ones(4, np.float32)), np.zeros(16)
    for _ in range(8000):
        network.sweep(temperature, rng)
        visits[states.index(tuple(network.state))] += 1
    np.testing.assert_allclose(visits / 8000, scores / scores.sum(), atol=0.015)


def test_recall_only_goes_downhill_and_ends_at_the_picture_or_its_negative():
    hand = Hand(RECALL)
    energies = [hand.figure.network.energy]
    while hand.scene["buttons"][0]["enabled"]:
        hand.work("Recall")
        energies.append(hand.figure.network.energy)
    assert (np.diff(energies) < 0).all()
    assert energies[-1] == pytest.approx(-SKETCHES[0] @ projection(SKETCHES) @ SKETCHES[0] / 2, abs=1e-3)
    assert hand.scene["says"] == "The state is at rest, exactly page 1."
    hand.set(noise=0.9)
    assert recall(hand) == "The state is at rest, exactly the negative of page 1."


def test_a_drawing_is_stored_recalled_and_handed_on_as_plain_data():
    hand, cross = Hand(RECALL), [(at, column) for at in range(16) for column in (at, 15 - at)]
    hand.work("Page 7")
    hand.work("Paint the picture", *stroke(*cross))
    hand.work("Damage the network's state", *stroke(*((row, 2) for row in range(8))))
    assert hand.numbers["Pictures stored"] == "7"
    assert recall(hand) == "The state is at rest, exactly page 7."
    later = complete(WITH_FIGURES[CROWDING].starting(json.loads(json.dumps(hand.figure.drawing))))
    assert set(map(tuple, np.argwhere(later.end.reshape(16, 16) > 0).tolist())) == set(cross)


def test_drawings_as_they_were_first_saved_still_open():
    saved = {"pages": ["#" * 16 + "." * 240] + ["." * 256] * 7, "page": 1}
    figure = complete(WITH_FIGURES[RECALL].starting(saved))
    assert np.argwhere(figure.pictures > 0)[[0, -1]].tolist() == [[0, 0], [0, 15]]
    assert figure.book.page == 1


def test_hebb_s_rule_works_once_pages_are_wiped_and_every_page_can_be_wiped_and_restored():
    hand = Hand(HEBB)
    assert "away from" in recall(hand)
    for page in (6, 5, 4, 3, 2, 1):
        hand.work(f"Page {page}")
        if page < 4:
            assert recall(hand).endswith(f"exactly page {page}.")
        hand.work("Wipe or restore")
    hand.set(rule="projection")
    assert hand.scene["says"] == "Nothing is stored: draw on a page."
    for place in (CROWDING, BLEND):
        assert not complete(WITH_FIGURES[place].starting(hand.figure.drawing)).book.used
    hand.work("Wipe or restore")
    assert (hand.figure.pictures == SKETCHES[:1]).all()


def test_a_blend_rests_until_noise_shakes_it_into_a_picture():
    hand = Hand(BLEND)
    assert "at rest, 30 pixels away" in hand.scene["says"]
    hand.set(temperature=0.3)
    hand.work("Recall", times=30)
    hand.set(temperature=0)
    assert "at rest, exactly page" in recall(hand)


def test_crosstalk_grows_as_the_formula_says_and_ends_in_an_avalanche():
    hand = Hand(CROWDING)
    for share, count, wrong in ((0.2, 18, range(1)), (0.5, 45, range(128)), (1, 90, range(40, 128))):
        hand.work("Patterns stored", (share, 1))
        assert float(hand.numbers["Size of the crosstalk"]) == pytest.approx(np.sqrt(count / 256), rel=0.3)
        assert int(hand.numbers["Wrong at the end"]) in wrong
    assert int(hand.numbers["Wrong at the end"]) > 2 * int(hand.numbers["Outvoted at first"])


def test_an_update_follows_the_slope_of_the_log_likelihood():
    machine, data, nudge = FullMachine.random(2, np.random.default_rng(0)), DATA["one"], np.zeros((5, 5))

    def likelihood(weights):
        states = np.array(list(product((-1, 1), repeat=5)))
        scores = np.exp([each @ weights @ each / 2 + machine.biases @ each for each in states])
        return np.log(scores.reshape(8, 4).sum(axis=1)[data] / scores.sum()).mean()

    nudge[1, 4] = nudge[4, 1] = 1e-6
    slope = (likelihood(machine.weights + nudge) - likelihood(machine.weights - nudge)) / 2e-6
    assert (machine.updated(data).weights - machine.weights)[1, 4] == pytest.approx(slope / 2, abs=1e-7)


def test_only_a_hidden_unit_learns_parity_and_pairs_learn_it_less_one_image():
    hand = Hand(PARITY)
    hand.work("Learn", times=60)
    np.testing.assert_allclose(hand.figure.machine.marginal, 1 / 8)
    hand.set(hidden=True)
    hand.work("Learn", times=60)
    np.testing.assert_allclose(hand.figure.machine.marginal, DATA["even"] / 4, atol=0.01)
    hand.set(hidden=False)
    hand.work("Image 000 is in the data")
    hand.work("Learn", times=60)
    assert hand.figure.machine.marginal[[0b011, 0b101, 0b110]].sum() > 0.98
