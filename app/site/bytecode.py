"""Bytecode for Pyodide's Python, which is another version than the build's. Pyodide makes it, under Node.

Compiling would take most of the lab's start, at every visit.
"""

import io
import zipfile

from .node import run_in_pyodide
from .python_files import Tree

# Bytecode is larger than source, so of other people's modules only those are compiled that the pages import.
_IN_PYODIDE = """
import importlib, importlib.util, marshal, re, sys, zipfile

for name in files.namelist():
    if found := re.search(r"/(lrbm/app/(worker/starting|pages/\\w+/page))\\.py$", name):
        importlib.import_module(found[1].replace("/", "."))
# These come later, on first use.
for name in "lrbm.engine.kernels.wasm.backend numpy.random numpy.ma encodings.cp437 encodings.utf_8_sig".split():
    importlib.import_module(name)
used = {re.sub(r".*\\.zip/", "", str(getattr(module, "__file__", ""))) for module in list(sys.modules.values())}

with zipfile.ZipFile("result", "w") as out:
    for name in files.namelist():
        if name.endswith(".py") and (name in used or "/lrbm/" in name):
            keeps_docstrings = "/lrbm/" in name or "/param/" in name
            code = compile(files.read(name), name, "exec", dont_inherit=True, optimize=0 if keeps_docstrings else 2)
            out.writestr(name, importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code))
"""


def compiled(*trees: Tree) -> list[Tree]:
    """The same files, with a `.pyc` in the place of each `.py` that the lab uses."""
    files = {name: tree[name] for tree in trees for name in tree}
    result = run_in_pyodide(_IN_PYODIDE, files, "Compiling Python for the browser")
    with zipfile.ZipFile(io.BytesIO(result)) as archive:
        made = {name: (f"{name}c", archive.read(name)) for name in archive.namelist()}
    return [dict(made.get(name, (name, contents)) for name, contents in tree.items()) for tree in trees]
