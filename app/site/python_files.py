"""What Pyodide's file system holds: the standard library, other people's packages, and the lab."""

import io
import json
import re
import sys
import zipfile
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from lrbm.engine.training.presets import DEFAULT_PRESET

from .packages import pyodide_folder, wheels

Tree = dict[str, bytes]  # by path

SITE_PACKAGES = "/lib/python3.14/site-packages/"
# Nothing in the lab imports these, and the first download must stay small.
_UNUSED_IN_LIBRARY = re.compile(
    r"(_pyrepl|xmlrpc|unittest|wsgiref|pydoc_data|dbm|multiprocessing|xml/dom)/"
    r"|(pdb|bdb|doctest|pydoc|profile|cProfile|pstats|trace|pickletools|optparse|plistlib|_pyio|_pydatetime)\.py"
    r"|(mailbox|imaplib|smtplib|ftplib|poplib|http/(server|cookiejar|cookies)|logging/(config|handlers))\.py"
)
_UNUSED_IN_WHEELS = re.compile(
    r".*/(tests|_examples|include)/|.*\.dist-info/|.*\.(pyi|pxd|pyx|a|h|pc|ini)$"
    r"|numpy/(f2py/|testing/|_pyinstaller/|polynomial/|linalg/lapack_lite)"
)
# The lab's own modules that need Numba or processes, and those for checking and marking.
_UNUSED_IN_LAB = re.compile(
    r"lrbm/engine/(reproduction/|sweeps/(executors|worker)\.py"
    r"|kernels/(cuda/(?!__init__)|cpu/(?!__init__|operations|plans)|wasm/(?!__init__|backend)))"
    r"|lrbm/lessons/(marking/|checks/|authored/starters\.py)"
)
_APP_FOLDERS = "history", "pages", "protocol", "training", "views", "worker"
_LAB_FILES = {
    "lrbm": ["__init__.py", "authoring.py"],
    "lrbm.engine": ["**/*.py"],
    "lrbm.lessons": ["**/*.py", "**/*.md", "**/*.yaml"],
    "lrbm.app": ["__init__.py", *(f"{name}/**/*.py" for name in _APP_FOLDERS)],
    "lrbm.assets": ["__init__.py", "mnist/*", "photographs/*", "runs/*", "sweeps/**/*"],
}
# What the first screen does without. The lab must open these through `assets.path`.
_LATER = re.compile(rf".*/assets/(mnist/train-images|photographs/|runs/(?!{DEFAULT_PRESET}\.npz))")


def standard_library() -> Tree:
    return _unzipped(pyodide_folder() / "python_stdlib.zip", _UNUSED_IN_LIBRARY)


def packages() -> Tree:
    files = {name: contents for wheel in wheels() for name, contents in _unzipped(wheel, _UNUSED_IN_WHEELS).items()}
    # PyYAML has no wheel for Pyodide, and works without its compiled part.
    files |= _installed("yaml", ["*.py"])
    return {SITE_PACKAGES + name: contents for name, contents in files.items()}


def lab() -> tuple[Tree, Tree]:
    """The files of the first download, and those that come later."""
    files: Tree = {}
    for package, patterns in _LAB_FILES.items():
        files |= _installed(package, patterns)
    files = {SITE_PACKAGES + name: contents for name, contents in files.items() if not _UNUSED_IN_LAB.match(name)}
    later = {name: contents for name, contents in files.items() if _LATER.match(name)}
    return files | dict.fromkeys(later, b""), later  # each is an empty file until it has come


def has_for_lessons(module: str) -> bool:
    """Whether a lecturer's Python may import that module in a browser."""
    top, path = module.partition(".")[0], module.replace(".", "/")
    unused = _UNUSED_IN_WHEELS if top == "numpy" else _UNUSED_IN_LIBRARY
    is_there = top in ("numpy", *sys.stdlib_module_names) and not any(map(unused.match, (f"{path}/", f"{path}.py")))
    return is_there or module == "lrbm.authoring"


def as_archive(files: Mapping[str, bytes]) -> bytes:
    """As `extract` in web/site/python.js reads it, which takes far less time than unzipping in Python."""
    listing = json.dumps([[name, len(contents)] for name, contents in files.items()])
    return b"".join([listing.encode(), b"\n", *files.values()])


def as_zip(files: Mapping[str, bytes]) -> bytes:
    """Uncompressed: it shrinks more as a whole, and Python need not unpack each module."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, contents in files.items():
            archive.writestr(zipfile.ZipInfo(name), contents)
    return file.getvalue()


def _unzipped(path: Path, unused: re.Pattern[str]) -> Tree:
    with zipfile.ZipFile(path) as archive:
        names = (name for name in archive.namelist() if not name.endswith("/") and not unused.match(name))
        return {name: archive.read(name) for name in names}


def _installed(package: str, patterns: list[str]) -> Tree:
    folder = Path(import_module(package).__path__[0])
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    return {f"{package.replace('.', '/')}/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in paths}
