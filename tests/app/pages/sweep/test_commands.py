"""The Sweep page's forecast, without a browser."""

import itertools
import time

import pytest
from direct import Direct

from lrbm.engine.training.run import TrainingRun

pytestmark = pytest.mark.usefixtures("nothing_unexpected")

SMALL = {"page": "sweep", "data": "bars-and-stripes-3", "vary.radius": "1,2", "seeds": 1, "effort": "none"}


@pytest.mark.parametrize("edits_meanwhile", [False, True])
def test_a_sweep_can_start_before_it_is_timed_and_is_stopped_if_too_long(edits_meanwhile):
    tab = Direct().follow(**SMALL, updates=10**9)
    assert tab.shown["page"]["next"] == {"text": "2 runs: timing…", "action": "Run"}
    assert tab.send("page", "run")
    if edits_meanwhile:
        tab.send("page", "set", name="updates", value=2)
    assert tab.finish_work()["page"]["progress"] is None
    assert "this server's limit is 12 h" in tab.notices[0]


def test_timing_and_running_a_sweep_yield_inside_a_long_update(monkeypatch):
    """On a clock that each phase moves on by a millisecond, an update takes four seconds."""
    phases, step_phase = [], TrainingRun.step_phase
    monkeypatch.setattr(TrainingRun, "step_phase", lambda run, *own: phases.append(run) or step_phase(run, *own))
    tab = Direct().follow(**SMALL, gibbs_steps=1000, iterations=2, updates=1)
    tab.send("page", "run")
    monkeypatch.setattr(time, "monotonic", lambda: len(phases) / 1000)
    done = [0]
    while tab.visitor.page("sweep").work():
        done.append(len(phases))
    assert done[-1] > 8000
    assert max(after - before for before, after in itertools.pairwise(done)) < 30


def test_the_values_at_which_further_axes_are_held_outlive_a_restart():
    tab = Direct().follow(**SMALL, updates=2, **{"vary.maps": "1,2", "vary.gibbs_steps": "1,2"})
    tab.send("page", "run")
    tab.finish_work()
    tab.send("results", "hold", name="gibbs_steps", value="2")
    assert tab.save().restarted(page="sweep").shown["results"]["layout"]["held"]["gibbs_steps"][1] == "2"


def test_a_preset_keeps_only_the_axes_that_its_model_uses():
    tab = Direct().follow(page="sweep")
    tab.send("page", "preset", name="table1-lrbm")
    assert "radius" in dict(tab.shown["page"]["draft"]["axes"])
    tab.send("page", "preset", name="photos")
    for each in (tab, Direct().follow(page="sweep", preset="photos")):
        assert dict(each.shown["page"]["draft"]["axes"]) == {"learning_rate": "0.01,0.02,0.04"}
        assert not each.shown["page"]["next"].get("problem")
