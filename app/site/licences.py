"""The notices that go with other people's code and data, of which a site is a copy."""

import re
import zipfile
from importlib.metadata import distributions

from lrbm import assets

from .packages import PYODIDE_VERSION, wheels

_LICENCE = re.compile(r".*\.dist-info/(.*/)?(LICEN[CS]E|COPYING)[^/]*")
_PYODIDE = (
    "Pyodide is under the Mozilla Public License 2.0, and holds CPython, which is under the Python Software Foundation "
    "License. Its source and both licences are at https://github.com/pyodide/pyodide."
)


def licences() -> str:
    notices = {f"Pyodide {PYODIDE_VERSION}": _PYODIDE, "Data": (assets.FOLDER / "CREDITS.md").read_text("utf-8")}
    for name in ("lrbm-lab", "bokeh", "pyyaml"):
        # In a checkout, the first that is found is an .egg-info, which lists no licence of this form.
        files = [file for found in distributions(name=name) for file in found.files or ()]
        notices |= {str(file): file.read_text("utf-8") for file in files if _LICENCE.fullmatch(str(file))}
    for wheel in wheels():
        with zipfile.ZipFile(wheel) as archive:
            names = filter(_LICENCE.fullmatch, archive.namelist())
            notices |= {name: archive.read(name).decode(errors="replace") for name in names}
    return "\n\n".join(f"=== {name} ===\n\n{text}" for name, text in notices.items())
