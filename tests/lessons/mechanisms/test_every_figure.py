import json
import re
from pathlib import Path

import pytest
from hands import COURSE, ONE_OF_EACH, STEPS, WITH_FIGURES, Hand, inputs_of

from lrbm.app.pages.explore.tools import TOOLS
from lrbm.app.pages.learn.exploring import explore_link
from lrbm.app.training.links import read_run_link
from lrbm.lessons.mechanisms import MECHANISMS


def test_every_step_opens_on_a_figure_and_every_figure_has_a_step():
    assert [place for place, step in STEPS.items() if not (step.figure or (step.setup and step.setup.before))] == []
    assert {figure.name for figure in WITH_FIGURES.values()} == set(MECHANISMS)


@pytest.mark.parametrize("lesson", COURSE.lessons)
def test_every_lesson_has_a_figure_that_is_worked_in_the_picture_itself(lesson):
    assert any(inputs_of(Hand(place).scene) for place in WITH_FIGURES if place.startswith(f"{lesson}/"))


@pytest.mark.parametrize("place", WITH_FIGURES)
def test_a_scene_is_small_and_each_term_of_its_formula_lights_something(place):
    hand = Hand(place)
    text = json.dumps(hand.scene, allow_nan=False, separators=(",", ":"))
    assert len(text) < 45_000
    assert hand.scene["says"]
    terms = set(re.findall(r"\\term\{(.*?)\}", hand.scene["formula"]))
    partners = {term for terms in re.findall(r'"term":"(.*?)"', text) for term in terms.split()}
    assert terms
    assert terms <= partners | set(hand.setup.controls)


@pytest.mark.parametrize("place", ONE_OF_EACH.values(), ids=ONE_OF_EACH)
def test_each_input_button_and_control_changes_the_scene(place):
    first = Hand(place)
    scene, idle = first.scene, []
    for about in [*inputs_of(scene), *(each for each in scene["buttons"] if each["enabled"])]:
        if about.get("kind") == "button" and about["pressed"]:  # perhaps what is chosen already
            continue
        points = (
            [[0.3 if share > 0.5 else 0.7 for share in about["at"]]]
            if "at" in about
            else [(0.3, 0.62), (0.45, 0.4), (0.68, 0.3)]
        )
        (hand := Hand(place)).work(about["label"], *points)
        idle += [about["label"]] if hand.scene == scene else []
    for name in first.setup.controls:
        declared = first.figure.settings[name]
        values = getattr(declared, "objects", None) or getattr(declared, "bounds", (False, True))
        (hand := Hand(place)).set(**{name: next(each for each in values if each != first.figure.values[name])})
        idle += [name] if hand.scene == scene else []
    assert idle == []


def test_every_step_leads_to_something_in_explore():
    complaints = []
    for place, step in STEPS.items():
        link = explore_link(step, {}, None)
        assert link, place
        assert link.pop("tool", "denoise") in TOOLS
        assert link.pop("start", "new") in ("new", "pretrained")
        link.pop("inhibition", None)
        read_run_link(link, complaints.append, lambda: None)
    assert not complaints


def test_the_manual_lists_every_figure_with_its_settings_and_controls():
    manual = (Path(__file__).parents[3] / "docs" / "experiments.md").read_text("utf-8").partition("## Figures")[2]
    rows = {row.split("`")[1]: row.split("|")[3:5] for row in manual.splitlines() if row.startswith("| `")}
    listed = {name: [set(re.findall(r"\w+", cell)) for cell in cells] for name, cells in rows.items()}
    assert listed == {name: [set(each.settings), set(each.controls)] for name, each in MECHANISMS.items()}
