"""The `Decoder` of picture files everywhere but in a browser."""

import warnings
from collections.abc import Generator, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from .entries import FileEntry
from .options import Limits, ReadOptions
from .picture_files import Pages, Planes, check_file, check_size, from_bands, least_drafted_side, no_picture, too_large

if TYPE_CHECKING:
    from PIL import Image

# Pillow knows many more, and hands some of them to other programs.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "AVIF")
_BITS_TAG, _PHOTOMETRIC_TAG = 258, 262


def decode_with_pillow(files: Sequence[FileEntry], options: ReadOptions, limits: Limits) -> Iterator[Pages]:
    return (_pages(entry, options, limits) for entry in files)


def _pages(entry: FileEntry, options: ReadOptions, limits: Limits) -> Pages:
    from PIL import Image, ImageOps, UnidentifiedImageError  # only here, so that training does without Pillow

    # Both are about damage or size that is dealt with here.
    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
    warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")
    check_file(entry)
    Image.init()
    with entry.open() as stream:
        try:
            picture = Image.open(stream, formats=[name for name in _FORMATS if name in Image.OPEN])
            for page in range(getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1):
                picture.seek(page)
                if side := least_drafted_side(options):
                    picture.draft(None, (side, side))
                check_size(entry, (picture.height, picture.width), options, limits)
                yield (yield from _planes(ImageOps.exif_transpose(picture), _stored_black(picture), options.colour))
        except Image.DecompressionBombError as error:
            raise too_large(entry, limits) from error
        except UnidentifiedImageError as error:
            raise no_picture(entry) from error


def _stored_black(picture: "Image.Image") -> int | None:
    """The number for black in a deep TIFF in which 0 is white. Pillow turns only the shallow ones round."""
    tags = getattr(picture, "tag_v2", {})
    is_negative = picture.mode.startswith("I;16") and tags.get(_PHOTOMETRIC_TAG) == 0
    return 2 ** tags[_BITS_TAG][0] - 1 if is_negative else None


def _planes(picture: "Image.Image", black: int | None, colour: bool) -> Generator[None, None, Planes]:
    def rows(start: int, stop: int) -> np.ndarray:
        return np.asarray(picture.crop((0, start, picture.width, stop)).convert("RGBA"))

    if picture.mode.startswith(("I", "F")):
        # Pillow's own conversion would cut these off at 255.
        return Planes(np.asarray(picture) if black is None else black - np.asarray(picture))
    if (picture.mode == "L" or (picture.mode in ("LAB", "YCbCr") and not colour)) and not picture.has_transparency_data:
        return Planes(np.asarray(picture.getchannel(0)))  # which is the brightness
    return (yield from from_bands((picture.height, picture.width), rows, colour))
