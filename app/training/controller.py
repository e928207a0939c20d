"""The controller of a page's runs, one on Explore and two on Compare: playing, stepping, changing and going back."""

import dataclasses
import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from lrbm.engine.errors import Diverged
from lrbm.engine.io.data import Dataset
from lrbm.engine.io.runs import load_run
from lrbm.engine.kernels import get_backend, host_backend
from lrbm.engine.model.layer_spec import layer_specs
from lrbm.engine.training.presets import PRESETS, pretrained_path, settings_for, with_recipe
from lrbm.engine.training.run import TrainingRun, first_state
from lrbm.engine.training.settings import Settings, is_live
from lrbm.engine.training.state import RunState
from lrbm.engine.training.trainer import Stage
from lrbm.engine.turns import cancellable, give_way

from ..protocol.host import Host
from .change_log import ChangeLog
from .footprint import SMALLER_MODEL, cropped_bytes, training_bytes
from .timeline import Checkpoint, Timeline

RADII = ("radius", "lateral_radius")
_SLICE = 0.007  # seconds of training between looks at the page's other work
_PASSING_SECONDS = 60.0

Changes = Sequence[Mapping[str, Any]]  # of settings, for each run
Keep = Callable[[Checkpoint, Iterable[Checkpoint], bool], object]  # the runs, their timeline, and if only passing


@cache
def pretrained(preset: str) -> Checkpoint:
    """A preset's finished run. It is held once, however many visitors look at it."""
    state = load_run(pretrained_path(preset))
    return Checkpoint.of(
        [state], [ChangeLog(preset, "pretrained", state.settings.values(), state.update)], is_finished=True
    )


def opened(state: RunState, name: str = "") -> Checkpoint:
    """A run from elsewhere, or from the file `name`, under the preset that it is most like."""
    values = state.settings.values()
    preset = max(PRESETS, key=lambda preset: len(settings_for(preset).values().items() & values.items()))
    return Checkpoint.of([state], [ChangeLog(preset, "file", values, state.update, name)])


def untrained(host: Host, preset: str, settings: Sequence[Settings], data: Dataset) -> Checkpoint:
    """Runs at update 0."""
    _check_sizes(host, settings, data)
    states = [first_state(each, data, host_backend()) for each in settings]
    return Checkpoint.of(states, [ChangeLog(preset, "new", each.values()) for each in settings])


def _check_sizes(host: Host, settings: Sequence[Settings], data: Dataset) -> None:
    """The runs of a page share equally what a visitor's model may take."""
    for each in settings:
        layer_specs(each, data.shape, host.model_bytes // len(settings))


def _updates_to_add(run: TrainingRun, changes: Mapping[str, Any]) -> int:
    """What a finished run lacks of its new `updates`. In a stack only the top layer can still learn."""
    if "updates" not in changes or not run.finished:
        return 0
    return max(changes["updates"] - (run.update if len(run.layers) == 1 else run.settings.updates), 0)


def _bytes_for(states: Sequence[RunState]) -> int:
    return sum(training_bytes(state.settings, state.data) + cropped_bytes(state) for state in states)


class RunController:
    """Trains its runs in rounds of one update each. A run that has reached its planned length waits.

    Whatever was learned goes to `keep` just before the controller lets go of it.
    """

    def __init__(self, host: Host, start: Checkpoint, keep: Keep = lambda *_: None) -> None:
        self._host, self._keep = host, keep
        self._present: tuple[object, Checkpoint] = None, start  # with the states and logs that it was made of
        self._take_up(start, (), playing=False)

    # What it holds

    @property
    def data(self) -> Dataset:
        return self.runs[0].data

    @property
    def settings(self) -> list[Settings]:
        return [run.settings for run in self.runs]

    @property
    def preset(self) -> str:
        return self.logs[0].preset

    @property
    def finished(self) -> bool:
        return all(run.finished for run in self.runs)

    @property
    def planned(self) -> int:
        return max(run.planned for run in self.runs)

    @property
    def update(self) -> int:
        """The update that all have reached, leaving aside those that have finished."""
        return min((run.update for run in self.runs if not run.finished), default=self.planned)

    @property
    def position(self) -> float:
        return sum([run.update for run in self.runs]) / len(self.runs)

    def state(self, index: int) -> RunState:
        """One run as it stands. If it turns out to have diverged, all go back, and this raises."""
        try:
            return self.runs[index].state()
        except Diverged as error:
            raise self._gone_back(index, error) from None

    @property
    def present(self) -> Checkpoint:
        """All runs, after `_finish_round`. It is the same object until they change."""
        self._finish_round()
        inputs = [self.state(index) for index in range(len(self.runs))], self.logs
        if self._present[0] != inputs:
            self._present = inputs, Checkpoint.of(*inputs, self.seconds, self._has_finished_here)
        return self._present[1]

    @property
    def furthest(self) -> Checkpoint:
        """The present, unless the timeline has been taken back from a later checkpoint."""
        present = self.present
        return self.timeline.checkpoints[self.timeline.end] if self.timeline.end > present.position else present

    @property
    def stops(self) -> list[float]:
        """The positions that `scrub` can go to. The start can be made again, unless the run came from a file."""
        start = [] if self.logs[0].origin == "file" else [0]
        return sorted({*start, *self.timeline.checkpoints, self.position})

    # Replacing the runs

    def resume(self, checkpoint: Checkpoint, timeline: Iterable[Checkpoint] = (), playing: bool = False) -> None:
        """Take up runs without a thought for the last ones, as when a page opens."""
        self.make_room_for(checkpoint)
        self._take_up(checkpoint, timeline, playing)

    def _take_up(self, checkpoint: Checkpoint, timeline: Iterable[Checkpoint], playing: bool) -> None:
        self._adopt(checkpoint)
        self.timeline = Timeline(timeline)
        self.playing = playing and not self.finished
        self._untouched_since = -math.inf

    def replace(self, checkpoint: Checkpoint, playing: bool = False) -> None:
        """Take up other runs. The History keeps the last ones."""
        self.make_room_for(checkpoint)
        is_young = self.playing and time.monotonic() - self._untouched_since < _PASSING_SECONDS
        was_kept = self.keep(is_passing=is_young and 2 * self.update < self.planned)
        self._take_up(checkpoint, (), playing)
        if was_kept or is_young:  # only then is there work from before, which Undo should prefer
            self._untouched_since = time.monotonic()

    def keep(self, is_passing: bool = False) -> bool:
        """Hand the runs to the History, unless nothing would be lost with them, and say whether it did."""
        try:
            furthest = self.furthest
        except Diverged:  # they have gone back to their last good update
            furthest = self.furthest
        if furthest.is_own_work:
            self._keep(self.present, self.timeline.checkpoints.values(), is_passing)
        return furthest.is_own_work

    def _add_to_timeline(self) -> None:
        for gone in self.timeline.keep(self.present):
            if gone.is_finished and gone.is_own_work:  # a large model's timeline has room for only one
                self._keep(gone, [], False)

    def restart(self, settings: Sequence[Settings] = (), data: Dataset | None = None, play: bool = False) -> None:
        """Train from nothing. Runs that were paused on their way stay paused, unless `play` is asked for."""
        start = self.new_runs(self.preset, settings or self.settings, data or self.data)
        self.replace(start, play or self.playing or self.finished)

    def reset(self, settings: Sequence[Settings] = ()) -> None:
        """Go back to nothing, and wait there: whoever presses Play next means to start, not to pause."""
        self.replace(self.new_runs(self.preset, settings or self.settings, self.data))

    def new_runs(self, preset: str, settings: Sequence[Settings], data: Dataset) -> Checkpoint:
        """Runs at update 0 to replace these with. Any refusal comes before they are built."""
        self._make_room(settings, data)
        return untrained(self._host, preset, settings, data)

    def make_room_for(self, checkpoint: Checkpoint) -> None:
        """Claim the memory for taking up those runs."""
        self._host.memory.claim(self, _bytes_for(checkpoint.states), SMALLER_MODEL)

    @contextmanager
    def claiming(self, size: int) -> Iterator[None]:
        """Claim at least that much while other runs are read. Afterwards the claim is for those that it then holds."""
        runs, before = self.runs, self._host.memory.claim_of(self)
        self._host.memory.claim(self, size, "Try again later.")
        try:
            yield
        finally:
            if self.runs is runs:
                self._host.memory.note(self, before)

    def _make_room(self, settings: Sequence[Settings], data: Dataset, beside: int = 0) -> None:
        _check_sizes(self._host, settings, data)
        self._host.memory.claim(self, beside + sum(training_bytes(each, data) for each in settings), SMALLER_MODEL)

    @cancellable(False)
    def _adopt(self, checkpoint: Checkpoint) -> None:
        backend = get_backend(self._host.backend)
        self.runs = [TrainingRun(state, backend) for state in checkpoint.states]
        self.logs, self.seconds = checkpoint.logs, list(checkpoint.seconds)
        if checkpoint.is_finished != self._has_finished_here:  # only the runs can tell
            checkpoint = dataclasses.replace(checkpoint, is_finished=self._has_finished_here)
        self.lineage = object()  # another one means that the weights do not follow from the last ones
        self._present = ([run.state() for run in self.runs], self.logs), checkpoint
        self._last_good, self._curves = checkpoint, [run.curves for run in self.runs]
        self._stop_at: int | None = None
        self._note_memory()

    def _note_memory(self) -> None:
        self._host.memory.note(self, _bytes_for([run.state() for run in self.runs]))
        self._host.memory.note(self.data, self.data.own_bytes)

    # Changing them

    def change(self, changes: Changes) -> None:
        """Apply each run's settings at the same update: live if all of them can be, and else from nothing.

        A finished run that is given more `updates` trains on to them.
        """
        changes = [with_recipe(self.preset, own, old) for old, own in zip(self.settings, changes, strict=True)]
        settings = [old.changed(own) for old, own in zip(self.settings, changes, strict=True)]
        values = [
            {name: getattr(new, name) for name in own if getattr(new, name) != getattr(old, name)}
            for old, new, own in zip(self.settings, settings, changes, strict=True)
        ]
        if not (names := {name for own in values for name in own}):
            return
        if not all(run.update for run in self.runs) or not all(map(is_live, names)):
            self.restart(settings)
            return
        crops = not names.isdisjoint(RADII)
        self._finish_round()
        if crops or not names.isdisjoint(("momentum", "algorithm", "rungs")):
            self._make_room(settings, self.data, beside=sum(map(cropped_bytes, self.present.states)))
        # Sliding back restores the weights only nearly, so a finished run is kept as it was before its first crop.
        is_first_crop = crops and self._has_finished_here and not self._has_changed_here(RADII)
        if self.timeline.end > self.position or is_first_crop:
            self.keep()
        more = [_updates_to_add(run, own) for run, own in zip(self.runs, values, strict=True)]
        if trains_on := any(more) and self.finished:
            self.timeline.forget_after(self.position)
            self._add_to_timeline()
        logs = list(self.logs)
        for index, (run, own) in enumerate(zip(self.runs, values, strict=True)):
            if not own:
                continue
            # A script cannot stop between a layer's birth and its first update.
            if self.state(index).chains is None and not run.is_slow:
                run.train(1)
            run.change(own)
            logs[index] = logs[index].with_entry(run.update, own)
            if more[index]:
                run.train_on(more[index])
                logs[index] = logs[index].with_entry(run.update, more[index])
        self.logs, self._untouched_since = tuple(logs), -math.inf
        self.timeline.forget_after(self.position)
        self._last_good = self.present
        self._note_memory()
        self.playing = self.playing and not self.finished
        if trains_on:
            self.play()

    @property
    def _has_finished_here(self) -> bool:
        """Whether training finished at this very update, even if more has been planned since."""
        return all(run.finished or log.was_extended(run.update) for log, run in zip(self.logs, self.runs, strict=True))

    def _has_changed_here(self, names: Sequence[str]) -> bool:
        return any(log.has_changed(names, run.update) for log, run in zip(self.logs, self.runs, strict=True))

    # The transport

    def play(self, rounds: int | None = None) -> None:
        """Make that many rounds, or finish the plan. Runs that have all finished train on, to one new end."""
        if self.timeline.end > self.position:  # carrying on from an earlier checkpoint makes another future
            self.keep()
            self.timeline.forget_after(self.position)
        if self.finished:
            self._add_to_timeline()
            end = self.planned + (self.settings[0].updates or Settings().updates)
            more = [end - run.planned for run in self.runs]
            for run, updates in zip(self.runs, more, strict=True):
                run.train_on(updates)
            self.logs = tuple(map(ChangeLog.with_entry, self.logs, (run.update for run in self.runs), more))
        self.playing, self._stop_at = True, None if rounds is None else self.update + rounds

    def pause(self) -> None:
        self.playing, self._untouched_since = False, -math.inf
        self._finish_round()

    def step(self, size: str) -> None:
        """One phase, update or epoch. A phase is carried out at once, and the larger steps by `work`."""
        self.play(math.ceil(len(self.data.train) / self.settings[0].batch_size) if size == "epoch" else 1)
        self._untouched_since = -math.inf
        if size == "phase":
            self._advance(deadline=0)
            self.pause()

    def rewind_update(self) -> None:
        """Drop the update in progress, which leaves no trace."""
        for index, run in enumerate(self.runs):
            if run.phase and run.phase.stage is not Stage.UPDATE:
                self.runs[index] = TrainingRun(self.state(index), run.backend)

    def scrub(self, position: float) -> None:
        """Go to the nearest stop on the timeline. What lies beyond it stays, until training carries on from there."""
        self.pause()
        if self.position or self.logs[0].origin == "file":
            self._add_to_timeline()
        if (nearest := min(self.stops, key=lambda stop: abs(stop - position))) == self.position:
            return
        if (checkpoint := self.timeline.checkpoints.get(nearest)) is None:
            settings = [Settings().changed(log.settings) for log in self.logs]
            checkpoint = untrained(self._host, self.preset, settings, self.data)
        self._adopt(checkpoint)

    def work(self) -> bool:
        """Train for a few milliseconds, if it is playing."""
        was_playing, deadline = self.playing, time.monotonic() + _SLICE
        while self.playing and time.monotonic() < deadline:
            self._advance(deadline)
        return was_playing

    @property
    def _is_mid_round(self) -> bool:
        return len(self.runs) > 1 and self.update + 1 in [run.update for run in self.runs]

    def _finish_round(self) -> None:
        """Bring the runs level. Nobody is kept waiting for a slow one, which stays an update behind."""
        while self._is_mid_round and not any(run.is_slow for run in self.runs):
            self._advance(time.monotonic() + _SLICE)
            give_way()

    def _advance(self, deadline: float) -> None:
        """Carry the run whose turn it is to the end of its update, or as far as the deadline: one phase at least."""
        _, index = min([(run.update, index) for index, run in enumerate(self.runs) if not run.finished])
        run, start = self.runs[index], time.thread_time()
        try:
            while (stage := run.step_phase().stage) is not Stage.UPDATE and time.monotonic() < deadline:
                pass
        except Diverged as error:
            raise self._gone_back(index, error) from None
        except Exception:
            self.playing = False
            raise
        self.seconds[index] += time.thread_time() - start
        if stage is Stage.UPDATE and not self._is_mid_round:
            self._end_round(index)

    @cancellable(False)
    def _end_round(self, index: int) -> None:
        run = self.runs[index]
        if run.update == self._stop_at or (run.finished and self.finished):
            self.playing = False
        if run.curves is not self._curves[index]:  # the run has just checked its weights
            self._curves[index], self._last_good = run.curves, self.present
        if self.timeline.is_due(self.position, run.planned):
            self._add_to_timeline()

    def _gone_back(self, index: int, error: Diverged) -> Diverged:
        """Take all runs back to their last good update, and return the error that says so."""
        self._adopt(self._last_good)
        self.playing = False
        self.timeline.forget_after(self.position)
        if len(self.runs) == 1:
            return Diverged(f"{error} If the model is spoilt already, go further back on the timeline.")
        return Diverged(
            f"{chr(ord('A') + index)} diverged, so both went back to update {self.update:,}. "
            "Lower its learning rate, momentum or weight decay."
        )
