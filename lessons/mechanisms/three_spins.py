"""Three pixels in a row, and the energies of their eight images."""

from functools import partial

import numpy as np

from lrbm.engine.model.random_field import Field

from ..experiments.enumeration import states
from ..figures import signed
from ..mechanism import Mechanism, slider
from ..scenes import Scene

_IMAGES = 2 * states(3) - 1
_DISAGREEMENTS = (np.diff(_IMAGES) != 0).sum(axis=1)
_MOST_OFFSET = 5


class ThreeSpins(Mechanism):
    """Each link adds −β to the energy if its ends agree, and +β if they differ."""

    title = "Three pixels and their energy"
    hint = "Click the pixels, and see where the image stands among all eight. Drag β."
    settings = {
        "coupling": slider("Coupling β", 1, -2, 2, 0.1),
        "offset": slider("Added to every energy", 0, -_MOST_OFFSET, _MOST_OFFSET, 0.25),
    }
    controls = ("coupling", "offset")
    explore = {"tool": "denoise"}

    def start(self) -> None:
        self.image = 0b110

    def choose(self, image: int) -> None:
        self.image = image

    def draw(self, scene: Scene) -> None:
        offset = self.values["offset"]
        energies = Field(self.values["coupling"], fidelity=0).energy(_IMAGES[:, None], _IMAGES[:, None]) + offset
        constant = rf" {'+' if offset > 0 else '-'} \term{{offset}}{{{abs(offset):g}}}" if offset else ""
        links = r"(\term{left}{x_1 x_2} + \term{right}{x_2 x_3})"
        scene.formula(rf"\term{{energy}}{{E(x)}} = -\term{{coupling}}{{\beta}}\,{links}{constant}")
        self._draw_pixels(scene)
        self._draw_levels(scene, energies)
        energy = energies[self.image]
        scene.number("Its energy E", signed(energy, 2), term="energy")
        scene.number("Its score, exp(−E)", np.format_float_positional(np.exp(-energy), 3, fractional=False, trim="-"))
        scene.say(f"In {_picture(self.image)}, {2 - _DISAGREEMENTS[self.image]} of the 2 links join equal pixels.")

    def _draw_pixels(self, scene: Scene) -> None:
        pane, spins = scene.pane("The image x", (-0.4, 2.4), (-1, 1), aspect=1), _IMAGES[self.image]
        for at, term in enumerate(("left", "right")):
            cost = -self.values["coupling"] * spins[at] * spins[at + 1]
            pane.segments([at, 0], [at + 1, 0], "red" if cost > 0 else "blue", width=4, term=f"{term} coupling")
            words = "agree" if spins[at] == spins[at + 1] else "differ"
            pane.text(at + 0.5, 0, words, shift=(0, -46), term=term)
            pane.text(at + 0.5, 0, f"{'+' * bool(cost > 0)}{signed(cost)}", shift=(0, -28), term=term)
        for at, spin in enumerate(spins):
            pane.unit(at, 0, f"x{'₁₂₃'[at]}", spin > 0)
            pane.text(at, 0, "+1" if spin > 0 else "−1", "muted", shift=(0, 30))
            pane.button(f"Pixel {at + 1}", at, 0, partial(self.choose, self.image ^ 4 >> at), pressed=spin > 0)

    def _draw_levels(self, scene: Scene, energies: np.ndarray) -> None:
        reach = max(4.8, np.abs(energies).max() + 0.8)
        pane = scene.pane("All eight images", (0, 4), (-reach, reach), axes=("", "energy"), aspect=1.15)
        for disagreements in range(3):
            members = np.flatnonzero(disagreements == _DISAGREEMENTS)
            level = energies[members[0]]
            pane.line([0, 4], [level, level], "line", width=1, term="energy offset")
            for x, image in zip(2.5 - len(members) / 2 + np.arange(len(members)), members, strict=True):
                if image == self.image:
                    pane.dots([x, level], "orange", radius=22, opacity=0.4, term="energy")
                pane.text(x, level, _picture(int(image)))


def _picture(image: int) -> str:
    return "".join("■" if spin > 0 else "□" for spin in _IMAGES[image])


MECHANISMS = {"three-spins": ThreeSpins}
