"""What a student has drawn in the figures. All tabs of a browser share it, as they do the answers."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from ...history.history import ALL_TABS, History
from ...history.work import Summary, Work

Drawing = dict[str, Any]


class Drawings:
    """By the name of their figure. Each is the same object until it is changed."""

    def __init__(self, history: History, keep: Callable[[Work], object]) -> None:
        self._history, self._keep = history, keep

    def get(self, name: str) -> Drawing | None:
        return self._all.get(name)

    def put(self, name: str, drawing: Drawing) -> None:
        if drawing != (self.get(name) or {}):
            self._history.write_notes(ALL_TABS, "learn", {"drawings": self._all | {name: deepcopy(drawing)}})
            self._history.is_urgent = True

    def keep(self, name: str, title: str) -> None:
        """Give the History that drawing, which is about to be replaced. `title` is its figure's."""
        if drawing := self.get(name):
            self._keep(Work("drawing", Summary(title, "as you left it", ""), {"name": name, "drawing": drawing}))

    def bring_back(self, work: Work) -> None:
        self.keep(name := work.contents["name"], work.summary.title)
        self.put(name, work.contents["drawing"])

    @property
    def _all(self) -> dict[str, Drawing]:
        return self._history.notes(ALL_TABS, "learn").get("drawings", {})
