// The views that hold both runs, on one axis or one colour scale.
import {card} from "lab/card.js"
import {COLOURS, chart} from "lab/chart.js"
import {button, el, fill, segmented} from "lab/dom.js"
import {pictures, scale} from "lab/pictures.js"
import {current, send, watchValue} from "lab/wire.js"

const SIDES = ["a", "b"]
const CURVE_HINTS = {
  error: "Of reconstructions, and only a proxy: a poor model can do well.",
  weights: "The exact root mean square: filters solid, laterals dashed.",
  activity: "How sure the hidden units are, over 16 test images.",
}

/** Call back with the value of A's part and of B's, whenever one changes. */
function watchBoth(part, name, callback) {
  const both = () => callback(SIDES.map((side) => current(`${part}_${side}`)[name]))
  for (const side of SIDES) watchValue(`${part}_${side}`, name, both)
}

const styleOf = (index) => ({name: "AB"[index], colour: COLOURS[index]})

export function curvesCard() {
  const plot = chart("The learning curves of A and B")
  const choose = (kind) => SIDES.forEach((side) => send(`curves_${side}`, "kind", {kind}))
  const kinds = segmented("Curve", {error: "Error", weights: "Weights", activity: "Activity"}, choose)
  const view = card({name: "curves", title: "Learning", actions: [kinds]}, plot)
  watchBoth("curves", "curves", (both) => {
    const kind = both[0]?.kind
    if (!kind || both[1]?.kind !== kind) return
    kinds.set(kind)
    fill(view.hint, CURVE_HINTS[kind])
    if (kind === "activity") {
      const series = both.map(({edges, shares}, index) => ({...styleOf(index), kind: "steps", x: edges, y: shares}))
      return plot.draw({x: {label: "P(h = 1 | v)"}, y: {label: "share of units", range: [0]}, series})
    }
    plot.draw({
      x: {label: "update", range: [0, Math.max(...both.map(({planned}) => planned))], whole: true},
      y: {label: kind === "error" ? "error" : "size", range: [0]},
      series: both.flatMap(({updates, series}, index) => Object.entries(series).map(([name, y]) => (
        {...styleOf(index), x: updates, y, ...name === "laterals" && {name: null, dashed: true}}
      ))),
      marks: both.flatMap(({marks}, index) => marks.map(([x, text]) => ({x, text: `${"AB"[index]}: ${text}`}))),
      empty: "Press Play, and the curves start.",
    })
  })
  return view
}

export function energyCard() {
  const plot = chart("Histograms of the energy of data and of fantasies, for A and B")
  watchBoth("energy", "histograms", (both) => plot.draw({
    x: {label: "energy E(v, h)"}, y: {label: "density", range: [0]}, empty: "Sampling…",
    series: both.flatMap((shown, index) => {
      if (!shown) return []
      const {edges, series} = shown, width = (edges.at(-1) - edges[0]) / (edges.length - 1) || 1
      // Each side has bins of its own, so only densities can share an axis.
      const density = ({counts}) => {
        const total = counts.reduce((a, b) => a + b)
        return {...styleOf(index), x: edges.slice(1).map((edge) => edge - width / 2), y: counts.map((count) => count / total / width)}
      }
      return [density(series.data ?? series["mean-field"]), {...density(series.fantasies), name: null, dashed: true}]
    }),
  }))
  return card({name: "energy", title: "Energy", hint: "Data solid, fantasies dashed: they should overlap. A lower level is not better."}, plot)
}

export function filtersCard() {
  const rows = Object.entries({filters: "Filters", laterals: "Projected lateral interactions"}).map(([name, label]) => {
    const halves = SIDES.map((side) => pictures({label: `${label} of ${side.toUpperCase()}`}))
    const absent = SIDES.map(() => el("p.note", "no hidden laterals")), legend = el("span.note")
    const row = el(".halves", SIDES.map((_, index) => el("div", halves[index], absent[index])))
    watchValue("filters", name, (shown) => {
      row.hidden = legend.hidden = !shown
      if (!shown) return
      fill(legend, `${name} `, scale(shown.limit))
      SIDES.forEach((side, index) => {
        halves[index].hidden = !shown[side]
        absent[index].hidden = Boolean(shown[side])
        halves[index].draw(shown[side])
      })
    })
    return {row, legend}
  })
  const turn = (text, by, name) => button(text, () => send("filters", "turn", {by}), {"aria-label": name})
  const reading = el("span.note.reading", "A left, B right; red turns a pixel on, blue off")
  return card(
    {name: "filter-pair", title: "Filters", actions: [reading, rows.map(({legend}) => legend), turn("‹", -1, "Previous filters"), turn("›", 1, "Next filters")]},
    rows.map(({row}) => row),
  )
}
