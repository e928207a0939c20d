"""What a page is made of. Each part is the Python half of a module under `web/`.

A visitor's methods are called one at a time, and so need no locks.
"""

import inspect
import math
import time
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, get_origin

from lrbm.engine.errors import LabError
from lrbm.engine.jobs import Job

if TYPE_CHECKING:
    from ..history.work import Work
    from .visitor import Visitor

PAGES = {"learn": "Learn", "explore": "Explore", "compare": "Compare", "sweep": "Sweep"}
DEFAULT_PAGE = "explore"


class Part:
    """One piece of a page. The browser calls a method `on_<action>` as `send(part, action, arguments)`."""

    is_shown = True  # if not, the browser keeps the values that it has
    is_crowded = False  # set before each frame: the server is busy, so spare it what can wait

    def show(self) -> dict[str, Any]:
        """Plain data for the next frame. Only changed values travel, and the same object counts as unchanged."""
        return {}

    def work(self) -> bool:
        """Do a few milliseconds of background work. False means that there is none until the next frame."""
        return False


class Page(Part):
    """One of the lab's pages: the part "page", which holds the others. Its `page.py` names it as `PAGE`."""

    # Whether its work goes on in a hidden tab, and while the visitor is on another page.
    works_unseen: ClassVar[bool] = False

    def __init__(self, visitor: "Visitor") -> None:
        self.visitor = visitor
        self.parts: dict[str, Part] = {"page": self}

    @property
    def is_light(self) -> bool:
        """Whether its kernels take only microseconds, so that its work is mostly Python."""
        return False

    def link(self) -> dict[str, Any]:
        """The query that the address bar holds."""
        return {}

    def open_link(self, query: dict[str, str]) -> None:
        """Follow a link: name what is wrong in it through `visitor.notify`, and load the rest."""

    def works(self) -> "list[Work]":
        """The work that it holds now, for the autosave. What it replaces, it hands to `visitor.keep`."""
        return []

    def restore(self, work: "Work") -> None:
        """Take up one of its `works` from the autosave, as the page opens."""

    def bring_back(self, work: "Work") -> None:
        """Take up work from the History, and keep there whatever that replaces. If this raises, nothing changes."""
        raise NotImplementedError

    def notes(self) -> dict[str, Any]:
        """Plain data for the autosave: where the page is, and what it shows."""
        return {}

    def restore_notes(self, notes: dict[str, Any]) -> None:
        """Take up what `notes` gave, once the work is restored."""

    def close(self) -> None:
        """The page leaves memory."""


def page_class(name: str) -> type[Page]:
    if name not in PAGES:
        raise LabError(f"There is no page {name[:40]!r}; choose from {', '.join(PAGES)}.")
    return import_module(f"..pages.{name}.page", __package__).PAGE


class Task:
    """One job at a time, for a part's `work` to advance."""

    def __init__(self) -> None:
        self._running: tuple[Job[Any], Callable[[Any], object]] | None = None
        self.progress: float | None = None  # None while there is no job

    def start(self, job: Job[Any], then: Callable[[Any], object] = lambda result: None) -> None:
        self._running, self.progress = (job, then), 0.0

    def cancel(self) -> None:
        self._running = self.progress = None

    def work(self) -> bool:
        if (running := self._running) is None:
            return False
        job, then = running
        self.cancel()  # a job that raises is over
        try:
            self.progress, self._running = round(next(job), 3), running
        except StopIteration as end:
            then(end.value)
        return True

    def work_a_turn(self, seconds: float = 0.003) -> float:
        """Advance the job until it ends or has had those processor seconds. Returns how many it took."""
        start = time.thread_time()
        while self.work() and time.thread_time() - start < seconds:
            pass
        return time.thread_time() - start


_JSON_TYPES: dict[Any, tuple[type, ...]] = {float: (int, float), **{t: (t,) for t in (int, bool, str, list, dict)}}


def act(part: Part, action: str, arguments: Mapping[str, Any]) -> None:
    """Call `part.on_<action>`, if the arguments fit its annotations."""
    if (handler := getattr(part, f"on_{action}", None)) is None:
        raise LabError(f"There is no action {action[:40]!r} here.")
    signature = inspect.signature(handler)
    try:
        signature.bind(**arguments)
    except TypeError as error:
        raise LabError(f"The action {action} was given the wrong arguments.") from error
    for name, value in arguments.items():
        annotation = signature.parameters[name].annotation
        allowed = _JSON_TYPES.get(get_origin(annotation) or annotation)
        if (allowed and type(value) not in allowed) or (isinstance(value, float) and not math.isfinite(value)):
            raise LabError(f"{name} cannot be {str(value)[:40]!r}.")
    handler(**arguments)


def within(name: str, value: Any, low: float, high: float) -> Any:
    if not low <= value <= high:
        raise LabError(f"{name} must be from {low:,} to {high:,}, not {value}.")
    return value


def one_of(name: str, value: Any, choices: Any) -> Any:
    if value not in choices:
        raise LabError(f"{name} must be one of {', '.join(map(str, choices))}, not {str(value)[:40]!r}.")
    return value
