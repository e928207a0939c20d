"""What the scores of A and B show, one measure at a time: which is ahead, if either clearly is, and a sentence."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

# Differences that another seed could reverse count as none. These are about twice the spread over seeds on MNIST.
_DISTANCE_MARGIN = 0.04
_LIKELIHOOD_SHARE = 0.01
_ERROR_SHARE = 0.1
_TIME_SHARE = 0.2
_BLANK_SHARE = 0.25  # of the real images' ink
_NARROW_SHARE = 0.5  # of the other side's variety
_LETTERS = "AB"

Scores = Mapping[str, Any]  # `ScoresView.measured`; older autosaves lack all but "quality" and "likelihood"


class Finding(NamedTuple):
    """One measure's comparison of the two runs."""

    ahead: str  # "A", "B", or "" if neither clearly is
    text: str


def _order(costs: Sequence[float], margin: float) -> tuple[str, int, int]:
    """The side that is ahead, where less is better, and the sides in the order in which a sentence names them."""
    if abs(costs[0] - costs[1]) <= margin:
        return "", 0, 1
    return ("A", 0, 1) if costs[0] < costs[1] else ("B", 1, 0)


def _likelihood(scores: Scores) -> Finding | None:
    if not (both := scores["likelihood"]):
        return None
    if both[0].get("preprocessing") != both[1].get("preprocessing"):
        return Finding("", "Their log-likelihoods cannot be compared: one is a probability, and the other a density.")
    values, bounded = [side["log_likelihood"] for side in both], ["bound" in side["kind"] for side in both]
    doubts = [
        abs(side["reverse_log_z"] - side["log_z"]) for side in both if side["warnings"] and side["method"] == "ais"
    ]
    noise = 2 * math.hypot(*(side["stderr"] for side in both)) + sum(doubts)
    ahead, first, second = _order([-value for value in values], noise + _LIKELIHOOD_SHARE * abs(max(values)))
    one, other = (f"{'≥ ' * bounded[side]}{values[side]:.1f}".replace("-", "−") for side in (first, second))
    if not ahead:
        text = f"Their log-likelihoods are too close to call: {one} and {other} nats."
    elif bounded[second]:
        text = f"{ahead}'s log-likelihood is {one} nats against {other}, but the latter is only a lower bound."
    else:
        text = f"{ahead} finds unseen images more probable: a log-likelihood of {one} nats against {other}."
    doubted = [letter for letter, side in zip(_LETTERS, both, strict=True) if side["warnings"]]
    return Finding(ahead, text + (f" It is unreliable for {' and '.join(doubted)}." if doubted else ""))


def _distance(scores: Scores) -> Finding | None:
    if not (both := scores["quality"]):
        return None
    ahead, first, second = _order([side["distance"] for side in both], _DISTANCE_MARGIN)
    one, other = (f"{both[side]['distance']:.2f}" for side in (first, second))
    real = f" (real ones have {scores['real_distance']:.2f})" if "real_distance" in scores else ""
    if not ahead:
        return Finding("", f"Their fantasies are about as near to the data: distances of {one} and {other}{real}.")
    text = f"{ahead}'s fantasies are nearer to the data: a distance of {one} against {other}{real}."
    ours, theirs = both[first]["variety"], both[second]["variety"]
    if ours is not None and ours < _NARROW_SHARE * theirs:  # repeating one image wins on distance alone
        return Finding("", f"{text} But they cover only {ours:.1f} classes, against {theirs:.1f}.")
    return Finding(ahead, text)


def _blankness(scores: Scores) -> Finding | None:
    both = dict(zip(_LETTERS, scores["quality"] or (), strict=False))
    if not (blank := [letter for letter, side in both.items() if side["ink"] < _BLANK_SHARE * side["data_ink"]]):
        return None
    whose, inks = " and ".join(f"{letter}'s" for letter in blank), (f"{both[letter]['ink']:.0f}" for letter in blank)
    text = f"{whose} are almost blank: their ink is {' and '.join(inks)}, and the data's {both['A']['data_ink']:.0f}."
    return Finding("".join(letter for letter in _LETTERS if letter not in blank), text)


def _error(scores: Scores) -> Finding | None:
    if None in (errors := scores.get("errors", [None])):
        return None
    ahead, first, second = _order(errors, _ERROR_SHARE * max(errors))
    if not ahead:
        return Finding("", f"They reconstruct about as well: errors of {errors[0]:.3f} and {errors[1]:.3f}.")
    return Finding(ahead, f"{ahead} reconstructs better: an error of {errors[first]:.3f} against {errors[second]:.3f}.")


def _time(scores: Scores) -> Finding | None:
    if not (seconds := scores.get("seconds")):
        return None
    ahead, first, second = _order(seconds, _TIME_SHARE * max(seconds))
    if not ahead:
        return Finding("", f"They took about as long to train: {seconds[0]:.1f} s and {seconds[1]:.1f} s.")
    return Finding(ahead, f"{ahead} trained faster: in {seconds[first]:.1f} s against {seconds[second]:.1f} s.")


_MEASURES: dict[str, Callable[[Scores], Finding | None]] = {
    "likelihood": _likelihood,
    "distance": _distance,
    "blankness": _blankness,
    "error": _error,
    "time": _time,
}


def findings(scores: Scores, measures: Sequence[str]) -> dict[str, Finding]:
    """By name, those of the measures that have something to say."""
    return {name: found for name in measures if (found := _MEASURES[name](scores))}
