"""What quick hands do at the projector."""

from hands import at_rest, open_figure
from playwright.sync_api import expect


def test_quick_presses_all_count_one_player_stops_the_other_and_a_term_under_a_root_lights(server, new_tab):
    tab = new_tab(server.url).open(page="learn", lesson="score", step="2")
    tab.click("Projector")
    tab.page.evaluate("""() => {
        for (const key of ["PageDown", "PageDown", "PageUp", "PageDown", "PageDown"])
            document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}))
    }""")
    stage = at_rest(tab)
    assert tab.shown("page")["step"]["name"] == "anneal-the-noise"

    for name in ("Anneal", "Run"):
        stage.get_by_role("button", name=name, exact=True).click()
    assert stage.locator(".plays[aria-pressed=true]").all_text_contents() == ["Run"]

    open_figure(tab, "memories/one-too-many").locator(".katex [data-term=load]").hover()
    expect(stage.locator(".handle")).to_have_class("handle lit")
