"""Learn: the course, one step at a time."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from lrbm.engine.errors import LabError
from lrbm.lessons.course import Course
from lrbm.lessons.experiment_run import ExperimentRun
from lrbm.lessons.homework.assignments import own_key, students_copy
from lrbm.lessons.homework.drawing import identity
from lrbm.lessons.homework.handin import LONGEST_NAME, LONGEST_TEXT, HandIn, printable
from lrbm.lessons.homework.rewording import as_worded_now, renamed_lesson, renamed_step
from lrbm.lessons.homework.typed_numbers import LONGEST_NUMBER
from lrbm.lessons.lesson import Lesson, Step
from lrbm.lessons.links import named, slug

from ...history.work import Work
from ...protocol.parts import Page
from ...protocol.transfers import UploadedFiles
from . import documents, homework
from .answers import Answers
from .handout import Handout
from .pictures import Pictures
from .sitting import Sitting
from .stage import Stage
from .trials import Trials

if TYPE_CHECKING:
    from ...protocol.visitor import Visitor

_LONGEST_ADDRESS = 300


class LearnPage(Page):
    """The list of lessons, or one step and its experiment."""

    def __init__(self, visitor: "Visitor") -> None:
        super().__init__(visitor)
        self._answers = Answers(visitor.history, visitor.host, visitor.keep)
        self._sitting: Sitting | None = None  # None on the list of lessons
        self._stage = self.parts["figure"] = Stage(visitor)
        self.parts["pictures"] = Pictures(lambda: self.course)
        self.parts["handout"] = Handout(self)
        self._trials = Trials(self._finished)
        self._shown_progress: HandIn | None = None
        self._address: str | None = None
        self._shown: dict[str, Any] | None = None

    @property
    def course(self) -> Course:
        return self._answers.course

    @property
    def progress(self) -> HandIn:
        return self._answers.progress

    @property
    def place(self) -> tuple[Lesson, Step] | None:
        """The open step. An assignment is the student's copy, without answers."""
        return (self._sitting.lesson, self._sitting.step) if self._sitting else None

    def link(self) -> dict[str, Any]:
        return {"lesson": self.place[0].name, "step": self.place[1].name} if self.place else {}

    def open_link(self, query: dict[str, str]) -> None:
        given = {name.strip().lower(): value for name, value in query.items()}
        course, lesson, step = self.visitor.host.course(), "", ""
        try:
            if name := course.find(renamed_lesson(course, given.get("lesson", ""))):
                found, lesson = course.offered(name), name
                step = named("step", renamed_step(found, given.get("step", "")), [each.name for each in found.steps])
        except LabError as error:
            self.visitor.complain(f"In the link: {error}")
        self.on_open(lesson, step)

    def notes(self) -> dict[str, Any]:
        return self.link()

    def restore_notes(self, notes: dict[str, Any]) -> None:
        # The step may have a new title by now, and then its lesson opens where the work goes on.
        lesson = self.course.lessons.get(notes.get("lesson", ""))
        if lesson and not lesson.step(renamed_step(lesson, notes.get("step", ""))):
            notes = {"lesson": lesson.name}
        self.open_link(notes if lesson else {})

    def bring_back(self, work: Work) -> None:
        if work.kind == "drawing":
            self._stage.drawings.bring_back(work)
            return
        records = as_worded_now(work.contents["answers"].get(), self.course).hand_in.records
        self._answers.put(records)
        lessons = {lesson for lesson, _ in records} & {*self.course.listed, *self.course.hidden}
        here = self.link()
        if here.get("lesson") in lessons:
            self.on_open(**here)
        else:
            self.on_open(*lessons if len(lessons) == 1 else ())

    def on_open(self, lesson: str = "", step: str = "") -> None:
        """Turn to that step, to a lesson's first unfinished one, or to the list of lessons."""
        course = self.visitor.host.course()
        self._answers.course, before = course, self.course
        try:
            sitting = Sitting(self._answers, course.offered(lesson), step) if lesson else None
        except LabError:
            self._answers.course = before
            raise
        self.on_cancel()
        self._sitting = sitting
        self._stage.open(sitting.step if sitting and not sitting.is_locked else None)
        if sitting and not sitting.is_locked and (opening := sitting.arrive()):
            self._start(*opening)

    def on_begin(self, student: str, student_id: str = "", keep_numbers: bool = False) -> None:
        """Say who does the open assignment. It gets that student's numbers, unless it is to keep those that it has."""
        if not (sitting := self._sitting) or not (lesson := sitting.lesson).assignment:
            raise LabError("Open an assignment first.")
        self._sign(student, student_id)
        if not (keep_numbers and sitting.key):
            students_copy(lesson, key := own_key(lesson, self.progress))  # it may have a mistake with these numbers
            self._answers.begin(**self.link(), key=key)
        self._follow_the_student()

    def on_answer(self, choice: int) -> None:
        self._start(self._at().choose(choice))

    def on_number(self, lesson: str, step: str, text: str, is_final: bool = False) -> None:
        sitting = self._at(lesson, step)
        self._start(
            sitting.type_number(_limited("A number", text, LONGEST_NUMBER), is_final and sitting is self._sitting)
        )

    def on_run(self, controls: dict[str, Any], seed: int) -> None:
        self._start(self._at().run(controls, seed))

    def on_solution(self) -> None:
        self._start(self._at().solution())

    def on_cancel(self) -> None:
        self._trials.cancel()
        self._shown = None
        if self._sitting:
            self._sitting.on_screen = None

    def on_explain(self, text: str) -> None:
        if not (sitting := self._at()).step.explanation or not text.strip():
            raise LabError("Write your explanation first, even a rough one.")
        sitting.explain(_limited("An explanation", text, LONGEST_TEXT), is_final=True)

    def on_type(self, lesson: str, step: str, text: str) -> None:
        """Keep an explanation as it is typed."""
        self._at(lesson, step).explain(_limited("An explanation", text, LONGEST_TEXT), is_final=False)

    def on_hand_in(self, student: str, student_id: str = "") -> None:
        self._sign(student, student_id)
        self.visitor.download(f"hand-in-{slug(student) or 'student'}.json", self._answers.hand_in())

    def on_take_up(self, files: UploadedFiles) -> None:
        """Add a hand-in's steps to this visitor's. Where both have a step, the fuller is taken."""
        name, contents = files[0]
        with self.visitor.unpacking(files):
            theirs = as_worded_now(HandIn.from_bytes(contents, name), self.course).hand_in
        lessons = self.course.lessons
        records = {
            (lesson, step): record
            for (lesson, step), record in theirs.records.items()
            if lesson in lessons and lessons[lesson].step(step)
        }
        taken, declined = self._answers.merge(replace(theirs, records=records))
        news = [f"Steps taken from {name}: {taken}."]
        if declined:
            news.append(f"In {declined} you had come further here; the file's answers to those are in the History.")
        if unknown := len(theirs.records) - len(records):
            news.append(f"Keep the file: this course lacks {unknown} of its steps.")
        self.visitor.notify(" ".join(news))
        self.on_open()

    def on_forget(self) -> None:
        """Start the open lesson afresh."""
        if not self._sitting:
            raise LabError("Open a lesson first.")
        self._answers.clear(name := self._sitting.lesson.name)
        self.on_open(name)

    def on_join(self, address: str) -> None:
        """From now on, show a link to the current step. `address` is where this browser found the server."""
        documents.join(address := self.visitor.host.join_url or _limited("The address", address, _LONGEST_ADDRESS))
        self._address, self._shown = address, None

    def work(self) -> bool:
        return self._trials.work()

    def show(self) -> dict[str, Any]:
        if self._shown is None or self._shown_progress is not self.progress:  # another tab may have answered
            self._follow_the_student()
            progress, opened = self.progress, self._sitting.lesson if self._sitting else None
            self._shown_progress = progress
            self._shown = dict.fromkeys(("explanation", "number", "step", "record")) | {
                "glossary": self.course.glossary.entries,
                "course": documents.overview(self.course, progress, opened),
                "homework": homework.standings(self.course, progress, opened),
                **(self._sitting.show() if self._sitting else {}),
                "join": self._address and documents.join(self._address, **self._numbers()),
            }
        return self._shown | self._trials.show()

    def _numbers(self) -> dict[str, int | str]:
        """The place as numbers, which are quicker to type from a projector than names."""
        if not self.place:
            return {}
        lesson, step = self.place
        return {"lesson": self.course.number(lesson.name) or lesson.name, "step": 1 + lesson.steps.index(step)}

    def _at(self, lesson: str = "", step: str = "") -> Sitting:
        """The open step, for a change. What is typed names its step, since the page may have turned meanwhile."""
        sitting, self._shown = self._sitting, None
        if lesson and self.link() != {"lesson": lesson, "step": step}:
            sitting = Sitting(self._answers, self.course.offered(lesson), step)
        if not sitting:
            raise LabError("Open a lesson first.")
        if sitting.is_locked:
            raise LabError("Give your name first: this assignment has numbers of your own.")
        if sitting.is_stale:
            raise LabError("This assignment has other numbers now: look at the step again.")
        return sitting

    def _follow_the_student(self) -> None:
        if self._sitting and self._sitting.is_stale:
            place = self.link()
            self.on_open()  # where it stays if the assignment cannot be opened
            with self.visitor.reporting():
                self.on_open(**place)

    def _sign(self, student: str, student_id: str) -> None:
        student, student_id = _limited("A name", student, LONGEST_NAME), _limited("An ID", student_id, LONGEST_NAME)
        if not identity(student):
            raise LabError("Please give your name, so that your lecturer knows whose hand-in this is.")
        standings = homework.standings(self.course, self.progress, self.place and self.place[0])["assignments"]
        if not identity(student_id) and any(each["by"] == "id" for each in standings):
            raise LabError("Please give your student ID too: the assignment needs it.")
        self._answers.sign(student, student_id)

    def _start(self, trial: ExperimentRun | None, is_preview: bool = False) -> None:
        if trial:
            self._stage.chosen = trial.chosen
            self._trials.start(trial, is_preview)

    def _finished(self, trial: ExperimentRun) -> None:
        if self._sitting and not self._sitting.is_stale:
            self._at().finish(trial)


def _limited(what: str, text: str, longest: int) -> str:
    if len(text := text.strip()) > longest:
        raise LabError(f"{what} can have at most {longest:,} characters, and this has {len(text):,}.")
    return printable(text)


PAGE = LearnPage
