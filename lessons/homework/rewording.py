"""Finds a hand-in's steps and answers again in lessons that were reworded since. docs/homework.md has the rules."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import NamedTuple, TypeVar

from lrbm.engine.errors import LabError

from ..course import Course
from ..lesson import Lesson, Step
from ..links import slug
from ..questions import Choice, NumericQuestion, Question
from ..reading.reader import name_of
from .asked import Asked, digest
from .assignments import with_answers
from .handin import HandIn, Record
from .wording import are_same, contradict, likeness

Place = tuple[str, str]  # a lesson and a step
Candidate = TypeVar("Candidate")

# The evidence that it takes to find a step under another title, and in another lesson or under another step's title.
_ENOUGH, _PLENTY, _TOLD = 3, 5, 100
_TELLING = 15  # characters: "Yes" is an answer to many questions
_ALIKE, _NEARLY_SAME, _MARGIN = 0.6, 0.85, 0.2
_SMALL_EDIT = 3  # words
_MOST_SOUGHT, _MOST_CHOICES = 150, 26  # a search takes milliseconds, and a file may claim anything


class Note(NamedTuple):
    """For the lecturer: a match that was inferred or, if `is_lost`, work that could not be matched."""

    lesson: str
    step: str
    text: str
    is_lost: bool


class Reworded(NamedTuple):
    hand_in: HandIn
    notes: list[Note]


def as_worded_now(hand_in: HandIn, course: Course) -> Reworded:
    """The hand-in in today's names and wordings. A record that cannot be matched for sure is left as it is."""
    places, records, notes = _places_now(hand_in, course), {}, []
    for old, record in hand_in.records.items():
        if not (place := places.get(old)):
            records[old] = record
            if record.has_work:
                notes.append(Note(*old, _why_gone(old, record, course), True))
            continue
        lesson = with_answers(course.lessons[place[0]], record.drawn_for)
        step = next(step for step in lesson.steps if step.name == place[1])
        if is_renamed := old[0] not in course.lessons:
            text = f"The lesson {old[0]} is taken to be “{lesson.title}”."
            notes.append(Note(lesson.name, lesson.steps[0].name, text, False))
        if place[1] != old[1] or (place != old and not is_renamed):
            notes.append(Note(*place, f"The step {'/'.join(old)} is taken to be “{step.title}”.", False))
        records[place], texts = _record_now(record, lesson, step)
        notes += [Note(*place, text, records[place].is_unsure) for text in texts]
    return Reworded(replace(hand_in, records=records), list(dict.fromkeys(notes)))


def _why_gone(place: Place, record: Record, course: Course) -> str:
    lesson, step = place
    if (home := course.lessons.get(lesson)) and home.step(step) and not _own(home, record):
        return "The assignment has a mistake with this student's numbers, which `lrbm lesson check` may find."
    if lesson in course.lessons:
        return f"The lesson has no step {step} any more. If it has a new title, {_advice(step, 'that title')}"
    if any(name_of(broken.path) == lesson for broken in course.broken):
        return f"The lesson {lesson} has a mistake, and was not loaded."
    return f"There is no lesson {lesson}. Name its folder or, if its file was renamed, {_advice(lesson, 'its name')}"


def _advice(was: str, now: str) -> str:
    return f'add `- {{was: "{was}", now: "…"}}`, with {now}, under `reworded:` in the header.'


def _best(scores: Mapping[Candidate, float], least: float, margin: float = 1) -> Candidate | None:
    """The one that scores at least so much, and beats all others by the margin."""
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    if not ranked or (top := scores[ranked[0]]) < least:
        return None
    return ranked[0] if all(top - scores[other] >= margin for other in ranked[1:]) else None


def _told(lesson: Lesson, was: str) -> list[str]:
    """The later wordings of that text, by the lesson's `reworded`."""
    found = [was]
    for known in found:
        found += [now for old, now in lesson.reworded if _is_named(known, old) and now not in found]
    return found[1:]


def renamed_lesson(course: Course, lesson: str) -> str:
    """Today's name of a lesson that a link names by an earlier one, by that lesson's `reworded`; or else `lesson`."""
    heirs = (each.name for each in course.lessons.values() if each.name in map(slug, _told(each, lesson)))
    return lesson if slug(lesson) in course.lessons else next(heirs, lesson)


def renamed_step(lesson: Lesson, step: str) -> str:
    """Today's name of a step that a link names by an earlier title, by the lesson's `reworded`; or else `step`."""
    names = map(slug, [step, *_told(lesson, step)])
    return next((name for name in names if lesson.step(name)), step)


def _is_named(known: str, text: str) -> bool:
    return are_same(known, text) or known == slug(text)


def _places_now(hand_in: HandIn, course: Course) -> dict[Place, Place]:
    """Where each record belongs today. No two get the same place."""
    places = {old: old for old, record in hand_in.records.items() if _is_in_place(old, record, course)}
    sought = dict(islice(((old, each) for old, each in hand_in.records.items() if old not in places), _MOST_SOUGHT))
    homes = {name: _lesson_now(name, sought, course) for name in {name for name, _ in sought}}
    places |= {old: new for old, each in sought.items() if (new := _place_now(old, each, homes[old[0]], course))}
    while clashes := [
        old
        for old, place in places.items()
        if place != old
        and (list(places.values()).count(place) > 1 or (place in hand_in.records and place not in places))
    ]:
        places = {old: place for old, place in places.items() if old not in clashes}
    return places


def _is_in_place(place: Place, record: Record, course: Course) -> bool:
    home = course.lessons.get(place[0])
    lesson = _own(home, record) if home and home.step(place[1]) else None
    return bool(lesson and (step := lesson.step(place[1])) and _is_unchanged(record, lesson, step))


def _lesson_now(name: str, sought: Mapping[Place, Record], course: Course) -> Lesson | None:
    if name in course.lessons:
        return course.lessons[name]
    if any(name_of(broken.path) == name for broken in course.broken):
        return None
    records = {place: record for place, record in sought.items() if place[0] == name}
    titles = {record.asked.lesson for record in records.values() if record.asked}
    scores = {
        lesson: _TOLD * (lesson.name in map(slug, _told(lesson, name)))
        + _PLENTY * (lesson.title in titles)
        + sum(_evidence_in(lesson, step, record) for (_, step), record in records.items())
        for lesson in course.lessons.values()
    }
    return _best(scores, _PLENTY, _ENOUGH)


def _evidence_in(lesson: Lesson, name: str, record: Record) -> int:
    """For the likeliest step of that lesson, if it is enough to go by."""
    own = _own(lesson, record) if bool(lesson.assignment) == bool(record.drawn_for) else None
    most = max((_evidence(name, record, own, step) for step in own.steps), default=0) if own else 0
    return most if most >= _ENOUGH else 0


def _place_now(old: Place, record: Record, home: Lesson | None, course: Course) -> Place | None:
    if not home or not (lesson := _own(home, record)):
        return None
    same = lesson.step(old[1])
    scores = {step: _evidence(old[1], record, lesson, step) for step in lesson.steps}
    # A step that was there before is itself, unless titles have been swapped.
    earlier = record.asked.steps if record.asked else ()
    scores = {
        step: score for step, score in scores.items() if step is same or step.name not in earlier or score >= _PLENTY
    }
    if step := _best(scores, _ENOUGH) or same:
        return lesson.name, step.name
    return _elsewhere(old, record, course)


def _elsewhere(old: Place, record: Record, course: Course) -> Place | None:
    """The step in another lesson that this record is of."""
    others = (each for each in course.lessons.values() if bool(each.assignment) == bool(record.drawn_for))
    lessons = [own for each in others if each.name != old[0] and (own := _own(each, record))]
    scores = {(each.name, step.name): _evidence(old[1], record, each, step) for each in lessons for step in each.steps}
    return _best(scores, _PLENTY)


def _own(lesson: Lesson, record: Record) -> Lesson | None:
    """None if the lesson cannot be read with that student's numbers."""
    try:
        return with_answers(lesson, record.drawn_for)
    except LabError:
        return None


def _is_unchanged(record: Record, lesson: Lesson, step: Step) -> bool:
    if record.asked:
        return record.asked == Asked.of(lesson, step, record.answer)
    return record.answer is None or bool(step.question and step.question.accepts(record.answer))


def _evidence(name: str, record: Record, lesson: Lesson, step: Step) -> int:
    """How much speaks for that step being the record's, whose name was `name`."""
    question, first, setup = step.question, record.first, step.setup
    score = _TOLD * (step.name in map(slug, _told(lesson, name)))
    score += 2 * (name == step.name or likeness(name, step.name) >= _NEARLY_SAME)
    if first and setup and first.experiment == setup.name:
        score += 2 * _has_settings(step, first.settings)
    if not (asked := record.asked):
        choice = question.choice(record.answer) if question else None
        return score + (_weight([choice.source]) if choice else not (question or record.answer))
    score += 3 * (digest(step.text) == asked.text != "")
    if question and are_same(asked.question, question.source):
        score += _weight([asked.question])
    if question and asked.choices:
        score += _weight(set(asked.choices) & {choice.source for choice in question.choices}) * 2 // 3
    if step.explanation and are_same(asked.explain, step.explanation.source):
        score += _weight([asked.explain])
    names = [each.name for each in lesson.steps]
    return score + (len(names) == len(asked.steps) and asked.steps[names.index(step.name)] == name)


def _weight(texts: Iterable[str]) -> int:
    length = sum(map(len, texts))
    return 3 if length >= _TELLING else 2 if length > len("YesNo") else min(length, 1)


def _has_settings(step: Step, then: Mapping[str, Mapping[str, object]]) -> bool:
    """Whether a first run had the settings of that step. They went through JSON, which has no tuples."""
    variants = step.setup.variants if step.setup else ()
    now = {each.name: step.setup.values(each, {}) for each in variants if step.setup}
    return now.keys() == then.keys() and all(
        str(now[variant].get(name, value)).replace("(", "[").replace(")", "]") == str(value)
        for variant, settings in then.items()
        for name, value in settings.items()
    )


def _record_now(record: Record, lesson: Lesson, step: Step) -> tuple[Record, list[str]]:
    """The record of that step, and what the lecturer should be told."""
    asked, answer, question = record.asked, record.answer, step.question
    notes, explain = [], step.explanation.source if step.explanation else ""
    if asked and record.explanation and not are_same(asked.explain, explain):
        notes.append(f"Explanations were written for “{asked.explain}”, which has changed since.")
    if answer is None or (_is_unchanged(record, lesson, step) and bool(record.drawn_for) == bool(lesson.assignment)):
        return replace(record, asked=Asked.of(lesson, step, answer), is_unsure=False), notes
    if not question:
        return replace(record, is_unsure=True), ["This step has no question any more."]
    if doubt := _doubt(record, lesson, step, question):
        return replace(record, is_unsure=True), [doubt]
    if (
        asked
        and not are_same(asked.question, question.source)
        and not _is_told(lesson, asked.question, question.source)
    ):
        notes.append(f"The question “{asked.question}” is taken to be “{question.source}”.")
    if asked and lesson.assignment and asked.text != digest(step.text):
        notes.append("Some answered before the step's text changed. They are marked by today's right answer.")
    if not isinstance(question, NumericQuestion):
        if not (choice := _choice_now(answer, asked, lesson, question)):
            advice = _advice(answer, "today's wording")
            return replace(record, is_unsure=True), [f"The answer “{answer}” is gone. If it was reworded, {advice}"]
        if not are_same(answer, choice.source) and not _is_told(lesson, answer, choice.source):
            notes.append(f"The answer “{answer}” is taken to be “{choice.source}”.")
        answer = choice.source
    return replace(record, answer=answer, asked=Asked.of(lesson, step, answer), is_unsure=False), notes


def _is_told(lesson: Lesson, old: str, new: str) -> bool:
    return any(are_same(each, new) for each in _told(lesson, old))


def _doubt(record: Record, lesson: Lesson, step: Step, question: Question) -> str | None:
    """Why the answer may be to another question than today's."""
    asked, is_numeric = record.asked, isinstance(question, NumericQuestion)
    if lesson.assignment and not record.drawn_for:
        return "This was answered before the lesson became an assignment."
    if is_numeric != bool(asked and not asked.choices):
        return f"This question {'now asks' if is_numeric else 'no longer asks'} for a number."
    if not asked:
        return None
    if moved := [name for name, value in asked.drawn.items() if step.drawn.get(name, value) != value]:
        return f"The student had another value of {', '.join(moved)}: put the header's `draw` back as it was."
    unit = question.unit if isinstance(question, NumericQuestion) else ""
    if (asked.unit or unit == "%") and not are_same(asked.unit, unit) and not _is_told(lesson, asked.unit, unit):
        return f"The unit was “{asked.unit}”, and is now “{unit}”."
    if _is_told(lesson, asked.question, question.source):
        return None
    if contradict(asked.question, question.source, _SMALL_EDIT):
        advice = _advice(asked.question, "today's question")
        return f"The question seems to ask something else now. If it does not, {advice}"
    return None


def _choice_now(answer: str, asked: Asked | None, lesson: Lesson, question: Question) -> Choice | None:
    if choice := question.choice(answer):
        return choice
    for is_it in (are_same, lambda old, new: _is_told(lesson, old, new)):
        if choice := _best({each: is_it(answer, each.source) for each in question.choices}, 1):
            return choice
    if not asked:
        return _best({each: likeness(answer, each.source) for each in question.choices}, _NEARLY_SAME, _MARGIN)
    before = asked.choices[:_MOST_CHOICES]
    olds = [old for old in before if not any(are_same(old, each.source) for each in question.choices)]
    news = [each for each in question.choices if not any(are_same(old, each.source) for old in before)]
    if lesson.assignment:  # or the page would confirm an edited file's guess at what is right
        asked = replace(asked, was_right=None, feedback="")
    # What is inferred never turns a right answer into a wrong one, or the reverse.
    fitting = [each for each in news if asked.was_right in (None, each.right) and not contradict(answer, each.source)]
    if (choice := _best({each: digest(each.feedback) == asked.feedback != "" for each in news}, 1)) in fitting:
        return choice
    if len(olds) == len(news) == len(fitting) == 1:
        return fitting[0]
    choice = _best({each: likeness(answer, each.source) for each in news}, _ALIKE, _MARGIN)
    if (
        choice in fitting
        and choice
        and _best({old: likeness(old, choice.source) for old in olds}, 0, _MARGIN) == answer
    ):
        return choice
    return None
