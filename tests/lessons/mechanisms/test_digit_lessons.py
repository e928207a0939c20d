"""The figures of the lessons from "Judging a model" to "Pretraining", against enumeration and dense matrices."""

import base64
import itertools
import json

import numpy as np
import pytest
from hands import ONE_OF_EACH, STEPS, Hand, inputs_of

from lrbm.engine.io.data import built_in
from lrbm.engine.jobs import complete
from lrbm.engine.measures.settling import SETTLED
from lrbm.lessons.experiment_run import ExperimentRun
from lrbm.lessons.experiments import models
from lrbm.lessons.mechanism import scene_of
from lrbm.lessons.mechanisms.digit_models import digits
from lrbm.lessons.mechanisms.judging import summable_model
from lrbm.lessons.panes import Stroke

PAINT = "Paint the image, or erase by starting on ink"
LESSONS = "judging", "local", "laterals", "mean-field", "deep", "convolution", "classification"


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def hand_on(name):
    return Hand(ONE_OF_EACH[name])


def number(hand, label):
    return float(hand.numbers[label].replace("−", "-").replace(",", "").rstrip("%"))


def cell(row, column, side):
    """The middle of that cell, in shares of its pane."""
    return (column + 0.5) / side, (row + 0.5) / side


def nudge(hand, label, right=0, up=0):
    """Move a handle by so many of its steps, as the arrow keys do."""
    (handle,) = (each for each in inputs_of(hand.scene) if each["label"] == label)
    hand.work(label, np.add(handle["at"], np.multiply(handle["step"], (right, -up))))


def matrices(layer):
    """W, L, a and b, dense and in float64."""
    side = layer.hidden
    laterals = side.neighbours.to_matrix(side.laterals) if side.neighbours else np.zeros((side.grid.size,) * 2)
    arrays = layer.windows.to_matrix(layer.weights), laterals, layer.visible.bias.ravel(), side.bias.ravel()
    return [array.astype(np.float64) for array in arrays]


@pytest.fixture(scope="module")
def log_p():
    """log p(v) in the model of 14 hidden units, by listing their states."""
    w, _, a, b = matrices(complete(summable_model()).layers[0])
    h = np.array(list(itertools.product((0.0, 1.0), repeat=14)))
    log_z = np.logaddexp.reduce(h @ b + np.logaddexp(0, h @ w.T + a).sum(axis=1))
    return lambda image: np.logaddexp.reduce(image.ravel() @ a + h @ (b + image.ravel() @ w)) - log_z


def test_no_way_of_sharing_out_the_probability_beats_a_fourteenth_each():
    hand = hand_on("shares")
    assert hand.figure.score == pytest.approx(-9 * np.log(2))
    for points in np.random.default_rng(0).random((30, 5, 2)):
        hand.work("Set the probabilities", *points)
        assert hand.figure.p.sum() <= 1 + 1e-12
        assert hand.figure.p.min() > 0
    hand.work("Set the probabilities", *[((at + 0.5) / 14, 0) for at in range(14)])
    assert hand.figure.record < -np.log(14) - 0.01
    hand.work("Level the bars")
    assert hand.figure.record == pytest.approx(-np.log(14))


def test_the_copier_wins_on_reconstruction_and_is_no_better_than_coins(log_p):
    hand = hand_on("reconstruction")
    whole = number(hand, "log p(v), nats")
    hand.work(PAINT, *[(x, 0.1) for x in np.linspace(0.1, 0.9, 20)])
    assert number(hand, "log p(v), nats") == pytest.approx(log_p(hand.figure.image), abs=0.06)
    assert number(hand, "log p(v), nats") < whole - 20
    assert number(hand, "Reconstruction error") > 10
    hand.set(model="copier")
    assert number(hand, "Reconstruction error") == 0
    assert number(hand, "log p(v), nats") == pytest.approx(-256 * np.log(2), abs=0.05)


def test_a_stroke_that_begins_on_ink_erases_and_spoils_no_other_figure():
    hand, fresh = hand_on("reconstruction"), hand_on("reconstruction").figure.image.copy()
    row, column = np.argwhere(fresh)[0]
    hand.work(PAINT, cell(row, column, 16), cell(0, 0, 16))
    assert np.argwhere(hand.figure.image != fresh).tolist() == [[row, column]]
    assert np.array_equal(hand_on("reconstruction").figure.image, fresh)


def test_a_pixel_costs_minus_the_log_of_its_probability_given_the_rest(log_p):
    hand = hand_on("pixel-costs")
    before, cost = log_p(hand.figure.image), hand.figure.costs[7, 8]
    hand.work("Flip a pixel", cell(7, 8, 16))
    after = log_p(hand.figure.image)
    assert [cost, hand.figure.costs[7, 8]] == pytest.approx(np.logaddexp(before, after) - [before, after])
    hand.set(pixels="grey")
    assert np.array_equal(hand.figure.image, hand.figure.grey)
    assert number(hand, "log p(v), nats") == pytest.approx(log_p(hand.figure.grey), abs=0.06)


def test_a_bridge_of_one_step_errs_low_and_more_temperatures_mend_it(log_p):
    hand = hand_on("bridge")
    assert hand.numbers["Estimate of log Z"] == "?"
    softplus = np.logaddexp(0, hand.figure.path.layer.hidden.bias).sum()
    assert hand.figure.exact[[0, -1]] == pytest.approx(
        [hand.figure.path.base_log_z, softplus - log_p(np.zeros(256))], abs=1e-3
    )
    hand.work("Keep sending chains", times=30)
    hasty = np.array(hand.figure.errors)
    hand.work("Add or remove a temperature", *[(x, 0.5) for x in np.linspace(0, 1, 30)])
    hand.work("Keep sending chains", times=29)
    assert (hand.numbers["Steps"], len(hand.figure.errors)) == ("10", 30)
    assert (hasty < 0).mean() > 0.75
    assert hasty.mean() < -3 < -1.5 < np.mean(hand.figure.errors) < 0.5


def test_a_painted_filter_finds_the_digits_that_look_like_it():
    hand = hand_on("painted-filter")
    assert hand.scene["says"].endswith("are a 1.")
    hand.work("Clear")
    hand.set(brush="−1 (blue)")
    hand.work("Paint the weights", *[cell(row, column, 16) for row in (7, 8, 9) for column in (7, 8)])
    hand.set(brush="+1 (red)")
    hand.work("Paint the weights", *[cell(row, column, 16) for row in range(6, 11) for column in (4, 12)])
    assert hand.numbers["Weights in use"] == "16 of 256"
    assert hand.scene["says"].endswith("are a 0.")


@pytest.mark.parametrize("side", [16, 32, 64])
def test_a_window_counts_the_pixels_that_are_nearer_than_r(side):
    hand = hand_on("window")
    hand.set(side=f"{side}")
    nudge(hand, "Drag r", right=1)
    hand.work("Drag the window", (0, 0))
    in_a_row = sum(abs(pixel - centre) < 4 for pixel in range(side) for centre in range(0, side, 2))
    assert [number(hand, label) for label in hand.numbers] == [16, side**2, 4 * in_a_row**2, side**4]


def test_the_budget_buys_the_two_models_that_its_step_compares():
    hand = hand_on("budget")
    assert hand.numbers["Units"] == "256"
    hand.work("Drag r", (1, 1))
    assert (hand.numbers["Units"], hand.numbers["Weights a unit, on average"]) == ("23", "256")


def test_a_unit_reaches_another_only_through_shared_pixels_or_a_lateral_within_r_prime():
    hand = Hand("laterals/links-within-a-map")
    figure, (a, b) = hand.figure, (np.ravel_multi_index((1, *each), (4, 8, 8)) for each in ((3, 4), (6, 4)))
    hand.work("Unit A")
    assert hand.scene["says"] == "B hears nothing from A."
    nudge(hand, "Drag r′", right=-2)
    assert figure.values["lateral_radius"] == 5
    assert hand.numbers["Shared pixels"] == "0"
    assert number(hand, "A to B, by their lateral") == pytest.approx(matrices(figure.whole)[1][a, b], abs=0.005)
    assert "wakes B" in hand.scene["says"]
    hand.set(radius=3)
    hand.work("Drag the nearer unit", cell(6, 4, 8), cell(3, 4, 8))
    assert figure.cells == {"A": (3, 4), "B": (6, 4)}
    hand.work("Drag the nearer unit", cell(6, 4, 8), cell(4, 3, 8))
    assert hand.numbers["Shared pixels"] == "9"
    w, _, visible_bias, _ = matrices(figure.layer)
    off, on = (np.where(np.arange(256) == a, bit, figure.hidden.ravel()) for bit in (0, 1))
    expected = ((sigmoid(w @ on + visible_bias) - sigmoid(w @ off + visible_bias)) @ w).reshape(4, 8, 8)[1]
    assert figure.effects()[0] == pytest.approx(expected, abs=1e-5)
    assert np.count_nonzero(expected) == 25


def test_the_keyhole_counts_its_patch_in_real_digits_and_shows_nothing_else():
    hand = hand_on("keyhole")
    hand.work("Drag the keyhole on the left", (0.5, 0.5))
    real = np.lib.stride_tricks.sliding_window_view(built_in("mnist-16").train[:2000] > 127, (4, 4), axis=(1, 2))
    image, side = hand.figure.images[hand.figure.real], ("left", "right")[hand.figure.real]
    assert number(hand, f"Count, {side}") == (real == image[6:10, 6:10]).all(axis=(3, 4)).sum() > 0
    covered = hand.scene
    hand.figure.images = [np.pad(each[6:10, 6:10], 6) for each in hand.figure.images]
    assert hand.scene == covered


def test_the_neighbours_add_up_to_the_projected_interaction():
    hand = hand_on("interaction")
    w, laterals, _, _ = matrices(hand.figure.layer)
    hand.work("Add neighbours", cell(9, 10, 16))
    assert hand.figure.total.ravel() == pytest.approx(laterals[9 * 16 + 10, 6 * 16 + 6] * w[:, 9 * 16 + 10], abs=1e-6)
    hand.work("Add all")
    nudge(hand, "Unit j", right=1)
    assert hand.figure.total.ravel() == pytest.approx(w @ laterals[:, 6 * 16 + 7], abs=1e-5)


@pytest.mark.parametrize("damping", [0, 0.3, 0.45, 0.6, 0.9])
def test_the_cobweb_settles_where_the_damped_slope_is_less_than_one(damping):
    hand = hand_on("cobweb")
    assert hand.numbers["Iterations"] == "0"
    hand.work("Drag α", (1, 1 - damping))
    assert hand.figure.values["damping"] == damping
    (path, residual), h = hand.figure.path(), [0.8]
    for _ in range(30):
        h.append(damping * h[-1] + (1 - damping) * sigmoid(6 - 12 * h[-1]))
    assert path == pytest.approx(np.column_stack([h, h]), abs=1e-4)
    assert (residual <= SETTLED) == (abs(damping - 3 * (1 - damping)) < 1)


def test_mean_field_ends_in_the_valley_on_the_side_where_it_starts():
    hand = hand_on("rival-plane")
    for start, first in (((0.7, 0.5), "100%"), ((0.5, 0.3), "0%")):
        hand.work("The start", start)
        assert (hand.numbers["Mean field's"], hand.numbers["Exact p(h₁ = 1)"]) == (first, "50%")
    # Its free energy is KL(q ‖ p) − log Z.
    q1, q2 = 20.5 / 32, 28.5 / 32
    q = np.outer([1 - q1, q1], [1 - q2, q2]).ravel()
    assert hand.figure.landscape()[3, 20] == pytest.approx(q @ (np.log(q) - [0, 6.01, 6, 0.01]), abs=1e-5)


def test_inhibited_maps_flash_until_damping_takes_them_to_a_fixed_point():
    hand = Hand("mean-field/break-it-then-mend-it")
    hand.work("Iteration", (1, 1))
    assert hand.scene["says"] == "Mean field oscillates."
    hand.set(damping=0.4)
    assert hand.scene["says"].startswith("It has settled")
    (w, laterals, _, b), h = matrices(hand.figure.layer), hand.figure.trace.iterates[-1].ravel()
    residual = np.abs(sigmoid(hand.figure.image.ravel() @ w + b + laterals @ h) - h).max()
    assert number(hand, "Residual") == pytest.approx(residual, abs=6e-4)


def test_gibbs_agrees_with_mean_field_exactly_without_laterals_and_less_as_they_grow():
    hand, gaps = hand_on("against-gibbs"), []
    for strength in (0, 1, 5):
        hand.set(strength=strength)
        hand.work("Sample", times=5)
        gaps.append(number(hand, "Mean gap"))
    assert gaps[0] == 0 < gaps[1] < 0.015 < gaps[2] / 2


@pytest.mark.parametrize(
    ("depth", "place", "pixels"),
    [(1, (0.5, 0.5), "11×11"), (2, (0.5, 0.5), "27×27"), (2, (0, 1), "14×17"), (3, (1, 1), "32×32")],
)
def test_a_unit_s_frame_holds_just_the_pixels_that_its_weights_lead_to(depth, place, pixels):
    hand = hand_on("reach")
    hand.work(f"Choose a unit of layer {depth}", place)
    figure = hand.figure
    *below, top = figure.layers[:depth]
    reached = top.windows.picture(top.weights, np.ravel_multi_index(figure.cell, figure.maps[depth - 1].shape)).ravel()
    for layer in reversed(below):
        reached = np.abs(layer.windows.to_matrix(layer.weights)) @ np.abs(reached)
    rows, columns = np.nonzero(reached.reshape(32, 32))
    assert figure.boxes()[0] == ((columns.min(), columns.max() + 1), (rows.min(), rows.max() + 1))
    assert hand.numbers["Pixels that reach it"] == pixels


def test_a_dream_is_the_top_layer_s_sample_passed_down_and_painting_starts_it_afresh():
    hand = hand_on("dream")
    hand.set(depth="2")
    hand.work("Dream", times=3)
    assert hand.numbers["Gibbs steps at the top"] == "13"
    units = hand.figure.chain.hidden.state[..., 0].ravel()
    for w, _, a, _ in map(matrices, hand.figure.layers[1::-1]):
        units = sigmoid(w @ units + a)
    assert hand.figure.chain.images().ravel() == pytest.approx(units, abs=1e-4)
    hand.work(PAINT)
    assert hand.numbers["Gibbs steps at the top"] == "1"


def test_the_plane_of_codes_decodes_the_place_that_is_clicked():
    hand = hand_on("codes")
    figure = hand.figure
    (left, right), (bottom, top) = figure.ranges
    x, y = figure.codes[2]
    hand.work("Choose a code", ((x - left) / (right - left), (top - y) / (top - bottom)))
    assert hand.numbers["Class of the nearest dot"] == f"{figure.labels[2]}"
    units = figure.codes[2]
    for link in figure.network.decoder:
        units = sigmoid(link.windows.to_matrix(link.weights) @ units + link.bias.ravel())
    shown = np.frombuffer(base64.b64decode(hand.scene["rows"][0][1]["marks"][0]["pixels"]), np.uint8)
    assert shown == pytest.approx(255 * units, abs=0.6)


def test_the_kernel_s_response_is_the_sum_of_its_products():
    hand = hand_on("kernel")
    hand.work("Raise the weight in row 2, column 3")
    hand.work("Turn the kernel")
    assert hand.figure.kernel.tolist() == [[-1, -2, -1], [0, 0, 0], [1, -2, 1]]
    responses = set()
    for row in range(16):
        hand.work("Slide the kernel", cell(row, 8, 16))
        positive, negative, response = (number(hand, label) for label in hand.numbers)
        assert (
            response
            == positive + negative
            == (np.pad(hand.figure.image, 1)[row : row + 3, 8:11] * hand.figure.kernel).sum()
        )
        responses.add(response)
    assert len(responses) > 2


def test_the_seat_is_shared_as_the_five_allowed_states_are():
    hand = hand_on("pooling")
    nudge(hand, "Input of h₃", up=10)
    scores = np.exp([1, -1, 2, -2, 0])
    expected = sigmoid(1), scores[0] / scores.sum(), 1 - 1 / scores.sum()
    assert list(hand.numbers.values()) == [f"{each:.0%}" for each in expected]


def test_only_the_unshared_model_is_surprised_by_a_moved_digit():
    hand = hand_on("moved-digit")
    assert set(hand.numbers.values()) == {"0.0"}
    nudge(hand, "The digit", right=4, up=4)
    assert hand.figure.shift.tolist() == [-4, 4]
    assert number(hand, "Surprise of the unshared, nats") > 30 > 10 * abs(number(hand, "Surprise of the shared, nats"))


def test_the_copier_s_update_vanishes_for_short_chains_only():
    hand = hand_on("copier")
    hand.set(weight=12)
    assert number(hand, "Largest update") < 0.01
    hand.set(steps=50)
    data, fantasies = (
        np.pad(each, [(0, 0), (2, 2), (2, 2)]) for each in (hand.figure.batch[0], hand.figure.fantasies[:, 0])
    )
    for y, x in ((2, 2), (0, 3)):
        positive, negative = (
            (v[:, y : y + 16, x : x + 16] * sigmoid(12 * v[:, 2:-2, 2:-2] - 6)).mean() for v in (data, fantasies)
        )
        assert hand.figure.update[y, x] == pytest.approx(positive - negative, abs=1e-5)
    assert number(hand, "Largest update") > 0.1


def test_the_votes_are_the_softmax_of_each_network_s_top():
    hand = Hand("classification/a-hundred-labels")
    hand.work("Next digit")
    for start, network in hand.figure.networks.items():
        units = digits([33]).ravel()
        for link in network.links:
            units = sigmoid(field := units @ link.windows.to_matrix(link.weights) + link.bias.ravel())
        share = np.exp(field.max()) / np.exp(field).sum()
        assert hand.numbers[f"{start.title()} start"] == f"{field.argmax()}, with {share:.0%}"


def test_the_mix_ups_are_those_of_the_step_s_own_experiment():
    hand = hand_on("mix-ups")
    numbers = complete(ExperimentRun(STEPS[ONE_OF_EACH["mix-ups"]].setup, {}, 0).running()).numbers
    assert hand.figure.mistakes.sum() == pytest.approx(10_000 * numbers["error"], abs=1)
    hand.work("Uncover a cell", cell(5, 10, 11))
    assert hand.scene["says"] == f"The digit 4 is read as 9 in {hand.figure.counts[4, 9]} of its 982 test images."
    assert hand.numbers["Mix-ups uncovered"] == "2 of 90"


def test_repeated_tests_spread_as_the_standard_error_says():
    hand = hand_on("error-bars")
    for images, spread in (("10,000", 0.117), ("1,000,000", 0.0117)):
        hand.set(images=images)
        hand.work("Test again", times=101)
        assert hand.numbers["Standard error of A"] == f"{spread:.2f}"
        assert hand.figure.measured[:, 0].std() == pytest.approx(spread, rel=0.25)
    assert hand.scene["says"] == "Tests so far: 100. A did better in 100, and B in 0."


def test_a_figure_trains_the_very_model_that_its_step_s_experiment_needs():
    for name, layer in (
        ("bridge", lambda figure: figure.path.layer),
        ("moved-digit", lambda figure: figure.layers["Unshared"]),
    ):
        setup = STEPS[ONE_OF_EACH[name]].setup
        assert complete(models.trained(setup.values(setup.variants[-1], {}), 0)).layers[0] is layer(
            hand_on(name).figure
        )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("place", [place for place in ONE_OF_EACH.values() if place.split("/")[0] in LESSONS])
def test_a_figure_can_be_drawn_after_any_inputs_at_its_edges(place):
    hand, random = Hand(place), np.random.default_rng(0)
    for turn in range(24):
        if hand.setup.controls and turn % 3 == 2:
            declared = hand.figure.settings[name := random.choice(hand.setup.controls).item()]
            ends = getattr(declared, "objects", None) or getattr(declared, "bounds", (False, True))
            hand.set(**{name: ends[random.integers(len(ends))]})
        actions = (scene := scene_of(hand.figure)).actions
        assert len(json.dumps(scene.data, allow_nan=False)) < 40_000
        actions[random.choice(list(actions))](Stroke(random.uniform(-0.3, 1.3, (3, 2)).clip(0, 1), turn % 2 == 0))
