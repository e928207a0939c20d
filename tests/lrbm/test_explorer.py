"""`Explorer`, in Python and in someone's own Panel app."""

import asyncio
import re
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import panel as pn
import pytest
from bokeh.models import GlyphRenderer, Plot
from browser import PATIENCE, expect
from tiny_runs import KINDS, assert_same_run, tiny_run

import lrbm
from lrbm.engine.io.data import Dataset

APP = Path(__file__).parents[1] / "support" / "two_explorers.py"


def tiny(**changes):
    return lrbm.Run(tiny_run(**changes))


def plots_of(explorer):
    return list(pn.panel(explorer).get_root().select({"type": Plot}))


def test_params_and_playing_do_what_a_script_does_and_leave_the_given_run():
    run, seen = tiny().train(4), []
    explorer = lrbm.Explorer(run, damping=0.5)
    explorer.param.watch(lambda event: seen.append(event.new), "updates_done")
    explorer.param.update(radius=2, lateral_radius=0)
    explorer.playing = True
    assert (explorer.playing, seen[-1]) == (False, 12)
    expected = tiny().train(4).change(damping=0.5).change(radius=2, lateral_radius=0).train()
    assert_same_run(explorer.run._engine, expected._engine)
    assert_same_run(run._engine, tiny().train(4)._engine)
    explorer.reset()
    assert (explorer.updates_done, explorer.run.settings["radius"]) == (0, 2)


def test_on_an_event_loop_two_train_in_turns_until_they_are_paused():
    async def watch():
        pair = [lrbm.Explorer(tiny(updates=10**6), playing=True) for _ in range(2)]
        while not all(each.updates_done for each in pair):
            await asyncio.sleep(0.01)
        pair[0].playing = False
        paused, going = (each.run.update for each in pair)
        while pair[1].run.update == going:
            await asyncio.sleep(0.01)
        assert pair[0].run.update == pair[0].updates_done == paused

    asyncio.run(asyncio.wait_for(watch(), PATIENCE / 1000))


def test_params_follow_widgets_and_each_other():
    slider = pn.widgets.IntSlider(start=1, end=4, value=2)
    first = lrbm.Explorer(tiny().train(), radius=slider)
    second = lrbm.Explorer(tiny().train(), radius=first.param.radius)
    for value in (4, 1):
        slider.value = second.lateral_radius = value
        assert first.run.settings["radius"] == second.run.settings["radius"] == value


def test_what_a_model_refuses_or_ignores_is_said_and_the_param_stays_true():
    explorer = lrbm.Explorer(tiny(**KINDS["rbm with momentum"]).train(), views=[])
    with pytest.raises(lrbm.LabError, match="has no laterals"):
        explorer.lateral_radius = 3
    assert explorer.lateral_radius == 0
    with pytest.warns(UserWarning, match="ignores damping"):
        explorer.damping = 0.5
    assert [slider.disabled for slider in pn.panel(explorer).select(pn.widgets.slider.ContinuousSlider)] == [True] * 3
    with pytest.raises(lrbm.LabError, match="no view 'lateral'"):
        lrbm.Explorer(explorer.run, views=["lateral"])
    with pytest.raises(lrbm.LabError, match="needs a Run"):
        lrbm.Explorer("classroom")


def test_a_run_that_diverges_pauses_and_says_so():
    explorer = lrbm.Explorer(tiny(learning_rate=10, weight_decay=1, updates=200), views=[])
    layout = pn.panel(explorer)
    explorer.playing = True
    assert not explorer.playing
    assert any("diverged" in pane.object for pane in layout.select(pn.pane.HTML) if pane.visible)


def test_a_plot_changes_in_place_with_its_axes_and_colours():
    explorer = lrbm.Explorer(tiny().train(), views=["curves", "filters"], controls=False)
    root = pn.panel(explorer).get_root()
    explorer.playing = True  # which adds a mark to the curve
    before = {*root.select({"type": Plot})}
    explorer.playing = True
    (sheet,) = (plot for plot in root.select({"type": Plot}) if plot.aspect_ratio)
    (picture,) = (each for each in sheet.select(GlyphRenderer) if "image" in each.data_source.data)
    filters = np.abs(explorer.run.measure("filters")["images"]).max(axis=(1, 2))
    assert sheet in before
    assert picture.glyph.color_mapper.high == np.sort(filters)[5]
    explorer = lrbm.Explorer(tiny().train(), views=["energy"])
    (plot,) = plots_of(explorer)
    explorer.radius = 1
    energies = np.concatenate([*explorer.run.measure("energy").values()])
    assert (plot.x_range.start, plot.x_range.end) == pytest.approx(
        (energies.min(), energies.max()), abs=0.04 * np.ptp(energies)
    )


def test_an_untrained_stack_in_colour_has_all_its_plots():
    images = np.random.default_rng(0).integers(0, 256, (60, 7, 8, 3), np.uint8)
    data = Dataset("colour", images[:50], images[50:]).whitened()
    run = lrbm.Run(tiny_run(data, visible="gaussian", learning_rate=0.01, above="8", updates=3))
    explorer = lrbm.Explorer(run)
    root = pn.panel(explorer).get_root()
    assert len([*root.select({"type": Plot})]) == 7
    explorer.playing = True
    assert len([*root.select({"type": Plot})]) == 6  # the top layer has no laterals


@pytest.fixture
def own_app():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        host, port = probe.getsockname()
    options = "--address", host, "--port", str(port), "--allow-websocket-origin", f"{host}:{port}"
    command = sys.executable, "-m", "panel", "serve", APP, *options
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8") as server:
        try:
            yield next(line for line in server.stdout if "running at" in line).split()[-1]
        finally:
            server.kill()
        assert not re.search("Traceback|WARNING", log := server.stdout.read()), log


def test_two_on_one_page_answer_their_own_controls_and_their_links(own_app, new_tab):
    page = new_tab(own_app).page
    page.goto(own_app)
    left, right = page.locator(".left"), page.locator(".right")
    expect(right.get_by_role("heading")).to_have_text(["Fantasies", "Does mean field settle? α = 0.20 settles"])
    pictures = [side.locator("canvas").first for side in (left, right)]
    width = pictures[0].bounding_box()["width"]
    assert 600 < width < 683 and pictures[1].bounding_box()["width"] == pytest.approx(width, abs=1)

    before = [picture.screenshot() for picture in pictures]
    left.get_by_role("slider").first.press("ArrowRight")
    expect(page.get_by_text("left: r = 5, update 3000")).to_be_visible()
    expect(left).to_contain_text("It last learned at r = 4")
    left.get_by_role("button", name="Reset").click()
    left.get_by_role("button", name="Play").click()
    expect(page.get_by_text(re.compile(r"left: r = 5, update [1-9]"))).to_be_visible()
    left.get_by_role("button", name="Pause").click()
    expect(left.get_by_role("button", name="Play")).to_be_visible()
    assert [picture.screenshot() == old for picture, old in zip(pictures, before, strict=True)] == [False, True]

    left.get_by_role("slider").last.press("End")
    expect(right.get_by_role("heading").last).to_contain_text("α = 0.95 settles slowly")
    expect(right).to_contain_text("Impact radius r: 2")
