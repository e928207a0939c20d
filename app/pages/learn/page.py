"""Learn: the course, one step at a time."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from lrbm.engine.errors import LabError
from lrbm.lessons.asked import Asked
from lrbm.lessons.assignments import SPECIMEN, drawn_for, open_numbers, own_key, students_copy
from lrbm.lessons.course import Course
from lrbm.lessons.drawing import identity
from lrbm.lessons.experiment_run import ExperimentRun
from lrbm.lessons.handin import LONGEST_NAME, LONGEST_TEXT, HandIn, Record, Result, printable
from lrbm.lessons.lesson import Lesson, Step
from lrbm.lessons.links import named, slug
from lrbm.lessons.mistakes import known
from lrbm.lessons.questions import NumericQuestion
from lrbm.lessons.rewording import as_worded_now, renamed
from lrbm.lessons.typed_numbers import LONGEST_NUMBER

from ...history.work import Work
from ...protocol.parts import Page
from ...protocol.transfers import UploadedFiles
from . import documents, homework, numeric
from .answers import Answers
from .handout import Handout
from .pictures import Pictures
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
        self.place: tuple[Lesson, Step] | None = None  # None on the list. Of an assignment, the student's copy.
        self._key = ""  # whose numbers the open assignment has; empty until it is begun
        self._stage = self.parts["figure"] = Stage(visitor)
        self.parts["pictures"] = Pictures(lambda: self.course)
        self.parts["handout"] = Handout(self)
        self._trials = Trials(self._finished)
        self._on_screen: Result | None = None  # the last run that finished in this step
        self._before_typing: Record | None = None  # the open step's, while an explanation is typed and not yet sent
        self._typed: str | None = None  # a number that is not locked in
        self._shown_progress: HandIn | None = None
        self._address: str | None = None
        self._shown: dict[str, Any] | None = None

    @property
    def course(self) -> Course:
        return self._answers.course

    @property
    def progress(self) -> HandIn:
        return self._answers.progress

    def link(self) -> dict[str, Any]:
        return {"lesson": self.place[0].name, "step": self.place[1].name} if self.place else {}

    def open_link(self, query: dict[str, str]) -> None:
        given = {name.strip().lower(): value for name, value in query.items()}
        course, lesson, step = self.visitor.host.course(), "", ""
        try:
            if name := course.find(given.get("lesson", "")):
                found, lesson = course.offered(name), name
                step = named("step", renamed(found, given.get("step", "")), [each.name for each in found.steps])
        except LabError as error:
            self.visitor.complain(f"In the link: {error}")
        self.on_open(lesson, step)

    def notes(self) -> dict[str, Any]:
        return self.link() | ({"drawings": self._stage.drawings} if self._stage.drawings else {})

    def restore_notes(self, notes: dict[str, Any]) -> None:
        self._stage.drawings = notes.get("drawings", {})
        # The step may have a new title by now, and then its lesson opens where the work goes on.
        lesson = self.course.lessons.get(notes.get("lesson", ""))
        if lesson and not lesson.step(renamed(lesson, notes.get("step", ""))):
            notes = {"lesson": lesson.name}
        self.open_link(notes if lesson else {})

    def bring_back(self, work: Work) -> None:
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
        found = course.offered(lesson) if lesson else None
        if found and step:
            known("step", step, [each.name for each in found.steps])
        self.on_cancel()
        self._stage.open(None)
        self._answers.course, self.place, self._before_typing, self._typed = course, None, None, None
        self._key = drawn_for(found, self.progress) if found and found.assignment else ""
        if found:
            own, record = students_copy(found, self._key or SPECIMEN), self.progress.record
            waiting = (each for each in own.steps if not documents.is_done(own, each, record(lesson, each.name)))
            self.place = own, own.step(step) or next(waiting, own.steps[0])
        if self.place and not self._is_locked:
            self._stage.open(self.place[1])
            self._take_up_the_step()

    def on_begin(self, student: str, student_id: str = "", keep_numbers: bool = False) -> None:
        """Say who does the open assignment. It gets that student's numbers, unless it is to keep those that it has."""
        if not self.place or not (lesson := self.place[0]).assignment:
            raise LabError("Open an assignment first.")
        self._sign(student, student_id)
        if not (keep_numbers and self._key):
            students_copy(lesson, key := own_key(lesson, self.progress))  # it may have a mistake with these numbers
            self._answers.begin(**self.link(), key=key)
        self._follow_the_student()

    def on_answer(self, choice: int) -> None:
        question = self._step.question
        if not question or not 0 <= choice < len(question.choices):
            raise LabError("There is no such answer in this step.")
        self._answer(question.choices[choice].source)

    def on_number(self, lesson: str, step: str, text: str, is_final: bool = False) -> None:
        """Take a number as it is typed. An assignment keeps it at once, and a lesson when it `is_final`."""
        own, found = self._found(lesson, step)
        if not isinstance(found.question, NumericQuestion):
            raise LabError("This step asks for no number.")
        text = _limited("A number", text, LONGEST_NUMBER)
        if own.assignment:
            self._write(own, found, answer=text or None)
        elif self.link() == {"lesson": lesson, "step": step}:
            self._typed, self._shown = text, None
            if is_final and found.question.accepts(text):
                self._answer(text)

    def on_run(self, controls: dict[str, Any], seed: int) -> None:
        lesson, step = self._here
        if not step.setup:
            raise LabError("This step has no experiment.")
        if step.question and not lesson.assignment and not self._record.answers(step):
            raise LabError("Make your prediction first.")
        # The first run is the one that the question and its feedback are about.
        self._start(ExperimentRun(step.setup, *((controls, seed) if self._record.first else ({}, step.seed))))

    def on_solution(self) -> None:
        lesson, step = self._here
        if lesson.assignment:
            raise LabError("An assignment shows no solutions.")
        if not (setup := step.setup) or not setup.goal or not self._record.first:
            raise LabError("There is no solution to show yet.")
        if not self._record.solved:
            self._update(saw_solution=True)
        self.on_run(dict(setup.solution), 0)

    def on_cancel(self) -> None:
        self._trials.cancel()
        self._on_screen = self._shown = None

    def on_explain(self, text: str) -> None:
        if not self._step.explanation or not text.strip():
            raise LabError("Write your explanation first, even a rough one.")
        self.on_type(**self.link(), text=text)
        self._before_typing = self._shown = None

    def on_type(self, lesson: str, step: str, text: str) -> None:
        """Keep an explanation as it is typed. Its model answer stays hidden until it is sent, or the step is left."""
        own, found = self._found(lesson, step)
        if not found.explanation:
            raise LabError("This step asks for no explanation.")
        text = _limited("An explanation", text, LONGEST_TEXT)
        if self.link() == {"lesson": lesson, "step": step} and self._before_typing is None:
            self._before_typing = self._record
        self._write(own, found)
        self._answers.explain(lesson, step, text)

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
        self._answers.clear(name := self._here[0].name)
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
            place, progress = None if self._is_locked else self.place, self.progress
            self._shown_progress = progress
            self._shown = {
                "explanation": place and self._record.explanation,
                "number": place and numeric.reading(*place, self._record, self._typed),
                "glossary": self.course.glossary.entries,
                "course": documents.overview(self.course, progress, self.place and self.place[0]),
                "homework": homework.standings(self.course, progress, self.place and self.place[0]),
                "step": self.place and documents.step(self.course, *self.place, self._is_locked),
                "record": place and documents.record(self.course, *place, self._sent_record, self._on_screen),
                "join": self._address and documents.join(self._address, **self._numbers()),
            }
        return self._shown | self._trials.show()

    @property
    def _is_locked(self) -> bool:
        """Whether an assignment is open that does not yet know whose it is."""
        return bool(self.place and self.place[0].assignment and not self._key)

    @property
    def _is_stale(self) -> bool:
        """Whether the open assignment has been given other numbers, perhaps in another tab."""
        lesson = self.place[0] if self.place else None
        return bool(lesson and lesson.assignment and identity(drawn_for(lesson, self.progress)) != identity(self._key))

    @property
    def _here(self) -> tuple[Lesson, Step]:
        if not self.place:
            raise LabError("Open a lesson first.")
        if self._is_locked:
            raise LabError("Give your name first: this assignment has numbers of your own.")
        if self._is_stale:
            raise LabError("This assignment has other numbers now: look at the step again.")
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

    def _numbers(self) -> dict[str, int | str]:
        """The place as numbers, which are quicker to type from a projector than names."""
        if not self.place:
            return {}
        lesson, step = self.place
        return {"lesson": self.course.number(lesson.name) or lesson.name, "step": 1 + lesson.steps.index(step)}

    def _found(self, lesson: str, step: str) -> tuple[Lesson, Step]:
        """A step that is typed in. The page may have turned meanwhile."""
        if self.place and self.place[0].name == lesson:
            own = self._here[0]
        else:
            own = self.course.offered(lesson)
            if own.assignment and not drawn_for(own, self.progress):
                raise LabError("Begin that assignment first.")
            own = students_copy(own, drawn_for(own, self.progress))
        steps = {each.name: each for each in own.steps}
        return own, steps[known("step", step, steps)]

    def _follow_the_student(self) -> None:
        if self._is_stale:
            with self.visitor.reporting():
                self.on_open(**self.link())

    def _sign(self, student: str, student_id: str) -> None:
        student, student_id = _limited("A name", student, LONGEST_NAME), _limited("An ID", student_id, LONGEST_NAME)
        if not identity(student):
            raise LabError("Please give your name, so that your lecturer knows whose hand-in this is.")
        standings = homework.standings(self.course, self.progress, self.place and self.place[0])["assignments"]
        if not identity(student_id) and any(each["by"] == "id" for each in standings):
            raise LabError("Please give your student ID too: the assignment needs it.")
        self._answers.sign(student, student_id)

    def _answer(self, answer: str) -> None:
        lesson, step = self._here
        if self._record.answers(step) and not lesson.assignment:
            raise LabError("This prediction is locked in already.")
        self._update(answer=answer)
        if step.setup and not lesson.assignment:
            self.on_run({}, 0)

    def _update(self, **changes: Any) -> None:
        self._write(*self._here, **changes)

    def _write(self, lesson: Lesson, step: Step, **changes: Any) -> None:
        """Change a step's record, which also notes how the step is worded, and whose numbers it has."""
        record = self.progress.record(lesson.name, step.name)
        if "answer" in changes or not record.is_unsure:
            changes |= {"asked": Asked.of(lesson, step, changes.get("answer", record.answer)), "is_unsure": False}
        if lesson.assignment:
            changes["drawn_for"] = drawn_for(lesson, self.progress)
        self._answers.update(lesson.name, step.name, **changes)
        self._shown = None

    def _take_up_the_step(self) -> None:
        """Show the run that the student left it with. In an assignment there is no prediction to wait for."""
        lesson, step = self._here
        if lesson.assignment and not self._record.asked:
            self._update()
        if not (setup := step.setup):
            return
        if (last := self._record.latest or self._record.first) and not (
            self._record.is_unsure and not lesson.assignment
        ):
            try:
                self._start(ExperimentRun(setup, last.controls, last.seed))
            except LabError:  # the lesson has been edited since
                self._start(ExperimentRun(setup, {}, step.seed))
        elif lesson.assignment or setup.before:
            self._start(ExperimentRun(setup, {}, step.seed), is_preview=not lesson.assignment)

    def _start(self, trial: ExperimentRun, is_preview: bool = False) -> None:
        self._stage.chosen = trial.chosen
        self._trials.start(trial, is_preview)

    def _finished(self, trial: ExperimentRun) -> None:
        if self._is_stale:
            return
        (lesson, step), record, goal = self._here, self._record, trial.setup.goal
        result = Result.of(trial, open_numbers(step) if lesson.assignment else None)
        self._on_screen, self._shown = result, None
        if not record.first:
            self._update(first=result)
        elif (result.controls, result.seed) != (record.first.controls, record.first.seed):
            self._update(latest=result)
        if goal and not record.solved and goal.holds(result.numbers):
            self._update(solved=result)


def _limited(what: str, text: str, longest: int) -> str:
    if len(text := text.strip()) > longest:
        raise LabError(f"{what} can have at most {longest:,} characters, and this has {len(text):,}.")
    return printable(text)


PAGE = LearnPage
