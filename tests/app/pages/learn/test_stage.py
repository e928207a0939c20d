"""Hands-on figures on the page: mouse, keyboard and touch."""

from itertools import cycle

from axe_playwright_python.sync_playwright import Axe
from direct import Direct
from hands import ONE_OF_EACH, at_rest, drag, element_of, inputs_of, open_figure, point_in
from playwright.sync_api import expect

PICTURE = """stage => [...stage.querySelectorAll(".marks, .readings, .says")].map((part) => part.innerHTML)
    + [...stage.querySelectorAll("canvas")].map((canvas) => canvas.toDataURL())"""
SERIOUS_FAULTS = """async () => [
    ...(await axe.run(".step", {resultTypes: ["violations"]})).violations
        .filter(({impact}) => ["serious", "critical"].includes(impact)).map(({id, nodes}) => `${id} ${nodes[0].html}`),
    ...[...document.querySelectorAll(".katex-error, .katex [style*='204, 0, 0']")].map((wrong) => wrong.textContent),
]"""


def reading(stage, label):
    return stage.locator(".reading-of", has=stage.page.get_by_text(label, exact=True)).locator("b").inner_text()


def by_mouse(tab, element, about):
    if about["kind"] == "button":
        element.click()
    elif about["kind"] == "handle":
        drag(tab, element, about["at"], [0.3 if share > 0.5 else 0.7 for share in about["at"]])
    else:
        drag(tab, element, *[(0.3, 0.62), (0.45, 0.4), (0.68, 0.3)][: 3 if about["drags"] else 1])


def by_keyboard(tab, element, about):
    if about["kind"] == "handle":
        keys = ["ArrowLeft" if about["at"][0] > 0.5 else "ArrowRight"] if about["step"][0] else []
        keys = 3 * (keys or ["ArrowUp" if about["at"][1] > 0.5 else "ArrowDown"])
    else:
        keys = ["Enter"] if about["kind"] == "button" else ["ArrowLeft", "ArrowUp", "Enter", *4 * ["Shift+ArrowLeft"]]
    for key in keys:
        element.press(key)


def move_control(box, about):
    if about["kind"] == "number":
        slider = box.get_by_role("slider")
        slider.press("Home" if float(slider.input_value()) > sum(about["range"]) / 2 else "End")
    else:
        box.locator("input, [aria-pressed=false]").first.click()


def ways_to_work(tab, stage, way):
    """The figure's first input and first control, or else its first button. test_every_figure.py works all the rest."""
    shown = tab.shown("figure")
    ways = [(way, tab, element_of(stage, about), about) for about in inputs_of(shown["scene"])[:1]]
    for about in shown["about"]["controls"][:1]:
        ways.append((move_control, stage.locator(f".scene-control[data-term={about['name']}]"), about))
    return ways or [(stage.locator(".scene-buttons button:enabled").first.click,)]


def test_every_figure_answers_a_hand_and_axe_finds_nothing_serious(server, new_tab):
    tab = new_tab(server.url, reduced_motion="reduce").open(page="learn")
    tab.page.evaluate(Axe().axe_script)  # once, which takes longer than each run
    faults = []
    for (name, place), way in zip(ONE_OF_EACH.items(), cycle([by_mouse, by_keyboard])):
        stage = open_figure(tab, place)
        stage.locator(".scene-formula .katex [data-term]").first.wait_for()
        faults += [(name, fault) for fault in tab.page.evaluate(SERIOUS_FAULTS)]
        for work, *arguments in ways_to_work(tab, stage, way):
            before = stage.evaluate(PICTURE)
            work(*arguments)
            if at_rest(tab).evaluate(PICTURE) == before:
                faults.append((name, work.__name__, "changes nothing"))
    assert not faults
    assert not tab.page.locator(".notice.error").count()


def test_a_unit_decides_its_terms_light_up_and_the_step_leads_on_to_explore(tab):
    stage = open_figure(tab.open(page="learn"), "gibbs/one-half-step")
    tab.click("Pixel 2")
    assert reading(at_rest(tab), "σ(0 + 1 + 1 − 1)") == "0.73"
    drag(tab, bar := stage.get_by_role("slider", name="Input"), (7 / 12, 0.27), (0.25, 0.9))
    assert reading(stage, "σ(−4 + 1 + 1 − 1)") == "0.05"
    for _ in range(6):
        bar.press("ArrowRight")
    expect(bar).to_have_attribute("aria-valuetext", "0")

    curve, term = stage.locator(".marks [data-term=sigma]"), stage.locator(".katex [data-term=sigma]")
    term.hover()
    expect(curve).to_have_class("lit")
    stage.locator(".marks [data-term=p]").hover(position={"x": 3, "y": 60})
    expect(curve).not_to_have_class("lit")
    expect(tab.page.locator(".katex [data-term=p].lit")).to_have_count(2)  # the figure's formula, and the text's

    (player := stage.get_by_role("button", name="Keep drawing")).click()
    tab.until("figure", "shown.scene.numbers[1].text.endsWith('of 3')")
    player.click()
    expect(player).to_have_attribute("aria-pressed", "false")

    tab.page.get_by_role("radio").first.check()
    tab.click("Lock in and run")
    expect(stage).to_be_hidden()
    tab.click("Hands on")
    expect(bar).to_have_attribute("aria-valuetext", "0")
    tab.click("Open in Explore")
    tab.page.wait_for_url("**preset=bars-and-stripes**")
    tab.page.go_back()
    expect(tab.page.get_by_role("heading", name="One half-step")).to_be_visible()


def test_a_finger_paints_and_drags_without_scrolling_the_page(server, new_tab):
    tab = new_tab(server.url, has_touch=True, is_mobile=True, viewport={"width": 390, "height": 700}).open(page="learn")
    touch = tab.page.context.new_cdp_session(tab.page)

    def swipe(element, *places):
        points = [dict(zip("xy", point_in(element, *place), strict=True)) for place in places]
        scrolled = tab.page.evaluate("scrollY")
        for kind, point in zip(["touchStart", *["touchMove"] * (len(points) - 1)], points, strict=True):
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        at_rest(tab)
        assert tab.page.evaluate("scrollY") == scrolled

    stage = open_figure(tab, "energy/clean-up-a-digit")
    swipe(stage.locator(".surface").first, (0.05, 0.9), (0.05, 0.5), (0.05, 0.1))
    column = stage.locator("canvas").first.evaluate(
        "canvas => [...canvas.getContext('2d').getImageData(1, 3, 1, 22).data]"
    )
    assert set(column[::4]) == {20}  # the red of ink
    stage = open_figure(tab, "tiny-rbm/be-the-learning-rule")
    weight = stage.get_by_role("slider", name="Weight of pixel 1")
    swipe(weight, inputs_of(tab.shown("figure")["scene"])[0]["at"], (0.1, 0.2), (0.1, 0))
    expect(weight).to_have_attribute("aria-valuetext", "4")
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 390


def lab_at(lesson, step):
    lab = Direct(query={"page": "learn", "lesson": lesson, "step": step})
    lab.finish_work()
    return lab, lab.shown["figure"]["about"]["id"]


def test_with_reduced_motion_a_player_leaps_and_shows_only_the_end():
    lab, figure = lab_at("gibbs", "2")
    lab.send("figure", "leap", figure=figure, label="Run the chain")
    steps = set()
    while lab.visitor.page("learn").parts["figure"].work():
        steps.add(lab.frame()["figure"]["scene"]["numbers"][1]["text"])
    assert steps == {"0", "125"}


def test_wrong_commands_are_refused_and_late_ones_ignored():
    lab, figure = lab_at("gibbs", "2")
    scene = lab.shown["figure"]["scene"]
    assert not lab.send("figure", "set", figure=figure, name="temperature", value=0)
    assert not lab.send("figure", "set", figure=figure, name="weights", value=[])
    assert not lab.send("figure", "work", figure=figure, label="One step", points=[["a", {}]])
    assert [text.split()[0] for text in lab.notices] == ["temperature", "This", "A"]
    assert lab.send("figure", "work", figure=figure - 1, label="One step", points=[])
    assert lab.send("figure", "work", figure=figure, label="No longer there", points=[])
    assert lab.shown["figure"]["scene"] == scene


def test_a_step_s_own_model_opens_in_explore_as_its_controls_stand():
    lab = Direct(query={"page": "learn", "lesson": "local", "step": "3"})
    step = lab.visitor.page("learn").place[1]
    lab.visitor.page("learn").parts["figure"].chosen = {"radius": step.setup.controls["radius"][0]}
    assert lab.send("figure", "explore")
    settings = lab.visitor.page("explore").controller.settings[0]
    assert (lab.page, lab.notices) == ("explore", [])
    assert (settings.model, settings.radius) == ("lrbm", step.setup.controls["radius"][0])
