"""What a step asks of a student."""

from dataclasses import dataclass

from .prose import Prose


@dataclass(frozen=True, eq=False)
class Choice:
    """One answer to a question, with the feedback for a student who picks it."""

    source: str  # its Markdown, by which a hand-in names it
    text: Prose
    right: bool
    feedback: Prose


@dataclass(frozen=True, eq=False)
class Question:
    """A prediction or a quiz: a text, and answers to choose from."""

    source: str
    text: Prose
    choices: tuple[Choice, ...]

    def choice(self, source: str | None) -> Choice | None:
        """The answer that a record names. The lesson may since have changed its capitals or its closing stop."""
        if source is None:
            return None
        same = [choice for choice in self.choices if choice.source == source]
        alike = same or [choice for choice in self.choices if _wording(choice.source) == _wording(source)]
        return alike[0] if len(alike) == 1 else None


def _wording(answer: str) -> str:
    return answer.casefold().rstrip(" .,;:!?…")


@dataclass(frozen=True, eq=False)
class Explanation:
    """A question for the student's own words."""

    source: str
    text: Prose
    model_answer: Prose
