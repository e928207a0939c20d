"""What installing and running elsewhere depends on, as far as it can be checked here."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path, PureWindowsPath

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from lrbm.app.server.serving import extended_path
from lrbm.cli.options import command_line

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
REQUIREMENTS = [
    Requirement(line) for line in (*PROJECT["dependencies"], *EXTRAS["cuda"], *EXTRAS["dask"], *EXTRAS["sklearn"])
]


def imported_packages():
    for folder in ("lrbm", "app", "lessons", "engine"):
        for path in (ROOT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.Import):
                    yield from (alias.name.split(".")[0] for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    yield node.module.split(".")[0]


def test_every_imported_package_is_declared():
    declared, providers = {canonicalize_name(each.name) for each in REQUIREMENTS}, packages_distributions()
    providers["cuda"] = ["cuda-core"]  # several share that name, and none need be installed
    only_on_a_site = {"pyodide", "imagesize"}
    outside = set(imported_packages()) - sys.stdlib_module_names - {"lrbm"} - only_on_a_site
    assert "bokeh" in outside
    assert [name for name in outside if declared.isdisjoint(map(canonicalize_name, providers.get(name, [name])))] == []


def test_the_conda_environment_asks_for_the_same_versions():
    def bounds(lines):
        found = {}
        for each in map(Requirement, lines):
            found.setdefault(each.name.removesuffix("-base"), set()).update(each.specifier)
        return found

    _python, *from_conda, _pip, from_pip = yaml.safe_load((ROOT / "environment.yml").read_text("utf-8"))["dependencies"]
    everywhere = [line for line in PROJECT["dependencies"] if ";" not in line]
    assert bounds([*from_conda, *from_pip["pip"][:-1]]) == bounds([*everywhere, *EXTRAS["cuda"]])


@pytest.mark.parametrize(("machine", "gets_newer"), [("x86_64", False), ("arm64", True)])
def test_an_intel_mac_gets_a_numba_that_has_a_wheel(machine, gets_newer):
    mac = {"sys_platform": "darwin", "platform_machine": machine}
    rules = [each for each in REQUIREMENTS if each.name == "numba" and (not each.marker or each.marker.evaluate(mac))]
    assert all("0.62.1" in rule.specifier for rule in rules)
    assert all("0.63.0" in rule.specifier for rule in rules) == gets_newer


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\runs\ä.npz", r"C:\runs\ä.npz"),
        (r"C:\My runs\a.npz", r'"C:\My runs\a.npz"'),
        ("R&D(2).npz", '"R&D(2).npz"'),
        ("My sweep\\", r'"My sweep\\"'),
    ],
)
def test_a_suggested_command_has_the_quotes_of_windows(monkeypatch, word, quoted):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        line = command_line("lrbm", "--out", word)
    assert line == f"lrbm --out {quoted}"


def test_the_manual_quotes_no_argument_in_a_way_that_windows_misreads():
    lines = [line for page in (ROOT / "docs").glob("*.md") for line in page.read_text("utf-8").splitlines()]
    commands = [line.partition("#")[0] for line in lines if re.match(r"(lrbm|pip|python) ", line)]
    assert commands
    assert [command for command in commands if " '" in command] == []


@pytest.mark.parametrize(
    ("path", "extended"),
    [("C:/lab/saves", r"\\?\C:\lab\saves"), (r"\\nas\home\a", r"\\?\UNC\nas\home\a"), (r"\\?\C:\a", r"\\?\C:\a")],
)
def test_autosaves_on_windows_may_have_long_paths(path, extended):
    assert extended_path(PureWindowsPath(path)) == extended
