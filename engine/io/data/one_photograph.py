"""One whole photograph out of an upload, small enough to restore while someone watches."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...errors import LabError
from ...jobs import Job
from .dataset import in_unit_range
from .entries import Upload, in_upload
from .options import UPLOADS, ReadOptions
from .picture_files import Decoder, Picture, in_one_range, read_pictures
from .pixels import has_colour, on_one_ground, shrunk

LONGEST_SIDE, _SHORTEST_SIDE = 640, 8
# Pictures that are read for patches may have any size, and are shrunk as they are decoded.
_OPTIONS = ReadOptions(colour=True, patches=_SHORTEST_SIDE)


class Photograph(NamedTuple):
    """`pixels` are float32 in 0–1, of shape (height, width), or if they have any colour (height, width, 3)."""

    name: str
    pixels: np.ndarray
    is_shrunk: bool = False


def read_photograph(upload: Upload, decoder: Decoder) -> Job[Photograph]:
    """Its one picture, shrunk by a whole factor to at most `LONGEST_SIDE`."""
    entries = in_upload(upload, limits := replace(UPLOADS, reserve=upload.reserve))
    if len(entries) != 1:
        raise LabError("Choose one photograph, such as a JPEG or PNG file.")
    for picture in read_pictures(entries[0], next(decoder(entries, _OPTIONS, limits)), _OPTIONS):
        yield 0.5
        if picture:
            return _photograph(picture)
    raise LabError(f"{entries[0].name} holds no picture.")


def _photograph(picture: Picture) -> Photograph:
    in_one_range([picture], None)
    (block,), _ = on_one_ground([picture.shades])
    factor = math.ceil(max(block.shape[1:3]) / LONGEST_SIDE)
    if min(block.shape[1:3]) // factor < _SHORTEST_SIDE:
        height, width = picture.size
        raise LabError(f"{picture.name} is {height:,}x{width:,} pixels, which is too small or too narrow to restore.")
    block = shrunk(in_unit_range(block if has_colour(block) else block[..., 0]), factor)
    return Photograph(picture.name, block[0], block.shape[1:3] != picture.size)
