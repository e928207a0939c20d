// The model's fantasies.
import {card} from "lab/card.js"
import {button, fill, segmented, whole} from "lab/dom.js"
import {pictures, scale} from "lab/pictures.js"
import {send, watch} from "lab/wire.js"

const ORIGINS = {noise: " from noise", data: " from data", training: ""}

export function fantasiesCard(part = "fantasies") {
  const images = pictures({label: "Fantasies: images that the model makes up"})
  const modes = segmented("What a chain passes on", {gibbs: "Gibbs", "mean-field": "Mean field"}, (mode) => send(part, "mode", {mode}))
  const restart = (origin) => button(`From ${origin}`, () => send(part, "restart", {origin}), {title: `Restart the chains from ${origin}`})
  const view = card({name: "fantasies", title: "Fantasies", actions: [modes, restart("noise"), restart("data")]}, images)
  watch(part, (shown, changed) => {
    if (changed.has("images")) images.draw(shown.images)
    modes.set(shown.mode)
    const how = shown.mode === "gibbs" ? "passing on samples" : shown.sampling ? "sampled until step 300" : "passing on probabilities"
    fill(view.hint, scale(null, shown.images), ` Made up by the model: step ${whole(shown.steps ?? 0)}${ORIGINS[shown.origin]}, ${how}.`)
  })
  return view
}
