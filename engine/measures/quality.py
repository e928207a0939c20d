"""Global consistency of fantasies, as numbers. Read all three: one repeated digit wins on distance alone."""

from dataclasses import dataclass

import numpy as np

from ..io.data import Dataset, as_grids
from ..io.data.dataset import in_unit_range
from ..sampling.binarising import thresholded
from ..turns import give_way

FANTASIES = 256
_NEIGHBOURS = 20_000
_PIXELS_AT_A_TIME = 2**22
_REAL_PIXELS = 2**20
_BLANK_BELOW = 0.2  # of the data's mean ink
_IMAGES_AT_A_TIME = 16


@dataclass(frozen=True)
class Quality:
    """How much some images are like the training images.

    A photograph cut at ½ says little. So its distance is a root mean square over pixels in 0–1, and its ink their sum.
    """

    distance: float  # mean Jaccard distance to the nearest training image
    variety: float | None  # exp(entropy) of those neighbours' labels, where the data has labels
    ink: float  # mean pixels on
    data_ink: float


def _as_bits(images: np.ndarray) -> np.ndarray:
    """A column of 64-bit words for each image. Unlike a product of matrices, these are quick in a browser too."""
    packed = np.packbits(thresholded(images).reshape(len(images), -1), axis=1)
    whole_words = np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))))
    return whole_words.view(np.uint64).T.copy()


def _pixels_on(bits: np.ndarray) -> np.ndarray:
    return np.bitwise_count(bits).sum(axis=0, dtype=np.int32).astype(np.float32)


def quality(images: np.ndarray, data: Dataset) -> Quality:
    """Score padded `images`, as the model sees them, against the first 20,000 of `data`."""
    pad = (images.shape[1] - data.shape[0]) // 2
    distance, ink, data_ink = (_in_brightness if data.is_photographic else _in_ink)(images, data, pad)
    variety = None
    if data.train_labels is not None:
        shares = np.unique(data.train_labels[distance.argmin(axis=1)], return_counts=True)[1] / len(images)
        variety = float(np.exp(-(shares * np.log(shares)).sum()))
    return Quality(float(distance.min(axis=1).mean()), variety, ink, data_ink)


def _in_brightness(images: np.ndarray, data: Dataset, pad: int) -> tuple[np.ndarray, float, float]:
    """As `_in_ink`, for photographs. This takes a product of matrices, so it looks at fewer training images."""
    height, width = data.shape[:2]
    ours = data.as_pixels(images)[:, pad : pad + height, pad : pad + width].reshape(len(images), -1)
    real = data.pixels.train[: min(_NEIGHBOURS, max(_IMAGES_AT_A_TIME, _REAL_PIXELS // ours.shape[1]))]
    theirs = in_unit_range(real).reshape(len(real), -1)
    middle = theirs.mean(axis=0)  # taken out, so that float32 keeps the small differences
    centred, squares = theirs - middle, []
    lengths = np.square(centred).sum(axis=1)
    for group in np.array_split(ours - middle, -(-len(ours) // _IMAGES_AT_A_TIME)):
        give_way()
        squares.append(np.square(group).sum(axis=1, keepdims=True) + lengths - 2 * group @ centred.T)
    distance = np.sqrt(np.concatenate(squares).clip(0) / ours.shape[1])
    return distance, float(ours.mean()) * height * width, float(middle.mean()) * height * width


def _in_ink(images: np.ndarray, data: Dataset, pad: int) -> tuple[np.ndarray, float, float]:
    """The distance from each image to each training image, and the mean ink of both."""
    ours = _as_bits(images)
    real, chunk = data.train[:_NEIGHBOURS], max(1, _PIXELS_AT_A_TIME // images[0].size)
    groups = np.array_split(ours, -(-len(images) // _IMAGES_AT_A_TIME), axis=1)
    our_ink, distances, inks = _pixels_on(ours), [], []
    for start in range(0, len(real), chunk):
        give_way()
        theirs = _as_bits(as_grids(real[start : start + chunk], pad))
        inks.append(_pixels_on(theirs))
        common = np.concatenate([_pixels_on(theirs[:, None] & group[..., None]) for group in groups])
        union = our_ink[:, None] + inks[-1] - common
        distances.append((union - common) / np.maximum(union, 1))
    return np.concatenate(distances, axis=1), float(our_ink.mean()), float(np.concatenate(inks).mean())


def count_blank(images: np.ndarray, data: Dataset) -> int:
    """How many of `images`, cut at ½, have less than a fifth of the training images' mean ink.

    The mean ink of fantasies cannot tell: half of them blank and half twice as full looks right.
    """
    return int((thresholded(images).sum(axis=(1, 2)) < _BLANK_BELOW * data.thresholded_mean.sum()).sum())
