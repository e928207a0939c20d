"""Mean field on two rival units: why damping settles, and where it settles."""

import numpy as np

from lrbm.engine.kernels import host_backend
from lrbm.engine.measures.settling import SETTLED
from lrbm.engine.model.energy import energy
from lrbm.engine.model.layer import Layer

from ..experiment import number
from ..experiments.enumeration import names
from ..experiments.mean_field import rival_layer, rival_states
from ..figures import signed
from ..mechanism import Mechanism, slider
from ..scenes import Scene

ITERATIONS = 30
_MOST_DAMPING = 0.95
_CURVE = np.linspace(0, 1, 48)
_CELLS = 32  # of the landscape, each way
_SETTINGS = {
    "damping": slider("Damping α", 0, 0, _MOST_DAMPING, 0.01),
    "coupling": slider("Lateral weight L", -12, -16, 0, 0.5),
    "input": number("Input of each unit", 6, -20, 20),
}
_UPDATE = (
    r"\term{path}{h} \leftarrow \term{damping}{\alpha}\, h + (1 - \term{damping}{\alpha})\,"
    r" \term{coupling}{\sigma(b + L h)}"
)


def _iterated(layer: Layer, starts: np.ndarray, damping: float, iterations: int) -> np.ndarray:
    """Mean field from each of the `starts`, (count, 2): (1 + iterations, count, 2)."""
    backend, side = host_backend(), layer.hidden
    assert side.neighbours
    path = [backend.pack(starts.reshape(-1, *side.grid))]
    field = backend.pack(np.broadcast_to(side.bias, (len(starts), *side.grid)))
    for _ in range(iterations):
        path.append(backend.batch(side.grid, len(starts)))
        backend.mean_field_step(side.neighbours, side.laterals, field, path[-2], damping, path[-1])
    return np.array(path)[:, 0, 0, :, : len(starts)].swapaxes(1, 2)


class _Rivals(Mechanism):
    """It opens before the first iteration, so that there is something to predict. A drag shows all of them."""

    settings = _SETTINGS
    explore = {"preset": "lsrbm"}
    lead = 0.0  # of the second unit's input over the first's
    origin: np.ndarray
    shown = 0

    def changed(self, control: str) -> None:
        self.shown = ITERATIONS

    def step(self) -> None:
        self.shown = self.shown % ITERATIONS + 1

    @property
    def inputs(self) -> np.ndarray:
        return self.values["input"] + np.array([0, self.lead])

    @property
    def layer(self) -> Layer:
        return rival_layer(self.inputs, self.values["coupling"])

    def path(self) -> tuple[np.ndarray, float]:
        """The iterates so far, and the residual of the last."""
        damping = self.values["damping"]
        path = _iterated(self.layer, self.origin[None], damping, self.shown + 1)[:, 0]
        return path[:-1], float(np.abs(path[-1] - path[-2]).max() / (1 - damping))


class Cobweb(_Rivals):
    """Two equal rivals that start alike stay alike, so one curve holds the whole update."""

    title = "Why damping settles"
    hint = "Two equal rivals move as one. Iterate: up to the curve, across to the diagonal. Then drag the start, and α."
    controls = ("damping",)

    def start(self) -> None:
        self.origin = np.full(2, 0.8)

    def drag_start(self, x: float, y: float) -> None:
        self.origin, self.shown = np.full(2, round(x, 2)), ITERATIONS

    def drag_damping(self, x: float, y: float) -> None:
        """At h = 1 the damped curve has the height α + (1 − α)·σ(b + L)."""
        undamped = self._curve(0)[-1]
        self.values["damping"] = round(float(np.clip((y - undamped) / max(1 - undamped, 1e-6), 0, _MOST_DAMPING)), 2)
        self.shown = ITERATIONS

    def _curve(self, damping: float) -> np.ndarray:
        return _iterated(self.layer, np.column_stack([_CURVE, _CURVE]), damping, 1)[1, :, 0]

    def draw(self, scene: Scene) -> None:
        (path, residual), damping = self.path(), self.values["damping"]
        h, curve = path[:, 0], self._curve(damping)
        scene.formula(_UPDATE)
        pane = scene.pane("One iteration", axes=("h now", "h next"))
        pane.line([0, 1], [0, 1], "muted", width=1)
        pane.line(_CURVE, self._curve(0), "muted", dashed=True, term="coupling")
        pane.line(_CURVE, curve, width=3, term="damping")
        pane.line(h.repeat(2)[:-1], h.repeat(2)[1:], "orange", term="path")
        pane.dots([h[-1], h[-1]], "orange", radius=5, term="path")
        pane.text(h[0], h[0], "start", anchor="end", shift=(-14, -10))
        pane.text(1, curve[-1], "α", shift=(0, -22), term="damping")
        pane.handle("The start", h[0], h[0], self.drag_start, step=(0.05, 0), reading=f"h = {h[0]:.2f}", term="path")
        reading = f"α = {damping:.2f}"
        pane.handle("Drag α", 1, curve[-1], self.drag_damping, step=(0, 0.05), reading=reading, term="damping")
        pane = scene.pane("Over time", (0, ITERATIONS), axes=("iteration", "h"), aspect=1)
        pane.line(range(len(h)), h, "orange", term="path")
        pane.dots([len(h) - 1, h[-1]], "orange", radius=5, term="path")
        scene.button("Iterate once", self.step)
        scene.number("Iterations", f"{self.shown}")
        scene.number("h", f"{h[-1]:.3f}", term="path")
        scene.number("Residual", f"{residual:.3f}")
        scene.say(self._verdict(h, residual))

    def _verdict(self, h: np.ndarray, residual: float) -> str:
        if residual <= SETTLED:
            return "It has settled where the curve meets the diagonal."
        if self.shown < ITERATIONS:
            return f"Both units are at {h[-1]:.2f}."
        swings = (h[-1] - h[-2]) * (h[-2] - h[-3]) < 0
        return "The curve is too steep: each step overshoots." if swings else "It is still creeping."


class RivalPlane(_Rivals):
    """Mean field runs downhill on its free energy, and ends in one valley however many there are."""

    title = "Two coins for two rivals"
    hint = (
        "Each point is a pair of coins, and mean field runs into a shaded valley. Drag the start across the diagonal."
    )
    controls = ("coupling", "damping")
    lead = 0.01

    def start(self) -> None:
        self.origin = np.full(2, 0.9)

    def drag_start(self, x: float, y: float) -> None:
        self.origin, self.shown = np.round([x, y], 2), ITERATIONS

    def landscape(self) -> np.ndarray:
        """E(q) − H(q), with q₁ from left to right and q₂ from the bottom up."""
        layer, middles = self.layer, (np.arange(_CELLS) + 0.5) / _CELLS
        q = np.stack(np.meshgrid(middles, middles[::-1]), axis=-1).reshape(-1, *layer.hidden.grid)
        energies = energy(host_backend(), layer, np.zeros((len(q), 1, 1, 1)), q)
        return (energies - layer.hidden.kind.entropy(q)).reshape(_CELLS, _CELLS)

    def draw(self, scene: Scene) -> None:
        (path, residual), heights = self.path(), self.landscape()
        series = rival_states(self.inputs, self.values["coupling"], path[-1])
        scene.formula(r"\term{q}{q(h_1, h_2)} = \term{path}{q(h_1)\, q(h_2)} \approx \term{p}{p(h_1, h_2)}")
        pane = scene.pane("Mean field's way", axes=("q(h₁ = 1)", "q(h₂ = 1)"))
        pane.image(0.55 * (1 - (heights - heights.min()) / np.ptp(heights)) ** 2, smooth=True)
        pane.line(path[:, 0], path[:, 1], "orange", width=2.5, term="path")
        pane.dots(path, "orange", radius=[2.5] * self.shown + [7], term="path")
        x, y = self.origin
        reading = f"h₁ = {x:.2f}, h₂ = {y:.2f}"
        pane.handle("The start", x, y, self.drag_start, step=(0.05, 0.05), reading=reading, term="path")
        pane = scene.pane("The four states", (0, 4), (-0.15, 1.1), aspect=1.1)
        for at, (name, p, q) in enumerate(zip(names(2), *series.values(), strict=True)):
            pane.box((at + 0.1, at + 0.48), (0, p), "blue", fill=0.15, term="p", name="exact, left")
            pane.box((at + 0.52, at + 0.9), (0, q), "orange", fill=0.9, term="q", name="mean field, right")
            pane.text(at + 0.5, -0.08, name)
        scene.button("Iterate once", self.step)
        scene.number("Exact p(h₁ = 1)", f"{series['exact'][2:].sum():.0%}", term="p")
        scene.number("Mean field's", f"{path[-1, 0]:.0%}", term="path")
        scene.number("Residual", signed(residual, 3))
        state = "has settled" if residual <= SETTLED else "has not settled"
        scene.say(f"After {self.shown} of {ITERATIONS} iterations, mean field {state}.")


MECHANISMS = {"cobweb": Cobweb, "rival-plane": RivalPlane}
