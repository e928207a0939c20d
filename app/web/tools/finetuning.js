// What the tools Classify and Autoencode share: the recipe, Start and Cancel, and the error curve.
import {card} from "lab/card.js"
import {chart} from "lab/charts/chart.js"
import {settingControl} from "lab/controls.js"
import {button, el, fill, progress, whole} from "lab/dom.js"
import {facts} from "lab/facts.js"
import {send, watch, watchValue} from "lab/wire.js"

const NOTES = {
  pretrained: "off: random weights",
  updates: "of backpropagation",
  examples: "images with a label",
  frozen: "new layers only, at first",
  learning_rate: "falls to 0",
  dropout: "share of pixels blanked",
}

function recipeFields(part) {
  const box = el(".recipe"), controls = {}
  watch(part, ({declared, recipe}) => {
    if (!declared || !recipe) return
    for (const [name, about] of Object.entries(declared)) {
      if (!controls[name]) {
        box.append(controls[name] = settingControl({...about, note: NOTES[name]}, (value) => send(part, "set", {name, value})))
        if (about.default == null) controls[name].input.placeholder = "all"
      }
      controls[name].set(recipe[name])
    }
  })
  return box
}

function summary({result, progress: share, outdated}, describe) {
  const {update, planned, from, parameters, score} = result
  const stopped = share == null && update < planned ? `Stopped early: this is the network of update ${whole(update)}. ` : ""
  return [
    stopped,
    score && [el("strong", describe(score.error)), ` on ${whole(score.images)} ${score.part} images. `],
    el("span.note", `${whole(parameters)} parameters, from `, from == null ? "random weights." : `the run at update ${whole(from)}.`,
      outdated && " The run has changed since: start again to use it."),
  ]
}

/** The top of the dialog. `describe(error)` words a score. `results` stay hidden until there is a network. */
export function finetuning(part, {introduction, describe}, results) {
  const start = button("Start", () => send(part, "start"), {class: "primary"})
  const save = button("Save network", () => send(part, "save"), {title: "Download it, for lrbm predict"})
  const bar = progress("Fine-tuning", () => send(part, "cancel")), outcome = el("p.outcome")
  const caution = el("span.note", {hidden: true}, "A reload stops it, and keeps the network so far.")
  results.hidden = true
  watch(part, (shown, changed) => {
    bar.set(shown.progress)
    caution.hidden = !facts.site || shown.progress == null
    start.textContent = shown.result ? "Start again" : "Start"
    save.hidden = results.hidden = !shown.result
    if (shown.result && (changed.has("result") || changed.has("outdated") || shown.progress == null)) {
      fill(outcome, summary(shown, describe))
    }
  })
  return [el("p", introduction), recipeFields(part), el(".row.running", start, save, bar, caution), outcome, results]
}

export function curveCard(part) {
  const plot = chart()
  watchValue(part, "curve", (figure) => plot.draw(figure))
  return card({name: "error-curve", title: "Error", hint: "Validation images are never learned from, so they show how well it generalises."}, plot)
}
