"""`from_matrices`, which makes a `Run` of anyone's weights."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lrbm.engine.errors import LabError
from lrbm.engine.io.archive import open_npz
from lrbm.engine.io.data import Dataset, DataSource
from lrbm.engine.kernels import get_backend
from lrbm.engine.training.declarations import read_value
from lrbm.engine.training.importing import Matrices, checked_layers, imported_state
from lrbm.engine.training.run import TrainingRun
from lrbm.engine.training.settings import DECLARED

from ._checks import image_shape
from ._data import dataset_from
from ._run import Run
from ._warnings import warn_of_ignored_settings


def from_matrices(
    mapping: Any,
    shape: tuple[int, ...] | None = None,
    *,
    data: DataSource | None = None,
    backend: str = "auto",
    threads: int = 1,
    **settings: Any,
) -> Run:
    """A `Run` with given weights. It is the smallest model that holds them exactly, so local weights stay local.

    Args:
        mapping: what `Run.matrices` gives, such as `W` (pixels, units), `visible_bias`, `hidden_bias` and perhaps `L`;
            the path of an `.npz` file of those; or a fitted `sklearn.neural_network.BernoulliRBM`.
        shape ((int, int)): the height and width of the model's image, with any padding. Unless given: that of
            `data`, or else a square.
        data: as for `start`. Without it, 64 of the model's own fantasies stand in wherever images are needed.
        backend (str), threads (int): as for `start`.
        **settings: as for `start`, such as `damping`, or `learning_rate` for training on.

    Example:
        >>> weights = {"W": np.ones((12, 5)), "visible_bias": np.zeros(12), "hidden_bias": np.zeros(5)}
        >>> lrbm.from_matrices(weights, shape=(3, 4)).sample(2).shape
        (2, 3, 4)
    """
    engine, dataset = get_backend(backend, threads), None if data is None else dataset_from(data)
    given = {name: read_value(DECLARED, name, value) for name, value in settings.items()}
    if fixed := [name for name in ("pad", "above") if name in given]:
        raise LabError(f"{fixed[0]} follows from the matrices and the data, and cannot be given.")
    shape = None if shape is None else image_shape("shape", shape)
    try:
        layers = _layers_of(mapping)
        bare, pad = _image(len(layers[0]["W"]), shape, dataset)
        state = imported_state(layers, bare, dataset, given | {"pad": pad})
    except LabError as error:
        raise LabError(f"Cannot use these weights: {error}") from error
    warn_of_ignored_settings(settings, [state.settings])
    return Run(TrainingRun(state, engine))


def _layers_of(source: Any) -> list[Matrices]:
    if isinstance(source, Mapping):
        return checked_layers(source)
    if isinstance(source, str | os.PathLike):
        with open_npz(Path(source), str(source)) as arrays:
            if "header" in arrays and "W" not in arrays:
                raise LabError("it is a saved run or network, and not matrices: use load or load_network.")
            return checked_layers(arrays)
    if hasattr(source, "run_"):  # its components_ leave out any laterals, σ and further layers
        raise LabError(f"this {type(source).__name__} holds a run already, as run_.")
    if hasattr(source, "intercept_hidden_"):
        biases = {"visible_bias": source.intercept_visible_, "hidden_bias": source.intercept_hidden_}
        return checked_layers({"W": source.components_.T, **biases})
    if hasattr(source, "fit"):
        raise LabError(f"this {type(source).__name__} is not a fitted RBM.")
    raise LabError(f"they must be a dict of arrays, a path or a fitted BernoulliRBM, not {type(source).__name__}.")


def _image(pixels: int, shape: tuple[int, ...] | None, data: Dataset | None) -> tuple[tuple[int, ...], int]:
    """The shape of an image without its padding, and the padding."""
    if shape and math.prod(shape) != pixels:
        raise LabError(f"W and visible_bias have {pixels:,} pixels, but shape {shape} has {math.prod(shape):,}.")
    if data is None:
        if not shape and math.isqrt(pixels) ** 2 != pixels:
            raise LabError(f"W has {pixels:,} pixels, which make no square: give shape=(height, width).")
        return shape or image_shape("The image", (math.isqrt(pixels),) * 2), 0
    height, width, *colours = data.shape
    for pad in range(DECLARED["pad"].bounds[1] + 1):
        padded = height + 2 * pad, width + 2 * pad, *colours
        if math.prod(padded) == pixels and shape in (None, padded):
            return data.shape, pad
    size = f"shape {shape}" if shape else f"{pixels:,} pixels"
    raise LabError(f"the images of {data.name} have shape {data.shape}, and no even margin brings them to {size}.")
