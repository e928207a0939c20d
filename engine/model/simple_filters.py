"""Ways to mend a photograph that need no model, to set beside one. Pictures are (height, width[, 3]), in 0–1."""

import math

import numpy as np

_RELAXATIONS = 12  # at each level of detail


def blurred(picture: np.ndarray, width: float) -> np.ndarray:
    """Gaussian blur of that standard deviation in pixels, with the border mirrored."""
    reach = math.ceil(3 * width)
    taps = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    for _ in range(2):  # down the columns, and then along the rows
        padded = np.pad(picture, [(reach, reach), (0, 0), (0, 0)][: picture.ndim], "symmetric")
        shifted = (float(tap) * padded[at : at + len(picture)] for at, tap in enumerate(taps / taps.sum()))
        picture = sum(shifted, np.zeros_like(picture)).swapaxes(0, 1)
    return picture


def median_filtered(picture: np.ndarray) -> np.ndarray:
    """The median of each 3×3 block, with the border mirrored."""
    padded, (height, width) = np.pad(picture, [(1, 1), (1, 1), (0, 0)][: picture.ndim], "edge"), picture.shape[:2]
    blocks = np.stack([padded[y : y + height, x : x + width] for y in range(3) for x in range(3)], axis=-1)
    blocks.sort(axis=-1)
    return blocks[..., 4].copy()


def smoothly_filled(picture: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The picture with each pixel that is not `known` near the mean of its four neighbours. Some must be known."""
    if known.all():
        return picture
    (height, width), holes = known.shape, np.nonzero(~known)

    def halved(values: np.ndarray) -> np.ndarray:
        rows = np.add.reduceat(values, range(0, height, 2), axis=0)
        return np.add.reduceat(rows, range(0, width, 2), axis=1)

    weights = (known if picture.ndim == 2 else known[..., None]).astype(np.float32)
    counts = halved(weights)
    coarse = halved(picture * weights) / counts.clip(1)
    coarse = smoothly_filled(coarse, counts.reshape(counts.shape[:2]) > 0)
    (y, x), filled = holes, picture.copy()
    filled[holes] = coarse[y // 2, x // 2]
    up, down, left, right = (y - 1).clip(0), (y + 1).clip(0, height - 1), (x - 1).clip(0), (x + 1).clip(0, width - 1)
    for _ in range(_RELAXATIONS):
        filled[holes] = (filled[up, x] + filled[down, x] + filled[y, left] + filled[y, right] + filled[holes]) / 5
    return filled
