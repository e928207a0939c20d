"""The pretrained runs are those of today's presets, and show what the docs say of them."""

import numpy as np
import pytest
from tiny_runs import CPU

import lrbm
from lrbm.engine.io.data import built_in
from lrbm.engine.io.runs import load_run
from lrbm.engine.jobs import complete
from lrbm.engine.measures.orientation import orientations
from lrbm.engine.measures.quality import FANTASIES, count_blank, quality
from lrbm.engine.measures.receptive_fields import browsing_order, filter_pictures
from lrbm.engine.sampling.fantasies import Chains, fantasies
from lrbm.engine.sampling.inference import Inference
from lrbm.engine.training.presets import PRESETS, pretrained_path, settings_for
from lrbm.engine.training.run import TrainingRun


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_ships_its_finished_run(preset):
    state = load_run(pretrained_path(preset))
    assert state.settings.values() == settings_for(preset).values()
    assert (state.data.name, TrainingRun(state, CPU).finished) == (PRESETS[preset].data, True)


def quality_of(preset):
    run = TrainingRun(load_run(pretrained_path(preset)), CPU)
    return quality(complete(fantasies(CPU, run.layers, Inference.of(run.settings), FANTASIES, 0)), run.data)


def test_laterals_and_stacking_make_better_digits_and_keep_their_variety():
    plain, lateral, stack = map(quality_of, ("lrbm", "lsrbm", "stack"))
    assert stack.distance < lateral.distance < plain.distance
    assert min(stack.variety, lateral.variety) >= 6.5
    assert lateral.ink == pytest.approx(lateral.data_ink, rel=0.3)


def test_the_convolutional_filters_are_wider_than_a_pixel():
    (layer,) = load_run(pretrained_path("crbm")).layers
    power = np.square(layer.weights[:, 7, 7]).reshape(len(layer.weights), -1)
    assert (power.max(axis=1) / power.sum(axis=1)).max() < 0.5


@pytest.mark.parametrize("preset", ["photos", "photos-local", "photos-crbm"])
def test_a_model_of_photographs_has_edges_for_filters_and_fantasies_that_are_neither_alike_nor_glaring(preset):
    run = lrbm.load(preset, backend="cpu")
    layers, data = run._engine.state().layers, run._engine.data
    assert np.median(orientations(filter_pictures(layers, browsing_order(layers[0])[:64].tolist()))) >= 0.6
    assert run.sample(16).std(axis=0).mean() > data.pixels.test.std(axis=0).mean() / 255 / 4
    chains = Chains(CPU, layers, Inference(), 16, 0)
    chains.advance(1500, sampled=True)
    assert chains.images().std(axis=(1, 2, 3)).max() < data.test.std(axis=(1, 2, 3)).max()


@pytest.mark.parametrize(
    ("changes", "keeps"), [({"model": "lrbm"}, True), ({"algorithm": "pcd"}, False), ({"above": "8"}, False)]
)
def test_the_weight_decay_of_score_matching_does_not_reach_what_chains_learn(changes, keeps):
    decay = lrbm.start(preset="photos", **changes).settings["weight_decay"]
    assert decay == (settings_for("photos").weight_decay if keeps else 0)


def test_hardly_a_real_digit_counts_as_blank_but_a_speck_or_a_haze_does():
    data = built_in("mnist")
    assert count_blank(data.train[:5000] / 255, data) <= 5
    speck, haze = np.pad(np.ones((4, 4)), 12), np.full((28, 28), 0.4)
    assert count_blank(np.stack([speck, haze, data.train[0] / 255]), data) == 2


@pytest.mark.parametrize(
    ("preset", "changes", "radius", "rate"),
    [
        ("lsrbm", {"model": "crbm"}, 8, 2),
        ("lsrbm", {"model": " CRBM", "radius": "3"}, 3, 2),
        ("lsrbm", {"model": "crbm", "learning_rate": 0.2}, 8, 0.2),
        ("classroom", {"model": "lrbm"}, 4, 0.3),
        ("crbm", {"model": "crbm"}, 8, 1.5),
        ("crbm", {"model": "lrbm"}, 6, 0.2),
    ],
)
def test_a_model_brings_the_values_that_it_needs_unless_they_are_given(preset, changes, radius, rate):
    run = lrbm.start("bars-and-stripes", preset=preset, **changes)
    sweep = lrbm.Sweep({"maps": [1]}, "bars-and-stripes", preset=preset, **changes)
    for settings in (run.settings, sweep._results.plan.base.values()):
        assert (settings["radius"], settings["learning_rate"]) == (radius, rate)
