"""Explore with Gaussian pixels."""

import re

import pytest
from direct import Direct
from playwright.sync_api import expect

from lrbm.app.training.links import run_link
from lrbm.engine.io.data import built_in
from lrbm.engine.training.presets import PRESETS, settings_for


@pytest.mark.parametrize(
    ("link", "data", "preset", "visible"),
    [
        ({"preset": "classroom"}, "patches-8", "photos", "gaussian"),
        ({"preset": "classroom", "visible": "gaussian"}, "patches-8", "classroom", "gaussian"),
        ({"preset": "photos"}, "patches-16", "photos", "gaussian"),
        ({"preset": "photos"}, "bars-and-stripes", "lsrbm", "binary"),
    ],
)
def test_a_change_between_ink_and_photographs_brings_settings_that_suit(link, data, preset, visible):
    page = Direct().follow(**link).explore
    page.on_data(data)
    assert (page.controller.data.name, page.controller.preset) == (data, preset)
    assert page.selection.settings.visible == visible


@pytest.mark.parametrize(
    ("preset", "changes"),
    [
        ("photos", {"algorithm": "pcd"}),
        ("photos-local", {"algorithm": "pcd", "model": "lsrbm", "lateral_radius": 2}),
        ("photos-local", {"model": "lsrbm", "lateral_radius": 0}),
        ("classroom", {"model": "lrbm", "algorithm": "score", "visible": "gaussian"}),
    ],
    ids=str,
)
def test_a_link_opens_settings_that_are_valid_only_together(preset, changes):
    settings = settings_for(preset, changes)
    link = run_link(preset, settings, built_in(PRESETS[preset].data))
    assert Direct().follow(**link).explore.selection.settings == settings


def test_under_score_matching_the_chains_do_not_stay_where_the_young_model_caught_them():
    page = Direct().follow(preset="photos", start="new").explore
    view, run = page.parts["fantasies"], page.selection.run
    for updates in 1, 4:
        run.train(updates)
        view.chains.advance(30, sampled=True)
    assert view.chains.steps == 30


def test_slow_motion_shows_a_filter_s_change_in_colour():
    tab = Direct().follow(preset="photos", start="new")
    for _ in range(5):
        tab.send("page", "step", size="phase")
    images = tab.explore.parts["phases"].draw()["change"]["images"]
    assert (images["colour"], images["count"], images["width"]) == (True, 3, 8)


@pytest.mark.on_site_too
def test_the_photograph_presets_open_in_colour_and_train(tab):
    tab.open(preset="photos-crbm")
    tab.until("filters", "shown.filters.images.colour")
    expect(tab.view("fantasies")).to_contain_text("Made-up means")
    tab.click("All filters")
    expect(tab.page.get_by_role("dialog")).to_contain_text(re.compile(r"Median orientation 0\.[6-9]"))
    tab.open(preset="photos", hidden=16, updates=40).until("page", "shown.progress.finished")
    assert tab.until("fantasies", "shown.images.width === 8")["images"]["colour"]
