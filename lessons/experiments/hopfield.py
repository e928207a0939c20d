"""A Hopfield network: units s = ±1, each linked to all the others, and two rules that store patterns in the links.

E(s) = −½ Σᵢⱼ wᵢⱼsᵢsⱼ          aᵢ = Σⱼ wᵢⱼsⱼ          P(sᵢ = +1 | the rest) = σ(2aᵢ / T)

At T = 0 a unit takes the sign of its input a. Patterns are the rows of an array (count, units).
"""

import numpy as np

RULES = ("projection", "hebb")
CAPACITY = 0.138  # random patterns for each unit, under Hebb's rule, as the units become infinitely many
_TIE = 1e-4  # an input that is nearer to 0 is rounding, and flips nothing


def hebb(patterns: np.ndarray) -> np.ndarray:
    """wᵢⱼ = Σ ξᵢξⱼ / N over the patterns ξ."""
    return _without_self_links(patterns.T @ patterns / patterns.shape[1])


def projection(patterns: np.ndarray) -> np.ndarray:
    """Hebb's rule for what is new in each pattern: the part that is no blend of those before it, at full length.

    The sum is the projection onto all blends of the patterns. It leaves each as it is, however alike they are.
    """
    # The pseudo-inverse gives that sum at once, and passes over a pattern that repeats others.
    return _without_self_links(np.linalg.pinv(patterns, 1e-5) @ patterns)


def weights_for(patterns: np.ndarray, rule: str) -> np.ndarray:
    return hebb(patterns) if rule == "hebb" else projection(patterns)


def _without_self_links(weights: np.ndarray) -> np.ndarray:
    np.fill_diagonal(weights, 0)
    return weights


def random_patterns(count: int, units: int, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(np.array([-1, 1], np.float32), (count, units))


def damaged(pattern: np.ndarray, share: float, order: np.ndarray) -> np.ndarray:
    """The pattern with that share of its units flipped: the first ones of `order`."""
    cue = pattern.copy()
    cue[order[: round(share * len(pattern))]] *= -1
    return cue


def blend(patterns: np.ndarray) -> np.ndarray:
    """Each unit as most of the patterns have it, and off in a tie."""
    return np.where(patterns.sum(axis=0) > 0, 1, -1).astype(np.float32)


class Network:
    """A state that moves one unit at a time, under symmetric weights."""

    def __init__(self, weights: np.ndarray, state: np.ndarray) -> None:
        self.weights, self.state = weights, state.copy()
        self.inputs = weights @ state

    @property
    def energy(self) -> float:
        return float(-self.state @ self.inputs / 2)

    @property
    def outvoted(self) -> np.ndarray:
        """The units whose input has the other sign."""
        return np.flatnonzero(self.state * self.inputs < -_TIE)

    def visit(self, units: np.ndarray, temperature: float, rng: np.random.Generator) -> None:
        """Update those units in turn."""
        # a > T·logit(u) / 2 has probability σ(2a / T).
        thresholds = rng.logistic(0, temperature / 2, len(units))
        for unit, threshold in zip(units.tolist(), thresholds.tolist(), strict=True):
            if self.state[unit] * (self.inputs[unit] - threshold) < -_TIE:
                self.state[unit] *= -1
                self.inputs += 2 * self.state[unit] * self.weights[unit]

    def sweep(self, temperature: float, rng: np.random.Generator) -> None:
        self.visit(rng.permutation(len(self.state)), temperature, rng)

    def settle(self, rng: np.random.Generator) -> np.ndarray:
        """Go downhill until no unit wants to flip. Each flip lowers the energy, so this ends."""
        while len(units := self.outvoted):
            self.visit(rng.permutation(units), 0, rng)
        return self.state
