"""Explore's draws: true states that follow the model, the temperature and the sampler as they change."""

import numpy as np
import pytest
from direct import Direct
from playwright.sync_api import expect

from lrbm.app.views import draws

pytestmark = pytest.mark.usefixtures("nothing_unexpected")


def drawing(**query):
    tab = Direct().follow(**query)
    tab.send("fantasies", "kind", kind="draws")
    return tab


def after(tab, steps):
    chains = tab.explore.parts["fantasies"].chains
    for _ in range(steps):
        chains.advance()
    return chains.images()


def test_draws_are_states_that_heat_turns_to_noise_and_the_fantasies_stay_as_they_were():
    tab = drawing(preset="classroom")
    digits = after(tab, 5)
    assert set(digits.ravel()) == {0, 1}
    assert 0.05 < digits.mean() < 0.25
    tab.send("fantasies", "temperature", temperature=100)
    assert 0.45 < after(tab, 5).mean() < 0.55
    assert not tab.send("fantasies", "temperature", temperature=0)
    tab.send("fantasies", "kind", kind="fantasies")
    assert (tab.shown["fantasies"]["draws"], tab.shown["fantasies"]["origin"]) == (None, "training")
    assert 0.05 < tab.explore.parts["fantasies"].chains.images().mean() < 0.25


def test_tempered_draws_carry_on_through_changes_of_the_model():
    tab = drawing(data="bars-and-stripes-3", updates=4, batch_size=16, above="8")
    tab.send("fantasies", "sampler", sampler="tempering")
    changes = [
        lambda: tab.train_to(2),
        lambda: tab.send("page", "set", name="radius", value=1),
        lambda: tab.send("page", "set", name="lateral_radius", value=0),
        lambda: tab.send("focus", "inhibition", strength=1),
        lambda: tab.send("fantasies", "hottest", hottest=1),
        lambda: tab.train_to(6),
        lambda: tab.send("fantasies", "restart", origin="data"),
        lambda: tab.send("focus", "depth", depth=1),
        lambda: tab.send("page", "reset"),
    ]
    for change in changes:
        assert change()
        assert after(tab, 2).shape == (16, 3, 3)
        rates = tab.frame()["fantasies"]["draws"]["swap_rates"]
        assert len(rates) == draws.RUNGS - 1
    np.testing.assert_array_equal(rates, 1)  # rungs of one temperature always swap


def test_a_model_too_large_to_temper_says_so(monkeypatch):
    monkeypatch.setattr(draws, "_MOST_TEMPERED_UNITS", 100)
    tab = drawing(preset="classroom")
    assert not tab.send("fantasies", "sampler", sampler="tempering")
    assert "too large to temper" in tab.notices[-1]


@pytest.mark.on_site_too
def test_the_page_says_which_pictures_are_which_and_shows_the_swap_rates(tab):
    query = {"data": "bars-and-stripes-3", "batch_size": 16, "updates": 30, "algorithm": "tempering", "rungs": 4}
    view = tab.open(**query).view("fantasies")
    expect(view).to_contain_text("Made-up probabilities, not draws")
    tab.click("Draws", view)
    expect(view.get_by_role("heading")).to_have_text("Draws")
    expect(view).to_contain_text("True samples of p(v)")
    tab.set("Temperature", 1.5, view)
    tab.click("Tempering", view)
    expect(view).to_contain_text("True samples at T = 1.5")
    expect(view.get_by_role("img", name="Swap rates").locator("i")).to_have_count(draws.RUNGS - 1)
    assert tab.page.evaluate("document.documentElement.scrollHeight") == 768
    tab.click("Swaps")
    tab.until("curves", "shown.charts[0].series[0]?.y.length === 3")
    tab.click("Fantasies", view)
    expect(view.get_by_label("Temperature", exact=True)).to_be_hidden()
