"""Pictures as cameras, scanners and drawing programs save them: all that does not depend on what decodes them."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from ...errors import LabError
from .collection import in_unit_range
from .entries import FileEntry, Unreadable, blaming
from .options import MB, Limits, ReadOptions, Size
from .patches import LONGEST_SIDE
from .pixels import Shades, check_side, dimness, full_value, in_colour, sized, stored, stored_type

SUFFIXES = {
    "png",
    "jpg",
    "jpeg",
    "jpe",
    "jfif",
    "gif",
    "bmp",
    "tif",
    "tiff",
    "webp",
    "avif",
    "pbm",
    "pgm",
    "ppm",
    "pnm",
}
# Leaving one of these out in silence would lose a person's pictures.
UNREADABLE_SUFFIXES = {"heic", "heif", "dng", "cr2", "cr3", "nef", "arw", "jxl", "psd", "dcm"}
_DRAFT_MARGIN = 8  # this much detail is kept for the resizing to average
_LARGEST_FILE = 400 * MB
_LUMA = 19595, 38470, 7471  # ITU-R 601, in 65,536ths
_PIXELS_AT_A_TIME = 2**18
# A picture's depth gives its range, so only a very dark set is in doubt.
_DIM = 0.25


class Planes(NamedTuple):
    """One picture as decoded and upright, in the numbers of its file."""

    values: np.ndarray  # on black: the brightness, or where colour is asked for perhaps (height, width, 3)
    alpha: np.ndarray | None = None


# The pictures in one file, such as each page of a TIFF. None stands for a pause, in which other work may be done.
Pages: TypeAlias = Iterator[Planes | None]
# Gives the pages of each file in turn. What is wrong with a file is raised by its pages.
Decoder: TypeAlias = Callable[[Sequence[FileEntry], ReadOptions, Limits], Iterator[Pages]]


@dataclass(frozen=True)
class Picture:
    """One picture, on a scale of its own until the whole set says which number is fully on."""

    name: str
    shades: Shades
    scale: float  # the number in the file that is fully on in `shades`
    extremes: np.ndarray  # the lowest and the highest number in the file, in its type
    size: Size  # as decoded


def check_file(entry: FileEntry) -> None:
    """A decoder calls this before it opens a file."""
    if entry.suffix in UNREADABLE_SUFFIXES:
        raise Unreadable(entry.name, f"export {entry.suffix.upper()} pictures as JPEG or PNG first")
    if entry.is_gzipped or entry.size > _LARGEST_FILE:
        raise Unreadable(entry.name, f"a picture must be unpacked, and at most {_LARGEST_FILE // MB} MB")


def least_drafted_side(options: ReadOptions) -> int | None:
    """A decoder may shrink a JPEG to ½, ¼ or ⅛ of its size, as long as each side keeps this length."""
    if options.resize:
        return _DRAFT_MARGIN * max(options.resize)
    return LONGEST_SIDE + 1 if options.patches else None


def check_size(entry: FileEntry, size: Size, options: ReadOptions, limits: Limits) -> None:
    """A decoder calls this before it unpacks a picture's pixels."""
    if size[0] * size[1] > limits.picture:
        raise too_large(entry, limits)
    limits.reserve(4 * size[0] * size[1])
    if not options.resize and not options.patches:
        check_side(size, entry.name)


def too_large(entry: FileEntry, limits: Limits) -> LabError:
    return LabError(f"{entry.name} has more than the limit of {limits.picture // 10**6} megapixels.")


def no_picture(entry: FileEntry) -> Unreadable:
    return Unreadable(entry.name, "it is damaged, or not a picture")


def from_bands(size: Size, rows: Callable[[int, int], np.ndarray], colour: bool) -> Generator[None, None, Planes]:
    """The picture of which `rows(start, stop)` gives a band, as RGBA bytes of shape (rows, width, 4)."""
    values, alpha = np.empty((*size, 3) if colour else size, np.uint8), None
    step = max(1, _PIXELS_AT_A_TIME // size[1])
    for start in range(0, size[0], step):
        band = rows(start, min(start + step, size[0]))
        levels, opacity = band[..., :3] if colour else _brightness(band), band[..., 3]
        if opacity.min() < 255:
            alpha = np.full(size, 255, np.uint8) if alpha is None else alpha
            alpha[start : start + step] = opacity
            levels = (levels * (band[..., 3:] if colour else opacity).astype(np.uint32) + 127) // 255
        values[start : start + step] = levels
        yield
    return Planes(values, alpha)


def _brightness(band: np.ndarray) -> np.ndarray:
    red, green, blue = (band[..., colour] * np.uint32(weight) for colour, weight in enumerate(_LUMA))
    return (red + green + blue + 2**15) >> 16


def read_pictures(entry: FileEntry, pages: Pages, options: ReadOptions) -> Iterator[Picture | None]:
    """The pages of that file, resized. None is a pause, as in `Pages`."""
    with blaming(entry.name):
        for planes in pages:
            yield planes and _picture(*planes, entry.name, options)


def _picture(values: np.ndarray, alpha: np.ndarray | None, name: str, options: ReadOptions) -> Picture:
    extremes = np.array([values.min(), values.max()], values.dtype.newbyteorder("="))
    if extremes.dtype == np.int32 and 0 <= extremes[0] <= extremes[1] <= 65535:
        extremes = extremes.astype(np.uint16)  # Pillow gives some 16-bit formats as 32
    if extremes.dtype == np.uint8:
        scale = options.max_value or (255 if extremes[1] > 1 else 1)
        kind = stored_type(values, scale)
    else:
        scale, kind = options.max_value or max(float(extremes[1]), 1), np.float32
    if not np.isfinite(extremes).all():
        raise LabError(f"{name} holds values that are not finite (NaN or infinity).")
    planes = [stored(sized(values[None], options) / np.float32(scale), kind)]
    if alpha is not None:
        planes.append(stored(1 - sized(alpha[None], options) / np.float32(255), kind))
    shades = Shades(*(map(in_colour, planes) if options.colour else planes))
    return Picture(name, shades, scale, extremes, (values.shape[0], values.shape[1]))


def in_one_range(pictures: list[Picture], max_value: float | None) -> list[str]:
    """Give the pictures of each depth one range, as an array of them would have. Returns notes."""
    notes = []
    for depth in sorted({picture.extremes.dtype for picture in pictures}, key=str):
        alike = [picture for picture in pictures if picture.extremes.dtype == depth]
        lowest = min(alike, key=lambda picture: picture.extremes[0])
        highest = max(alike, key=lambda picture: picture.extremes[1])
        full, top = full_value({picture.name: picture.extremes for picture in (lowest, highest)}, max_value)
        notes += dimness(full, top, max_value, _DIM)
        for picture in alike:
            if picture.scale != full:
                pixels = picture.shades.on_black
                pixels[...] = stored(in_unit_range(pixels) * np.float32(picture.scale / full), pixels.dtype.type)
    return notes
