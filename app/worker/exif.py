"""The EXIF orientation of PNG and WebP files, which some browsers apply and others do not. All apply a JPEG's."""

import struct
from contextlib import suppress

import numpy as np

PNG = b"\x89PNG\r\n\x1a\n"
_ORIENTATION_TAG, _UPRIGHT = 0x0112, 1


def without_orientation(file: bytes) -> tuple[bytes, int]:
    """The file such that no browser turns it, and its orientation. A PNG that is cut short raises `struct.error`."""
    if file.startswith(PNG):
        place, kind, kept, orientation = len(PNG), b"", [PNG], _UPRIGHT
        while kind != b"IEND" and (kind != b"IDAT" or place != len(file)):
            size, kind = struct.unpack_from(">I4s", file, place)
            chunk, place = file[place : place + size + 12], place + size + 12
            if kind == b"eXIf":
                orientation = _orientation(chunk[8:])
            else:
                kept.append(chunk)
        return b"".join(kept), orientation
    if file[8:12] == b"WEBP":
        place = 12
        while place + 8 <= len(file):
            kind, size = struct.unpack_from("<4sI", file, place)
            if kind == b"EXIF":  # blanked, since the header counts its bytes
                start, stop = place + 8, place + 8 + size
                return file[:start] + bytes(len(file[start:stop])) + file[stop:], _orientation(file[start:stop])
            place += 8 + size + size % 2
    return file, _UPRIGHT


def _orientation(exif: bytes) -> int:
    exif = exif.removeprefix(b"Exif\0\0")
    order = "<" if exif.startswith(b"II") else ">"
    with suppress(struct.error):  # damage here costs no pixel
        (start,) = struct.unpack_from(f"{order}I", exif, 4)
        for number in range(*struct.unpack_from(f"{order}H", exif, start)):
            tag, value = struct.unpack_from(f"{order}H6xH", exif, start + 2 + 12 * number)
            if tag == _ORIENTATION_TAG and 1 <= value <= 8:
                return value
    return _UPRIGHT


def upright(plane: np.ndarray, orientation: int) -> np.ndarray:
    plane = plane.swapaxes(0, 1) if orientation > 4 else plane
    return plane[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]
