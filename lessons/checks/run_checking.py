"""Does a step's experiment run, and produce all that the step shows and claims?"""

import json
from collections.abc import Collection, Iterator
from typing import TypeAlias

from lrbm.engine.errors import LabError
from lrbm.engine.jobs import Job, part
from lrbm.engine.training.settings import DECLARED

from ..experiment import Outputs, Values
from ..experiment_run import ExperimentRun
from ..experiments import models
from ..lesson import Step
from ..prose import nodes_in
from ..setups import Claim, Setup

Failure: TypeAlias = tuple[int, str]  # a line, and what is wrong there


def cause_of(error: Exception) -> str:
    """Settings that nobody has tried can trip the lab's own code too."""
    return str(error) if isinstance(error, LabError) else " ".join(f"{type(error).__name__}: {error}".split())[:300]


def claim_failures(setup: Setup, seed: int) -> Job[list[Failure]]:
    """The claims that do not hold with that seed."""
    try:
        yield from ExperimentRun(setup, {}, seed).running()
    except Exception as error:
        return [(setup.line, f"With seed {seed} the experiment stopped: {cause_of(error)}")]
    failures = []
    for claim in setup.claims:
        try:
            numbers = (yield from part(ExperimentRun(setup, claim.chosen, seed).running(), 1, 1)).numbers
        except Exception as error:
            failures.append((claim.line, f"With seed {seed} the experiment stopped: {cause_of(error)}"))
            continue
        if missing := [name for name in claim.comparison.names if name not in numbers]:
            failures.append((claim.line, f"The experiment never reports {missing[0]}."))
        elif claim.comparison.holds(numbers) != claim.expected:
            failures.append((claim.line, _failure(claim, numbers, seed)))
    return failures


def _failure(claim: Claim, numbers: dict[str, float], seed: int) -> str:
    found = ", ".join(f"{name} = {numbers[name]:.4g}" for name in claim.comparison.names)
    verdict = "does not hold" if claim.expected else "holds before anything is changed, so it is no goal"
    return f"With seed {seed}, `{claim.comparison.text}` {verdict}: {found}."


def first_run_failures(step: Step, setup: Setup) -> Job[list[Failure]]:
    """What the step shows or quotes, and its first run lacks."""
    try:
        run = yield from ExperimentRun(setup, {}, step.seed).running()
        is_repeatable = not setup.own_experiment or (yield from _is_repeatable(run))
    except Exception:  # `claim_failures` names it
        return []
    failures = [
        (setup.lines.get(key, setup.line), f"The experiment {fault}.") for key, fault in _faults(run, setup.before)
    ]
    quoted = dict.fromkeys(node[1] for node in nodes_in(step, "number") if node[1] in setup.all_numbers)
    for name in (name for name in quoted if name not in run.numbers):
        failures.append((setup.line, f"The experiment never reports {name}, which the text quotes as {{{{{name}}}}}."))
    if not is_repeatable:
        advice = "draw all random numbers from `np.random.default_rng(seed)`, or no hand-in can be replayed"
        failures.append((setup.line, f"Two runs with the same seed gave different numbers: {advice}."))
    return failures


def _is_repeatable(run: ExperimentRun) -> Job[bool]:
    variant = run.setup.variants[0]
    yield from part(run.setup.experiment.run(run.values[variant.name], run.seed, again := Outputs()), 1, 1)
    return all(run.numbers.get(variant.qualified(name)) == value for name, value in again.numbers.items())


def _faults(run: ExperimentRun, before: Collection[str] = ()) -> Iterator[tuple[str, str]]:
    """Each with the key of the block that asks for what is amiss."""
    setup = run.setup
    for key, views in (("views", setup.views), ("before", before)):
        for view in views:
            try:
                if not (films := run.films((view,))):
                    yield key, f"never shows the view {view}"
                json.dumps(films, allow_nan=False, default=lambda array: array.tolist())
            except ValueError:
                yield key, f"has a NaN or an infinity in the view {view}, which cannot be drawn"
    for key, names in (("numbers", setup.shown_numbers), ("goal", setup.goal.names if setup.goal else ())):
        yield from ((key, f"never reports {name}") for name in names if name not in run.numbers)


def control_failures(setup: Setup) -> Job[list[Failure]]:
    """Run each stop of each control, with the others where they start."""
    try:
        usual = set(_faults((yield from ExperimentRun(setup, {}, 0).running())))
    except Exception:  # `claim_failures` names it
        return []
    failures: list[Failure] = []
    for name, stops in setup.controls.items():
        line = setup.lines[f"controls.{name}"]
        if _is_ignored(setup, name):
            failures.append((line, f"This model ignores {name}, so its control would do nothing."))
            continue
        for stop in stops or ():
            try:
                run = yield from part(ExperimentRun(setup, {name: stop}, 0).running(), 1, 1)
            except Exception as error:
                failures.append((line, f"With {name} at {stop} the experiment stopped: {cause_of(error)}"))
                continue
            faults = [fault for key, fault in _faults(run) if (key, fault) not in usual]
            failures += [(line, f"With {name} at {stop} the experiment {fault}.") for fault in faults]
    return failures


def _is_ignored(setup: Setup, name: str) -> bool:
    """As a dense model ignores a radius, wherever the other controls stand."""
    if name not in DECLARED or setup.experiment.settings[name] is not DECLARED[name] or not setup.takes_a_model:
        return False
    moves: list[Values] = [{other: stop} for other, stops in setup.controls.items() for stop in stops or ()]
    runs = (setup.values(variant, chosen) for variant in setup.variants for chosen in moves)
    return not any(models.settings_of(values, 0).uses(name) for values in runs)
