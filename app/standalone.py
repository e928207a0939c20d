"""What an HTML file needs to draw the Learn page's figures and formulas with no server and no network."""

import re
from base64 import b64encode
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from lrbm import assets

_WEB = Path(__file__).parent / "web"
_KATEX = assets.FOLDER / "web" / "katex"
_STYLE_SHEETS = (
    "base.css",
    "controls.css",
    "views.css",
    "charts/chart.css",
    "learn/figures.css",
    "learn/formula.css",
    "learn/scene/scene.css",
)


def page_variables(entry: str, *more_sheets: str) -> dict[str, Any]:
    """A template's `libraries`, `imports` and `styles`, for the script `entry`. All names are those within web/."""
    bokeh_js = distribution("bokeh").locate_file("bokeh/server/static/js/bokeh.min.js")
    libraries = Path(str(bokeh_js)), _KATEX / "katex.min.js"
    return {
        "libraries": [_data_url("text/javascript;charset=utf-8", path.read_bytes()) for path in libraries],
        "imports": _modules(entry),
        "styles": _styles(*_STYLE_SHEETS, *more_sheets),
    }


def _data_url(kind: str, contents: bytes) -> str:
    return f"data:{kind};base64,{b64encode(contents).decode()}"


def _modules(entry: str) -> dict[str, str]:
    """An import map of that script and of all that it imports. Only a running lab has facts to tell."""
    found, wanted = {"facts.js": b"export const facts = {}"}, [entry]
    while wanted:
        if (name := wanted.pop()) not in found:
            found[name] = (_WEB / name).read_bytes()
            wanted += re.findall(r'^import .*"lab/(.+)"', found[name].decode(), re.MULTILINE)
    return {f"lab/{name}": _data_url("text/javascript", source) for name, source in found.items()}


def _styles(*sheets: str) -> str:
    """Those style sheets, and KaTeX's with its fonts inside."""
    katex = re.sub(
        r"url\((.+?)\)",
        lambda found: f"url({_data_url('font/woff2', (_KATEX / found[1]).read_bytes())})",
        (_KATEX / "katex.min.css").read_text("utf-8"),
    )
    return "\n".join([katex, *((_WEB / name).read_text("utf-8") for name in sheets)])
