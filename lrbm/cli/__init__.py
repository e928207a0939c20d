"""The `lrbm` command. Each module in `commands` is one subcommand, with `add_arguments` and `run`."""

import argparse
import importlib
import json
import pkgutil
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from lrbm.cli import commands
from lrbm.engine.errors import LabError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="lrbm", description="Train, inspect and teach local Boltzmann machines.", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"LRBM Lab {version('lrbm-lab')}")
    subcommands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        summary = (module.__doc__ or "").split("\n")[0]
        # No abbreviations: a flag added later would make a working one ambiguous.
        subcommand = subcommands.add_parser(found.name, help=summary, description=module.__doc__, allow_abbrev=False)
        subcommand.set_defaults(run_command=module.run, json=False)
        module.add_arguments(subcommand)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        report = options.run_command(options)
    except LabError as error:
        print(f"lrbm {options.command}: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"lrbm {options.command}: interrupted.", file=sys.stderr)
        return 130
    if text := (json.dumps(report.facts) if options.json else report.text):
        print(text)
    return report.status
