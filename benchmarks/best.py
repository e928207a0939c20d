"""The search behind `mnist-best`: likelihoods on a validation split, as a Markdown table.

    python benchmarks/best.py [TRIAL ...] [--backend NAME]

Each trial learns from the first 50,000 training images of MNIST, and is scored on the other 10,000.
The test images take no part. A trial is a list of changes, such as maps=8,radius=6.
"""

import argparse
import multiprocessing
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from lrbm.engine.io.data import Dataset, built_in
from lrbm.engine.jobs import complete
from lrbm.engine.kernels import get_backend
from lrbm.engine.measures.likelihood import Effort, Likelihood, likelihood
from lrbm.engine.measures.subject import Subject
from lrbm.engine.model.layer import Layer
from lrbm.engine.training.presets import settings_for
from lrbm.engine.training.run import TrainingRun

TRAINING_IMAGES = 50_000
EFFORT = Effort(chains=64, temperatures=10_000, terms=0)
START = {"model": "lrbm", "pad": 0, "maps": 4, "radius": 10, "schedule": "linear"}
START |= {"gibbs_steps": 4, "batch_size": 64, "learning_rate": 0.4, "updates": 80_000}
# Weights are averaged over this many snapshots, spread over the last tenth of training.
SNAPSHOTS = 50


def validation_split() -> Dataset:
    images = built_in("mnist").train
    return Dataset("validation", images[:TRAINING_IMAGES], images[TRAINING_IMAGES:])


def averaged(layers: Sequence[Layer]) -> Layer:
    mean = layers[-1].converted(np.copy)
    for name, values in mean.arrays().items():
        values[...] = np.mean([layer.arrays()[name] for layer in layers], axis=0)
    return mean


def train(trial: str, data: Dataset, backend: str) -> tuple[Layer, Layer, float]:
    """The last weights, the averaged ones, and the seconds that training took."""
    changes = dict(pair.split("=") for pair in trial.split(",") if pair)
    settings = settings_for("lrbm", START | changes)
    run, began, snapshots = TrainingRun.start(settings, data, get_backend(backend)), time.perf_counter(), []
    for stop in np.linspace(0.9 * settings.updates, settings.updates, SNAPSHOTS).round():
        run.train(int(stop) - run.update)
        snapshots.append(run.state().layers[0])
    return snapshots[-1], averaged(snapshots), time.perf_counter() - began


def score(layer: Layer) -> Likelihood:
    with threadpool_limits(1):
        return complete(likelihood(Subject((layer,), validation_split()), EFFORT))


def lead_on_training_images(layer: Layer) -> float:
    """By how many nats the model prefers images that it has learned from. log Z cancels, so any estimate serves."""
    split, effort = validation_split(), Effort(chains=2, temperatures=2, terms=0)
    parts = Dataset("seen", split.train, split.train[::5]), split
    seen, unseen = (complete(likelihood(Subject((layer,), part), effort)) for part in parts)
    return seen.log_likelihood + seen.log_z - unseen.log_likelihood - unseen.log_z


def print_row(trial: str, last: Layer, mean: Layer, seconds: float) -> None:
    found = score(last)
    gap = (found.reverse_log_z or found.log_z) - found.log_z
    lead = lead_on_training_images(last)
    cells = f"{seconds:.0f} | {found.parameters:,} | {found.log_likelihood:.2f} | {gap:+.2f}"
    print(f"| {trial or 'none'} | {cells} | {score(mean).log_likelihood:.2f} | {lead:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trials", nargs="*", default=[""], metavar="TRIAL")
    parser.add_argument("--backend", default="auto")
    options, data = parser.parse_args(), validation_split()
    print("| Changes | Seconds | Parameters | Nats | Reverse AIS's log Z | Nats, averaged weights | Lead when seen |")
    print("|---|--:|--:|--:|--:|--:|--:|", flush=True)
    # Scoring is work for the CPU, and goes on while the next trial trains.
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        rows = [pool.submit(print_row, trial, *train(trial, data, options.backend)) for trial in options.trials]
    for row in rows:
        row.result()


if __name__ == "__main__":
    main()
