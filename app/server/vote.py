"""A room's vote on one question: a round before the discussion, and one after it."""

import re
import secrets
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

from lrbm.engine.errors import LabError

MOST_BALLOTS = 2000  # in a round
_BALLOT = re.compile(r"[0-9a-f]{32}")


@dataclass
class Vote:
    """While it is "open" browsers vote. While it is "closed" they wait, and once it has "ended" they run the step."""

    lesson: str
    step: str
    choices: int
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    phase: Literal["open", "closed", "ended"] = "open"
    # The open round's choices, by a random name that a browser makes for this vote alone. Closing keeps only the split.
    ballots: dict[str, int] = field(default_factory=dict)
    splits: list[list[int]] = field(default_factory=list)  # of the closed rounds
    revealed: int = 0  # how many of those

    @property
    def round(self) -> int:
        return len(self.splits) + (self.phase == "open")

    def cast(self, ballot: str, choice: int) -> None:
        """A ballot that is cast again changes its choice."""
        if self.phase != "open":
            raise LabError("This round has closed.")
        if not _BALLOT.fullmatch(ballot) or not 0 <= choice < self.choices:
            raise LabError("There is no such answer in this vote.")
        if ballot not in self.ballots and len(self.ballots) >= MOST_BALLOTS:
            raise LabError(f"This round is full, with {MOST_BALLOTS:,} votes.")
        self.ballots[ballot] = choice

    def reveal(self) -> None:
        """It closes the round, or each further vote could be read off the split."""
        self._close()
        self.revealed = len(self.splits)
        if self.round == 2:
            self.phase = "ended"

    def again(self) -> None:
        """Open the second round, whether or not the first has been revealed."""
        if self.round != 1 or self.phase == "ended":
            raise LabError("This vote has no further round. Reset it to begin anew.")
        self._close()
        self.phase = "open"

    def end(self) -> None:
        self._close()
        self.phase = "ended"

    def shown(self) -> dict[str, Any]:
        """All that anyone is told, the lecturer too."""
        answered = [*map(sum, self.splits), len(self.ballots)][self.round - 1]
        about = {"id": self.id, "lesson": self.lesson, "step": self.step, "phase": self.phase, "round": self.round}
        return about | {"answered": answered, "splits": self.splits[: self.revealed]}

    def _close(self) -> None:
        if self.phase == "open":
            counts = Counter(self.ballots.values())
            self.splits.append([counts[choice] for choice in range(self.choices)])
            self.ballots, self.phase = {}, "closed"
