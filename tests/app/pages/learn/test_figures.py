"""A lesson's charts and formulas, on the Learn page and in the lecturer's report."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from browser import Server
from charts import drawn, exported, point_at
from figures import HOSTILE
from formulas import expect_katex_fonts
from PIL import Image
from playwright.sync_api import expect

import lrbm

SAMPLES = Path(__file__).parents[3] / "samples"


def predicted(tab, lesson, step):
    tab.open(page="learn", lesson=lesson, step=step)
    tab.page.locator(".choice").first.click()
    tab.page.locator(".question > button").click()
    tab.page.wait_for_selector(".bench[data-state=finished][data-run]")


def test_a_shaded_table_is_exported_like_a_chart(tab):
    predicted(tab, "tiny-rbm", "count-the-states")
    figure = tab.page.locator(".figure[data-kind=table]")
    shown = [float(text.replace("−", "-")) for text in figure.locator("td").all_inner_texts()]
    with exported(tab, figure, "CSV").open(encoding="utf-8-sig") as file:
        assert [float(row["energy"]) for row in csv.DictReader(file)] == pytest.approx(shown, abs=0.05)
    assert "Energy of all 128 states" in exported(tab, figure, "SVG").read_text("utf-8")


def test_a_timed_chart_scrubs_and_plays_on_steady_axes_and_is_exported_whole(tab):
    tab.page.emulate_media(reduced_motion="reduce")
    predicted(tab, "learning", "the-race")
    figure = tab.page.locator(".figure")
    whole = drawn(figure)
    assert whole["legend"] == ["Exact", "CD-1", "CD-k", "PCD-k", "best", "coin flips"]
    plot = figure.locator("lab-chart").evaluate_handle("chart => chart.plot")

    tab.set("Time", 4)
    early = drawn(figure)
    assert [line["ys"] for line in early["lines"]] == [line["ys"][:5] for line in whole["lines"]]
    assert (early["x"], early["y"]) == (whole["x"], whole["y"])
    x = early["lines"][0]["xs"][-1]
    heading, *rows = point_at(figure, x + 100, -4)
    assert (heading, len(rows)) == (f"update: {x}", 6)
    with exported(tab, figure, "CSV").open(encoding="utf-8-sig") as file:
        written = [float(row["log p(v)"]) for row in csv.DictReader(file)]
    assert written == [y for line in whole["lines"] for y in line["ys"]]

    tab.click("▶ Play")
    expect(tab.page.locator(".player output")).to_have_text("update 2,000")
    assert drawn(figure)["lines"] == whole["lines"]
    assert figure.locator("lab-chart").evaluate("(chart, plot) => chart.plot === plot", plot)


def test_a_figure_that_is_no_chart_is_saved_as_a_picture(tab):
    predicted(tab, "tiny-rbm", "count-the-states")
    diagram = tab.download(tab.page.get_by_role("button", name="Save “The machine”").click)
    tab.click("Save “Energy of all 128 states”")
    table = tab.download(tab.page.get_by_role("button", name="The whole card: PNG").click)
    for picture in (diagram, table):
        assert len(np.unique(Image.open(picture).convert("L"))) > 100


def test_formulas_have_their_fonts_under_a_prefix(new_tab):
    with Server("--prefix", "/lab") as server:
        page = new_tab(server.url).open(page="learn", lesson="gibbs").page
        expect(page.locator(".formula .frac-line")).to_have_count(1)
        expect_katex_fonts(page)
        page.goto("about:blank")


@pytest.fixture
def report(new_tab, tmp_path):
    """report() opens the report on the hand-ins in `tmp_path`, with every run unfolded and no network."""

    def opened():
        facts = lrbm.replay_hand_ins(tmp_path / "hand-in.json", tmp_path, lessons=tmp_path / "lessons")
        tab = new_tab(Path(facts["report"]).as_uri(), offline=True)
        tab.page.goto(tab.url)
        for summary in tab.page.locator("summary").all():
            summary.click()
        return tab, facts["students"][0]

    (tmp_path / "lessons").mkdir()
    lesson = (SAMPLES / "lesson-v1.md").read_text("utf-8")
    question = "### Predict\n\nIs it $\\frac{\\beta}{2}$? <b>Mind</b>\n"
    (tmp_path / "lessons" / "lesson-v1.md").write_text(lesson.replace("### Predict\n", question, 1), "utf-8")
    return opened


def test_the_report_draws_every_chart_of_version_1_whole(report, tmp_path):
    old = json.loads(shutil.copy(SAMPLES / "hand-in-charts-v1.json", tmp_path / "hand-in.json").read_bytes())
    stored = [figure for step in old["steps"] for figure in step["first"]["figures"]]
    tab, student = report()
    assert student["replay"] in ("same", "within chance")
    expect(tab.page.locator(".figure figcaption")).to_have_text([f.get("variant", "") + f["title"] for f in stored])
    for figure, card in zip(stored, tab.page.locator(".figure").all(), strict=True):
        if figure["kind"] == "curves":
            assert [line["ys"] for line in drawn(card)["lines"]] == [line["y"] for line in figure["lines"]]
        elif figure["kind"] == "bars":
            assert [bar["top"] for bar in drawn(card)["boxes"]] == [y for each in figure["series"] for y in each["y"]]
        elif figure["kind"] == "scatter":
            assert [int(each["text"]) for each in drawn(card)["symbols"]] == sorted(figure["marks"])
    assert Image.open(exported(tab, tab.page.locator(".figure").first, "PNG")).width > 1000


def test_the_report_sets_formulas_and_survives_a_forged_figure(report, tmp_path):
    document = json.loads((SAMPLES / "hand-in-v1.json").read_bytes()) | {"version": 2}
    line = {
        "kind": "line",
        "x": [1, 2],
        "y": [3, 4],
        "name": HOSTILE,
        "colour": "a); background: url(//example.invalid",
    }
    chart = {"kind": "chart", "title": HOSTILE, "note": HOSTILE, "x": {"label": HOSTILE}, "series": [line]}
    damaged = [
        chart | {"series": [line | {"x": None}]},
        chart | {"x": {"categories": {"length": 10**9}}},
        {"kind": "images", "title": "", "pixels": "", "shape": [10**9, 0, 0], "captions": [], "boxes": []},
        {"kind": "constructor"},
    ]
    document["steps"] = [document["steps"][0] | {"solved": None}]
    document["steps"][0]["first"]["figures"] = [chart, *damaged]
    (tmp_path / "hand-in.json").write_text(json.dumps(document))
    page = report()[0].page
    expect(page.get_by_text("This figure is damaged.")).to_have_count(len(damaged))
    assert drawn(page.locator(".figure"))["lines"][0]["colour"] == "#0072b2"
    # Scrolling closes the hover box, and its event comes only with the next frame.
    page.locator(".figure").evaluate(
        "card => new Promise(done => (card.scrollIntoView(false), requestAnimationFrame(done)))"
    )
    assert point_at(page.locator(".figure"), 2, 4) == [f"{HOSTILE}: 2", f"{HOSTILE} 4"]
    expect(page.locator("main img")).to_have_count(0)

    expect(page.locator("article .frac-line")).to_have_count(1)
    expect(page.locator("article")).to_contain_text("<b>Mind</b>")
    expect_katex_fonts(page)
