"""Signs that a hand-in is not its submitter's, each with its evidence. What honest students share is never one."""

import math
from collections import defaultdict
from dataclasses import replace

from lrbm.engine.io.data.entries import listed

from ..homework.assignments import borrowed, drawn_for, own_key
from ..homework.drawing import identity
from ..lesson import Lesson
from ..questions import NumericQuestion
from .marked import MarkedStep, MarkedStudent
from .names import fits, is_mistyped_id, may_be, spelling
from .replay import DIFFERS
from .same_words import flag_same_words
from .students import SAME_ID, SAME_NAME, Flag, Student

OTHER_NAME, _NUMBERS = "name", "another's numbers"
_BY_CHANCE = 1e-3  # at most, that a student's wrong answers fit some classmate so well


def flag_all(students: list[MarkedStudent], lessons: list[Lesson]) -> None:
    """Add to the students' flags. A hand-in also holds earlier homework and work in class, so only `lessons` count."""
    names = {lesson.name for lesson in lessons}
    students = [
        replace(each, steps={place: step for place, step in each.steps.items() if place[0] in names})
        for each in students
    ]
    _flag_names([each.student for each in students])
    for lesson in lessons:
        if lesson.assignment:
            doing = [each for each in students if any(step.record.has_work for step in _steps(each, lesson))]
            _flag_borrowed_numbers([each.student for each in doing], lesson)
            _flag_borrowed_runs(doing, lesson)
            _flag_borrowed_answers(doing, lesson)
    flag_same_words(students, {each for each in students if any(map(each.student.is_flagged, (OTHER_NAME, _NUMBERS)))})
    for each in students:
        if titles := [f"“{one.step.title}”" for one in each.steps.values() if one.step and one.verdict == DIFFERS]:
            evidence = f"In {listed(titles)}, the file's numbers are not those that its settings give."
            each.student.flags.append(Flag("replay differs", evidence))


def has_anothers_id(student: Student) -> bool:
    """Whether the ID in the student's file may have come with a classmate's work."""
    return student.is_flagged(OTHER_NAME) or (student.is_flagged(SAME_ID) and student.is_flagged(_NUMBERS))


def _steps(marked: MarkedStudent, lesson: Lesson) -> list[MarkedStep]:
    return [each for each in marked.steps.values() if each.lesson == lesson.name and each.step]


def _flag_names(students: list[Student]) -> None:
    accounts = {each: each.submitter.name for each in students if each.submitter and each.submitter.name}
    by_spelling = defaultdict(list)
    for student, account in accounts.items():
        by_spelling[spelling(account)].append(student)
    misfits = [each for each, account in accounts.items() if not may_be(each.hand_in.student, account)]
    # Where most names do not fit, the class was told to type something else, or the platform hides the names.
    is_usual = len(misfits) > max(3, len(accounts) / 2)
    for student, account in accounts.items():
        if fits(typed := student.hand_in.student, account):
            continue
        said = f"{account} submitted a file with the name “{typed}”"
        if any(fits(typed, accounts[each]) for each in by_spelling[spelling(typed)]):
            student.flags.append(Flag(OTHER_NAME, f"{said}, which is a classmate's."))
        elif student in misfits and not is_usual:
            student.flags.append(Flag(OTHER_NAME, f"{said}. It may be another name of theirs."))


def _flag_borrowed_numbers(students: list[Student], lesson: Lesson) -> None:
    """The student whose numbers they are is named, and not flagged: they may not know."""
    sharing = defaultdict(list)
    for student in students:
        for key in {identity(drawn_for(lesson, student.hand_in)), identity(own_key(lesson, student.hand_in))}:
            sharing[key].append(student)
    is_by_id = bool(lesson.assignment and lesson.assignment.by == "id")

    def is_own(student: Student) -> bool:
        return not borrowed(lesson, student.hand_in) and not student.is_flagged(OTHER_NAME)

    for student in students:
        key, typed = drawn_for(lesson, student.hand_in), own_key(lesson, student.hand_in)
        others = [each for each in sharing[identity(key)] if each is not student]
        if others and borrowed(lesson, student.hand_in) and all(map(student.may_have_corrected, others)):
            evidence = f"“{lesson.title}” has the numbers of {listed([each.label for each in others])}."
            student.flags.append(Flag(SAME_NAME, f"{evidence} If that is this student, take the older file away."))
        # Namesakes get the same numbers from their name, but no two have one ID.
        elif others and (not is_own(student) or (is_by_id and any(map(is_own, others)))):
            names = listed([each.label for each in list(filter(is_own, others)) or others])
            evidence = f"“{lesson.title}” was done with the numbers drawn for “{key}”, which are those of {names}."
            student.flags.append(Flag(_NUMBERS, evidence))
        elif borrowed(lesson, student.hand_in) and not (is_mistyped_id(key, typed) if is_by_id else may_be(key, typed)):
            evidence = (
                f"“{lesson.title}” was begun as “{key}” and handed in as “{typed}”. No classmate has those numbers."
            )
            student.flags.append(Flag("other numbers", evidence))


def _flag_borrowed_runs(students: list[MarkedStudent], lesson: Lesson) -> None:
    """A file in which the name was replaced everywhere still has the seed and the numbers that it was made with."""
    recorded: dict[MarkedStudent, dict[tuple[str, str], object]] = defaultdict(dict)  # by step and name
    own: dict[MarkedStudent, dict[tuple[str, str], object]] = defaultdict(dict)
    for marked in students:
        for each in _steps(marked, lesson):
            for name, (then, now) in _numbers_then_and_now(each, marked.student).items():
                recorded[marked][each.name, name], own[marked][each.name, name] = then, now
    odd = [each for each in students if recorded[each] != own[each]]
    if len(odd) > max(3, len(students) / 5):  # then the lecturer has changed the numbers
        return
    for marked in odd:
        owners = [each for each in students if each not in odd and recorded[marked].items() <= own[each].items()]
        if len(owners) == 1:
            values = listed(
                list(dict.fromkeys(f"{name} = {value}" for (_, name), value in recorded[marked].items())), 4
            )
            evidence = f"The file was made with {values}. Those are the numbers of {owners[0].student.label}."
            marked.student.flags.append(Flag(_NUMBERS, evidence))


def _numbers_then_and_now(marked: MarkedStep, student: Student) -> dict[str, tuple[object, object]]:
    """Each drawn number and the seed: as the file has it, and as the student's name or ID gives it."""
    place, step = (marked.lesson, marked.name), marked.step
    _, record = student.source(place).originals[place]
    if not step:
        return {}
    then = record.asked.drawn if record.asked else {}
    numbers: dict[str, tuple[object, object]] = {
        name: (then[name], now) for name, now in step.drawn.items() if name in then
    }
    if step.setup and step.setup.seeded and record.first:
        numbers["seed"] = record.first.seed, step.seed
    return numbers


def _flag_borrowed_answers(students: list[MarkedStudent], lesson: Lesson) -> None:
    """Wrong answers that are right for one classmate. In a large class a single one always is for somebody."""
    values: dict[str, dict[MarkedStudent, float]] = defaultdict(dict)
    for marked in students:
        for each in _steps(marked, lesson):
            if each.value is not None:
                values[each.name][marked] = each.value
    for marked in students:
        wrong = [each for each in _steps(marked, lesson) if each.right is False and each.value is not None]
        if len(wrong) < 2 or marked.student.is_flagged(_NUMBERS):
            continue
        matches: dict[MarkedStudent, dict[MarkedStep, float]] = defaultdict(dict)
        for each in wrong:
            others, chance = _right_for(each, values[each.name], lesson)
            for other in others:
                matches[other][each] = chance
        best, *rest = [*sorted(matches, key=lambda other: len(matches[other]), reverse=True), None]
        if not best or len(found := matches[best]) < 2 or (rest[0] and len(matches[rest[0]]) == len(found)):
            continue
        if (len(students) - 1) * math.comb(len(wrong), len(found)) * math.prod(found.values()) < _BY_CHANCE:
            answers = listed([f"{each.record.answer} in “{each.step.title}”" for each in found if each.step], 6)
            evidence = f"{len(found)} wrong answers are right for the numbers of {best.student.label}: {answers}."
            marked.student.flags.append(Flag("another's answers", evidence))


def _right_for(
    wrong: MarkedStep, values: dict[MarkedStudent, float], lesson: Lesson
) -> tuple[list[MarkedStudent], float]:
    """The classmates for whom that answer is right, and a generous estimate of the chance that it is for any one."""
    step = wrong.step
    if not (step and isinstance(question := step.question, NumericQuestion) and lesson.assignment):
        return [], 1
    given = question.read(wrong.record.answer or "")
    others = [each for each, value in values.items() if question.tolerance.allows(given, value)]
    spread = max(values.values()) - min(values.values())
    is_seeded = question.numbers and step.setup and step.setup.seeded
    draws, used = lesson.assignment.draws, {name.partition(".")[0] for name in step.drawn}
    versions = math.inf if is_seeded else math.prod(len(each) for name, each in draws.items() if name in used)
    # A small class shows little of the answers that there are, so the tolerance and the draws bound the chance too.
    window = 2 * question.tolerance.around(given) / spread if spread else 1
    return others, min(1, max((len(others) - 1) / len(values), window, 1 / versions, 0.01))
