"""The run unrolled into an autoencoder: reconstructions, the test images' codes, and what each code decodes to."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lrbm.engine.figures import COLOURS, to_data
from lrbm.engine.figures.finetuning_charts import codes_chart
from lrbm.engine.finetuning.prediction import decode, encode, reconstruct
from lrbm.engine.finetuning.training import Finetuned
from lrbm.engine.io.data import as_grids, from_grids

from ....protocol.encoding import pictures
from ....protocol.parts import within
from .finetuning import FinetuningTool

_RECONSTRUCTED = 10
_MOST_CODES = 1000
_ENCODED_PIXELS = 2**20
_ATLAS_ROWS, _ATLAS_COLUMNS = 5, 7


class Autoencode(FinetuningTool):
    """The tool that fine-tunes an autoencoder with a code of two numbers, and shows the codes."""

    task = "autoencode"
    fields = ("pretrained", "updates", "frozen", "learning_rate")

    _first = 0  # of the reconstructed test images
    _codes: Sequence[tuple[str, np.ndarray]] = ()  # of each class
    _singled_out: int | None = None
    _charted: tuple[object, dict[str, Any]] = None, {}
    _rebuilt: tuple[object, dict[str, Any]] = None, {}

    def on_next(self) -> None:
        self._first += _RECONSTRUCTED

    def on_single_out(self, place: int) -> None:
        """Show only the codes of that class in colour, or with −1 those of all."""
        self._singled_out = None if place == -1 else within("The class", place, 0, len(self._codes) - 1)

    def draw(self, result: Finetuned) -> dict[str, Any]:
        network, data = result.network, self.data
        count = min(len(data.test), _MOST_CODES, max(_ENCODED_PIXELS // network.grid.size, 16))
        chosen = np.linspace(0, len(data.test) - 1, count).astype(int)
        codes = encode(network, data.pixels.test[chosen])
        groups = [("test images", codes)]
        # More classes than colours could not be told apart, so they are drawn alike.
        if data.test_labels is not None and len(data.classes) <= len(COLOURS):
            groups = [(name[:40], codes[data.test_labels[chosen] == label]) for label, name in enumerate(data.classes)]
        if len(groups) != len(self._codes):
            self._singled_out = None
        self._codes = groups
        # Without the few outliers, which would leave most of the atlas on empty ground.
        (left, bottom), (right, top) = np.percentile(codes, [3, 97], axis=0).tolist()
        places = np.meshgrid(np.linspace(left, right, _ATLAS_COLUMNS), np.linspace(top, bottom, _ATLAS_ROWS))
        return {
            "atlas": {
                "images": pictures(data.drawn(decode(network, np.stack(places, axis=-1).reshape(-1, 2)))),
                "columns": _ATLAS_COLUMNS,
                "x": (left, right),
                "y": (bottom, top),
            }
        }

    def show(self) -> dict[str, Any]:
        if (result := self.result) and self._rebuilt[0] != (inputs := (result, self._first)):
            images = self.data.pixels.test[(self._first + np.arange(_RECONSTRUCTED)) % len(self.data.test)]
            rebuilt = reconstruct(result.network, images)
            originals = from_grids(as_grids(images, (rebuilt.shape[1] - images.shape[1]) // 2))
            self._rebuilt = (
                inputs,
                {
                    "originals": pictures(self.data.drawn(originals)),
                    "reconstructions": pictures(self.data.drawn(rebuilt)),
                },
            )
        shown = super().show()
        if result and self._charted[0] != (choice := (result, self._singled_out)):
            classes = {"names": [name for name, _ in self._codes], "singled_out": self._singled_out}
            chart = codes_chart(self._codes, self._singled_out)
            self._charted = choice, {"codes": to_data(chart, digits=4), "classes": classes}
        return shown | self._rebuilt[1] | self._charted[1]


TOOL = Autoencode
