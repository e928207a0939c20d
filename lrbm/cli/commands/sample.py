"""Draw fantasies from a run, as a picture or as an array of shape (N, H, W) in [0, 1]."""

from argparse import ArgumentParser, Namespace

import numpy as np

from lrbm.engine.figures.contact_sheet import contact_sheet
from lrbm.engine.io.archive import replacing

from ..._starting import load
from ..options import Report, add_backend, add_json, add_run, output_path


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("--out", required=True, metavar="F.png|F.npy")
    parser.add_argument("--count", type=int, default=64, metavar="N", help="default: 64")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    add_backend(parser)
    add_json(parser)


def run(options: Namespace) -> Report:
    out = output_path(options.out, ".png", ".npy", run=options.run)
    saved = load(options.run, backend=options.backend, threads=options.threads)
    images = saved.sample(options.count, seed=options.seed, progress=True)
    with replacing(out) as file:
        if out.suffix.lower() == ".npy":
            np.save(file, images)
        else:
            contact_sheet(images).save(file, "PNG")
    return Report(f"Wrote {len(images):,} fantasies to {out}.", {"out": str(out), "shape": images.shape})
