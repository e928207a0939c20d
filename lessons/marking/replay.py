"""Whether a recorded run gives the same numbers when it is computed again."""

import json
import math
from dataclasses import replace

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.jobs import Job, part

from ..experiment_run import ExperimentRun
from ..experiments.models import EARLIER_DEFAULTS
from ..homework.handin import Result
from ..setups import MOST_SEED, Setup

# From the best to the worst.
VERDICTS = SAME, WITHIN_CHANCE, CHANGED, DIFFERS = "same", "within chance", "lesson changed", "differs"
CONFIRMED = SAME, WITHIN_CHANCE
_OTHER_SEEDS = 5
# Six runs estimate the spread; Student's t with five degrees of freedom passes 7 about once in a thousand.
_SPREADS = 7 * math.sqrt(1 + 1 / (1 + _OTHER_SEEDS))


def replaying(setup: Setup | None, result: Result) -> Job[str]:
    """Only the lesson says what runs. A hand-in supplies no more than a student could set on the page."""
    setup = setup and _as_it_was(setup, result)
    try:
        run = ExperimentRun(setup, result.controls, result.seed) if setup and setup.name == result.experiment else None
    except LabError:
        run = None
    if not setup or not run or not _same_settings(result, run):
        return CHANGED
    try:
        ours = (yield from run.running()).numbers
        if any(
            name not in result.numbers for name in (*setup.shown_numbers, *(setup.goal.names if setup.goal else ()))
        ):
            return DIFFERS
        theirs = {name: value for name, value in result.numbers.items() if name in ours}
        if not (
            off := [name for name in theirs if not math.isclose(theirs[name], ours[name], rel_tol=1e-4, abs_tol=1e-5)]
        ):
            return SAME
        # Another processor rounds differently, one bit flips, and from there on the run is like one with another seed.
        draws = [ours]
        for offset in range(1, 1 + _OTHER_SEEDS):
            other = ExperimentRun(setup, result.controls, (result.seed + offset) % MOST_SEED)
            draws.append((yield from part(other.running(), 1, 1)).numbers)
    except LabError:
        return DIFFERS
    samples = np.array([[numbers[name] for name in off] for numbers in draws])
    gaps = np.abs([theirs[name] for name in off] - samples.mean(axis=0))
    return WITHIN_CHANCE if (gaps <= _SPREADS * samples.std(axis=0, ddof=1)).all() else DIFFERS


def _as_it_was(setup: Setup, result: Result) -> Setup:
    """The setup without what is newer than the result: such settings have their earlier default, and variants go."""
    named = {name for settings in result.settings.values() for name in settings}
    earlier = {
        name: value for name, value in EARLIER_DEFAULTS.items() if name in setup.experiment.settings.keys() - named
    }
    variants = tuple(variant for variant in setup.variants if variant.name in result.settings)
    # A comparison needs two, so a result with fewer is of another experiment.
    return replace(setup, settings={**earlier, **setup.settings}, variants=variants if variants[1:] else setup.variants)


def _same_settings(result: Result, run: ExperimentRun) -> bool:
    """Settings that a later version adds do not count."""
    now = json.loads(json.dumps(run.values))
    return now.keys() == result.settings.keys() and all(
        now[variant].get(name, value) == value
        for variant, then in result.settings.items()
        for name, value in then.items()
    )
