"""The run as a classifier: its error curve, its confusion matrix, and what it makes of a drawing."""

from typing import Any

import numpy as np

from lrbm.engine.figures import to_data
from lrbm.engine.figures.finetuning_charts import confusion_map, probabilities_chart
from lrbm.engine.finetuning.prediction import class_probabilities
from lrbm.engine.finetuning.training import Finetuned
from lrbm.engine.io.data import Dataset, as_grids, from_grids

from ....protocol.encoding import pictures
from ....views.sketch import Sketch
from .finetuning import FinetuningTool

_MOST_TABULATED = 16  # classes; of more, the matrix holds those with the most mistakes
_MOST_GUESSES = 10
_SEARCHED_PIXELS = 2**20  # in one look for a mistake


class Classify(FinetuningTool):
    """The tool that fine-tunes a classifier, and shows its mistakes and its answer to one image."""

    task = "classify"
    fields = ("pretrained", "updates", "examples", "frozen", "learning_rate", "dropout")

    _sketch: Sketch | None = None
    _number = 0  # of the test image that the sketch began as
    _guessed: tuple[object, object, dict[str, Any]] = None, None, {}

    def _replace(self, result: Finetuned, data: Dataset) -> None:
        is_other_data = data is not self.data
        super()._replace(result, data)
        if self._sketch is None or is_other_data:
            self._take(0)

    def _take(self, number: int) -> None:
        self._number = number % len(self.data.test)
        self._sketch = Sketch(from_grids(as_grids(self.data.pixels.test[self._number][None], 0))[0])

    def on_next(self) -> None:
        self.required()
        self._take(self._number + 1)

    def on_mistake(self) -> None:
        """Take the next test image that the classifier gets wrong."""
        network, images, labels = self.required().network, self.data.pixels.test, self.data.test_labels
        if labels is None:
            self.visitor.notify("The test images have no labels, so no answer is known to be wrong.")
            return
        count = min(len(images), max(_SEARCHED_PIXELS // images[0].size, 1))
        numbers = (self._number + 1 + np.arange(count)) % len(images)
        wrong = numbers[class_probabilities(network, images[numbers]).argmax(axis=1) != labels[numbers]]
        if not len(wrong):
            self.visitor.notify(f"It gets the next {count:,} test images right.")
        self._take(int(wrong[0] if len(wrong) else numbers[-1]))

    def on_clear(self) -> None:
        self.required()
        self._sketch = Sketch(np.zeros(self.data.shape))
        self._sketch.touched[...] = True

    def on_stroke(self, points: list[list[float]], erase: bool) -> None:
        if self._sketch:
            self._sketch.stroke(points, erase)

    def draw(self, result: Finetuned) -> dict[str, Any]:
        if (score := result.test or result.validation) is None or (counts := score.confusion) is None:
            return {}
        mistakes = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
        kept = np.sort(np.argsort(-mistakes, kind="stable")[:_MOST_TABULATED])
        names = [self.data.classes[index][:40] for index in kept]
        return {"confusion": {"figure": to_data(confusion_map(names, counts[np.ix_(kept, kept)])), "of": len(counts)}}

    def _guess(self, result: Finetuned, sketch: Sketch) -> dict[str, Any]:
        classes, labels = self.data.classes, self.data.test_labels
        probabilities = class_probabilities(result.network, sketch.image[None])[0]
        kept = np.sort(np.argsort(-probabilities)[:_MOST_GUESSES])
        names, is_drawn = [classes[index][:40] for index in kept], sketch.touched.any()
        return {
            "image": pictures(self.data.drawn(sketch.image[None])),
            "guess": {
                "figure": to_data(probabilities_chart(names, probabilities[kept].round(4))),
                "answer": classes[probabilities.argmax()][:40],
                "number": None if is_drawn else self._number + 1,
                "truth": None if is_drawn or labels is None else classes[labels[self._number]][:40],
            },
        }

    def show(self) -> dict[str, Any]:
        result, sketch = self.result, self._sketch
        if result and sketch and (self._guessed[0] is not result or self._guessed[1] is not sketch.image):
            self._guessed = result, sketch.image, self._guess(result, sketch)
        return super().show() | self._guessed[2]


TOOL = Classify
