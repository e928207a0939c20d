"""Annealed importance sampling as a bridge, whose temperatures the student lays."""

import itertools

import numpy as np

from lrbm.engine.jobs import Job, part
from lrbm.engine.kernels import host_backend
from lrbm.engine.measures.annealing import Path, Walkers, log_mean_weight
from lrbm.engine.measures.exact import exact_log_z

from ..experiments.models import unseen_images
from ..figures import signed
from ..mechanism import Mechanism
from ..panes import Pane, Stroke
from ..scenes import Scene
from .digit_models import once
from .judging import EVALUATE, summable_model

_SPANS = 10
_BETAS = np.linspace(0, 1, _SPANS + 1)
_CHAINS = 16
_BOTTOM, _TOP, _ASPECT = -9, 7, 2.6


def _path_and_exact_log_z() -> Job[tuple[Path, np.ndarray]]:
    state, backend = (yield from part(summable_model(), 0, 0.6)), host_backend()
    path = Path(backend, state.layers[0], unseen_images(state, 256, 0))
    tempered, exact = path.layer.converted(backend.upload), []
    for beta in _BETAS.tolist():
        path.write(beta, tempered)
        exact.append((yield from part(exact_log_z(backend, tempered), 0.6 + 0.4 * beta, 0.6 + 0.4 * beta)))
    return path, np.array(exact)


class Bridge(Mechanism):
    """Chains cross from independent pixels to the model, and at each temperature are checked against the true Z."""

    title = "A bridge of temperatures"
    hint = "Click between the two banks to add a temperature, or to take one away. Each time, 16 new chains cross."
    explore = EVALUATE

    def start(self) -> Job[None]:
        self.path, self.exact = yield from once("bridge", _path_and_exact_log_z)
        self.is_laid, self.lays = np.isin(_BETAS, (0, 1)), True
        self.crossings = 0
        self.cross()
        self.errors: list[float] = []  # one for each crossing of this bridge; the first only supplies the pictures

    def cross(self) -> None:
        """Fills `log_z` with each chain's own estimate at each temperature, and `images` with the first chain."""
        self.crossings += 1
        walkers = Walkers(self.path, _CHAINS, self.crossings)
        walkers.stay(0)
        seen = [(walkers.log_weights.copy(), walkers.visible.state[0, :, :, 0].copy())]
        for old, new in itertools.pairwise(_BETAS[self.is_laid].tolist()):
            walkers.move(old, new)
            seen.append((walkers.log_weights.copy(), walkers.visible.state[0, :, :, 0].copy()))
        log_weights, self.images = (np.array(each) for each in zip(*seen, strict=True))
        self.log_z = log_weights + self.path.base_log_z
        self.estimates = np.array([log_mean_weight(each).log_z for each in self.log_z])

    def send(self) -> None:
        self.cross()
        self.errors.append(self.estimates[-1] - self.exact[-1])

    def lay(self, stroke: Stroke) -> None:
        places = np.rint(stroke.points[:, 0] * _SPANS).astype(int).clip(1, _SPANS - 1)
        if stroke.begins:
            self.lays = not self.is_laid[places[0]]
        if (self.is_laid[places] != self.lays).any():
            self.is_laid[places], self.errors = self.lays, []
            self.send()

    def draw(self, scene: Scene) -> None:
        betas, errors = _BETAS[self.is_laid], np.array(self.errors)
        scene.formula(
            r"\term{estimate}{Z} \approx Z_0 \cdot \operatorname{mean} \term{chains}{\textstyle\prod_k"
            r" p^*_{\term{beta}{\beta_k}}(v) \,/\, p^*_{\term{beta}{\beta_{k-1}}}(v)}"
        )
        axes = "β: from independent pixels to the model", "log Z − exact"
        pane = scene.pane("", (-0.05, 1.05), (_BOTTOM, _TOP), axes=axes, aspect=_ASPECT)
        below_images = _TOP - 0.09 / 1.1 * _ASPECT * (_TOP - _BOTTOM)
        for beta, image in zip(betas, self.images, strict=True):
            pane.image(image, (beta - 0.045, beta + 0.045), (below_images, _TOP), term="beta")
        feet, heads = (np.column_stack([betas, np.full_like(betas, y)]) for y in (_BOTTOM, below_images))
        pane.segments(feet, heads, "muted", width=1, term="beta")
        pane.line([0, 1], [0, 0], dashed=True, name="exact")
        self._draw_chains(pane, len(betas) if self.errors else 1)
        pane.surface("Add or remove a temperature", self.lay, step=(1 / _SPANS, _TOP - _BOTTOM))
        scene.player("Keep sending chains", self.send, seconds=0.4)
        scene.number("Steps", f"{len(betas) - 1}", term="beta")
        scene.number("Estimate of log Z", signed(self.estimates[-1], 2) if self.errors else "?", term="estimate")
        scene.number("Exact", signed(self.exact[-1], 2))
        if self.errors:
            scene.say(f"Crossings of this bridge: {(errors < 0).sum()} too low, {(errors >= 0).sum()} too high.")
        else:
            scene.say("The chains wait on the left, where Z is known.")

    def _draw_chains(self, pane: Pane, reached: int) -> None:
        betas, exact = _BETAS[self.is_laid][:reached], self.exact[self.is_laid][:reached]
        for chain in self.log_z[:reached].T:
            pane.line(betas, chain - exact, "sky", width=1, term="chains", name="one chain")
        errors = self.estimates[:reached] - exact
        pane.line(betas, errors, "orange", width=3.5, term="estimate", name="their estimate")
        pane.dots([betas[-1], errors[-1]], "orange", radius=6, term="estimate")


MECHANISMS = {"bridge": Bridge}
