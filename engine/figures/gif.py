"""Animations as GIF files, without Pillow, which a browser does not have."""

import struct
from collections.abc import Sequence

import numpy as np

_CLEAR, _END, _MOST_CODES = 256, 257, 4096
_GREYS = np.arange(256, dtype=np.uint8).repeat(3).tobytes()
_FOR_EVER = b"\x21\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"


def gif_frame(levels: np.ndarray, seconds: float) -> bytes:
    """One frame for `gif_bytes`, from a uint8 array of shape (height, width), or in colour (height, width, 3)."""
    (height, width), flags, table = levels.shape[:2], 0, b""
    if levels.ndim == 3:
        levels, colours = _median_cut(levels)
        flags, table = 0x87, colours.tobytes()  # a table of its own 256 colours follows
    delay = b"\x21\xf9" + struct.pack("<BxH2x", 4, round(100 * seconds))
    packed = _lzw(levels.tobytes())
    blocks = (packed[start : start + 255] for start in range(0, len(packed), 255))
    data = b"".join(bytes([len(block)]) + block for block in blocks)
    return delay + b"\x2c" + struct.pack("<4xHHB", width, height, flags) + table + b"\x08" + data + b"\0"


def gif_bytes(shape: tuple[int, ...], frames: Sequence[bytes]) -> bytes:
    """The file that plays those frames, all of that (height, width), in a loop."""
    screen = struct.pack("<HHB2x", shape[1], shape[0], 0xF7)  # a table of 256 colours follows
    return b"".join([b"GIF89a", screen, _GREYS, _FOR_EVER, *frames, b"\x3b"])


def _median_cut(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's place in a table of 256 colours, and that table (Heckbert, 1982)."""
    _, firsts, places = np.unique(levels @ np.array([2**16, 2**8, 1]), return_index=True, return_inverse=True)
    colours, boxes = levels.reshape(-1, 3)[firsts], [np.arange(len(firsts))]
    for _ in range(8):  # halve each box along the colour in which it is widest
        ordered = [box[colours[box, np.ptp(colours[box], axis=0).argmax()].argsort()] for box in boxes]
        boxes = [half for box in ordered for half in np.array_split(box, 2) if len(half)]
    table, entries = np.zeros((256, 3), np.uint8), np.empty(len(colours), np.uint8)
    for entry, box in enumerate(boxes):
        table[entry], entries[box] = np.rint(colours[box].mean(axis=0)), entry
    return entries[places].reshape(levels.shape[:2]), table


def _lzw(pixels: bytes) -> bytes:
    """Each code stands for a run that has been seen before, and defines a new one: that run and the next pixel."""
    known: dict[int, int] = {}  # a run's code and a pixel: the code of both
    codes, run = [_CLEAR], pixels[0]
    for pixel in pixels[1:]:
        if code := known.get(longer := run << 8 | pixel):
            run = code
            continue
        codes.append(run)
        run, known[longer] = pixel, _END + 1 + len(known)
        if known[longer] == _MOST_CODES - 1:
            codes.append(_CLEAR)
            known.clear()
    codes += run, _END
    # A code has as many bits as the highest one that is defined by then.
    highest = _END + (np.arange(len(codes)) - 1) % (_MOST_CODES - _END)
    highest[0] = _END
    places = np.arange(12)
    bits = (np.array(codes)[:, None] >> places & 1)[highest[:, None] >> places > 0]
    return np.packbits(bits, bitorder="little").tobytes()
