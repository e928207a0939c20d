"""What the subcommands share: flags, and the report that each returns."""

import os
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import param

from lrbm.engine.errors import LabError
from lrbm.engine.kernels import BACKENDS
from lrbm.engine.presets import DEFAULT_PRESET, PRESETS
from lrbm.engine.settings import DECLARED


@dataclass(frozen=True)
class Report:
    text: str = ""
    facts: dict[str, Any] = field(default_factory=dict)  # what --json prints
    status: int = 0


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def add_run(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a saved run, or a preset's name for its pretrained run")


def add_backend(parser: ArgumentParser) -> None:
    parser.add_argument("--backend", choices=BACKENDS, default="auto", help="auto takes CUDA if a device works")
    parser.add_argument(
        "--threads", type=int, default=1, metavar="N", help="CPU threads; any number gives the same result"
    )


def add_settings(parser: ArgumentParser) -> None:
    """--preset, --data, and a flag for each declared setting."""
    parser.add_argument("--preset", metavar="NAME", help=f"{', '.join(PRESETS)} (default: {DEFAULT_PRESET})")
    parser.add_argument("--data", metavar="NAME|PATH", help="built-in data or your own (default: the preset's)")
    group = parser.add_argument_group("settings, which override the preset")
    for name, declared in DECLARED.items():
        shape: dict[str, Any] = {"metavar": "N" if isinstance(declared, param.Integer) else "X"}
        if isinstance(declared, param.Boolean):
            shape = {"action": BooleanOptionalAction}
        elif isinstance(declared, param.Selector):
            shape = {"metavar": "|".join(declared.objects)}
        group.add_argument(f"--{name.replace('_', '-')}", default=SUPPRESS, help=declared.doc, **shape)


def given_settings(options: Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if name in DECLARED}


def output_path(text: str, *suffixes: str) -> Path:
    """A place to write to, checked before the work that would otherwise be lost."""
    path = Path(text)
    if suffixes and path.suffix.lower() not in suffixes:
        raise LabError(f"--out must end in {' or '.join(suffixes)}, but it is {text}.")
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        raise LabError(f"Cannot write {path}: it is a folder.")
    if not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        raise LabError(f"Cannot write {path}: the folder {path.parent} is missing or read-only.")
    return path
