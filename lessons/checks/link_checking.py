"""Does each link in a lesson's text lead somewhere?"""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import parse_qsl, unquote

from lrbm.engine.errors import LabError

from ..course import Course
from ..links import named
from ..prose import FOLLOWED_ADDRESS, blocks, line_of
from ..reading.reader import name_of


def links_in(text: str) -> Iterator[tuple[int, str]]:
    """Each link's line and address."""
    nodes = (inner for block in blocks(text) for inner in block.walk())
    return ((line_of(node), str(node.attrs["href"])) for node in nodes if node.type == "link")


def query_of(address: str) -> dict[str, str]:
    return {name.strip().lower(): value for name, value in parse_qsl(address.partition("#")[0][1:])}


def link_faults(text: str, course: Course) -> Iterator[tuple[int, str]]:
    """Links to other sites are not followed."""
    for line, address in links_in(text):
        try:
            if address.startswith("?"):
                _follow(query_of(address), course)
            elif not FOLLOWED_ADDRESS.match(address):
                raise LabError(f"it shows as plain text. {_advice(unquote(address))}")
        except LabError as error:
            yield line, f"The link to {unquote(address)[:80] or 'nothing'} fails: {error}"


def _advice(address: str) -> str:
    if (file := address.partition("#")[0]).lower().endswith((".md", ".markdown")):
        return f"Link to that lesson as ?page=learn&lesson={name_of(Path(file))}."
    return "A link begins with https:// or, within the lab, with ?page=."


def _follow(query: dict[str, str], course: Course) -> None:
    if query.get("page") != "learn":
        if "lesson" in query or "step" in query:
            raise LabError("a link to a lesson begins with ?page=learn.")
        return
    if not (name := course.find(query.get("lesson", ""))):
        if "step" in query:
            raise LabError("it names a step, but not its lesson.")
        return
    if course.leaves_out(name):
        course.offered(name)
    drafts = (each.draft for each in course.broken if each.draft and each.draft.name == name)
    if lesson := course.lessons.get(name) or next(drafts, None):
        named("step", query.get("step", ""), [step.name for step in lesson.steps])
