"""A lesson, as its file describes it."""

from dataclasses import dataclass, field
from pathlib import Path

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

    def step(self, name: str) -> Step | None:
        return next((step for step in self.steps if step.name == name), None)
