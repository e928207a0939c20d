// The Explore page's settings.
import {select, settingControl, slider} from "lab/controls.js"
import {button, dialog, el, fill, whole} from "lab/dom.js"
import {facts} from "lab/facts.js"
import {current, send, sendLatest, watch, watchValue} from "lab/wire.js"

const UPLOADED = "uploaded"
// The choices of data that open a tool.
const TOOLS = {[UPLOADED]: "own_data", own: "own_data", lattice: "ising"}
const set = (name) => (value) => sendLatest("page", "set", {name, value}, name)
const square = (radius) => `${2 * radius - 1}×${2 * radius - 1}`

// Each slider's note, from its value and the other settings.
const NOTES = {
  radius: (r) => `each unit sees ${square(r)} pixels`,
  lateral_radius: (r, {model}) => r < 2 ? "no lateral connections" : `${model === "srbm" ? "pixels talk" : "and talks"} to ${square(r)} neighbours`,
  damping: () => "share of the old state that is kept",
  iterations: () => "of mean field, in each inference",
  learning_rate: (_, {schedule}) => schedule === "constant" ? "stays the same" : "falls to 0 over the run",
  gibbs_steps: (_, {algorithm}) => ({pcd: "persistent chains (PCD)", cd: "chains restart at the data (CD)", tempering: "on each rung of tempering", score: "in the layers above"})[algorithm],
}

function sourceControls() {
  const preset = select({label: "Preset", note: ""}, facts.presets, (name) => name && send("page", "preset", {name}))
  const data = select({label: "Data", note: ""}, {}, (name) => (
    name in TOOLS ? send("page", "tool", {name: TOOLS[name]}) : send("page", "data", {name})
  ))
  watchValue("page", "source", (source) => {
    data.offer({...facts.data, ...source.own ? {[UPLOADED]: source.data} : {[source.data]: source.title}, lattice: "Other Ising spins…", own: "Your own images…"})
    data.set(null)
    data.set(source.own ? UPLOADED : source.data)
    // Its own entry lets the person choose the untouched preset again.
    preset.offer({...!source.untouched && {"": `Your run, from ${source.preset}`}, ...facts.presets})
    preset.set(null)
    preset.set(source.untouched ? source.preset : "")
  })
  return el(".sources", preset, data)
}

function sizeBox() {
  const act = (action) => () => send("page", action).then(() => document.querySelector(".play").focus())
  const count = el("strong"), comparison = el("p.note")
  const warning = el("p.note"), retrain = button("Retrain at this radius", act("retrain"))
  const trainOn = button("Train on", act("play"), {"aria-label": "Train on at this radius"})
  const cropped = el(".cropped", {hidden: true}, warning, el(".row", retrain, trainOn))
  watch("page", ({size, cropped: from, progress}, changed) => {
    trainOn.hidden = !progress?.finished || size?.layers > 1 // a stack trains on with its top layer only
    if (!changed.has("size") && !changed.has("cropped")) return
    count.textContent = whole(size.parameters)
    comparison.textContent = size.layers > 1 ? `in ${size.layers} layers` : `a dense RBM has ${whole(size.dense)}`
    comparison.hidden = Boolean(from) || size.dense === size.parameters
    cropped.hidden = !from
    if (from) fill(warning, `${size.layers > 1 ? "Layer 1" : "It"} last learned at r\u00a0=\u00a0${from.radius}, r′\u00a0=\u00a0${from.lateral_radius}. A new radius is no training, and can ruin it.`)
  })
  return el(".size", el("p", count, " parameters"), comparison, cropped)
}

const uses = (name) => current("page").used.includes(name)

function showSettings(controls, settings) {
  for (const [name, control] of Object.entries(controls)) {
    control.set(settings[name])
    // An LRBM that is given inhibition has laterals, as far as the views go.
    control.enable(uses(name) || (["damping", "iterations"].includes(name) && uses("lateral_radius")))
  }
}

/** The sliders by their setting's name, and that for the inhibition. */
export function settingSliders() {
  const sliders = Object.fromEntries(Object.entries(NOTES).map(([name, note]) => [
    name, slider(facts.settings[name], set(name), (value) => sliders[name].note(note(value, current("page").settings))),
  ]))
  const inhibition = slider(
    {label: "Inhibition g", live: true, range: [0, 3], step: 0.1, note: "makes mean field oscillate",
      doc: "Adds −g to each unit's 8 nearest laterals, in the views only. Try g = 1, then raise α."},
    (strength) => sendLatest("focus", "inhibition", {strength}),
  )
  watchValue("focus", "inhibition", inhibition.set)
  watchValue("page", "settings", (settings) => {
    showSettings(sliders, settings)
    for (const [name, note] of Object.entries(NOTES)) {
      sliders[name].note(sliders[name].input.disabled ? "not used by this model" : note(sliders[name].input.valueAsNumber, settings))
    }
    inhibition.enable(uses("lateral_radius"))
    inhibition.note(uses("lateral_radius") ? "makes mean field oscillate" : "not used by this model")
  })
  return {...sliders, inhibition}
}

export function sidebar() {
  const sliders = settingSliders()
  for (const [name, each] of Object.entries(sliders)) each.dataset.setting = name
  const fields = Object.fromEntries(Object.keys(facts.settings).map((name) => [name, settingControl(name, set(name))]))
  const more = dialog("All settings", el(".fields", Object.values(fields)))
  watchValue("page", "settings", (settings) => showSettings(fields, settings))
  return el(
    "aside.sidebar", {"aria-label": "Settings"},
    el(".group.start", el("h2", "Start from"), sourceControls()),
    el(".group.shape", el("h2", "Shape the model"), sliders.radius, sliders.lateral_radius, sizeBox()),
    el(".group.mean-field", el("h2", "Mean field"), sliders.damping, sliders.inhibition, sliders.iterations),
    el(".group.learning", el("h2", "Learning"), sliders.learning_rate, sliders.gibbs_steps, button("More settings…", () => more.showModal())),
    more,
  )
}
