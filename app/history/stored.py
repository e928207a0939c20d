"""The large values in a visitor's work, such as a run's weights. Each is written once, to a file of its own."""

import hashlib
import secrets
import zipfile
from collections.abc import Callable
from typing import IO, Any, Generic, NamedTuple, Protocol, TypeVar

from lrbm.engine.errors import LabError
from lrbm.engine.finetuning.storage import load_network, write_network
from lrbm.engine.finetuning.training import Finetuned
from lrbm.engine.io.data import Dataset, built_in
from lrbm.engine.io.datasets import read_dataset, write_dataset
from lrbm.engine.io.runs import read_checkpoint, write_checkpoint
from lrbm.engine.sweeps.folder import read_sweep, sweep_files
from lrbm.engine.sweeps.results import Results
from lrbm.engine.training.state import RunState
from lrbm.lessons.homework.handin import HandIn

Value = TypeVar("Value")


class Source(Protocol):
    """Where a value that is not in memory is read from."""

    def has_file(self, name: str) -> bool: ...

    def read(self, name: str, read: Callable[[IO[bytes]], Any]) -> Any:
        """Call `read` with the open file of that name."""


class Codec(NamedTuple):
    """How one kind of value is written and read."""

    suffix: str
    write: Callable[[Any, IO[bytes]], object]
    read: Callable[..., Any]  # from the file, and whatever `Stored.get` is given


def _write_sweep(results: Results, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, contents in sweep_files(results).items():
            archive.writestr(name, contents)


def _read_sweep(file: IO[bytes], data: Dataset) -> Results:
    try:
        with zipfile.ZipFile(file) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
    except zipfile.BadZipFile as error:
        raise LabError("Cannot open the sweep: it is damaged.") from error
    return read_sweep(files.get, "you ran", data=data)


# By the first word of the file's name.
CODECS = {
    "run": Codec("npz", write_checkpoint, lambda file, data: read_checkpoint(file, "the run", data)),
    "data": Codec(
        "npz",
        lambda data, file: write_dataset(data, file, compress=False),
        lambda file, name: read_dataset(file, "your images", name),
    ),
    "network": Codec("npz", write_network, lambda file: load_network(file, "the network")),
    "sweep": Codec("zip", _write_sweep, _read_sweep),
    "answers": Codec(
        "json",
        lambda answers, file: file.write(answers.to_bytes()),
        lambda file: HandIn.from_bytes(file.read(), "your answers"),
    ),
}


class Stored(Generic[Value]):
    """A value that never changes, and the name of its file. It is in memory, or is read when first asked for."""

    def __init__(self, name: str, size: int, value: Value | None = None, source: Source | None = None) -> None:
        self.name, self.value, self._source = name, value, source
        self.size = size  # about the bytes that it takes in memory
        self.codec = CODECS[name.partition("-")[0]]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stored) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def is_lost(self) -> bool:
        """Whether its file was dropped or set aside before it had been read."""
        return self.value is None and not (self._source and self._source.has_file(self.name))

    def get(self, *context: object) -> Value:
        """The value. Reading a run or a sweep takes its data set as `context`."""
        if self.value is None:
            assert self._source
            self.value = self._source.read(self.name, lambda file: self.codec.read(file, *context))
        return self.value


def _new(kind: str, value: Value, size: int, identity: str | None = None) -> Stored[Value]:
    return Stored(f"{kind}-{identity or secrets.token_hex(8)}.{CODECS[kind].suffix}", size, value)


def stored_run(state: RunState) -> Stored[RunState]:
    compacted = state.compacted()
    return _new("run", compacted, compacted.nbytes)


def stored_network(finetuned: Finetuned) -> Stored[Finetuned]:
    return _new("network", finetuned, sum(link.weights.nbytes for link in finetuned.network.links))


def stored_sweep(results: Results) -> Stored[Results]:
    """The sweep as far as it has come."""
    size = sum(len(outcome.picture) for outcome in results.outcomes.values())
    return _new("sweep", Results(results.plan, results.outcomes), size)


def stored_answers(answers: HandIn) -> Stored[HandIn]:
    return _new("answers", answers, 0)


def data_reference(data: Dataset) -> dict[str, Any]:
    """A data set as work refers to it. All work on the same images of one's own shares their file."""
    if data.is_built_in:
        return {"name": data.name, "images": None}
    identity = hashlib.sha256(repr((data.digest, data.classes)).encode()).hexdigest()[:16]
    return {"name": data.name, "images": _new("data", data, data.own_bytes, identity)}


def referred_data(reference: dict[str, Any]) -> Dataset:
    """The inverse of `data_reference`."""
    name, images = reference["name"], reference["images"]
    return built_in(name) if images is None else images.get(name)
