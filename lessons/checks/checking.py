"""Would a student meet anything wrong in a lesson? Each failure is a line of text that names its file and line."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from markdown_it.tree import SyntaxTreeNode as Node

from lrbm.engine.errors import LabError
from lrbm.engine.jobs import Job, part

from ..course import BUILT_IN
from ..experiment_run import ExperimentRun
from ..lesson import Lesson, Step
from ..mistakes import known
from ..prose import blocks, line_of
from .assignment_checking import assignment_failures, numeric_failures
from .figure_checking import TERM, FigureCheck, terms_in
from .proofreading import fault_in_formula, slips
from .run_checking import Failure, claim_failures, control_failures, first_run_failures


def count_claims(lesson: Lesson) -> int:
    return sum(len(step.setup.claims) for step in lesson.steps if step.setup)


def as_lines(path: Path, failures: Iterable[Failure]) -> list[str]:
    return [f"{path}:{line}: {text}" for line, text in sorted(dict.fromkeys(failures), key=lambda each: each[0])]


def checking(lesson: Lesson, seeds: Sequence[int]) -> Job[list[str]]:
    """Proofread the lesson, and run every experiment with each seed. Returns a line for each failure."""
    return as_lines(lesson.path, (yield from lesson_failures(lesson, seeds)))


def lesson_failures(lesson: Lesson, seeds: Sequence[int], is_whole: bool = True) -> Job[list[Failure]]:
    """Unless it `is_whole`, the lesson lacks the parts that could not be read."""
    jobs: list[Job[list[Failure]]] = []
    if lesson.assignment and is_whole:
        jobs.append(assignment_failures(lesson, len(seeds), claim_failures))
    else:
        runs = [(step, seed) for seed in seeds for step in lesson.steps]
        jobs += [
            _step_failures(step, seed) for step, seed in runs if seed == seeds[0] or (step.setup and step.setup.seeded)
        ]
    jobs += [first_run_failures(step, step.setup) for step in lesson.steps if step.setup]
    # These take several times as long as the claims, and the lab's tests do as much for its own lessons.
    if lesson.path.resolve().parent != BUILT_IN.resolve():
        jobs += [control_failures(step.setup) for step in lesson.steps if step.setup]
        jobs += [_figure_failures(*each, is_whole) for each in zip(lesson.steps, _formulas(lesson), strict=False)]
    failures = list(slips(lesson.markdown))
    for at, job in enumerate(jobs):
        failures += yield from part(job, at / len(jobs), (at + 1) / len(jobs))
    return failures


def _step_failures(step: Step, seed: int) -> Job[list[Failure]]:
    failures = (yield from claim_failures(step.setup, seed)) if step.setup else []
    has_stopped = step.setup and any(line == step.setup.line for line, _ in failures)
    return failures if has_stopped else failures + (yield from numeric_failures(step, seed))


def _formulas(lesson: Lesson) -> Iterator[list[Node]]:
    """Those in the text of each step."""
    steps: list[list[Node]] = []
    for block in blocks(lesson.markdown):
        steps += [[]] if block.tag == "h2" else []
        if steps:
            steps[-1] += [node for node in block.walk() if node.type.startswith("math_")]
    return iter(steps[-len(lesson.steps) :])


def _figure_failures(step: Step, formulas: list[Node], is_whole: bool) -> Job[list[Failure]]:
    """Work the step's figure, and see that each `\\term` lights up some part of it."""
    failures: list[Failure] = []
    terms = [(line_of(node), name) for node in formulas for name in TERM.findall(node.content)]
    partners: set[str] = set()
    if figure := step.figure:
        yield from (check := FigureCheck(figure)).working()
        failures, partners = check.failures, check.terms
        if not check.has_started:
            return failures
        for tex in sorted(check.formulas):
            terms += [(figure.line, name) for name in TERM.findall(tex)]
            if fault := fault_in_formula(tex):
                failures.append((figure.line, f"In the figure's formula, {fault}."))
        if "$" in figure.hint or "{{" in figure.hint:
            failures.append((figure.line, "A hint is plain text, so a formula or {{name}} in it shows as it is typed."))
    elif not is_whole:
        return failures
    if step.setup and terms:
        with suppress(Exception):  # `claim_failures` names it
            run = yield from ExperimentRun(step.setup, {}, 0).running()
            partners |= terms_in(run.films((*step.setup.views, *step.setup.before)))
    for line, name in ((line, name) for line, names in terms for name in names.split()):
        try:
            known("term", name, sorted(partners))
        except LabError as error:
            cause = str(error) if partners else "The step has no figure with terms."
            failures.append((line, f"\\term{{{name}}} lights up nothing. {cause}"))
    return failures
