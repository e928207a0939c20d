"""Which axes of an array are the images, their height, their width and their colours."""

import math

import numpy as np

from ...errors import LabError
from .dataset import LARGEST_SIDE
from .labels import is_one_hot
from .options import ReadOptions, Shape, without_colours

_FEWEST_PIXELS = 16  # of an image that a note would suggest


def row_shape(length: int, shape: Shape | None) -> Shape | None:
    """The image that a flat row of that length holds, if any."""
    shape = shape or (math.isqrt(length),) * 2
    return shape if length and math.prod(shape) == length else None


def misfit(name: str, rows: np.ndarray, shape: Shape | None, is_whole: bool = True) -> LabError:
    """The refusal of flat rows that are no images, with the option that may read them. They may be only the first."""
    count, length = rows.shape
    fault = "which is not a square: give the shape, as height x width"
    if shape:
        fault = f"but the shape {_text(shape)} has {math.prod(shape):,}"
    hints = []
    if is_whole and not shape and count >= _FEWEST_PIXELS and (column := row_shape(count, None)):
        hints.append(f"If each column is an image, the shape is {_text(column)}.")
    if length % 3 == 0 and (plane := row_shape(length // 3, shape)) and length >= 3 * _FEWEST_PIXELS:
        hints.append(
            f"If it is in colour, the shape is 3x{_text(plane)} for red, green and blue one after another, "
            f"or {_text(plane)}x3 for three values a pixel."
        )
    for extra in range(1, min(length - 3, 101)):
        if row_shape(length - extra, shape):
            ends = {"first": rows[:100, :extra], "last": rows[:100, -extra:]}
            if extra == 1:
                hints.append("If one value is the label, give the label column, first or last.")
            elif end := next((end for end, values in ends.items() if is_one_hot(values)), None):
                hints.append(f"If the {end} {extra} values are a one-hot label, give the label column {end}:{extra}.")
    return LabError(" ".join([f"A row of {name} has {length:,} values, {fault}.", *hints]))


def _text(shape: Shape) -> str:
    return "x".join(map(str, shape))


def is_like_one_image(array: np.ndarray) -> bool:
    """Whether its shape is more that of a picture, grey or in colour, than of many flat rows or thin strips."""
    if array.ndim == 3:
        return array.shape[2] in (1, 3, 4) and min(array.shape[:2]) > 4 and is_like_one_image(array[..., 0])
    if array.ndim != 2:
        return False
    height, width = array.shape
    return max(height, width) <= 2 * min(height, width) and (width <= LARGEST_SIDE or not row_shape(width, None))


def is_one_photograph(array: np.ndarray, options: ReadOptions) -> bool:
    """Whether an array is a single picture, which only the options for photographs lead one to expect."""
    if options.shape or options.label_column:
        return False
    if array.ndim == 3:
        return bool(options.colour or options.patches) and array.shape[2] in (3, 4) and min(array.shape[:2]) > 4
    is_flat = array.ndim == 2 and row_shape(array.shape[1], None) and not is_like_one_image(array)
    return array.ndim == 2 and bool(options.patches) and not is_flat


def as_images(array: np.ndarray, name: str, shape: Shape | None) -> np.ndarray:
    """The array with the shape (count, height, width, channels)."""
    if not array.size:
        raise LabError(f"{name} holds no images.")
    if array.dtype.kind not in "buif":
        raise LabError(f"{name} must hold real numbers, not values of type {array.dtype.name}.")
    if array.ndim == 1 or array.shape == shape:
        array = array.reshape(1, -1)
    if array.ndim == 2:
        if shape and len(array) == math.prod(shape) != array.shape[1]:
            array = array.T
        if not (found := row_shape(array.shape[1], shape)):
            raise misfit(name, array, shape)
        array = array.reshape(-1, *found)
    size = shape and without_colours(shape)
    if array.ndim == 3 and array.shape[:2] == size != array.shape[1:]:
        array = array[None] if array.shape[2] in (3, 4) else np.moveaxis(array, 2, 0)[..., None]
    elif array.ndim == 3:
        array = array[..., None]
    elif array.ndim == 4 and array.shape[:2] == size and size not in (array.shape[1:3], array.shape[2:]):
        array = np.moveaxis(array, 3, 0)
    elif array.ndim == 4 and _has_channels_first(array.shape, size):
        array = np.moveaxis(array, 1, 3)
    if array.ndim != 4 or array.shape[3] > 4:
        hint = ""
        if array.ndim == 4 and array.shape[2] <= 4:
            hint = f" If the last axis counts the images, give the shape {_text(array.shape[:2])}."
        raise LabError(
            f"{name} has shape {array.shape}, but images are (N, H, W), (N, H·W), or in colour (N, H, W, 3).{hint}"
        )
    if size and array.shape[1:3] != size:
        raise LabError(f"{name} holds images of {_text(array.shape[1:3])}: leave out the shape, or resize them.")
    return array


def _has_channels_first(dimensions: Shape, size: Shape | None) -> bool:
    _, first, middle, last = dimensions
    if first not in (1, 3, 4):
        return False
    if last <= 4 and size and (size == (middle, last)) != (size == (first, middle)):
        return size == (middle, last)
    return first < last and (last != 3 or first == 1)


def about_axes(dimensions: Shape, name: str, has_labels: bool) -> list[str]:
    """A note, if an array that was read with no shape given could be meant another way. Labels settle its count."""
    other = None
    match dimensions:
        case (rows, length) if rows == length and not has_labels:
            taken, other = "Each row", f"the array is one image, give the shape {_text(dimensions)}"
        case (rows, _) if rows >= _FEWEST_PIXELS and (column := row_shape(rows, None)) and not has_labels:
            taken, other = "Each row", f"each column is one, give the shape {_text(column)}"
        case (first, middle, last) if last in (3, 4) and min(first, middle) > 4 and not has_labels:
            taken, other = "Each slice along the first axis", f"it is one in colour, give the shape {first}x{middle}"
        case (first, middle, last) if (first == middle != last or last > 4 * max(first, middle)) and not has_labels:
            taken = "Each slice along the first axis"
            other = f"the last axis counts the images, give the shape {first}x{middle}"
        case (_, first, middle, last) if first in (3, 4) and last in (3, 4) and (first, middle) != (middle, last):
            sizes = [f"{first}x{middle}", f"{middle}x{last}"][:: -1 if _has_channels_first(dimensions, None) else 1]
            return [f"The images of {name} are taken as {sizes[0]} in colour: if they are {sizes[1]}, give that shape."]
    return [f"{taken} of {name} is taken as an image: if {other}."] if other else []
