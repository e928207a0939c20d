import pytest
from playwright.sync_api import expect

import lrbm

TITLE = "The Ising model"


@pytest.mark.on_site_too
def test_the_tool_leads_from_digits_to_spins_and_shows_the_figures_of_python(tab, on_site):
    dialog = tab.open(preset="classroom").tool(TITLE)
    expect(dialog.get_by_role("button", name="Compare draws with data")).to_be_hidden()
    tab.click("Open the Ising preset", dialog)
    table, run = tab.until("ising", "shown.found")["found"]["table"], lrbm.load("ising")
    rows = [" ".join(line.split()) for line in repr(lrbm.compare_spins(data=run.data.test)).splitlines()[1:]]
    assert [" ".join(row[:2]) for row in table] == rows
    if not on_site:  # whose kernels round differently
        drawn = lrbm.compare_spins(draws=run.draw(1024, check=False))["draws"]
        expect(dialog.get_by_role("row", name="Magnetisation")).to_contain_text(f"{drawn.magnetisation:.3f}")
    expect(tab.view("ising-draws").locator("canvas")).to_have_count(8)
    legend = tab.view("ising-correlation").locator(".legend span")
    expect(legend).to_have_text(["data", "data, border", "draws", "draws, border"])
    expect(dialog.locator(".warning")).to_be_hidden()

    tab.set("Side", 500, dialog)
    tab.click("Train on this lattice", dialog)
    assert "side must be a whole number from 3 to 128" in tab.error()
    tab.set("Side", 6, dialog)
    tab.set("Temperature", "3.50", dialog)
    tab.click("Train on this lattice", dialog)
    expect(dialog).to_be_hidden()
    expect(tab.page.locator(".sources option:checked").last).to_have_text("Ising spins, 6×6, T = 3.5")
    tab.page.wait_for_url("**data=ising-6-3.5*")


def test_a_link_names_any_lattice_on_each_page(tab):
    for page in "sweep", "compare", "explore":
        tab.open(page=page, data="ising-5-2", updates=1)
        data = tab.page.get_by_label("Data", exact=True).locator("option:checked")
        expect(data).to_have_text("Ising spins, 5×5, T = 2")
    tab.open(data="ising-5-0")
    assert "temperature must be a number from 0.1 to 100" in tab.error()
