"""The course's claims, in Pyodide and on the WebAssembly kernels."""

import os

import pytest
from pyodide_worker import PyodideWorker

from lrbm.lessons.course import BUILT_IN, load_course

PACKAGES = "lrbm.lessons", "yaml", "markdown_it", "mdit_py_plugins", "mdurl"
SEEDS = int(os.environ.get("LRBM_TEST_SEEDS", 1))


@pytest.fixture(scope="module")
def worker(chromium):
    with PyodideWorker(chromium, "relaxed", packages=PACKAGES) as running:
        running.run(
            "from lrbm.engine.jobs import complete\n"
            "from lrbm.engine.kernels import host_backend\n"
            "from lrbm.lessons.checks.checking import checking\n"
            "from lrbm.lessons.course import BUILT_IN, load_course\n"
            "lessons = load_course(BUILT_IN).lessons"
        )
        assert running.value("host_backend().name") == "wasm"
        yield running


@pytest.mark.parametrize("name", load_course(BUILT_IN).lessons)
def test_a_lesson_s_claims_hold(name, worker):
    assert worker.value(f"complete(checking(lessons[{name!r}], range({SEEDS})))") == []
