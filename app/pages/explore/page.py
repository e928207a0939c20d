"""Explore: one model, live."""

import io
from importlib import import_module
from typing import TYPE_CHECKING, Any

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import Dataset, built_in
from lrbm.engine.io.runs import load_run
from lrbm.engine.training.importing import STAND_IN
from lrbm.engine.training.presets import DEFAULT_PRESET, PRESETS, settings_for
from lrbm.engine.training.settings import Settings, is_live
from lrbm.engine.training.state import RunState

from ...history.work import Work
from ...protocol.parts import one_of
from ...protocol.transfers import UploadedFiles
from ...training.controller import RADII, opened, pretrained
from ...training.links import names_a_run, read_run_link, run_link
from ...training.page import TrainingPage
from ...training.selection import Selection
from ...training.summaries import data_title
from ...views.fantasies import FantasiesView
from ...views.filters import FiltersView
from ...views.image import ImageView
from ...views.phases import PhasesView
from ...views.plain import plain_views
from .exports import Exports
from .tools import TOOLS, Tool

if TYPE_CHECKING:
    from ...protocol.visitor import Visitor

_LIGHT_PRODUCT = 1_500_000  # multiply-adds


class ExplorePage(TrainingPage):
    """One run, its views and its tools."""

    kind = "run"

    def __init__(self, visitor: "Visitor") -> None:
        super().__init__(visitor, pretrained(DEFAULT_PRESET))
        self.selection = selection = Selection(self.controller)
        self.tool: str | None = None  # the one whose dialog is open
        self._tools: dict[str, Tool] = {}
        self._phases = PhasesView(selection)
        self._link: tuple[object, dict[str, Any]] = None, {}
        self.parts |= {
            "focus": selection,
            "fantasies": FantasiesView(selection),
            "image": ImageView(selection),
            "filters": FiltersView(selection),
            **plain_views("explore", selection),
            "phases": self._phases,
            "exports": Exports(visitor, selection),
        }

    # For tools and other pages

    def train_new(self, settings: Settings, data: Dataset, preset: str | None = None) -> None:
        """Train from nothing, in place of the current run."""
        start = self.controller.new_runs(preset or self.controller.preset, [settings], data)
        self.controller.replace(start, playing=True)

    def open_state(self, state: RunState, name: str = "") -> None:
        """Continue a run from another page, or from the file `name`, in place of the current one."""
        self.controller.replace(opened(state, name))

    # For the browser

    def on_play(self) -> None:
        self._phases.on_close()
        super().on_play()

    def on_step(self, size: str) -> None:
        if one_of("size", size, ("phase", "update", "epoch")) == "phase":
            self._phases.step()
        else:
            self.controller.step(size)

    def on_set(self, name: str, value: Any) -> None:
        self.change([{name: value}])

    def on_preset(self, name: str) -> None:
        self.controller.replace(pretrained(one_of("The preset", name, PRESETS)))
        self.selection.inhibition = 0.0  # a preset sets every setting

    def on_data(self, name: str) -> None:
        """Whitened photographs and ink have no settings in common, so a change between them brings a preset's."""
        data, settings = built_in(name), self.selection.settings
        if data.whitening:
            misfits, preset = settings.visible == "binary", next(each for each in PRESETS if PRESETS[each].data == name)
        else:
            misfits, preset = bool(self.controller.data.whitening) and settings.sigma is not None, DEFAULT_PRESET
        if misfits:
            self.train_new(settings_for(preset), data, preset)
            self.visitor.notify(f"These images need other settings, so the run has those of “{PRESETS[preset].title}”.")
        else:
            super().on_data(name)

    def on_open(self, files: UploadedFiles) -> None:
        name, contents = files[0]
        with self.visitor.unpacking(files):
            state = load_run(io.BytesIO(contents), name[:80], self.visitor.host.model_bytes)
        self.open_state(state, name)
        if state.data.name == STAND_IN:
            self.visitor.notify(
                f"{name[:80]} came without data, so its own fantasies stand in: in every view, and in training. "
                "For real images, give data= to lrbm.from_matrices."
            )

    def on_tool(self, name: str) -> None:
        """Open that tool's dialog, or with "" close it."""
        if name:
            self._tool(one_of("The tool", name, TOOLS)).opened()
        self.tool = name or None
        for each, tool in self._tools.items():
            tool.is_shown = each == name

    def _tool(self, name: str) -> Tool:
        if name not in self._tools:
            self.parts[name] = self._tools[name] = import_module(f".tools.{name}", __package__).TOOL(self)
            self._tools[name].is_shown = False
        return self._tools[name]

    # For the visitor

    @property
    def is_light(self) -> bool:
        run = self.selection.run
        return run.layers[-1].windows.count * run.settings.batch_size < _LIGHT_PRODUCT

    def show(self) -> dict[str, Any]:
        state, log = self.selection.state, self.controller.logs[0]
        layer = state.layers[0]
        pixels, units = layer.visible.grid.size, layer.hidden.grid.size
        return super().show() | {
            "settings": state.settings.values(),
            "used": state.settings.used_names(),
            "source": {
                "preset": log.preset,
                "data": state.data.name,
                "title": data_title(state.data),
                "own": not state.data.is_built_in,
                "untouched": log.origin == "pretrained" and not log.entries,
            },
            "size": {
                "parameters": state.parameter_count,
                "dense": pixels * units + pixels + units,
                "image": layer.visible.grid[1:],
                "grid": layer.hidden.grid,
                "layers": len(state.layers),
            },
            "cropped": state.learned_at and dict(zip(RADII, state.learned_at, strict=True)),
            "tool": self.tool,
        }

    def link(self) -> dict[str, Any]:
        selection, log = self.selection, self.controller.logs[0]
        if self._link[0] != (inputs := (selection.lineage, selection.settings, selection.inhibition)):
            link = run_link(log.preset, selection.settings, self.controller.data)
            link |= {"inhibition": selection.inhibition} if selection.inhibition else {}
            self._link = inputs, link | ({} if log.origin == "pretrained" else {"start": "new"})
        return self._link[1]

    def open_link(self, query: dict[str, str]) -> None:
        complain, controller = self.visitor.complain, self.controller
        understood = names_a_run(query) or "start" in query
        start, inhibition = query.pop("start", "pretrained"), query.pop("inhibition", "0")
        if start not in ("pretrained", "new"):
            complain(f"In the link: start must be pretrained or new, not {start[:40]!r}.")
        preset, settings, data = read_run_link(query, complain, self.visitor.own_data)
        shown = controller.settings[0], controller.data, controller.logs[0].origin != "pretrained"
        # The same link again keeps what has been trained since.
        if understood and shown != (settings, data, start == "new"):
            self._open_run(preset, settings, data, is_new=start == "new")
        try:
            self.selection.inhibition = settings.with_inhibition(inhibition).inhibition
        except LabError as error:
            complain(f"In the link: {error}")

    def _open_run(self, preset: str, settings: Settings, data: Dataset, is_new: bool) -> None:
        """Open the preset's pretrained run if live changes can give it those settings, and else train a new one."""
        if not is_new:
            (trained,) = pretrained(preset).states
            changes = dict(settings.values().items() - trained.settings.values().items())
            laterals: dict[str, Any] = {}
            if settings.model == "lsrbm" and trained.settings.model == "lrbm" and settings.algorithm != "score":
                del changes["model"]  # laterals make it one, and it stays one when they go again
                laterals = {"lateral_radius": max(settings.lateral_radius, 2), "algorithm": settings.algorithm}
                changes["lateral_radius"] = settings.lateral_radius
            if "algorithm" in changes:  # which would bring its own
                changes |= {"learning_rate": settings.learning_rate, "weight_decay": settings.weight_decay}
            if data is trained.data and all(map(is_live, changes)):
                self.controller.replace(pretrained(preset))
                self.controller.change([laterals])
                self.controller.change([dict(sorted(changes.items()))])
                return
        self.train_new(settings, data, preset)

    def works(self) -> list[Work]:
        return [*super().works(), *(work for tool in self._tools.values() for work in tool.works())]

    def restore(self, work: Work) -> None:
        if work.kind == self.kind:
            super().restore(work)
        else:
            self._tool(work.kind).take_up(work)

    def bring_back(self, work: Work) -> None:
        if work.kind == self.kind:
            super().bring_back(work)
        else:
            self._tool(work.kind).take_up(work)
            self.on_tool(work.kind)

    def notes(self) -> dict[str, Any]:
        notes = {"inhibition": self.selection.inhibition, "image": self.selection.image_number}
        return {name: value for name, value in notes.items() if value}

    def restore_notes(self, notes: dict[str, Any]) -> None:
        self.selection.on_inhibition(notes.get("inhibition", 0.0))
        self.selection.on_image(int(notes.get("image", 0)))


PAGE = ExplorePage
