"""`Sweep`, a grid of runs, and `sweep`, which runs one."""

import sys
from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any

from tqdm import tqdm

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import DataSource
from lrbm.engine.jobs import complete
from lrbm.engine.sweeps import folder, worker
from lrbm.engine.sweeps.execution import Executor
from lrbm.engine.sweeps.executors import ClusterExecutor, LocalExecutor, local_cores
from lrbm.engine.sweeps.forecast import forecast, in_words, on_workers
from lrbm.engine.sweeps.plan import Trial, planned
from lrbm.engine.sweeps.results import Results
from lrbm.engine.sweeps.trial import Outcome, TrialSpec
from lrbm.engine.training.presets import DEFAULT_PRESET, settings_for, with_recipe

from ._checks import PathLike, file_path, whole_number
from ._data import preset_data
from ._warnings import warn_of_ignored_settings

_MOST_WORKERS = 1024


class Sweep:
    """A grid over settings with several seeds a cell, and its results so far. Nothing runs until `run`.

    Args:
        grid (dict): for each setting to vary, its values: a list, or text such as "2,4,6" or "2..8:2".
        data, preset, **settings: as for `start`, and the same in every cell.
        out (str or Path): a folder to write each run to as it ends. What is there already is not done again.
        seeds (int): how many a cell, counting up from the setting `seed`.
        effort (str): of the likelihood: "none", "quick", "adaptive", "standard" or "thorough".
        keep_runs (bool): save the trained models in `out` too.

    Example:
        >>> radii = lrbm.Sweep({"radius": [1, 2]}, "bars-and-stripes", seeds=2, updates=20, effort="none")
        >>> radii.pending, radii.run(workers=1).pending
        (4, 0)
    """

    def __init__(
        self,
        grid: Mapping[str, Any],
        data: DataSource | None = None,
        *,
        out: PathLike | None = None,
        preset: str = DEFAULT_PRESET,
        seeds: int = 3,
        effort: str = "quick",
        keep_runs: bool = False,
        **settings: Any,
    ) -> None:
        if not isinstance(grid, Mapping):
            raise LabError("grid must map settings to their values, such as {'radius': [2, 4, 6]}.")
        if keep_runs and out is None:
            raise LabError("keep_runs needs a folder to keep them in: give out.")
        base = settings_for(preset, with_recipe(preset, settings))
        dataset = preset_data(preset, data)
        plan = planned(preset, base, dataset, grid.items(), seeds, effort)
        if both := [name for name in plan.grid if name in settings]:
            raise LabError(f"{both[0]} is both varied and given one value: leave one of them out.")
        self._out, self._keep_runs = None if out is None else file_path("out", out), keep_runs
        self._results = Results(plan) if self._out is None else folder.found_in(self._out, plan)
        warn_of_ignored_settings(settings, plan.possible_settings)

    @classmethod
    def open(cls, path: PathLike, *, keep_runs: bool = False) -> "Sweep":
        """The sweep in the folder `path`, to read or to finish. `keep_runs` (bool) saves the models still to come."""
        opened = cls.__new__(cls)
        opened._out, opened._keep_runs = file_path("path", path), keep_runs
        opened._results = folder.read_sweep(folder.files_in(opened._out), str(path))
        return opened

    def __repr__(self) -> str:
        plan = self._results.plan
        total = len(plan.trials)
        return f"<Sweep: {' × '.join(plan.grid)} on {plan.data.name}, {total - self.pending:,} of {total:,} runs>"

    @property
    def pending(self) -> int:
        """The number of runs still to do."""
        return len(self._results.pending)

    @property
    def runs(self) -> list[dict[str, Any]]:
        """A row for each run that has ended, as in runs.csv."""
        return self._results.runs()

    @property
    def cells(self) -> list[dict[str, Any]]:
        """A row for each cell, with means and standard deviations over its seeds, as in cells.csv."""
        return self._results.cells()

    def expected_seconds(self, workers: int | None = None) -> float:
        """The time that the runs still to do would take, on `workers` (int) cores or on all. Takes about a second."""
        return on_workers(complete(forecast(self._results.plan, self._results.pending)), _workers(workers))

    def run(self, *, workers: int | None = None, scheduler: str | None = None, progress: bool = False) -> "Sweep":
        """Do the runs still to do, and return the sweep. After an interruption it carries on with the rest.

        Args:
            workers (int): local processes. Unless given: one a core.
            scheduler (str): the address of a Dask scheduler, whose workers take their place.
            progress (bool): show a bar on standard error.
        """
        if scheduler is not None and workers is not None:
            raise LabError("A scheduler has its own workers: give either workers or a scheduler.")
        results, count = self._results, _workers(workers)
        plan, specs = results.plan, {trial: results.spec(trial, self._keep_runs) for trial in results.pending}
        executor: Executor | None = None
        if specs and scheduler is not None:
            executor = ClusterExecutor(specs, plan.data, scheduler)
        elif min(count, len(specs)) > 1:
            executor = LocalExecutor(specs, plan.data, count)
        if self._out:
            folder.write_plan(self._out, plan)
        try:
            with closing(self._outcomes(specs, executor, progress)) as outcomes:
                for trial, outcome in outcomes:
                    if self._out:
                        folder.write_outcome(self._out, plan, trial, outcome)
                    results.outcomes[trial] = replace(outcome, run=b"")
        finally:
            if self._out:
                folder.write_tables(self._out, results)
        return self

    def _outcomes(
        self, specs: dict[Trial, TrialSpec], executor: Executor | None, progress: bool
    ) -> Generator[tuple[Trial, Outcome], None, None]:
        plan = self._results.plan
        seconds = complete(forecast(plan, list(specs))) if progress else []
        try:
            if executor:
                executor.start()
            if isinstance(executor, ClusterExecutor):
                executor.wait_until_connected()
            if progress and specs:
                print(_announcement(len(plan.trials), seconds, executor), file=sys.stderr)
            done = len(plan.trials) - len(specs)
            with tqdm(desc="Sweep", total=len(plan.trials), initial=done, unit="run", disable=not progress) as bar:
                for trial, spec in specs.items():
                    yield _next_outcome(executor) if executor else (trial, worker.outcome_of(spec, plan.data))
                    bar.update()
        finally:
            if executor:
                executor.close()


def _next_outcome(executor: Executor) -> tuple[Trial, Outcome]:
    while not (found := executor.take(0.5)):  # a wait without end would miss Ctrl-C on Windows
        pass
    return found


def _workers(workers: int | None) -> int:
    return local_cores() if workers is None else whole_number("workers", workers, 1, _MOST_WORKERS)


def _announcement(total: int, seconds: list[float], executor: Executor | None) -> str:
    workers = executor.workers if executor else 1
    runs = f"{len(seconds):,} of {total:,} runs to do"
    if not workers:
        return f"{runs}: about {in_words(sum(seconds))} of one core. The scheduler has no workers yet."
    who = "1 worker" if workers == 1 else f"{workers} workers"
    return f"{runs}: about {in_words(on_workers(seconds, workers))} on {who}."


def sweep(
    grid: Mapping[str, Any],
    data: DataSource | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **arguments: Any,
) -> Sweep:
    """Make a `Sweep`, and run it to its end.

    Args:
        grid (dict), data, **arguments: as for `Sweep`.
        workers (int), scheduler (str), progress (bool): as for `Sweep.run`.

    Example:
        >>> done = lrbm.sweep({"radius": [1, 2]}, "bars-and-stripes", seeds=1, updates=20, effort="none", workers=1)
        >>> [(cell["radius"], cell["done"]) for cell in done.cells]
        [(1, 1), (2, 1)]
    """
    return Sweep(grid, data, **arguments).run(workers=workers, scheduler=scheduler, progress=progress)
