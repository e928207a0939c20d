"""Two windows that share no pixel: the two ways in which one hidden unit can reach another."""

from dataclasses import replace
from functools import partial

import numpy as np
import param

from lrbm.engine.jobs import Job
from lrbm.engine.kernels import host_backend
from lrbm.engine.model.cropping import cropped
from lrbm.engine.model.energy import hidden_field, lateral_field
from lrbm.engine.model.geometry import Windows
from lrbm.engine.model.layer_spec import LayerSpec
from lrbm.engine.sampling.fantasies import pass_down
from lrbm.engine.sampling.inference import Inference, pass_up

from ..figures import signed
from ..mechanism import Mechanism, switch
from ..panes import Pane, Stroke
from ..scenes import Scene
from .digit_models import A_THREE, digits, pretrained
from .digit_pad import first_pixel, last_pixel
from .window_marks import Cell, cell_box, draw_window, radius_handle, unit_over, window_box

_COLOURS = {"A": "orange", "B": "green"}


class TwoWindows(Mechanism):
    """The classroom's trained model, cut down to the radii that the student chooses."""

    title = "Two windows that share no pixel"
    hint = (
        "Click A in the map, and see whom it wakes. Pull the corners for r and r′ until B hears it. Drag the windows."
    )
    settings = {
        "radius": param.Integer(2, bounds=(1, 4), step=1, label="Impact radius r"),
        "lateral_radius": param.Integer(3, bounds=(1, 5), step=1, label="Lateral radius r′"),
        "laterals": switch("With laterals", True),
        "awake": switch("A is on", False),
    }
    controls = ("radius", "lateral_radius")
    explore = {"preset": "classroom"}

    def start(self) -> Job[None]:
        self.whole, self.image = (yield from pretrained("classroom")).layers[0], digits([A_THREE])
        self.cells, self.held, self.map = {"A": (3, 4), "B": (6, 4)}, "A", 1
        self.changed("radius")

    def changed(self, control: str) -> None:
        reach = self.values["lateral_radius"] if self.values["laterals"] else 0
        windows = replace(self.whole.windows, radius=self.values["radius"])
        spec = LayerSpec(windows, hidden_neighbours=Windows.within(windows.target, reach))
        self.layer = cropped(self.whole, spec, {})[0]
        self.hidden = pass_up(host_backend(), [self.layer], self.image[None], Inference())[0]

    def resize(self, name: str, radius: int) -> None:
        self.values[name] = int(np.clip(radius, *self.settings[name].bounds))
        self.changed(name)

    def drag(self, in_pixels: bool, stroke: Stroke) -> None:
        """Move the unit that was nearer where the stroke began. Neither can take the other's place."""
        first, last = first_pixel(stroke), last_pixel(stroke)
        if in_pixels:
            first, last = (unit_over(self.layer.windows, pixel) for pixel in (first, last))
        if stroke.begins:
            self.held = min(self.cells, key=lambda name: np.hypot(*np.subtract(self.cells[name], first)))
        if last not in self.cells.values():
            self.cells[self.held] = last

    def toggle(self) -> None:
        self.values["awake"] = not self.values["awake"]

    def next_map(self) -> None:
        self.map = (self.map + 1) % len(self.hidden)

    def effects(self) -> tuple[np.ndarray, np.ndarray]:
        """What A adds to each input in its map by being on and not off: by way of the pixels, and by laterals."""
        backend, pair = host_backend(), np.stack([self.hidden, self.hidden])
        pair[:, self.map, *self.cells["A"]] = 0, self.values["awake"]
        pixels = pass_down(backend, self.layer, pair, Inference())
        fields = hidden_field(backend, self.layer, pixels), lateral_field(backend, self.layer.hidden, pair)
        by_pixels, by_laterals = (on[self.map] - off[self.map] for off, on in fields)
        return by_pixels, by_laterals

    def draw(self, scene: Scene) -> None:
        (by_pixels, by_laterals), b = self.effects(), self.cells["B"]
        laterals = r" + \term{lateral_radius}{\textstyle\sum_k L_{Bk} h_k}" * self.values["laterals"]
        scene.formula(r"\term{B}{\text{input of B}} = b_B + \term{radius}{\textstyle\sum_i w_{iB} v_i}" + laterals)
        shared = self._draw_image(scene)
        pane = self._draw_map(scene, by_pixels + by_laterals)
        if by_laterals[b]:
            start, end = (np.array(cell[::-1]) + 0.5 for cell in self.cells.values())
            margin = 0.35 * (end - start) / np.linalg.norm(end - start)
            pane.segments(start + margin, end - margin, "text", width=3, arrows=True, term="lateral_radius")
        scene.number("Shared pixels", f"{shared}", term="radius")
        scene.number("A to B, through them", signed(by_pixels[b], 2), term="radius")
        if self.values["laterals"]:
            scene.number("A to B, by their lateral", signed(by_laterals[b], 2), term="lateral_radius")
        scene.button("Next map", self.next_map)
        if not self.values["awake"]:
            scene.say("A is off. Click it in the map to switch it on.")
        elif by_laterals[b]:
            scene.say(f"A {'wakes' if by_laterals[b] > 0 else 'hushes'} B directly, by their lateral weight.")
        else:
            scene.say("A reaches B only through the pixels that both see." if shared else "B hears nothing from A.")

    def _draw_image(self, scene: Scene) -> int:
        """Returns how many pixels both windows hold."""
        windows, pane = self.layer.windows, scene.picture("The image", self.image[0])
        boxes = np.array([window_box(windows, cell) for cell in self.cells.values()])
        for (name, colour), (x, y) in zip(_COLOURS.items(), boxes.tolist(), strict=True):
            draw_window(pane, x, y, colour, term="radius" if name == "A" else "radius B")
            pane.text(sum(x) / 2, sum(y) / 2, name, colour)
        pane.surface("Drag the nearer window", partial(self.drag, True), step=(windows.stride,) * 2)
        centre: Cell = windows.stride * self.cells["A"][0], windows.stride * self.cells["A"][1]
        resize = partial(self.resize, "radius")
        radius_handle(pane, "r", centre, windows.source.width, windows.radius, resize, term="radius")
        return int((boxes[:, :, 1].min(axis=0) - boxes[:, :, 0].max(axis=0)).clip(0).prod())

    def _draw_map(self, scene: Scene, effect: np.ndarray) -> Pane:
        (row, column), side = self.cells["A"], len(effect)
        if self.values["awake"]:
            shades = np.sign(effect) * np.sqrt(np.abs(effect))  # the root lets a weak effect show beside a strong one
            pane = scene.picture("Red wakes, blue hushes", shades, limit=1)
        else:
            pane = scene.picture("The map: p(h = 1 | v)", 0.6 * self.hidden[self.map])
        pane.surface("Drag the nearer unit", partial(self.drag, False), step=(1, 1))
        if self.values["laterals"]:
            self._draw_reach(pane, side)
        for name, cell in self.cells.items():
            is_on = name == "A" and self.values["awake"]
            pane.box(*cell_box(cell), _COLOURS[name], fill=is_on, width=3, term=name)
            pane.text(cell[1] + 0.5, cell[0] + 0.5, name, _COLOURS[name])
        pane.button("Unit A", column + 0.5, row + 0.5, self.toggle, pressed=self.values["awake"])
        return pane

    def _draw_reach(self, pane: Pane, side: int) -> None:
        (row, column), reach = self.cells["A"], self.values["lateral_radius"]
        x, y = (column + 1 - reach, column + reach), (row + 1 - reach, row + reach)
        pane.box(x, y, "text", width=2, term="lateral_radius")
        resize = partial(self.resize, "lateral_radius")
        radius_handle(pane, "r′", (row, column), side, reach, resize, term="lateral_radius")


MECHANISMS = {"two-windows": TwoWindows}
