// Controls whose value lives on the server. `onchange` returns the promise of a command, and `.set` gives the
// server's value, which the control takes as soon as none of its own changes is on the way, refused or not.
import {el, fill, fixed, uniqueId} from "lab/dom.js"
import {facts} from "lab/facts.js"
import {commitOnLeaving} from "lab/typing.js"

function control({label, doc, live, note}, input, {read, write, event = "change"}, onchange, ...extras) {
  const id = uniqueId(), noteLine = el("p.note", {id: `${id}-note`}, note ?? doc)
  let pending = 0, settled
  input.id = id
  input.setAttribute("aria-describedby", noteLine.id)
  async function commit() {
    pending++
    const accepted = await onchange(read())
    if (!--pending && settled !== undefined) write(settled)
    return accepted
  }
  if (input.type === "text") commitOnLeaving(input, commit)
  else input.addEventListener(event, commit)
  const badge = live != null && el(live ? "span.badge.live" : "span.badge", live ? "live" : "restarts")
  const box = el(".control", {title: doc}, el(".control-head", el("label", {for: id}, label), badge, extras), input, noteLine)
  return Object.assign(box, {
    input,
    note: (...children) => fill(noteLine, children),
    set(value) {
      const isNew = value !== settled
      settled = value
      if (!pending && isNew) write(value)
    },
    enable(enabled) { input.disabled = !enabled; box.classList.toggle("unused", !enabled) },
  })
}

/** `about` is {label, doc, live, note, range: [low, high], step}. `oninput` follows the handle at once. */
export function slider(about, onchange, oninput = () => {}) {
  const {range: [low, high], step = 1} = about
  const input = el("input", {type: "range", min: low, max: high, step: step ?? "any"}), output = el("output", {"aria-hidden": "true"})
  const show = (value) => {
    const digits = Math.max(`${step}`.split(".")[1]?.length ?? 0, Math.min(`${value}`.split(".")[1]?.length ?? 0, 4))
    output.textContent = fixed(value, digits)
    input.style.setProperty("--share", `${100 * (value - input.min) / (input.max - input.min)}%`)
    oninput(value)
  }
  const write = (value) => {
    // A value from beyond the usual range stretches it, but not under the hand that drags.
    if (value > input.max || !input.matches(":focus")) input.max = value > high ? 2 * value : high
    input.value = value
    show(value)
  }
  const read = () => { show(input.valueAsNumber); return input.valueAsNumber }
  return control(about, input, {read, write, event: "input"}, onchange, output)
}

/** `choices` maps values to their texts. `.offer(choices)` replaces them. */
export function select(about, choices, onchange) {
  const input = el("select")
  const offer = (all) => fill(input, Object.entries(all).map(([value, text]) => el("option", {value}, text)))
  offer(choices)
  const box = control(about, input, {read: () => input.value, write: (value) => { input.value = value }}, onchange)
  return Object.assign(box, {offer})
}

/** The control for a `declaration()` of app/protocol/facts.py, or for a run's setting by its name. Numbers are typed. */
export function settingControl(setting, onchange) {
  const about = typeof setting === "string" ? facts.settings[setting] : setting
  if (about.kind === "choice") return select(about, Object.fromEntries(about.choices.map((value) => [value, value])), onchange)
  if (about.kind === "switch") {
    const input = el("input", {type: "checkbox"})
    return control(about, input, {read: () => input.checked, write: (value) => { input.checked = value }}, onchange)
  }
  // The server reads the text, and names what is wrong with it.
  const input = el("input", {type: "text", inputmode: about.kind === "number" && "decimal", placeholder: about.default == null && "auto"})
  return control(about, input, {read: () => input.value, write: (value) => { input.value = value ?? "" }}, onchange)
}
