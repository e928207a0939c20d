"""The course as the Learn page is sent it. Answers and feedback stay on the server until they are due."""

from functools import lru_cache
from typing import Any
from urllib.parse import urlencode, urlsplit

import segno

from lrbm.engine.errors import LabError
from lrbm.lessons.course import Course
from lrbm.lessons.experiment_run import ExperimentRun
from lrbm.lessons.homework.assignments import drawn_for, looks_like_an_assignment, outline
from lrbm.lessons.homework.handin import HandIn, Record, Result
from lrbm.lessons.lesson import Lesson, Step
from lrbm.lessons.prose import Prose, filled
from lrbm.lessons.questions import NumericQuestion
from lrbm.lessons.setups import Setup

from . import numeric
from .homework import tasks

_ABOUT_THE_FIRST_RUN = ["p", ["em", "That describes the first run. The experiment now shows another."]]


def overview(course: Course, progress: HandIn, opened: Lesson | None = None) -> dict[str, Any]:
    """The list of lessons, with how far the student is in each. A hidden one is in it only while it is `opened`."""

    def about(lesson: Lesson, step: Step) -> dict[str, Any]:
        record = progress.record(lesson.name, step.name)
        done, right = is_done(lesson, step, record), None if lesson.assignment else _is_right(step, record)
        return {"name": step.name, "title": step.title, "done": done, "right": right}

    def steps(lesson: Lesson) -> list[dict[str, Any]]:
        if lesson.assignment:
            lesson = outline(lesson, drawn_for(lesson, progress))
        return [about(lesson, step) for step in lesson.steps]

    lessons = [
        {"name": lesson.name, "title": lesson.title, "summary": lesson.summary, "minutes": lesson.minutes}
        | {"steps": steps(lesson), "assignment": bool(lesson.assignment)}
        | {"number": course.number(lesson.name), "hidden": lesson.name not in course.listed}
        for lesson in map(
            course.lessons.__getitem__, dict.fromkeys([*course.listed, *([opened.name] if opened else [])])
        )
    ]
    about_all = {"title": course.title, "introduction": course.introduction, "mistakes": _mistakes(course)}
    return about_all | {"lessons": lessons, "student": progress.student}


@lru_cache(maxsize=2)
def _mistakes(course: Course) -> list[str]:
    """A message may quote the faulty line, which in an assignment may hold an answer."""
    unsaid = "This assignment has a mistake, which `lrbm lesson check` names."
    return [
        f"{broken.path.name}, line {broken.line}: {unsaid if looks_like_an_assignment(broken.path) else broken.message}"
        for broken in course.obstacles
    ]


def is_done(lesson: Lesson, step: Step, record: Record) -> bool:
    return bool(record.drawn_for) and all(tasks(step, record).values()) if lesson.assignment else record.completes(step)


def _is_right(step: Step, record: Record) -> bool | None:
    """Whether a prediction was right is not given away before its experiment has run."""
    if not step.question or not record.answers(step) or (step.setup and not record.first):
        return None
    if isinstance(step.question, NumericQuestion):
        return numeric.is_right(step.question, record)
    return bool((choice := step.question.choice(record.answer)) and choice.right)


@lru_cache(maxsize=256)
def _opening(course: Course, step: Step) -> tuple[Prose, Prose, frozenset[str]]:
    """A step's text and question with their glossary terms, and which those are."""
    seen: set[str] = set()
    text = course.glossary.marked(step.text, seen)
    return text, course.glossary.marked(step.question.text if step.question else [], seen), frozenset(seen)


@lru_cache(maxsize=256)
def step(course: Course, lesson: Lesson, step: Step, is_locked: bool = False) -> dict[str, Any]:
    """What a student may see of a step before answering. An assignment `is_locked` until it has the student's name."""
    about = {"lesson": lesson.name, "name": step.name, "title": step.title, "assignment": bool(lesson.assignment)}
    if is_locked:
        return about | {"locked": True}
    (text, asked, _), question = _opening(course, step), step.question
    kind = {"numeric": {"unit": question.unit}} if isinstance(question, NumericQuestion) else {}
    return about | {
        "text": text,
        "question": question and {"text": asked, "choices": [choice.text for choice in question.choices]} | kind,
        "points": step.points,
        "seed": step.seed,
        "figure": bool(step.figure),
        "experiment": step.setup and _experiment(step.setup),
    }


def _experiment(setup: Setup) -> dict[str, Any]:
    experiment = setup.experiment
    controls = [
        {"name": name, "label": (declared := experiment.settings[name]).label, "stops": stops}
        | {"axes": declared.metadata["axes"] if stops is None else None}
        for name, stops in setup.controls.items()
    ]
    return {"controls": controls, "clock": experiment.clock, "byHand": experiment.by_hand, "seeded": setup.seeded}


def record(course: Course, lesson: Lesson, step: Step, record: Record, on_screen: Result | None) -> dict[str, Any]:
    """What the student has done in the step, and the text that this has earned, as it stands beside `on_screen`."""
    question, is_answered = step.question, record.answers(step)
    choices = question.choices if question else ()
    choice = question.choice(record.answer) if question and is_answered else None
    shown: dict[str, Any] = {
        "of": [lesson.name, step.name],
        # A number counts as the first and only choice.
        "answer": choices.index(choice) if choice else 0 if is_answered else None,
        "earlier": record.answer if question and record.is_unsure else None,
        "ran": False,
    }
    if (question and not is_answered and not lesson.assignment) or (step.setup and not record.first):
        return shown
    texts = step.setup.texts(record.first.numbers) if step.setup and record.first else {}
    seen = set(_opening(course, step)[2])

    def text(nodes: Prose) -> Prose:
        return course.glossary.marked(filled(nodes, texts), seen)

    shown |= {"ran": True, "feedback": None}
    if isinstance(question, NumericQuestion) and not lesson.assignment:
        shown |= {"right": [0] if _is_right(step, record) else [], "feedback": text(numeric.feedback(question, record))}
    elif not lesson.assignment:
        shown["right"] = [at for at, each in enumerate(choices) if each.right]
        shown["feedback"] = choice and text(choice.feedback)
    shown |= {"result": text(step.result), "challenge": text(step.challenge)}
    if (first := record.first) and on_screen and (on_screen.controls, on_screen.seed) != (first.controls, first.seed):
        if shown["feedback"]:
            shown["feedback"] += [_ABOUT_THE_FIRST_RUN]
        if filled(step.result, texts) != step.result:  # it quotes numbers
            shown["result"] += [_ABOUT_THE_FIRST_RUN]
    if step.setup and (goal := step.setup.goal):
        is_met = goal.holds(on_screen.numbers) if on_screen else bool(record.solved)
        if record.saw_solution:
            shown["goal"] = "shown" if is_met else "open"
        else:
            shown["goal"] = "reached" if record.solved else "open"
    if asked := step.explanation:
        model = text(asked.model_answer) if record.explanation and not lesson.assignment else None
        shown["explanation"] = {"text": text(asked.text), "own": record.explanation, "model": model}
    return shown


def experiment_run(run: ExperimentRun, with_numbers: bool) -> dict[str, Any]:
    """A run's controls and seed, and its numbers as text, or dots in their place."""
    setup = run.setup
    texts, about = setup.texts(run.numbers) if with_numbers else {}, setup.experiment.numbers
    numbers = [
        {"label": about[name].label, "kind": about[name].kind}
        | {"values": [[variant.label, texts.get(variant.qualified(name), "…")] for variant in setup.variants]}
        for name in setup.numbers
    ]
    return {"controls": run.chosen, "seed": run.seed, "numbers": numbers}


@lru_cache(maxsize=256)
def join(address: str, **link: int | str) -> dict[str, Any]:
    """The link to a step, and its QR code as rows of 0 and 1."""
    url = f"{address}?{urlencode({'page': 'learn'} | link)}"
    try:
        rows = ["".join(map(str, row)) for row in segno.make_qr(url).matrix]
        local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
    except ValueError as error:
        raise LabError("No join link can be made from this address.") from error
    return {"url": url, "code": rows, "local": local}
