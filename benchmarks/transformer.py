"""RBMTransformer beside scikit-learn's BernoulliRBM on MNIST, on one thread. It fails if the target is missed.

python benchmarks/transformer.py

The target: the best log-likelihood that BernoulliRBM gets in 20 s, in a fiftieth of that time. Both learn from the
same 50,000 images, binarised once. All is chosen on 1,000 further training images, which neither learns from.
Times are CPU time.
"""

import copy
import itertools
import statistics
import sys
import time
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import BernoulliRBM
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from lrbm import RBMTransformer, evaluate, from_matrices, load_data

SECONDS, LOOKS, SPEED_UP = 20, 2, 50
RIVAL_RATES = {10: (0.005, 0.01, 0.02), 64: (0.015, 0.03, 0.06, 0.12)}  # by batch size; 10 is its default
LOCAL = {"model": "lrbm", "pad": 0, "maps": 2, "radius": 4, "batch_size": 32, "schedule": "linear"}
DENSE = {"hidden": 256, "batch_size": 32, "schedule": "linear"}
SPARSE = LOCAL | {"maps": 4, "radius": 6, "sparsity": 0.1, "sparsity_strength": 1}  # for a classifier
MARGIN = 2  # nats by which a choice must win on the validation images, for the estimates' error
LABELLED = 10_000


class Entrant(NamedTuple):
    """A fitted model, and the time that it took."""

    name: str
    model: Any
    seconds: float


def log_likelihood(model: Any, images: np.ndarray, **effort: Any) -> dict[str, Any]:
    run = from_matrices(model, data=train[:512].reshape(-1, 28, 28)) if isinstance(model, BernoulliRBM) else model.run_
    return evaluate(run, images.reshape(-1, 28, 28), part="all", **effort)


def validated(entrant: Entrant) -> float:
    found = log_likelihood(entrant.model, validation[:1000], effort="quick")["log_likelihood"]
    print(f"{entrant.name}: {found:.1f} after {entrant.seconds:.2f} s", file=sys.stderr, flush=True)
    return found


def rivals() -> Iterator[Entrant]:
    """BernoulliRBM at each rate, every few seconds. Its inner update is timed, without the checks of `partial_fit`."""
    for size, rate in ((size, rate) for size, rates in RIVAL_RATES.items() for rate in rates):
        batches, random = (
            itertools.cycle(train[: len(train) // size * size].reshape(-1, size, 784)),
            np.random.RandomState(0),
        )
        model = BernoulliRBM(learning_rate=rate, batch_size=size, n_iter=1, random_state=0).fit(next(batches))
        for look in range(1, LOOKS + 1):
            end = time.process_time() + SECONDS / LOOKS
            while time.process_time() < end:
                model._fit(next(batches), random)
            name = f"BernoulliRBM(learning_rate={rate}, batch_size={size})"
            yield Entrant(name, copy.deepcopy(model), look * SECONDS / LOOKS)


def fitted(**settings: Any) -> Entrant:
    """The whole of `fit` is timed, with its checks of all 50,000 rows."""
    model, start = RBMTransformer(backend="cpu", **settings), time.process_time()
    model.fit(train)
    seconds = time.process_time() - start
    return Entrant(
        f"RBMTransformer({', '.join(f'{name}={value!r}' for name, value in settings.items())})", model, seconds
    )


def quickest(settings: dict[str, Any], rates: tuple[float, ...], lengths: tuple[int, ...], goal: float) -> Entrant:
    """The shortest training that reaches the goal on the validation images, or else the best of the longest."""
    fitted(**settings, updates=2)  # loads the kernels
    for updates in lengths:
        tried = {rate: validated(fitted(**settings, updates=updates, learning_rate=rate)) for rate in rates}
        if max(tried.values()) >= goal + MARGIN:
            break
    again = [fitted(**settings, updates=updates, learning_rate=max(tried, key=tried.get)) for _ in range(3)]
    return again[0]._replace(seconds=statistics.median(each.seconds for each in again))


def accuracy(*steps: Any) -> float:
    pipeline = make_pipeline(*map(FrozenEstimator, steps), LogisticRegression(max_iter=200))
    return pipeline.fit(train[:LABELLED], labels[:LABELLED]).score(test, test_labels)


def reported(entrant: Entrant) -> float:
    """Print its row of the table, and return its test log-likelihood."""
    found = log_likelihood(entrant.model, test, chains=64, temperatures=2000)
    score = f"{found['log_likelihood']:.1f} ± {found['stderr']:.1f}"
    print(f"| `{entrant.name}` | {entrant.seconds:.2f} s | {score} | {accuracy(entrant.model):.1%} |", flush=True)
    return found["log_likelihood"]


def main() -> int:
    goal, rival = max(((validated(each), each) for each in rivals()), key=lambda pair: pair[0])
    local = quickest(LOCAL, (0.8, 1.4), (100, 150, 200, 300, 400), goal)
    print("| Model | Time | Test log-likelihood | Accuracy |\n|---|---|---|---|")
    scores = reported(rival), reported(local)
    reported(quickest(DENSE, (0.2,), (250, 500, 1000, 2000), goal))
    reported(fitted(**SPARSE, updates=3000, learning_rate=0.4))
    print(f"| The pixels alone | | | {accuracy():.1%} |")
    is_met = scores[1] >= scores[0] and local.seconds <= SECONDS / SPEED_UP
    verdict = "met" if is_met else "MISSED"
    print(f"\n1/{SECONDS / local.seconds:.0f} of {SECONDS} s; the target of 1/{SPEED_UP} is {verdict}.")
    return 0 if is_met else 1


mnist = load_data("mnist")
pixels = (np.random.default_rng(0).random((len(mnist), 784), np.float32) < mnist.images.reshape(-1, 784)).astype(
    np.float32
)
train, validation, test = np.split(pixels, [50_000, 60_000])
labels, test_labels = mnist.labels[:50_000], mnist.labels[60_000:]

if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        sys.exit(main())
