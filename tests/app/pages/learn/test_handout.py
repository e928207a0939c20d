"""Handouts, from the Learn page and from the command line."""

import json
import re

import pytest
from browser import expect
from direct import Direct
from PIL import Image

from lrbm.app.server.voting import _new_vote
from lrbm.engine.errors import LabError
from lrbm.lessons.course import load_course

LESSON = """# Paper

To be printed.

## Coins

With $x^2$, `</script>` and a picture: ![A grey square](square.png)

```experiment
name: three-pixels
claims:
  - plain > 0
```

### Predict

How often?

- [ ] Never
  > SECRET of the wrong answer.
- [x] Often
  > SECRET: it is {{plain}}.

### Explain

Why is it {{plain}}?

> SECRET model answer.
"""
ASSIGNMENT = """---
assignment: name
draw:
  count: 1000 to 9000
---

# Sums

Your own numbers.

## Double

Take <<count>>.

### Question (2 points)

What is twice that?

```number
answer: 2 * <<count>>
tolerance: 0.5
```

> SECRET working.

## Choose

One more.

### Question

Which?

- [ ] This
  > SECRET no.
- [x] That
  > SECRET yes.
"""


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "course").mkdir()
    (folder / "paper.md").write_text(LESSON)
    (folder / "sums.md").write_text(ASSIGNMENT)
    (folder / "course.yaml").write_text("lessons: [paper, sums]\n")
    Image.new("L", (40, 30), 128).save(folder / "square.png")
    return folder


def written(cli, folder, *arguments):
    cli.json("lesson", "handout", "--lessons", folder, "--out", out := folder.parent / "out.html", *arguments)
    return json.loads(re.search(r'id="sheets">(.*?)</script>', out.read_text("utf-8"))[1])


def test_the_lab_and_the_command_make_the_same_sheets_and_only_the_command_has_answers(cli, folder):
    tab = Direct(query={"page": "learn"}, lessons=folder)
    tab.send("handout", "make")
    tab.finish_work()
    shown = tab.shown["handout"]
    sheets = [shown[f"sheet{at}"] for at in range(shown["count"])]
    assert [sheet["title"] for sheet in sheets] == ["Paper", "Coins", "Sums", "Double", "Choose"]
    assert sheets == written(cli, folder)
    assert not re.search('SECRET|"right"|"key"', json.dumps(sheets))
    assert "specimen" in sheets[2]["note"]
    for refused in ({"lesson": "gibbs"}, {"lesson": "sums", "answers": True}):
        assert not tab.send("handout", "make", **refused)

    head, double, choose = written(cli, folder, "Sums", "--answers", "--student", "Student 017")
    count = int(re.search(r"Take (\d+)", json.dumps(double["text"]))[1])
    assert (head["note"], double["key"]["number"]) == ("With the numbers of Student 017.", f"{2 * count} ± 0.5")
    assert double["text"] != sheets[3]["text"]
    assert [choice["right"] for choice in choose["key"]["choices"]] == [False, True]
    with pytest.raises(LabError, match="takes votes"):
        _new_vote(load_course(folder), "sums", "choose")


def test_mistakes_on_the_command_line_are_named(cli, folder):
    command = "lesson", "handout", "--out", folder / "out.html"
    assert "gibbs" in cli.refusal(*command, "gibs")
    assert "for an assignment" in cli.refusal(*command, "1", "--student", "Student 017")
    assert "print that file" in cli.refusal("lesson", "handout", "--out", folder / "out.pdf")
    (folder / "paper.md").write_text(LESSON.replace("three-pixels", "none"))
    assert "paper.md" in cli.refusal(*command, "--lessons", folder)
    assert not (folder / "out.html").exists()


def test_the_file_draws_everything_on_white_with_no_network(cli, folder, new_tab):
    written(cli, folder, "paper", "--answers")
    tab = new_tab((folder.parent / "out.html").as_uri(), color_scheme="dark", offline=True)
    tab.page.goto(tab.url)
    expect(tab.page.locator(".key").nth(1)).to_contain_text(re.compile(r"it is \d"))
    expect(tab.page.locator("li", has_text="✓")).to_contain_text("Often")
    expect(tab.page.get_by_alt_text("A grey square")).to_have_js_property("naturalWidth", 40)
    expect(tab.page.locator(".told .katex")).to_be_visible()
    expect(tab.page.locator(".figure canvas").first).to_be_visible()
    expect(tab.page.locator("html")).to_have_attribute("data-theme", "light")


@pytest.mark.on_site_too
def test_a_lesson_prints_from_its_page_and_the_page_comes_back(tab):
    page = tab.page
    page.emulate_media(color_scheme="dark")
    tab.open(page="learn", lesson="gibbs").click("Print")
    expect(page.get_by_role("button", name="Print")).to_be_enabled()
    page.emulate_media(media="print")
    steps = page.locator(".sheets section:not(.later)")
    expect(steps).to_have_count(3)
    for step in steps.all():
        expect(step.locator(".scene .marks *").first).to_be_attached()
        assert step.locator(".options li").count() == 3
    assert page.locator(":is(button, nav, .step, .key):visible").count() == 0
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
    page.emulate_media(media="screen")
    page.keyboard.press("Escape")
    expect(page.get_by_role("heading", name="One half-step", exact=True)).to_be_visible()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
