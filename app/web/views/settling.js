// Whether mean field settles.
import {card} from "lab/card.js"
import {COLOURS, chart} from "lab/chart.js"
import {el, fill, fixed} from "lab/dom.js"
import {watchValue} from "lab/wire.js"

const VERDICTS = {
  settles: ["settles", "The residual, the largest |σ(input) − h|, falls to 0."],
  oscillates: ["oscillates", "Units flip back and forth together: raise the damping α."],
  creeps: ["settles slowly", "No oscillation, but the residual |σ(input) − h| lingers."],
}

export function settlingCard(part = "settling") {
  const residuals = chart("The largest residual after each mean-field iteration")
  const restless = chart("The probability of the most restless unit after each iteration")
  const verdict = el("span.verdict")
  const view = card({name: "settling", title: "Does mean field settle?", actions: [verdict]}, residuals, restless)
  watchValue(part, "settling", (shown) => {
    restless.hidden = verdict.hidden = !shown
    if (!shown) {
      fill(view.hint)
      return residuals.draw({empty: "Without laterals there is nothing to settle: one pass gives the exact probabilities."})
    }
    const x = {label: "iteration", whole: true}, steps = shown.residuals.map((_, index) => index)
    const marks = shown.iterations < steps.length ? [{x: shown.iterations, text: "used"}] : []
    residuals.draw({x, y: {label: "residual", log: true, range: [1e-6, 1]}, series: [{x: steps, y: shown.residuals}], marks})
    restless.draw({x, y: {label: "most restless h", range: [0, 1]}, series: [{x: steps, y: shown.restless, colour: COLOURS[1]}]})
    verdict.dataset.verdict = shown.verdict
    verdict.textContent = `α = ${fixed(shown.damping)} ${VERDICTS[shown.verdict][0]}`
    fill(view.hint, VERDICTS[shown.verdict][1])
  })
  return view
}
