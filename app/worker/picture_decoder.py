"""The `Decoder` of picture files in a browser, which has no Pillow. web/site/picture_decoder.js is the other half."""

import io
import math
import re
import struct
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from pyodide.ffi import JsException, to_js

from lrbm.engine.errors import LabError
from lrbm.engine.io.data.entries import FileEntry, Unreadable
from lrbm.engine.io.data.options import Limits, ReadOptions, Size
from lrbm.engine.io.data.picture_files import (
    Pages,
    Planes,
    check_file,
    check_size,
    from_bands,
    least_drafted_side,
    no_picture,
)

from .exif import PNG, upright, without_orientation

# The browser answers only between turns, so it is given many pictures at once.
_FILES_AHEAD, _PIXELS_AHEAD = 64, 2**22
_UNKNOWN_TO_BROWSERS = {"TIFF": (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"), "PNM": tuple(b"P%d" % n for n in range(1, 7))}
_INSTALLED_LAB = "or use the installed lab (lrbm serve)"


def decode_in_browser(
    decoding: Any, files: Sequence[FileEntry], options: ReadOptions, limits: Limits
) -> Iterator[Pages]:
    """`decoding` is the class `Decoding`."""
    ahead: deque[tuple[Pages, int]] = deque()
    pixels_ahead = 0
    for entry in files:
        try:
            file, orientation, size = _checked(entry, options, limits)
            started = decoding.new(to_js(file), _shrinking(file, size, options))
            ahead.append((_pages(entry, started, orientation, options.colour), pixels := math.prod(size)))
            pixels_ahead += pixels
        except LabError as error:
            ahead.append((_refusal(error), 0))
        while len(ahead) > _FILES_AHEAD or pixels_ahead > _PIXELS_AHEAD:
            pages, pixels = ahead.popleft()
            pixels_ahead -= pixels
            yield pages
    yield from (pages for pages, _ in ahead)


def _checked(entry: FileEntry, options: ReadOptions, limits: Limits) -> tuple[bytes, int, Size]:
    """The file for the browser, its orientation, and its size."""
    check_file(entry)
    with entry.open() as stream:
        file = stream.read()
        for name, starts in _UNKNOWN_TO_BROWSERS.items():
            if file.startswith(starts):
                raise Unreadable(entry.name, f"a browser cannot decode {name}, so save it as PNG, {_INSTALLED_LAB}")
        # Pillow too keeps only 8 bits of a picture with several channels.
        if file.startswith(PNG) and file[24:26] == b"\x10\0":
            advice = f"so save it with 8 or as .npy, {_INSTALLED_LAB}"
            raise Unreadable(entry.name, f"a browser would drop half of its 16 bits, {advice}")
        if min(size := _stated_size(file)) < 1:
            raise no_picture(entry)
        check_size(entry, size, options, limits)
        return *without_orientation(file), size


def _stated_size(file: bytes) -> Size:
    """Height and width, or −1 for what is no picture. A browser tells them only once it has unpacked every pixel."""
    import imagesize  # only here, since it takes a while to load

    if file[4:11] == b"ftypavi":  # imagesize fails on an AVIF that is to be turned
        extents = (struct.unpack(">II", box) for box in re.findall(rb"(?s)ispe\0{4}(.{8})", file))
        width, height = max(extents, key=math.prod, default=(-1, -1))
    else:
        width, height = imagesize.get(io.BytesIO(file), exif_rotation=False)
    return height, width


def _shrinking(file: bytes, size: Size, options: ReadOptions) -> int:
    """The factor by which Pillow would shrink it."""
    if not (side := least_drafted_side(options)) or not file.startswith(b"\xff\xd8"):
        return 1
    return next((factor for factor in (8, 4, 2) if min(size) >= factor * side), 1)


def _refusal(error: LabError) -> Pages:
    """Raises the error once it is that file's turn."""
    yield None
    raise error.with_traceback(None)


def _pages(entry: FileEntry, decoding: Any, orientation: int, colour: bool) -> Pages:
    def rows(start: int, stop: int) -> np.ndarray:
        return np.frombuffer(decoding.rows(start, stop).to_bytes(), np.uint8).reshape(stop - start, -1, 4)

    while not decoding.isDone:
        yield None
    if not decoding.height:
        raise Unreadable(entry.name, "it is damaged, or of a kind that this browser cannot decode")
    try:
        values, alpha = yield from from_bands((decoding.height, decoding.width), rows, colour)
    except JsException as error:
        raise Unreadable(entry.name, f"it is too large for this browser, so shrink it, {_INSTALLED_LAB}") from error
    finally:
        decoding.close()
    yield Planes(upright(values, orientation), None if alpha is None else upright(alpha, orientation))
