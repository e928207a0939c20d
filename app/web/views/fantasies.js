// The model's fantasies, or in their place its draws.
import {card} from "lab/card.js"
import {button, fill, segmented, whole} from "lab/dom.js"
import {pictures, scale} from "lab/pictures.js"
import {drawControls} from "lab/views/draws.js"
import {send, watch} from "lab/wire.js"

const ORIGINS = {noise: " from noise", data: " from data", training: "", change: " since the change"}

export function fantasiesCard(part = "fantasies", {offersDraws = true} = {}) {
  const images = pictures({label: "Fantasies: images that the model makes up"})
  const kinds = segmented("What to show", {fantasies: "Fantasies", draws: "Draws"}, (kind) => send(part, "kind", {kind}))
  const modes = segmented("What a chain passes on", {gibbs: "Gibbs", "mean-field": "Mean field"}, (mode) => send(part, "mode", {mode}))
  const samplers = segmented("How the draws are made", {gibbs: "Gibbs", tempering: "Tempering"}, (sampler) => send(part, "sampler", {sampler}))
  const restart = (origin) => button(`From ${origin}`, () => send(part, "restart", {origin}), {title: `Restart the chains from ${origin}`})
  const controls = drawControls(part)
  samplers.hidden = controls.hidden = true
  const actions = [offersDraws && kinds, modes, samplers, restart("noise"), restart("data")]
  const view = card({name: "fantasies", title: "Fantasies", actions}, images, controls)
  watch(part, (shown, changed) => {
    const {draws} = shown, step = `step ${whole(shown.steps ?? 0)}${ORIGINS[shown.origin]}`
    if (changed.has("images")) images.draw(shown.images)
    kinds.set(draws ? "draws" : "fantasies")
    modes.set(shown.mode)
    modes.hidden = Boolean(draws)
    samplers.hidden = controls.hidden = !draws
    if (offersDraws) view.heading.textContent = draws ? "Draws" : "Fantasies"
    if (draws) {
      samplers.set(draws.tempered ? "tempering" : "gibbs")
      controls.set(draws)
    }
    const expected = shown.gaussian ? "means" : "probabilities"
    const how = shown.mode === "gibbs" ? "passing on samples" : shown.sampling ? "sampled until step 300" : `passing on ${expected}`
    const text = draws ? `True samples${draws.temperature === 1 ? " of p(v)" : ` at T = ${draws.temperature}`}${shown.gaussian ? ", noise and all" : ""}, once the chains have mixed: ${step}.` : `${offersDraws ? `Made-up ${expected}, not draws` : "Made up by the model"}: ${step}, ${how}.`
    images.ariaLabel = draws ? "Draws: true samples of the model" : "Fantasies: images that the model makes up"
    fill(view.hint, scale(null, shown.images), ` ${text}`)
  })
  return view
}
