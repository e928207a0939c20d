"""The course as the Learn page is sent it. Answers and feedback stay on the server until they are due."""

from functools import lru_cache
from typing import Any
from urllib.parse import urlencode, urlsplit

import segno

from lrbm.engine.errors import LabError
from lrbm.lessons.course import Course
from lrbm.lessons.experiment_run import ExperimentRun
from lrbm.lessons.handin import HandIn, Record, Result
from lrbm.lessons.lesson import Lesson, Step
from lrbm.lessons.prose import Prose, filled
from lrbm.lessons.setups import Setup

_ABOUT_THE_FIRST_RUN = ["p", ["em", "That describes the first run. The experiment now shows another."]]


def overview(course: Course, progress: HandIn) -> dict[str, Any]:
    """The list of lessons, with how far the student is in each."""

    def about(lesson: Lesson, step: Step) -> dict[str, Any]:
        record = progress.record(lesson.name, step.name)
        choice = step.question and step.question.choice(record.answer)
        # Whether a prediction was right is not given away before its experiment has run.
        right = choice.right if choice and (record.first or not step.setup) else None
        return {"name": step.name, "title": step.title, "done": record.completes(step), "right": right}

    lessons = [
        {"name": lesson.name, "title": lesson.title, "summary": lesson.summary, "minutes": lesson.minutes}
        | {"steps": [about(lesson, step) for step in lesson.steps]}
        for lesson in course.lessons.values()
    ]
    mistakes = [f"{broken.path.name}, line {broken.line}: {broken.message}" for broken in course.broken]
    return {"lessons": lessons, "mistakes": mistakes, "student": progress.student}


@lru_cache(maxsize=256)
def _opening(course: Course, step: Step) -> tuple[Prose, Prose, frozenset[str]]:
    """A step's text and question with their glossary terms, and which those are."""
    seen: set[str] = set()
    text = course.glossary.marked(step.text, seen)
    return text, course.glossary.marked(step.question.text if step.question else [], seen), frozenset(seen)


@lru_cache(maxsize=256)
def step(course: Course, lesson: Lesson, step: Step) -> dict[str, Any]:
    """What a student may see of a step before answering."""
    text, question, _ = _opening(course, step)
    return {
        "lesson": lesson.name,
        "name": step.name,
        "title": step.title,
        "text": text,
        "question": step.question and {"text": question, "choices": [choice.text for choice in step.question.choices]},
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
    choices = step.question.choices if step.question else ()
    choice = step.question.choice(record.answer) if step.question else None
    shown: dict[str, Any] = {
        "of": [lesson.name, step.name],
        "answer": choices.index(choice) if choice else None,
        "ran": False,
    }
    if (step.question and not choice) or (step.setup and not record.first):
        return shown
    texts = step.setup.texts(record.first.numbers) if step.setup and record.first else {}
    seen = set(_opening(course, step)[2])

    def text(nodes: Prose) -> Prose:
        return course.glossary.marked(filled(nodes, texts), seen)

    shown |= {"ran": True, "right": [at for at, each in enumerate(choices) if each.right]}
    shown |= {
        "feedback": choice and text(choice.feedback),
        "result": text(step.result),
        "challenge": text(step.challenge),
    }
    if (first := record.first) and on_screen and (on_screen.controls, on_screen.seed) != (first.controls, first.seed):
        if choice:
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
        model = text(asked.model_answer) if record.explanation else None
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
def join(address: str, **link: int) -> dict[str, Any]:
    """The link to a step, and its QR code as rows of 0 and 1."""
    url = f"{address}?{urlencode({'page': 'learn'} | link)}"
    try:
        rows = ["".join(map(str, row)) for row in segno.make_qr(url).matrix]
        local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
    except ValueError as error:
        raise LabError("No join link can be made from this address.") from error
    return {"url": url, "code": rows, "local": local}
