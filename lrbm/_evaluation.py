"""The public face of evaluation."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.io.archive import open_npz
from lrbm.engine.io.data import Data, Dataset, DataSource
from lrbm.engine.io.data.catalogue import names_built_in
from lrbm.engine.io.matrices import is_dense
from lrbm.engine.kernels import host_backend
from lrbm.engine.measures.consistency import fantasy_scores
from lrbm.engine.measures.dense import dense_layers
from lrbm.engine.measures.images import padding_for
from lrbm.engine.measures.likelihood import EFFORTS, Effort, likelihood
from lrbm.engine.measures.mean_field import compare_inference, require_laterals
from lrbm.engine.measures.subject import SEED, Subject
from lrbm.engine.sampling.binarising import BINARISATIONS
from lrbm.engine.training.presets import PRESETS

from ._checks import PathLike, whole_number
from ._data import data_like, dataset_from, load_data, reading_like
from ._polarity import check_against_data
from ._progress import with_progress
from ._run import Run
from ._starting import load
from ._warnings import warn, warn_of_stand_in

PARTS = "test", "all"


def evaluate(
    model: Run | PathLike | Mapping[str, Any],
    data: DataSource | None = None,
    *,
    part: str = "test",
    binarize: str = "sample",
    effort: str = "standard",
    chains: int | None = None,
    temperatures: int | None = None,
    depth: int | None = None,
    fantasies: bool = False,
    mean_field: bool = False,
    seed: int = SEED,
    threads: int = 1,
    progress: bool = False,
) -> dict[str, Any]:
    """The mean log-likelihood of the test part of `data`, in nats, and how far it can be trusted.

    Args:
        model (Run, path or mapping): A run, a saved run, a preset's name, or dense weights in an `.npz` file or a
            mapping: `W` (pixels, units), `visible_bias` (pixels,), `hidden_bias` (units,), perhaps `L` (units, units).
        data (str, path, Data or array): A built-in name, a file or folder, or images (count, height, width).
            It is the run's own unless given; MNIST for dense weights.
        part (str): "test", or "all" to score every image, as suits a file that was held out as a whole.
        binarize (str): "sample" draws each pixel once, "threshold" cuts it at ½, and "none" leaves it grey.
        effort (str): "quick", "adaptive", "standard" or "thorough".
        chains (int): Use AIS with this many chains, even where enumeration is possible.
        temperatures (int): Use AIS with this many temperatures, even where enumeration is possible.
        depth (int): Score only this many of a stack's layers.
        fantasies (bool): Add the distance, variety and ink of 256 fantasies, under the key "fantasies".
        mean_field (bool): Add the comparison of mean field with Gibbs sampling, under the key "mean_field".
        seed (int): Of the measuring, not of the run. The default gives the scores of the app and of sweeps.
        threads (int): Any number gives the same result.
        progress (bool): Show a progress bar.

    Returns:
        A dict with `log_likelihood`, `stderr`, `kind`, `binarisation`, `method`, `log_z`, `reverse_log_z`,
        `effective_chains`, `images`, `parameters`, `padding` and `warnings`. Gaussian pixels have a density:
        `preprocessing` says of what, and `pixel_log_likelihood` is that of pixels in [0, 1], before any whitening.

    Example:
        >>> import lrbm
        >>> run = lrbm.train("bars-and-stripes-3", model="rbm", hidden=8, updates=500)
        >>> lrbm.evaluate(run)["kind"]
        'exact'
    """
    chosen, seed = _effort(effort, chains, temperatures), whole_number("seed", seed, 0, 2**32 - 1)
    _one_of("part", part, PARTS)
    _one_of("binarize", binarize, BINARISATIONS)
    model, learned = opened(model)
    if not (data is None or isinstance(data, Data | Dataset) or (isinstance(data, str) and names_built_in(data))):
        data = load_data(data, **reading_like(learned))
    backend = host_backend(threads)
    given = None if data is None else data_like(data, learned) if learned else dataset_from(data)
    subject, is_run = _subject(model, given)
    subject = replace(subject, backend=backend)
    if depth is not None:
        layers = subject.layers[: whole_number("depth", depth, 1, len(subject.layers))]
        subject = replace(subject, layers=layers, chain_states=None)
    if mean_field:
        require_laterals(subject.layers[0])
    # AIS starts from what the model learned, but all else is measured against the data that was asked for.
    on_given = replace(subject, data=given or subject.data)
    warn_of_stand_in(on_given.data.name)
    job = likelihood(subject, chosen, binarize, seed, test=_images(on_given.data, part))
    found = with_progress(job, "Likelihood", progress)
    padding = padding_for(subject.layers[0].visible.grid, on_given.data.shape)
    result = asdict(found) | {"padding": padding, "warnings": list(found.warnings)}
    if padding and not (is_run and on_given.data.shape == subject.data.shape):  # a run's own margin is no guess
        height, width = on_given.data.shape[:2]
        warn(
            f"The images of {on_given.data.name} are {height}×{width} pixels, and are padded to the model's "
            f"{height + 2 * padding}×{width + 2 * padding}: the figure holds only if it learned from such images."
        )
    check_against_data(subject.data, on_given.data)
    for text in [*held_out_remark(data, part, 'part="all"'), *found.warnings]:
        warn(text, in_command="")
    if fantasies:
        result["fantasies"] = asdict(with_progress(fantasy_scores(on_given, seed), "Fantasies", progress).quality)
    if mean_field:
        result["mean_field"] = with_progress(compare_inference(on_given, seed), "Mean field", progress).summary()
    return result


def held_out_remark(data: object, part: str, option: str) -> list[str]:
    """A sentence, if only a drawn tenth of the data is scored. `option` is how to ask for all."""
    if part != "test" or not isinstance(data, Data) or not data._split_is_drawn or data.is_test.all():
        return []
    return [
        f"{data.name} has no test part, so only the {data.is_test.sum():,} held out of its {len(data):,} images "
        f"count: {option} takes them all."
    ]


def _images(data: Dataset, part: str) -> np.ndarray:
    if part == "test" or np.array_equal(data.train, data.test):  # such as bars and stripes, where both parts are all
        return data.test
    return np.concatenate([data.train, data.test])


def _one_of(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise LabError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


def _effort(name: str, chains: int | None, temperatures: int | None) -> Effort:
    _one_of("effort", name, EFFORTS)
    effort = EFFORTS[name]
    if chains is not None:
        effort = effort._replace(chains=whole_number("chains", chains, 2, 4096), terms=0, further=())
    if temperatures is not None:
        effort = effort._replace(
            temperatures=whole_number("temperatures", temperatures, 1, 500_000), terms=0, further=()
        )
    return effort


def opened(model: Any) -> tuple[Any, Dataset | None]:
    """A run, which is loaded if need be, and its data. Dense weights stay as they are given, and have none."""
    if isinstance(model, Mapping):
        return model, None
    if not isinstance(model, Run):
        if not isinstance(model, str) and not hasattr(model, "__fspath__"):
            raise LabError(f"model must be a run, a path or a mapping of dense weights, not {type(model).__name__}.")
        if model not in PRESETS or Path(model).is_file():
            with open_npz(Path(model), str(model)) as arrays:
                if is_dense(arrays):
                    return model, None
        model = load(model, backend=host_backend().name)
    return model, model._engine.data


def _subject(model: Any, given: Dataset | None) -> tuple[Subject, bool]:
    """What `opened` gave, and whether it is a run. Dense weights are taken to have learned from the `given` data."""
    if isinstance(model, Run):
        return Subject.of(model._engine.state()), True
    data = given or dataset_from("mnist")
    if isinstance(model, Mapping):
        try:
            return Subject(dense_layers(model, data.shape), data), False
        except LabError as error:
            raise LabError(f"Cannot use this model: {error}") from error
    with open_npz(Path(model), str(model)) as arrays:
        return Subject(dense_layers(arrays, data.shape), data), False
