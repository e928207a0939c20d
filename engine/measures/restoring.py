"""How damaged a photograph is, and how well it was restored. Pictures are (height, width[, 3]), in 0–1."""

import math

import numpy as np

from ..jobs import Job, part
from ..model.simple_filters import blurred, median_filtered, smoothly_filled

_BLUR_WIDTHS = np.geomspace(0.3, 3, 25)  # pixels
_MEDIAN_OF_A_NORMAL_SIZE = 0.6745


def with_noise(picture: np.ndarray, noise: float, seed: int) -> np.ndarray:
    """Gaussian noise of that standard deviation added to each value, which is then cut off at 0 and 1."""
    drawn = np.random.default_rng(seed).standard_normal(picture.shape, np.float32)
    return (picture + np.float32(noise) * drawn).clip(0, 1)


def psnr(picture: np.ndarray, clean: np.ndarray) -> float:
    """The peak signal-to-noise ratio in dB, −10·log₁₀ of the mean squared error: infinite if there is none."""
    error = float(np.square(picture - clean).mean(dtype=np.float64))
    return -10 * math.log10(error) if error else math.inf


def best_blur(noisy: np.ndarray, clean: np.ndarray) -> Job[tuple[np.ndarray, float]]:
    """The Gaussian blur that comes closest to the clean picture, and its width. None can do better."""
    best, best_width = noisy, 0.0
    for place, width in enumerate(_BLUR_WIDTHS):
        if psnr(wider := blurred(noisy, width), clean) < psnr(best, clean):
            break
        best, best_width = wider, float(width)
        yield place / len(_BLUR_WIDTHS)
    return best, best_width


def simply_filtered(
    damaged: np.ndarray, known: np.ndarray, clean: np.ndarray, is_noisy: bool
) -> Job[dict[str, tuple[str, np.ndarray]]]:
    """What can be done without a model, each with its title. Any holes are filled smoothly first."""
    filled, first = smoothly_filled(damaged, known), "" if known.all() else "Smooth fill + "
    if not is_noisy:
        return {"fill": ("Smooth fill", filled)}
    yield 0.1
    median = median_filtered(filled)
    blur, _ = yield from part(best_blur(filled, clean), 0.3, 1)
    return {"median": (f"{first}3×3 median".capitalize(), median), "blur": (f"{first}best blur".capitalize(), blur)}


def estimated_noise(picture: np.ndarray, known: np.ndarray) -> float:
    """From the median size of the finest chequered pattern, which is mostly noise (Donoho and Johnstone, 1994)."""
    chequers = (picture[1:, 1:] - picture[1:, :-1] - picture[:-1, 1:] + picture[:-1, :-1]) / 2
    sizes = np.abs(chequers[known[1:, 1:] & known[1:, :-1] & known[:-1, 1:] & known[:-1, :-1]])
    return min(float(np.median(sizes)) / _MEDIAN_OF_A_NORMAL_SIZE, 1) if sizes.size else 0.0
