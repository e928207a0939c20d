"""The schedule of the paper's Figure 4: sampled steps take a chain from its start, and mean-field steps clean it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .fantasies import Chains

SAMPLED_STEPS = 300
MEAN_FIELD_STEPS = 100
STEPS = SAMPLED_STEPS + MEAN_FIELD_STEPS


def is_sampling(chains: "Chains") -> bool:
    """Whether the schedule's next step passes on samples, and not probabilities."""
    return chains.steps < SAMPLED_STEPS


def scheduled_steps(chains: "Chains") -> Iterator[int]:
    """Advance the chains to the end of the schedule. After each step, yields how many they have taken."""
    while chains.steps < STEPS:
        chains.advance(1, sampled=is_sampling(chains) or chains.would_go_flat)
        yield chains.steps
