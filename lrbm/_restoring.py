"""The public face of restoring photographs."""

from typing import Any

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.io.data.dataset import in_unit_range
from lrbm.engine.kernels import host_backend
from lrbm.engine.measures.restoring import estimated_noise
from lrbm.engine.sampling.inference import Inference
from lrbm.engine.sampling.restoring import PatchDenoiser, Restoration
from lrbm.engine.training.state import RunState

from ._checks import number
from ._progress import with_progress

_MOST_PIXELS = 32_000_000


def restore(state: RunState, photograph: Any, noise: float | None, known: Any, progress: bool) -> np.ndarray:
    """`Run.restore`, with the first layer of that state."""
    denoiser = PatchDenoiser(host_backend(), state.layers[0], state.data, Inference.of(state.settings))
    picture = _picture(photograph)
    known = np.ones(picture.shape[:2], bool) if known is None else np.asarray(known, bool)
    if known.shape != picture.shape[:2]:
        raise LabError(f"known must have the photograph's shape, {picture.shape[:2]}, not {known.shape}.")
    if noise is None:
        noise = estimated_noise(picture, known)
    restoration = Restoration(denoiser, picture, number("noise, as a share of white,", noise, 0, 1), known)
    return with_progress(restoration.mending(), "Restoring", progress)


def _picture(photograph: Any) -> np.ndarray:
    try:
        array = np.asarray(photograph)
    except (TypeError, ValueError) as error:
        raise LabError("photograph must be an array of numbers.") from error
    if array.dtype.kind not in "buif" or array.ndim < 2 or array.shape[2:] not in ((), (3,)) or not array.size:
        raise LabError(f"photograph must be numbers of shape (H, W) or (H, W, 3), not of {array.shape}.")
    if array.shape[0] * array.shape[1] > _MOST_PIXELS:
        raise LabError(f"The photograph has more than the limit of {_MOST_PIXELS // 10**6} megapixels.")
    picture = in_unit_range(array).astype(np.float32)
    if not (picture.min() > -3 and picture.max() < 4):  # noise that was added may well leave 0–1
        raise LabError(
            f"photograph must be bytes, or lie about between 0 and 1, not {array.min():g} and {array.max():g}."
        )
    return picture
