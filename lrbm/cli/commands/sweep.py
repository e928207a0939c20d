"""Train and measure a grid of settings, with several seeds a cell.

Each run is written to the folder as it ends. After Ctrl-C or a kill, the same command, or --resume, does the rest.
"""

import signal
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from typing import Any

from lrbm.engine.errors import LabError
from lrbm.engine.sweeps.forecast import in_words
from lrbm.engine.sweeps.plan import SWEEP_EFFORTS, axis_name, value_text
from lrbm.engine.training.presets import DEFAULT_PRESET, get_preset

from ..._sweeps import Sweep
from ..data_flags import add_data_flags, given_data, given_data_flags
from ..options import Report, add_json, add_settings, command_line, given_settings

_COLUMNS = {"log_likelihood": ".1f", "distance": ".3f", "variety": ".1f", "parameters": ",.0f", "seconds": ".1f"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--vary",
        action="append",
        default=[],
        metavar="SETTING=VALUES",
        help="an axis, such as radius=2,4,6 or damping=0..0.8:0.2; give it once for each",
    )
    parser.add_argument("--seeds", default=SUPPRESS, metavar="N", help="for each cell, from --seed up (default: 3)")
    parser.add_argument("--effort", choices=SWEEP_EFFORTS, default=SUPPRESS, help="of the likelihood (default: quick)")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--out", metavar="DIR", help="the folder for the results")
    where.add_argument("--resume", metavar="DIR", help="finish the sweep in this folder")
    parser.add_argument("--keep-runs", action="store_true", help="save each trained model too")
    parser.add_argument("--estimate", action="store_true", help="only say how long it would take")
    who = parser.add_mutually_exclusive_group()
    who.add_argument("--workers", type=int, metavar="N", help="local processes (default: one a core)")
    who.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add_settings(parser)
    add_data_flags(parser)
    add_json(parser)


def run(options: Namespace) -> Report:
    sweep, out = _resumed(options) if options.resume else _planned(options), options.resume or options.out
    if options.estimate:
        seconds = sweep.expected_seconds(options.workers)
        text = f"{sweep.pending:,} runs to do: about {in_words(seconds)} on this machine."
        return Report(text, {"pending": sweep.pending, "expected_seconds": seconds})
    status = 0
    before = {number: signal.signal(number, signal.default_int_handler) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        sweep.run(workers=options.workers, scheduler=options.scheduler, progress=True)
    except KeyboardInterrupt:
        status = 130
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if sweep.pending:
        print(f"{sweep.pending:,} runs are left. Carry on with: {_to_resume(options, out)}", file=sys.stderr)
    lines = [*_table(sweep), f"The tables are runs.csv and cells.csv in {out}."]
    facts = {"out": out, "pending": sweep.pending, "cells": sweep.cells, "runs": sweep.runs}
    return Report("\n".join(lines), facts, status or int(sweep.pending > 0))


def _to_resume(options: Namespace, out: str) -> str:
    """The command that carries on, with the flags that the folder does not remember."""
    words = ["lrbm", "sweep", "--resume", out]
    if options.keep_runs:
        words.append("--keep-runs")
    for name in ("workers", "scheduler"):
        if (value := getattr(options, name)) is not None:
            words += [f"--{name}", str(value)]
    return command_line(*words)


def _own_flags(options: Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if name in ("seeds", "effort")}


def _planned(options: Namespace) -> Sweep:
    if not options.vary:
        raise LabError("Say what to vary, such as --vary radius=2,4,6 --vary lateral-radius=0,4,8.")
    if not options.out and not options.estimate:
        raise LabError("Give --out, a folder for the results.")
    grid: dict[str, str] = {}
    for axis in options.vary:
        name, equals, values = axis.partition("=")
        if not equals or "=" in values:
            raise LabError(f"--vary takes one setting and its values, such as radius=2,4,6, not {axis!r}.")
        if axis_name(name) in grid:
            raise LabError(f"{axis_name(name)} is varied twice: give all its values at once.")
        grid[axis_name(name)] = values
    arguments = _own_flags(options) | given_settings(options)
    preset = options.preset or DEFAULT_PRESET
    data = given_data(options, **get_preset(preset).reading)
    return Sweep(grid, data, out=options.out, preset=preset, keep_runs=options.keep_runs, **arguments)


def _resumed(options: Namespace) -> Sweep:
    given = options.vary, options.preset, options.data, _own_flags(options), given_settings(options)
    if any(given) or given_data_flags(options):
        raise LabError("A resumed sweep keeps its plan. To add values or seeds, give the whole command with --out.")
    return Sweep.open(options.resume, keep_runs=options.keep_runs)


def _table(sweep: Sweep) -> list[str]:
    plan, cells = sweep._results.plan, sweep.cells
    columns = [name for name in _COLUMNS if any(cell[name] is not None for cell in cells)]
    rows, remarks = [[*plan.grid, "seeds", *columns]], [""]
    for cell in cells:
        rows.append([*(value_text(cell[name]) for name in plan.grid), str(cell["done"])])
        rows[-1] += [_figure(cell, name) for name in columns]
        doubt = "?" if cell["done"] else cell["message"]
        remarks.append(f"{cell['diverged']} diverged" if cell["diverged"] else doubt if cell["message"] else "")
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([*map(str.rjust, row, widths), remark]).rstrip() for row, remark in zip(rows, remarks, strict=True)
    ]
    legend = "Means ± standard deviations over the seeds."
    if "log_likelihood" in columns:
        kinds = " or ".join(sorted({cell["kind"] for cell in cells} - {""}))
        sign = " (≥)" if "bound" in kinds else ""
        legend += f" Likelihoods: nats, {plan.pixels} test pixels, {kinds}{sign}."
    if "?" in remarks:
        legend += " ? marks a doubtful estimate: runs.csv says why."
    return [*lines, legend]


def _figure(cell: dict[str, Any], name: str) -> str:
    if cell[name] is None:
        return "–"
    bound = "≥ " if name == "log_likelihood" and "bound" in cell["kind"] else ""
    spread = f" ± {cell[f'{name}_sd']:{_COLUMNS[name]}}" if cell[f"{name}_sd"] and name != "seconds" else ""
    return f"{bound}{cell[name]:{_COLUMNS[name]}}{spread}"
