"""Mean field in a trained model: how it settles on a painted image, and how near it comes to Gibbs sampling."""

from dataclasses import replace

import numpy as np

from lrbm.engine.jobs import Job, complete
from lrbm.engine.kernels import host_backend
from lrbm.engine.measures.settling import SETTLED, mean_field_trace
from lrbm.engine.model.cropping import inhibited, mean_inputs
from lrbm.engine.model.layer import Side
from lrbm.engine.sampling.inference import Inference, finish, hidden_stages, infer_hidden
from lrbm.engine.sampling.randomness import key

from ..experiment import whole
from ..mechanism import slider
from ..scenes import Scene
from .digit_models import pretrained
from .digit_pad import DigitPad
from .window_marks import place_on_sheet, sheet

ITERATIONS = 24
_FOLLOWED = ("orange", "blue", "green", "pink")  # a unit of each map
_CHAINS = 16
_SWEEPS_A_TICK = 10
_GIBBS = Inference(gibbs=True)
_PATIENT = Inference(damping=0.6, iterations=40)


class Settling(DigitPad):
    """The paper's model, one iteration at a time."""

    title = "A thousand units settle"
    hint = "Drag the knob through the iterations, and change α. The curves follow the unit of each map that moves most."
    settings = {
        "damping": slider("Damping α", 0.2, 0, 0.95, 0.05),
        "inhibition": slider("Inhibition g", 0, 0, 2, 0.1),
        "iteration": whole("Iteration shown", 0, 0, ITERATIONS),
    }
    controls = ("damping", "inhibition")
    explore = {"preset": "lsrbm"}
    source = "mnist", 2

    def start(self) -> Job[None]:
        self.trained = (yield from pretrained("lsrbm")).layers[0]
        self.load_digit()
        self._inhibit()
        self.look()

    def _inhibit(self) -> None:
        self.layer = replace(self.trained, hidden=inhibited(self.trained.hidden, self.values["inhibition"]))

    def changed(self, control: str) -> None:
        if control == "inhibition":
            self._inhibit()
        self.values["iteration"] = ITERATIONS
        self.look()

    def look(self) -> None:
        self.trace = complete(mean_field_trace(self.layer, self.image[None], self.values["damping"], ITERATIONS))

    def scrub(self, x: float, y: float) -> None:
        self.values["iteration"] = round(x)

    def draw(self, scene: Scene) -> None:
        at, iterates = self.values["iteration"], self.trace.iterates
        scene.formula(
            r"\term{h}{h} \leftarrow \term{damping}{\alpha}\, h + (1 - \term{damping}{\alpha})\,"
            r" \sigma(W^\top \term{v}{v} + b + \term{inhibition}{L} h)"
        )
        self.draw_pad(scene, clears=False)
        maps = sheet(scene, "The four maps h", iterates[at], 2, term="h inhibition")
        pane = scene.pane("Four of the units", (0, ITERATIONS), (-0.18, 1), axes=("iteration", "h"), aspect=1)
        pane.segments([[0.0, 0.0], [at, -0.18]], [[ITERATIONS, 0], [at, 1]])
        for map_, colour in enumerate(_FOLLOWED):
            # The first move is in proportion to 1 − α, so every α picks the same units.
            moves = np.abs(iterates[1, map_] - iterates[0, map_])
            row, column = np.unravel_index(moves.argmax(), moves.shape)
            h = iterates[: at + 1, map_, row, column]
            pane.line(range(at + 1), h, colour, term="h")
            pane.dots([at, h[-1]], colour, term="h")
            y, x = place_on_sheet(map_, 2, (np.array([row, column]) + 0.5) / len(moves))
            maps.box((x - 0.05, x + 0.05), (y - 0.05, y + 0.05), colour)
        pane.handle("Iteration", at, -0.12, self.scrub, step=(1, 0), reading=f"iteration {at}")
        residual = self.trace.residuals[at]
        scene.number("Iteration", f"{at}")
        scene.number("Mean of h", f"{iterates[at].mean():.4f}", term="h")
        scene.number("Residual", f"{residual:.3f}")
        if residual <= SETTLED:
            scene.say(f"It has settled, and needed {self.trace.unsettled} iterations.")
        else:
            scene.say(f"Mean field {self.trace.verdict}." if at == ITERATIONS else "It has not settled yet.")


class AgainstGibbs(DigitPad):
    """Each unit's probability by mean field, against its mean over chains that update one unit at a time."""

    title = "Mean field against Gibbs"
    hint = "Each dot is a unit of a small trained model. Sample, then strengthen its laterals until mean field errs."
    settings = {"strength": slider("Laterals, times", 1, 0, 5, 0.25)}
    controls = ("strength",)
    explore = {"preset": "lsrbm", "tool": "evaluate"}

    def start(self) -> Job[None]:
        self.trained = (yield from pretrained("classroom")).layers[0]
        self.load_digit()
        self._restart()

    def _restart(self) -> None:
        backend, side, strength = host_backend(), self.trained.hidden, self.values["strength"]
        self.layer = replace(self.trained, hidden=scaled_laterals(side, strength))
        self.mean_field = backend.unpack(infer_hidden(backend, self.layer, self.batch, _PATIENT).probability, 1)[0]
        self.images = self.batch.repeat(_CHAINS, axis=0)
        self.chains = infer_hidden(backend, self.layer, self.images, _GIBBS, key(0))
        self.sweeps, self.total = 0, np.zeros_like(self.mean_field, np.float64)

    def look(self) -> None:
        self._restart()
        self.sample()

    def sample(self) -> None:
        backend, chains = host_backend(), self.chains
        images = backend.pack(self.images)
        for _ in range(_SWEEPS_A_TICK):
            self.sweeps += 1
            finish(hidden_stages(backend, self.layer, images, chains, _GIBBS, key(1, self.sweeps), chains.state))
            self.total += backend.unpack(chains.probability, _CHAINS).mean(axis=0)

    def draw(self, scene: Scene) -> None:
        scene.formula(
            r"\term{q}{q_j} = \sigma(x_j + \term{strength}{L_j}\, q) \quad \text{against} \quad"
            r" \term{p}{p(h_j = 1 \mid \term{v}{v})}"
        )
        self.draw_pad(scene, clears=False)
        sheet(scene, "By mean field", self.mean_field, 2, term="q strength")
        pane = scene.pane("Every unit", axes=("mean field", "Gibbs"))
        pane.line([0, 1], [0, 1], "muted", width=1)
        gibbs = self.total / max(self.sweeps, 1)
        pane.dots(np.column_stack([self.mean_field.ravel(), gibbs.ravel()]), radius=2.5, opacity=0.7, term="p q")
        scene.player("Sample", self.sample)
        gaps = np.abs(gibbs - self.mean_field)
        scene.number("Sweeps", f"{self.sweeps:,}", term="p")
        scene.number("Mean gap", f"{gaps.mean():.3f}" if self.sweeps else "?")
        scene.number("Largest gap", f"{gaps.max():.3f}" if self.sweeps else "?")
        off = f"Units on which the two differ by more than 0.1: {(gaps > 0.1).sum()} of {gaps.size}."
        scene.say(off if self.sweeps else "Mean field has answered. The Gibbs chains have counted nothing yet.")


def scaled_laterals(side: Side, strength: float) -> Side:
    """The side with its laterals multiplied, and with biases that keep each unit's mean input as it was."""
    assert side.neighbours
    usual = mean_inputs(side.neighbours, side.laterals, side, side)[1]
    return replace(side, laterals=strength * side.laterals, bias=side.bias + (1 - strength) * usual)


MECHANISMS = {"settling": Settling, "against-gibbs": AgainstGibbs}
