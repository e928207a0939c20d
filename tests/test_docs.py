"""The manual's examples run, its links lead somewhere, and it names all that is public."""

import re
import shlex
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import lrbm

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def text_of(page):
    return page.read_text("utf-8")


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(text_of(page))], ids=lambda page: page.name)
def test_the_examples_of_a_page_run_in_order(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for language, code in BLOCK.findall(text_of(page)):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in filter(None, code.replace("\\\n", " ").splitlines()):
            program, *arguments = shlex.split(line, comments=True)
            assert program == "lrbm", "a block that tests cannot run is marked as text"
            status, _, error = cli(*arguments)
            assert status == 0, (line, error)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"^(`{3,}).*?^\1", "", text_of(page), flags=re.DOTALL | re.MULTILINE)
    prose = re.sub(r"`[^`\n]*`", "", prose)
    for file, _, heading in (link.partition("#") for link in re.findall(r"\]\((?!http)([^)\s]+)\)", prose)):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_the_api_page_names_every_public_name_and_the_readme_every_page():
    members = [name for name in dir(lrbm.Run) if not name.startswith("_")]
    api, readme = text_of(ROOT / "docs/api.md"), text_of(PAGES[0])
    assert [name for name in (*lrbm.__all__, *members) if not re.search(rf"`(run\.)?{name}\b", api)] == []
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def outputs_of(path, folder):
    """Run a notebook in a fresh kernel, in that folder. A cell that fails raises."""
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=600, startup_timeout=300, resources={"metadata": {"path": folder}}).execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


@pytest.mark.parametrize("path", sorted((ROOT / "docs/notebooks").glob("*.ipynb")), ids=lambda path: path.name)
def test_a_notebook_runs_without_a_warning_of_the_lab_and_the_manual_links_to_it(path, tmp_path):
    assert any(f"notebooks/{path.name})" in text_of(page) for page in PAGES)
    outputs = outputs_of(path, tmp_path)
    assert any("data" in output for output in outputs)
    assert [output["text"] for output in outputs if "LabWarning" in output.get("text", "")] == []


def test_the_first_notebook_runs_and_shows_a_run_inline(tmp_path):
    outputs = outputs_of(ROOT / "docs/example.ipynb", tmp_path)
    shown = [output["data"].get("text/html", "") for output in outputs if "data" in output]
    assert [html.count("<img") for html in shown] == [2, 0, 2]
    assert lrbm.load(tmp_path / "classroom.npz").update == 1500
