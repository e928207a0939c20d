"""A piece of work, such as a run or a sweep, as a page hands it to the History and gets it back."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .store import Document

# Each kind of work: the page that takes it up, and what a sentence calls it.
KINDS = {
    "run": ("explore", "the run"),
    "classify": ("explore", "the classifier"),
    "autoencode": ("explore", "the autoencoder"),
    "pair": ("compare", "the pair"),
    "sweep": ("sweep", "the sweep"),
    "answers": ("learn", "the answers"),
    "drawing": ("learn", "the drawing"),
}


class Summary(NamedTuple):
    """What the History's list says of a piece of work."""

    title: str  # "LSRBM on MNIST digits"
    progress: str  # "update 282 of 4,000"
    settings: str
    thumbnail: dict[str, Any] | None = None  # of `encoding.pictures`


@dataclass(frozen=True, eq=False)
class Work:
    """A snapshot of one run, pair, network, sweep or set of answers.

    Its contents and timeline are the page's own affair, but for `contents["data"]`, a `data_reference`.
    """

    kind: str
    summary: Summary
    contents: Document
    timeline: list[Document] = field(default_factory=list)  # what goes first, when room is short
    is_finished: bool = True

    @property
    def page(self) -> str:
        return KINDS[self.kind][0]

    @property
    def phrase(self) -> str:
        """Such as "the run (LSRBM on MNIST digits, update 282 of 4,000)"."""
        return f"{KINDS[self.kind][1]} ({self.summary.title}, {self.summary.progress})"


@dataclass(frozen=True, eq=False)
class Entry:
    """Work that the History keeps, under the name of its document."""

    name: str
    work: Work
    rank: int  # the newest has the highest: microseconds since 1970, unless it was moved up
    tab: str | None = None  # the one whose page holds it; None once it has been replaced
    is_passing: bool = False  # replaced within seconds of its start, on the way to other settings
    lost_timeline: bool = False

    def document(self) -> Document:
        about = {"rank": self.rank, "tab": self.tab, "passing": self.is_passing, "lost_timeline": self.lost_timeline}
        return vars(self.work) | about

    @classmethod
    def read(cls, name: str, document: Document) -> "Entry":
        if (kind := document["kind"]) not in KINDS:
            raise ValueError(f"there is no work of the kind {kind!r}")
        work = Work(
            kind,
            Summary(*document["summary"]),
            dict(document["contents"]),
            list(document["timeline"]),
            bool(document["is_finished"]),
        )
        return cls(name, work, int(document["rank"]), document["tab"], document["passing"], document["lost_timeline"])
