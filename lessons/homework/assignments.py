"""Each student's own version of an assignment. docs/homework.md describes them."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from lrbm import assets
from lrbm.engine.errors import LabError

from ..lesson import Assignment, Lesson, Step
from ..mistakes import Mistake, note
from ..prose import Prose, blocks, line_of
from ..questions import NumericQuestion
from ..reading.header import header_of, split_header
from .drawing import OWN_NUMBER, drawn, filled_in, identity, name_in, own_seed
from .handin import HandIn
from .stripping import for_students

READY = assets.FOLDER / "assignment.md"  # outside lessons/, so that neither the course nor a site has it
SPECIMEN = "Specimen"  # the student whose numbers the course itself holds


def read_for_everybody(text: str, read: Callable[[str], Lesson]) -> Lesson:
    """The lesson that `read` makes of the text. An assignment gets the specimen's numbers, and can make the others'."""
    header = header_of(split_header(text)[0])
    if not header.assignment:
        return read(text)
    assignment = Assignment(header.assignment, header.draws, text, read, header.is_stripped)
    _own_numbers_by_step(text)
    lesson = version(assignment, text, drawn(header.draws, SPECIMEN), own_seed(SPECIMEN))
    for step in lesson.steps:
        _keep_the_answer_hidden(step)
    return lesson


def looks_like_an_assignment(path: Path) -> bool:
    """For a file that cannot be read as a lesson."""
    try:
        with path.open("rb") as file:
            return bool(re.search(rb"(?im)^\s*(assignment|draw)\s*:", file.read(2**20)))
    except OSError:
        return False


def outline(lesson: Lesson, student: str) -> Lesson:
    """The student's copy for a list of what is done. If it has a mistake with those numbers, the specimen's will do."""
    try:
        return students_copy(lesson, student or SPECIMEN)
    except LabError:
        return students_copy(lesson, SPECIMEN)


def version(assignment: Assignment, text: str, values: Mapping[str, str], seed: int) -> Lesson:
    """The lesson in `text`, which is the assignment's own or the stripped one, with those numbers."""
    lesson = assignment.read(filled_in(text, values))
    steps = (
        replace(step, seed=seed, drawn={name: values[name] for name in names})
        for step, names in zip(lesson.steps, _own_numbers_by_step(text), strict=False)  # a draft may lack steps
    )
    return replace(lesson, steps=tuple(steps), assignment=assignment)


def with_answers(lesson: Lesson, student: str) -> Lesson:
    """The lesson with the numbers of that name or ID."""
    return _version_for(each, each.template, identity(student)) if (each := lesson.assignment) else lesson


def students_copy(lesson: Lesson, student: str) -> Lesson:
    """The same without its answers. Nothing else of an assignment may reach a browser."""
    return _version_for(each, for_students(each.template), identity(student)) if (each := lesson.assignment) else lesson


def own_version(lesson: Lesson, hand_in: HandIn) -> Lesson:
    """The lesson as that hand-in is to be marked."""
    if lesson.assignment and lesson.assignment.is_stripped:
        raise LabError(f"{lesson.path} is the copy for students, without the answers: mark with your own file.")
    return with_answers(lesson, drawn_for(lesson, hand_in) or own_key(lesson, hand_in))


def own_key(lesson: Lesson, hand_in: HandIn) -> str:
    """The student's name or ID, whichever the assignment draws its numbers from."""
    return hand_in.student_id if lesson.assignment and lesson.assignment.by == "id" else hand_in.student


def drawn_for(lesson: Lesson, hand_in: HandIn) -> str:
    """Whose numbers the student began the assignment with, if at all. They stay when the name is corrected."""
    records = (record for (name, _), record in hand_in.records.items() if name == lesson.name)
    return next((record.drawn_for for record in records if record.drawn_for), "")


def borrowed(lesson: Lesson, hand_in: HandIn) -> str:
    """The name or ID that the numbers were drawn for, if that is not the student's present one."""
    key = drawn_for(lesson, hand_in)
    return key if lesson.assignment and identity(key) != identity(own_key(lesson, hand_in)) else ""


def open_numbers(step: Step) -> set[str]:
    """The numbers of an assignment's experiment that a student may have: the shown and quoted ones, and the goal's."""
    if not (setup := step.setup):
        return set()
    quoted = _quoted([*step.challenge, *(step.explanation.text if step.explanation else ())])
    return {*setup.shown_numbers, *quoted, *(setup.goal.names if setup.goal else ())}


def is_run(step: Step) -> bool:
    """Whether an assignment's experiment has anything to show. If not, it serves only to compute the answer."""
    return bool(step.setup and (step.setup.views or step.setup.controls or open_numbers(step)))


@lru_cache(maxsize=512)
def _version_for(assignment: Assignment, text: str, student: str) -> Lesson:
    try:
        lesson = version(assignment, text, drawn(assignment.draws, student), own_seed(student))
    except Mistake as mistake:
        raise LabError(f"The assignment has a mistake with this student's numbers: {mistake}") from mistake
    if text == assignment.template and not assignment.is_stripped:
        return lesson
    return replace(lesson, steps=tuple(step if is_run(step) else replace(step, setup=None) for step in lesson.steps))


@lru_cache(maxsize=32)
def _own_numbers_by_step(text: str) -> list[list[str]]:
    """The names of the own numbers that a student meets in each step, the header's among them."""
    nodes, lines = blocks(split_header(text)[1]), text.split("\n")
    starts = [line_of(node) - 1 for node in nodes if node.tag == "h2"]
    if not starts:
        return []
    header = lines[: line_of(nodes[0]) - 1]
    for at in (*range(len(header), starts[0]), *starts):
        if OWN_NUMBER.search(lines[at]):
            raise Mistake(at + 1, "Titles and the summary are the same for everybody: quote own numbers in a step.")
    if (stripped := for_students(text)) != text:
        return _own_numbers_by_step(stripped)
    parts = (header + lines[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False))
    return [sorted({name_in(found) for found in OWN_NUMBER.finditer("\n".join(part))}) for part in parts]


def _quoted(nodes: Prose) -> Iterator[str]:
    for node in nodes:
        if not isinstance(node, str):
            yield from [node[1]] if node[0] == "number" else _quoted(node[1:])


def _keep_the_answer_hidden(step: Step) -> None:
    """The leaks that need no run to be seen. `lrbm lesson check` looks for the others."""
    question, setup = step.question, step.setup
    if not (setup and isinstance(question, NumericQuestion) and question.numbers):
        return
    if setup.views is setup.experiment.views:  # the block lists none, and so gets them all
        note(Mistake(setup.line, "A view may show the answer, so list those that students see: `views: []` for none."))
    if (name := question.answer.sole_name) in open_numbers(step):
        advice = f"take it out of `numbers`, `goal` and the text, or ask for something that follows from {name}"
        note(Mistake(question.line, f"{name} is the answer, and the student would be sent it: {advice}."))
