"""Fine-tuned networks by hand: an autoencoder's plane of codes, a classifier's votes, and its mix-ups."""

from functools import partial
from typing import Any

import numpy as np

from lrbm.engine.finetuning.network import NeuralNetwork
from lrbm.engine.finetuning.prediction import class_probabilities, decode, encode
from lrbm.engine.finetuning.propagation import Forward
from lrbm.engine.jobs import Job, part
from lrbm.engine.kernels import host_backend

from ..experiment import choice
from ..experiments.finetuning import finetuned
from ..mechanism import Mechanism, switch
from ..panes import Stroke
from ..scenes import Scene
from .digit_models import digit_labels, grey_digits, model_values, once
from .digit_pad import DigitPad, last_pixel
from .window_marks import Cell, cell_box, sheet

_CODES = 120
_CLASS_COLOURS = "blue", "orange", "green", "pink", "red", "text", "sky", "blue", "muted", "green"
_LABELS = {
    "100": {"labels": 100, "tuning_updates": 400, "tuning_rate": 0.005},
    "50,000": {"labels": 50_000, "tuning_updates": 2000, "tuning_rate": 0.01},
}
_STARTS = {"pretrained": "blue", "random": "orange"}
_TESTED, _AT_A_TIME = 10_000, 500
_CLASSIFY = {"preset": "stack", "tool": "classify"}


def _network(task: str, **settings: Any) -> Job[NeuralNetwork]:
    """What the experiments `classifier` and `autoencoder` make with those settings."""

    def tuning() -> Job[NeuralNetwork]:
        return (yield from finetuned(model_values(**settings), 0, task)).network

    return once((task, *settings.items()), tuning)


def _autoencoder() -> Job[NeuralNetwork]:
    stack = {"model": "rbm", "hidden": 64, "above": "32", "updates": 1000}
    return _network("autoencode", **stack, start="pretrained", tuning_updates=2000, tuning_rate=0.02)


def _classifier(labels: str, start: str) -> Job[NeuralNetwork]:
    return _network("classify", model="lrbm", radius=3, above="8r3,64", updates=2000, start=start, **_LABELS[labels])


class Codes(Mechanism):
    """Any two numbers decode to an image, whether or not a real digit has that code."""

    title = "The plane of codes"
    hint = "Each dot is the code of an unseen digit. Drag anywhere in the plane, and the decoder draws what is there."
    settings = {"classes": switch("Show each dot's class", False)}
    controls = ("classes",)
    explore = {"preset": "stack", "tool": "autoencode"}

    def start(self) -> Job[None]:
        self.network, self.digits = (yield from _autoencoder()), grey_digits(slice(_CODES))
        self.codes, self.labels = encode(self.network, self.digits), digit_labels()[:_CODES]
        low, high = self.codes.min(axis=0), self.codes.max(axis=0)
        self.ranges = np.column_stack([low - (high - low) / 16, high + (high - low) / 16])
        self.code = self.codes[0]

    def drag(self, stroke: Stroke) -> None:
        self.code = stroke.points[-1]

    def draw(self, scene: Scene) -> None:
        scene.formula(r"\term{v}{v} \to 64 \to 32 \to \term{code}{(z_1, z_2)} \to 32 \to 64 \to \term{decoded}{\hat v}")
        across, up = self.ranges.tolist()
        pane = scene.pane("Codes", across, up, aspect=1.5)
        pane.box(across, up, "line", width=1)
        if self.values["classes"]:
            for (x, y), label in zip(self.codes, self.labels.tolist(), strict=True):
                pane.text(x, y, f"{label}", _CLASS_COLOURS[label])
        else:
            pane.dots(self.codes, radius=3, opacity=0.6, term="v")
        pane.dots(self.code, "orange", radius=8, opacity=0.85, term="code")
        pane.surface("Choose a code", self.drag, step=tuple(np.diff(self.ranges).ravel() / 24))
        scene.picture("Decoded", decode(self.network, self.code[None])[0], term="decoded")
        for name, value in zip(("z₁", "z₂"), self.code, strict=True):
            scene.number(name, f"{value:z.1f}".replace("-", "−"), term="code")
        nearest = np.linalg.norm(self.codes - self.code, axis=1).argmin()
        scene.number("Class of the nearest dot", f"{self.labels[nearest]}", term="v")
        scene.say(f"All {self.digits[0].size} pixels are drawn from these two numbers.")


class Votes(DigitPad):
    """Two networks of one shape, with the same labels, vote on what the student draws."""

    title = "Draw a digit"
    hint = "Both networks had the same labels, one after pretraining. Clear, draw a digit, and try to fool them."
    settings = {"labels": choice("Labels", *_LABELS), "features": choice("Layer 1 of", *_STARTS)}
    controls = ("features",)
    explore = _CLASSIFY

    def start(self) -> Job[None]:
        self.networks = {}
        for at, start in enumerate(_STARTS):
            self.networks[start] = yield from part(_classifier(self.values["labels"], start), at / 2, (at + 1) / 2)
        self.load_digit()

    def draw(self, scene: Scene) -> None:
        backend, shown = host_backend(), self.values["features"]
        scene.formula(
            r"\term{v}{v} \to \term{features}{h^1} \to h^2 \to h^3 \to \term{votes}{p(\text{class})}"
            r" = \operatorname{softmax}(U h^3)"
        )
        self.draw_pad(scene)
        features = Forward(backend, self.networks[shown].links[0], 1)(backend.pack(self.batch))
        sheet(scene, f"Layer 1, {shown}", backend.unpack(features, 1)[0], 2, term="features")
        pane, answers = scene.pane("Votes", (0, 10), (-0.14, 1), aspect=1.2), []
        for side, (start, colour) in enumerate(_STARTS.items()):
            (votes,) = class_probabilities(self.networks[start], self.image[None])
            name = f"{start}, {'right' if side else 'left'} bar"
            for digit, vote in enumerate(votes):
                x = digit + 0.1 + 0.4 * side
                pane.box((x, x + 0.38), (0, vote), colour, fill=0.2 if side else 1, width=1, term="votes", name=name)
            answers.append(votes.argmax())
            scene.number(f"{start.title()} start", f"{answers[-1]}, with {votes.max():.0%}", term="votes")
        for digit in range(10):
            pane.text(digit + 0.5, -0.08, f"{digit}")
        agreement = f"both read {answers[0]}" if answers[0] == answers[1] else "they disagree"
        scene.say(f"After {self.values['labels']} labels each, {agreement}.")


def _answers() -> Job[np.ndarray]:
    network, answers = (yield from part(_classifier("50,000", "pretrained"), 0, 0.9)), []
    for first in range(0, _TESTED, _AT_A_TIME):
        answers.append(class_probabilities(network, grey_digits(slice(first, first + _AT_A_TIME))).argmax(axis=1))
        yield 0.9 + 0.1 * first / _TESTED
    return np.concatenate(answers)


class MixUps(Mechanism):
    """A confusion matrix that is uncovered cell by cell, with the images behind each count."""

    title = "Uncover the mix-ups"
    hint = "Which digit does the network take for which? Guess a cell, and click it to see the images behind it."
    explore = _CLASSIFY

    def start(self) -> Job[None]:
        self.answers, self.labels = (yield from once("answers", _answers)), digit_labels()
        self.counts = np.zeros((10, 10), int)
        np.add.at(self.counts, (self.labels, self.answers), 1)
        self.mistakes = self.counts - np.diag(self.counts.diagonal())
        self.is_open = np.zeros((10, 10), bool)
        self.open((2, 3))

    def open(self, cell: Cell) -> None:
        self.cell, self.is_open[cell] = cell, True

    def click(self, stroke: Stroke) -> None:
        row, column = last_pixel(stroke._replace(points=stroke.points.clip(0)))
        self.open((row, column))

    def draw(self, scene: Scene) -> None:
        (true, answer), found = self.cell, self.mistakes * self.is_open
        scene.formula(
            r"\term{count}{C_{ij}} = \text{how often }\term{true}{\text{digit } i}"
            r"\text{ is }\term{answer}{\text{read as } j}"
        )
        pane = scene.pane("Row: true digit. Column: answer", (-1, 10), (10, -1), aspect=1.5)
        pane.image(0.6 * found / self.mistakes.max() + 0.12 * ~self.is_open, (0, 10), (0, 10), term="count")
        for digit in range(10):
            pane.text(-0.5, digit + 0.5, f"{digit}", "blue", term="true")
            pane.text(digit + 0.5, -0.5, f"{digit}", "green", term="answer")
        for row, column in np.argwhere(self.is_open).tolist():
            pane.text(column + 0.5, row + 0.5, "✓" if row == column else f"{found[row, column]}")
        pane.box(*cell_box(self.cell), width=3)
        pane.surface("Uncover a cell", self.click, step=(1, 1), drags=False)
        which = np.flatnonzero((self.labels == true) & (self.answers == answer))[:16]
        sheet(scene, f"{true} read as {answer}", grey_digits(which), 4, term="count")
        scene.button("Uncover all", partial(self.is_open.fill, True), enabled=not self.is_open.all())
        scene.number("In this cell", f"{self.counts[self.cell]:,}", term="count")
        scene.number("Mix-ups uncovered", f"{self.is_open.sum() - self.is_open.trace()} of 90")
        scene.number("Mistakes found", f"{found.sum()} of {self.mistakes.sum()}")
        total = self.counts[true].sum()
        scene.say(f"The digit {true} is read as {answer} in {self.counts[self.cell]:,} of its {total:,} test images.")


MECHANISMS = {"codes": Codes, "votes": Votes, "mix-ups": MixUps}
