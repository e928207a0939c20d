"""Write a run's weights as dense matrices: W (pixels × units), L, visible_bias and hidden_bias.

Pixels are numbered row by row; units map by map, then row by row.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import lrbm
from lrbm.cli.options import Report, add_json, add_run, output_path
from lrbm.engine.errors import LabError


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("--out", required=True, metavar="F.npz")
    add_json(parser)


def run(options: Namespace) -> Report:
    out = output_path(options.out, ".npz")
    if out.resolve() == Path(options.run).resolve():
        raise LabError(f"--out would overwrite the run {out}, which the matrices cannot replace.")
    saved = lrbm.load(options.run, backend="cpu")
    saved.export(out)
    return Report(f"Wrote {out}.", {"out": str(out), "parameters": saved.parameters})
