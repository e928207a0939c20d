"""A callback on `train`, and a learning rule of one's own."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from tiny_runs import KINDS, assert_same_run, tiny_run

import lrbm


def tiny(**changes):
    return lrbm.Run(tiny_run(**changes))


def test_a_callback_sees_every_update_and_changes_nothing_by_looking():
    seen = []
    watched = tiny(**KINDS["stack"]).train(callback=lambda run: seen.append((run.update, run.matrices())))
    assert [update for update, _ in seen] == list(range(1, 13))
    assert_array_equal(seen[2][1]["W"], tiny(**KINDS["stack"]).train(3).matrices()["W"])
    assert_same_run(watched._engine, tiny(**KINDS["stack"]).train()._engine)


def test_true_stops_training_which_can_then_carry_on():
    run = tiny().train(callback=lambda run: np.int64(run.update) == 5)
    assert run.update == 5
    assert_same_run(run.train()._engine, tiny().train()._engine)
    assert lrbm.train("bars-and-stripes", backend="cpu", callback=lambda run: True).update == 1


def test_a_callback_can_change_the_run_and_its_plan():
    assert tiny().train(callback=lambda run: run.change(damping=run.update / 20)).settings["damping"] == 0.6
    assert tiny().train(callback=lambda run: run.change(updates=4)).update == 4
    assert tiny().train(callback=lambda run: run.update == 12 and run.extend(3)).update == 15


@pytest.mark.parametrize("kind", KINDS)
def test_a_rule_that_returns_the_built_in_changes_trains_as_usual(kind):
    found = tiny(**KINDS[kind]).train(3, rule=lambda update: update.changes).matrices()
    for name, expected in tiny(**KINDS[kind]).train(3).matrices().items():
        assert_allclose(found[name], expected, atol=1e-5, err_msg=name)


def plain_gradient(update):
    v, h, fantasy_v, fantasy_h = update.data, update.data_hidden, update.fantasy, update.fantasy_hidden
    return {
        "W": (v.T @ h - fantasy_v.T @ fantasy_h) / len(v),
        "visible_bias": (v - fantasy_v).mean(axis=0),
        "hidden_bias": (h - fantasy_h).mean(axis=0),
    } | ({"L": (h.T @ h - fantasy_h.T @ fantasy_h) / len(v)} if "L" in update.parameters else {})


@pytest.mark.parametrize("model", ["rbm", "lsrbm"])
def test_the_gradient_written_by_hand_is_the_rule_without_centring(model):
    settings = {"model": model, "hidden": 8, "lateral_radius": 3 * (model == "lsrbm"), "momentum": 0.5}
    found = tiny(**settings).train(3, rule=plain_gradient).matrices()
    for name, expected in tiny(**settings, centring=False, lateral_rate=1).train(3).matrices().items():
        assert_allclose(found[name], expected, atol=1e-5, err_msg=name)


def test_a_rule_keeps_the_windows_and_the_symmetry_and_can_freeze():
    run, given = tiny(), []
    before = run.matrices()

    def rule(update):
        given.append((update.number, update.rate, update.parameters["W"]))
        return {"W": 1, "L": np.triu(np.ones_like(before["L"])), "hidden_bias": 0}

    after = run.train(1, rule=rule).matrices()
    assert given[0][:2] == (0, 0.2)
    assert_array_equal(given[0][2], before["W"])
    assert_allclose(after["W"] - before["W"], 0.2 * (before["W"] != 0), atol=1e-6)
    assert_array_equal(after["L"], after["L"].T)
    assert set(np.unique(after["L"])) == {0, np.float32(0.1)}
    assert_array_equal(after["hidden_bias"], before["hidden_bias"])
    assert (after["visible_bias"] != before["visible_bias"]).any()


@pytest.mark.parametrize(
    ("rule", "error", "message"),
    [
        ("adam", lrbm.LabError, "rule must be a function"),
        (lambda update: None, lrbm.LabError, "must return a dict"),
        (lambda update: {"I": 0}, lrbm.LabError, "changes 'I', but this layer has only W, "),
        (lambda update: {"W": update.changes["W"].T}, lrbm.LabError, r"W has shape \(64, 56\), but W has \(56, 64\)"),
        (lambda update: {"W": 1, "L": np.nan}, lrbm.LabError, "L holds values that are not finite"),
        (lambda update: 1 / 0, ZeroDivisionError, "division"),
    ],
)
def test_a_faulty_rule_is_named_and_leaves_no_trace(rule, error, message):
    run = tiny().train(2)
    with pytest.raises(error, match=message):
        run.train(rule=rule)
    assert_same_run(run.train()._engine, tiny().train()._engine)
