"""A lesson, as its file describes it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from .homework.drawing import Draws
from .mechanism import FigureSetup
from .prose import Prose
from .questions import Explanation, Question
from .setups import Setup


@dataclass(frozen=True, eq=False)
class Step:
    """One screen of a lesson: its text, and perhaps a figure, a question, an experiment and a request to explain."""

    name: str
    title: str
    text: Prose
    question: Question | None = None
    setup: Setup | None = None
    result: Prose = field(default_factory=list)
    challenge: Prose = field(default_factory=list)
    explanation: Explanation | None = None
    figure: FigureSetup | None = None  # the one that a student works by hand
    points: Mapping[str, float] = field(default_factory=dict)  # of its question, goal and explanation, where given
    seed: int = 0  # of its first run
    drawn: Mapping[str, str] = field(default_factory=dict)  # those of a student's own numbers that it uses


@dataclass(frozen=True, eq=False)
class Assignment:
    """What it takes to make each student's own version of a lesson."""

    by: str  # "name" or "id"
    draws: Draws
    template: str  # the file, with <<name>> still in it
    read: Callable[[str], "Lesson"]  # reads a text in the file's place
    is_stripped: bool  # the file is the copy for students


@dataclass(frozen=True, eq=False)
class Lesson:
    """A lesson file that has been read and checked."""

    name: str
    path: Path
    title: str
    summary: Prose
    minutes: int | None
    steps: tuple[Step, ...]
    markdown: str  # the whole file
    reworded: tuple[tuple[str, str], ...] = ()  # an earlier wording, and today's
    assignment: Assignment | None = None

    def step(self, name: str) -> Step | None:
        return next((step for step in self.steps if step.name == name), None)
