// Energy histograms.
import {card} from "lab/card.js"
import {COLOURS, chart} from "lab/chart.js"
import {watchValue} from "lab/wire.js"

const SERIES = {
  data: ["data", COLOURS[0]],
  "mean-field": ["data, mean field", COLOURS[0]],
  gibbs: ["data, Gibbs", COLOURS[1]],
  fantasies: ["fantasies", COLOURS[2]],
}

export function energyCard(part = "energy") {
  const plot = chart("Histograms of the energy of data and of fantasies")
  const draw = (shown) => plot.draw({
    x: {label: "energy E(v, h)"}, y: {label: "images", range: [0], whole: true}, empty: "Sampling…",
    series: Object.entries(shown?.series ?? {}).map(([kind, {counts}]) => (
      {name: SERIES[kind][0], colour: SERIES[kind][1], kind: "steps", x: shown.edges, y: counts}
    )),
  })
  draw(null)
  watchValue(part, "histograms", draw)
  watchValue(part, "stale", (stale) => plot.classList.toggle("stale", stale))
  return card({name: "energy", title: "Energy", hint: "Exact, of samples. In a good model they overlap."}, plot)
}
