"""Turn a run into a classifier, or unroll it into an autoencoder with a code of two numbers.

The added layers learn first, then all. `lrbm predict` uses the network that --out saves.
Ctrl-C, SIGTERM and SIGHUP save it as it stands, and against a crash a checkpoint is written every 30 seconds.
"""

import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from lrbm.engine.finetuning.recipe import DECLARED
from lrbm.engine.finetuning.storage import save_network
from lrbm.engine.kernels import host_backend

from ..._data import reading_like
from ..._finetuning import Network, start_finetuning
from ..._progress import with_progress
from ..._starting import load
from ..checkpoints import Checkpoints
from ..data_flags import add_data_flags, given_data
from ..options import Report, add_declared, add_json, add_run, given_settings, output_path


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("--out", metavar="NETWORK", help="where to save the network")
    parser.add_argument("--data", metavar="NAME|PATH", help="default: the run's own")
    add_declared(parser, DECLARED)
    parser.add_argument("--threads", type=int, default=1, metavar="N", help="any number gives the same result")
    add_data_flags(parser)
    add_json(parser)


def run(options: Namespace) -> Report:
    out = output_path(options.out, run=options.run, data=options.data) if options.out is not None else None
    settings, began = given_settings(options, DECLARED), time.perf_counter()
    saved = load(options.run, backend=host_backend().name)
    data = given_data(options, **reading_like(saved._engine.data))
    finetuning, status = start_finetuning(saved, data, options.threads, settings), 0
    if out:
        checkpoints = Checkpoints(out, finetuning.snapshot, save_network, advice=lambda _: "Give that to lrbm predict.")
        status = checkpoints.train(finetuning.training(), "Fine-tuning")
    else:
        with_progress(finetuning.training(), "Fine-tuning", True)
    if status:
        print(f"Stopped at update {finetuning.update:,} of {finetuning.recipe.updates:,}.", file=sys.stderr)
    network = Network(finetuning.snapshot())
    facts = {
        "out": out and str(out),
        "parameters": network.parameters,
        "seconds": time.perf_counter() - began,
        "settings": network.settings,
        "classes": network.classes,
        **network.scores,
    }
    return Report("\n".join([*_lines(network), *([f"Saved {out}."] if out else [])]), facts, status)


def _lines(network: Network) -> Iterator[str]:
    yield f"{'Classifier' if network.classes else 'Autoencoder'} of {network.parameters:,} parameters"
    for part, score in network.scores.items():
        if score:
            error = f"error {score['error']:.2%}" if network.classes else f"squared error {score['error']:.4f} a pixel"
            yield f"{part.title():<11} {error}, cross-entropy {score['loss']:.3f} nats ({score['images']:,} images)"
