"""Score a run, or dense weights from any tool, by the log-likelihood of the test images.

The result is exact where one side of the model is small, and else comes from annealed importance
sampling (AIS). With hidden laterals, or in a stack, it is a lower bound.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from lrbm.engine.measures.subject import SEED

from ..._data import reading_like
from ..._evaluation import PARTS, evaluate, held_out_remark, opened
from ..data_flags import add_data_flags, given_data
from ..options import Report, add_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model",
        metavar="RUN|DENSE.npz",
        help="a saved run, a preset's name, or an .npz with W, visible_bias, hidden_bias and perhaps L",
    )
    parser.add_argument("--data", metavar="NAME|PATH", help="default: the run's own; mnist for dense weights")
    parser.add_argument(
        "--part", choices=PARTS, default="test", help="all suits a file that was held out whole (default: test)"
    )
    parser.add_argument("--binarize", choices=("sample", "threshold", "none"), default="sample", help="default: sample")
    parser.add_argument(
        "--effort", choices=("quick", "adaptive", "standard", "thorough"), default="standard", help="default: standard"
    )
    parser.add_argument("--chains", type=int, metavar="N", help="use AIS, with this many chains")
    parser.add_argument("--temperatures", type=int, metavar="N", help="use AIS, with this many temperatures")
    parser.add_argument("--depth", type=int, metavar="N", help="score only the first N layers of a stack")
    parser.add_argument("--fantasies", action="store_true", help="add the distance, variety and ink of 256 fantasies")
    parser.add_argument("--mean-field", action="store_true", help="add a comparison of mean field with Gibbs sampling")
    parser.add_argument("--seed", type=int, default=SEED, metavar="N", help=f"of the measuring (default: {SEED})")
    parser.add_argument("--threads", type=int, default=1, metavar="N", help="any number gives the same result")
    add_data_flags(parser)
    add_json(parser)


def run(options: Namespace) -> Report:
    names = "binarize", "effort", "chains", "temperatures", "depth", "fantasies", "mean_field", "seed", "threads"
    model, learned = opened(options.model)
    data = given_data(options, **reading_like(learned))
    facts = evaluate(model, data, part=options.part, progress=True, **{n: getattr(options, n) for n in names})
    lines = [*_lines(facts, options.part), *held_out_remark(data, options.part, "--part all")]
    return Report("\n".join(lines), facts)


def _lines(facts: dict[str, Any], part: str) -> Iterator[str]:
    images = f"{facts['images']:,} {'test images' if part == 'test' else 'images'}"
    error = f" ± {facts['stderr']:.2f}" if facts["stderr"] else ""
    yield (
        f"Log-likelihood  {facts['log_likelihood']:.2f}{error} nats "
        f"({facts['kind']}; {images}, {facts['binarisation']} pixels)"
    )
    if facts["preprocessing"]:
        yield f"Density         of {facts['preprocessing']}"
        if facts["binarisation"] == "whitened":
            yield f"                {facts['pixel_log_likelihood']:.2f} nats as a density of pixels from 0 to 1"
    method = "exact" if facts["method"] == "exact" else f"AIS; reverse AIS gives {facts['reverse_log_z']:.2f}"
    yield f"log Z           {facts['log_z']:.2f} ({method})"
    yield f"Parameters      {facts['parameters']:,}"
    if facts["padding"]:
        yield f"Padding         images are padded by {facts['padding']} on each side, and those blank pixels count"
    if found := facts.get("fantasies"):
        variety = "" if found["variety"] is None else f", variety {found['variety']:.1f}"
        ink = f"ink {found['ink']:.0f} (the data's is {found['data_ink']:.0f})"
        yield f"Fantasies       distance {found['distance']:.3f}{variety}, {ink}"
    if found := facts.get("mean_field"):
        yield (
            f"Energy          {found['mean_field_energy']:.1f} ± {found['mean_field_energy_sd']:.1f} by mean field, "
            f"{found['gibbs_energy']:.1f} ± {found['gibbs_energy_sd']:.1f} by Gibbs sampling"
        )
        yield f"Update ratio    {found['update_ratio']:.3f}"
    yield from (f"Warning: {warning}" for warning in facts["warnings"])
