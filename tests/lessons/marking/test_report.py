"""The report, in a browser."""

from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def test_a_lecturer_finds_a_student_and_reads_the_explanations_on_a_phone(desk, new_tab):
    markup = "<img src=x onerror=alert(1)> $x$ " + "long" * 50
    desk.reword("Why do they become common?", "Why does $\\beta$ make them common?")
    files = {f"Student {name}_{name}_assignsubmission_file_x": desk.hand_in(f"Student {name}") for name in "12"}
    desk.put(files | {"Student 3_3_assignsubmission_file_x": desk.hand_in("Student 1", explanation=markup)})
    tab = new_tab(Path(desk.mark()["report"]).as_uri(), offline=True, viewport={"width": 390, "height": 800})
    (page := tab.page).goto(tab.url)

    page.locator(".question > summary").click()
    expect(page.locator(".question blockquote")).to_have_text(["In my words.", "In my words.", markup])
    expect(page.locator(".question .katex")).to_have_count(1)

    page.get_by_label("Find a name").fill("NUMBERS")
    expect(page.locator("#grade-table a:visible")).to_have_text(["Student 3"])
    page.locator("#grade-table a:visible").click()
    expect(page.locator("#student-3 .caution").first).to_be_in_viewport()
    page.locator("#student-3 [data-figures] summary").first.click()
    expect(page.locator("#student-3 .figure")).to_be_visible()

    assert page.evaluate("document.documentElement.scrollWidth") == 390
    violations = Axe().run(page).response["violations"]
    assert not [each["id"] for each in violations if each["impact"] in ("serious", "critical")]
