"""The functions that make a `Run`."""

from typing import Any

from lrbm.engine.io.data import DataSource
from lrbm.engine.io.runs import load_run
from lrbm.engine.kernels import get_backend
from lrbm.engine.sampling.own_sampler import OwnSampler
from lrbm.engine.training.declarations import listing_settings
from lrbm.engine.training.own_rule import OwnRule
from lrbm.engine.training.presets import DEFAULT_PRESET, PRESETS, pretrained_path, settings_for, with_recipe
from lrbm.engine.training.run import TrainingRun
from lrbm.engine.training.settings import DECLARED

from ._checks import PathLike, file_path
from ._data import preset_data, warn_of_binary_photographs
from ._run import Callback, Run
from ._warnings import warn_of_ignored_settings


@listing_settings(DECLARED)
def start(
    data: DataSource | None = None,
    *,
    preset: str = DEFAULT_PRESET,
    backend: str = "auto",
    threads: int = 1,
    **settings: Any,
) -> Run:
    """Make an untrained `Run`.

    Args:
        data: a built-in name such as "mnist", a path, a `Data`, or an array (N, H, W) of bytes or of
            numbers in [0, 1]. Unless given: the preset's.
        preset (str): the starting point, such as "lsrbm", "stack", "crbm" or "classroom".
        backend (str): "auto", "cpu", "cuda" or "reference".
        threads (int): CPU threads. Any number gives the same result.
        **settings: any of those below, in place of the preset's.

    Example:
        >>> run = lrbm.start("bars-and-stripes", model="rbm", hidden=8, updates=100)
        >>> run.update, run.train(10).update, run.planned
        (0, 10, 100)
    """
    chosen, engine = settings_for(preset, with_recipe(preset, settings)), get_backend(backend, threads)
    run = TrainingRun.start(chosen, preset_data(preset, data), engine)
    warn_of_ignored_settings(settings, [chosen])
    warn_of_binary_photographs(run.data, chosen.visible)
    return Run(run)


@listing_settings(DECLARED)
def train(
    data: DataSource | None = None,
    *,
    preset: str = DEFAULT_PRESET,
    backend: str = "auto",
    threads: int = 1,
    progress: bool = False,
    callback: Callback | None = None,
    rule: OwnRule | None = None,
    sampler: OwnSampler | None = None,
    **settings: Any,
) -> Run:
    """Make a `Run`, and train it to its planned length.

    Args:
        data: a built-in name such as "mnist", a path, a `Data`, or an array (N, H, W) of bytes or of
            numbers in [0, 1]. Unless given: the preset's.
        preset (str): the starting point, such as "lsrbm", "stack", "crbm" or "classroom".
        backend (str): "auto", "cpu", "cuda" or "reference".
        threads (int): CPU threads. Any number gives the same result.
        progress (bool): show a bar on standard error.
        callback, rule, sampler: a function that sees each update, and your own rule or sampler; see `Run.train`.
        **settings: any of those below, in place of the preset's.

    Example:
        >>> run = lrbm.train("bars-and-stripes", radius=3, updates=100)
        >>> run.sample(8).shape
        (8, 4, 4)
    """
    run = start(data, preset=preset, backend=backend, threads=threads, **settings)
    return run.train(progress=progress, callback=callback, rule=rule, sampler=sampler)


def load(path: PathLike, *, backend: str = "auto", threads: int = 1) -> Run:
    """Open a saved `Run`.

    Args:
        path (str or Path): a file that `Run.save` or `lrbm train` wrote, or a preset's name for its pretrained run.
        backend (str), threads (int): as for `start`.

    Example:
        >>> lrbm.load("classroom").sample(2).shape
        (2, 16, 16)
    """
    file = file_path("path", path)
    if path in PRESETS and not file.is_file():
        file = pretrained_path(str(path))
    return Run(TrainingRun(load_run(file), get_backend(backend, threads)))
