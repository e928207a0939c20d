"""`Run.draw`, `Run.mixing`, `lrbm sample --draw`, and a sampler of one's own."""

import numpy as np
import pytest
from enumeration import Exact, random_layers, two_valleys
from numpy.testing import assert_allclose, assert_array_equal
from tiny_runs import assert_drawn_from, assert_same_run, reopened, tiny_run

import lrbm
from lrbm.engine.io.runs import dense_arrays

pytestmark = pytest.mark.filterwarnings("error:.*still differ")
DOTS = np.eye(12).reshape(12, 3, 4)  # all in the valley of blank images
QUICK = {"steps": 5, "check": False}
LADDER = {"sampler": "tempering", "rungs": 8, "hottest": 10}


def tiny(**changes):
    return lrbm.Run(tiny_run(**changes))


def valleys(data=DOTS):
    return lrbm.from_matrices(dense_arrays((two_valleys(),)), (3, 4), data=data, backend="cpu")


def metropolis(step):
    """It uses the energy alone: flip one unit of each chain."""
    states, pixels = np.hstack([step.visible, step.hidden]), step.visible.shape[1]
    flipped = abs(states - np.eye(states.shape[1])[step.random.integers(states.shape[1], size=len(states))])
    rise = step.energy(*np.hsplit(flipped, [pixels])) - step.energy(step.visible, step.hidden)
    accepted = step.random.exponential(size=len(states)) > rise
    return np.hsplit(np.where(accepted[:, None], flipped, states), [pixels])


def test_draws_have_the_shape_of_fantasies_follow_their_seed_and_leave_the_run():
    run = tiny(pad=1).train(2)
    drawn = run.draw(20, **QUICK)
    assert (drawn.shape, drawn.dtype, set(drawn.ravel())) == (run.sample(20).shape, np.float32, {0, 1})
    assert_array_equal(drawn, run.draw(20, **QUICK))
    assert len(np.unique(np.concatenate([drawn, run.draw(20, seed=1, **QUICK)]), axis=0)) == 40
    assert_same_run(run.train()._engine, tiny(pad=1).train()._engine)


@pytest.mark.filterwarnings("ignore:Most pixels are on")
def test_chains_begin_where_they_are_told_to():
    def inked(start):
        return run.draw(64, start=start, **QUICK).mean(axis=(1, 2)) > 0.5

    run, on = valleys(data=1 - DOTS), np.ones((3, 4))
    assert inked("data").all()
    assert inked(on).all()
    assert inked(np.array([0 * on, on])).tolist() == [False, True] * 32
    assert 10 < inked("noise").sum() < 54
    assert not inked(0 * on).any()
    run.change(learning_rate=0).train(1)
    assert inked("training").all()


def test_known_pixels_and_the_padding_stay_and_a_stack_says_that_only_its_first_layer_draws():
    run = tiny(pad=1, above="8", updates=2).train()
    images, known = run.data.test[:3], np.arange(8) < 4
    with pytest.warns(UserWarning, match="first layer alone"):
        drawn = run.draw(6, start=images, known=known, **QUICK)
    assert_array_equal(drawn[:, 1:-1, 1:5], np.tile(images[:, :, :4] > 0.5, (2, 1, 1)))
    assert not drawn[:, 0].any()
    assert not np.array_equal(drawn[:3], drawn[3:])


@pytest.mark.parametrize(("data", "other"), [(DOTS, "data"), (None, "a blank image")])
def test_it_warns_while_the_two_starts_disagree(data, other):
    with pytest.warns(UserWarning, match=f"After 50 steps, chains from noise and from {other} still differ"):
        valleys(data).draw(1, steps=50)


def test_the_diagnostics_tell_a_stuck_sampler_from_one_that_mixes():
    stuck, mixed = valleys().mixing(steps=100), valleys(None).mixing(steps=300, **LADDER)
    assert (bool(stuck["disagreement"]), stuck["swap_rates"]) == (True, ())
    assert stuck["r_hat"]["visible"] > 5
    assert stuck["traces"]["visible"].shape == (128, 100)
    assert stuck["traces"]["visible"][64:].mean() < 0.01
    assert (mixed["disagreement"], len(mixed["swap_rates"])) == (None, 7)
    assert mixed["r_hat"]["visible"] < 1.2
    assert mixed["autocorrelation_time"]["visible"] < stuck["autocorrelation_time"]["visible"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"steps": 0}, "steps must be a whole number"),
        ({"temperature": 0}, "temperature must be a number from 0.01"),
        ({"temperature": float("nan")}, "temperature must be"),
        ({"sampler": "hot"}, "sampler must be gibbs, tempering or a function"),
        ({"sampler": "tempering", "rungs": 1}, "rungs must be"),
        ({"hottest": 3}, "only with the sampler tempering"),
        ({"start": None}, "start must be noise, data, training or an array"),
        ({"start": "training"}, "no training chains"),
        ({"start": np.zeros((2, 5, 5))}, "must have shape"),
        ({"start": np.zeros((17, 7, 8))}, "17 images, but count is only 16"),
        ({"known": np.ones((7, 8))}, "start must be an array"),
        ({"start": np.zeros((7, 8)), "known": np.ones(3)}, "known has shape"),
        ({"start": np.zeros((7, 8)), "known": True, "sampler": metropolis}, "cannot be given known pixels"),
        ({"sampler": lambda step: step.visible}, "must return a pair"),
        ({"sampler": lambda step: (step.hidden, step.visible)}, "visible has shape"),
        ({"sampler": lambda step: (step.visible[:1], step.hidden)}, "1 rows, but there are 16"),
        ({"sampler": lambda step: (step.visible / 2, step.hidden)}, "not probabilities"),
        ({"sampler": lambda step: (step.visible, step.hidden * np.nan)}, "not finite"),
        ({"sampler": lambda step: (step.visible, step.hidden * 0 + 1)}, "two units on in one pooling block"),
    ],
)
def test_a_mistake_is_named(arguments, message):
    with pytest.raises(lrbm.LabError, match=message):
        tiny(model="crbm").draw(**QUICK | arguments)


def test_a_sampler_of_ones_own_is_given_the_energy_and_the_parameters_at_its_temperature():
    (layer,), seen = random_layers((2, 3), 0.7, model="rbm", hidden=4), []
    run, exact = lrbm.from_matrices(dense_arrays((layer,)), (2, 3), backend="cpu"), Exact(layer)
    drawn, joint = run.draw(4096, steps=150, temperature=2, sampler=metropolis, check=False), np.sqrt(exact.joint)
    assert_drawn_from(drawn, exact.v, joint.sum(axis=1) / joint.sum())
    run.draw(temperature=2, sampler=lambda step: seen.append(step.parameters) or metropolis(step), **QUICK)
    assert_allclose(seen[-1]["W"], run.matrices()["W"] / 2)


@pytest.mark.parametrize("changes", [{"binarize": "none"}, {"inference": "gibbs"}, {"algorithm": "tempering"}])
def test_a_sampler_of_ones_own_moves_trainings_chains_and_resumes_exactly(changes):
    def sampler(step):
        moves.append((step.visible.copy(), step.parameters["W"], metropolis(step)))
        return moves[-1][2]

    def rule(update):
        assert_array_equal(update.fantasy, moves[-1][2][0])
        assert_array_equal(update.parameters["W"], moves[-1][1])
        return {}

    run, moves = tiny(**changes), []
    run.train(3, sampler=sampler, rule=rule)
    assert_array_equal(moves[2][0], moves[1][2][0])
    with pytest.raises(lrbm.LabError, match="pair"):
        run.train(1, sampler=lambda step: None)
    run = lrbm.Run(reopened(run._engine)).train(2, sampler=metropolis).train()
    assert_same_run(run._engine, tiny(**changes).train(5, sampler=metropolis).train()._engine)


def test_training_by_tempering_shows_its_swap_rates_and_other_training_warns_of_a_ladder():
    close, far = (tiny(algorithm="tempering", rungs=3, hottest=hottest).train() for hottest in (1.01, 50))
    assert close.swap_rates.shape == (2,)
    assert (far.swap_rates < close.swap_rates).all()
    with pytest.warns(UserWarning, match="ignores rungs without algorithm='tempering'"):
        assert tiny().change(rungs=4).train(1).swap_rates.size == 0


def test_the_command_draws_what_python_does_and_warns_in_its_own_words(cli, tmp_path):
    run, saved, out = valleys(), tmp_path / "run.npz", tmp_path / "draws.npy"
    run.save(saved)
    flags = "--steps", 20, "--temperature", 1.5, "--seed", 3, "--start", "data", "--sampler", "tempering", "--rungs", 3
    status, text, error = cli("sample", saved, "--draw", *flags, "--hottest", 1.2, "--out", out)
    expected = run.draw(
        64, steps=20, temperature=1.5, seed=3, start="data", sampler="tempering", rungs=3, hottest=1.2, check=False
    )
    assert_array_equal(np.load(out), expected)
    assert (status, text.strip()) == (0, f"Wrote 64 draws to {out}.")
    assert "Warning: after 20 steps" in error
    assert "Warning" not in cli("sample", saved, "--draw", "--steps", 20, "--no-check", "--out", out)[2]
    assert "--temperature needs --draw" in cli.refusal("sample", saved, "--temperature", 2, "--out", out)


def test_the_command_takes_its_start_and_its_known_pixels_from_files(cli, tmp_path):
    saved, start, known, out = (tmp_path / name for name in ("run.npz", "start.npy", "known.npy", "draws.npy"))
    (run := valleys()).save(saved)
    np.save(start, image := np.eye(3, 4))
    np.save(known, mask := np.arange(12).reshape(3, 4) < 6)
    command = "sample", saved, "--draw", "--steps", 5, "--no-check", "--start", start, "--known", known, "--out"
    assert cli(*command, out)[0] == 0
    assert_array_equal(np.load(out), run.draw(64, steps=5, start=image, known=mask, check=False))
    assert (np.load(out)[:, mask] == image[mask]).all()
    assert "would overwrite" in cli.refusal(*command, start)
    assert "noise, data, training or an .npy file" in cli.refusal(*command, out, "--start", "nois")
    assert "absent.npy" in cli.refusal(*command, out, "--start", tmp_path / "absent.npy")
    np.save(known, ["yes"])
    assert "not numbers" in cli.refusal(*command, out)
    for damaged in (b"", start.read_bytes()[:-8]):
        known.write_bytes(damaged)
        assert "not an array of numbers" in cli.refusal(*command, out)
