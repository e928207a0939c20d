"""How much sooner two workers finish a sweep than one, and how good the expected time is.

    python benchmarks/sweeps.py [--updates N]

Both ways are timed whole, with the start of the worker processes. It needs two idle cores for about 90 seconds.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any

from lrbm import Sweep

TARGET = 1.6
GRID = {"radius": [3, 4], "lateral_radius": [3, 5]}


def timed(updates: int, **how: Any) -> tuple[float, list[dict[str, Any]]]:
    sweep = Sweep(GRID, preset="classroom", seeds=2, updates=updates)
    start = time.perf_counter()
    sweep.run(**how)
    return time.perf_counter() - start, [row | {"seconds": None} for row in sweep.runs]


@contextmanager
def cluster_of_two() -> Iterator[str]:
    from distributed import Client, LocalCluster

    here = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with ExitStack() as stack:
        cluster = stack.enter_context(LocalCluster(n_workers=0, protocol="tcp", scheduler_port=0, **here))
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--no-nanny"]
        command += ["--nthreads=1", "--no-dashboard", *(f"--{k.replace('_', '-')}={v}" for k, v in here.items())]
        for _ in range(2):
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
        stack.enter_context(Client(cluster)).wait_for_workers(2, timeout=60)
        yield cluster.scheduler_address


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--updates", type=int, default=8000)
    updates = parser.parse_args().updates
    expected = Sweep(GRID, preset="classroom", seeds=2, updates=updates).expected_seconds(1)  # and compiles
    one, rows = timed(updates, workers=1)
    print(f"{len(rows)} runs of the classroom preset, {updates:,} updates each, on {os.cpu_count()} cores")
    print(f"1 worker        {one:5.1f} s   expected {expected:.1f} s")
    others = {"2 local workers": timed(updates, workers=2)}
    if find_spec("distributed"):
        with cluster_of_two() as address:
            others["2 Dask workers "] = timed(updates, scheduler=address)
    for name, (seconds, own) in others.items():
        print(f"{name} {seconds:5.1f} s   {one / seconds:.2f}× (target {TARGET}×)   same results: {own == rows}")
    return int(any(one / seconds < TARGET or own != rows for seconds, own in others.values()))


if __name__ == "__main__":
    sys.exit(main())
