"""From numbers in any layout and range to grey or coloured images: uint8 in 0–255, or float32 in 0–1."""

import math
from dataclasses import dataclass

import numpy as np

from ...errors import LabError
from ...jobs import Job
from .dataset import LARGEST_SIDE, in_colour
from .options import NeedsResize, ReadOptions, Size
from .patches import shrinking

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_ROUNDING = 1e-3
# Fractions that end below this are neither 0–1 nor plausibly 0–255.
_LEAST_BYTE_RANGE = 16
_NUMBERS_AT_A_TIME = 2**18
_LINES_AT_A_TIME = 1024


@dataclass(frozen=True)
class Shades:
    """Images (count, height, width[, 3]) as they look on black. A ground would add up to `clear`, of that shape too."""

    on_black: np.ndarray
    clear: np.ndarray | None = None


def are_spins(array: np.ndarray) -> bool:
    """Whether all its values are −1 or +1."""
    return bool(array.min() >= -1 and array.max() <= 1 and (np.abs(array) == 1).all())


def full_value(arrays: dict[str, np.ndarray], given: float | None) -> tuple[float, float]:
    """The number that stands for a pixel that is fully on, the same in all these arrays, and the highest in them."""
    highest, where = -math.inf, ""
    for name, array in arrays.items():
        low, high = float(array.min()), float(array.max())
        if not math.isfinite(low + high):
            raise LabError(f"{name} holds values that are not finite (NaN or infinity).")
        if low < -_ROUNDING:
            raise LabError(
                f"{name} holds negative values, down to {low:g}: bring them to 0–1 or 0–255, or make all −1 or +1."
            )
        if high > highest:
            highest, where = high, name
    top = arrays[where]
    full = given or (1 if highest <= 1 + _ROUNDING else 65535 if highest > 255 and top.dtype.name == "uint16" else 255)
    if given and highest > given * (1 + _ROUNDING):
        raise LabError(f"{where} holds values up to {highest:g}, above the max value {given:g}.")
    if highest > full * (1 + _ROUNDING) or (not given and full == 255 and highest < _LEAST_BYTE_RANGE and highest % 1):
        raise LabError(f"{where} holds values up to {highest:g}, which fits neither 0–1 nor 0–255: give the max value.")
    return full, highest


def dimness(full: float, highest: float, given: float | None, share: float) -> list[str]:
    """A note, if the highest value is below that share of the range that `full_value` found."""
    if given or not 0 < highest < share * full:
        return []
    return [f"The highest value is {highest:g}, read as out of {full:g}: if that is dim, give the max value."]


def on_one_ground(blocks: list[Shades]) -> tuple[list[np.ndarray], list[str]]:
    """The images, and a note. All lie on white, as in a viewer, unless what is drawn is light on the whole."""
    lightness, see_through = 0.0, 0
    for block in blocks:
        if block.clear is not None:
            within = tuple(range(1, block.clear.ndim))
            chosen, white = block.clear.any(axis=within), _white(block.on_black)
            ink, clear = (plane.sum(axis=within, dtype=np.float64)[chosen] for plane in (block.on_black, block.clear))
            # Σ alpha·(grey − ½)
            lightness += float((ink / white - (block.clear[0].size - clear / white) / 2).sum())
            see_through += len(ink)
    if lightness <= 0:
        for block in blocks:
            if block.clear is not None:
                room = np.subtract(_white(block.on_black), block.on_black)
                np.add(block.on_black, np.minimum(room, block.clear, out=room), out=block.on_black)
    ground, drawn = ("black", "light") if lightness > 0 else ("white", "dark")
    note = f"Transparent pixels are taken as {ground}, since what is drawn is mostly {drawn}."
    return [block.on_black for block in blocks], [note] if see_through else []


def _white(pixels: np.ndarray) -> int:
    return 255 if pixels.dtype == np.uint8 else 1


def check_side(size: Size, name: str) -> None:
    if max(size) > LARGEST_SIDE:
        raise NeedsResize(
            f"{name} is {size[0]:,}x{size[1]:,} pixels, and the limit is {LARGEST_SIDE} a side: "
            "resize the images, for example to 32x32, or take patches of them."
        )


def sized(images: np.ndarray, options: ReadOptions) -> np.ndarray:
    """Images (count, height, width[, 3]) as the options have them: resized, or shrunk before patches are cut."""
    if options.resize and images.ndim == 4:
        return np.moveaxis(resized(np.moveaxis(images, 3, 1), options.resize), 1, 3)
    if options.resize or not options.patches:
        return resized(images, options.resize)
    return shrunk(images, shrinking(images.shape[1:3], options.patches))


def size_after(size: tuple[int, ...], options: ReadOptions) -> Size:
    """The size that `sized` gives."""
    factor = shrinking(size, options.patches) if options.patches else 1
    return options.resize or (size[0] // factor, size[1] // factor)


def shrunk(images: np.ndarray, factor: int) -> np.ndarray:
    """The mean of each whole block of that side. A browser does this far faster than `resized`."""
    if factor == 1:
        return images
    height, width = (length // factor * factor for length in images.shape[1:3])
    rows = images[:, :height:factor, :width].astype(np.float32)
    for start in range(1, factor):
        rows += images[:, start:height:factor, :width]
    return sum((rows[:, :, start::factor] for start in range(1, factor)), rows[:, :, ::factor]) / np.float32(factor**2)


def has_colour(images: np.ndarray) -> bool:
    """Whether any of the images (count, height, width[, 3]) is more than grey."""
    return images.ndim == 4 and bool((images[..., 1:] != images[..., :1]).any())


def in_grey(images: np.ndarray) -> np.ndarray:
    """Images (count, height, width[, 3]) by their brightness."""
    return images @ _LUMA if images.ndim == 4 else images


def resized(images: np.ndarray, size: Size | None) -> np.ndarray:
    """Over the last two axes, each new pixel is the mean of the old ones that it covers, wholly or in part."""
    if size is None or images.shape[-2:] == size:
        return images
    # The side that shrinks most goes first, which keeps what lies between small.
    for axis in sorted((-2, -1), key=lambda axis: size[axis] / images.shape[axis]):
        images = _with_height(images.swapaxes(axis, -2), size[axis]).swapaxes(axis, -2)
    return images


def _with_height(images: np.ndarray, new: int) -> np.ndarray:
    """The matrix of overlaps is taken in blocks, since all of it could be larger than the picture."""
    old, out = images.shape[-2], np.zeros((*images.shape[:-2], new, images.shape[-1]), np.float32)
    for start in range(0, old, _LINES_AT_A_TIME):
        stop = min(start + _LINES_AT_A_TIME, old)
        first, last = start * new // old, -(-stop * new // old)
        sources, targets = np.arange(start, stop) * new, np.arange(first, last)[:, None] * old
        overlaps = (np.minimum(sources + new, targets + old) - np.maximum(sources, targets)).clip(0)
        out[..., first:last, :] += overlaps.astype(np.float32) @ images[..., start:stop, :].astype(np.float32)
    return out / np.float32(old)


def stored_type(images: np.ndarray, full: float) -> type:
    """Bytes where they lose nothing."""
    return np.uint8 if images.dtype.kind != "f" and 255 % full == 0 else np.float32


def stored(shares: np.ndarray, kind: type) -> np.ndarray:
    """Values from 0 to 1, in that `stored_type`."""
    shares = shares.clip(0, 1)
    return (np.rint(shares * 255) if kind is np.uint8 else shares).astype(kind)


def has_alpha(images: np.ndarray) -> bool:
    return images.shape[3] in (2, 4)


def shaded(images: np.ndarray, full: float, options: ReadOptions) -> Job[Shades]:
    """Images from `as_images`, in arrays of their own."""
    kind, convert = stored_type(images, full), in_colour if options.colour else in_grey
    shape = (len(images), *size_after(images.shape[1:3], options), *[3] * options.colour)
    out = Shades(np.empty(shape, kind), np.empty(shape, kind) if has_alpha(images) else None)
    step = max(1, _NUMBERS_AT_A_TIME // max(images[0].size, out.on_black[0].size))
    for start in range(0, len(images), step):
        block = (images[start : start + step].astype(np.float32) / np.float32(full)).clip(0, 1)
        values = convert(block[..., :3] if images.shape[3] >= 3 else block[..., 0])
        if out.clear is not None:
            alpha = convert(block[..., -1])
            values = values * alpha
            out.clear[start : start + step] = stored(sized(1 - alpha, options), kind)
        out.on_black[start : start + step] = stored(sized(values, options), kind)
        yield start / len(images)
    return out
