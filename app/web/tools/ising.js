// @ts-check
// The Ising model: a lattice to train on, and the physics of the draws beside the data's.
import {card} from "lab/card.js"
import {chart} from "lab/charts/chart.js"
import {button, el, fill, fixed, progress, uniqueId, whole} from "lab/dom.js"
import {pictures} from "lab/pictures.js"
import {send, watch, watchValue} from "lab/wire.js"

/** @typedef {{images: Record<string, any>, table: string[][], charts: Record<string, any>, steps: number, has_mixed: boolean, of: string}} Found */

const CHARTS = {
  magnetisation: ["Magnetisation", "An image's mean spin. In the cold, most point one way: up or down."],
  energy: ["Energy", "From −2, if all neighbours agree, to 0 in noise. It is the lattice's, not the model's E(v, h)."],
  correlation: ["Correlation", "Dashed: pairs across the border. Only a periodic model keeps up there."],
}

/** @param {string} label */
function field(label) {
  const input = el("input", {type: "text", inputmode: "decimal", id: uniqueId()}), note = el("p.note", {id: uniqueId()})
  input.setAttribute("aria-describedby", note.id)
  return {input, note, box: el(".control", el(".control-head", el("label", {for: input.id}, label)), input, note)}
}

/** @param {string} part */
function latticeForm(part) {
  const side = field("Side"), temperature = field("Temperature")
  temperature.input.placeholder = "critical"
  watchValue(part, "limits", (/** @type {any} */ limits) => {
    if (!limits) return
    side.note.textContent = `${limits.side.join(" to ")} spins`
    temperature.note.textContent = `${limits.temperature.join(" to ")}; critical: ${fixed(limits.critical, 3)}`
  })
  watchValue(part, "lattice", (/** @type {any} */ lattice) => {
    side.input.value = lattice?.side ?? ""
    temperature.input.value = lattice?.temperature ?? ""
  })
  const train = el("button", {type: "submit"}, "Train on this lattice")
  async function onsubmit(/** @type {Event} */ event) {
    event.preventDefault()
    train.textContent = "Making the data…"
    await send(part, "train", {side: side.input.value, temperature: temperature.input.value})
    train.textContent = "Train on this lattice"
  }
  return el("form.lattice", {onsubmit}, side.box, temperature.box, train)
}

/** @param {string[][]} rows */
const table = (rows) => el(
  "table",
  el("thead", el("tr", el("td"), ["Data", "Draws"].map((text) => el("th", {scope: "col"}, text)))),
  el("tbody", rows.map(([name, ...cells]) => el("tr", el("th", {scope: "row"}, name), cells.map((cell) => el("td", cell))))),
)

/** @param {string} part */
function results(part) {
  const sheets = {data: pictures({label: "Data", columns: 4, gap: 3}), draws: pictures({label: "Draws", columns: 4, gap: 3})}
  const charts = Object.entries(CHARTS).map(([name, [title, hint]]) => ({name, title, hint, view: chart()}))
  const numbers = el(".numbers")
  const box = el(
    ".results", {hidden: true},
    card({title: "Data", name: "ising-data", hint: "Unseen states. Up is on."}, sheets.data),
    card({title: "Draws", name: "ising-draws", hint: "States that follow the model's p(v)."}, sheets.draws),
    el("section.card", {"aria-label": "Estimates, with their standard errors", "data-view": "ising-numbers"}, numbers),
    charts.map(({name, title, hint, view}) => card({title, name: `ising-${name}`, hint}, view)),
  )
  watchValue(part, "found", (/** @type {Found | null} */ found) => {
    box.hidden = !found
    if (!found) return
    for (const [name, sheet] of Object.entries(sheets)) sheet.draw(found.images[name])
    for (const {name, view} of charts) view.draw(found.charts[name])
    fill(numbers, table(found.table), el("p.hint", "Estimates, ± one standard error."))
  })
  return box
}

/**
 * @param {HTMLElement} body
 * @param {string} part
 */
export function mount(body, part) {
  const steps = el("select", {"aria-label": "Steps of each chain"}, [1000, 10000].map((value) => el("option", {value}, `${whole(value)} steps`)))
  const compare = button("Compare draws with data", () => send(part, "compare", {steps: Number(steps.value)}), {class: "primary"})
  const preset = button("Open the Ising preset", () => send(part, "preset"), {class: "primary"})
  const bar = progress("Drawing", async () => { await send(part, "cancel"); compare.focus() })
  const controls = el(".row", compare, steps), warning = el("p.warning", {role: "status"})
  fill(
    body,
    el("p", "Spins like to agree with their four neighbours, and heat stirs them. Has the model learned that physics from pictures?"),
    el(".actions", preset, controls, bar, latticeForm(part)), warning, results(part),
  )
  watch(part, (/** @type {any} */ {has_spins: hasSpins, progress: share, found, is_outdated: isOutdated}) => {
    const hadFocus = [controls, preset].some((each) => each.contains(document.activeElement))
    bar.set(share)
    preset.hidden = hasSpins !== false
    controls.hidden = !hasSpins || share != null
    if (hadFocus && share != null) bar.lastChild.focus()
    warning.hidden = !found || (found.has_mixed && !isOutdated)
    if (warning.hidden) return
    warning.textContent = isOutdated
      ? `The model has changed since this: ${found.of}.`
      : `After ${whole(found.steps)} steps, chains from noise and from data still differ, so these draws may not follow p(v) yet.`
  })
}
