"""Compiling and loading before the first visitor has to wait for it."""

import gc

from numba.core import event
from threadpoolctl import threadpool_limits

from lrbm.engine.training.presets import DEFAULT_PRESET
from lrbm.engine.turns import cancellable, give_way

from ..history.files import MemoryFiles
from ..history.history import History
from ..protocol.host import Host
from ..protocol.visitor import Visitor


class _CompilingGivesWay(event.Listener):
    """An unusual model may need a kernel that has yet to be compiled, which takes seconds of its visitor's turn."""

    def on_start(self, _: event.Event) -> None:
        with cancellable(False):
            give_way()

    on_end = on_start


def warm_up(host: Host) -> None:
    threadpool_limits(1)  # the scheduler alone decides how the cores are shared
    event.register("numba:run_pass", _CompilingGivesWay())
    _visit(host)
    # What is loaded by now stays for good, and need not be searched for garbage again and again.
    gc.collect()
    gc.freeze()


def _visit(host: Host) -> None:
    history = History(MemoryFiles())
    page = Visitor(host, "1", lambda: history).page("explore")
    for preset in (DEFAULT_PRESET, "classroom"):
        page.on_preset(preset)
        page.on_step("update")
        for part in page.parts.values():
            part.show()
            while part.work():
                pass
