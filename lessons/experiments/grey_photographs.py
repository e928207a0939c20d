"""The shipped photographs in grey, as lessons look at them: whole, and as patches to learn from."""

from functools import cache

import numpy as np

from lrbm.engine.io.data import Dataset, built_in
from lrbm.engine.io.data.photographs import photograph
from lrbm.engine.io.data.whitening import Whitening, scaled_waves

SIDE = 128  # of a whole photograph
_WHITENED_WITHIN = 16  # the side of the patches that its whitening is fitted to
_PATCHES, _SHOWN_PATCHES = 16_000, 64


@cache
def small_photograph(name: str) -> np.ndarray:
    """The brightness, in 0–1, of a square from its middle, shrunk by a whole factor."""
    pixels = photograph(name)
    side = min(pixels.shape[:2]) // SIDE * SIDE
    top, left = ((length - side) // 2 for length in pixels.shape[:2])
    blocks = pixels[top : top + side, left : left + side].reshape(SIDE, side // SIDE, SIDE, -1)
    return blocks.mean(axis=(1, 3), dtype=np.float32) / 255


@cache
def _gains(name: str) -> np.ndarray:
    """One picture is too few to measure each of its waves, so those of a like length share a gain."""
    windows = np.lib.stride_tricks.sliding_window_view(small_photograph(name), (_WHITENED_WITHIN,) * 2)
    gains = Whitening.fitted(windows[::4, ::4].reshape(-1, *windows.shape[2:])).gains
    return gains.repeat(SIDE // _WHITENED_WITHIN, axis=0).repeat(SIDE // _WHITENED_WITHIN, axis=1)


def whitened_photograph(name: str, amount: float) -> np.ndarray:
    """With a mean of 0 and a variance of 1. At an `amount` of 0 nothing else is changed, and at 1 it is whitened."""
    pixels = small_photograph(name)
    values = scaled_waves((pixels - pixels.mean())[None], _gains(name) ** amount)[0]
    return values / values.std()


def pairs(images: np.ndarray, gap: int = 1) -> np.ndarray:
    """Each pixel and the one that far to its right: (count, 2)."""
    return np.column_stack([images[..., :-gap].ravel(), images[..., gap:].ravel()])


def correlation(points: np.ndarray) -> float:
    return float(np.corrcoef(points.T)[0, 1])


@cache
def _pixels(scrambled: bool) -> Dataset:
    patches = built_in("patches-8").pixels.train[:_PATCHES].mean(axis=3, dtype=np.float32) / 255
    if scrambled:
        root = np.linalg.cholesky(np.cov(patches.reshape(_PATCHES, -1).T))
        noise = np.random.default_rng(0).standard_normal((_PATCHES, len(root))) @ root.T
        # At a third of the contrast, it fits into 0–1. Both ways of preparing it take the contrast out again.
        patches = (0.5 + noise / 3).clip(0, 1).astype(np.float32).reshape(patches.shape)
    return Dataset("patches", patches, patches[:_SHOWN_PATCHES], are_patches=True)


@cache
def grey_patches(scrambled: bool, whiten: bool) -> Dataset:
    """8×8 patches with a variance of 1. Scrambled ones are Gaussian noise with the same correlations."""
    data = _pixels(scrambled)
    if whiten:
        return data.whitened()
    return data.whitened(
        Whitening(np.asarray(data.train.mean()), np.full(data.shape, 1 / data.train.std(), np.float32))
    )
