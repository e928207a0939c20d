"""Mistakes in a lesson file, each with its line."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches

from lrbm.engine.errors import LabError


class Mistake(LabError):
    """An error in a lesson file, at a line counted from 1."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(" ".join(message.split()))
        self.line = line


_gathered: ContextVar[list[Mistake] | None] = ContextVar("gathered", default=None)


@contextmanager
def gathering() -> Iterator[list[Mistake]]:
    """Reading goes on past each mistake that is noted. The list gets them all, and any that ends the reading."""
    token = _gathered.set(mistakes := list[Mistake]())
    try:
        with carrying_on():
            yield mistakes
    finally:
        _gathered.reset(token)


@contextmanager
def counting() -> Iterator[list[Mistake]]:
    """As `carrying_on`, and the list tells afterwards which mistakes the part inside had."""
    with gathering() as mistakes:
        yield mistakes
    for mistake in mistakes:
        note(mistake)


def note(mistake: Mistake) -> None:
    """A mistake that reading can go on after. Unless somebody is `gathering`, it is raised."""
    if (mistakes := _gathered.get()) is None:
        raise mistake
    # Each step meets a mistake in the header's settings anew.
    if all((each.line, str(each)) != (mistake.line, str(mistake)) for each in mistakes):
        mistakes.append(mistake)


@contextmanager
def carrying_on(line: int = 1) -> Iterator[None]:
    """A mistake ends only the part inside, and is noted. One that has no line gets this one."""
    try:
        with on_line(line):
            yield
    except Mistake as mistake:
        note(mistake)


@contextmanager
def on_line(line: int) -> Iterator[None]:
    """Give that line to any error that has none."""
    try:
        yield
    except Mistake:
        raise
    except LabError as error:
        raise Mistake(line, str(error)) from error


def known(kind: str, name: str, names: Iterable[str]) -> str:
    """`name`, if it is one of `names`."""
    if name in (names := list(names)):
        return name
    close = get_close_matches(name, names, n=1)
    advice = f"; did you mean {close[0]}?" if close else f"; choose from {', '.join(names)}." if names else "."
    raise LabError(f"There is no {kind} {name[:60]!r} here{advice}")


def meant(line: int, kind: str, name: str, names: Iterable[str]) -> str | None:
    """As `known`, but it notes the mistake and gives the closest name, so that one typo is not reported as two."""
    names = list(names)
    with carrying_on(line):
        known(kind, name, names)
    return name if name in names else next(iter(get_close_matches(name, names, n=1)), None)
