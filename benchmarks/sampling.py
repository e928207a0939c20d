"""What tempering buys and what it costs, as Markdown tables. Exits with 1 if it misses the shares of two valleys.

python benchmarks/sampling.py [valleys] [mixing] [training]
"""

import argparse
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import lrbm

CHAINS = 2000


def timed(work: Callable[..., Any], *arguments: Any, **more: Any) -> tuple[Any, float]:
    """The result, and the processor time that it took."""
    start = time.process_time()
    return work(*arguments, **more), time.process_time() - start


def valleys() -> bool:
    """An RBM whose 12 pixels are all off or, four times as often, all on."""
    weights = {"W": np.full((12, 6), 2.0), "visible_bias": np.full(12, np.log(4) / 12 - 6), "hidden_bias": [-12] * 6}
    run = lrbm.from_matrices(weights, (3, 4), backend="cpu")
    states = (np.arange(2**12)[:, None] >> np.arange(12) & 1).reshape(-1, 3, 4)
    p = np.exp(-run.free_energy(states))
    share = p[states.mean(axis=(1, 2)) > 0.5].sum() / p.sum()
    error = np.sqrt(share * (1 - share) / CHAINS)

    def found(**how: Any) -> tuple[float, float]:
        images, seconds = timed(run.draw, CHAINS, check=False, **how)
        return (images.mean(axis=(1, 2)) > 0.5).mean(), seconds

    ladder = {"sampler": "tempering", "rungs": 8, "hottest": 10}
    found(steps=1, **ladder)  # compiles the kernels
    tempered, seconds = found(steps=200, **ladder)
    steps = round(1000 * seconds / found(steps=1000)[1])
    plain, plain_seconds = found(steps=steps)
    print(f"| Of {CHAINS:,} chains from noise | Share that ends all on | Seconds |\n|---|--:|--:|")
    print(f"| Exact, ± the sampling error | {share:.3f} ± {error:.3f} | |")
    print(f"| Tempering, 8 rungs up to 10, 200 steps | {tempered:.3f} | {seconds:.1f} |")
    print(f"| Gibbs, {steps:,} steps | {plain:.3f} | {plain_seconds:.1f} |\n")
    return abs(tempered - share) < 4 * error < abs(plain - share)


def mixing() -> bool:
    print("| Pretrained run | Sampler | τ of the ink | R̂ | Disagreement | Swap rates | Cost |")
    print("|---|---|--:|--:|---|---|--:|")
    for preset in ("bars-and-stripes", "classroom", "lsrbm"):
        run, costs = lrbm.load(preset, backend="cpu"), []
        for sampler in ("gibbs", "tempering"):
            found = run.mixing(sampler=sampler)
            costs.append(timed(run.draw, 128, steps=50, sampler=sampler, check=False)[1])
            rates = "{:.0%}–{:.0%}".format(*np.sort(found["swap_rates"])[[0, -1]]) if found["swap_rates"] else ""
            print(
                f"| `{preset}` | {sampler} | {found['autocorrelation_time']['visible']:.0f} "
                f"| {found['r_hat']['visible']:.2f} | {found['disagreement'] or 'none'} | {rates} "
                f"| {costs[-1] / costs[0]:.0f} |",
                flush=True,
            )
    print()
    return True


def training() -> bool:
    """Few chains and a constant rate, under which PCD's chains fall behind the model."""
    recipe: dict[str, Any] = {"model": "rbm", "hidden": 8, "batch_size": 16, "updates": 10_000, "backend": "cpu"}
    recipe |= {"learning_rate": 0.3, "schedule": "constant", "centring": False}
    print("| Algorithm | Exact log-likelihood, seeds 0 to 2 | Seconds a run |\n|---|---|--:|")
    for name, changes in {
        "PCD-1": {},
        "PCD-30": {"gibbs_steps": 30},
        "Tempering, 5 rungs up to 10": {"algorithm": "tempering", "rungs": 5, "hottest": 10},
    }.items():
        runs = [timed(lrbm.train, "bars-and-stripes-3", seed=seed, **recipe | changes) for seed in range(3)]
        scores = ", ".join(f"{lrbm.evaluate(run)['log_likelihood']:.2f}" for run, _ in runs)
        print(f"| {name} | {scores} | {np.median([seconds for _, seconds in runs]):.1f} |", flush=True)
    return True


if __name__ == "__main__":
    parts = {part.__name__: part for part in (valleys, mixing, training)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    chosen = parser.parse_args().parts or list(parts)
    if unknown := [name for name in chosen if name not in parts]:
        parser.error(f"there is no part {unknown[0]!r}")
    passed = [parts[name]() for name in chosen]
    sys.exit(not all(passed))
