"""Three measures of the run, each worked out in the background from a snapshot."""

from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from lrbm.engine.figures import to_data
from lrbm.engine.figures.energy_charts import inference_chart
from lrbm.engine.jobs import Job, part, restarting
from lrbm.engine.measures.consistency import fantasy_scores, real_quality
from lrbm.engine.measures.likelihood import EFFORTS, likelihoods
from lrbm.engine.measures.mean_field import compare_inference, require_laterals
from lrbm.engine.measures.subject import Subject
from lrbm.engine.training.state import RunState

from ....protocol.encoding import pictures
from ....protocol.parts import Task, one_of
from ....training.footprint import measuring
from . import Tool

if TYPE_CHECKING:
    from ..page import ExplorePage

MEASURES = ("likelihood", "fantasies", "mean_field")
_SHOWN_FANTASIES = 8
_KEPT_LIKELIHOODS = 6


def _likelihood(subject: Subject, effort: str) -> Job[dict[str, Any]]:
    found = yield from likelihoods(subject, EFFORTS[effort])
    by_pixels = {each.binarisation: each.log_likelihood for each in found.values() if not each.preprocessing}
    return asdict(found["sample"]) | {"by_pixels": by_pixels, "effort": effort}


def _fantasies(subject: Subject) -> Job[dict[str, Any]]:
    found = yield from part(fantasy_scores(subject), 0, 0.9)
    yield 0.95
    return {
        "model": asdict(found.quality),
        "real": asdict(real_quality(subject.data)),
        "count": len(found.images),
        "images": pictures(subject.data.shown(found.images[:_SHOWN_FANTASIES])),
    }


def _mean_field(subject: Subject) -> Job[dict[str, Any]]:
    found = yield from compare_inference(subject)
    return found.summary() | {"chart": to_data(inference_chart(found))}


def _description(state: RunState, depth: int) -> str:
    settings = state.settings
    parts = [
        settings.model.upper(),
        f"r = {settings.radius}" if settings.uses("radius") else f"{settings.hidden} units",
    ]
    if settings.lateral_radius > 1:
        parts.append(f"r′ = {settings.lateral_radius}")
    if len(state.layers) > 1:
        parts.append(f"{depth} of {len(state.layers)} layers")
    return ", ".join([*parts, state.data.name, f"update {state.update:,}"])


class Evaluate(Tool):
    """The likelihood, the fantasies' scores and the test of mean field, as `lrbm evaluate` gives them."""

    def __init__(self, page: "ExplorePage") -> None:
        super().__init__(page)
        self._tasks = {measure: Task() for measure in MEASURES}
        self._results: dict[str, dict[str, Any]] = {}
        self._measured: dict[str, object] = {}
        self._likelihoods: list[dict[str, Any]] = []

    @property
    def _version(self) -> object:
        """A token that changes whenever a measure might, and keeps no old weights in memory."""
        return self.selection.lineage, self.selection.state.update, self.selection.state.settings, self.selection.depth

    def on_start(self, measure: str, effort: str = "quick") -> None:
        one_of("The effort", effort, EFFORTS)
        state, depth, version = self.selection.state, self.selection.depth, self._version
        subject = Subject.of(state, depth)
        if one_of("The measure", measure, MEASURES) == "mean_field":
            require_laterals(state.layers[0])
            begin = partial(_mean_field, subject)
        else:
            begin = partial(_likelihood, subject, effort) if measure == "likelihood" else partial(_fantasies, subject)

        def keep(result: dict[str, Any]) -> None:
            about = {"of": _description(state, depth), "is_by_score": state.settings.algorithm == "score"}
            self._results[measure], self._measured[measure] = result | about, version
            if measure == "likelihood":
                self._likelihoods = [self._results[measure], *self._likelihoods][:_KEPT_LIKELIHOODS]

        self.on_cancel(measure)
        self._tasks[measure].start(measuring(restarting(begin), state, self.visitor.host.memory), keep)

    def on_cancel(self, measure: str) -> None:
        self._tasks[one_of("The measure", measure, MEASURES)].cancel()

    def work(self) -> bool:
        return any([task.work() for task in self._tasks.values()])  # noqa: C419 (each gets its turn)

    def show(self) -> dict[str, Any]:
        state = self.selection.state
        return {
            **self._results,
            "model": _description(state, self.selection.depth),
            "has_laterals": bool(state.layers[0].hidden.neighbours),
            "progress": {measure: task.progress for measure, task in self._tasks.items()},
            "outdated": [measure for measure, version in self._measured.items() if version != self._version],
            "likelihoods": self._likelihoods,
        }


TOOL = Evaluate
