"""Learn: the course, one step at a time."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from lrbm.engine.errors import LabError
from lrbm.lessons.experiment_run import ExperimentRun
from lrbm.lessons.handin import LONGEST_NAME, LONGEST_TEXT, HandIn, Record, Result, printable
from lrbm.lessons.lesson import Lesson, Step
from lrbm.lessons.mistakes import known
from lrbm.lessons.reader import slug
from lrbm.lessons.setups import Setup

from ...history.work import Work
from ...protocol.parts import Page, Task
from ...protocol.transfers import UploadedFiles
from . import documents
from .answers import Answers
from .stage import Stage

if TYPE_CHECKING:
    from ...protocol.visitor import Visitor

_BAR_STEPS = 25  # each move of the progress bar costs a frame
_LONGEST_ADDRESS = 300
# An experiment that is ready within this many seconds arrives with the answer to its command.
_AT_ONCE = 0.01


class LearnPage(Page):
    """The list of lessons, or one step and its experiment."""

    def __init__(self, visitor: "Visitor") -> None:
        super().__init__(visitor)
        self.course, self._answers = visitor.host.course(), Answers(visitor.history, visitor.host, visitor.keep)
        self.place: tuple[Lesson, Step] | None = None  # None on the list of lessons
        self._stage = self.parts["figure"] = Stage(visitor)
        self._task, self._runs = Task(), 0
        self._trial: ExperimentRun | None = None
        self._on_screen: Result | None = None  # the last run that finished in this step
        self._recorded = False  # or else the trial only supplies the figures that come before the prediction
        self._before_typing: Record | None = None  # the open step's, while an explanation is typed and not yet sent
        self._shown_progress: HandIn | None = None
        self._address: str | None = None
        self._shown: dict[str, Any] | None = None
        self._films: dict[str, Any] | None = None

    @property
    def progress(self) -> HandIn:
        return self._answers.progress

    def link(self) -> dict[str, Any]:
        return {"lesson": self.place[0].name, "step": self.place[1].name} if self.place else {}

    def open_link(self, query: dict[str, str]) -> None:
        given = {name.strip().lower(): value for name, value in query.items()}
        course, lesson, step = self.visitor.host.course(), "", ""
        try:
            lesson = _named("lesson", given.get("lesson", ""), list(course.numbered))
            if lesson:
                step = _named("step", given.get("step", ""), [each.name for each in course.lessons[lesson].steps])
        except LabError as error:
            self.visitor.complain(f"In the link: {error}")
        self.on_open(lesson, step)

    def notes(self) -> dict[str, Any]:
        return self.link() | ({"drawings": self._stage.drawings} if self._stage.drawings else {})

    def restore_notes(self, notes: dict[str, Any]) -> None:
        self._stage.drawings = notes.get("drawings", {})
        self.open_link(notes)

    def bring_back(self, work: Work) -> None:
        records = work.contents["answers"].get().records
        self._answers.put(records)
        lessons = {lesson for lesson, _ in records} & set(self.course.lessons)
        here = self.link()
        if here.get("lesson") in lessons:
            self.on_open(**here)
        else:
            self.on_open(*lessons if len(lessons) == 1 else ())

    def on_open(self, lesson: str = "", step: str = "") -> None:
        """Turn to that step, to a lesson's first unfinished one, or to the list of lessons."""
        course, place = self.visitor.host.course(), None
        lessons = course.lessons
        if lesson:
            found = lessons[known("lesson", lesson, lessons)]
            steps = {each.name: each for each in found.steps}
            waiting = (each for each in found.steps if not self.progress.record(lesson, each.name).completes(each))
            place = found, steps[known("step", step, steps)] if step else next(waiting, found.steps[0])
        self.on_cancel()
        self.course, self.place, self._before_typing = course, place, None
        self._stage.open(place[1] if place else None)
        if place and (setup := place[1].setup):
            if last := self._record.latest or self._record.first:
                self._resume(setup, last)
            elif setup.before:
                self._start(ExperimentRun(setup, {}, 0), recorded=False)

    def on_answer(self, choice: int) -> None:
        question = self._step.question
        if not question or not 0 <= choice < len(question.choices):
            raise LabError("There is no such answer in this step.")
        if question.choice(self._record.answer):
            raise LabError("This prediction is locked in already.")
        self._update(answer=question.choices[choice].source)
        if self._step.setup:
            self.on_run({}, 0)

    def on_run(self, controls: dict[str, Any], seed: int) -> None:
        step = self._step
        if not step.setup:
            raise LabError("This step has no experiment.")
        if step.question and not step.question.choice(self._record.answer):
            raise LabError("Make your prediction first.")
        # The first run is the one that the question and its feedback are about.
        self._start(
            ExperimentRun(step.setup, controls, seed) if self._record.first else ExperimentRun(step.setup, {}, 0)
        )

    def on_solution(self) -> None:
        if not (setup := self._step.setup) or not setup.goal or not self._record.first:
            raise LabError("There is no solution to show yet.")
        if not self._record.solved:
            self._update(saw_solution=True)
        self.on_run(dict(setup.solution), 0)

    def on_cancel(self) -> None:
        self._task.cancel()
        self._trial = self._on_screen = self._shown = self._films = None

    def on_explain(self, text: str) -> None:
        if not self._step.explanation or not text.strip():
            raise LabError("Write your explanation first, even a rough one.")
        self._answers.explain(**self.link(), text=_limited("An explanation", text, LONGEST_TEXT))
        self._before_typing = None

    def on_type(self, lesson: str, step: str, text: str) -> None:
        """Keep an explanation as it is typed. Its model answer stays hidden until it is sent, or the step is left."""
        found = self.course.lessons[known("lesson", lesson, self.course.lessons)].step(step)
        if not (found and found.explanation):
            raise LabError("This step asks for no explanation.")
        if self.link() == {"lesson": lesson, "step": step} and self._before_typing is None:
            self._before_typing = self._record
        self._answers.explain(lesson, step, _limited("An explanation", text, LONGEST_TEXT))

    def on_hand_in(self, student: str) -> None:
        if not student.strip():
            raise LabError("Please give your name, so that your lecturer knows whose hand-in this is.")
        self._answers.sign(_limited("A name", student, LONGEST_NAME))
        self.visitor.download(f"hand-in-{slug(student) or 'student'}.json", self.progress.to_bytes())

    def on_take_up(self, files: UploadedFiles) -> None:
        """Add a hand-in's steps to this visitor's. Where both have a step, the fuller is taken."""
        name, contents = files[0]
        with self.visitor.unpacking(files):
            theirs, lessons = HandIn.from_bytes(contents, name), self.course.lessons
        records = {
            (lesson, step): record
            for (lesson, step), record in theirs.records.items()
            if lesson in lessons and lessons[lesson].step(step)
        }
        taken, declined = self._answers.merge(HandIn(theirs.student, records))
        rest = f" In {declined} you had come further here; the file's answers to those are in the History."
        self.visitor.notify(f"Steps taken from {name}: {taken}.{rest if declined else ''}")
        self.on_open()

    def on_forget(self) -> None:
        """Start the open lesson afresh."""
        self._answers.clear(name := self._here[0].name)
        self.on_open(name)

    def on_join(self, address: str) -> None:
        """From now on, show a link to the current step. `address` is where this browser found the server."""
        documents.join(address := self.visitor.host.join_url or _limited("The address", address, _LONGEST_ADDRESS))
        self._address, self._shown = address, None

    def work(self) -> bool:
        try:
            return self._task.work()
        except Exception:
            self.on_cancel()
            raise

    def show(self) -> dict[str, Any]:
        if self._shown is None or self._shown_progress is not self.progress:  # another tab may have answered
            self._shown_progress = self.progress
            self._shown = {
                "explanation": self.place and self._record.explanation,
                "glossary": self.course.glossary.entries,
                "course": documents.overview(self.course, self.progress),
                "step": self.place and documents.step(self.course, *self.place),
                "record": self.place and documents.record(self.course, *self.place, self._sent_record, self._on_screen),
                "join": self._address and documents.join(self._address, **self._numbers()),
            }
        if self._films is None or self._task.progress is not None:
            self._films = self._experiment()
        return (
            self._shown
            | self._films
            | {"progress": self._task.progress and round(self._task.progress * _BAR_STEPS) / _BAR_STEPS}
        )

    def _experiment(self) -> dict[str, Any]:
        """Each picture of each film is a value of its own, so that no frame grows too large."""
        if not (trial := self._trial):
            return {"run": None}
        finished, preview = self._task.progress is None, not self._recorded
        films = trial.films(trial.setup.before if preview else trial.setup.views)
        wanted = slice(1) if preview else slice(None if finished else -1, None)
        stills = [
            {"run": self._runs, "finished": finished, "film": place, "at": at, "figure": figure}
            for place, film in enumerate(films)
            for at, figure in film[wanted]
        ]
        run = {"id": self._runs, "finished": finished, "preview": preview, "stills": len(stills)}
        run |= documents.experiment_run(trial, with_numbers=finished and not preview)
        return {"run": run} | {f"still{place}": still for place, still in enumerate(stills)}

    @property
    def _here(self) -> tuple[Lesson, Step]:
        if not self.place:
            raise LabError("Open a lesson first.")
        return self.place

    @property
    def _step(self) -> Step:
        return self._here[1]

    @property
    def _record(self) -> Record:
        return self.progress.record(**self.link())

    @property
    def _sent_record(self) -> Record:
        """The open step's record, without what has only been typed."""
        before = self._before_typing
        return replace(self._record, explanation=before.explanation) if before else self._record

    def _numbers(self) -> dict[str, int]:
        """The place as numbers, which are quicker to type from a projector than names."""
        if not self.place:
            return {}
        lesson, step = self.place
        return {"lesson": 1 + self.course.numbered.index(lesson.name), "step": 1 + lesson.steps.index(step)}

    def _update(self, **changes: Any) -> None:
        self._answers.update(**self.link(), **changes)
        self._shown = None

    def _resume(self, setup: Setup, last: Result) -> None:
        try:
            self._start(ExperimentRun(setup, last.controls, last.seed))
        except LabError:  # the lesson has been edited since
            self._start(ExperimentRun(setup, {}, 0))

    def _start(self, trial: ExperimentRun, recorded: bool = True) -> None:
        self._trial, self._recorded, self._films = trial, recorded, None
        self._stage.chosen = trial.chosen
        self._runs += 1
        self._task.start(trial.running(), self._finished)
        deadline = time.monotonic() + _AT_ONCE
        while time.monotonic() < deadline and self.work():
            pass

    def _finished(self, trial: ExperimentRun) -> None:
        self._films = None
        if not self._recorded:
            return
        record, result, goal = self._record, Result.of(trial), trial.setup.goal
        self._on_screen, self._shown = result, None
        if not record.first:
            self._update(first=result)
        elif (result.controls, result.seed) != (record.first.controls, record.first.seed):
            self._update(latest=result)
        if goal and not record.solved and goal.holds(result.numbers):
            self._update(solved=result)


def _named(kind: str, text: str, names: list[str]) -> str:
    """A link may give a name, a title, or a number counted from 1."""
    name, numbered = slug(text), {str(place): name for place, name in enumerate(names, 1)}
    return name and (name if name in names else numbered.get(name.lstrip("0")) or known(kind, name, names))


def _limited(what: str, text: str, longest: int) -> str:
    if len(text := text.strip()) > longest:
        raise LabError(f"{what} can have at most {longest:,} characters, and this has {len(text):,}.")
    return printable(text)


PAGE = LearnPage
