"""Pairs of neighbouring pixels in a photograph, before and after whitening."""

from ..experiments.grey_photographs import SIDE, correlation, pairs, whitened_photograph
from ..experiments.photographs import EXPLORE
from ..mechanism import Mechanism, slider
from ..panes import Stroke
from ..scenes import Scene

_WINDOW = 28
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
        self.left, self.top = 24, 72
        self.changed("whitening")

    def changed(self, control: str) -> None:
        self.pixels = whitened_photograph(self.values["whitening"])

    def move(self, stroke: Stroke) -> None:
        self.left, self.top = (stroke.points[-1] - _WINDOW / 2).round().clip(0, SIDE - _WINDOW).astype(int).tolist()

    def draw(self, scene: Scene) -> None:
        gap, amount = round(self.values["gap"]), self.values["whitening"]
        across, down = (self.left, self.left + _WINDOW), (self.top, self.top + _WINDOW)
        points = pairs(self.pixels[slice(*down), slice(*across)], gap)
        here, everywhere = correlation(points), correlation(pairs(self.pixels, gap))
        scene.formula(_CORRELATION + (_GAIN if amount else ""))
        pane = scene.picture("Photograph", 0.5 + self.pixels / (4 + 3 * amount), photograph=True)
        pane.box(across, down, width=3, term="v")
        pane.surface("Move the window", self.move, step=(8, 8))
        reach = 2 + 3 * amount  # whitening leaves most values small, and makes a few large
        axes = "a pixel", "its neighbour"
        pane = scene.pane("Pairs in the window", (-reach, reach), (-reach, reach), axes=axes)
        pane.line([-reach, reach], [-reach, reach], "line", width=1)
        pane.dots(points, "blue", radius=1.8, opacity=0.7, term="v")
        for label, value in (("Correlation in the window", here), ("In the whole photograph", everywhere)):
            scene.number(label, f"{value:z.2f}".replace("-", "−"), term="rho")
        scene.say(
            f"The cloud is {'a thin cigar' if abs(here) > 0.8 else 'an oval' if abs(here) > 0.4 else 'nearly round'}."
        )


MECHANISMS = {"neighbours": Neighbours}
