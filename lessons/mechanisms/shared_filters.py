"""What sharing a filter does to a model: all places become alike, and one filter can copy a whole image."""

import numpy as np
import param

from lrbm.engine.jobs import Job, part
from lrbm.engine.kernels import host_backend
from lrbm.engine.model.energy import free_energy, hidden_field
from lrbm.engine.model.geometry import Grid, Windows
from lrbm.engine.model.layer import Layer
from lrbm.engine.model.layer_spec import LayerSpec
from lrbm.engine.sampling.fantasies import Chains
from lrbm.engine.sampling.inference import Inference, pass_up

from ..experiment import Values, choice
from ..experiments.convolution import COPYING_WEIGHT, with_identity_filter
from ..figures import signed
from ..mechanism import Mechanism, slider
from ..scenes import Scene
from .digit_models import A_THREE, SMALL_DIGITS, digits, trained
from .digit_pad import DigitPad
from .window_marks import sheet

_PAD, _FURTHEST = 4, 6
_RECIPE = {"stride": 1, "radius": 3, "pad": _PAD, "updates": 400}
_RECIPE_OF: dict[str, Values] = {"Shared": {"model": "crbm", "pool": 1}, "Unshared": {"model": "lrbm"}}
_PLACES = 4  # along each side, at which filters are shown
_CHAINS = 16


class MovedDigit(Mechanism):
    """Two models that have seen only centred digits, and a digit that the student takes elsewhere."""

    title = "Move the digit"
    hint = "Both models have only seen centred digits. Drag this one towards a corner, and watch how each map responds."
    settings = {"view": choice("Show", "response", "filters")}
    controls = ("view",)
    explore = {"preset": "crbm"}

    def start(self) -> Job[None]:
        self.layers: dict[str, Layer] = {}
        for at, (name, own) in enumerate(_RECIPE_OF.items()):
            job = trained(**_RECIPE, **own)
            self.layers[name] = (yield from part(job, at / 2, (at + 1) / 2)).layers[0]
        self.centred, self.shift = digits([A_THREE], SMALL_DIGITS, _PAD)[0], np.zeros(2, int)

    def drag(self, x: float, y: float) -> None:
        self.shift = np.rint(np.array([y, x]) - len(self.centred) / 2).astype(int).clip(-_FURTHEST, _FURTHEST)

    def draw(self, scene: Scene) -> None:
        image, side = np.roll(self.centred, self.shift, axis=(0, 1)), len(self.centred)
        (down, across), pair = self.shift.tolist(), np.stack([self.centred, image])[:, None]
        scene.formula(r"\term{surprise}{\text{surprise}} = F(\term{v}{\text{moved digit}}) - F(\text{centred digit})")
        pane = scene.picture("Image: drag the knob", image, term="v")
        reading = f"{across} pixels to the right, {down} down"
        pane.handle("The digit", side / 2 + across, side / 2 + down, self.drag, step=(1, 1), reading=reading, term="v")
        for name, layer in self.layers.items():
            if self.values["view"] == "filters":
                places = ((np.arange(_PLACES) + 0.5) * side / _PLACES).astype(int)
                filters = layer.weights[0][np.ix_(places, places)].reshape(-1, *layer.weights.shape[-2:])
                sheet(scene, f"{name}: 16 places", filters, _PLACES, limit=np.abs(filters).max())
            else:
                centred, moved = (hidden_field(host_backend(), layer, pair) - layer.hidden.bias)[:, 0]
                scene.picture(f"{name}: a map's input", moved, limit=np.abs(centred).max())
            before, after = free_energy(host_backend(), layer, pair, Inference())
            scene.number(f"Surprise of the {name.lower()}, nats", signed(after - before), term="surprise")
        moved = f"The digit is {np.hypot(down, across):.0f} pixels from where both models learned it."
        scene.say(moved if self.shift.any() else "The digit is in the middle, where both models learned it.")


class Copier(DigitPad):
    """The two phases of CD for a map of units that each copy their pixel, the more surely the larger the weight."""

    title = "A filter that only copies"
    hint = "Paint anything, and raise the filter's one weight. The update is what learning would add: blue is less."
    settings = {
        "weight": slider("Weight w", 6, 0, COPYING_WEIGHT, 0.5),
        "steps": param.Integer(1, bounds=(1, 50), step=1, label="Gibbs steps k"),
    }
    controls = ("weight", "steps")
    explore = {"preset": "crbm"}

    def start(self) -> None:
        self.load_digit()
        grid = Grid(1, *self.image.shape)
        self.blank = LayerSpec(Windows(grid, grid, 1, 3, shared=True)).blank()
        self.look()

    def look(self) -> None:
        backend, layer = host_backend(), with_identity_filter(self.blank, self.values["weight"])
        chains, data = Chains(backend, [layer], Inference(), _CHAINS, 0), self.batch.repeat(_CHAINS, axis=0)
        chains.start_from(data)
        chains.advance(self.values["steps"], sampled=True)
        self.fantasies = backend.unpack(chains.visible.state, _CHAINS)
        positive, negative = (self._phase(layer, images) for images in (data, self.fantasies))
        self.update = positive - negative

    def _phase(self, layer: Layer, images: np.ndarray) -> np.ndarray:
        """⟨vh⟩ for each weight of the filter, over all images and places."""
        backend, products = host_backend(), host_backend().zeros(layer.weights.shape)
        hidden = pass_up(backend, [layer], images, Inference())
        backend.gradient(layer.windows, backend.pack(images), backend.pack(hidden), 1 / len(images), products)
        return products[0, len(self.image) // 2, len(self.image) // 2, 0]

    def draw(self, scene: Scene) -> None:
        scene.formula(
            r"\term{update}{\Delta w} \propto \term{v}{\langle v h \rangle_{\text{data}}} -"
            r" \term{steps}{\langle v h \rangle_{\text{after } k \text{ steps}}}"
        )
        self.draw_pad(scene, "Data: paint here", clears=False)
        scene.picture("Its fantasy", self.fantasies[0, 0], term="steps weight")
        scene.picture("Update of the filter", self.update, limit=0.1, term="update")
        changed = (self.fantasies != self.image).mean()
        scene.number("Pixels that the chain changed", f"{changed:.1%}", term="steps")
        scene.number("Largest update", f"{np.abs(self.update).max():.3f}", term="update")
        close = "The fantasy is almost the data, so the two phases almost cancel."
        scene.say(close if changed < 0.02 else "The fantasy differs from the data, so there is something to learn.")


MECHANISMS = {"moved-digit": MovedDigit, "copier": Copier}
