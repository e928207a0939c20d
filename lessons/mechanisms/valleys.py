"""Two valleys and a ridge: a Gibbs chain on the 16 images of the smallest RBM."""

from functools import partial

import numpy as np

from ..experiment import choice
from ..experiments import tiny_rbm
from ..experiments.enumeration import SmallRbm, names, numbers_of, states
from ..mechanism import Mechanism, slider
from ..panes import Pane
from ..scenes import Scene

_IMAGES, _NAMES = states(4), names(4)
_LEFT, _RIGHT = 0b0011, 0b1100
_DISTANCE = np.abs(_IMAGES - _IMAGES[_LEFT]).sum(axis=1)  # in pixels, from the left valley
_NEIGHBOURS = np.argwhere(np.triu(np.abs(_IMAGES[:, None] - _IMAGES).sum(axis=2) == 1))
_STEPS_A_TICK = 5


def _places() -> np.ndarray:
    """Each image's x: its distance from the left valley, with those at one distance side by side."""
    x = _DISTANCE.copy()
    for distance in range(5):
        members = np.flatnonzero(distance == _DISTANCE)
        x[members] += 0.22 * (np.arange(len(members)) - (len(members) - 1) / 2)
    return x


class Valleys(Mechanism):
    """A chain crosses from one valley to the other only over the ridge, whose height the temperature sets."""

    title = "Two valleys and a ridge"
    hint = "Run the chain, and drag the temperature: the ridge sinks. Click an image to drop the chain there."
    settings = tiny_rbm.SETTINGS | {
        "temperature": slider("Temperature T", 1, 0.25, 4, 0.05),
        "start": choice("Start", *_NAMES),
    }
    controls = ("temperature",)
    explore = {"preset": "bars-and-stripes"}

    def start(self) -> None:
        self.first_ridge = np.ptp(
            self.rbm.free_energy(_IMAGES)
        )  # the axis keeps room for it, so that it is seen to sink
        self.drop(_NAMES.index(self.values["start"]))

    def changed(self, control: str) -> None:
        self.drop(self.image)

    def drop(self, image: int) -> None:
        self.image = self.before = self.valley = image
        self.visits, self.crossings = np.zeros(16), 0

    @property
    def rbm(self) -> SmallRbm:
        return tiny_rbm.machine(self.values | {"scale": self.values["scale"] / self.values["temperature"]})

    def step(self, count: int = 1) -> None:
        rbm = self.rbm
        for _ in range(count):
            hidden = self.rng.random(3) < rbm.hidden_given(_IMAGES[self.image])
            visible = self.rng.random(4) < rbm.visible_given(hidden)
            self.before, self.image = self.image, int(numbers_of(visible))
            self.visits[self.image] += 1
            if self.image in (_LEFT, _RIGHT):
                self.crossings += {self.valley, self.image} == {_LEFT, _RIGHT}
                self.valley = self.image

    def draw(self, scene: Scene) -> None:
        rbm, steps = self.rbm, int(self.visits.sum())
        free_energy, p = rbm.free_energy(_IMAGES), rbm.marginal
        heights = free_energy - free_energy.min()
        scene.formula(
            r"\textstyle \term{p}{p(v)} \propto \sum_h e^{-E(v, h) / \term{temperature}{T}} = e^{-\term{F}{F(v)}}"
        )
        top = 1.15 * max(5, self.first_ridge, heights.max())
        title = "16 images; a line joins two that differ in one pixel"
        pane = scene.pane(title, (-0.5, 4.5), (-0.3 * top, top), axes=("", "F above the lowest"), aspect=2.2)
        self._draw_images(pane, np.column_stack([_places(), heights]), p)
        ridge = heights[_DISTANCE == 2].min()
        scene.number("Height of the ridge", f"{ridge:.1f}", term="F")
        scene.number("Steps", f"{steps:,}")
        scene.number("Crossings", f"{self.crossings:,}")
        scene.number("Visits to 0011", f"{self.visits[_LEFT] / max(steps, 1):.0%}")
        scene.player("Run the chain", partial(self.step, _STEPS_A_TICK))
        scene.button("One step", self.step)
        scene.say(f"The chain is at {_NAMES[self.image]}, whose probability is {p[self.image]:.1%}.")

    def _draw_images(self, pane: Pane, points: np.ndarray, p: np.ndarray) -> None:
        pane.segments(*points[_NEIGHBOURS.T], width=1, term="F")
        pane.dots(points, radius=4 + 24 * np.sqrt(p), opacity=0.6, term="p", name="an image, sized by p(v)")
        for valley in (_LEFT, _RIGHT):
            x, y = points[valley]
            pane.text(x, y, f"{_NAMES[valley]}: {p[valley]:.0%}", shift=(0, 33), term="p")
        pane.segments(points[self.before], points[self.image], "orange", width=2.5, arrows=True)
        pane.dots(points[self.image], "orange", radius=7, name="the chain")
        for image, (x, y) in enumerate(points):
            pane.button(
                f"Drop the chain at {_NAMES[image]}", x, y, partial(self.drop, image), pressed=image == self.image
            )


MECHANISMS = {"valleys": Valleys}
