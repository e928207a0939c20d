"""Autosaves of format 1, which had a folder for each tab and in it one for each page, become work in a History."""

import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from lrbm.engine.io.archive import open_npz
from lrbm.engine.io.data import CATALOGUE, Dataset, built_in
from lrbm.engine.io.datasets import dataset_from
from lrbm.engine.io.formats import Format
from lrbm.engine.io.runs import load_run
from lrbm.engine.jobs import complete
from lrbm.engine.sweeps.folder import files_in, read_sweep
from lrbm.engine.training.presets import DEFAULT_PRESET
from lrbm.engine.training.state import RunState
from lrbm.lessons.homework.handin import HandIn

from ..history.history import History
from ..history.store import SET_ASIDE
from ..history.work import Work
from ..pages.compare.comparisons import SHARED
from ..pages.learn.answers import Answers
from ..pages.sweep.sweep_work import sweep_work
from ..protocol.host import Host
from ..protocol.parts import PAGES
from ..training.change_log import ChangeLog
from ..training.controller import untrained
from ..training.run_work import run_work
from ..training.timeline import Checkpoint
from .folders import PREFIX, VisitorFolder

_FORMAT = Format("lrbm-autosave", 1, "autosave")
_DROPPED = "dropped"  # a file that says that the disk budget took the folder's runs
_log = logging.getLogger(__name__)


def is_old(path: Path) -> bool:
    return (path / _DROPPED).exists() or any((path / page).is_dir() for page in PAGES)


def tab_name(path: Path) -> str:
    """What the tab of that old folder is called from now on."""
    return path.name.removeprefix(PREFIX)[:12]


def drop_old_runs(path: Path) -> None:
    """Delete all but the answers to lessons."""
    for page in ("explore", "compare", "sweep"):
        shutil.rmtree(path / page, ignore_errors=True)
    (path / _DROPPED).touch()


def migrate(path: Path, folder: VisitorFolder, history: History, host: Host) -> None:
    """Move the work of the old folder at `path` into the History that `folder` holds.

    The old folder goes only once that is written. A page of which anything could not be read is set aside.
    """
    old = _OldTab(path, history, host)
    for read in (old.read_explore, old.read_compare, old.read_sweep, old.read_learn):
        read()
    if (path / _DROPPED).exists():
        history.note_dropped("the runs and sweeps of your last visit")
    complete(history.store.writing())
    for file in (file for page in old.damaged for file in (path / page).rglob("*") if file.is_file()):
        folder.path.mkdir(parents=True, exist_ok=True)
        file.rename(folder.path / "-".join([SET_ASIDE + old.name, *file.relative_to(path).parts]))
        history.store.newly_set_aside += 1
    shutil.rmtree(path, ignore_errors=True)


def _from_file(state: RunState) -> ChangeLog:
    return ChangeLog(DEFAULT_PRESET, "file", state.settings.values(), state.update)


class _OldTab:
    """One tab's old folder. Each file is read by itself, so that a damaged one costs no more than it held."""

    def __init__(self, path: Path, history: History, host: Host) -> None:
        self._path, self._history, self._host = path, history, host
        self.name = tab_name(path)
        self.damaged: set[str] = set()  # pages

    def read_explore(self) -> None:
        notes = self._notes("explore", "page.json")
        found = [
            Checkpoint.of([state], [self._log_of(state, f"{name}.json")], is_finished=state.update == state.segment[1])
            for name in ("run", "furthest")
            if (state := self._run("explore", f"{name}.npz"))
        ]
        if found:
            self._hold(run_work("run", found[0], found[1:], {"playing": bool(notes.pop("playing", False))}))
        self._history.write_notes(self.name, "explore", notes)

    def read_compare(self) -> None:
        notes, a = self._notes("compare", "page.json"), self._run("compare", "a.npz")
        b = self._run("compare", "b.npz", a.data if a else None)
        if not (a and b):
            if alone := a or b:
                checkpoint = Checkpoint.of([alone], [_from_file(alone)])
                self._history.keep(run_work("run", checkpoint, [], {"playing": False}))
            return
        settings = b.settings.changed({name: getattr(a.settings, name) for name in SHARED})
        if settings != b.settings:  # the server was killed between the two files: a new B catches up
            (b,) = untrained(self._host, DEFAULT_PRESET, [settings], a.data).states
        is_finished = all(state.update == state.segment[1] for state in (a, b))
        pair = Checkpoint.of([a, b], [_from_file(a), _from_file(b)], notes.get("seconds", ()), is_finished)
        self._hold(run_work("pair", pair, [], {"playing": bool(notes.get("playing")), "scores": notes.get("measured")}))

    def read_sweep(self) -> None:
        notes = self._notes("sweep", "page.json")
        for folder in sorted((self._path / "sweep").glob("sweep-*"), key=lambda path: path.name != notes.get("sweep")):
            with self._reading("sweep"):
                self._hold(sweep_work(read_sweep(files_in(folder), "you ran"), bool(notes.get("running"))))
        if "link" in notes:
            link = {name: str(value) for name, value in notes["link"].items()}
            self._history.write_notes(self.name, "sweep", {"link": link, "shows_own": notes.get("shows_own", False)})

    def read_learn(self) -> None:
        self._history.write_notes(self.name, "learn", self._notes("learn", "place.json"))
        if (path := self._path / "learn" / "progress.json").exists():
            with self._reading("learn"):
                answers = HandIn.from_bytes(path.read_bytes(), "your progress in the course")
                Answers(self._history, self._host, self._history.keep).merge(answers)

    def _hold(self, work: Work) -> None:
        if work.kind in self._history.held(self.name):
            self._history.keep(work)
        else:
            self._history.hold(self.name, work)

    @contextmanager
    def _reading(self, page: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            _log.warning("Part of an autosave cannot be read, and is set aside: %s", error)
            self.damaged.add(page)

    def _notes(self, page: str, name: str) -> dict[str, Any]:
        if (path := self._path / page / name).exists():
            with self._reading(page):
                return dict(_FORMAT.checked(json.loads(path.read_bytes()))["notes"])
        return {}

    def _log_of(self, state: RunState, name: str) -> ChangeLog:
        if (notes := self._notes("explore", name)).get("at") == state.update:
            with self._reading("explore"):
                return ChangeLog.read(notes["journal"])
        return _from_file(state)

    def _run(self, page: str, name: str, data: Dataset | None = None) -> RunState | None:
        """A run on own images holds one of them, under the name of the file that has them all. B's are A's."""
        if (path := self._path / page / name).exists():
            with self._reading(page):
                state = load_run(path)
                if state.data.is_built_in:
                    return state
                if data is None and state.data.name in CATALOGUE:
                    data = built_in(state.data.name)
                elif data is None:
                    with open_npz(path.with_name(state.data.name), "your images") as arrays:
                        data = dataset_from(arrays, arrays["name"], arrays["classes"])
                if data.shape != state.data.shape:
                    raise ValueError("the run is of other images")
                return replace(state, data=data)
        return None
