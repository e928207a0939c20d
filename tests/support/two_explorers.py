"""Someone's own Panel app. The second Explorer follows the first one's damping."""

import panel as pn

import lrbm

run = lrbm.load("classroom")
left = lrbm.Explorer(run)
right = lrbm.Explorer(run, views=["fantasies", "mean-field"], radius=2, damping=left.param.damping)
note = pn.bind("left: r = {}, update {}".format, left.param.radius, left.param.updates_done)
columns = [pn.Column(each, css_classes=[name]) for name, each in {"left": left, "right": right}.items()]
pn.Column(note, pn.Row(*columns)).servable()
