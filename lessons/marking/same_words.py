"""Explanations that are the same, or nearly, in words that the lesson did not supply."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from lrbm.engine.io.data.entries import listed

from ..homework.rewording import Place
from ..lesson import Step
from .marked import MarkedStep, MarkedStudent
from .students import Flag

_RUN = 3  # words in a row that are compared as one
_FEWEST_RUNS = 10  # so twelve words: honest students do write the same short sentence
_NEARLY = 0.7  # of the longer one's runs
# Chinese and Japanese have no spaces, and a word is about two signs.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W_]+")

Runs = frozenset[tuple[str, ...]]


def flag_same_words(students: list[MarkedStudent], borrowers: set[MarkedStudent]) -> None:
    """Nobody can tell who wrote first, so both are flagged, unless one is among the `borrowers` of a whole file."""
    written: dict[Place, dict[MarkedStudent, MarkedStep]] = defaultdict(dict)
    for marked in students:
        for place, each in marked.steps.items():
            if each.record.explanation and each.step:
                written[place][marked] = each
    for explanations in written.values():
        _flag_one_question(explanations, borrowers)


def _flag_one_question(explanations: dict[MarkedStudent, MarkedStep], borrowers: set[MarkedStudent]) -> None:
    authors: dict[Runs, list[MarkedStudent]] = defaultdict(list)
    title = ""
    for marked, each in explanations.items():
        if each.step:
            title, runs = each.step.title, _runs(each.record.explanation or "") - _supplied(each.step)
            if len(runs) >= _FEWEST_RUNS:
                authors[runs].append(marked)
    having = defaultdict(list)
    for runs in authors:
        for run in runs:
            having[run].append(runs)
    for runs, group in authors.items():
        common = Counter(other for run in runs for other in having[run])
        near = [other for other, count in common.items() if count >= _NEARLY * max(len(runs), len(other))]
        for marked in group:
            others = [each for other in near for each in authors[other] if each is not marked]
            if others and (marked in borrowers or not borrowers.issuperset(others)):
                names = listed([each.student.label for each in others])
                how = "the same words" if len(near) == 1 else "nearly the same words"
                opening = " ".join((explanations[marked].record.explanation or "").split()[:8])[:80]
                evidence = f"“{title}” is explained in {how} as by {names}: “{opening} …”"
                marked.student.flags.append(Flag("same explanation", evidence))


def _runs(text: str) -> Runs:
    """Without numbers, which someone who copies would replace by their own."""
    words = [word for word in _WORD.findall(text.casefold()) if not word.isdigit()]
    return frozenset(zip(*(words[at:] for at in range(_RUN)), strict=False))


def _supplied(step: Step) -> Runs:
    """What any student could quote: the step's text, its question with the feedback, and the model answer."""
    texts = [step.text, step.result, step.challenge]
    if question := step.question:
        texts += [question.text, *(text for choice in question.choices for text in (choice.text, choice.feedback))]
    if explanation := step.explanation:
        texts += [explanation.text, explanation.model_answer]
    return _runs(" ".join(_texts(["", *(node for text in texts for node in text)])))


def _texts(node: Any) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif node[0] != "number":
        for child in node[1:]:
            yield from _texts(child)
