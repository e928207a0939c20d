"""The student as the learning rule: one hidden unit's weights, and the probabilities that follow."""

from functools import partial

import numpy as np

from ..experiment import choice
from ..experiments import tiny_rbm
from ..experiments.enumeration import SmallRbm, names
from ..experiments.tiny_rbm import DATA, VISIBLE
from ..figures import short, signed
from ..mechanism import Mechanism, slider
from ..scenes import Scene

_NAMES = names(4)
_MOST_WEIGHT = 4


class Weights(Mechanism):
    """Probability that one image gains, the others lose."""

    title = "Pull on the weights"
    hint = "Drag the four weights of h₁, and watch the probability move between the 16 images."
    settings = tiny_rbm.SETTINGS | {
        "scale": slider("Multiply all parameters by", 1, 0, 4, 0.05),
        "pattern": choice("Image to watch", "data", *_NAMES),
    }
    controls = ("scale",)
    explore = {"preset": "bars-and-stripes"}

    def start(self) -> None:
        self.weights = np.array(self.values["weights"])

    def pull(self, pixel: int, _: float, weight: float) -> None:
        self.weights[pixel, 0] = np.clip(round(weight, 1), -_MOST_WEIGHT, _MOST_WEIGHT)

    def draw(self, scene: Scene) -> None:
        rbm = tiny_rbm.machine(self.values | {"weights": self.weights})
        scene.formula(
            r"\textstyle \term{p}{p(v)} = \sum_h e^{\,a \cdot v + b \cdot h + v \term{w}{W} h} \,/\, \term{Z}{Z}"
            r" = e^{-\term{F}{F(v)}} / \term{Z}{Z}"
        )
        self._draw_weights(scene)
        pattern = self.values["pattern"]
        wanted = DATA if pattern == "data" else {pattern: 1.0}
        shares = np.array([wanted.get(name, 0) for name in _NAMES])
        self._draw_probabilities(scene, rbm, shares)
        of = "the data" if pattern == "data" else pattern
        scene.number(f"Free energy of {of}", signed(shares @ rbm.free_energy(rbm.visible_states), 2), term="F")
        scene.number("log Z", signed(rbm.log_z, 2), term="Z")
        p = rbm.marginal
        favourites = [name for name, share in zip(_NAMES, p, strict=True) if share > p.max() - 1e-9]
        if len(favourites) == len(_NAMES):
            scene.say("The machine has no favourite yet.")
        else:
            scene.say(f"Most probable, at {p.max():.0%}: {', '.join(favourites)}.")

    def _draw_weights(self, scene: Scene) -> None:
        pane = scene.pane(
            "Weights of h₁", (0, 4), (-1.4 * _MOST_WEIGHT, 1.1 * _MOST_WEIGHT), axes=("", "weight"), aspect=0.75
        )
        pane.line([0, 4], [0, 0], "line", width=1)
        for pixel, weight in enumerate(self.weights[:, 0]):
            x = pixel + 0.5
            pane.segments([x, -_MOST_WEIGHT], [x, _MOST_WEIGHT], width=1)
            pane.segments([x, 0], [x, weight], "red" if weight > 0 else "blue", width=8, term="w")
            pane.text(x, -_MOST_WEIGHT, VISIBLE[pixel], shift=(0, 22))
            pull, label = partial(self.pull, pixel), f"Weight of pixel {pixel + 1}"
            pane.handle(label, x, weight, pull, step=(0, 0.5), reading=short(weight), term="w")

    def _draw_probabilities(self, scene: Scene, rbm: SmallRbm, wanted: np.ndarray) -> None:
        """Each image stands on end below its bar, with v₁ on top."""
        pane = scene.pane("Probability of each image", (0, 16), (-0.3, 1), aspect=1.35)
        for at, (image, p) in enumerate(zip(rbm.visible_states, rbm.marginal, strict=True)):
            pane.box((at + 0.1, at + 0.9), (0, p), "blue", fill=1, width=0, term="p", name="model")
            pane.image(image[:, None], (at + 0.2, at + 0.8), (-0.3, -0.04))
            if wanted[at] and self.values["pattern"] == "data":
                pane.box((at + 0.1, at + 0.9), (0, wanted[at]), "orange", term="F", name="data")
            elif wanted[at]:
                pane.box((at + 0.05, at + 0.95), (-0.3, -0.03), "orange", term="F")
                pane.text(at + 0.5, p, _NAMES[at], shift=(0, -10), term="F")


MECHANISMS = {"weights": Weights}
