"""Trains the preset `ising` with three seeds, and holds its draws against the data. Exits with 1 if it misses.

python benchmarks/ising.py [--seeds N N N] [NAME=VALUE ...]      # such as periodic=off
"""

import argparse
import sys
import time
from typing import Any

import numpy as np

import lrbm

DRAWS, STEPS = 4096, 2000
# The most that the median of the seeds may differ from the test part of the data.
TARGETS = {"⟨\\|m\\|⟩": 0.03, "Energy": 0.03, "Correlation, worst distance": 0.03, "The same, across the border": 0.03}


def misses(data: Any, draws: Any) -> list[float]:
    """In the order of `TARGETS`: two shares of the data's value, and two differences."""
    return [
        abs(draws.magnetisation / data.magnetisation - 1),
        abs(draws.energy / data.energy - 1),
        abs(draws.correlation - data.correlation).max(),
        abs(draws.border_correlation - data.border_correlation).max(),
    ]


def as_cells(found: Any) -> str:
    return "{:.1%} | {:.1%} | {:.3f} | {:.3f}".format(*found)


def main(seeds: list[int], changes: dict[str, Any]) -> bool:
    print(f"| Draws differ from the data by | {' | '.join(TARGETS)} | Training |\n|---|" + "--:|" * 5)
    rows = []
    for seed in seeds:
        run, start = lrbm.start(preset="ising", backend="cpu", seed=seed, **changes), time.process_time()
        run.train()
        seconds = time.process_time() - start
        found = lrbm.compare_spins(data=run.data.test, draws=run.draw(DRAWS, steps=STEPS, seed=seed))
        rows.append(misses(**found))
        print(f"| Seed {seed} | {as_cells(rows[-1])} | {seconds:.0f} s |", flush=True)
    median = np.median(rows, axis=0)
    print(f"| Median | {as_cells(median)} | |\n| Target | {as_cells(TARGETS.values())} | |\n\nThe last seed:\n{found}")
    return bool((median <= [*TARGETS.values()]).all())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("changes", nargs="*", metavar="NAME=VALUE", help="settings that differ from the preset's")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2], metavar="N")
    options = parser.parse_args()
    sys.exit(not main(options.seeds, dict(change.partition("=")[::2] for change in options.changes)))
