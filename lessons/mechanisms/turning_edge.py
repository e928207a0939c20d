"""Turn an edge under a learned filter, and trace the unit's tuning curve."""

import numpy as np

from lrbm.engine.jobs import Job

from ..experiments.edge_units import ANGLES, SIDE, EdgeUnits, edges
from ..experiments.enumeration import sigmoid
from ..experiments.photographs import EXPLORE
from ..mechanism import Mechanism, slider
from ..scenes import Scene

_FAVOURITES = (180, 135, 90, 45, 0, 315, 270, 225)  # each unit is the keenest for one of these directions
_STEP = int(ANGLES[1])
_MIDDLE, _ARM = SIDE / 2, 3


class TurningEdge(Mechanism):
    """The curve shows only the directions that the edge has had, as in a recording from a nerve cell."""

    title = "Turn an edge"
    hint = "Drag the knob around to turn the edge, and trace the unit's answer."
    settings = {"shift": slider("Shift, pixels", 0, -3, 3, 0.25)}
    controls = ("shift",)
    explore = EXPLORE

    def start(self) -> Job[None]:
        self.model = yield from EdgeUnits.opening()
        self.units = list(dict.fromkeys(self.model.keenest(angle) for angle in _FAVOURITES))
        self.angle = _FAVOURITES[0]
        self.tried = np.equal(ANGLES, self.angle)

    def turn(self, x: float, y: float) -> None:
        self.turn_to(np.degrees(np.arctan2(_MIDDLE - y, x - _MIDDLE)))

    def turn_to(self, degrees: float) -> None:
        """By the shorter way round, through every direction between."""
        angle = round(degrees / _STEP) * _STEP % 360
        way = (angle - self.angle + 180) % 360 - 180
        self.tried = self.tried | ((ANGLES - self.angle - min(way, 0)) % 360 <= abs(way))
        self.angle = angle

    def next_unit(self) -> None:
        self.units.append(self.units.pop(0))

    def draw(self, scene: Scene) -> None:
        unit, patches, now = self.units[0], edges(ANGLES, self.values["shift"]), self.angle // _STEP
        answers = sigmoid(self.model.inputs(patches))
        tuning, weights = answers[:, unit], self.model.filters([unit])[0]
        scene.formula(r"\term{p}{p(h_j = 1 \mid v)} = \text{sigmoid}(c_j + \term{w}{w_j} \cdot \term{v}{v} / \sigma^2)")
        pane = scene.picture("Edge", patches[now], photograph=True, term="v")
        radians = np.radians(self.angle)
        x, y = _MIDDLE + _ARM * np.cos(radians), _MIDDLE - _ARM * np.sin(radians)
        pane.line([_MIDDLE, x], [_MIDDLE, y], "orange", width=2.5)
        pane.handle("Turn the edge", x, y, self.turn, step=(1, 1), reading=f"{self.angle}°", term="v")
        scene.picture(f"Filter {unit + 1}", weights, limit=np.abs(weights).max(), term="w")
        pane = scene.pane("Tuning", (0, 360), (-0.05, 1.05), axes=("degrees", "P(on)"), aspect=1.3)
        points, traced = np.column_stack([ANGLES, tuning]), self.tried[:-1] & self.tried[1:]
        pane.segments(points[:-1][traced], points[1:][traced], "blue", width=3, term="p")
        pane.dots(points[now], "orange", radius=6, term="p")
        pane.surface("Pick a direction", lambda stroke: self.turn_to(stroke.points[-1, 0]), step=(15, 1.1))
        scene.number("Direction", f"{self.angle}°", term="v")
        scene.number("P(on)", f"{tuning[now]:.0%}", term="p")
        scene.number("Units that are on", f"{(answers[now] > 0.5).sum()} of {answers.shape[1]}")
        scene.button("Another unit", self.next_unit)
        scene.say(
            f"Unit {unit + 1} is probably {'on' if tuning[now] > 0.5 else 'off'}. Red asks for light, blue for dark."
        )


MECHANISMS = {"turning-edge": TurningEdge}
