"""Three pixels that learn any set of images that a student picks, with or without a hidden unit."""

from functools import partial
from itertools import combinations

import numpy as np

from ..experiment import choice
from ..experiments.enumeration import names, states
from ..experiments.parity import DATA, FullMachine
from ..figures import signed
from ..mechanism import Mechanism, switch
from ..scenes import Scene

_IMAGES = states(3)
_FIRST_TWO_AGREE = _IMAGES[:, 0] == _IMAGES[:, 1]
_PLACES = np.array([[0.1, 0.12], [0.5, 0.9], [0.9, 0.12], [0.5, 0.4]])
_LABELS = "s₁", "s₂", "s₃", "h"
_UPDATES_A_TICK, _MOST_UPDATES = 10, 1000


class Parity(Mechanism):
    """Links between pixels can match what pairs do in the data, and nothing more."""

    title = "What pairs cannot say"
    hint = "Press Learn. Click an image below the bars to put it into the data, or to take it out."
    settings = {"hidden": switch("A hidden unit", False), "images": choice("Images", *DATA)}
    controls = ("hidden",)
    explore = {"preset": "bars-and-stripes"}

    def start(self) -> None:
        self.data = DATA[self.values["images"]].copy()
        self.forget()

    def changed(self, control: str) -> None:
        self.forget()

    def forget(self) -> None:
        self.machine, self.updates = FullMachine.random(int(self.values["hidden"]), self.rng), 0

    def toggle(self, image: int) -> None:
        self.data[image] ^= True
        # Weights that have all but ruled an image out would take thousands of updates to let it back in.
        if self.updates:
            self.forget()

    def learn(self) -> None:
        for _ in range(_UPDATES_A_TICK):
            self.machine = self.machine.updated(self.data)
        self.updates += _UPDATES_A_TICK

    def draw(self, scene: Scene) -> None:
        p, count = self.machine.marginal, int(self.data.sum())
        shares = self.data / max(count, 1)
        scene.formula(
            r"\term{weights}{\Delta w_{ij}} \propto \term{data}{\langle s_i s_j \rangle_{\text{data}}}"
            r" - \term{model}{\langle s_i s_j \rangle_{\text{model}}}"
        )
        self._draw_network(scene)
        self._draw_images(scene, p, shares)
        scene.number("Updates", f"{self.updates:,}")
        scene.number("s₁ = s₂ in the data", f"{shares @ _FIRST_TWO_AGREE:.0%}", term="data")
        scene.number("s₁ = s₂ in the model", f"{p @ _FIRST_TWO_AGREE:.0%}", term="model")
        scene.player("Learn", self.learn, enabled=count > 0 and self.updates < _MOST_UPDATES)
        scene.button("New random weights", self.forget)
        if count:
            scene.say(f"The model gives {p[self.data].sum():.0%} to the data, which is {count} of the 8 images.")
        else:
            scene.say("The data is empty: click an image.")

    def _draw_network(self, scene: Scene) -> None:
        pane, weights = scene.pane("The weights", aspect=1.1), self.machine.weights
        links = list(combinations(range(len(weights)), 2))
        for link in links:
            colour, width = "red" if weights[link] > 0 else "blue", round(0.7 + min(abs(weights[link]), 4), 1)
            pane.segments(_PLACES[link[0]], _PLACES[link[1]], colour, width=width, term="weights")
        for link in links:
            x, y = _PLACES[list(link)].mean(axis=0)
            pane.text(x, y, signed(weights[link]), term="weights")
        for (x, y), label in zip(_PLACES[: len(weights)], _LABELS, strict=False):
            pane.unit(x, y, label, None if label == "h" else 0)

    def _draw_images(self, scene: Scene, p: np.ndarray, shares: np.ndarray) -> None:
        top = 1.25 * max(0.3, shares.max(), p.max())
        pane = scene.pane("Probability of each image", (0, 8), (-0.3 * top, top), aspect=1.8)
        for image, name in enumerate(names(3)):
            bar, is_data = (image + 0.15, image + 0.85), self.data[image]
            pane.box(bar, (0, p[image]), "blue", fill=0.7, width=0, term="model", name="model")
            if is_data:
                pane.box(bar, (0, shares[image]), "green", term="data", name="data (outline)")
            pane.text(image + 0.5, p[image], f"{p[image]:.0%}", shift=(0, -9), term="model")
            for place, pixel in enumerate(_IMAGES[image]):
                left = image + 0.11 + 0.26 * place
                pane.box((left, left + 0.26), (-0.13 * top, -0.055 * top), "text", fill=pixel, width=1)
            pane.text(image + 0.5, -0.22 * top, "✓" if is_data else "", "green", term="data")
            toggle = partial(self.toggle, image)
            pane.button(f"Image {name} is in the data", image + 0.5, -0.13 * top, toggle, pressed=is_data)


MECHANISMS = {"parity": Parity}
