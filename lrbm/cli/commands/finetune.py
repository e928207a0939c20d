"""Turn a run into a classifier, or unroll it into an autoencoder with a code of two numbers.

The added layers learn first, then all. `lrbm predict` uses the network that --out saves.
"""

import time
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import param

from lrbm._finetuning import Network, finetune
from lrbm.cli.data_flags import add_data_flags, given_data
from lrbm.cli.options import Report, add_json, add_run, output_path
from lrbm.engine.errors import LabError
from lrbm.engine.finetuning.recipe import DECLARED


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("--out", metavar="NETWORK", help="where to save the network")
    parser.add_argument("--data", metavar="NAME|PATH", help="default: the run's own")
    for name, declared in DECLARED.items():
        shape: dict[str, Any] = {"metavar": "N" if isinstance(declared, param.Integer) else "X"}
        if isinstance(declared, param.Boolean):
            shape = {"action": BooleanOptionalAction}
        elif isinstance(declared, param.Selector):
            shape = {"metavar": "|".join(declared.objects)}
        parser.add_argument(f"--{name.replace('_', '-')}", default=SUPPRESS, help=declared.doc, **shape)
    parser.add_argument("--threads", type=int, default=1, metavar="N", help="any number gives the same result")
    add_data_flags(parser)
    add_json(parser)


def run(options: Namespace) -> Report:
    out, began = output_path(options.out) if options.out is not None else None, time.perf_counter()
    if out and out.exists() and out.resolve() == Path(options.run).resolve():
        raise LabError(f"--out would replace the run {options.run}: choose another name.")
    settings = {name: value for name, value in vars(options).items() if name in DECLARED}
    network = finetune(options.run, given_data(options), threads=options.threads, progress=True, **settings)
    if out:
        network.save(out)
    facts = {
        "out": out and str(out),
        "parameters": network.parameters,
        "seconds": time.perf_counter() - began,
        "settings": network.settings,
        "classes": network.classes,
        **network.scores,
    }
    return Report("\n".join([*_lines(network), *([f"Saved {out}."] if out else [])]), facts)


def _lines(network: Network) -> Iterator[str]:
    yield f"{'Classifier' if network.classes else 'Autoencoder'} of {network.parameters:,} parameters"
    for part, score in network.scores.items():
        if score:
            error = f"error {score['error']:.2%}" if network.classes else f"squared error {score['error']:.4f} a pixel"
            yield f"{part.title():<11} {error}, cross-entropy {score['loss']:.3f} nats ({score['images']:,} images)"
