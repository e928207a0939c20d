"""One trial: train a model from nothing, and measure it."""

import io
import math
import time
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..errors import Diverged
from ..figures.contact_sheet import sheet_levels
from ..io.data import Dataset
from ..io.png import png_bytes
from ..io.runs import write_run
from ..jobs import Job, Result, part
from ..kernels import host_backend
from ..measures.consistency import fantasy_scores
from ..measures.likelihood import EFFORTS, likelihood
from ..measures.subject import Subject
from ..training.run import TrainingRun
from ..training.settings import Settings
from ..training.state import RunState

MEASURES = ("log_likelihood", "distance", "variety", "ink", "parameters", "seconds")
STATUSES = ("done", "diverged", "impossible", "failed")
_THUMBNAILS, _THUMBNAIL_COLUMNS, _WIDEST_SHEET = 8, 4, 272


class TrialSpec(NamedTuple):
    """All that a worker needs for a trial, but for the data."""

    settings: dict[str, Any]
    effort: str
    binarize: str
    keep_run: bool = False


@dataclass(frozen=True)
class Outcome:
    """How a trial ended, and what was measured."""

    status: str
    message: str = ""  # why it is not done, or what to distrust
    log_likelihood: float | None = None
    stderr: float | None = None
    kind: str = ""  # of the likelihood: exact, an estimate, or a bound
    distance: float | None = None
    variety: float | None = None
    ink: float | None = None
    parameters: int | None = None
    seconds: float | None = None  # of processor time in training, so that a busy machine does not change it
    picture: bytes = b""  # some fantasies, as a PNG
    run: bytes = b""  # the saved run, if the spec asks for it


def _timed(job: Job[Result]) -> Job[tuple[Result, float]]:
    """The result of `job`, and the processor time that it took. Its slices may run on different threads."""
    seconds = 0.0
    while True:
        start = time.thread_time()
        try:
            share = next(job)
        except StopIteration as end:
            return end.value, seconds + time.thread_time() - start
        seconds += time.thread_time() - start
        yield share


def warm_run(settings: Settings, data: Dataset) -> Job[TrainingRun]:
    """A run at update 0, whose kernels are compiled and loaded already."""
    brief = settings.changed({"gibbs_steps": 1, "iterations": 1})  # more of either needs no other kernel
    yield from TrainingRun.start(brief, data, host_backend()).training(1)
    return TrainingRun.start(settings, data, host_backend())


def run_trial(spec: TrialSpec, data: Dataset) -> Job[tuple[Outcome, RunState | None]]:
    """Train and measure. A run that diverges has no state."""
    settings = Settings().changed(spec.settings)
    try:
        run = yield from part(warm_run(settings, data), 0, 0)
        _, seconds = yield from part(_timed(run.training()), 0, 0.6)
        state = run.state()
    except Diverged as error:
        return Outcome("diverged", f"{str(error).partition(', so ')[0]}."), None
    subject = Subject.of(state)
    fantasies = yield from part(fantasy_scores(subject), 0.6, 0.75)
    outcome = Outcome(
        "done",
        distance=fantasies.quality.distance,
        variety=fantasies.quality.variety,
        ink=fantasies.quality.ink,
        parameters=state.parameter_count,
        seconds=seconds,
        picture=_picture(state.data.shown(fantasies.images)),
    )
    if spec.effort != "none":
        scored = yield from part(likelihood(subject, EFFORTS[spec.effort], spec.binarize), 0.75, 1)
        outcome = replace(outcome, message="The likelihood is not finite.")
        if math.isfinite(scored.log_likelihood + scored.stderr):
            figures: dict[str, Any] = {name: getattr(scored, name) for name in ("log_likelihood", "stderr", "kind")}
            outcome = replace(outcome, message=" ".join(scored.warnings), **figures)
    if spec.keep_run:
        write_run(state, file := io.BytesIO())
        outcome = replace(outcome, run=file.getvalue())
    return outcome, state


def _picture(images: np.ndarray) -> bytes:
    sheet = sheet_levels(images[:_THUMBNAILS], _THUMBNAIL_COLUMNS, side=1)
    scale = min(_WIDEST_SHEET / max(sheet.shape), 1)
    for _ in range(2):  # average in blocks of rows, and then of columns
        starts = np.linspace(0, len(sheet), max(round(len(sheet) * scale), 1), endpoint=False).astype(int)
        sums = np.add.reduceat(sheet, starts, dtype=np.float64)
        sheet = (sums.T / np.diff(starts, append=len(sheet))).T.swapaxes(0, 1)
    return png_bytes(np.rint(sheet).astype(np.uint8))
