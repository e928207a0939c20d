"""The live fantasies are not blank: in a pretrained run, while a run trains, and in a model from the picker."""

import pytest
from direct import Direct

from lrbm.app.training.change_log import ChangeLog
from lrbm.app.training.controller import pretrained
from lrbm.engine.jobs import complete
from lrbm.engine.measures.consistency import draw_fantasies
from lrbm.engine.measures.quality import count_blank
from lrbm.engine.measures.subject import Subject
from lrbm.engine.training.presets import PRESETS, settings_for

TINY = {"data": "bars-and-stripes-3", "updates": 50, "batch_size": 16}


def chains(tab):
    return tab.explore.parts["fantasies"].chains


# Spins that all point down are no fault, but one of the Ising model's two modes.
@pytest.mark.parametrize("preset", [n for n in PRESETS if settings_for(n).visible == "binary" and n != "ising"])
def test_at_most_one_of_sixteen_fantasies_of_a_pretrained_run_is_blank(preset):
    tab = Direct().follow(preset=preset)
    state, opening = tab.explore.selection.state, chains(tab).images()
    chains(tab).advance(200, sampled=True)
    looks = opening, chains(tab).images(), complete(draw_fantasies(Subject.of(state), 16))
    assert [len(images) for images in looks] == [16] * 3
    assert max(count_blank(images, state.data) for images in looks) <= 1


def test_the_chains_of_a_young_model_do_not_stay_blank_as_it_trains():
    """With this recipe most chains that are left to themselves are caught in the blank image by update 150."""
    tab = Direct().follow(preset="crbm", pad=2, maps=8, batch_size=32, updates=2000, binarize="sample", start="new")
    run = tab.explore.selection.run
    while run.update < 260:
        chains(tab).advance(4, sampled=True)
        run.train(20)
    assert count_blank(chains(tab).images(), run.data) <= 1


@pytest.mark.parametrize(
    ("algorithm", "chosen", "restarts"),
    [("pcd", None, [1, 2, 4, 8, 16, 32]), ("pcd", "noise", []), ("pcd", "data", []), ("cd", None, [])],
)
def test_the_chains_rejoin_persistent_ones_unless_a_start_was_chosen(algorithm, chosen, restarts):
    tab = Direct().follow(**TINY, algorithm=algorithm)
    if chosen:
        tab.send("fantasies", "restart", origin=chosen)
    run, found = tab.explore.selection.run, []
    while not run.finished:
        chains(tab).advance(2, sampled=True)
        run.train(1)
        found += [run.update] * (chains(tab).steps < 2)
    assert found == restarts
    assert tab.frame()["fantasies"]["origin"] == ("training" if restarts else chosen or "noise")


def test_the_picker_gives_a_model_its_recipe_and_a_link_keeps_its_own_values():
    def recipe():
        settings = tab.shown["page"]["settings"]
        return settings["model"], settings["radius"], settings["learning_rate"]

    tab = Direct().follow(preset="classroom")
    tab.send("page", "set", name="model", value="crbm")
    assert recipe() == ("crbm", 8, 2)
    link = tab.explore.link()
    tab.send("page", "set", name="model", value="lsrbm")
    assert recipe() == ("lsrbm", 4, 0.3)
    tab.follow(**link)
    assert recipe() == ("crbm", 8, 2)
    tab.follow(preset="classroom", model="crbm")
    assert recipe() == ("crbm", 4, 0.3)
    tab.follow(preset="classroom", radius=3).send("page", "set", name="model", value="crbm")
    assert recipe() == ("crbm", 3, 2)  # a value of one's own stays


def test_the_script_of_a_stored_run_does_not_load_a_preset_that_has_changed_since():
    (state,), (log,) = pretrained("crbm").states, pretrained("crbm").logs
    assert "lrbm.load('crbm')" in ChangeLog.read(vars(log)).script(state)
    earlier = vars(log) | {"settings": log.settings | {"stride": 1}}
    assert "lrbm.load('run.npz')" in ChangeLog.read(earlier).script(state)
