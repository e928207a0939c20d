import csv
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from charts import drawn
from direct import Direct
from playwright.sync_api import expect

from lrbm import Sweep, assets
from lrbm.engine.errors import LabError
from lrbm.engine.io.data import load_data
from lrbm.engine.training.presets import settings_for

SHIPPED = assets.FOLDER / "sweeps" / "radii"
TINY = {"page": "sweep", "data": "bars-and-stripes-3", "maps": 2, "updates": 30, "seeds": 1}


def heat(tab):
    tab.settle()
    return [np.nan if value is None else value for value in drawn(tab.view("heat_map"))["figure"]["values"]]


def address(tab):
    return dict(parse_qsl(urlsplit(tab.page.url).query))


def exported(tab, text):
    tab.click("Export")
    with tab.download(lambda: tab.click(text)).open() as file:
        return list(csv.DictReader(file))


def run(tab, action="Run"):
    expect(tab.page.locator(".expected")).to_contain_text("of one core")
    tab.click(action)


def test_the_precomputed_sweep_fills_the_page_and_a_click_retrains_a_cell(tab):
    shipped = Sweep.open(SHIPPED)
    radii, laterals = shipped._results.plan.grid.values()
    assert not shipped.pending
    tab.open(page="sweep")
    expect(tab.view("sweep-fantasies").locator("img")).to_have_count(len(shipped.cells))
    expect(tab.page.get_by_role("button", name="Run", exact=True)).to_be_disabled()
    table = np.reshape([[cell["distance"], cell["variety"]] for cell in shipped.cells], (len(radii), len(laterals), 2))
    assert np.allclose(heat(tab), table[..., 0].T.ravel(), rtol=1e-4)

    tab.click("Variety")
    tab.set("Across", "lateral_radius")
    assert np.allclose(heat(tab), table[..., 1].ravel(), rtol=1e-4)
    assert (address(tab)["measure"], address(tab)["across"]) == ("variety", "lateral_radius")
    assert [float(row["distance"]) for row in exported(tab, "Each run, as CSV")] == [
        r["distance"] for r in shipped.runs
    ]
    first = tab.view("sweep-fantasies").locator("img").first
    before = first.get_attribute("src")
    tab.set("Seed", 1, tab.view("sweep-fantasies"))
    expect(first).not_to_have_attribute("src", before)

    tab.view("sweep-fantasies").locator("img").nth(2 * len(laterals) + 1).click()
    shown = tab.until("page", "shown.settings")
    assert [shown["settings"][name] for name in ("radius", "lateral_radius", "seed")] == [radii[2], laterals[1], 1]
    tab.until("page", "shown.progress.update > 0")
    assert address(tab)["start"] == "new"


def test_a_sweep_is_built_run_and_opened(tab, on_site):
    tab.open(page="sweep")
    tab.set("Data", "uploaded")
    assert "none of your images" in tab.error()
    tab.click("Examples")
    tab.click("Maps × stride")
    assert [name for name, _ in tab.shown("page")["draft"]["axes"]] == ["maps", "stride"]
    tab.click("As in Explore")
    assert tab.shown("page")["draft"]["data"] == "mnist"
    tab.set("Preset", "bars-and-stripes")
    assert [name for name, _ in tab.shown("page")["draft"]["axes"]] == ["learning_rate"]
    tab.set("Setting 1", "maps")
    expect(tab.page.locator(".expected.problem")).to_contain_text("rbm does not use Maps")
    tab.set("Data", "bars-and-stripes-3")
    tab.set("Setting 1", "hidden")
    tab.set("Values 1", "2..3")
    tab.set("Values 1", "2, x")
    assert "not 'x'" in tab.error()
    expect(tab.page.get_by_label("Values 1")).to_have_value("2, 3")
    tab.click("Vary another setting")
    tab.click("Remove setting 2")
    tab.click("Vary another setting")
    tab.set("Values 2", "0.1, 100")
    tab.click("Vary another setting")
    tab.set("Values 3", "1 2")
    tab.set("Seeds a cell", 1)
    tab.set("Likelihood", "standard")
    tab.click("Settings…")
    tab.set("Updates", 30)
    tab.set("Weight decay", 0.9)
    tab.click("Close")
    run(tab)
    expect(tab.page.locator(".expected")).to_have_text("All 8 runs are done.")

    grid = {"hidden": [2, 3], "learning_rate": [0.1, 100], "gibbs_steps": [1, 2]}
    arguments = {"preset": "bars-and-stripes", "seeds": 1, "effort": "standard", "updates": 30, "weight_decay": 0.9}
    wanted = Sweep(grid, "bars-and-stripes-3", **arguments).run(workers=1).cells
    rows = exported(tab, "Each cell's mean and spread, as CSV")
    scores, native = ([float(row["log_likelihood"] or "nan") for row in table] for table in (rows, wanted))
    assert scores == pytest.approx(native, rel=1e-6, nan_ok=True)  # a site rounds otherwise
    tab.click("Likelihood")
    tab.set("At gibbs steps k", 2)
    assert heat(tab)[:2] == pytest.approx([wanted[1]["log_likelihood"], wanted[5]["log_likelihood"]], rel=1e-4)
    expect(tab.view("sweep-fantasies").get_by_text("diverged")).to_have_count(2)

    tab.click("Precomputed")
    expect(tab.page.locator(".heading")).to_contain_text("r × r′ on MNIST")
    tab.click("Yours")
    tab.reload()
    tab.page.get_by_role("button", name="Open hidden units = 3, learning rate = 0.1 in Explore").click()
    shown = tab.until("page", "shown.settings")
    assert (shown["settings"]["hidden"], shown["settings"]["gibbs_steps"]) == (3, 2)
    if on_site:  # the reload ended the worker that held the cell's run, which is trained again
        shown = tab.until("page", "shown.progress.update > 0 && !shown.progress.playing")
    assert (shown["progress"]["update"], shown["progress"]["playing"]) == (30, False)


@pytest.mark.on_site_too
def test_each_cell_gets_a_picture_of_its_fantasies(tab):
    run(tab.open(**TINY, **{"vary.radius": "1,2"}))
    expect(tab.page.locator(".expected")).to_have_text("All 2 runs are done.")
    pictures = tab.view("sweep-fantasies").locator("img")
    expect(pictures).to_have_count(2)
    assert pictures.first.evaluate("async img => (await img.decode(), img.naturalWidth / img.naturalHeight)") == 2


def test_results_stream_in_and_a_cancelled_sweep_resumes(tab):
    tab.open(**TINY, **{"vary.updates": "30,500000", "vary.raduis": "2", "effort": "some"})
    assert "effort must be one of" in tab.error()
    assert "did you mean radius" in tab.error()
    assert address(tab)["vary.updates"] == "30,500000"
    run(tab)
    expect(tab.page.locator(".planner .progress")).to_contain_text("1 of 2 runs")
    first = exported(tab, "Each run, as CSV")
    tab.click("Cancel")
    assert tab.shown("page")["progress"] is None
    assert heat(tab) == pytest.approx([float(first[0]["distance"]), np.nan], nan_ok=True, rel=1e-4)
    run(tab, "Resume")
    expect(tab.page.locator(".planner .progress")).to_contain_text("1 of 2 runs")
    tab.set("Values 1", "30, 40")
    expect(tab.page.locator(".expected")).to_contain_text("1 of 2 runs left")
    run(tab)
    expect(tab.page.locator(".expected")).to_have_text("All 2 runs are done.")
    assert exported(tab, "Each run, as CSV")[0] == first[0]  # to the second, so it was not run again

    with tab.page.expect_file_chooser() as chooser:
        tab.click("Open")
    chooser.value.set_files(Path(__file__).parents[3] / "samples" / "sweep-v1")
    expect(tab.page.locator(".heading h2")).to_have_text("r on bars.npy")
    tab.click("Undo")
    expect(tab.page.locator(".heading h2")).to_contain_text("updates on Bars and stripes")


def test_a_sweep_on_own_images_carries_on_after_a_restart():
    tab, images = Direct(), np.random.default_rng(0).random((20, 3, 3))
    tab.explore.train_new(settings_for("lsrbm", {"updates": 5}), load_data(images))
    page = tab.visitor.go("sweep")
    page.open_link({"vary.radius": "1,2", "seeds": "1", "effort": "none"})
    page.on_copy_explore()
    while page.work():
        pass
    page.on_run()
    while not page._own.results.outcomes:
        page.work()
    tab.save()

    again = tab.restarted().visitor.page("sweep")
    assert again.show()["progress"]["text"] == "1 of 2 runs"
    assert again.link() == page.link()
    while again.work() | page.work():
        pass
    ours, theirs = (own._own.results.runs() for own in (again, page))
    assert (ours[0], ours[1]["distance"]) == (theirs[0], theirs[1]["distance"])
    assert again.show()["next"]["text"] == "All 2 runs are done."


@pytest.mark.parametrize(
    ("query", "message"),
    [({"vary.radius": "1..20", "seeds": "20"}, "limit is 300"), ({"vary.updates": "1000000000"}, "limit is 12 h")],
)
def test_the_server_refuses_a_sweep_beyond_its_limits(query, message):
    page = Direct().visitor.go("sweep")
    page.open_link({"data": "bars-and-stripes", "effort": "none"} | query)
    while page.work():
        pass
    with pytest.raises(LabError, match=message):
        page.on_run()
    with pytest.raises(LabError, match="no built-in data"):
        page.on_data(str(assets.FOLDER / "mnist"))
