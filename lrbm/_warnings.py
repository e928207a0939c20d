"""Warnings, which Python and the command line give alike."""

import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from types import FrameType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # `lrbm --help` loads this module, and must not wait for NumPy
    from lrbm.engine.training.settings import Settings

KEPT_ROWS_NAME = "a sample of X"  # the data of a transformer's run


class LabWarning(UserWarning):
    """A guess, or something that looks amiss. `in_command` is the command line's wording, or empty if it reports it."""

    def __init__(self, text: str, in_command: str | None = None) -> None:
        super().__init__(text)
        self.in_command = text if in_command is None else in_command


def warn(text: str, in_command: str | None = None) -> None:
    """Give a `LabWarning` at the caller's own line, outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("lrbm."):
        frame, level = frame.f_back, level + 1
    warnings.warn(LabWarning(text, in_command), stacklevel=level)


@contextmanager
def printing_warnings() -> Iterator[None]:
    """Within it, each `LabWarning` is one line on standard error."""
    usual = warnings.showwarning

    def show(message: Warning | str, *arguments: Any, **more: Any) -> None:
        if not isinstance(message, LabWarning):
            usual(message, *arguments, **more)
        elif message.in_command:
            print(f"Warning: {message.in_command}", file=sys.stderr)

    with warnings.catch_warnings(action="always", category=LabWarning):
        warnings.showwarning = show
        yield


def warn_of_ignored_settings(given: Iterable[str], runs: Sequence["Settings"]) -> None:
    """Warn of given settings that none of these runs uses. It is no refusal, since scripts pass full sets."""
    from lrbm.engine.training.settings import LADDER

    # A model without laterals does obey a lateral radius: it has refused any that would give it some.
    unused = [name for name in given if name != "lateral_radius" and not any(run.uses(name) for run in runs)]
    if of_ladder := [name for name in unused if name in LADDER]:
        warn(
            f"Training ignores {', '.join(of_ladder)} without algorithm='tempering'.",
            f"training ignores --{', --'.join(of_ladder)} without --algorithm tempering.",
        )
    if ignored := [name for name in unused if name not in LADDER]:
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in ignored)
        models = " or ".join(dict.fromkeys(settings.model for settings in runs))
        warn(
            f"The model {models} ignores {', '.join(ignored)}; model= chooses another.",
            f"the model {models} ignores {flags}; --model chooses another.",
        )


def warn_of_stand_in(data_name: str) -> None:
    """Warn before a run from `from_matrices` or `fit` learns from what stands in for data, or is scored on it."""
    from lrbm.engine.training.importing import STAND_IN

    if data_name == STAND_IN:
        warn(f"This run has no data but {STAND_IN}: give data= to from_matrices.")
    if data_name == KEPT_ROWS_NAME:
        warn("This run has no data but a few rows that it learned from: use the transformer's partial_fit and score.")
