"""What a person takes away from a run."""

import io
import itertools
from typing import TYPE_CHECKING, Any

from lrbm.engine.errors import LabError
from lrbm.engine.figures.contact_sheet import sheet_levels
from lrbm.engine.figures.gif import gif_bytes, gif_frame
from lrbm.engine.figures.spreadsheet import csv_bytes
from lrbm.engine.io.archive import write_npz
from lrbm.engine.io.runs import dense_arrays, write_run
from lrbm.engine.jobs import Job
from lrbm.engine.measures.consistency import first_chains
from lrbm.engine.measures.subject import Subject
from lrbm.engine.sampling.schedule import STEPS, scheduled_steps
from lrbm.engine.training.curves import CurvePoint, Curves
from lrbm.engine.turns import cancellable

from ...protocol.parts import Part, Task
from ...training.footprint import measuring
from ...training.selection import Selection
from ...views.view import subject_of

if TYPE_CHECKING:
    from ...protocol.visitor import Visitor

_STEPS_A_PICTURE = 8


def curves_csv(curves: Curves) -> bytes:
    """A row for each point, and one for each marked change."""
    rows: list[tuple[Any, ...]] = [(*point, "") for point in curves.points]
    rows += [(mark.update, *[""] * (len(CurvePoint._fields) - 1), f"set {mark.text}") for mark in curves.marks]
    return csv_bytes([(*CurvePoint._fields, "change"), *sorted(rows, key=lambda row: row[0])])


def animation(subject: Subject) -> Job[bytes]:
    """Sixteen fantasies on their way from noise, as a GIF."""
    chains, frames = first_chains(subject, 16), []
    for step in itertools.chain([0], scheduled_steps(chains)):
        if step < _STEPS_A_PICTURE or step % _STEPS_A_PICTURE == 0:
            images = subject.data.shown(chains.images())
            every = -(-max(images.shape[1:3]) // 128)
            sheet = sheet_levels(images[:, ::every, ::every], columns=8, side=64)
            frames.append(gif_frame(sheet, seconds=0.1))
        yield step / STEPS
    return gif_bytes(sheet.shape, [*frames[:-1], gif_frame(sheet, seconds=1.5)])


class Exports(Part):
    """The downloads of Explore's Save button and Export menu."""

    def __init__(self, visitor: "Visitor", selection: Selection) -> None:
        self._visitor, self._selection = visitor, selection
        self._task = Task()

    @cancellable(True)
    def on_run(self) -> None:
        write_run(self._selection.state, file := io.BytesIO())
        self._visitor.download("run.npz", file.getvalue())

    @cancellable(True)
    def on_matrices(self) -> None:
        layers = self._selection.state.layers
        needed = 8 * sum((layer.visible.grid.size + layer.hidden.grid.size) ** 2 for layer in layers)
        if needed > self._visitor.host.model_bytes:
            place = self._visitor.host.place
            raise LabError(f"As dense matrices this model is too large for the {place}. Save it, and use lrbm export.")
        with self._visitor.host.memory.lent(needed, "Save the run, and use lrbm export."):
            write_npz(file := io.BytesIO(), dense_arrays(layers))
        self._visitor.download("matrices.npz", file.getvalue())

    def on_curves(self) -> None:
        self._visitor.download("curves.csv", curves_csv(self._selection.state.curves))

    def on_script(self) -> None:
        self._visitor.download(
            "repeat_run.py", self._selection.controller.logs[0].script(self._selection.state).encode()
        )

    def on_animation(self) -> None:
        job = measuring(animation(subject_of(self._selection)), self._selection.state, self._visitor.host.memory)
        self._task.start(job, lambda gif: self._visitor.download("fantasies.gif", gif))

    def on_cancel(self) -> None:
        self._task.cancel()

    def work(self) -> bool:
        return self._task.work()

    def show(self) -> dict[str, Any]:
        return {"progress": self._task.progress}
