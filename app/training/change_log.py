"""How a run came about, so that a script can repeat it."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from lrbm.engine.io.data import Dataset
from lrbm.engine.io.data.collection import in_unit_range
from lrbm.engine.training.presets import settings_for
from lrbm.engine.training.state import RunState

_MOST_ENTRIES = 5000
_IMAGES_CHECKED = 64


@dataclass(frozen=True)
class ChangeLog:
    """Where a run began, and every live change and extension since."""

    preset: str
    origin: str  # "new", "pretrained", or "file"
    settings: dict[str, Any]  # at the origin
    update: int = 0  # at the origin
    file: str = ""
    # (update, changed settings), or (update, the number of updates added to the plan)
    entries: tuple[tuple[int, dict[str, Any] | int], ...] = ()

    @classmethod
    def read(cls, stored: dict[str, Any]) -> "ChangeLog":
        """The log whose fields JSON holds."""
        log = replace(cls(**stored), entries=tuple((update, entry) for update, entry in stored["entries"]))
        if log.origin == "pretrained" and not log.settings.items() <= settings_for(log.preset).values().items():
            return replace(log, origin="file")  # the preset has changed since, so its name would load another run
        return log

    def is_own_work(self, update: int) -> bool:
        """Whether the run, at that update, is more than a preset or a link gives in a moment."""
        return update > (0 if self.origin == "file" else self.update)

    def was_extended(self, update: int) -> bool:
        """Whether the run had finished at that update, and was given more."""
        return any(isinstance(entry, int) for entry in self._entries_at(update))

    def has_changed(self, names: Sequence[str], update: int) -> bool:
        """Whether one of those settings was changed at that update."""
        return any(name in entry for entry in self._entries_at(update) if isinstance(entry, dict) for name in names)

    def _entries_at(self, update: int) -> list[dict[str, Any] | int]:
        """The entries of the run's latest update, which are the last."""
        return [entry for _, entry in takewhile(lambda each: each[0] == update, reversed(self.entries))]

    def with_entry(self, update: int, entry: dict[str, Any] | int) -> "ChangeLog":
        """The log with one more entry. One that grows too long gives up, and its script starts from a saved run."""
        if len(self.entries) >= _MOST_ENTRIES:
            return replace(self, origin="file", file="", entries=())
        return replace(self, entries=(*self.entries, (update, entry)))

    def script(self, state: RunState) -> str:
        """Python that arrives at `state`: bit for bit on the same machine."""
        checks_images = self.origin == "new" and not state.data.is_built_in
        imports = ["import zlib", "", "import lrbm"] if checks_images else ["import lrbm"]
        lines = ['"""Repeats a run from LRBM Lab."""', "", *imports, "", *self._opening(state)]
        if self.origin != "file" or self.file:
            done = self.update
            for update, entry in (*self.entries, (state.update, 0)):
                if update > done:
                    lines.append(f"run.train({update - done}, progress=True)")
                    done = update
                if isinstance(entry, dict):
                    lines.append(f"run.change({', '.join(f'{name}={value!r}' for name, value in entry.items())})")
                elif entry:
                    lines.append(f"run.extend({entry})")
        return "\n".join([*lines, 'run.save("repeated.npz")', "print(run)", ""])

    def _opening(self, state: RunState) -> list[str]:
        if self.origin == "pretrained":
            return [f"run = lrbm.load({self.preset!r})"]
        if self.origin == "file":
            return self._loading(state)
        data = [f"data = {state.data.name!r}"] if state.data.is_built_in else _loading_images(state.data)
        defaults = settings_for().values()
        given = [f"    {name}={value!r}," for name, value in self.settings.items() if name in defaults]
        return [*data, "run = lrbm.start(", "    data,", *given, ")"]

    def _loading(self, state: RunState) -> list[str]:
        """Lines that load the run's origin, and refuse another run: Save gives them all the same name."""
        if self.file:
            file, update, settings = self.file, self.update, self.settings
            advice = f"{file} is not the file that the page opened, which was at update {update:,}."
        else:
            file, update, settings = "run.npz", state.update, state.settings.values()
            advice = f"{file} is not this run at update {update:,}: press Save, and put that file here."
        # Curves are only ever thinned, so the file has each point from before it was saved.
        errors = [point.reconstruction for point in state.curves.points if point.update <= update]
        return [
            "# The saved run that this one continues:",
            f"run = lrbm.load({file!r})",
            "settings = {",
            *(f"    {name!r}: {value!r}," for name, value in settings.items()),
            "}",
            f"is_same = run.update == {update} and settings.items() <= run.settings.items()",
            *(f'is_same = is_same and {error!r} in run.curves["reconstruction"]' for error in errors[-1:]),
            "if not is_same:",
            f"    raise SystemExit({advice!r})",
        ]


def _loading_images(data: Dataset) -> list[str]:
    """Lines that load a person's own images from a saved run, and refuse those of another."""
    every = max(len(train := data.pixels.train) // _IMAGES_CHECKED, 1)
    expected = len(train), zlib.crc32(in_unit_range(train[::every]).tobytes())
    return [
        "# Your images, as the page read them, are in the file that Save writes:",
        'data = lrbm.load("run.npz").data',
        f"if (len(data.train), zlib.crc32(data.train[::{every}].tobytes())) != {expected}:",
        '    raise SystemExit("run.npz holds other images than this run: press Save, and put that file here.")',
    ]
