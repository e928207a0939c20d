"""The folder that a reproduction works in. Whatever is finished stays there, so a second call carries on."""

import hashlib
import json
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from ..errors import LabError
from ..figures import Figure
from ..io.archive import replacing
from ..io.data import Dataset
from ..io.formats import JSON_DAMAGE, Format, NewerFormat
from ..io.runs import load_run, save_run
from ..jobs import Job
from ..kernels.backend import Backend
from ..training.run import TrainingRun
from ..training.settings import DECLARED, Settings
from ..training.state import RunState

Facts: TypeAlias = dict[str, Any]  # as JSON holds them

FORMAT = Format("lrbm-reproduction", 1, "step of a reproduction")
_SECONDS_BETWEEN_SAVES = 20
# The settings that there were when this format began. They are part of every digest, and so of every file's name.
_FIRST_SETTINGS = {
    *("model", "pad", "binarize", "hidden", "maps", "stride", "radius", "lateral_radius", "pool", "above"),
    *("inference", "damping", "iterations", "algorithm", "gibbs_steps", "batch_size", "updates", "learning_rate"),
    *("schedule", "lateral_rate", "momentum", "weight_decay", "centring", "sparsity", "sparsity_strength", "seed"),
}


class Folder:
    """A reproduction's folder, with its finished runs, steps and figures.

    `quick` asks every experiment for a few seconds' work, which tries the steps and proves nothing.
    """

    def __init__(self, path: Path, quick: bool, backend: Backend) -> None:
        self.path, self.quick, self.backend = path, quick, backend
        if (about := self.read("reproduction.json")) is None:
            self._claim()
        elif about.get("quick") != quick:
            held = "quick" if about.get("quick") else "full"
            raise LabError(f"{path} holds a {held} reproduction: choose another folder.")

    def _claim(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if any(not entry.name.startswith(".") for entry in self.path.iterdir()):
                raise LabError(f"{self.path} holds other files: choose a new or empty folder.")
        except OSError as error:
            raise LabError(f"Cannot use the folder {self.path}: {error.strerror}.") from error
        self.write("reproduction.json", {"quick": self.quick})

    def read(self, name: str) -> Facts | None:
        """What `write` stored under that name, if anything."""
        file = self.path / name
        try:
            return dict(FORMAT.checked(json.loads(file.read_bytes()))["facts"])
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise LabError(f"Cannot open {file}: {error.strerror}.") from error
        except NewerFormat as error:
            raise LabError(f"Cannot open {file}: {error}") from error
        except JSON_DAMAGE as error:
            raise LabError(f"Cannot open {file}: it is damaged. Delete it, and that step is done again.") from error

    def write(self, name: str, facts: Mapping[str, Any]) -> None:
        self.write_text(name, json.dumps(FORMAT.header | {"facts": facts}, indent=1))

    def write_text(self, name: str, text: str) -> None:
        with replacing(self._place(name)) as file:
            file.write(text.encode())

    def write_figure(self, name: str, figure: Figure) -> None:
        """Write a PNG."""
        # Imported on demand: drawing libraries take seconds to load, and only some experiments draw.
        from ..figures.rendering import write_figure

        with replacing(self._place(name)) as file:
            write_figure(figure, file, "png")

    def _place(self, name: str) -> Path:
        file = self.path / name
        try:
            file.parent.mkdir(exist_ok=True)
        except OSError as error:
            raise LabError(f"Cannot write {file}: {error.strerror}.") from error
        return file

    def step(self, name: str, recipe: Mapping[str, Any], work: Callable[[], Job[Facts]]) -> Job[Facts]:
        """The result of `work()`, which runs only if no step of that name and `recipe` has finished here."""
        file = f"steps/{name}-{_digest(recipe)}.json"
        if (facts := self.read(file)) is None:
            facts = json.loads(json.dumps((yield from work())))
            self.write(file, facts)
        yield 1
        return facts

    def trained(self, settings: Settings, data: Dataset) -> Job[RunState]:
        """The finished run. It is saved as it goes, and experiments that ask for the same one share it."""
        recipe = {"settings": settings.values(), "data": data.name}
        file = self._place(f"runs/{settings.model}-{_digest(recipe)}.npz")
        run = (
            TrainingRun(load_run(file), self.backend)
            if file.exists()
            else TrainingRun.start(settings, data, self.backend)
        )
        saved = time.monotonic()
        for _ in run.training():
            if run.finished or time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                save_run(run.state(), file)
                saved = time.monotonic()
            yield run.update / run.planned
        return run.state()


def _digest(recipe: Mapping[str, Any]) -> str:
    """A later setting counts only where it is not at its default, so that finished work keeps its name."""
    if "settings" in recipe:
        counted = {
            name: value
            for name, value in recipe["settings"].items()
            if name in _FIRST_SETTINGS or value != DECLARED[name].default
        }
        recipe = {**recipe, "settings": counted}
    return hashlib.sha256(json.dumps(recipe, sort_keys=True).encode()).hexdigest()[:10]
