"""Write a run's weights as dense matrices: W (pixels × units), L, visible_bias and hidden_bias.

Pixels are numbered row by row; units map by map, then row by row.
"""

from argparse import ArgumentParser, Namespace

from lrbm.engine.kernels import host_backend

from ..._starting import load
from ..options import Report, add_json, add_run, output_path


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("--out", required=True, metavar="F.npz")
    add_json(parser)


def run(options: Namespace) -> Report:
    out = output_path(options.out, ".npz", run=options.run)
    saved = load(options.run, backend=host_backend().name)
    saved.export(out)
    return Report(f"Wrote {out}.", {"out": str(out), "parameters": saved.parameters})
