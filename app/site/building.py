"""The lab as static files. docs/site.md says what they do."""

import json
from collections.abc import Callable
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from lrbm import assets
from lrbm.engine.errors import LabError
from lrbm.engine.kernels.wasm.building import build_modules
from lrbm.lessons.course import BUILT_IN, load_course

from ..lesson_links import lesson_links
from ..page_source import TEMPLATE, WEB, page_variables
from . import python_files
from .bytecode import compiled
from .first_frame import first_frame
from .licences import licences
from .output import PAGE, SERVICE_WORKER, SiteFiles, digest
from .own_lessons import own_lessons
from .packages import pyodide_folder
from .python_files import Tree

_WORKER_SCRIPTS = (
    "worker.js",
    "python.js",
    "packed.js",
    "later_files.js",
    "stored_files.js",
    "picture_decoder.js",
    "trial_pool.js",
    "trial_worker.js",
)


class Site(NamedTuple):
    """A build, in memory."""

    files: SiteFiles
    first_bytes: int  # what a browser fetches until the page is live


def build_site(
    lessons: Path | None = None,
    tell: Callable[[str], object] = lambda stage: None,
    join_url: str | None = None,
    votes_route: str | None = None,
) -> Site:
    """`lessons` is a folder of a lecturer's own. `tell` is called with the name of each stage.

    `join_url` is where a room reaches the site, if that is not where the lecturer's browser does. `votes_route` is
    where the server of these files takes a room's votes, if it does.
    """
    course = load_course(BUILT_IN, *([lessons] if lessons else []))
    if course.obstacles:
        raise LabError(str(course.obstacles[0]))
    own = own_lessons(course, lessons) if lessons else ({}, {})
    files = SiteFiles()
    about: dict[str, Any] = _add_python(files, own, tell)
    bokeh = distribution("bokeh").locate_file("bokeh/server/static/js/bokeh.min.js")
    about["bokeh"] = files.add_gzipped(Path(str(bokeh)).read_bytes())
    about["workers"] = files.add_folder({name: (WEB / "site" / name).read_bytes() for name in _WORKER_SCRIPTS})
    web_assets = sorted(path for path in (assets.FOLDER / "web").rglob("*") if path.is_file())
    about["assets"] = files.add_folder(
        {path.relative_to(assets.FOLDER / "web").as_posix(): path.read_bytes() for path in web_assets}
    )
    about["licences"] = files.add(licences().encode("utf-8-sig"), "txt")  # the mark names the encoding
    about["join_url"] = join_url or ""
    about["votes_route"] = votes_route
    about["lesson_links"] = lesson_links(load_course(BUILT_IN, *([lessons] if lessons else [])))
    about["build"] = digest(json.dumps(page_variables(site=about)).encode(), TEMPLATE.read_bytes())
    _add_page(files, about)
    first = [*about["python"].values(), about["kernels"]["relaxed"], about["bokeh"]]
    scripts = [contents for name, contents in files.contents.items() if name.startswith((PAGE, about["workers"]))]
    return Site(files, sum(packed["bytes"] for packed in first) + sum(map(len, scripts)))


def _add_python(files: SiteFiles, own: tuple[Tree, Tree], tell: Callable[[str], object]) -> dict[str, Any]:
    pyodide, (lab, later) = pyodide_folder(), python_files.lab()
    sources = python_files.standard_library(), python_files.packages(), lab
    library, packages, lab = compiled(*sources)
    kernels = {name: path.read_bytes() for name, path in build_modules().items()}
    frame = first_frame(packages | lab, kernels["simd"])
    # Only now, so that a changed lesson does not have all of that made again. A lecturer's later files come first.
    lab, later = lab | own[0], own[1] | later
    tell("Packing the site")
    first = {
        "loader": (pyodide / "pyodide.mjs").read_bytes(),
        "runtime": (pyodide / "pyodide.asm.mjs").read_bytes(),
        "wasm": (pyodide / "pyodide.asm.wasm").read_bytes(),
        "library": python_files.as_zip(library),
        "packages": python_files.as_archive(packages),
        "lab": python_files.as_archive(lab),
    }
    return {
        "python": {name: files.add_gzipped(contents) for name, contents in first.items()},
        "kernels": {name: files.add_gzipped(module) for name, module in kernels.items()},
        "first_frame": frame,
        "later": {path: files.add_pieces(contents) for path, contents in later.items()},
        "lock": json.loads((pyodide / "pyodide-lock.json").read_bytes()) | {"packages": {}},
    }


def _add_page(files: SiteFiles, about: dict[str, Any]) -> None:
    """The two files whose names never change."""
    page = jinja2.Template(TEMPLATE.read_text("utf-8")).render(page_variables(site=about)).encode()
    kept = {"build": about["build"], "page": files.add(page), "files": list(files.contents)}
    script = (WEB / "site" / "service_worker.js").read_bytes()
    files.contents |= {PAGE: page, SERVICE_WORKER: f"self.site = {json.dumps(kept)};\n".encode() + script}
