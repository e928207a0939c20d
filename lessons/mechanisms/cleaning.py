"""A random field cleans a digit that the student scribbles on."""

import numpy as np

from lrbm.engine.io.data import as_grids, built_in
from lrbm.engine.model.random_field import METHODS, Denoiser, Field, with_noise

from ..experiment import choice, number, whole
from ..figures import signed
from ..mechanism import Mechanism, slider
from ..panes import Stroke
from ..scenes import Scene

_SWEEPS_SHOWN = 40


class Cleaning(Mechanism):
    """Every pixel is pulled by its four neighbours, and by its noisy self."""

    title = "A tug of war at every pixel"
    hint = "Scribble on y. Click a pixel of x to see who pulls it. Then sweep."
    settings = {
        "image": whole("Digit", 0, 0, 9999),
        "noise": number("Share of pixels flipped", 0.1, 0, 0.5),
        "coupling": slider("Coupling β", 1, -1, 2, 0.05),
        "fidelity": slider("Fidelity η", 1.5, 0, 4, 0.1),
        "method": choice("Method", *METHODS),
        "beside": choice("Beside the images", "pulls", "energy"),
    }
    controls = ("coupling", "fidelity", "method")
    explore = {"tool": "denoise"}

    def start(self) -> None:
        digit = as_grids(built_in("mnist").test[[self.values["image"]]], 0)[0, 0]
        self.denoiser = Denoiser(with_noise(digit, self.values["noise"], 0), Field())
        spins = self.denoiser.spins
        # The most outvoted pixel, near the middle.
        against = -(spins * self.denoiser.field.neighbour_sums(spins))[8:20, 8:20]
        self.pixel = tuple(8 + np.array(np.unravel_index(against.argmax(), against.shape)))
        self.ink = 1
        self.changed("method")

    def changed(self, control: str) -> None:
        self.denoiser.field = Field(self.values["coupling"], self.values["fidelity"])
        self.denoiser.method = self.values["method"]
        self.energies = [float(self.denoiser.energy)]
        self.flips: int | None = None

    def scribble(self, stroke: Stroke) -> None:
        """A stroke paints the opposite of the pixel that it began on."""
        columns, rows = stroke.points.astype(int).T
        if stroke.begins:
            self.ink = -self.denoiser.observed[rows[0], columns[0]]
        self.denoiser.observed[rows, columns] = self.denoiser.spins[rows, columns] = self.ink
        self.pixel = rows[-1], columns[-1]
        self.changed("image")

    def point_at(self, stroke: Stroke) -> None:
        self.pixel = tuple(stroke.points[-1, ::-1].astype(int))

    def sweep(self) -> None:
        self.flips = self.denoiser.sweep()
        self.energies = [*self.energies[-_SWEEPS_SHOWN:], float(self.denoiser.energy)]

    def draw(self, scene: Scene) -> None:
        scene.formula(
            r"\textstyle \term{energy}{E} = -\term{coupling}{\beta \sum_{i \sim j} x_i x_j}"
            r" - \term{fidelity}{\eta \sum_i x_i y_i}"
        )
        row, column = self.pixel
        noisy = scene.picture("Noisy y", (self.denoiser.observed > 0).astype(float))
        noisy.box((column, column + 1), (row, row + 1), "green", term="fidelity")
        noisy.surface("Scribble on the noisy image", self.scribble, step=(1, 1))
        cleaned = scene.picture("Cleaned x", self.denoiser.images)
        cleaned.box((column - 1, column + 2), (row, row + 1), "blue", term="coupling")
        cleaned.box((column, column + 1), (row - 1, row + 2), "blue", term="coupling")
        cleaned.surface("Point at a pixel", self.point_at, step=(1, 1))
        pull = self.denoiser.field.inputs(self.denoiser.spins, self.denoiser.observed)[self.pixel]
        own = self.values["fidelity"] * self.denoiser.observed[self.pixel]
        if self.values["beside"] == "pulls":
            _draw_pulls(scene, pull - own, own)
        else:
            self._draw_energy(scene)
        scene.player("Sweep", self.sweep, seconds=0.25, enabled=self.flips != 0 or self.values["method"] == "gibbs")
        scene.number("Energy", signed(self.energies[-1], 0), term="energy")
        scene.number("Flips in the last sweep", "none yet" if self.flips is None else f"{self.flips}")
        scene.say(self._verdict(pull))

    def _verdict(self, pull: float) -> str:
        if self.values["method"] == "gibbs":
            return f"The marked pixel becomes ink with a probability of {0.5 + np.tanh(pull) / 2:.1%}."
        if abs(pull) < 1e-9:
            return "At the marked pixel the pulls cancel, so it stays as it is."
        return f"The marked pixel is pulled towards {'ink' if pull > 0 else 'paper'}."

    def _draw_energy(self, scene: Scene) -> None:
        low, high = min(self.energies), max(self.energies)
        margin, rises = 5 + 0.1 * (high - low), np.array(self.energies) - low
        y = (-margin, high - low + margin)
        pane = scene.pane("The last sweeps", (0, _SWEEPS_SHOWN), y, axes=("", "E above its lowest"), aspect=1)
        pane.line(np.arange(len(rises)), rises, "blue", term="energy")
        pane.dots([len(rises) - 1, rises[-1]], "blue", term="energy")


def _draw_pulls(scene: Scene, neighbours: float, own: float) -> None:
    reach = max(2, abs(neighbours), abs(own)) * 1.5
    pane = scene.pane("Who pulls", (0, 2), (-reach, reach), aspect=0.9)
    pane.line([0, 2], [0, 0], "muted", width=1)
    pane.text(1, reach, "↑ ink", "muted", shift=(0, 10))
    pane.text(1, -reach, "↓ paper", "muted", shift=(0, -10))
    pulls = (neighbours, "neighbours", "blue", "coupling"), (own, "noisy pixel", "green", "fidelity")
    for at, (pull, name, colour, term) in enumerate(pulls):
        pane.box((at + 0.25, at + 0.75), (0, pull), colour, fill=0.8, term=term, name=name)
        pane.text(at + 0.5, 0, f"{abs(pull):.1f}", colour, shift=(0, 12 if pull > 0 else -12), term=term)


MECHANISMS = {"cleaning": Cleaning}
