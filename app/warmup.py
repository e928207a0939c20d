"""Compiling and loading before the first visitor has to wait for it."""

import gc
from typing import TYPE_CHECKING

from threadpoolctl import threadpool_limits

from lrbm.app.pages.explore import Explore
from lrbm.app.pages.learn_documents import current_course
from lrbm.app.visitor import Visitor
from lrbm.engine.presets import DEFAULT_PRESET

if TYPE_CHECKING:
    from lrbm.app.lab import Lab


def warm_up(lab: "Lab") -> None:
    threadpool_limits(1)  # the pool alone decides how the cores are shared
    page = Explore(Visitor(lab, lab.options.autosaves), lab.options.autosaves)
    for preset in (DEFAULT_PRESET, "classroom"):
        page.on_preset(preset)
        page.bench.step("update")
        for part in page.parts.values():
            part.show()
            while part.work():
                pass
    del page, part
    current_course(lab.options.lessons)
    # What is loaded by now stays for good, and need not be searched for garbage again and again.
    gc.collect()
    gc.freeze()
