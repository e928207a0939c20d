"""Numeric questions and assignments on the Learn page."""

import json
import math
import os

import pytest
from axe_playwright_python.sync_playwright import Axe
from browser import Server, expect
from direct import Direct
from homework import ASSIGNMENT, SECRETS

from lrbm.lessons.homework.assignments import borrowed, with_answers
from lrbm.lessons.homework.handin import HandIn

pytestmark = pytest.mark.usefixtures("nothing_unexpected")
SUM, RARE = {"lesson": "sheet", "step": "the-sum"}, {"lesson": "sheet", "step": "the-rare-image"}
NUMERIC = """# Quiz
## Z
### Predict
What is Z?
```number
answer: z
tolerance: 1%
```
> It adds up to {{z}}.

- [ ] 8
  > That counts the images.

```experiment
name: three-pixels
```
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sheet.md").write_text(ASSIGNMENT)
    (tmp_path / "quiz.md").write_text(NUMERIC)
    return tmp_path


def begun(folder, student="Student 017"):
    direct = Direct(lessons=folder).follow(page="learn", **SUM)
    assert direct.send("page", "begin", student=student)
    direct.finish_work()
    return direct


def still_open(direct):
    return [task["task"] for task in direct.frame()["page"]["homework"]["assignments"][0]["open"]]


def text_of(direct):
    return json.dumps(direct.finish_work()["page"]["step"]["text"])


def handed_in(direct, student="Student 017"):
    direct.downloads.clear()
    assert direct.send("page", "hand_in", student=student)
    return next(iter(direct.downloads.values()))


@pytest.mark.parametrize(
    ("typed", "right", "words"),
    [("19,0", [0], "It adds up to"), ("8", [], "counts the images"), ("25", [], "too high")],
)
def test_a_number_is_locked_in_once_it_can_be_read_and_gets_its_feedback(folder, typed, right, words):
    direct = Direct(lessons=folder).follow(page="learn", lesson="quiz")
    page = direct.shown["page"]
    direct.send("page", "number", lesson="quiz", step="z", text="19,050", is_final=True)
    assert "could mean" in page["number"]["problem"] and page["record"]["answer"] is None
    assert "19.05" not in json.dumps(page["step"])
    direct.send("page", "number", lesson="quiz", step="z", text=typed, is_final=True)
    record = direct.finish_work()["page"]["record"]
    assert record["right"] == right and words in str(record["feedback"]) and "19.05" in str(record["feedback"])
    assert not direct.send("page", "number", lesson="quiz", step="z", text="19", is_final=True)
    assert direct.save().restarted().follow(page="learn", lesson="quiz").shown["page"]["number"]["text"] == typed


def test_nothing_of_the_answers_reaches_the_browser(folder):
    direct = Direct(lessons=folder).follow(page="learn", **SUM)
    assert direct.shown["page"]["step"]["locked"] and not direct.send("page", "run", controls={}, seed=0)
    assert not direct.send("page", "begin", student=" \u200b")
    direct.send("page", "begin", student="Student 017")
    own = with_answers(direct.visitor.page("learn").course.lessons["sheet"], "Student 017")
    assert own.steps[0].drawn["beta"] in text_of(direct) and direct.shown["figure"]["scene"]
    assert still_open(direct) == ["question", "question", "goal", "explanation"]
    direct.send("page", "number", **SUM, text="8", is_final=True)
    direct.send("page", "open", **RARE)
    direct.finish_work()
    seen = []
    for choice in (0, 1):
        assert direct.send("page", "answer", choice=choice)
        seen.append((direct.shown["page"]["record"] | {"answer": None}, direct.shown["page"]["course"]))
    assert seen[0] == seen[1]
    assert not direct.send("page", "solution")
    direct.send("page", "run", controls={"visible_bias": [-9, 9, -9, 9]}, seed=0)
    direct.send("page", "run", controls={"visible_bias": [9, -9, 9, -9]}, seed=0)
    direct.send("page", "explain", text="Biases lower its energy.")
    assert still_open(direct) == []
    file = handed_in(direct).decode()
    direct.send("handout", "make", lesson="sheet")
    assert "What is Z?" in json.dumps(direct.finish_work()["handout"])
    z = f"{8 * math.cosh(float(own.steps[0].drawn['beta'])) ** 2:.6f}"[:5]
    sent = " ".join([*direct.frames, file])
    assert [secret for secret in (*SECRETS[:2], f":{z}", f'"{z}', '"z":') if secret in sent] == []
    assert all(
        step["asked"]["was_right"] is None and not step["asked"]["feedback"] for step in json.loads(file)["steps"]
    )


def test_an_answer_can_be_changed_and_the_page_says_whether_the_download_has_it(folder):
    direct = begun(folder)
    for text, is_open in (("1,250", True), ("12.5", False), ("", True), ("13", False)):
        direct.send("page", "number", **SUM, text=text)
        assert (len(still_open(direct)) == 4) == is_open
    handed_in(direct)
    direct.send("page", "open", **RARE)
    assert direct.finish_work()["page"]["homework"]["isDownloaded"]
    direct.send("page", "number", **SUM, text="14")  # it was still on its way as the page turned
    assert not direct.shown["page"]["homework"]["isDownloaded"]
    assert HandIn.from_bytes(handed_in(direct), "it").record(**SUM).answer == "14"


def test_a_corrected_name_keeps_the_numbers_and_another_student_s_go_to_the_history(folder):
    direct = begun(folder, "Studnet 017")
    other_tab, first = direct.other_tab(page="learn", **SUM), text_of(direct)
    direct.send("page", "number", **SUM, text="12")
    direct.send("page", "begin", student="Student 017", keep_numbers=True)
    assert (text_of(direct), direct.shown["page"]["number"]["text"]) == (first, "12")
    lesson = direct.visitor.page("learn").course.lessons["sheet"]
    assert borrowed(lesson, HandIn.from_bytes(handed_in(direct), "it")) == "Studnet 017"

    direct.send("page", "begin", student="Student 018")
    assert text_of(direct) != first and direct.shown["page"]["number"]["text"] == ""
    assert not other_tab.send("page", "number", **SUM, text="12")
    assert text_of(other_tab) == text_of(direct)
    assert direct.send("history", "undo")
    assert (text_of(direct), direct.shown["page"]["number"]["text"]) == (first, "12")


def test_a_hand_in_brings_its_numbers_to_another_computer(folder):
    at_home = begun(folder, "Studnet 017")
    at_home.send("page", "number", **SUM, text="12")
    in_class = begun(folder)
    in_class.send("page", "open", **RARE)
    in_class.upload("page", "take_up", "a.json", handed_in(at_home))
    in_class.send("page", "open", **SUM)
    assert (text_of(in_class), in_class.shown["page"]["number"]["text"]) == (text_of(at_home), "12")
    assert {step["drawn_for"] for step in json.loads(handed_in(in_class))["steps"]} == {"Studnet 017"}


def test_an_assignment_by_id_needs_one_and_ignores_the_name(folder):
    (folder / "sheet.md").write_text(ASSIGNMENT.replace("assignment: name", "assignment: ID"))
    direct = Direct(lessons=folder).follow(page="learn", **SUM)
    assert not direct.send("page", "begin", student="A") and "student ID" in direct.notices[-1]
    direct.send("page", "begin", student="A", student_id="s017")
    first = text_of(direct)
    direct.send("page", "begin", student="B", student_id="S 017")
    assert text_of(direct) == first
    assert not direct.send("page", "hand_in", student="B")


def test_saved_answers_follow_a_reworded_lesson_or_are_asked_for_again(folder):
    direct = begun(folder)
    direct.send("page", "number", **SUM, text="12")
    (folder / "sheet.md").unlink()
    (path := folder / "first.md").write_text(ASSIGNMENT.replace("## The sum", "## Z").replace("What is Z", "Give Z"))
    direct = direct.save().restarted().follow(page="learn", lesson="first", step="z")
    assert direct.shown["page"]["number"]["text"] == "12"
    path.write_text(ASSIGNMENT.replace("## The sum", "## Z").replace("0.2 to 1.2", "0.3 to 1.3"))
    os.utime(path, (1, 1))
    direct.send("page", "open", lesson="first", step="z")
    assert direct.shown["page"]["record"]["earlier"] == "12" and len(still_open(direct)) == 4
    direct.send("page", "number", lesson="first", step="z", text="15")
    assert direct.shown["page"]["record"]["earlier"] is None and len(still_open(direct)) == 3


def test_numbers_that_break_an_assignment_leave_the_page_working(folder):
    direct = begun(folder)
    beta = direct.visitor.page("learn").place[1].drawn["beta"]
    values = ", ".join("9" if f"{at / 100:g}" == beta else "1" for at in range(20, 121))
    (path := folder / "sheet.md").write_text(ASSIGNMENT.replace("0.2 to 1.2 by 0.01", f"[{values}]"))
    os.utime(path, (1, 1))
    assert not direct.send("page", "open", **SUM) and "with this student's numbers" in direct.notices[-1]
    assert direct.send("page", "open", lesson="quiz") and handed_in(direct)


def test_the_message_about_a_broken_assignment_does_not_quote_its_answer(folder):
    (folder / "sheet.md").write_text(ASSIGNMENT.replace("answer: z", "answer: 2 (2 cosh coupling)^2"))
    (message,) = Direct(lessons=folder).follow(page="learn").shown["page"]["course"]["mistakes"]
    assert message.startswith("sheet.md, line 37:") and "cosh" not in message


def test_a_student_does_an_assignment_and_a_numeric_question_on_a_phone(folder, new_tab):
    with Server("--lessons", folder) as server:
        tab = new_tab(server.url, viewport={"width": 390, "height": 800}).open(page="learn", lesson="sheet")
        page = tab.page
        page.locator(".beginning").get_by_label("Your name").fill("Studnet 017")
        tab.click("Begin")
        (number := page.locator(".numeric input")).fill("1,250")
        expect(page.locator(".read-as")).to_contain_text("could mean 1.250 or 1250")
        number.fill("")
        number.press_sequentially("−12,5")
        page.locator(".onward .next").click()
        for choice in (1, 0):
            page.locator(".choice").nth(choice).click()
        page.locator(".explain textarea").fill("My words.")
        expect(page.locator(".standing")).to_contain_text("3 of 4 answered")
        assert page.locator(".choice[data-verdict=right], .model-answer:visible, .challenge button").count() == 0

        tab.click("Change your name")
        page.locator("dialog[open]").get_by_label("Your name").fill("Student 017")
        tab.click("Correct it, and keep my numbers")
        expect(page.locator(".standing")).to_contain_text("Student 017, with the numbers of “Studnet 017”")
        expect(tab.reload().page.locator(".choice input").first).to_be_checked()
        tab.click("Review and hand in")
        expect(page.locator(".standings li")).to_have_text(["2. The rare image: goal not reached"])
        assert not [
            each for each in Axe().run(page).response["violations"] if each["impact"] in ("serious", "critical")
        ]
        page.locator("dialog[open]").get_by_label("Student ID").fill("017")
        file = json.loads(tab.download(lambda: tab.click("Download")).read_bytes())
        assert [file["student_id"], *(step["answer"] for step in file["steps"])] == ["017", "−12,5", "The image 1100"]

        tab.open(page="learn", lesson="quiz")
        number.fill("19")
        number.press("Enter")
        expect(page.locator(".feedback")).to_contain_text("Right.It is 19.05.")
        expect(number).to_be_disabled()


def test_old_links_follow_what_the_header_says_was_renamed(folder):
    told = '---\nreworded:\n  - {was: sum-quiz, now: quiz}\n  - {was: "The sum?", now: Z}\n---\n'
    (folder / "quiz.md").write_text(told + NUMERIC.replace("## Z", "## First\n## Z"))
    direct = Direct(lessons=folder).follow(page="learn", lesson="sum-quiz", step="the-sum")
    assert (direct.shown["page"]["record"]["of"], direct.notices) == (["quiz", "z"], [])
