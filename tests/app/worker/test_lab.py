"""The worker's lab, natively: its turns, its tabs and its saves."""

import io
import json
import time
import zipfile

import pytest
from direct import Direct, host

import lrbm
from lrbm.app.history.files import MemoryFiles
from lrbm.app.worker.lab import WorkerLab
from lrbm.lessons.homework.handin import HandIn

RUN = {"preset": "classroom", "data": "bars-and-stripes-8", "start": "new", "updates": "1000000"}
pytestmark = pytest.mark.usefixtures("nothing_unexpected")


class Worker:
    def __init__(self, files):
        self.lab = WorkerLab(host(is_browser=True), files, self._receive)
        self.shown, self.statuses = {}, []

    def _receive(self, connection, text):
        if "status" in (message := json.loads(text)):
            self.statuses.append((connection, message["status"], message.get("tab")))
        else:
            self.shown |= {(connection, part, name): value for part, name, value in message["changes"]}
            self.tell(connection, kind="seen")

    def tell(self, connection, **message):
        self.lab.receive(connection, json.dumps(message))

    def greet(self, connection, **hello):
        self.tell(connection, kind="hello", token="t" * 22, **hello)
        return self.until(lambda: self.progress(connection))

    def progress(self, connection):
        return self.shown.get((connection, "page", "progress"))

    def until(self, condition):
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(self.lab.take_turn())
        return self


def test_what_a_command_did_is_saved_without_waiting_for_the_regular_autosave(monkeypatch):
    monkeypatch.setattr(WorkerLab, "autosave_every", 1e6)
    worker = Worker(files := MemoryFiles()).greet("a", query=RUN)
    worker.until(lambda: worker.progress("a")["update"] > 5)
    worker.tell("a", kind="command", page="explore", part="page", action="pause")
    worker.until(lambda: not worker.progress("a")["playing"] and not worker.lab.has_unsaved_commands)
    assert Worker(files).greet("b", tab="1", query=RUN, reloaded=True).progress("b") == worker.progress("a")


def test_two_tabs_both_train_and_one_that_closes_leaves_its_run_to_the_other():
    worker = Worker(MemoryFiles()).greet("a", query=RUN).greet("b", query=RUN)
    assert worker.statuses == [("a", "welcome", "1"), ("b", "welcome", "2")]
    worker.until(lambda: min(worker.progress(each)["update"] for each in "ab") > 20)
    assert worker.shown["a", "history", "count"] == 0
    worker.lab.close("b")
    worker.until(lambda: worker.shown["a", "history", "count"] == 1)
    assert list(worker.lab.visitors) == ["1"]


def test_a_duplicated_tab_takes_the_pages_over():
    worker = Worker(MemoryFiles()).greet("a", query=RUN).greet("b", tab="1", query=RUN)
    assert worker.statuses[1:] == [("a", "moved", None), ("b", "welcome", "1")]


def test_the_download_holds_all_work_as_files_that_open(tmp_path):
    small = {"data": "bars-and-stripes-3", "maps": 2, "updates": 30}
    tab = Direct(query=RUN).train_to(7).follow(**RUN, seed=1).train_to(3)
    tab.follow(page="compare", **small).train_to(5)
    tab.follow(page="sweep", seeds=1, **small, **{"vary.radius": "1,2"}).finish_work()
    tab.send("page", "run")
    tab.finish_work()
    tab.follow(page="learn", lesson="classification", step="read-table-2").send("page", "answer", choice=0)
    restarted = tab.save().restarted(page="learn")
    restarted.send("history", "download")
    zipfile.ZipFile(io.BytesIO(restarted.downloads["lrbm-work.zip"])).extractall(tmp_path)
    assert sorted(lrbm.load(path).update for path in tmp_path.glob("*-run.npz")) == [3, 7]
    assert [lrbm.load(path).update for path in tmp_path.glob("*-pair-[ab].npz")] == [5, 5]
    assert len(lrbm.Sweep.open(next(tmp_path.glob("*-sweep"))).runs) == 2
    assert HandIn.from_bytes(next(tmp_path.glob("*-answers.json")).read_bytes(), "answers").records
