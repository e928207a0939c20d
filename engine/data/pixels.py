"""From numbers in any layout and range to grey images: uint8 in 0–255, or float32 in 0–1."""

import math

import numpy as np
from PIL import Image

from lrbm.engine.data.dataset import LARGEST_SIDE
from lrbm.engine.data.options import NeedsResize, Size
from lrbm.engine.errors import LabError
from lrbm.engine.jobs import Job

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_ROUNDING = 1e-3
# Fractions that end below this are neither 0–1 nor plausibly 0–255.
_LEAST_BYTE_RANGE = 16
_NUMBERS_AT_A_TIME = 2**18


def row_shape(length: int, shape: Size | None) -> Size | None:
    """The image that a flat row of that length holds, if any."""
    height, width = shape or (math.isqrt(length),) * 2
    return (height, width) if length and height * width == length else None


def misfit(name: str, length: int, shape: Size | None) -> LabError:
    if shape:
        height, width = shape
        return LabError(
            f"A row of {name} has {length:,} values, but the shape {height}x{width} has {height * width:,}."
        )
    return LabError(f"A row of {name} has {length:,} values, which is not a square: give the shape, as height x width.")


def as_images(array: np.ndarray, name: str, shape: Size | None) -> np.ndarray:
    """A view of shape (count, height, width, channels)."""
    if not array.size:
        raise LabError(f"{name} holds no images.")
    if array.dtype.kind not in "buif":
        raise LabError(f"{name} must hold real numbers, not values of type {array.dtype.name}.")
    if array.ndim == 1 or array.shape == shape:
        array = array.reshape(1, -1)
    if array.ndim == 2:
        if not (found := row_shape(array.shape[1], shape)):
            raise misfit(name, array.shape[1], shape)
        array = array.reshape(-1, *found)
    if array.ndim == 3:
        array = array[..., None]
    elif array.ndim == 4 and array.shape[1] in (1, 3, 4) and array.shape[1] < array.shape[3] != 3:
        array = np.moveaxis(array, 1, 3)
    if array.ndim != 4 or array.shape[3] > 4:
        raise LabError(
            f"{name} has shape {array.shape}, but images are (N, H, W), (N, H·W), or in colour (N, H, W, 3)."
        )
    if shape and array.shape[1:3] != shape:
        raise LabError(
            f"{name} holds images of {array.shape[1]}x{array.shape[2]}: leave out the shape, or resize them."
        )
    return array


def full_value(arrays: dict[str, np.ndarray], given: float | None) -> tuple[float, float]:
    """The number that stands for a pixel that is fully on, the same in all these arrays, and the highest in them."""
    highest, where = -math.inf, ""
    for name, array in arrays.items():
        low, high = float(array.min()), float(array.max())
        if not math.isfinite(low + high):
            raise LabError(f"{name} holds values that are not finite (NaN or infinity).")
        if low < -_ROUNDING:
            raise LabError(f"{name} holds negative values, down to {low:g}: bring them to 0–1 or 0–255.")
        if high > highest:
            highest, where = high, name
    top = arrays[where]
    full = given or (1 if highest <= 1 + _ROUNDING else 65535 if highest > 255 and top.dtype.name == "uint16" else 255)
    if given and highest > given * (1 + _ROUNDING):
        raise LabError(f"{where} holds values up to {highest:g}, above the max value {given:g}.")
    if highest > full * (1 + _ROUNDING) or (not given and full == 255 and highest < _LEAST_BYTE_RANGE and highest % 1):
        raise LabError(f"{where} holds values up to {highest:g}, which fits neither 0–1 nor 0–255: give the max value.")
    return full, highest


def flattened(grey: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Laid on white, as a viewer shows it; but strokes that are all light would vanish there, and go on black."""
    light = np.all((grey >= 0.5) | (alpha == 0), axis=(-2, -1), keepdims=True) & alpha.any((-2, -1), keepdims=True)
    return grey * alpha + (1 - alpha) * ~light


def check_side(size: Size, name: str) -> None:
    if max(size) > LARGEST_SIDE:
        raise NeedsResize(
            f"{name} is {size[0]:,}x{size[1]:,} pixels, and the limit is {LARGEST_SIDE} a side: "
            "resize the images, for example to 32x32."
        )


def resized(image: np.ndarray, size: Size | None) -> np.ndarray:
    """Each new pixel is the mean of the old ones that it covers."""
    if size is None or image.shape == size:
        return image
    return np.asarray(Image.fromarray(image).resize(size[::-1], Image.Resampling.BOX))


def stored_type(images: np.ndarray, full: float) -> type:
    """Bytes where they lose nothing."""
    return np.uint8 if images.dtype.kind != "f" and 255 % full == 0 else np.float32


def greyed(images: np.ndarray, full: float, size: Size | None) -> Job[np.ndarray]:
    """Images from `as_images` as a data set holds them, in an array of their own."""
    out: np.ndarray = np.empty((len(images), *(size or images.shape[1:3])), stored_type(images, full))
    step, channels = max(1, _NUMBERS_AT_A_TIME // images[0].size), images.shape[3]
    for start in range(0, len(images), step):
        block = (images[start : start + step].astype(np.float32) / np.float32(full)).clip(0, 1)
        grey = block[..., :3] @ _LUMA if channels >= 3 else block[..., 0]
        if channels in (2, 4):
            grey = flattened(grey, block[..., -1])
        if grey.shape[1:] != out.shape[1:]:
            grey = np.array([resized(image, size) for image in grey])
        out[start : start + step] = np.rint(grey * 255) if out.dtype == np.uint8 else grey.clip(0, 1)
        yield start / len(images)
    return out
