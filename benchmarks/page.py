"""One visitor training the default LSRBM in Chromium, on a warm server. Prints the table of docs/performance.md."""

import statistics
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from browser import Server, Tab, launch

# From a slider's event until the frame that answers it has been drawn.
ANSWER = """async ([label, value]) => {
    const input = [...document.querySelectorAll(".sidebar label")].find((each) => each.textContent === label).control
    const start = performance.now()
    input.value = value
    input.dispatchEvent(new Event("input"))
    while (Number(document.body.dataset.waiting)) await new Promise((resolve) => setTimeout(resolve))
    await new Promise(requestAnimationFrame)
    return performance.now() - start
}"""
MOVES = [("Impact radius r", 5), ("Lateral radius r′", 7), ("Damping α", 0.4)]
MOVES += [("Impact radius r", 6), ("Lateral radius r′", 8), ("Damping α", 0.2)]


def main():
    with Server() as server, sync_playwright() as playwright, launch(playwright) as browser:
        openings = []
        for _ in range(6):  # each with an empty browser cache; the first warms the server
            for context in browser.contexts:
                context.close()
            tab = Tab(browser.new_context(viewport={"width": 1366, "height": 768}), server.url)
            start = time.perf_counter()
            tab.page.goto(server.url, wait_until="commit")
            tab.view("fantasies").locator("canvas").first.wait_for()
            openings.append(time.perf_counter() - start)

        def counts():
            frames = int(tab.page.evaluate("document.body.dataset.frames"))
            return time.perf_counter(), frames, tab.shown("page")["progress"]["update"]

        tab.open(start="new", updates=10**6)
        before = counts()
        time.sleep(10)
        seconds, frames, updates = (after - earlier for after, earlier in zip(counts(), before, strict=True))
        answers = []
        for move in MOVES * 10:
            answers.append(tab.page.evaluate(ANSWER, move))
            time.sleep(0.15)
    print("| Measure | Figure | Target |\n|---|---|---|")
    print(f"| First picture, s, slowest of 5 | {max(openings[1:]):.1f} | ≤ 3 |")
    print(f"| Frames a second | {frames / seconds:.1f} | ≥ 10 |")
    median, high = statistics.median(answers), statistics.quantiles(answers, n=20)[-1]
    print(f"| r, r′ or α answered, ms, median and 95th percentile | {median:.0f}, {high:.0f} | ≤ 150 |")
    print(f"| Updates a second meanwhile | {updates / seconds:.0f} | |")


if __name__ == "__main__":
    main()
