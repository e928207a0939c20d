"""How people's own images are to be read, and how much of them."""

import math
import numbers
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...errors import LabError
from .dataset import LARGEST_SIDE

Size = tuple[int, int]  # height, width
Shape = tuple[int, ...]  # a size, perhaps with the three colours before or after it
MB = 2**20
# A flat row may hold an image above the largest side, as long as it is resized.
_LARGEST_READ_SIDE = 16384


class NeedsResize(LabError):
    """The images are too large, too many or of mixed sizes, and resizing would mend that."""


@dataclass(frozen=True)
class Limits:
    """The most that one reading of data may take."""

    unpacked: int  # bytes, in all files together, out of their zip or gzip
    held: int  # bytes of pixels in memory
    files: int
    images: int
    picture: int  # pixels that one picture decodes to
    reserve: Callable[[int], object] = lambda size: None  # is told of bytes before they are taken, and may refuse

    def check_unpacked(self, size: int, name: str) -> None:
        if size > self.unpacked:
            raise LabError(f"{name} unpacks to more than the limit, {self.unpacked // MB:,} MB.")

    def check_held(self, size: int, name: str, error: type[LabError] = LabError) -> None:
        if size > self.held:
            advice = "resize the images, or take fewer" if error is NeedsResize else "take fewer images"
            raise error(
                f"{name} needs at least {math.ceil(size / MB):,} MB of memory, "
                f"and the limit is {self.held // MB:,} MB: {advice}."
            )
        self.reserve(size)

    def check_files(self, count: int, name: str) -> None:
        if count > self.files:
            raise LabError(f"{name} holds more files than the limit, {self.files:,}.")


OWN_MACHINE = Limits(unpacked=16384 * MB, held=2048 * MB, files=1_000_000, images=5_000_000, picture=80_000_000)
UPLOADS = Limits(unpacked=1024 * MB, held=256 * MB, files=100_000, images=500_000, picture=32_000_000)
MOST_UPLOADED_BYTES = 200 * MB


@dataclass(frozen=True)
class ReadOptions:
    """How to read someone's images: the checked options of `load_data`."""

    shape: Shape | None = None  # of an image as it is stored
    resize: Size | None = None
    invert: bool = False
    max_value: float | None = None  # the number that stands for a pixel that is fully on
    label_column: str | None = None  # first, last, none, a name in the header, or for one-hot columns last:10
    split_seed: int | None = None
    transpose: bool = False  # swap each image's rows and columns, before it is resized
    colour: bool = False
    patches: int | None = None  # their side
    whiten: bool = False

    @classmethod
    def checked(
        cls,
        shape: Any = None,
        resize: Any = None,
        invert: Any = False,
        max_value: Any = None,
        label_column: Any = None,
        split_seed: Any = None,
        transpose: Any = False,
        colour: Any = False,
        patches: Any = None,
        whiten: Any = False,
    ) -> "ReadOptions":
        """From values as a person gives them, perhaps as text."""
        for name, switch in (("invert", invert), ("transpose", transpose), ("colour", colour), ("whiten", whiten)):
            if switch not in (True, False):
                raise LabError(f"{name} must be on or off, not {switch!r}.")
        if label_column is not None and not isinstance(label_column, str):
            raise LabError(f"The label column must be first, last, none or a column's name, not {label_column!r}.")
        if split_seed is not None and not (isinstance(split_seed, numbers.Integral) and 0 <= int(split_seed) < 2**32):
            raise LabError(f"The split seed must be a whole number from 0 to {2**32 - 1:,}, not {split_seed!r}.")
        return cls(
            _shape(shape),
            _size("resize", resize, LARGEST_SIDE),
            bool(invert),
            _max_value(max_value),
            (label_column or "").strip() or None,
            None if split_seed is None else int(split_seed),
            bool(transpose),
            bool(colour),
            _patch_side(patches),
            bool(whiten),
        )


def label_end(label_column: str | None) -> tuple[str, int] | None:
    """The end of a row that the label column names, if it does, and how many columns the label takes there."""
    match = re.fullmatch(r"(first|last)(?:[: ]+([1-9][0-9]{0,3}))?", (label_column or "").lower())
    return (match[1], int(match[2] or 1)) if match else None


def without_colours(shape: Shape) -> Shape:
    return shape if len(shape) == 2 else shape[:2] if shape[2] == 3 else shape[1:]


def _shape(value: Any) -> Shape | None:
    parts = list(value) if isinstance(value, tuple | list) else re.findall(r"[^\sxX×*,]+", str(value))
    if len(parts) != 3 or "3" not in (str(parts[0]), str(parts[2])):
        return _size("shape", value, _LARGEST_READ_SIDE)
    is_last = str(parts[2]) == "3"
    size = _size("shape", parts[:2] if is_last else parts[1:], _LARGEST_READ_SIDE) or ()
    return (*size, 3) if is_last else (3, *size)


def _size(name: str, value: Any, largest: int) -> Size | None:
    if value is None or (isinstance(value, str) and not value.strip()):
        return None
    text = "x".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    match = re.fullmatch(r"([0-9]{1,6})(?:\s*[x×*, ]\s*([0-9]{1,6}))?", text.strip(), re.IGNORECASE)
    size = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
    if not 1 <= min(size) <= max(size) <= largest:
        raise LabError(f"{name} must be height x width, such as 32x24, each from 1 to {largest:,}, not {value!r}.")
    return size


def _patch_side(value: Any) -> int | None:
    if value is None or (isinstance(value, str) and not value.strip()):
        return None
    match = re.fullmatch(r"([0-9]{1,6})(?:\s*[x×*]\s*\1)?", str(value).strip(), re.IGNORECASE)
    if not match or not 2 <= int(match[1]) <= LARGEST_SIDE:
        raise LabError(f"patches must be the side of a square, such as 12, from 2 to {LARGEST_SIDE}, not {value!r}.")
    return int(match[1])


def _max_value(value: Any) -> float | None:
    if value is None or (isinstance(value, str) and not value.strip()):
        return None
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not 1e-30 < number < 1e30:
        raise LabError(f"The max value must be a number above 0, not {value!r}.")
    return number
