"""A sweep's trials in further Web Workers. web/site/trial_pool.js runs those, and gives each its next trial.

Workers share no memory, so all that passes between the two ends here is a pickle or an array's bytes.
"""

import io
import pickle
import time
from collections.abc import Callable, Mapping
from typing import Any

from pyodide.ffi import to_js

from lrbm.engine.io.data import Dataset
from lrbm.engine.io.runs import read_checkpoint, write_checkpoint
from lrbm.engine.jobs import complete
from lrbm.engine.sweeps.execution import ATTEMPTS, DIED, Executor, NoWorkers, outcome_of_error
from lrbm.engine.sweeps.plan import Trial
from lrbm.engine.sweeps.trial import Outcome, TrialSpec, run_trial
from lrbm.engine.training.state import RunState

_LARGEST_RUN_SENT = 24 * 2**20


class BrowserExecutor(Executor):
    """The lab's end. `new_pool` makes a `TrialPool`."""

    def __init__(
        self, new_pool: Callable[..., Any], specs: Mapping[Trial, TrialSpec], data: Dataset, most_workers: int
    ) -> None:
        self._trials, self._data, self._most_workers = list(specs), data, most_workers
        self._checkpoints: dict[Trial, bytes] = {}
        self._pool = new_pool(to_js([pickle.dumps(spec) for spec in specs.values()]), to_js(_parts(data)), ATTEMPTS)

    def start(self) -> None:
        self._pool.start(self._most_workers)
        self.workers = self._pool.workers

    def take(self, seconds: float = 0) -> tuple[Trial, Outcome] | None:
        """It never waits: the workers' messages arrive only between the lab's turns."""
        self.workers, self.under_way = self._pool.workers, self._pool.underWay
        if not (ended := self._pool.take()):
            if not self.workers:
                raise NoWorkers
            return None
        trial = self._trials[ended.number]
        outcome, self._checkpoints[trial] = pickle.loads(ended.result.to_bytes()) if ended.result else (DIED, b"")
        return trial, outcome

    def take_state(self, trial: Trial) -> RunState | None:
        checkpoint = self._checkpoints.pop(trial)
        return read_checkpoint(io.BytesIO(checkpoint), "the run", self._data) if checkpoint else None

    def close(self, wait: bool = True) -> None:
        self._pool.close()


def _parts(data: Dataset) -> list[bytes | memoryview]:
    """A pickle, and then the arrays that it refers to. So they are not copied here, where memory never shrinks."""
    arrays: list[pickle.PickleBuffer] = []
    fields = {"name": data.name, "classes": data.classes, "is_built_in": data.is_built_in, "arrays": data.arrays()}
    return [pickle.dumps(fields, protocol=5, buffer_callback=arrays.append), *(array.raw() for array in arrays)]


class TrialWorker:
    """The other end, in web/site/trial_worker.js. It takes the `_parts` of the data, as JavaScript's buffers."""

    def __init__(self, parts: Any) -> None:
        time.thread_time = time.perf_counter  # there is one thread, and no clock of processor time
        fields, *arrays = (part.to_bytes() for part in parts)
        self._data = Dataset.from_arrays(**pickle.loads(fields, buffers=arrays))

    def run(self, spec: Any, report: Callable[[float], object]) -> Any:
        """The pickled outcome and checkpoint of a pickled spec."""
        checkpoint = io.BytesIO()
        try:
            outcome, state = complete(run_trial(pickle.loads(spec.to_bytes()), self._data), report)
            if state and state.compacted().nbytes <= _LARGEST_RUN_SENT:
                write_checkpoint(state, checkpoint)
        except Exception as error:
            return to_js(pickle.dumps((outcome_of_error(error), b"")))
        return to_js(pickle.dumps((outcome, checkpoint.getvalue())))
