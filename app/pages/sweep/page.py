"""Sweep: a grid over settings, with several seeds a cell."""

from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from lrbm import assets
from lrbm.engine.errors import LabError
from lrbm.engine.io.data import built_in
from lrbm.engine.io.data.entries import shown
from lrbm.engine.jobs import restarting
from lrbm.engine.sweeps import folder as stored
from lrbm.engine.sweeps.forecast import forecast, in_words, on_workers
from lrbm.engine.sweeps.plan import Plan, Trial
from lrbm.engine.sweeps.results import Results, as_csv
from lrbm.engine.training.presets import get_preset, settings_for

from ...history.stored import referred_data
from ...history.work import Work
from ...protocol.parts import Page, Task, one_of, within
from ...protocol.transfers import UploadedFiles
from ...training.footprint import SMALLER_MODEL
from ...training.links import OWN_DATA
from ...training.summaries import data_title
from .draft import MOST_TRIALS, Draft
from .results_view import ResultsView
from .runner import SweepRunner
from .sweep_work import sweep_title, sweep_work
from .workers import START_SECONDS, trial_bytes, worker_count

if TYPE_CHECKING:
    from ...protocol.visitor import Visitor

_MOST_SECONDS = 12 * 3600


@cache
def precomputed() -> Results:
    """Held once, and never changed."""
    return stored.read_sweep(stored.files_in(assets.FOLDER / "sweeps" / "radii"), "that ships with the lab")


class SweepPage(Page):
    """A draft to edit, the visitor's own sweep, and a view of that or of the precomputed one."""

    works_unseen = True

    def __init__(self, visitor: "Visitor") -> None:
        super().__init__(visitor)
        self.parts["results"] = self._results_view = ResultsView(precomputed())
        self._own: SweepRunner | None = None
        self._next: Results | None = None  # what Run would fill in
        self._forecasting = Task()  # of the draft
        self._checking = Task()  # a forecast that was overtaken by an edit, of a sweep that already runs
        self._described: tuple[object, Work] | None = None  # the own sweep as work, and how far it had come
        self._edit(Draft.of(precomputed().plan))

    def _edit(self, draft: Draft) -> None:
        """Work out what running the draft would mean: its plan, what of that is done, and how long the rest takes."""
        if self._next and self._is_running(self._next.plan) and self._forecasting.progress is not None:
            self._checking, self._forecasting = self._forecasting, Task()
        self._draft, self._link, self._next = draft, draft.link(), None
        self._seconds: dict[Trial, float] | None = None
        self._problem: str | None = None
        self._workers = 1  # on the visitor's own device, once the draft is timed
        self._forecasting.cancel()
        host, own = self.visitor.host, self._own and self._own.results
        try:
            if own and self._is_of(own):
                results = own
            elif self._is_of(precomputed()):
                return
            else:
                plan = draft.plan(host.model_bytes)
                results = own.carried_to(plan) if own else Results(plan)
            trials = results.pending
            timing = restarting(partial(forecast, results.plan, trials))
            host.memory.claim(timing, trial_bytes(results), SMALLER_MODEL)
        except LabError as error:
            self._problem = str(error)
            return
        self._next = results
        self._forecasting.start(timing, partial(self._forecast_is, results.plan, trials))

    def _forecast_is(self, plan: Plan, trials: list[Trial], seconds: list[float]) -> None:
        """On a crowded server timing takes long, so a sweep may start before it, and is stopped if it is too long."""
        problem = None
        if sum(seconds) > _MOST_SECONDS:
            problem = (
                f"That would take about {in_words(sum(seconds))}, and this {self.visitor.host.place}'s limit is "
                f"{in_words(_MOST_SECONDS)}: take fewer runs or updates, or use lrbm sweep."
            )
        if self._next and self._next.plan is plan:
            self._seconds, self._problem = dict(zip(trials, seconds, strict=True)), problem
            if device := self.visitor.host.device:
                self._workers = worker_count(device, self._next)
        if problem and self._is_running(plan):
            self.on_cancel()
            self.visitor.complain(problem)

    def _is_running(self, plan: Plan) -> bool:
        return bool(self._own and self._own.left and self._own.results.plan is plan)

    def _is_of(self, results: Results) -> bool:
        """Whether the draft is the plan of those results."""
        return self._draft.data is results.plan.data and [*self._link.items()] == [
            *Draft.of(results.plan).link().items()
        ]

    def _adopt(self, running: SweepRunner) -> None:
        if (old := self._own) and old is not running:
            old.collect()
            old.stop()
            kept = {id(outcome) for outcome in running.results.outcomes.values()}
            if any(id(outcome) not in kept for outcome in old.results.outcomes.values() if outcome.status == "done"):
                self.visitor.keep(sweep_work(old.results))
        self._own = running
        self._results_view.present(running.results)

    # For the browser

    def on_preset(self, name: str) -> None:
        data = built_in(get_preset(name).data) if self._draft.data.is_built_in else self._draft.data
        self._edit(replace(self._draft, preset=name, base=settings_for(name), data=data).with_used_axes())

    def on_data(self, name: str) -> None:
        if (data := self.visitor.own_data() if name == OWN_DATA else built_in(name)) is None:
            raise LabError("Explore has none of your images yet. Upload them there, under Tools, and train on them.")
        self._edit(replace(self._draft, data=data))

    def on_copy_explore(self) -> None:
        explored = self.visitor.page("explore").controller
        self._edit(replace(self._draft, preset=explored.preset, base=explored.settings[0], data=explored.data))

    def on_set(self, name: str, value: Any) -> None:
        self._edit(self._draft.with_option(name, value))

    def on_axis(self, place: int, name: str, values: str) -> None:
        self._edit(self._draft.with_axis(within("place", place, 0, len(self._draft.grid)), name, values))

    def on_remove_axis(self, name: str) -> None:
        self._edit(replace(self._draft, grid={own: v for own, v in self._draft.grid.items() if own != name}))

    def on_run(self) -> None:
        if self._next is None or self._problem:
            raise LabError(self._problem or "This sweep is precomputed: change something first.")
        running = self._own
        if running is None or running.results is not self._next:
            # More of the old sweep may have ended since the draft was made.
            self._next = running.results.carried_to(self._next.plan) if running else self._next
            running = SweepRunner(self._next, self.visitor.host)
        running.start()
        self._adopt(running)

    def on_cancel(self) -> None:
        if self._own:
            self._own.collect()
            self._own.stop()

    def on_show(self, which: str) -> None:
        is_own = one_of("which", which, ("precomputed", "own")) == "own"
        self._results_view.present(self._own.results if self._own and is_own else precomputed())
        self._edit(Draft.of(self._results_view.results.plan))

    def on_explore(self, number: int) -> None:
        """Open the run of that cell, or train it again if it was not kept."""
        results, cells = self._results_view.results, self._results_view.shown_slice.cells
        trial = Trial(cells[within("number", number, 0, len(cells) - 1)].cell, self._results_view.seed)
        settings, explore = results.plan.settings(trial), self.visitor.page("explore")
        if self._own and self._own.results is results and trial in self._own.models:
            explore.open_state(self._own.models[trial])
        else:
            explore.train_new(settings, results.plan.data, results.plan.preset)
            self.visitor.notify(f"Training {cells[number].title} with seed {trial.seed}, as the sweep does.")
        self.visitor.go("explore")

    def on_export(self, table: str) -> None:
        results = self._results_view.results
        rows = results.runs() if one_of("table", table, ("runs", "cells")) == "runs" else results.cells()
        self.visitor.download(f"{table}.csv", as_csv(rows, results.plan))

    def on_open(self, files: UploadedFiles) -> None:
        """A folder that `lrbm sweep` wrote."""
        inside = {name.partition("/")[2]: contents for name, contents in files}
        name, host = shown(files[0][0].partition("/")[0]), self.visitor.host
        with self.visitor.unpacking(files):
            results = stored.read_sweep(inside.get, name, MOST_TRIALS, host.model_bytes)
        self._adopt(SweepRunner(results, host))
        self.on_show("own")

    # For the visitor

    def work(self) -> bool:
        return self._checking.work() or self._forecasting.work() or bool(self._own and self._own.work())

    def show(self) -> dict[str, Any]:
        draft, results = self._draft, self._results_view.results
        return {
            "draft": {
                "preset": draft.preset,
                "data": draft.data.name if draft.data.is_built_in else OWN_DATA,
                "data_title": data_title(draft.data),
                "axes": draft.axes,
                "seeds": draft.seeds,
                "effort": draft.effort,
                "settings": draft.base.values(),
                "used": draft.base.used_names(),
            },
            "next": self._about_next(),
            "showing": {
                "which": "precomputed" if results is precomputed() else "own",
                "has_own": self._own is not None,
                "title": sweep_title(results.plan),
                "about": _extent(results),
            },
            "progress": self._about_progress(),
        }

    def _about_next(self) -> dict[str, Any]:
        results, own = self._next, self._own
        if self._problem or results is None:
            text = self._problem or "This sweep is precomputed. Change anything, or pick an example, to run your own."
            return {"text": text, "problem": bool(self._problem)}
        pending, total = results.pending, len(results.plan.trials)
        if not pending:
            is_new = not (own and own.results is results)
            return {"text": f"All {total:,} runs are done." if total > 1 else "Done.", "action": is_new and "Show"}
        count = f"{total:,} runs" if total > 1 else "1 run"
        if len(pending) < total:
            count = f"{len(pending):,} of {count} left"
        action: str | None = "Run"
        if own and own.results is results:
            action = None if own.left else "Resume"
        if self._seconds is None:
            return {"text": f"{count}: timing…", "action": action}
        seconds = [self._seconds.get(trial, 0) for trial in pending]
        where = self._where(results, seconds)
        return {"text": f"{count}: about {in_words(sum(seconds))} of one core, {where}.", "action": action}

    def _where(self, results: Results, seconds: list[float]) -> str:
        """What the workers make of one core's `seconds` for each trial."""
        host, own = self.visitor.host, self._own
        if host.cluster and not host.device:
            return "shared over the cluster"
        if own and own.results is results and own.left:
            workers, start = own.workers or 1, 0.0
        else:
            workers, start = min(self._workers, len(seconds)), START_SECONDS
        if workers == 1:
            return f"longer if the {host.place} is busy"
        return f"or {in_words(start + on_workers(seconds, workers))} on {workers} workers of this device"

    def _about_progress(self) -> dict[str, Any] | None:
        if not (own := self._own) or not own.left:
            return None
        total = len(own.results.plan.trials)
        done, waiting = total - len(own.left), ", waiting for the cluster" if own.workers == 0 else ""
        return {"share": round((done + own.under_way) / total, 3), "text": f"{done:,} of {total:,} runs{waiting}"}

    def link(self) -> dict[str, Any]:
        view = self._results_view
        return (
            self._link
            | {"measure": view.measure}
            | ({"across": view.across} if view.across in self._draft.grid else {})
        )

    def open_link(self, query: dict[str, str]) -> None:
        complain = self.visitor.complain
        try:
            self._results_view.on_measure(query.pop("measure", self._results_view.measure))
        except LabError as error:
            complain(f"In the link: {error}")
        self._results_view.across = query.pop("across", "")
        if query:
            self._edit(self._draft.following(query, complain, lambda: self.visitor.own_data(self._draft.data)))
        if self._results_view.across not in ("", *self._draft.grid):
            complain(f"In the link: across must be a setting that is varied, not {self._results_view.across[:40]!r}.")
        for results in (precomputed(), self._own and self._own.results):
            if results and self._is_of(results):
                self._results_view.present(results)

    def works(self) -> list[Work]:
        if not (own := self._own):
            return []
        own.collect()
        reached = own.results, len(own.results.pending), bool(own.left)
        if self._described is None or self._described[0] != reached:
            self._described = reached, sweep_work(own.results, is_running=bool(own.left))
        return [self._described[1]]

    def restore(self, work: Work) -> None:
        runner = self._take_up(work)
        if work.contents["running"]:
            runner.start()

    def bring_back(self, work: Work) -> None:
        self._take_up(work)

    def _take_up(self, work: Work) -> SweepRunner:
        results = work.contents["results"].get(referred_data(work.contents["data"]))
        self._adopt(runner := SweepRunner(Results(results.plan, results.outcomes), self.visitor.host))
        self.on_show("own")
        return runner

    def notes(self) -> dict[str, Any]:
        link = {name: str(value) for name, value in self.link().items()}
        view = self._results_view
        return {"link": link, "shows_own": view.results is not precomputed(), "held": view.held}

    def restore_notes(self, notes: dict[str, Any]) -> None:
        self.on_show("own" if notes["shows_own"] else "precomputed")
        self.open_link(dict(notes["link"]))
        self._results_view.held = dict(notes.get("held", {}))

    def close(self) -> None:
        if self._own:
            self._own.stop()


def _extent(results: Results) -> str:
    """How many seeds stand behind the figures, and how long each trained."""
    plan, done = results.plan, sum(outcome.status == "done" for outcome in results.outcomes.values())
    text = "1 seed a cell" if plan.seeds == 1 else f"{plan.seeds} seeds a cell"
    if done < len(plan.trials):
        text = f"{done:,} of {len(plan.trials):,} runs done, up to {text}"
    return text if "updates" in plan.grid else f"{text}, {plan.base.updates:,} updates"


PAGE = SweepPage
