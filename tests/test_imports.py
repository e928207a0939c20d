"""Imports point one way: lrbm → app → lessons → engine."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGE_LIBRARIES = {"bokeh", "holoviews", "panel"}


def imported(folder):
    """(file, dotted name) for every import in a folder, those inside functions too."""
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                parent = [] if isinstance(node, ast.Import) else ["." * node.level + (node.module or "")]
                yield from ((str(path.relative_to(ROOT)), ".".join([*parent, alias.name])) for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "allowed"),
    [
        ("engine", {"assets", "engine"}),
        ("lessons", {"assets", "engine", "lessons"}),
        ("app", {"assets", "engine", "lessons", "app"}),
    ],
)
def test_a_folder_imports_only_from_those_below_it(folder, allowed):
    ours = [(file, name) for file, name in imported(folder) if name.split(".")[0] in ("lrbm", "")]
    assert ours
    assert [(file, name) for file, name in ours if f"{name}.".split(".")[1] not in allowed] == []


def test_the_engine_knows_no_page_library():
    assert [(file, name) for file, name in imported("engine") if name.split(".")[0] in PAGE_LIBRARIES] == []
