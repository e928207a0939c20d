"""A handout as one HTML file, which draws its sheets as the Learn page does."""

import json
from collections.abc import Mapping
from pathlib import Path

import jinja2

from lrbm.lessons.handouts import Sheet

from .protocol.frames import to_json
from .standalone import page_variables

_TEMPLATE = Path(__file__).parent / "web/learn/handout/file.html"


def as_html(sheets: list[Sheet], pictures: Mapping[str, str]) -> bytes:
    """`pictures` are the addresses of those in the sheets' text."""
    variables = page_variables("learn/handout/file.js", "learn/handout/handout.css")
    template = jinja2.Template(_TEMPLATE.read_text("utf-8"), autoescape=True)
    return template.render(variables, sheets=json.loads(to_json(sheets)), pictures=pictures).encode(errors="replace")
