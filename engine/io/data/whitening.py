"""Whitening, which evens out a photograph's strong slow changes and its weak fine detail.

A photograph's statistics are much the same everywhere, so its principal components are nearly the waves of the cosine
transform, over rows, columns and colours. Whitening scales each wave and transforms back, as ZCA does with the
components. Unlike ZCA it needs no matrix of pixels × pixels, and so serves images of any size.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ...errors import LabError

# Each wave's power counts as higher by this share of the mean, so that the weakest, mostly noise, stay weak.
_FLOOR = 0.3
_LEAST_FLOOR = (1 / 255) ** 2 / 12  # the power of rounding to bytes
_LEVELLING_GAIN = 10  # which brings a photograph's patches to a variance of about 1
_NUMBERS_AT_A_TIME = 2**18


@cache
def cosines(length: int) -> np.ndarray:
    """The orthonormal cosine transform, with a wave in each row. Over three colours: grey, and two opponent pairs."""
    waves = np.cos(np.pi / length * np.outer(np.arange(length), np.arange(length) + 0.5))
    return (waves / np.linalg.norm(waves, axis=1, keepdims=True)).astype(np.float32)


def _transformed(values: np.ndarray, back: bool = False) -> np.ndarray:
    """Along every axis but the last, which counts the images."""
    for axis, length in enumerate(values.shape[:-1]):
        matrix = cosines(length).T if back else cosines(length)
        values = (matrix @ values.reshape(int(np.prod(values.shape[:axis])), length, -1)).reshape(values.shape)
    return values


def to_waves(images: np.ndarray) -> np.ndarray:
    """The cosine transform of images (count, height, width[, 3]), with the count as its last axis."""
    return _transformed(np.ascontiguousarray(np.moveaxis(images, 0, -1), np.float32))


def from_waves(waves: np.ndarray) -> np.ndarray:
    return np.moveaxis(_transformed(waves, back=True), -1, 0)


def scaled_waves(images: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Images of shape (count, *gains.shape), with each wave multiplied by its gain."""
    out, step = np.empty(images.shape, np.float32), max(1, _NUMBERS_AT_A_TIME // gains.size)
    for start in range(0, len(images), step):
        waves = to_waves(images[start : start + step]) * gains[..., None].astype(np.float32)
        out[start : start + step] = from_waves(waves)
    return out


def within_margin(
    images: np.ndarray, shape: tuple[int, ...], change: Callable[[np.ndarray], np.ndarray], margin: Any
) -> np.ndarray:
    """Images with the middle part of that `shape` changed, and any margin around it set to `margin`."""
    pad, (height, width) = (images.shape[1] - shape[0]) // 2, shape[:2]
    out = np.full(images.shape, margin, np.float32)
    out[:, pad : pad + height, pad : pad + width] = change(images[:, pad : pad + height, pad : pad + width])
    return out


@dataclass(frozen=True, eq=False)
class Whitening:
    """An invertible map from pixels in 0–1 to values of mean 0 and variance 1. Images are (count, *gains.shape)."""

    mean: np.ndarray  # the mean grey, of shape (); or the mean colour, (3,)
    gains: np.ndarray  # one a wave, in the shape of an image. gains[0, 0] are those of a flat image

    def __post_init__(self) -> None:
        are_floats = self.mean.dtype == self.gains.dtype == np.float32
        if not (are_floats and self.gains.ndim >= 2 and self.mean.shape == self.gains.shape[2:]):
            raise LabError("The whitening has arrays of the wrong type or shape.")
        if not (((self.gains > 1e-6) & (self.gains < 1e6)).all() and ((self.mean >= 0) & (self.mean <= 1)).all()):
            raise LabError("The whitening holds values that are out of range.")

    @classmethod
    def fitted(cls, images: np.ndarray) -> "Whitening":
        """The whitening of images like these, which lie in 0–1."""
        mean = np.asarray(images.mean(axis=(0, 1, 2), dtype=np.float64), np.float32)
        power = np.square(to_waves(images - mean)).mean(axis=-1, dtype=np.float64)
        detail = (power.sum() - power[0, 0].sum()) / power.size
        gains = (power + max(_FLOOR * detail, _LEAST_FLOOR)) ** -0.5
        variance = max(float((power * gains**2).mean()), 0.01)  # images that are all alike have none
        return cls(mean, (gains / np.sqrt(variance)).astype(np.float32))

    @classmethod
    def levelling(cls, shape: tuple[int, ...]) -> "Whitening":
        """One that only fades an image's flat tint, so that noise stays as strong in every other wave."""
        gains = np.full(shape, _LEVELLING_GAIN, np.float32)
        gains[0, 0] /= 100
        return cls(np.full(shape[2:], 0.5, np.float32), gains)

    @property
    def only_levels(self) -> bool:
        return bool((self.gains[1:] == self.gains.max()).all())

    def applied(self, pixels: np.ndarray) -> np.ndarray:
        return scaled_waves(pixels - self.mean, self.gains)

    def undone(self, values: np.ndarray) -> np.ndarray:
        """The inverse of `applied`. What a model makes up may leave 0–1."""
        return scaled_waves(values, 1 / self.gains) + self.mean

    def undone_for_filters(self, filters: np.ndarray) -> np.ndarray:
        """What adding each filter would add to the pixels, but for a flat tint, which would drown all else."""
        gains = 1 / self.gains
        gains[0, 0] = 0
        return scaled_waves(filters, gains)

    @property
    def log_determinant(self) -> float:
        """Added to the log-density of whitened values, it gives that of the pixels."""
        return float(np.log(self.gains.astype(np.float64)).sum())
