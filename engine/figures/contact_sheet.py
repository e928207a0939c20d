"""Images laid out as a picture."""

import math
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from PIL import Image

_GAP_GREY = 200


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
