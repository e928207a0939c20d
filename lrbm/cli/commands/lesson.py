"""Write, check and print lessons, and mark hand-ins."""

import pkgutil
from argparse import ArgumentParser, Namespace
from importlib import import_module

from .. import lesson
from ..options import Report, add_json

_ACTIONS = {name: import_module(f"{lesson.__name__}.{name}") for _, name, _ in pkgutil.iter_modules(lesson.__path__)}


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    for name, module in _ACTIONS.items():
        module.add_arguments(action := actions.add_parser(name, help=module.__doc__, allow_abbrev=False))
        add_json(action)


def run(options: Namespace) -> Report:
    return _ACTIONS[options.action].run(options)
