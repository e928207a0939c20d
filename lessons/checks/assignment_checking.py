"""Does an assignment work with every student's numbers, and keep its answers to itself?"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from lrbm.engine.errors import LabError
from lrbm.engine.jobs import Job, part

from ..experiment_run import ExperimentRun
from ..homework.assignments import is_run, open_numbers, version
from ..homework.drawing import OWN_NUMBER, drawn, name_in, own_seed
from ..homework.judging import first_numbers
from ..homework.stripping import for_students
from ..lesson import Assignment, Lesson, Step
from ..mechanism import scene_of
from ..mistakes import Mistake
from ..questions import NumericQuestion
from ..reading.header import split_header
from ..setups import Setup

Failures = list[tuple[int, str]]  # each after its line

_STUDENTS_A_SEED = 2
_ACROSS = 12  # students whose numbers lie evenly from the first of each list to the last
_PRINTED = re.compile(r"[-−]?\d+(?:\.(\d+))?")


def assignment_failures(lesson: Lesson, seeds: int, claims: Callable[[Setup, int], Job[Failures]]) -> Job[Failures]:
    """Read and run the assignment for several students. `claims` tests an experiment's claims with one seed."""
    assignment = lesson.assignment
    assert assignment
    if assignment.is_stripped:
        return [(1, "This is the copy for students, without the answers: check your own file.")]
    students = list(_students(assignment, _STUDENTS_A_SEED * seeds))
    failures = dict([*_unused(assignment), *_faults_in_answers(assignment)])  # one for each line is enough
    showings: dict[int, list[tuple[float, set[str]]]] = {}
    for at, (values, seed, is_thorough) in enumerate(students):
        try:
            own = version(assignment, assignment.template, values, seed)
            version(assignment, for_students(assignment.template), values, seed)
        except Mistake as mistake:
            failures.setdefault(mistake.line, f"{mistake}{_for(values)}")
            continue
        for step in own.steps:
            if is_thorough or not (step.setup and step.setup.seeded):
                job = _step_failures(step, claims, showings if is_thorough else None)
                for line, text in (yield from part(job, at / len(students), at / len(students))):
                    failures.setdefault(line, text + _for(step.drawn))
    for line, found in showings.items():
        # A number that is the same for everybody, such as 2, is bound to stand somewhere.
        if len({value for value, _ in found}) > 1 and (places := set.intersection(*(each for _, each in found))):
            failures.setdefault(line, f"Every student can read this answer in {' and '.join(sorted(places))}.")
    return sorted(failures.items())


def numeric_failures(step: Step, seed: int) -> Job[Failures]:
    """Whether the step's numeric question, if it has one, has a right answer, and none of its slips is right too."""
    if not isinstance(question := step.question, NumericQuestion):
        return []
    try:
        numbers = (yield from ExperimentRun(step.setup, {}, seed).running()).numbers if step.setup else {}
        value, known = question.value(numbers), {**question.settings, **numbers}
        right = [
            slip.value.text for slip in question.slips if question.tolerance.allows(slip.value.value(known), value)
        ]
    except LabError as error:
        return [(question.line, f"This question has no right answer: {error}")]
    if not question.tolerance.allows(float(f"{value:.6f}"), value):
        return [(question.line, f"Nobody will type {value:.12g} exactly: give a tolerance above 0.")]
    return [(question.line, f"`{text}` is listed as wrong, but lies within the tolerance.") for text in right]


def _students(assignment: Assignment, count: int) -> Iterator[tuple[dict[str, str], int, bool]]:
    """Each one's numbers and seed, and whether even its experiments that take time are run."""
    for at in range(1, count + 1):
        yield drawn(assignment.draws, name := f"Student {at:03}"), own_seed(name), True
    for at in range(_ACROSS):
        values = {name: each[round(at * (len(each) - 1) / (_ACROSS - 1))] for name, each in assignment.draws.items()}
        yield values, at, at in (0, _ACROSS - 1)


def _for(values: Mapping[str, str]) -> str:
    return f" A student has {', '.join(f'{name} = {value}' for name, value in values.items())}." if values else ""


def _unused(assignment: Assignment) -> Iterator[tuple[int, str]]:
    used = {name_in(found).partition(".")[0] for found in OWN_NUMBER.finditer(assignment.template)}
    block = split_header(assignment.template)[0].get("draw")
    for name, entry in block.mapping().items() if block else ():
        if name not in used:
            yield entry.line, f"{name} is drawn, and never used: quote it as <<{name}>>."


def _faults_in_answers(assignment: Assignment) -> Iterator[tuple[int, str]]:
    """Own numbers that make a formula other than was meant, or that no student is told."""
    told = {name_in(found).partition(".")[0] for found in OWN_NUMBER.finditer(for_students(assignment.template))}
    for line, text in enumerate(assignment.template.split("\n"), 1):
        if not re.match(r"\s*answer\s*:", text, re.IGNORECASE):
            continue
        if re.search(r"(?<![\d.])\d+<<|>><<|>>\d", text):
            yield line, "An own number is pasted in as text, so 2<<a>> could become 25: write 2 * <<a>>."
        for found in OWN_NUMBER.finditer(text):
            name = name_in(found)
            if name.partition(".")[0] not in told:
                yield line, f"The answer depends on {name}, which students are never told: quote it as <<{name}>>."


def _step_failures(
    step: Step, claims: Callable[[Setup, int], Job[Failures]], showings: dict[int, list[tuple[float, set[str]]]] | None
) -> Job[Failures]:
    """Also adds to `showings`, by the question's line, the right answer and the places that show it."""
    failures = (yield from claims(step.setup, step.seed)) if step.setup else []
    failures = failures or (yield from numeric_failures(step, step.seed))
    if failures or showings is None or not isinstance(question := step.question, NumericQuestion):
        return failures
    try:
        value = question.value(numbers := (yield from first_numbers(step)))
        places = {place for place, data in (yield from _sent(step)).items() if _shows(data, question, value)}
        showings.setdefault(question.line, []).append((value, places))
        return (yield from _left_to_chance(step, question, numbers))
    except LabError as error:
        return [(question.line, f"With seed {step.seed} the step stopped: {error}")]


def _sent(step: Step) -> Job[dict[str, Any]]:
    """What a browser gets as the step opens, by where it stands."""
    sent: dict[str, Any] = {"the step's text": [step.text, step.question and step.question.text, step.challenge]}
    if step.figure:
        sent["the figure"] = scene_of((yield from step.figure.starting({}))).data
    if step.setup and is_run(step):
        run = yield from ExperimentRun(step.setup, {}, step.seed).running()
        sent |= {f"the view {view}": run.films((view,)) for view in step.setup.views}
        sent |= {f"the number {name}": run.numbers.get(name) for name in open_numbers(step)}
    return sent


def _shows(data: Any, question: NumericQuestion, value: float) -> bool:
    """Whether the data holds the value, or that in per cent, rounded to digits that would pass as right."""
    for found in _PRINTED.finditer(json.dumps(data, ensure_ascii=False)):
        printed, rounding = float(found[0].replace("−", "-")), 0.51 * 10 ** -min(len(found[1] or ""), 6)
        for scale in (1, 100, 0.01):
            if abs(printed - value * scale) <= rounding and question.tolerance.allows(printed / scale, value):
                return True
    return False


def _left_to_chance(step: Step, question: NumericQuestion, numbers: dict[str, float]) -> Job[Failures]:
    """Training goes another way on another processor, and a hand-in cannot say what a hidden number was there."""
    hidden = set(question.numbers) - open_numbers(step)
    if not (step.setup and hidden and "updates" in step.setup.experiment.settings):
        return []
    other = (yield from ExperimentRun(step.setup, {}, step.seed + 1).running()).numbers
    if question.tolerance.allows(
        question.value(numbers | {name: other[name] for name in hidden}), question.value(numbers)
    ):
        return []
    advice = "widen the tolerance, or ask for something that follows from the numbers that are shown"
    return [(question.line, f"Chance moves this answer by more than its tolerance: {advice}.")]
