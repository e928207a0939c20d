"""Images laid out as a picture."""

import math
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from PIL import Image

_GAP_GREY = 200
_LEAST_SIDE = 24
_CAPTIONS_A_WIDTH = 36  # a sheet is as wide as this many captions are high


def contact_sheet(images: np.ndarray, columns: int | None = None, side: int = 96) -> "Image.Image":
    """`sheet_levels` as a picture of Pillow's."""
    from PIL import Image  # only here, since a browser has none

    return Image.fromarray(sheet_levels(images, columns, side))


def sheet_levels(images: np.ndarray, columns: int | None, side: int) -> np.ndarray:
    """Images in 0–1, each enlarged to about `side` pixels.

    Those of shape (count, height, width) are drawn dark on white, and those of (count, height, width, 3) as they are.
    """
    count, height, width, *colours = images.shape
    columns = columns or math.ceil(math.sqrt(count))
    rows, zoom = math.ceil(count / columns), max(1, side // max(height, width))
    light = (images if colours else 1 - images).clip(0, 1)
    levels = np.rint(255 * light).astype(np.uint8).repeat(zoom, axis=1).repeat(zoom, axis=2)
    cells = np.pad(
        levels, [(0, rows * columns - count), (1, 1), (1, 1), (0, 0)][: images.ndim], constant_values=_GAP_GREY
    )
    sheet = cells.reshape(rows, columns, *cells.shape[1:]).swapaxes(1, 2)
    return sheet.reshape(rows * cells.shape[1], -1, *colours)


def laid_out(images: np.ndarray, columns: int, has_captions: bool) -> tuple[np.ndarray, np.ndarray]:
    """The images' own values in rows, with NaN between them; and (x, y) of each one's caption, from the top left."""
    count, height, width, *colours = images.shape
    columns = min(columns, count)
    zoom = -(-_LEAST_SIDE // max(height, width))  # or a gap would be as thick as a pixel of a tiny image
    gap = max(2, zoom * max(height, width) // _LEAST_SIDE)
    across = zoom * width + gap
    below = max(gap, columns * across // _CAPTIONS_A_WIDTH) if has_captions else gap
    down, (rows, places) = zoom * height + below, np.divmod(np.arange(count), columns)
    sheet = np.full((gap + (rows[-1] + 1) * down, gap + columns * across, *colours), np.nan, np.float32)
    for image, top, left in zip(images, gap + rows * down, gap + places * across, strict=True):
        sheet[top : top + zoom * height, left : left + zoom * width] = image.repeat(zoom, 0).repeat(zoom, 1)
    return sheet, np.array([gap / 2 + (places + 0.5) * across, gap + (rows + 1) * down - below / 2])
