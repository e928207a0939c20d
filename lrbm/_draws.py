"""What `Run.draw` and `Run.mixing` do: check the arguments, run the chains, and warn."""

import reprlib
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import from_grids
from lrbm.engine.jobs import Job, part
from lrbm.engine.measures.mixing import PAIRS, disagreement, mixing
from lrbm.engine.measures.subject import Subject
from lrbm.engine.model.layer import Layer
from lrbm.engine.model.layer_spec import layer_specs
from lrbm.engine.sampling.draws import TEMPERATURES, Method, Start, draws, passed_up
from lrbm.engine.sampling.own_sampler import OwnSampler, OwnWalk
from lrbm.engine.sampling.tempering import TemperedWalk, inverse_temperatures
from lrbm.engine.sampling.walks import GibbsWalk, WalkMaker
from lrbm.engine.training.importing import STAND_IN

from ._checks import number, whole_number
from ._progress import with_progress
from ._warnings import warn

if TYPE_CHECKING:
    from ._run import Run

SAMPLERS = ("gibbs", "tempering")
STARTS = ("noise", "data", "training")
_MOST_PIXELS = 2**28
_MOST_STEPS = 10**8
_MOST_TRACED_STEPS = 10**5
_DIFFERENCES = {
    "energy": "their energy",
    "visible": "the mean of their visible units",
    "hidden": "the mean of their hidden units",
    "pattern": "the patterns that they show",
}


def own_walk(sampler: OwnSampler) -> WalkMaker:
    return partial(OwnWalk, sampler=sampler)


def method_of(run: "Run", steps: int, temperature: float, sampler: Any, **ladder: Any) -> Method:
    """The checked way to draw. `ladder` holds `rungs` and `hottest`, each None where the run's setting applies."""
    how = whole_number("steps", steps, 1, _MOST_STEPS), number("temperature", temperature, *TEMPERATURES)
    given = {name: value for name, value in ladder.items() if value is not None}
    if not callable(sampler) and not (isinstance(sampler, str) and sampler in SAMPLERS):
        raise LabError(f"sampler must be {', '.join(SAMPLERS)} or a function, not {sampler!r}.")
    if sampler == "tempering":
        chosen = run._engine.settings.changed(given | {"algorithm": "tempering", "batch_size": 1})
        layer_specs(chosen, run._engine.data.shape)  # refuses a ladder that would not fit
        return Method(*how, partial(TemperedWalk, betas=inverse_temperatures(chosen.rungs, chosen.hottest)))
    if given:
        raise LabError(f"{' and '.join(given)} can be given only with the sampler tempering.")
    return Method(*how, own_walk(sampler)) if callable(sampler) else Method(*how)


def _data_start(run: "Run", layers: Sequence[Layer], count: int) -> Start:
    """Test images, evenly spaced, since files are often sorted by label."""
    subject = Subject.of(run._engine.state())
    total = len(subject.data.test)
    images = [subject.test_images(n * total // min(count, total), 1) for n in range(min(count, total))]
    return Start(passed_up(run._engine.backend, layers, np.concatenate(images)))


def _has_data(run: "Run") -> bool:
    return run._engine.data.name != STAND_IN


def _other_start(run: "Run", layers: Sequence[Layer]) -> Start:
    """What noise is compared with. A model's own fantasies came from noise too, and would agree with it."""
    if _has_data(run):
        return _data_start(run, layers, PAIRS)
    return Start(passed_up(run._engine.backend, layers, np.zeros((1, *layers[0].visible.grid), np.float32)))


def _start(run: "Run", layers: Sequence[Layer], count: int, start: Any, known: Any) -> Start:
    if isinstance(start, np.ndarray):
        images = start[None] if start.ndim == len(run._engine.data.shape) else start
        grids = run._grids(images)
        if len(grids) > count:
            raise LabError(f"start holds {len(grids):,} images, but count is only {count:,}.")
        if known is None:
            return Start(passed_up(run._engine.backend, layers, grids))
        if run._engine.data.whitening:
            raise LabError("Each whitened value depends on every pixel, so none can be clamped: use repair.")
        return Start(grids, run._held(images, known) != 0, grids)
    if not isinstance(start, str) or start not in STARTS:
        raise LabError(f"start must be {', '.join(STARTS)} or an array of images, not {reprlib.repr(start)}.")
    if known is not None:
        raise LabError("known says which pixels of start to clamp, so start must be an array of images.")
    if start == "training":
        if (states := Subject.of(run._engine.state()).chain_states) is None:
            raise LabError("This run has no training chains to start from: train it first, or start from noise.")
        return Start(states)
    return _data_start(run, layers, count) if start == "data" else Start()


def draw(
    run: "Run", count: int, seed: int, method: Method, start: Any, known: Any, check: bool, progress: bool
) -> np.ndarray:
    """The draws, in the shape of the data's images."""
    backend, layers = run._engine.backend, run._engine.state().layers
    count = whole_number("count", count, 1, _MOST_PIXELS // layers[0].visible.grid.size)
    seed, chosen = whole_number("seed", seed, 0, 2**32 - 1), layers if known is None else layers[:1]
    beginning = _start(run, chosen, count, start, known)
    if len(chosen) < len(layers):
        warn("Clamped draws of a stack come from its first layer alone: the layers above play no part.")

    def job() -> Job[np.ndarray]:
        share = count / (count + 2 * PAIRS * bool(check))
        found = yield from part(draws(backend, chosen, method, beginning, count, seed), 0, share)
        if check:
            data = beginning._replace(states=_other_start(run, chosen).states)
            if differing := (yield from part(disagreement(backend, chosen, method, data, seed), share, 1)):
                _warn_of_disagreement(differing, method, "data" if _has_data(run) else "a blank image")
        return found

    return run._engine.data.as_pixels(from_grids(with_progress(job(), "Drawing", progress)))


def _warn_of_disagreement(differing: str, method: Method, other: str) -> None:
    steps = method.steps
    fact = (
        f"{steps:,} step{'s' * (steps != 1)}, chains from noise and from {other} still differ in "
        f"{_DIFFERENCES[differing]}, so these draws may not follow p(v) yet"
    )
    if method.walk is GibbsWalk:
        advice = "sampler='tempering'", "--sampler tempering"
    else:
        advice = "another ladder or sampler", "more --rungs and a higher --hottest"
    warn(f"After {fact}. Try more steps, or {advice[0]}.", f"after {fact}. Try more --steps, or {advice[1]}.")


def diagnostics(run: "Run", seed: int, method: Method, progress: bool) -> dict[str, Any]:
    """The fields of a `Mixing`."""
    whole_number("steps", method.steps, 8, _MOST_TRACED_STEPS)
    layers, seed = run._engine.state().layers, whole_number("seed", seed, 0, 2**32 - 1)
    job = mixing(run._engine.backend, layers, method, _other_start(run, layers), seed)
    return asdict(with_progress(job, "Mixing", progress))
