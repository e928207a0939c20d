"""A data set of any real numbers, for Gaussian pixels."""

import numpy as np

from ...errors import LabError
from .dataset import Dataset
from .whitening import Whitening

_WIDEST_RANGE = 1e5


def real_valued(name: str, train: np.ndarray, test: np.ndarray) -> Dataset:
    """Images that a model sees as they are. Beyond 0–1 they are kept under a whitening that only stretches."""
    low, high = min(float(train.min()), float(test.min()), 0), max(float(train.max()), float(test.max()), 1)
    if high - low > _WIDEST_RANGE:
        raise LabError(
            f"{name} reaches from {low:g} to {high:g}, over {_WIDEST_RANGE:,.0f} apart: standardise it first."
        )
    parts = [((part - low) / (high - low)).clip(0, 1).astype(np.float32) for part in (train, test)]
    pixels = Dataset(name, parts[0], parts[1])
    if (low, high) == (0, 1):
        return pixels
    mean, gains = (
        np.full(pixels.shape[2:], -low / (high - low), np.float32),
        np.full(pixels.shape, high - low, np.float32),
    )
    return pixels.whitened(Whitening(mean, gains))
