"""A sweep on the disk. Each trial is a file of its own, written last, so a kill loses only trials in progress."""

import io
import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import LabError
from ..io.archive import replacing
from ..io.data import Dataset, built_in
from ..io.datasets import read_dataset, write_dataset
from ..io.formats import JSON_DAMAGE, Format
from ..model.layer_spec import MOST_BYTES
from ..training.presets import DEFAULT_PRESET, PRESETS
from ..training.settings import stored_settings
from .plan import MOST_TRIALS, Plan, Trial, stored_plan, value_text
from .results import FIGURES, Results, as_csv
from .trial import STATUSES, Outcome

FORMAT = Format("lrbm-sweep", 2, "saved sweep")
PLAN_FILE = "sweep.json"
_DATA_FILE = "data.npz"
_TEXTS = ("status", "kind", "message")
_LARGEST_FILE = 2**18

# The contents of a file in the folder, by its relative name; None if there is no such file.
Files = Callable[[str], bytes | None]


def trial_name(plan: Plan, trial: Trial) -> str:
    """Such as `runs/radius=4,damping=0.2,seed=0`, without a suffix."""
    places = [f"{name}={value_text(value)}" for name, value in zip(plan.grid, trial.cell, strict=True)]
    return f"runs/{','.join(places)},seed={trial.seed}"


def _about(plan: Plan) -> dict[str, Any]:
    data: dict[str, Any] = {"name": plan.data.name, "built_in": plan.data.is_built_in}
    if not plan.data.is_built_in:
        data["sha256"] = plan.data.digest
    return {
        **FORMAT.header,
        "preset": plan.preset,
        "settings": plan.base.values(),
        "data": data,
        "grid": {name: list(values) for name, values in plan.grid.items()},
        "seeds": plan.seeds,
        "effort": plan.effort,
    }


def _write(path: Path, contents: bytes) -> None:
    with replacing(path) as file:
        file.write(contents)


def files_in(folder: Path) -> Files:
    """A reader of the files in a folder on the disk."""

    def read(name: str) -> bytes | None:
        try:
            return (folder / name).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise LabError(f"Cannot read {folder / name}: {error.strerror}.") from error

    return read


def found_in(folder: Path, plan: Plan) -> Results:
    """What a folder holds of that plan already. The plan may have gained values and seeds, and nothing else."""
    files = files_in(folder)
    if files(PLAN_FILE) is None:
        if folder.is_file() or any(files(name) for name in ("runs.csv", "cells.csv", _DATA_FILE)) or _has_runs(folder):
            raise LabError(f"{folder} is in use for something else than a sweep: choose a new folder.")
        return Results(plan)
    with _opening(str(folder)):
        old, new = _header(files), _about(plan)
        grid = old["grid"]
        settings = stored_settings(old["settings"]).values()
        differences = [name for name, value in new["settings"].items() if settings[name] != value and name not in grid]
        within = list(grid) == list(plan.grid) and all(set(grid[name]) <= set(plan.grid[name]) for name in grid)
        differs = {
            "data": _identity(old["data"]) != _identity(new["data"]),
            "effort": old["effort"] != plan.effort,
            "seeds": old["seeds"] > plan.seeds,
            "grid": not within,
        }
        differences += [name for name in differs if differs[name]]
    if differences:
        raise LabError(
            f"{folder} holds a sweep that differs in its {', '.join(differences)}: choose a new folder. "
            "A sweep can only gain values and seeds."
        )
    return _results(files, plan)


def _has_runs(folder: Path) -> bool:
    return (folder / "runs").is_dir() and any((folder / "runs").iterdir())


def _identity(data: dict[str, Any]) -> str:
    return data["name"] if data["built_in"] else data["sha256"]


def write_plan(folder: Path, plan: Plan) -> None:
    """Make the folder, with the plan and any images of one's own."""
    try:
        (folder / "runs").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LabError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    _write(folder / PLAN_FILE, _plan_json(plan))
    if not plan.data.is_built_in and not (folder / _DATA_FILE).exists():
        with replacing(folder / _DATA_FILE) as file:
            write_dataset(plan.data, file)


def _plan_json(plan: Plan) -> bytes:
    return json.dumps(_about(plan), indent=1).encode()


def _outcome_files(plan: Plan, trial: Trial, outcome: Outcome) -> dict[str, bytes]:
    """A trial's files by name. The JSON comes last, since it marks the trial as done."""
    figures = json.dumps({figure: getattr(outcome, figure) for figure in FIGURES}).encode()
    files = {"png": outcome.picture, "npz": outcome.run, "json": figures}
    return {f"{trial_name(plan, trial)}.{suffix}": contents for suffix, contents in files.items() if contents}


def write_outcome(folder: Path, plan: Plan, trial: Trial, outcome: Outcome) -> None:
    """Write one trial's files."""
    for name, contents in _outcome_files(plan, trial, outcome).items():
        _write(folder / name, contents)


def sweep_files(results: Results) -> dict[str, bytes]:
    """The files that `read_sweep` needs, but for the images. A failed trial is left out, to be tried again."""
    files = {PLAN_FILE: _plan_json(results.plan)}
    for trial, outcome in results.outcomes.items():
        if outcome.status != "failed":
            files |= _outcome_files(results.plan, trial, outcome)
    return files


def write_tables(folder: Path, results: Results) -> None:
    """Write runs.csv and cells.csv."""
    _write(folder / "runs.csv", as_csv(results.runs(), results.plan))
    _write(folder / "cells.csv", as_csv(results.cells(), results.plan))


def read_sweep(
    files: Files, name: str, most_trials: int = MOST_TRIALS, most_bytes: int = MOST_BYTES, data: Dataset | None = None
) -> Results:
    """Read and check a sweep's folder. `name` stands for it in messages, and `data` for its file of images."""
    with _opening(name):
        about = _header(files)
        preset = about["preset"] if about["preset"] in PRESETS else DEFAULT_PRESET
        base, data = stored_settings(about["settings"]), data or _read_data(about["data"], files, most_bytes)
        axes = about["grid"].items()
        plan = stored_plan(preset, base, data, axes, about["seeds"], about["effort"], most_trials, most_bytes)
    return _results(files, plan)


@contextmanager
def _opening(name: str) -> Iterator[None]:
    try:
        yield
    except LabError as error:
        raise LabError(f"Cannot open the sweep {name}: {error}") from error
    except JSON_DAMAGE as error:
        raise LabError(f"Cannot open the sweep {name}: its {PLAN_FILE} is damaged.") from error


def _header(files: Files) -> dict[str, Any]:
    if (contents := files(PLAN_FILE)) is None:
        raise LabError(f"it has no {PLAN_FILE}.")
    return FORMAT.checked(json.loads(contents[:_LARGEST_FILE]))


def _read_data(about: dict[str, Any], files: Files, most_bytes: int) -> Dataset:
    if about["built_in"]:
        return built_in(about["name"])
    if (contents := files(_DATA_FILE)) is None:
        raise LabError(f"its {_DATA_FILE} is missing.")
    return read_dataset(io.BytesIO(contents), _DATA_FILE, str(about["name"])[:200], most_bytes)


def _results(files: Files, plan: Plan) -> Results:
    outcomes = {}
    for trial in plan.trials:
        name = trial_name(plan, trial)
        # A trial whose file is damaged is simply not done.
        with suppress(*JSON_DAMAGE):
            if contents := files(f"{name}.json"):
                picture = files(f"{name}.png") or b""
                outcome = _outcome(json.loads(contents[:_LARGEST_FILE]))
                outcomes[trial] = replace(outcome, picture=picture if len(picture) <= _LARGEST_FILE else b"")
    return Results(plan, outcomes)


def _outcome(stored: dict[str, Any]) -> Outcome:
    figures: dict[str, Any] = {name: str(stored[name])[:600] if name in _TEXTS else stored[name] for name in FIGURES}
    numbers = [value for name, value in figures.items() if name not in _TEXTS and value is not None]
    if figures["status"] not in STATUSES or not all(math.isfinite(value) and abs(value) < 1e30 for value in numbers):
        raise ValueError("not an outcome")
    return Outcome(**figures)
