"""The flags that say how to read own data, for every subcommand that takes any."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields
from typing import Any

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import Data
from lrbm.engine.io.data.catalogue import names_built_in
from lrbm.engine.io.data.options import ReadOptions

from .._data import load_data


def add_data_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading own data", argument_default=SUPPRESS)
    group.add_argument(
        "--shape", metavar="HxW", help="of an image as stored; 3xHxW or HxWx3 for rows in colour (default: square)"
    )
    group.add_argument("--resize", metavar="HxW", help="bring every image to this size")
    group.add_argument("--invert", action="store_true", help="take dark as on, as for ink on paper")
    group.add_argument("--transpose", action="store_true", help="swap each image's rows and columns, as EMNIST needs")
    group.add_argument("--max-value", metavar="X", help="the number for a pixel that is fully on (default: 1 or 255)")
    group.add_argument(
        "--label-column",
        metavar="first|last|none|NAME",
        help="of flat rows; last:10 for one-hot columns (default: found)",
    )
    group.add_argument("--split-seed", type=int, metavar="N", help="chooses the test part, if none is given")
    group.add_argument("--colour", action=BooleanOptionalAction, help="keep the colours (default: turn grey)")
    group.add_argument("--patches", metavar="N", help="cut squares of this side from pictures of any and mixed sizes")
    group.add_argument(
        "--whiten", action=BooleanOptionalAction, help="even out slow and fine changes, for --visible gaussian"
    )


def given_data_flags(options: Namespace) -> dict[str, Any]:
    return {flag.name: getattr(options, flag.name) for flag in fields(ReadOptions) if hasattr(options, flag.name)}


def given_data(options: Namespace, **usual: Any) -> Data | str | None:
    """What --data and those flags name, if anything. The `usual` options of `load_data` fill in for flags."""
    flags = given_data_flags(options)
    if flags and options.data is None:
        raise LabError(f"--{next(iter(flags)).replace('_', '-')} says how to read data, so it needs --data.")
    if not flags and (options.data is None or names_built_in(options.data)):
        return options.data
    return load_data(options.data, progress=True, **usual | flags)
