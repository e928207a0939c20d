"""Pairs of neighbouring pixels in a photograph, before and after whitening."""

from ..experiments.grey_photographs import SIDE, correlation, pairs, whitened_photograph
from ..experiments.photographs import EXPLORE
from ..mechanism import Mechanism, slider
from ..panes import Stroke
from ..scenes import Scene

_WINDOW = 28
_ONE_IN = 41  # of the whole photograph's pairs is drawn
_CORRELATION = r"\term{rho}{\rho} = \operatorname{corr}(\term{v}{v_x},\, \term{v}{v_{x + \term{gap}{d}}})"
_GAIN = r"\qquad \text{gain} \approx 1 / \text{strength}^{\term{whitening}{a}}"


class Neighbours(Mechanism):
    """Each dot is a pair of pixels from the window. The more alike they are, the thinner the cloud."""

    title = "A pixel and its neighbour"
    hint = "Drag the window over the photograph, and move the two pixels apart."
    settings = {"gap": slider("Distance d", 1, 1, 12, 1), "whitening": slider("Whitening a", 0, 0, 1, 0.05)}
    controls = ("gap", "whitening")
    explore = EXPLORE

    def start(self) -> None:
        self.left, self.top = 56, 48
        self.changed("whitening")

    def changed(self, control: str) -> None:
        self.pixels = whitened_photograph("chelsea", self.values["whitening"])

    def move(self, stroke: Stroke) -> None:
        self.left, self.top = (stroke.points[-1] - _WINDOW / 2).round().clip(0, SIDE - _WINDOW).astype(int).tolist()

    def draw(self, scene: Scene) -> None:
        gap, amount = round(self.values["gap"]), self.values["whitening"]
        across, down = (self.left, self.left + _WINDOW), (self.top, self.top + _WINDOW)
        points = pairs(self.pixels[slice(*down), slice(*across)], gap)
        everywhere = pairs(self.pixels, gap)
        here, overall = correlation(points), correlation(everywhere)
        scene.formula(_CORRELATION + (_GAIN if amount else ""))
        pane = scene.picture("Photograph", 0.5 + self.pixels / (5 + 2 * amount), photograph=True)
        pane.box(across, down, width=3, term="v")
        pane.surface("Move the window", self.move, step=(8, 8))
        reach = 3.5 + 1.5 * amount  # whitening leaves most values small, and makes a few large
        axes = "a pixel", "its neighbour"
        pane = scene.pane("Pairs of pixels", (-reach, reach), (-reach, reach), axes=axes)
        pane.line([-reach, reach], [-reach, reach], "line", width=1)
        pane.dots(everywhere[::_ONE_IN], "muted", radius=1.6, opacity=0.6, name="some from the whole photograph")
        pane.dots(points, "orange", radius=1.8, opacity=0.8, term="v", name="pairs in the window")
        for label, value in (("Correlation in the window", here), ("In the whole photograph", overall)):
            scene.number(label, f"{value:z.2f}".replace("-", "−"), term="rho")
        shape = "a thin cigar" if abs(here) > 0.8 else "an oval" if abs(here) > 0.4 else "nearly round"
        scene.say(f"The window's cloud is {shape}.")


MECHANISMS = {"neighbours": Neighbours}
