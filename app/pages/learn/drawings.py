"""What a student has drawn in the figures. All tabs of a browser share it, as they do the answers."""

from copy import deepcopy
from typing import Any

from ...history.history import ALL_TABS, History

Drawing = dict[str, Any]


class Drawings:
    """By the name of their figure. Each is the same object until it is changed."""

    def __init__(self, history: History) -> None:
        self._history = history

    def get(self, name: str) -> Drawing | None:
        return self._all.get(name)

    def put(self, name: str, drawing: Drawing) -> None:
        if drawing != (self.get(name) or {}):
            self._history.write_notes(ALL_TABS, "learn", {"drawings": self._all | {name: deepcopy(drawing)}})
            self._history.is_urgent = True

    @property
    def _all(self) -> dict[str, Drawing]:
        return self._history.notes(ALL_TABS, "learn").get("drawings", {})
