// How the two runs differ, and what each is worth.
import {card} from "lab/card.js"
import {button, el, fill, fixed, whole} from "lab/dom.js"
import {facts} from "lab/facts.js"
import {current, send, watchValue} from "lab/wire.js"

const head = () => el("tr", el("td"), ["a", "b"].map((side) => el("th", {scope: "col"}, el(`span.letter.${side}`, side.toUpperCase()))))
const row = (name, note, cells) => el("tr", el("th", {scope: "row"}, name, note && el("span.note", note)), cells.map((cell) => el("td", cell)))

function settingText(value) {
  if (typeof value === "boolean") return value ? "on" : "off"
  return value == null ? "unused" : `${value}` || "none"
}

export function differencesCard() {
  const table = el("table"), warning = el("p.note")
  const altered = el(".altered", warning, button("Retrain both", () => send("page", "retrain")))
  const view = card({name: "differences", title: "Differences"}, table, altered)
  watchValue("page", "differences", (differences) => {
    fill(table, differences.length > 0 && head(), differences.map(([name, ...values]) => row(facts.settings[name].label, null, values.map(settingText))))
    fill(view.hint, differences.length ? "All else is the same, the batches included." : "None: change a setting of A or of B.")
  })
  watchValue("page", "altered", (sides) => {
    altered.hidden = !sides.length
    fill(warning, `${sides.map((side) => side.toUpperCase()).join(" and ")} changed on the way, which is not the same as being trained so from the start.`)
  })
  return view
}

function likelihoodCell({log_likelihood: value, stderr, kind, warnings}) {
  return [
    fixed(value, 1), el("span.note", stderr > 0 && `± ${fixed(stderr)}, `, kind),
    warnings.length > 0 && el("span.note.rough", {title: warnings.join(" ")}, "unreliable"),
  ]
}

export function scoresCard() {
  const table = el("table")
  const measure = button("Measure", () => send("scores", "measure"), {title: "Score both runs as they are now"})
  const view = card({name: "scores", title: "Scores", actions: [measure]}, table)
  function draw() {
    const {costs} = current("page"), {update, fantasies = 256, quality, likelihood} = current("scores").measured ?? {}
    if (!costs) return
    const cells = (both, text) => both?.map(text) ?? ["–", "–"]
    fill(
      table, head(),
      row("Parameters", null, costs.parameters.map(whole)),
      row("Training time", null, costs.seconds.map((seconds) => `${fixed(seconds, 1)} s`)),
      row("Distance", "lower is better", cells(quality, ({distance}) => fixed(distance))),
      row("Variety", "classes imitated", cells(quality, ({variety}) => variety == null ? "no labels" : fixed(variety, 1))),
      row("Ink", quality ? `real images have ${fixed(quality[0].data_ink, 0)}` : "pixels that are on", cells(quality, ({ink}) => fixed(ink, 0))),
      row("Log-likelihood", "nats; higher is better", cells(likelihood, likelihoodCell)),
    )
    fill(view.hint, update == null ? "Not measured yet." : [
      `At update ${whole(update)}. Distance, variety and ink are proxies, from ${fantasies} fantasies. The likelihood is of ${[...new Set(likelihood?.map(({binarisation}) => binarisation) ?? [])].join(" and ") || "the"} test pixels.`,
      likelihood?.some(({warnings}) => warnings.length) && " Where it is unreliable, open the run in Explore and evaluate it with more effort.",
    ])
  }
  watchValue("page", "costs", draw)
  watchValue("scores", "measured", draw)
  watchValue("scores", "progress", (share) => { measure.disabled = share != null })
  return view
}
