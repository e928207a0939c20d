"""Whether two wordings may say the same."""

import re
import unicodedata
from collections import Counter
from difflib import SequenceMatcher
from functools import lru_cache

_WORD = re.compile(r"(?:(?<![\w)])-)?\d+(?:[.,]\d+)*|[^\W\d_]+|[<>≤≥≠=%/^+′]|(?<!\w)-|-(?!\w)")
_IDLE_ZEROS = re.compile(r"\.0+$")
_LONGEST, _LONGEST_LIKENED = 4000, 300  # characters
_NEGATIONS = {"not", "never", "none", "nothing", "neither", "without", "nowhere", "no"}
_COUNTING = "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"  # "one" is a pronoun too
_SPELLED = {word: str(at) for at, word in enumerate(_COUNTING, 2)} | {"zero": "0"}
_AMOUNTS = {"one", "half", "twice", "double", "quarter", "third", "first", "second", "last", "hundred", "thousand"}
# Pairs of opposite meanings, each with the words that have it.
_OPPOSITES = [
    [set(side.split()) for side in pair.split("|")]
    for pair in (
        "yes true right correct | no false wrong incorrect",
        "more most larger largest large bigger big greater higher highest high above over up rise rises rose grow grows"
        " increase increases longer wider stronger maximum always all > ≥"
        " | less least fewer smaller smallest small lower lowest low below under down fall falls fell shrink shrinks"
        " drop drops decrease decreases shorter narrower weaker minimum never none < ≤",
        "better best good improves | worse worst bad worsens",
        "faster fast quickly sooner early before | slower slow slowly later late after",
        "on | off",
        "positive + | negative -",
        "hot hotter warm | cold colder cool",
        "visible | hidden",
        "left | right",
        "local | dense",
        "same equal = | different differ ≠",
    )
]


@lru_cache(maxsize=1024)
def _words(text: str) -> list[str]:
    """Its words, numbers and mathematical signs, without case, punctuation or Markdown."""
    plain = unicodedata.normalize("NFKC", text.replace("′", " prime ")).casefold().replace("−", "-")
    plain = re.sub(r"\bcan(not|['’]t)", "can not", plain)
    plain = re.sub(r"n['’]t\b", " not", plain.replace("'", "’")).replace("’", " prime ")
    return [_SPELLED.get(word) or _IDLE_ZEROS.sub("", word) for word in _WORD.findall(plain)]


def are_same(old: str, new: str) -> bool:
    """Whether they differ only in how they are set."""
    return old == new or (max(len(old), len(new)) <= _LONGEST and _words(old) == _words(new) != [])


def likeness(old: str, new: str) -> float:
    """From 0 to 1, and 0 if they contradict each other."""
    if contradict(old, new):
        return 0
    a, b = (" ".join(_words(text[:_LONGEST_LIKENED])) for text in (old, new))
    return SequenceMatcher(None, a, b, autojunk=False).ratio()


def contradict(old: str, new: str, within: int = _LONGEST) -> bool:
    """Whether the change swaps a number or a word for its opposite, or negates, in at most `within` words."""
    before, after = _words(old[:_LONGEST]), _words(new[:_LONGEST])
    gone, come = Counter(before) - Counter(after), Counter(after) - Counter(before)
    if all(any(map(_is_amount, each)) for each in (gone, come)):
        return True
    if max(gone.total(), come.total()) > within:
        return False
    if any(a & gone.keys() and b & come.keys() for pair in _OPPOSITES for a, b in (pair, pair[::-1])):
        return True
    if any(
        long in (f"un{short}", f"in{short}", f"im{short}")
        for a in gone
        for b in come
        for long, short in ((a, b), (b, a))
    ):
        return True
    return _negations(before) != _negations(after)


def _is_amount(word: str) -> bool:
    return word[-1].isdigit() or word in _AMOUNTS


def _negations(found: list[str]) -> int:
    """The "No," with which an answer begins negates nothing."""
    return sum(word in _NEGATIONS for word in (found[1:] if found[:1] == ["no"] else found)) % 2
