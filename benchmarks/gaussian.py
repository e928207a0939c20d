"""What Gaussian pixels cost beside binary ones, and whether their defaults hold on unprepared photographs.

python benchmarks/gaussian.py [memory] [speed] [defaults]

It prints Markdown, and exits with 1 if a target is missed.
"""

import argparse
import multiprocessing
import resource
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import Any

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

import lrbm
from lrbm import assets
from lrbm.engine.errors import Diverged

MOST_RATIO, MOST_BYTES = 1.3, 10**9
ROUNDS, SECONDS_A_ROUND = 15, 0.03
UPDATES = 1500  # of the usual 4,000: by then the learning rate has fallen to a quarter
# name: (side, colour, settings)
SHAPES: dict[str, tuple[int, bool, dict[str, Any]]] = {
    "Dense, 12×12, 64 units": (12, False, {"model": "rbm", "hidden": 64}),
    "Dense, 12×12 colour, 256 units": (12, True, {"model": "rbm"}),
    "LRBM, 32×32": (32, False, {"model": "lrbm"}),
    "LSRBM, 32×32": (32, False, {"model": "lsrbm"}),
    "CRBM, 32×32": (32, False, {"model": "crbm"}),
    "LRBM, 128×128 colour": (128, True, {"model": "lrbm"}),
}
WAYS: dict[str, dict[str, Any]] = {"Fixed σ": {}, "Learned σ": {"learn_sigma": True}, "Score": {"algorithm": "score"}}
DEFAULTS: list[tuple[int, bool, dict[str, Any]]] = [
    *((12, True, {"model": model}) for model in ("rbm", "lrbm", "lsrbm", "crbm")),
    *((32, False, {"model": model}) for model in ("rbm", "lrbm", "crbm")),
    (12, False, {"model": "rbm", "hidden": 16}),
    (12, False, {"model": "rbm", "hidden": 1024}),
    (12, True, {"model": "lrbm", "learn_sigma": True}),
    (12, True, {"model": "rbm", "learn_sigma": True}),
    (12, True, {"model": "rbm", "algorithm": "cd"}),
    (12, True, {"model": "rbm", "algorithm": "score"}),
    (12, True, {"model": "crbm", "algorithm": "score"}),
]


@cache
def patches(side: int, colour: bool, count: int = 2000) -> lrbm.Data:
    """Squares of the shipped photographs, as they are. They may overlap, since no test part is scored here."""
    random, found = np.random.default_rng(0), []
    files = sorted((assets.FOLDER / "photographs").glob("*.png"))
    for file in files:
        picture = np.asarray(Image.open(file).convert("RGB" if colour else "L"))
        corners = random.integers(np.subtract(picture.shape[:2], side - 1), size=(count // len(files), 2))
        found += [picture[y : y + side, x : x + side] for y, x in corners]
    return lrbm.load_data(np.array(found), colour=colour)


def seconds_of(run: lrbm.Run, updates: int) -> float:
    began = time.process_time()
    run._engine.train(updates)
    return time.process_time() - began


def speed() -> bool:
    """The median, over rounds that take turns, of each way's processor time over the binary model's."""
    print(f"| Batch 64 | Binary, ms | {' | '.join(WAYS)} |\n|---|--:|{'--:|' * len(WAYS)}")
    worst = 0.0
    for name, (side, colour, settings) in SHAPES.items():
        ways = {way: changes for way, changes in WAYS.items() if way != "Score" or settings["model"] != "lsrbm"}
        kinds = {"Binary": {}} | {way: {"visible": "gaussian", **changes} for way, changes in ways.items()}
        data, common = patches(side, colour, 256), {"backend": "cpu", "updates": 10**6, **settings}
        runs = {kind: lrbm.start(data, **common, **changes).train(2) for kind, changes in kinds.items()}
        updates = max(1, round(SECONDS_A_ROUND / seconds_of(runs["Binary"], 2) * 2))
        rounds = [{kind: seconds_of(run, updates) for kind, run in runs.items()} for _ in range(ROUNDS)]
        ratios = {way: statistics.median(each[way] / each["Binary"] for each in rounds) for way in ways}
        binary = 1000 * statistics.median(each["Binary"] for each in rounds) / updates
        cells = " | ".join(f"{ratios[way]:.2f}×" if way in ratios else "" for way in WAYS)
        print(f"| {name} | {binary:.2f} | {cells} |", flush=True)
        worst = max(worst, *ratios.values())
    return verdict(worst <= MOST_RATIO, f"A Gaussian update costs at most {MOST_RATIO}× the binary one: {worst:.2f}×")


def peak_bytes(changes: dict[str, Any]) -> int:
    """Of a whole process that reads 1,000 images and trains on them."""
    lrbm.train(patches(128, True, 1000), model="lrbm", visible="gaussian", updates=30, backend="cpu", **changes)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def memory() -> bool:
    peaks = {}
    for way, changes in WAYS.items():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            peaks[way] = fresh.submit(peak_bytes, changes).result()
    found = ", ".join(f"{way} {peak / 1e6:,.0f} MB" for way, peak in peaks.items())
    return verdict(max(peaks.values()) < MOST_BYTES, f"An LRBM trains on 128×128 colour images in under 1 GB: {found}")


def defaults() -> bool:
    print("| Patches | Settings | Rate | Reconstruction error: first | highest | last |\n|---|---|--:|--:|--:|--:|")
    held = True
    for side, colour, settings in DEFAULTS:
        run = lrbm.start(patches(side, colour), visible="gaussian", backend="cpu", **settings)
        try:
            errors = run.train(UPDATES).curves["reconstruction"]
            last = errors[-8:].mean()
            cells, held = f"{errors[0]:.4f} | {errors.max():.4f} | {last:.4f}", held and last < errors[0]
        except Diverged:
            cells, held = "diverged | |", False
        given = " ".join(f"{name}={value}" for name, value in settings.items())
        print(
            f"| {side}×{side}{' colour' * colour} | {given} | {run.settings['learning_rate']} | {cells} |", flush=True
        )
    return verdict(held, "With the defaults, every run ends with a lower error than it began with")


def verdict(holds: bool, claim: str) -> bool:
    print(f"\n{'yes' if holds else 'NO '}  {claim}\n", flush=True)
    return holds


# Memory goes first, since on Linux a process inherits its parent's peak.
PARTS = {"memory": memory, "speed": speed, "defaults": defaults}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: all three")
    chosen = parser.parse_args().parts or list(PARTS)
    if unknown := set(chosen) - set(PARTS):
        parser.error(f"there is no part {', '.join(sorted(unknown))}")
    with threadpool_limits(1):
        sys.exit(not all([PARTS[part]() for part in PARTS if part in chosen]))  # noqa: C419 (every part runs)
