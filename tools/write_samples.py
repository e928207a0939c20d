"""Write a sample of each format that holds settings or images, in today's version, into tests/samples.

python tools/write_samples.py

A sample stands for the files that people have, so one that exists is never replaced.
"""

import shutil
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

import lrbm
from lrbm.engine.finetuning import storage
from lrbm.engine.io import runs
from lrbm.engine.jobs import complete
from lrbm.engine.sweeps import folder
from lrbm.lessons.course import load_course
from lrbm.lessons.homework import handin
from lrbm.lessons.homework.assignments import READY
from lrbm.lessons.homework.simulation import simulating

SAMPLES = Path(__file__).parents[1] / "tests" / "samples"
SMALL: dict[str, Any] = {"maps": 2, "radius": 2, "periodic": True, "batch_size": 6, "updates": 8}
REAL_VALUED: dict[str, Any] = SMALL | {"model": "lrbm", "visible": "gaussian"}


def patches() -> lrbm.Data:
    """Own images with every kind of preprocessing."""
    pictures = np.random.default_rng(0).integers(0, 256, (10, 6, 7, 3), np.uint8)
    return lrbm.load_data(pictures, labels=["even", "odd"] * 5, colour=True, patches=5, whiten=True)


def by_score() -> lrbm.Run:
    return lrbm.start(patches(), backend="reference", algorithm="score", **REAL_VALUED).train(6)


def by_tempering() -> lrbm.Run:
    """With laterals, a velocity and cut weights."""
    settings = SMALL | {"radius": 3, "lateral_radius": 2, "stride": 1, "momentum": 0.5}
    run = lrbm.start("ising-6-2.5", backend="reference", algorithm="tempering", rungs=3, **settings)
    return run.train(4).change(radius=2).train(2)


def write_checkpoint(path: Path) -> None:
    with path.open("wb") as file:
        runs.write_checkpoint(by_tempering()._engine.state(), file)


def write_sweep(path: Path) -> None:
    fixed = {name: value for name, value in REAL_VALUED.items() if name != "periodic"}
    lrbm.sweep({"periodic": [False, True]}, patches(), out=path, seeds=1, workers=1, **fixed)


def write_hand_in(path: Path) -> None:
    """To the sample of an assignment, with one wrong answer."""
    lesson = load_course(SAMPLES / "assignment-v1.md").lessons["assignment-v1"]
    hand_in = complete(simulating(lesson, "Student 017", "017", wrong=["one-hidden-unit"]))
    hand_in.saved = datetime.now(UTC).isoformat(timespec="seconds")
    path.write_bytes(hand_in.to_bytes())


WRITERS: dict[str, Callable[[Path], object]] = {
    f"run-v{runs.FORMAT.version}.npz": lambda path: by_score().save(path),
    f"run-tempering-v{runs.FORMAT.version}.npz": lambda path: by_tempering().save(path),
    f"checkpoint-v{runs.CHECKPOINT_FORMAT.version}.npz": write_checkpoint,
    f"network-v{storage.FORMAT.version}.npz": lambda path: lrbm.finetune(by_score(), updates=20).save(path),
    f"sweep-v{folder.FORMAT.version}": write_sweep,  # its data.npz is the sample of a saved data set
    "assignment-v1.md": lambda path: shutil.copy(READY, path),
    f"hand-in-v{handin.FORMAT.version}.json": write_hand_in,
}

if __name__ == "__main__":
    for name, write in WRITERS.items():
        if not (SAMPLES / name).exists():
            write(SAMPLES / name)
            print(name)
