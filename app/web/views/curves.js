// Learning curves, and the hidden units' activity.
import {card} from "lab/card.js"
import {chart} from "lab/chart.js"
import {fill, segmented} from "lab/dom.js"
import {send, watchValue} from "lab/wire.js"

const HINTS = {
  error: "Only a proxy: a poor model can reconstruct well.",
  weights: "The exact root mean square of each kind of weight.",
  activity: "How sure the hidden units are, over 16 test images.",
}

export function curvesCard(part = "curves") {
  const plot = chart("Learning curves")
  const kinds = segmented("Curve", {error: "Error", weights: "Weights", activity: "Activity"}, (kind) => send(part, "kind", {kind}))
  const view = card({name: "curves", title: "Learning", actions: [kinds]}, plot)
  watchValue(part, "curves", (shown) => {
    kinds.set(shown.kind)
    fill(view.hint, HINTS[shown.kind])
    if (shown.kind === "activity") {
      const series = [{kind: "steps", x: shown.edges, y: shown.shares}]
      return plot.draw({x: {label: "P(h = 1 | v)"}, y: {label: "share of units", range: [0]}, series})
    }
    plot.draw({
      x: {label: "update", range: [0, shown.planned], whole: true},
      y: {label: shown.kind === "error" ? "reconstruction error" : "size", range: [0]},
      series: Object.entries(shown.series).map(([name, y]) => ({name: shown.kind === "weights" && name, x: shown.updates, y})),
      marks: shown.marks.map(([x, text]) => ({x, text})),
      empty: "Press Play, and the curve starts.",
    })
  })
  return view
}
