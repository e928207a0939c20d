"""Whether two spellings can be one person's name. In doubt they can, so that nobody is suspected for a spelling."""

import re
import unicodedata
from collections import Counter
from difflib import SequenceMatcher

from ..homework.drawing import identity

_ALIKE = 0.8  # as Müller and Mueller are
_SLIP = 0.75  # one letter in four
_SHORTEST_PART = 3  # letters, of a word that is looked for inside a longer one


def words(name: str) -> list[str]:
    """Without capitals, accents and punctuation."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(each))
    return re.findall(r"[^\W_]+", plain.replace("'", "").replace("’", ""))


def fits(typed: str, account: str) -> bool:
    """Whether all of its words are in the account's name, in any order. Canvas writes that as one word."""
    parts, whole = words(typed), "".join(words(account))
    return bool(parts) and all(part in whole for part in parts)


def spelling(name: str) -> str:
    """The same for all ways to write one whole name."""
    return "".join(sorted("".join(words(name))))


def are_one(name: str, other: str) -> bool:
    """Whether one is the other, but for a part that is left out or a slip of the finger."""
    ours, theirs = set(words(name)), set(words(other))
    fewer, more = sorted((ours - theirs, theirs - ours), key=len)
    slips = all(any(_is_slip(one, each) for each in more) for one in fewer)
    return slips or "".join(words(name)) == "".join(words(other))


def _is_slip(one: str, other: str) -> bool:
    return (one + other).isalpha() and SequenceMatcher(None, one, other).ratio() >= _SLIP


def is_mistyped_id(one: str, other: str) -> bool:
    """Whether two IDs differ by a mistyped, missing or swapped sign at most."""
    ours, theirs = Counter(identity(one)), Counter(identity(other))
    return are_one(one, other) or max((ours - theirs).total(), (theirs - ours).total()) <= 1


def may_be(typed: str, account: str) -> bool:
    """Whether they have a part in common, or cannot be compared: one is an ID, or in another script."""
    ours, theirs = words(typed), words(account)
    if not _scripts(ours) & _scripts(theirs) or (len(ours) == 1 and not ours[0].isalpha()) or fits(typed, account):
        return True
    if _numbers(typed) and _numbers(account) and spelling(_letters(typed)) == spelling(_letters(account)):
        return _numbers(typed) == _numbers(account)
    return any(_are_alike(one, other) for one in ours for other in theirs)


def _numbers(name: str) -> list[str]:
    return [digits.lstrip("0") for digits in re.findall(r"\d+", name)]


def _letters(name: str) -> str:
    return re.sub(r"\d", "", name)


def _scripts(parts: list[str]) -> set[str]:
    return {unicodedata.name(letter, "?").split()[0] for part in parts for letter in part if letter.isalpha()}


def _are_alike(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if long.startswith(short) or long.endswith(short):
        return len(short) > 1 or not short.isascii()
    if len(short) < _SHORTEST_PART:
        return False
    ends = long[: len(short) + 1], long[-len(short) - 1 :]
    return short in long or any(SequenceMatcher(None, short, end).ratio() >= _ALIKE for end in (long, *ends))
