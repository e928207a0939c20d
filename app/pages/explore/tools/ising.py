"""The Ising model: data at any size and temperature, and the physics of the run's draws beside the data's."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.figures import to_data
from lrbm.engine.figures.spin_charts import spin_charts
from lrbm.engine.io.data import Dataset, from_grids
from lrbm.engine.io.data.dataset import in_unit_range
from lrbm.engine.io.data.ising import CRITICAL_TEMPERATURE, SIDES, TEMPERATURES, Lattice, ising_data
from lrbm.engine.jobs import Job, part, restarting
from lrbm.engine.measures.images import padding_for
from lrbm.engine.measures.mixing import PAIRS, disagreement
from lrbm.engine.measures.spins import spin_statistics, spin_table
from lrbm.engine.measures.subject import SEED, Subject
from lrbm.engine.sampling.draws import STEPS, Method, Start, draws, passed_up
from lrbm.engine.training.presets import settings_for

from ....protocol.encoding import pictures
from ....protocol.parts import Task, one_of
from ....training.footprint import measuring
from ....training.summaries import data_title
from . import Tool

if TYPE_CHECKING:
    from ..page import ExplorePage

PRESET = "ising"
_DRAWN_SPINS, _DRAWS = 2**18, (32, 1024)
_SHOWN = 8


def _lattice_of(data: Dataset) -> Lattice | None:
    return Lattice.named(data.name) if data.is_built_in else None


def _could_be_spins(data: Dataset) -> bool:
    """One's own images may be spins, and the other built-in ones are not."""
    is_plausible = not (data.is_built_in or data.is_photographic) and min(data.test.shape) > 1
    return is_plausible or _lattice_of(data) is not None


def _comparing(subject: Subject, steps: int) -> Job[dict[str, Any]]:
    """The draws are those of `run.draw(count, steps=steps)`."""
    backend, layers, method, data = subject.backend, subject.layers, Method(steps), subject.data
    count = int(np.clip(_DRAWN_SPINS // layers[0].visible.grid.size, *_DRAWS))
    share = count / (count + 2 * PAIRS)
    drawn = from_grids((yield from part(draws(backend, layers, method, Start(), count, SEED), 0, share)))
    from_data = Start(passed_up(backend, layers, subject.test_images(0, PAIRS)))
    differing = yield from part(disagreement(backend, layers, method, from_data, SEED), share, 1)
    pad, (height, width) = padding_for(layers[0].visible.grid, data.shape), data.shape
    images = {"data": in_unit_range(data.test), "draws": drawn[:, pad : pad + height, pad : pad + width]}
    found = {name: spin_statistics(each) for name, each in images.items()}
    return {
        "images": {name: pictures(data.drawn(each[:_SHOWN])) for name, each in images.items()},
        "table": spin_table(found),
        "charts": {name: to_data(chart) for name, chart in spin_charts(found).items()},
        "steps": steps,
        "has_mixed": differing is None,
    }


class Ising(Tool):
    """Trains on a lattice of one's choice, and compares draws with the data as `lrbm.compare_spins` does."""

    def __init__(self, page: "ExplorePage") -> None:
        super().__init__(page)
        self._task, self._steps = Task(), STEPS
        self._found: dict[str, Any] | None = None
        self._measured: object = None  # the `_version` that was found ...
        self._asked: object = None  # ... and the last that was begun

    @property
    def _version(self) -> object:
        """A token that changes whenever the draws might, and keeps no old weights in memory."""
        state = self.selection.state
        return self.selection.lineage, state.update, state.settings

    def opened(self) -> None:
        if _lattice_of(self.selection.state.data) and self._asked != self._version:
            self.on_compare(self._steps)

    def on_preset(self) -> None:
        self.page.on_preset(PRESET)
        self.opened()

    def on_train(self, side: str, temperature: str) -> None:
        """A run on other data than spins makes way for the preset's settings."""
        state, data = self.selection.state, ising_data(Lattice.typed(side, temperature))
        if _lattice_of(state.data):
            self.page.train_new(state.settings, data)
        else:
            self.page.train_new(settings_for(PRESET), data, PRESET)
        self.page.on_tool("")

    def on_compare(self, steps: int) -> None:
        self._steps = one_of("steps", steps, (STEPS, 10 * STEPS))
        state, version = self.selection.state, self._version
        if not _could_be_spins(state.data):
            raise LabError("This run did not learn from spins: open the Ising preset, or train on a lattice.")

        def keep(found: dict[str, Any]) -> None:
            self._found = found | {"of": f"{data_title(state.data)}, update {state.update:,}"}
            self._measured = version

        self._task.cancel()
        self._asked, job = version, restarting(partial(_comparing, Subject.of(state), steps))
        self._task.start(measuring(job, state, self.visitor.host.memory), keep)

    def on_cancel(self) -> None:
        self._task.cancel()

    def work(self) -> bool:
        return self._task.work()

    def show(self) -> dict[str, Any]:
        data = self.selection.state.data
        lattice = _lattice_of(data) or Lattice()
        return {
            "limits": {"side": SIDES, "temperature": TEMPERATURES, "critical": CRITICAL_TEMPERATURE},
            "lattice": {"side": lattice.side, "temperature": lattice.temperature},
            "has_spins": _could_be_spins(data),
            "progress": self._task.progress,
            "found": self._found,
            "is_outdated": self._found is not None and self._measured != self._version,
        }


TOOL = Ising
