"""A real digit and a local model's fantasy, both seen only through a keyhole."""

import numpy as np

from lrbm.engine.io.data import built_in
from lrbm.engine.jobs import Job, part
from lrbm.engine.kernels import host_backend
from lrbm.engine.sampling.binarising import thresholded
from lrbm.engine.sampling.fantasies import fantasies
from lrbm.engine.sampling.inference import Inference

from ..experiments.fantasies import PATCH, REAL_IMAGES, patch_codes, real_patches
from ..mechanism import Mechanism, switch
from ..panes import Stroke
from ..scenes import Scene
from .digit_models import A_THREE, SMALL_DIGITS, digits, once, trained
from .window_marks import Cell

_PAIRS = 16
_COVER = 0.3  # its grey
_NAMES = "Left", "Right"


def _fantasies() -> Job[np.ndarray]:
    recipe = {"schedule": "cubic", "learning_rate": 1, "lateral_rate": 0.3, "updates": 4000}
    state = yield from part(trained(model="lrbm", radius=2, **recipe), 0, 0.9)
    images = yield from part(fantasies(host_backend(), state.layers, Inference(), _PAIRS, 0), 0.9, 1)
    return thresholded(images).astype(np.float32)


class Keyhole(Mechanism):
    """No single patch gives a fantasy away."""

    title = "Through a keyhole"
    hint = "One is a real digit, and one a fantasy. Drag the keyhole: can any one patch tell you which is which?"
    settings = {"lifted": switch("Lift the covers", False)}
    controls = ("lifted",)
    explore = {"preset": "classroom", "model": "lrbm", "radius": 2}

    def start(self) -> Job[None]:
        self.fantasies, self.counts = (yield from once("keyhole", _fantasies)), real_patches(built_in(SMALL_DIGITS))
        self.deal(0)

    def deal(self, pair: int) -> None:
        self.pair, self.real = pair % _PAIRS, int(self.rng.integers(2))
        self.images = [self.fantasies[self.pair]]
        self.images.insert(self.real, digits([A_THREE + self.pair])[0])
        self.corner: Cell = 3, 6
        self.values["lifted"] &= pair == 0  # a new pair is a new riddle

    def drag(self, stroke: Stroke) -> None:
        column, row = np.floor(stroke.points[-1] - (PATCH - 1) / 2).clip(0, len(self.images[0]) - PATCH).tolist()
        self.corner = int(row), int(column)

    def draw(self, scene: Scene) -> None:
        (row, column), is_lifted = self.corner, self.values["lifted"]
        hole = np.s_[row : row + PATCH, column : column + PATCH]
        scene.formula(
            r"\term{count}{\text{count}} = \text{uses of this }\term{patch}{\text{patch}}" r"\text{ in real digits}"
        )
        strange = []
        for at, (name, image) in enumerate(zip(_NAMES, self.images, strict=True)):
            shown = image.copy() if is_lifted else np.full_like(image, _COVER)
            shown[hole] = image[hole]
            pane = scene.picture(f"{name}: {'real' if at == self.real else 'fantasy'}" if is_lifted else name, shown)
            pane.box((column, column + PATCH), (row, row + PATCH), width=3, term="patch")
            pane.surface(f"Drag the keyhole on the {name.lower()}", self.drag, step=(1, 1))
            counts = self.counts[patch_codes(image[hole][None])]  # a blank patch has no code
            scene.number(f"Count, {name.lower()}", f"{counts[0]:,}" if len(counts) else "blank", term="count")
            strange += [name.lower()] * int((counts == 0).sum())
        scene.button("Next pair", lambda: self.deal(self.pair + 1))
        unknown = f"None of {REAL_IMAGES:,} real digits has the {' or the '.join(strange)} patch."
        scene.say(unknown if strange else f"Both patches occur among {REAL_IMAGES:,} real digits.")


MECHANISMS = {"keyhole": Keyhole}
