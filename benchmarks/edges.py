"""Whether the preset `photos` learns edge detectors from nothing, and how its likelihood compares with a Gaussian's.

python benchmarks/edges.py [orientation] [likelihood] [--photographs PATH]

Beside the built-in patches it learns from scikit-learn's two sample photographs, which the lab does not ship, or from
PATH. It prints Markdown, and exits with 1 if a target is missed.
"""

import argparse
import math
import sys
import time

import numpy as np
from sklearn.datasets import load_sample_images
from threadpoolctl import threadpool_limits

import lrbm
from lrbm.engine.measures.orientation import orientations

LEAST_ORIENTATION, MOST_SECONDS = 0.6, 30
SEEDS = 0, 1, 2
# Trained for the likelihood, and not to remove noise.
BY_CHAINS = {"algorithm": "pcd", "sigma": 0.5, "learning_rate": 0.01}


def median_orientation(run: lrbm.Run) -> float:
    """Of the weights themselves. With the whitening undone they are smoother, and score higher."""
    filters = run.matrices()["W"].T.reshape(-1, 3, *run.data.shape[:2])
    return float(np.median(orientations(np.moveaxis(filters, 1, 3))))


def orientation(others: str | np.ndarray) -> bool:
    lrbm.start(preset="photos", backend="cpu").train(2)  # compiles the kernels
    print("| Photographs | Seed | Median orientation: untrained | trained | CPU seconds |\n|---|--:|--:|--:|--:|")
    holds = True
    for name, data, seed in [*(("Built in", None, seed) for seed in SEEDS), ("Others", others, 0)]:
        began = time.process_time()
        run = lrbm.start(data, preset="photos", seed=seed, backend="cpu")
        before, after = median_orientation(run), median_orientation(run.train())
        seconds = time.process_time() - began
        print(f"| {name} | {seed} | {before:.2f} | {after:.2f} | {seconds:.0f} |", flush=True)
        holds = holds and after >= LEAST_ORIENTATION and seconds <= MOST_SECONDS
    print(f"\n{'yes' if holds else 'NO '}  At least {LEAST_ORIENTATION}, within {MOST_SECONDS} s of one core\n")
    return holds


def normal_log_likelihood(test: np.ndarray, mean: np.ndarray, covariance: np.ndarray) -> float:
    squares = np.einsum("ni,in->n", test - mean, np.linalg.solve(covariance, (test - mean).T))
    return float(-(squares.mean() + np.linalg.slogdet(2 * math.pi * covariance)[1]) / 2)


def likelihood() -> None:
    """Whitening is invertible and keeps each patch's mean, so the covariance has full rank: all are finite."""
    run = lrbm.load("photos", backend="cpu")
    whitened = run._engine.data
    train, test = (part.reshape(len(part), -1).astype(np.float64) for part in (whitened.train, whitened.test))
    mean, covariance, unit = train.mean(axis=0), np.cov(train.T), np.eye(train.shape[1])
    sigma, (powers, components) = run.settings["sigma"], np.linalg.eigh(covariance)
    normals = {
        "Gaussian, full covariance": covariance,
        "Gaussian, independent values": covariance * unit,
        f"Gaussian, no narrower than σ = {sigma:g}": components * powers.clip(sigma**2) @ components.T,
    }
    print(f"| Nats a patch, on {len(test):,} test patches | Whitened | Pixels in 0–1 | Kind |\n|---|--:|--:|---|")

    def row(name: str, nats: float, kind: str) -> None:
        print(f"| {name} | {nats:.1f} | {nats + whitened.whitening.log_determinant:.1f} | {kind} |", flush=True)

    for name, each in normals.items():
        row(name, normal_log_likelihood(test, mean, each), "exact")
    given = ", ".join(f"{name}={value}" for name, value in BY_CHAINS.items())
    for name, each in {"`photos`": run, f"With {given}": lrbm.train(preset="photos", **BY_CHAINS)}.items():
        found = lrbm.evaluate(each)
        assert found["images"] == len(test)
        reverse = found["reverse_log_z"] - found["log_z"]
        row(name, found["log_likelihood"], f"AIS, ± {found['stderr']:.1f}; reverse AIS's log Z {reverse:+.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: both")
    parser.add_argument("--photographs", metavar="PATH", help="a folder or zip of photographs in colour")
    options = parser.parse_args()
    chosen = set(options.parts or ("orientation", "likelihood"))
    if unknown := chosen - {"orientation", "likelihood"}:
        parser.error(f"there is no part {', '.join(sorted(unknown))}")
    with threadpool_limits(1):
        holds = "orientation" not in chosen or orientation(options.photographs or np.array(load_sample_images().images))
        if "likelihood" in chosen:
            likelihood()
    sys.exit(not holds)
