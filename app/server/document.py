"""The lab's page as a Bokeh document. It needs no route of its own, and no other host."""

import threading
from functools import cache, lru_cache
from typing import Any

from bokeh.document import Document

from lrbm import assets
from lrbm.lessons.course import Course

from ..lesson_links import lesson_links
from ..page_source import TEMPLATE, page_variables
from .courses import current_course
from .lab import Lab
from .options import ServerOptions
from .panel_hooks import add_bridge, page_template, serve_folder

_starting = threading.Lock()
serve_folder("lrbm", assets.FOLDER / "web")


@lru_cache(maxsize=1)
def _template(course: Course, **routes: str | None) -> tuple[Any, dict[str, Any]]:
    variables = page_variables(lesson_links=lesson_links(course), **routes)
    return page_template(TEMPLATE.read_text("utf-8")), variables


@cache
def _default_lab() -> Lab:
    return Lab(ServerOptions()).start()


def fill_document(
    document: Document,
    lab: Lab | None = None,
    token_route: str | None = None,
    host_route: str | None = None,
    votes_route: str | None = None,
) -> None:
    """Make a Bokeh session's document the app. Without `lab`, one with the default options serves the process.

    `token_route` is where the server keeps the browser's token in a cookie, `host_route` where it says whether a
    host is listed, and `votes_route` where it takes a room's votes. `panel serve` has none of them.
    """
    with _starting:
        lab = lab or _default_lab()
    add_bridge(document, lab.connect)
    routes = {"token_route": token_route, "host_route": host_route, "votes_route": votes_route}
    document.template, variables = _template(current_course(lab.options.lessons), **routes)
    document.template_variables.update(variables)
