"""The digits and the trained models that figures stand on. Each model is made once, for all visitors."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from lrbm.engine.io.data import as_grids, built_in
from lrbm.engine.jobs import Job, Result
from lrbm.engine.sampling.binarising import thresholded
from lrbm.engine.training.state import RunState

from ..experiments import models
from ..sharing import Shared

SMALL_DIGITS = "mnist-16"
A_THREE = 32  # among the test images
_RESULTS: Shared[list[Any]] = Shared(24)


def grey_digits(which: Any, data: str = SMALL_DIGITS, pad: int = 0) -> np.ndarray:
    """The test images that a list or a slice picks: (count, height, width)."""
    return as_grids(built_in(data).test[which], pad)[:, 0]


def digits(which: Any, data: str = SMALL_DIGITS, pad: int = 0) -> np.ndarray:
    """As `grey_digits`, but each pixel is 0 or 1."""
    return thresholded(grey_digits(which, data, pad)).astype(np.float32)


def digit_labels() -> np.ndarray:
    """Of the test images."""
    return np.asarray(built_in(SMALL_DIGITS).test_labels)


def pretrained(preset: str) -> Job[RunState]:
    return models.trained(models.resolve({"preset": preset, "pretrained": True}), 0)


def model_values(**changes: Any) -> dict[str, Any]:
    """A small model of thresholded digits. An experiment with the same settings shares its training."""
    return models.resolve({"pretrained": False, "schedule": "linear", "learning_rate": 0.2, **changes})


def trained(**changes: Any) -> Job[RunState]:
    return models.trained(model_values(**changes), 0)


def once(key: Hashable, job: Callable[[], Job[Result]]) -> Job[Result]:
    """The result of `job`, which all who give that key share, and so must not change."""

    def keeping(results: list[Any]) -> Job[None]:
        results.append((yield from job()))

    return (yield from _RESULTS.get(key, [], keeping).following())[0]
