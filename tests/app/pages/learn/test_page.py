import json
import shutil
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
import segno
from axe_playwright_python.sync_playwright import Axe
from browser import Server
from playwright.sync_api import expect

import lrbm
from lrbm.lessons.course import BUILT_IN, load_course

COURSE = load_course(BUILT_IN)
SAMPLES = Path(__file__).parents[3] / "samples"
PHONE = {"viewport": {"width": 390, "height": 800}}
TOO_WIDE = "document.documentElement.scrollWidth > innerWidth"


def predict(tab, choice):
    tab.page.locator(".choice").nth(choice).click()
    tab.page.locator(".question > button").click()
    tab.page.wait_for_selector(".step[data-stage=ran]")


def explain(tab, text):
    tab.page.locator(".explain textarea").fill(text)
    tab.click("Compare with an answer")


def number(tab, label):
    return tab.page.locator(".number", has_text=label).locator("b")


def hand_in(tab, name):
    tab.click("Hand in")
    tab.page.get_by_label("Your name").fill(name)
    return tab.download(lambda: tab.click("Download"))


def test_a_student_walks_every_lesson_to_its_end_with_right_and_wrong_answers(tab):
    tab.page.emulate_media(reduced_motion="reduce")
    tab.page.set_viewport_size(PHONE["viewport"])
    page, answers = tab.open(page="learn").page, []
    page.get_by_role("link", name="Start: Energy and probability").click()
    for lesson in COURSE.lessons.values():
        for place, step in enumerate(lesson.steps):
            expect(page.locator(".opening h2")).to_have_text(step.title)
            assert unquote(page.url).endswith(f"lesson={lesson.name}&step={step.name}")
            choices, right = step.question.choices, place % 2 == 0
            choice = next(at for at, each in enumerate(choices) if each.right == right)
            predict(tab, choice)
            answers.append(choices[choice].source)
            feedback = page.locator(".feedback").inner_text()
            assert feedback.startswith("Right." if right else "Not quite.")
            assert all(words.strip() in feedback for words in choices[choice].feedback[0][1:] if isinstance(words, str))
            assert "?" not in page.locator(".measured").all_inner_texts()
            if step.setup:
                page.wait_for_selector(".bench[data-state=finished][data-run] .figure")
                assert page.locator(".figure").count() >= len(step.setup.views)
            if step.explanation:
                explain(tab, "In my own words.")
                expect(page.locator(".model-answer")).to_be_visible()
            expect(page.locator(":is(.math, .formula):not(:has(math)), .katex-error")).to_have_count(0)
            assert not page.evaluate(TOO_WIDE)
            if step is lesson.steps[-1]:
                expect(page.locator(".finished")).to_contain_text(f"predicted {place // 2 + 1} of {place + 1}")
            page.locator(".onward .next.go").click()
    expect(page.get_by_role("heading", name="You have finished the course")).to_be_visible()
    steps = json.loads(hand_in(tab, "Student 1").read_bytes())["steps"]
    assert [step["answer"] for step in steps] == answers
    have_experiments = [bool(step.setup) for lesson in COURSE.lessons.values() for step in lesson.steps]
    assert [bool(step["first"] and step["first"]["figures"]) for step in steps] == have_experiments


@pytest.mark.on_site_too
def test_nothing_is_given_away_before_the_prediction_and_controls_follow_it(tab):
    page = tab.open(page="learn", lesson="energy").page
    expect(page.locator(".figure figcaption")).to_have_text(["Directed", "Undirected"])
    assert "19.05" not in json.dumps(tab.shown("page"))
    expect(page.locator(".bench").get_by_label("Coupling β")).to_be_hidden()
    predict(tab, 0)
    expect(page.locator(".choice input").first).to_be_disabled()
    expect(number(tab, "Sum of the scores")).to_have_text("19.05")
    tab.set("Coupling β", 3)
    expect(number(tab, "Sum of the scores")).to_have_text("8")
    expect(page.locator(".feedback")).to_contain_text("19.05")
    expect(page.locator(".goal")).to_have_text("Goal not reached yet")
    tab.set("Coupling β", 0)
    expect(page.locator(".goal")).to_have_text("✓ Goal reached")

    assert not [each for each in Axe().run(page).response["violations"] if each["impact"] in ("serious", "critical")]

    tab.click("Restart lesson")
    expect(page.locator(".choice input").first).to_be_enabled()
    tab.click("Undo")
    expect(page.locator(".goal")).to_have_text("✓ Goal reached")

    tab.open(page="learn", lesson="2", step="Be the learning rule")
    predict(tab, 0)
    tab.set("Weights v1 h1", 2)
    expect(number(tab, "Z").last).to_have_text(f"{96 + 32 * np.exp(2):.4g}")
    tab.click("Show a solution")
    expect(page.get_by_label("Weights v2 h1")).to_have_value("-3")
    expect(page.locator(".goal")).to_have_text("This is one solution")


def test_a_film_steps_by_hand_and_a_new_seed_draws_anew_on_a_phone(server, new_tab):
    tab = new_tab(server.url, **PHONE).open(page="learn", lesson="gibbs")
    predict(tab, 1)
    cells = tab.page.locator(".table-box tr").last.locator("td")
    expect(cells).to_have_text(["2.0", "", "", ""])
    for _ in range(3):
        tab.click("Forward")
    expect(cells).to_have_text(["2.0", "0.881", "0.579", "1"])
    tops = [tab.page.locator(part).bounding_box()["y"] for part in (".feedback", ".challenge", ".bench", ".onward")]
    assert tops == sorted(tops)
    tab.click("New seed")
    expect(cells.nth(2)).to_have_text("")
    tab.set("Time", 3)
    expect(cells.nth(1)).to_have_text("0.881")
    expect(cells.nth(2)).not_to_have_text("0.579")


def test_the_glossary_the_projector_and_the_join_code(tab):
    page = tab.open(page="learn", lesson="tiny-rbm").page
    term, tip = page.locator(".glossed", has_text="hidden units"), page.get_by_role("tooltip")
    term.hover()
    expect(tip).to_contain_text("A unit that the data does not give")
    page.mouse.move(0, 0)
    expect(tip).to_be_hidden()
    term.focus()
    expect(tip).to_be_visible()
    page.keyboard.press("Escape")
    expect(tip).to_be_hidden()

    size = "parseFloat(getComputedStyle(document.querySelector('.opening p')).fontSize)"
    usual = page.evaluate(size)
    tab.click("Projector")
    assert page.evaluate(size) > 1.2 * usual  # as large as fits beside the figure
    page.keyboard.press("PageDown")
    expect(page.locator(".opening h2")).to_have_text("Be the learning rule")
    tab.click("Join")
    link = f"{tab.url}?page=learn&lesson=2&step=2"
    expect(page.locator(".join a")).to_have_text(link)
    dark = page.locator(".qr").evaluate(
        "code => [...code.getContext('2d').getImageData(0, 0, code.width, code.width).data].map(level => level < 128)"
    )
    assert dark[::4] == [bool(bit) for row in segno.make_qr(link).matrix_iter() for bit in row]


@pytest.mark.short
def test_an_explanation_that_was_only_typed_is_kept_and_back_returns_to_it(tab):
    page = tab.open(page="learn", lesson="classification", step="read-table-2").page
    predict(tab, 1)
    page.locator(".explain textarea").fill("Fewer weights.")
    page.get_by_role("link", name="All lessons").click()
    expect(page.locator(".lesson-card[href$=classification]")).to_contain_text("1 of 4 steps")
    page.go_back()
    expect(page.locator(".model-answer")).to_be_visible()
    page.locator(".explain textarea").fill("Fewer weights, less consistency.")
    assert b"Fewer weights, less consistency." in hand_in(tab, "Student 1").read_bytes()


def test_a_wrong_link_is_named_and_the_rest_loads(tab):
    tab.open(page="learn", lesson="gibbs", step="<b>calm</b>")
    assert "There is no step 'b-calm-b'" in tab.error()
    expect(tab.page.locator(".opening h2")).to_have_text("One half-step")


@pytest.fixture
def own_lessons(tmp_path):
    (folder := tmp_path / "lessons").mkdir()
    markup = "<img src=x onerror=alert(1)> $\\href{javascript:alert(1)}{y}$"
    (folder / "noise.md").write_text(
        (SAMPLES / "lesson-v1.md").read_text("utf-8").replace("Each pixel", markup), "utf-8"
    )
    (folder / "typo.md").write_text("# Typo\n\n## Step\n\n### Predcit")
    return folder


def test_a_lecturer_s_lesson_from_the_link_through_a_restart_to_the_report(own_lessons, tmp_path, new_tab):
    words, arguments = "<b>Because</b> neighbours err.", ("--lessons", own_lessons)
    with Server(*arguments, autosaves=tmp_path / "autosaves") as first:
        tab = new_tab(first.url).open(page="learn")
        page = tab.page
        expect(page.locator(".mistakes")).to_contain_text("typo.md, line 5: There is no section 'predcit'")
        page.get_by_role("link", name="Noise and neighbours").click()
        expect(page.locator(".opening")).to_contain_text("<img src=x onerror=alert(1)>")
        expect(page.locator(".opening math")).to_have_count(2)
        expect(page.locator(".opening img, .opening [href]")).to_have_count(0)
        predict(tab, 1)
        tab.set("Share of pixels flipped", 2)
        explain(tab, words)
        tab.reload()
        expect(page.locator(".explain textarea")).to_have_value(words)
        page.goto("about:blank")
        first.stop()
    with Server(*arguments, autosaves=tmp_path / "autosaves", port=first.port):
        tab.open(page="learn")
        expect(page.locator(".feedback")).to_contain_text("Not quite.")
        expect(page.locator(".knob output")).to_have_text("0.45")
        expect(page.locator(".goal")).to_have_text("✓ Goal reached")
        page.get_by_role("link", name="Next").click()
        tab.click("Run the experiment")
        expect(page.locator(".legend")).to_have_text("greedyGibbs sampling")
        (tmp_path / "class").mkdir()
        file = shutil.copy(hand_in(tab, "Student 1"), tmp_path / "class" / "hand-in.json")
        page.goto("about:blank")

        other = new_tab(first.url).open(page="learn")
        other.upload(lambda: other.click("Open a hand-in"), own_lessons / "typo.md")
        assert "Cannot open typo.md" in other.error()
        other.upload(lambda: other.click("Open a hand-in"), file)
        expect(other.page.locator(".lesson-card.done h3")).to_have_text("Noise and neighbours")
        other.page.goto("about:blank")

    facts = lrbm.replay_hand_ins(tmp_path / "class", tmp_path / "report", lessons=own_lessons)
    assert [(each["right"], each["goals"], each["replay"]) for each in facts["students"]] == [(0, 1, "same")]
    reader = new_tab(Path(facts["report"]).as_uri()).page
    reader.goto(Path(facts["report"]).as_uri())
    expect(reader.locator(".student blockquote")).to_have_text(words)
    reader.locator(".student > summary").click()
    reader.locator(".student article summary").first.click()
    expect(reader.locator(".figure canvas")).to_have_count(2)
