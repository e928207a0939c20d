"""Train a model, or resume one.

Ctrl-C, SIGTERM and SIGHUP save the run as it stands, and --resume carries on from there, bit for bit.
Against a crash or a kill, a checkpoint is written beside --out every 30 seconds: --resume takes that too.
"""

import sys
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from lrbm.engine.errors import LabError
from lrbm.engine.io.runs import save_run
from lrbm.engine.training.declarations import read_value
from lrbm.engine.training.presets import DEFAULT_PRESET, PRESETS, get_preset, settings_for
from lrbm.engine.training.settings import DECLARED

from ..._checks import whole_number
from ..._run import Run
from ..._starting import load, start
from ..checkpoints import Checkpoints, checkpoints_of
from ..data_flags import add_data_flags, given_data, given_data_flags
from ..options import Report, add_backend, add_json, add_settings, command_line, given_settings, output_path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", required=True, metavar="RUN", help="where to save the run")
    parser.add_argument(
        "--resume",
        metavar="RUN",
        help="carry on a saved run; --updates is then its new total, and live settings may change",
    )
    parser.add_argument("--stop-at", type=int, metavar="N", help="pause at this update, before the planned length")
    add_settings(parser)
    add_data_flags(parser)
    add_backend(parser)
    add_json(parser)


def run(options: Namespace) -> Report:
    out = output_path(options.out, data=options.data)  # a resumed run may take the place of its own file
    resumed = options.resume and _file_to_resume(options.resume)
    trained = _resumed(resumed, options) if resumed else _started(options)
    updates = None
    if options.stop_at is not None:
        updates = whole_number("--stop-at", options.stop_at, trained.update, trained.planned) - trained.update
    checkpoints = Checkpoints(
        out,
        trained._engine.state,
        save_run,
        advice=lambda path: f"To carry it on: {_resume_command(path, out)}",
        resumed=Path(resumed) if resumed else None,
    )
    began = time.perf_counter()
    status = checkpoints.train(trained._engine.training(updates), "Training")
    seconds, backend = time.perf_counter() - began, trained._engine.backend
    if trained.update < trained.planned:
        print(f"Paused. Carry on with: {_resume_command(out, out)}", file=sys.stderr)
    return Report(
        f"Saved {out}: {trained.parameters:,} parameters, update {trained.update:,} of {trained.planned:,}, "
        f"{seconds:.1f} s on {backend.description}.",
        {
            "out": str(out),
            "parameters": trained.parameters,
            "updates": trained.update,
            "planned": trained.planned,
            "seconds": seconds,
            "backend": backend.name,
            "settings": trained.settings,
        },
        status,
    )


def _resume_command(run: Path, out: Path) -> str:
    return command_line("lrbm", "train", "--resume", str(run), "--out", str(out))


def _started(options: Namespace) -> Run:
    preset, settings = options.preset or DEFAULT_PRESET, given_settings(options)
    settings_for(preset, settings)  # a mistake in them should not wait for the data to be read
    data = given_data(options, **get_preset(preset).reading)
    return start(data, preset=preset, backend=options.backend, threads=options.threads, **settings)


def _file_to_resume(name: str) -> str:
    """A training that was killed has not written its run, but it may have left a checkpoint."""
    if name not in PRESETS and not Path(name).exists() and (left := checkpoints_of(Path(name))):
        print(f"There is no {name}, so training carries on from {left[-1]}.", file=sys.stderr)
        return str(left[-1])
    return name


def _resumed(file: str, options: Namespace) -> Run:
    resumed = load(file, backend=options.backend, threads=options.threads)
    if options.preset or options.data or given_data_flags(options):
        raise LabError("A resumed run keeps its own settings and data: leave out --preset, --data and how to read it.")
    settings = given_settings(options)
    total = read_value(DECLARED, "updates", settings.pop("updates", resumed.planned))
    # Only the layer in training gains or loses updates: those to come keep their length.
    to_come = resumed.planned - resumed._engine.state().segment[1]
    if total < resumed.update + to_come:
        later = f", and its later layers take {to_come:,}" if to_come else ""
        raise LabError(
            f"With --resume, --updates is the new total, but {file} has made {resumed.update:,} already"
            f"{later}: ask for at least {resumed.update + to_come:,}."
        )
    if total != resumed.planned:
        resumed._engine.train_on(total - resumed.planned)
    resumed.change(**settings)
    if resumed.update == total:
        print(f"{file} is finished; give --updates above {total:,} to train on.", file=sys.stderr)
    return resumed
