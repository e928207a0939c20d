"""Pictures as PNG files, without Pillow, which a browser does not have."""

import struct
import zlib

import numpy as np

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_GREY, _RGB = 0, 2
_LESS_THE_ROW_ABOVE = 2  # the number of that filter, with which each row begins


def png_bytes(levels: np.ndarray) -> bytes:
    """The file of a uint8 array of shape (height, width), or in colour (height, width, 3)."""
    height, width = levels.shape[:2]
    changes = np.diff(levels.reshape(height, -1), axis=0, prepend=np.uint8(0))
    rows = np.pad(changes, ((0, 0), (1, 0)), constant_values=_LESS_THE_ROW_ABOVE)
    header = struct.pack(">IIBB3x", width, height, 8, _RGB if levels.ndim == 3 else _GREY)
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes(), 9), b"IEND"
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return _SIGNATURE + b"".join(framed)


def png_levels(file: bytes) -> np.ndarray:
    """The inverse of `png_bytes`. It reads no other PNG files."""
    width, height, _, kind = struct.unpack_from(">IIBB", file, file.index(b"IHDR") + 4)
    rows = np.frombuffer(zlib.decompress(file[file.index(b"IDAT") + 4 :]), np.uint8).reshape(height, -1)
    return rows[:, 1:].cumsum(axis=0, dtype=np.uint8).reshape(height, width, *[3] * (kind == _RGB))
