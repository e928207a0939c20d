"""Learning digs and fills: an RBM of one real-valued pixel, whose whole free energy is a curve."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lrbm.engine.kernels import host_backend
from lrbm.engine.model.energy import free_energy
from lrbm.engine.model.layer import Layer, dense_layer
from lrbm.engine.model.units import GaussianUnits
from lrbm.engine.sampling.inference import Activity, Inference, infer_hidden
from lrbm.engine.sampling.walks import GibbsWalk
from lrbm.engine.training.learning import LearningRule
from lrbm.engine.training.settings import Settings

from ..experiment import choice
from ..figures import signed
from ..mechanism import Mechanism, switch
from ..panes import Pane, Stroke
from ..scenes import Scene

_VARIANCE = 0.25
_REACH = 3  # of the picture
_GRID = np.linspace(-12, 12, 961)  # learning stops long before any probability lies beyond it
_SEEN = np.abs(_GRID) <= _REACH
_MOST_DATA = 24
_RATE, _UPDATES_A_TICK = 0.02, 3
_PLAIN_GRADIENT = Settings(model="rbm", centring=False, momentum=0, weight_decay=0)


class _Start(NamedTuple):
    data: list[float]
    weights: list[float]
    hidden_bias: list[float]
    visible_bias: float

    def layer(self) -> Layer:
        layer = dense_layer(np.array([self.weights]), np.full((1, 1, 1), self.visible_bias), np.array(self.hidden_bias))
        pixel = GaussianUnits(np.full((1, 1, 1), _VARIANCE, np.float32))
        return replace(layer, visible=replace(layer.visible, kind=pixel))


_STARTS = {
    "one-valley": _Start([-1.7, -1.5, -1.3, 1.3, 1.5, 1.7], [3, -3, 2, -2], [-3, -3, -3, -3], 1),
    "false-valley": _Start([-2.1, -1.9, -1.8, -1.7, -1.5], [15, 0.5, -0.5, 0.2], [-0.8, 0, 0, 0], -7.2),
}


def _images(values: np.ndarray) -> np.ndarray:
    return values.astype(np.float32).reshape(-1, 1, 1, 1)


class Digging(Mechanism):
    """The positive phase lowers the free energy at the data, and the negative phase raises it at the fantasies."""

    title = "Learning digs and fills"
    hint = (
        "A machine with one pixel. Click to add data, or on a point to remove it. Learn, and switch off either phase."
    )
    settings = {
        "positive": switch("Positive phase", True),
        "negative": switch("Negative phase", True),
        "fantasies": choice("Fantasies", "true", "cd", "pcd"),
        "start": choice("Start", *_STARTS),
    }
    controls = ("positive", "negative", "fantasies")
    explore = {"preset": "bars-and-stripes", "start": "new"}

    def start(self) -> None:
        start = _STARTS[self.values["start"]]
        self.backend, self.data, self.updates = host_backend(), np.array(start.data), 0
        self.layer = start.layer().converted(self.backend.upload)
        self.first_curve = self.free_energy(_GRID)
        self.changed("fantasies")

    def changed(self, control: str) -> None:
        if control == "fantasies":
            self.fantasies = self._batch() if self.values["fantasies"] == "cd" else self._true_fantasies()
            self._dream()

    def click(self, stroke: Stroke) -> None:
        x = stroke.points[-1, 0]
        nearest = np.abs(self.data - x).argmin()
        is_on_point = abs(self.data[nearest] - x) < 0.06 and len(self.data) > 1
        self.data = np.delete(self.data, nearest) if is_on_point else np.append(self.data, x)[-_MOST_DATA:]
        self.fantasies = np.resize(self.fantasies, len(self._batch()))
        self._dream()

    def free_energy(self, values: np.ndarray) -> np.ndarray:
        return free_energy(self.backend, self.layer, _images(values), Inference())

    def _batch(self) -> np.ndarray:
        """The data, as often over as gives enough fantasies."""
        return np.tile(self.data, _MOST_DATA // len(self.data))

    def _true_fantasies(self) -> np.ndarray:
        """Evenly spaced quantiles of p(v), which stand for true samples and have no noise."""
        curve, count = self.free_energy(_GRID), len(self._batch())
        weights = np.exp(curve.min() - curve)
        return np.interp((np.arange(count) + 0.5) / count, (np.cumsum(weights) - weights / 2) / weights.sum(), _GRID)

    def _dream(self) -> None:
        if self.values["fantasies"] == "true":
            self.fantasies = self._true_fantasies()
            return
        backend, start = self.backend, self._batch() if self.values["fantasies"] == "cd" else self.fantasies
        chances = backend.unpack(self._hidden(start).probability, len(start))
        hidden = (self.rng.random(chances.shape) < chances).astype(np.float32)
        walk = GibbsWalk(backend, self.layer, len(start))
        walk.place(backend.pack(_images(start)), backend.pack(hidden))
        walk.step(self.layer, int(self.rng.integers(2**32)))
        self.fantasies = backend.unpack(walk.visible.state, len(start)).ravel()

    def _hidden(self, values: np.ndarray) -> Activity:
        return infer_hidden(self.backend, self.layer, _images(values), Inference())

    def _phase(self, name: str, values: np.ndarray) -> tuple[np.ndarray, Activity]:
        """A phase that is off has only units that are off, and so adds nothing."""
        if self.values[name]:
            return self.backend.pack(_images(values)), self._hidden(values)
        return self.backend.pack(_images(0 * values)), Activity(self.backend, self.layer.hidden, len(values))

    def learn(self) -> None:
        rule = LearningRule(self.backend, self.layer, len(self.fantasies))
        for _ in range(_UPDATES_A_TICK):
            phases = self._phase("positive", self._batch()), self._phase("negative", self.fantasies)
            rule.measure(_PLAIN_GRADIENT, *phases[0], *phases[1])
            rule.apply(_PLAIN_GRADIENT, _RATE)
            self.updates += 1
            self._dream()

    def draw(self, scene: Scene) -> None:
        scene.formula(
            r"\Delta w \propto \term{positive}{\langle v h \rangle_\text{data}}"
            r" - \term{negative}{\langle v h \rangle_\text{model}}"
        )
        curve = self.free_energy(_GRID)
        floor = 2 * np.floor(curve[_SEEN].min() / 2 - 0.75)
        at_data = self.free_energy(self.data)
        top = max(floor + 14, 2 * np.ceil(at_data.max() / 2 + 0.5))  # the data stay on the curve as the valley sinks
        axes = "one real-valued pixel v", "free energy F(v)"
        pane = scene.pane("The landscape", (-_REACH, _REACH), (floor, top), axes=axes, aspect=2.4)
        pane.line(_GRID[_SEEN], self.first_curve[_SEEN], "muted", width=1.5, dashed=True, name="at the start")
        pane.line(_GRID[_SEEN], curve[_SEEN], width=2.5, name="now")
        self._draw_phase(pane, "negative", self.fantasies, +1.6, "green", "fantasies: pull up")
        self._draw_phase(pane, "positive", self.data, -1.4, "blue", "data: push down")
        pane.surface("Add or remove data", self.click, step=(0.2, top - floor), drags=False)
        has_run_away = bool(np.abs(self.fantasies).max() > 2 * _REACH)
        scene.player("Learn", self.learn, enabled=not has_run_away)
        scene.button("Step", self.learn, enabled=not has_run_away)
        log_z = np.logaddexp.reduce(-curve) + np.log(_GRID[1] - _GRID[0])
        scene.number("Updates", f"{self.updates:,}")
        scene.number("F at the data", signed(at_data.mean(), 2), term="positive")
        scene.number("log Z", signed(log_z, 2), term="negative")
        scene.number("Log-likelihood", signed(-at_data.mean() - log_z, 2))
        scene.say("The valley has run out of the picture. Press Reset." if has_run_away else self._at_work())

    def _at_work(self) -> str:
        if self.values["positive"] != self.values["negative"]:
            return "Only the data push down." if self.values["positive"] else "Only the fantasies pull up."
        if not self.values["positive"]:
            return "With both phases off, nothing moves."
        sources = {
            "true": "are spread as p(v) says",
            "cd": "are one Gibbs step from the data",
            "pcd": "keep their own chains",
        }
        return f"Both phases are at work. The fantasies {sources[self.values['fantasies']]}."

    def _draw_phase(self, pane: Pane, phase: str, values: np.ndarray, pull: float, colour: str, name: str) -> None:
        points = np.column_stack([values, self.free_energy(values)])
        points[:, 1] = points[:, 1].clip(max=pane.y[1])
        if self.values[phase]:
            pane.segments(points, points + np.array([0, pull]), colour, width=2, arrows=True, term=phase)
        pane.dots(points, colour, radius=6 if phase == "positive" else 4, term=phase, name=name)


MECHANISMS = {"digging": Digging}
