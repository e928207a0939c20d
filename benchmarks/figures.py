"""Drags every hands-on figure in Chromium, on a server and on a site. Prints the table of docs/performance.md.

python benchmarks/figures.py [--moves 40]
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from browser import Server, Tab, launch
from hands import ONE_OF_EACH, at_rest, element_of, inputs_of, open_figure, point_in
from static_site import TOLD_OF_CLEARING, SiteServer, built_site

# From the mouse's event until its command is answered, the work that it began is done, and the next frame is painted.
STOPWATCH = """
addEventListener("pointermove", ({buttons, timeStamp}) => {
    if (buttons) window.answer = (async () => {
        const stage = document.querySelector(".stage")
        const isBusy = () => Number(document.body.dataset.waiting) || stage.dataset.state !== "ready"
        do await new Promise((resolve) => setTimeout(resolve)); while (isBusy())
        await new Promise(requestAnimationFrame)
        await new Promise((resolve) => setTimeout(resolve))
        return performance.now() - timeStamp
    })()
}, true)
"""


def drag_times(tab: Tab, points: list[tuple[float, float]]) -> list[float]:
    """Milliseconds for each move of one drag."""
    mouse, times = tab.page.mouse, []
    mouse.move(*points[0])
    mouse.down()
    at_rest(tab)
    for point in points[1:]:
        mouse.move(*point)
        times.append(tab.page.evaluate("window.answer"))
    mouse.up()
    return times


def figure_times(tab: Tab, place: str, moves: int) -> dict[str, list[float]]:
    """For each thing in the figure that is dragged."""
    stage, times = open_figure(tab, place), {}
    turns = np.linspace(0, 4 * np.pi, moves)
    loops = np.column_stack([0.5 + 0.4 * np.sin(turns), 0.5 + 0.4 * np.sin(1.5 * turns)]).tolist()
    for label in [each["label"] for each in inputs_of(tab.shown("figure")["scene"])]:
        about = next((each for each in inputs_of(tab.shown("figure")["scene"]) if each["label"] == label), None)
        if about and (about["kind"] == "handle" or about.get("drags")):
            element = element_of(stage, about)
            places = [np.clip(about.get("at", loops[0]), 0, 1).tolist(), *loops]
            times[label] = drag_times(tab, [point_in(element, *each) for each in places])
    for at, slider in enumerate(stage.locator("input[type=range]").all()):
        box, stops = slider.bounding_box(), 0.5 + 0.5 * np.sin(turns * 2)
        points = [(box["x"] + share * box["width"], box["y"] + box["height"] / 2) for share in [0.3, *stops.tolist()]]
        times[f"slider {at + 1}"] = drag_times(tab, points)
    return times


def measured(url: str, moves: int) -> dict[str, list[float]]:
    with sync_playwright() as playwright, launch(playwright) as browser:
        context = browser.new_context(viewport={"width": 1280, "height": 720})
        context.add_init_script(f"{TOLD_OF_CLEARING};{STOPWATCH}")
        tab = Tab(context, url).open(page="learn")
        times = {
            f"{name}: {label}": each
            for name, place in ONE_OF_EACH.items()
            for label, each in figure_times(tab, place, moves).items()
        }
    assert not tab.faults, tab.faults
    return times


def high(times: list[float]) -> float:
    return float(np.percentile(times, 95))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=40, help="of each drag")
    moves = parser.parse_args().moves
    with Server() as server:
        results = {"Server": measured(server.url, moves)}
    with tempfile.TemporaryDirectory() as scratch, SiteServer(built_site(Path(scratch))) as site:
        results["Site"] = measured(site.url, moves)
    print(
        "| Where | Drags | Median, ms | 95th percentile, ms | The slowest drags, with theirs |\n|---|---|---|---|---|"
    )
    for where, times in results.items():
        every = [time for each in times.values() for time in each]
        slowest = sorted(times, key=lambda name: -high(times[name]))[:3]
        names = "; ".join(f"{name}, {high(times[name]):.0f}" for name in slowest)
        print(f"| {where} | {len(times)} | {statistics.median(every):.0f} | {high(every):.0f} | {names} |")


if __name__ == "__main__":
    main()
