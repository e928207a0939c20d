"""Two ways to judge a model of digits, on an image that the student chooses: by its copy, and by its probability."""

import numpy as np

from lrbm.engine.jobs import Job, part
from lrbm.engine.kernels import host_backend
from lrbm.engine.measures.exact import exact_log_z
from lrbm.engine.sampling.binarising import BINARISATIONS, binarised
from lrbm.engine.training.state import RunState

from ..experiment import choice
from ..experiments.convolution import COPYING_WEIGHT
from ..experiments.enumeration import SmallRbm
from ..figures import signed
from ..mechanism import Mechanism
from ..panes import Stroke
from ..scenes import Scene
from .digit_models import A_THREE, digits, grey_digits, once, trained
from .digit_pad import DigitPad, last_pixel

EVALUATE = {"preset": "table1-rbm", "tool": "evaluate"}
_CLOUD = 100  # real digits, to compare with
_COSTLIEST = 4  # nats: a pixel that costs more is drawn no darker


def summable_model() -> Job[RunState]:
    """A dense model of digits with so few hidden units that Z is an exact sum."""
    return trained(model="rbm", hidden=14, updates=2000)


def _with_log_z() -> Job[tuple[SmallRbm, float]]:
    layer = (yield from part(summable_model(), 0, 0.9)).layers[0]
    return SmallRbm.of(layer), (yield from part(exact_log_z(host_backend(), layer), 0.9, 1))


def _copier(pixels: int) -> tuple[SmallRbm, float]:
    """Each pixel has a hidden unit to itself, so Z is a power of the Z of one such pair."""
    pair, whole = (
        SmallRbm(COPYING_WEIGHT * np.eye(count), *np.full((2, count), -COPYING_WEIGHT / 2)) for count in (1, pixels)
    )
    return whole, pixels * pair.log_z


class Reconstruction(DigitPad):
    """The reconstruction error beside the exact log p(v), for a trained model and for one that only copies."""

    title = "Two judges"
    hint = "Damage the digit, and watch both judges. Do they still agree on a model whose units each copy one pixel?"
    settings = {"model": choice("Model", "trained", "copier")}
    controls = ("model",)
    explore = EVALUATE

    def start(self) -> Job[None]:
        self.load_digit()
        self.models = {"trained": (yield from once("log Z", _with_log_z)), "copier": _copier(self.image.size)}
        self.cloud = self.judged("trained", digits(slice(_CLOUD)))[1]

    def judged(self, model: str, images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The images' reconstructions, and a row for each: its squared error and its log p(v)."""
        (rbm, log_z), v = self.models[model], images.reshape(len(images), -1)
        copies = rbm.visible_given(rbm.hidden_given(v))
        verdicts = np.column_stack([np.square(copies - v).sum(axis=1), -rbm.free_energy(v) - log_z])
        return copies.reshape(images.shape), verdicts

    def draw(self, scene: Scene) -> None:
        (copy,), ((error, log_p),) = self.judged(self.values["model"], self.image[None])
        scene.formula(
            r"\term{error}{\text{error}} = \lVert \term{v}{v} - \term{copy}{\hat v} \rVert^2"
            r" \qquad \term{p}{\log p(v)} = -F(v) - \log Z"
        )
        self.draw_pad(scene)
        scene.picture("Up and down again", copy, term="copy")
        right, bottom = max(40, 1.15 * error), min(-200, 1.15 * log_p)
        pane = scene.pane("Top left is best", (-0.05 * right, right), (bottom, 0), axes=("error", "log p(v)"), aspect=1)
        pane.dots(self.cloud, radius=2.5, opacity=0.5, name="real digits, in the trained model")
        pane.dots([error, log_p], "orange", radius=7, term="error p", name="your image")
        scene.number("Reconstruction error", f"{error:.2f}", term="error")
        scene.number("log p(v), nats", signed(log_p), term="p")
        if self.values["model"] == "copier":
            scene.say("Every image is copied, and every image is equally improbable.")
        else:
            share = (self.cloud[:, 1] < log_p).mean()
            scene.say(f"The model finds this image likelier than {share:.0%} of real digits.")


class PixelCosts(Mechanism):
    """One grey digit as the model gets it, and how much each of its pixels surprises the model."""

    title = "What each pixel costs"
    hint = "Click a pixel of what the model gets, and see what flipping it costs. Then read the same digit another way."
    settings = {"pixels": choice("Pixels", "thresholded", "sampled", "grey")}
    controls = ("pixels",)
    explore = EVALUATE

    def start(self) -> Job[None]:
        self.rbm, self.log_z = yield from once("log Z", _with_log_z)
        self.read(A_THREE)

    def changed(self, control: str) -> None:
        self.read(self.digit)

    def read(self, digit: int) -> None:
        way = next(way for way, name in BINARISATIONS.items() if name == self.values["pixels"])
        self.digit, self.grey = digit % _CLOUD, grey_digits([digit % _CLOUD])[0]
        self.image = binarised(self.grey, way, self.rng)

    def flip(self, stroke: Stroke) -> None:
        self.image[last_pixel(stroke)] = self.image[last_pixel(stroke)] < 0.5

    @property
    def costs(self) -> np.ndarray:
        """−log p(vᵢ | all other pixels). A grey pixel pays for on and for off, each by its share."""
        v, each = self.image.ravel(), np.eye(self.image.size, dtype=bool)
        log_odds = self.rbm.free_energy(np.where(each, 0, v)) - self.rbm.free_energy(np.where(each, 1, v))
        return (np.logaddexp(0, log_odds) - v * log_odds).reshape(self.image.shape)

    def draw(self, scene: Scene) -> None:
        costs, log_p = self.costs, -self.rbm.free_energy(self.image.reshape(1, -1))[0] - self.log_z
        scene.formula(r"\term{cost}{\text{cost of pixel } i} = -\log p(\term{v}{v_i} \mid \text{all other pixels})")
        scene.picture("The grey digit", self.grey)
        pane = scene.picture("What the model gets", self.image, term="v")
        pane.surface("Flip a pixel", self.flip, step=(1, 1), drags=False)
        scene.picture("Cost of each pixel", costs, limit=_COSTLIEST, term="cost")
        scene.button("Next digit", lambda: self.read(self.digit + 1))
        scene.number("log p(v), nats", signed(log_p))
        scene.number("The costliest pixel, nats", f"{costs.max():.1f}", term="cost")
        scene.say(f"Pixels that cost more than one nat: {(costs > 1).sum()} of {costs.size}.")


MECHANISMS = {"reconstruction": Reconstruction, "pixel-costs": PixelCosts}
