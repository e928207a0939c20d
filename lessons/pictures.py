"""A picture in a lesson's text."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass

from lrbm.engine.errors import LabError

MOST_BYTES = 2 * 2**20
# What every browser shows, by how its files begin. A name may lie.
_KINDS = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8",
    "image/webp": rb"RIFF....WEBP",
    "image/svg+xml": rb"(\xef\xbb\xbf)?\s*(<[?!].{0,2000}?)?<svg\b",
}


@dataclass(frozen=True, eq=False)
class Picture:
    """A picture file. Its `key` follows from its contents, so a browser that has it need never ask again."""

    key: str
    kind: str  # its media type
    contents: Callable[[], bytes]

    @classmethod
    def of(cls, contents: bytes, name: str) -> "Picture":
        kind = next((kind for kind, start in _KINDS.items() if re.match(start, contents, re.DOTALL)), None)
        if kind is None:
            raise LabError(f"{name} is not a PNG, JPEG, GIF, WebP or SVG picture: save it as one of those.")
        return cls(hashlib.sha256(contents).hexdigest()[:24], kind, lambda: contents)

    @property
    def address(self) -> str:
        return f"data:{self.kind};base64,{b64encode(self.contents()).decode()}"
