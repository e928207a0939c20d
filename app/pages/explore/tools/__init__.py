"""The dialogs of the Explore page. The module `tools/<name>.py` names its class as `TOOL`."""

from typing import TYPE_CHECKING

from ....history.work import Work
from ....protocol.parts import Part

if TYPE_CHECKING:
    from ....training.selection import Selection
    from ..page import ExplorePage

TOOLS = {
    "all_filters": "All filters",
    "evaluate": "Evaluate the model",
    "classify": "Fine-tune a classifier",
    "autoencode": "Unroll an autoencoder",
    "denoise": "Denoise with a random field",
    "ising": "The Ising model",
    "restore": "Restore a photograph",
    "own_data": "Use your own images",
}


class Tool(Part):
    """A dialog of Explore, made when it is first opened. It shows only while it is open, but its work goes on."""

    def __init__(self, page: "ExplorePage") -> None:
        self.page, self.visitor = page, page.visitor

    @property
    def selection(self) -> "Selection":
        return self.page.selection

    def opened(self) -> None:
        """Called each time that its dialog opens."""

    def works(self) -> list[Work]:
        """What it has made, for the autosave. The work's kind is the tool's name."""
        return []

    def take_up(self, work: Work) -> None:
        """Take up one of its `works`, and hand to `visitor.keep` whatever that replaces."""
        raise NotImplementedError
