"""Where a room's vote is kept, and who runs it. Processes behind one proxy share the folder, and so the vote."""

import hashlib
import json
import re
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from .vote import Vote

LAPSES_AFTER = 30 * 60  # seconds without a change, so that a forgotten vote holds nobody back
_FRESH = 0.5  # seconds for which a class's questions are answered from memory
_KEY_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none looks like another


def _digest(key: str) -> str:
    return hashlib.sha256(re.sub(r"[^a-z0-9]", "", key.lower()).encode()).hexdigest()


@dataclass
class Contents:
    """What `BallotBox.opened` lends."""

    vote: Vote | None


class BallotBox:
    """Holds one vote at a time, in a file that nothing else needs: without it there is no vote."""

    def __init__(self, folder: Path, clock: Callable[[], float] = time.time) -> None:
        self._folder, self._file, self._clock = folder, folder / "vote.json", clock
        self._lock = FileLock(folder / "vote.lock", timeout=2)
        self._seen: tuple[float, Vote | None] = 0.0, None
        self.key = "-".join("".join(secrets.choice(_KEY_LETTERS) for _ in range(4)) for _ in range(3))

    @contextmanager
    def sharing_key(self, port: int) -> Iterator[None]:
        """Have the other processes accept this one's key. One that was killed loses it to the next on its port."""
        path = self._folder / f"key-{port}"
        with suppress(OSError):  # a full disk stops no server from starting
            self._folder.mkdir(parents=True, exist_ok=True)
            path.write_text(_digest(self.key))
        try:
            yield
        finally:
            with suppress(OSError):
                path.unlink()

    def accepts(self, key: str) -> bool:
        known = [_digest(self.key).encode()]
        for path in self._folder.glob("key-*"):
            with suppress(OSError):
                known.append(path.read_bytes())
        return any(secrets.compare_digest(_digest(key).encode(), each) for each in known)

    def current(self) -> Vote | None:
        if not 0 <= self._clock() - self._seen[0] < _FRESH:
            vote = None
            with suppress(OSError):
                if self._file.exists():
                    with self._lock:
                        vote = self._read()
            self._seen = self._clock(), vote
        return self._seen[1]

    @contextmanager
    def opened(self) -> Iterator[Contents]:
        """Change or replace the vote. An error leaves it as it was."""
        with self._lock:
            yield (contents := Contents(self._read()))
            # Sorted, since the order of arrival could be matched with a proxy's log.
            text = json.dumps({"at": self._clock(), "vote": contents.vote and vars(contents.vote)}, sort_keys=True)
            # Not `replacing`, which would have the whole server wait for the disk at each ballot.
            (partial := self._file.with_suffix(".partial")).write_text(text)
            partial.replace(self._file)
        self._seen = self._clock(), contents.vote

    def _read(self) -> Vote | None:
        with suppress(FileNotFoundError, ValueError, TypeError, KeyError):
            kept = json.loads(self._file.read_bytes())
            if self._clock() - kept["at"] < LAPSES_AFTER:
                return Vote(**kept["vote"])
        self._file.unlink(missing_ok=True)
        return None
