"""What a site leaves out of its first download, the lab does not need."""

import ast
import re
from importlib.util import resolve_name

from lrbm.app.site import python_files

# On a site, `get_backend` refuses these before it imports them.
NATIVE_BACK_ENDS = {"lrbm.engine.kernels.cpu.backend", "lrbm.engine.kernels.cuda.backend"}


def module_of(path):
    return re.sub(r"(/__init__)?\.[^/]*$", "", path.removeprefix(python_files.SITE_PACKAGES)).replace("/", ".")


def modules():
    files = python_files.standard_library() | python_files.packages() | python_files.lab()[0]
    return {module_of(path) for path in files if path.endswith((".py", ".so"))}


def needed_by(path, source):
    """Imports inside functions too, which a build does not try, and the modules that NumPy loads on first use."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = module_of(path.rpartition("/")[0])
            yield (parent := resolve_name("." * node.level + (node.module or ""), package))
            yield from (f"{parent}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "np":
            yield f"numpy.{node.attr}"


def test_the_lab_imports_no_module_that_is_left_out(monkeypatch):
    sources = {path: source for path, source in python_files.lab()[0].items() if path.endswith(".py")}
    needed = {name for path, source in sources.items() for name in needed_by(path, source)}
    kept = modules()
    for pattern in "_UNUSED_IN_LIBRARY", "_UNUSED_IN_WHEELS", "_UNUSED_IN_LAB":
        monkeypatch.setattr(python_files, pattern, re.compile("$"))
    assert needed & (modules() - kept) == NATIVE_BACK_ENDS
