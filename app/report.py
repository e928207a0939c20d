"""The report on a class's hand-ins: one HTML file, which holds the Learn page's code for figures and formulas."""

import json
import re
from base64 import b64encode
from collections import Counter
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import jinja2

from lrbm import assets
from lrbm.lessons.course import Course
from lrbm.lessons.replay import VERDICTS, Student

_WEB = Path(__file__).parent / "web"
_KATEX = assets.FOLDER / "web" / "katex"
_STYLE_SHEETS = [
    "base.css",
    "controls.css",
    "views.css",
    "charts/chart.css",
    "learn/figures.css",
    "learn/formula.css",
    "learn/scene/scene.css",
]


def summary(student: Student) -> dict[str, Any]:
    """A student's line in the report's first table."""
    steps = student.steps
    return {
        "name": student.name,
        "file": student.file,
        "answered": sum(marked.right is not None for marked in steps),
        "right": sum(bool(marked.right) for marked in steps),
        "explained": sum(bool(marked.record.explanation) for marked in steps),
        "goals": sum(marked.goal == "reached" for marked in steps),
        "replay": max((marked.verdict for marked in steps if marked.verdict), key=VERDICTS.index, default=""),
    }


def _votes(students: list[Student], course: Course) -> list[dict[str, Any]]:
    """How the class answered each question that anyone did."""
    counts = Counter((each.step, each.choice) for student in students for each in student.steps)
    return [
        {"lesson": lesson.title, "step": step, "counts": votes}
        for lesson in course.lessons.values()
        for step in lesson.steps
        if step.question and any(votes := [counts[step, choice] for choice in step.question.choices])
    ]


def _data_url(kind: str, contents: bytes) -> str:
    return f"data:{kind};base64,{b64encode(contents).decode()}"


def _modules(entry: str) -> dict[str, str]:
    """An import map of that script of web/ and of all that it imports."""
    found, wanted = {}, [entry]
    while wanted:
        if (name := wanted.pop()) not in found:
            found[name] = (_WEB / name).read_bytes()
            wanted += re.findall(r'^import .*"lab/(.+)"', found[name].decode(), re.MULTILINE)
    return {f"lab/{name}": _data_url("text/javascript", source) for name, source in found.items()}


def _styles() -> str:
    """The page's style sheets, and KaTeX's with its fonts inside."""
    katex = re.sub(
        r"url\((.+?)\)",
        lambda found: f"url({_data_url('font/woff2', (_KATEX / found[1]).read_bytes())})",
        (_KATEX / "katex.min.css").read_text("utf-8"),
    )
    return "\n".join([katex, *((_WEB / name).read_text("utf-8") for name in _STYLE_SHEETS)])


def as_html(students: list[Student], course: Course, skipped: list[str]) -> bytes:
    """The report on those students. `skipped` says why other files were left out."""
    figures: dict[str, int] = {}  # most of a class has the same ones

    def places(each: list[Any]) -> str:
        return " ".join(str(figures.setdefault(json.dumps(figure), len(figures))) for figure in each)

    bokeh_js = distribution("bokeh").locate_file("bokeh/server/static/js/bokeh.min.js")
    libraries = Path(str(bokeh_js)), _KATEX / "katex.min.js"
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = environment.from_string((_WEB / "learn" / "report.html").read_text("utf-8")).render(
        students=[(student, summary(student)) for student in students],
        votes=_votes(students, course),
        lessons=course.lessons,
        skipped=skipped,
        places=places,
        figures=figures,
        libraries=[_data_url("text/javascript;charset=utf-8", path.read_bytes()) for path in libraries],
        imports=_modules("learn/report.js"),
        styles=_styles(),
    )
    return page.encode(errors="replace")
