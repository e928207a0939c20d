"""Spreads one kernel over threads.

Kernels release the GIL, and no sum crosses the border between two parts, so the result is the same
for any number of threads. Numba's own `parallel=True` can abort the process when two runs use it at once.
"""

import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

# Waking a thread costs about as much as this many multiply-adds.
_WORTH_A_THREAD = 2_000_000


class Team:
    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._parts: SimpleQueue = SimpleQueue()
        for _ in range(threads - 1):
            threading.Thread(target=self._help, name="lrbm-kernel", daemon=True).start()

    def share(self, kernel: Callable[..., None], count: int, cost: int, *arguments: Any) -> None:
        """Call `kernel(first, stop, *arguments)` on parts of range(count). `cost` is in multiply-adds."""
        if self.threads == 1 or (parts := min(self.threads, count, cost // _WORTH_A_THREAD)) <= 1:
            kernel(0, count, *arguments)
            return
        outcomes: SimpleQueue = SimpleQueue()
        for part in range(1, parts):
            self._parts.put((outcomes, kernel, (count * part // parts, count * (part + 1) // parts, *arguments)))
        kernel(0, count // parts, *arguments)
        for error in [outcomes.get() for _ in range(1, parts)]:
            if error is not None:
                raise error

    def _help(self) -> None:
        while True:
            self._do(*self._parts.get())

    @staticmethod
    def _do(outcomes: SimpleQueue, kernel: Callable[..., None], arguments: tuple) -> None:
        try:
            kernel(*arguments)
        except Exception as error:
            outcomes.put(error)
        else:
            outcomes.put(None)
