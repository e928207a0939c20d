"""Sends a tab the pictures of a lesson's text, a piece at a time. web/learn/lesson_pictures.js asks for them."""

from base64 import b64encode
from collections.abc import Callable
from typing import Any

from lrbm.engine.errors import LabError
from lrbm.lessons.course import Course

from ...protocol.parts import Part

# As text it fits a frame, so a figure that is being dragged never waits behind a picture. A multiple of 3 lets the
# pieces' Base64 be joined.
_PIECE = 36_000


class Pictures(Part):
    """The part "pictures". A key follows from a picture's contents, so only a tab that was sent it can ask."""

    def __init__(self, course: Callable[[], Course]) -> None:
        self._course = course
        self._piece: dict[str, Any] | None = None

    def on_send(self, key: str, number: int, request: str) -> None:
        """Show that piece of a picture. `request` comes back with it."""
        self._piece = {"request": request, "text": None}
        try:
            picture = self._course().picture(key)
            contents = picture.contents()
        except LabError:  # the page shows the picture's words instead
            return
        start = max(number, 0) * _PIECE
        self._piece["text"] = b64encode(contents[start : start + _PIECE]).decode()
        self._piece |= {"kind": picture.kind, "last": start + _PIECE >= len(contents)}

    def show(self) -> dict[str, Any]:
        return {"piece": self._piece}
