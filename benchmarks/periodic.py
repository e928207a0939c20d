"""What periodic windows cost, as Markdown tables. Exits with 1 if a target is missed.

python benchmarks/periodic.py [--rounds N] [--against PYTHON]

PYTHON is an interpreter in which an earlier version is installed. Models with borders must be no slower than there.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import numpy as np

import lrbm

MOST_A_CONNECTION, MOST_NOISE = 1.3, 1.05
BLOCK = 25  # updates. A run adds a point to its curves once in so many
CASES: dict[str, dict[str, Any]] = {
    "`lrbm`": {"preset": "lrbm"},
    "`lsrbm`": {"preset": "lsrbm"},
    "`classroom`": {"preset": "classroom"},
    "`classroom`, Gibbs inference": {"preset": "classroom", "inference": "gibbs"},
    "`srbm`": {"preset": "srbm"},
    "`crbm`": {"preset": "crbm"},
    "16×16, one map, stride 1, r = 2": {"data": "mnist-16", "preset": "lrbm", "maps": 1, "stride": 1, "radius": 2},
}


@cache
def run_of(case: str, is_periodic: bool) -> lrbm.Run:
    return lrbm.start(**CASES[case], **{"periodic": True} if is_periodic else {}, backend="cpu", updates=10**5).train(1)


def seconds_an_update(case: str, is_periodic: bool = False) -> float:
    run, start = run_of(case, is_periodic), time.process_time()
    run.train(BLOCK)
    return (time.process_time() - start) / BLOCK


def connections(case: str, is_periodic: bool) -> int:
    layer = run_of(case, is_periodic)._engine.layers[0]
    return sum(each.count for each in (layer.windows, layer.visible.neighbours, layer.hidden.neighbours) if each)


def race(first: Callable[[], float], second: Callable[[], float], rounds: int) -> tuple[float, float]:
    """The best time of the first, and the median ratio of the second to it. They take turns, to meet the same noise."""
    seconds = np.array([(first(), second()) for _ in range(rounds)])
    return seconds[:, 0].min(), float(np.median(seconds[:, 1] / seconds[:, 0]))


def periodic(rounds: int) -> bool:
    print("| Model | With borders | Periodic: time | Connections | Time a connection |\n|---|--:|--:|--:|--:|")
    costs = []
    for case in CASES:
        seconds, ratio = race(partial(seconds_an_update, case), partial(seconds_an_update, case, True), rounds)
        costs.append(ratio / (more := connections(case, True) / connections(case, False)))
        print(f"| {case} | {1e3 * seconds:.2f} ms | {ratio:.2f}× | {more:.2f}× | {costs[-1]:.2f}× |", flush=True)
    print(f"\nTarget: at most {MOST_A_CONNECTION}× a connection.\n")
    return max(costs) <= MOST_A_CONNECTION


@contextmanager
def timed_by(python: str) -> Iterator[Callable[[str], float]]:
    """`seconds_an_update` in a process of that interpreter."""
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([python, __file__, "--answer"], **pipes) as process:

        def ask(case: str) -> float:
            assert process.stdin and process.stdout
            print([*CASES].index(case), file=process.stdin)
            return float(process.stdout.readline())

        yield ask


def against(python: str, rounds: int) -> bool:
    print("| Model, with borders | Before | Now ÷ before |\n|---|--:|--:|")
    ratios = []
    with timed_by(python) as before, timed_by(sys.executable) as now:
        for case in CASES:
            seconds, ratio = race(partial(before, case), partial(now, case), rounds)
            ratios.append(ratio)
            print(f"| {case} | {1e3 * seconds:.2f} ms | {ratio:.2f}× |", flush=True)
    print(f"\nTarget: no slower, which allows {MOST_NOISE}× for noise.")
    return max(ratios) <= MOST_NOISE


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21, metavar="N")
    parser.add_argument("--against", metavar="PYTHON", help="time the models with borders there and here instead")
    parser.add_argument("--answer", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.answer:
        for line in sys.stdin:
            print(seconds_an_update([*CASES][int(line)]), flush=True)
    else:
        sys.exit(not (against(options.against, options.rounds) if options.against else periodic(options.rounds)))
