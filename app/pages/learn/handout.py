"""A lesson or the course, to be printed from the browser. It never has answers."""

from typing import TYPE_CHECKING, Any

from lrbm.lessons.handouts import Sheet, printing
from lrbm.lessons.homework.assignments import drawn_for

from ...protocol.parts import Part, Task

if TYPE_CHECKING:
    from .page import LearnPage


class Handout(Part):
    """The part "handout". Each sheet is a value of its own, so that no frame grows too large."""

    def __init__(self, page: "LearnPage") -> None:
        self._page, self._task = page, Task()
        self._sheets: dict[str, Any] = {}

    def on_make(self, lesson: str = "") -> None:
        """Of that lesson, or of all that the course lists."""
        self.on_close()
        course = self._page.course
        lessons = [course.offered(name) for name in ([lesson] if lesson else course.listed)]
        wanted = [(each.name, drawn_for(each, self._page.progress)) for each in lessons]
        self._task.start(printing(course, wanted), self._made)

    def on_close(self) -> None:
        self._task.cancel()
        self._sheets = {}

    def work(self) -> bool:
        return self._task.work()

    def show(self) -> dict[str, Any]:
        return self._sheets | {"progress": self._task.progress and round(self._task.progress, 2)}

    def _made(self, sheets: list[Sheet]) -> None:
        self._sheets = {"count": len(sheets)} | {f"sheet{at}": sheet for at, sheet in enumerate(sheets)}
