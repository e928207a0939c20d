"""What the views of one run look at together: a layer, a unit, an image, and the weights of this moment."""

import numpy as np

from lrbm.engine.io.data import as_grids, from_grids
from lrbm.engine.kernels import host_backend
from lrbm.engine.model.cropping import inhibited_layers
from lrbm.engine.model.geometry import Grid
from lrbm.engine.model.layer import Layer
from lrbm.engine.model.layer_spec import padding
from lrbm.engine.sampling.inference import Inference, pass_up
from lrbm.engine.training.run import TrainingRun
from lrbm.engine.training.settings import Settings
from lrbm.engine.training.state import RunState

from ..protocol.parts import Part, within
from ..views.sketch import Sketch
from .controller import RunController


class Selection(Part):
    """One run of a controller, and the choices among it. Views compute from its snapshot, on the host back end."""

    def __init__(self, controller: RunController, index: int = 0) -> None:
        self.controller, self._index = controller, index
        self.backend = host_backend()
        self.inhibition = 0.0  # g: it changes what the views infer, and never what is learned
        self.image_number = 0
        self._depth: int | None = None  # None follows the layer in training
        self._unit: tuple[Grid, int] | None = None
        self._sketch: tuple[object, Sketch] | None = None
        self._layers: tuple[object, tuple[Layer, ...]] = (None, ())

    @property
    def state(self) -> RunState:
        return self.controller.state(self._index)

    @property
    def run(self) -> TrainingRun:
        return self.controller.runs[self._index]

    @property
    def settings(self) -> Settings:
        return self.run.settings

    @property
    def lineage(self) -> object:
        """Another one means that the weights do not follow from the last ones."""
        return self.controller.lineage

    @property
    def playing(self) -> bool:
        return self.controller.playing

    @property
    def seconds(self) -> float:
        """The processor time that this run has trained for."""
        return self.controller.seconds[self._index]

    @property
    def inference(self) -> Inference:
        return Inference.of(self.settings)

    @property
    def depth(self) -> int:
        trained = len(self.state.layers)
        return min(self._depth or trained, trained)

    @property
    def layers(self) -> tuple[Layer, ...]:
        """From the image up to the chosen layer, with the inhibition added."""
        state = self.state
        if self._layers[0] != (inputs := (state, self.depth, self.inhibition)):
            settings = state.settings.with_inhibition(self.inhibition) if self.inhibition else state.settings
            self._layers = inputs, inhibited_layers(state.layers[: self.depth], settings)
        return self._layers[1]

    @property
    def unit(self) -> int:
        """The selected hidden unit of the chosen layer: at first the middle one of its first map."""
        grid = self.state.layers[self.depth - 1].hidden.grid
        if self._unit and self._unit[0] == grid:
            return self._unit[1]
        return grid.height // 2 * grid.width + grid.width // 2

    @property
    def sketch(self) -> Sketch:
        state = self.state
        inputs = state.data, padding(state.settings, state.data.shape), self.image_number
        if self._sketch is None or self._sketch[0] != inputs:
            blank_first = not state.data.test[0].any()  # as in bars and stripes, where it would look like a fault
            image = from_grids(self.test_images(self.image_number + blank_first, 1))
            self._sketch = inputs, Sketch(state.data.as_pixels(image)[0])
        return self._sketch[1]

    def test_images(self, first: int, count: int) -> np.ndarray:
        data = self.state.data
        return as_grids(data.test[(first + np.arange(count)) % len(data.test)], padding(self.settings, data.shape))

    def passed_up(self, images: np.ndarray) -> np.ndarray:
        """Images as the chosen layer sees them."""
        return pass_up(self.backend, self.layers[:-1], images, self.inference)

    def on_unit(self, unit: int) -> None:
        grid = self.layers[-1].hidden.grid
        self._unit = grid, within("The unit", unit, 0, grid.size - 1)

    def on_depth(self, depth: int) -> None:
        trained = len(self.state.layers)
        self._depth = depth if within("The layer", depth, 1, trained) < trained else None

    def on_inhibition(self, strength: float) -> None:
        self.inhibition = self.settings.with_inhibition(strength).inhibition

    def on_image(self, by: int) -> None:
        """Take another test image, or with 0 this one afresh."""
        self.image_number, self._sketch = (self.image_number + by) % len(self.state.data.test), None

    def show(self) -> dict[str, object]:
        return {"depth": self.depth, "layers": len(self.state.layers), "inhibition": self.inhibition}
