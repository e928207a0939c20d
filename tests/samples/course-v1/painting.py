import numpy as np

from lrbm.authoring import MODEL_SETTINGS, Mechanism, slider, trained


class Painting(Mechanism):
    title = "Paint an image"
    hint = "Paint on the left, and see what the machine makes of it."
    settings = MODEL_SETTINGS | {"ink": slider("Ink", 1, 0, 1, 0.25)}
    controls = ("ink",)

    def start(self):
        self.model = yield from trained(self.values, 0)
        self.image = np.array(self.drawing.get("image", np.zeros((4, 6))))

    def paint(self, stroke):
        for x, y in stroke.points:
            self.image[int(y), int(x)] = 1
        self.drawing["image"] = self.image.tolist()

    def clear(self):
        self.image[:] = 0
        self.drawing.clear()

    def draw(self, scene):
        shown = self.values["ink"] * self.image[None]
        scene.formula(r"\term{F}{F(v)} = -\log \textstyle\sum_h e^{-E(v, h)}")
        scene.picture("Yours", shown[0]).surface("Paint", self.paint, step=(1, 1))
        scene.picture("Rebuilt", self.model.visible(self.model.hidden(shown))[0])
        scene.number("Free energy", f"{self.model.free_energy(shown)[0]:.1f}", term="F")
        scene.button("Clear", self.clear)
        scene.say(f"{self.image.sum():.0f} pixels have ink.")


FIGURE = Painting
