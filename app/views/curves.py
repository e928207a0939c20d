"""The learning curves with their marks, or the hidden units' activity."""

from typing import Any

import numpy as np

from lrbm.app.encoding import rounded
from lrbm.app.focus import Focus
from lrbm.app.parts import one_of
from lrbm.app.views.view import View
from lrbm.engine.inference import infer_hidden

_CURVES = {"error": ("reconstruction",), "weights": ("filters", "laterals"), "activity": ()}
_IMAGES = 16
_BINS = 25


class CurvesView(View):
    every = 4, 6
    answers = ()

    def __init__(self, focus: Focus) -> None:
        super().__init__(focus)
        self.kind = "error"

    def choices(self) -> tuple[object, ...]:
        return *super().choices(), self.kind, self.focus.bench.run.planned

    def on_kind(self, kind: str) -> None:
        self.kind = one_of("kind", kind, _CURVES)

    def draw(self) -> dict[str, Any]:
        focus, history = self.focus, self.focus.state.history
        if self.kind == "activity":
            images = focus.passed_up(focus.test_images(0, _IMAGES))
            hidden = infer_hidden(focus.backend, focus.layers[-1], images, focus.inference).probability
            counts, edges = np.histogram(hidden, _BINS, (0, 1))
            return {"curves": {"kind": self.kind, "edges": rounded(edges), "shares": rounded(counts / hidden.size, 3)}}
        return {
            "curves": {
                "kind": self.kind,
                "updates": [point.update for point in history.points],
                "series": {
                    name: rounded((getattr(point, name) for point in history.points), 3) for name in _CURVES[self.kind]
                },
                "marks": [(mark.update, mark.text) for mark in history.marks],
                "planned": focus.bench.run.planned,
            }
        }
