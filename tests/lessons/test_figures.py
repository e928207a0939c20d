"""The lessons' charts, and those that hand-ins of version 1 hold."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lrbm.lessons import figures
from lrbm.lessons.homework.handin import HandIn

SAMPLES = Path(__file__).parents[1] / "samples"
# The same five steps, as the first release wrote them and as version 2 does.
OLD, NEW = ((SAMPLES / name).read_bytes() for name in ("hand-in-charts-v1.json", "hand-in-v2.json"))


def figures_in(contents):
    return [figure for step in json.loads(contents)["steps"] for figure in step["first"]["figures"]]


def opened(contents):
    return HandIn.from_bytes(contents, "sample").to_bytes()


def test_a_hand_in_of_version_2_is_written_back_with_all_that_it_held():
    old, new = json.loads(NEW), json.loads(opened(NEW))
    assert new["student"] == old["student"]
    assert new["steps"] == [step | {"asked": None, "drawn_for": ""} for step in old["steps"]]


def test_each_chart_of_version_1_becomes_what_its_experiment_draws_now():
    assert {figure["kind"] for figure in figures_in(OLD)} == {"bars", "curves", "scatter", "graph", "images"}
    assert figures_in(opened(OLD)) == figures_in(NEW)


def test_the_charts_in_an_autosave_of_version_1_keep_their_values():
    contents = (SAMPLES / "autosave-v1" / "learn" / "progress.json").read_bytes()
    (graph, bars, table), now = figures_in(contents), figures_in(opened(contents))
    assert (now[0], now[2]) == (graph, table)
    assert (now[1]["x"]["categories"], now[1]["series"][0]["y"]) == (bars["labels"], bars["series"][0]["y"])


def test_variants_share_a_chart_whose_guide_reaches_across_it():
    def chart(end):
        lines = figures.line("best", [0, 2], [5, 5], guide=True), figures.line("", [1, end], [2, 3])
        return figures.curves("Title", "", ("x", "y"), *lines, log="x")

    shared = figures.overlaid([("short", chart(10)), ("long", chart(100))])
    assert [(each["name"], each["x"]) for each in shared["series"]] == [
        ("short", [1, 10]),
        ("long", [1, 100]),
        ("best", [1, 100]),
    ]


def places(value, path=()):
    yield path
    for key in value if isinstance(value, dict) else range(len(value))[:2] if isinstance(value, list) else ():
        yield from places(value[key], (*path, key))


JUNK = [None, True, -1, 10**400, 1.7e308, -1.7e308, "", "nan", [], [[]], [[1, 2]], {}, {"": 1}]


@pytest.mark.filterwarnings("error")
@settings(max_examples=300)
@given(st.sampled_from([path for path in places(dict(enumerate(figures_in(OLD)))) if path[1:]]), st.sampled_from(JUNK))
def test_a_damaged_chart_is_converted_or_kept_and_can_be_saved_again(path, junk):
    part = figure = figures_in(OLD)[path[0]]
    for key in path[1:-1]:
        part = part[key]
    part[path[-1]] = junk
    converted = figures.from_version_1(figure)
    assert converted is figure or converted["kind"] == "chart"
    assert json.loads(json.dumps(converted, allow_nan=False)) == converted
