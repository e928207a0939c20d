// A step's experiment: its controls, its numbers and its figures.
import {button, el, fill, progress, uniqueId, whole} from "lab/dom.js"
import {player} from "lab/learn/player.js"
import {send, sendLatest} from "lab/wire.js"

const SUBSCRIPTS = "₁₂₃₄₅₆₇₈₉"
const LARGEST_ENTRY = 12
const text = (stop) => typeof stop === "number" ? whole(stop).replace("-", "−") : typeof stop === "boolean" ? stop ? "on" : "off" : `${stop}`

function stopsControl({label, stops}, onchange) {
  const id = uniqueId()
  if (typeof stops[0] !== "number") {
    const input = el("select", {id, onchange: () => onchange(stops[input.selectedIndex])}, stops.map((stop) => el("option", text(stop))))
    return Object.assign(el(".knob", el("label", {for: id}, label), input), {set(value) { input.selectedIndex = stops.indexOf(value) }})
  }
  const output = el("output", {"aria-hidden": "true"})
  const set = (value) => {
    input.value = stops.indexOf(value)
    input.ariaValueText = output.textContent = text(value)
    input.style.setProperty("--share", `${100 * input.value / input.max}%`)
  }
  const input = el("input", {id, type: "range", min: 0, max: stops.length - 1, oninput() {
    set(stops[input.value])
    onchange(stops[input.value])
  }})
  return Object.assign(el(".knob.slides", el("label", {for: id}, label), output, input), {set})
}

/** A list of numbers, or a matrix, which is shown with a row for each of its columns, as the graph has it. */
function tableControl({label, axes: [across, down]}, onchange) {
  const box = el(".knob.entries", {role: "group", "aria-label": label})
  let inputs = null
  const read = () => down ? inputs[0].map((_, i) => inputs.map((row) => row[i].valueAsNumber)) : inputs[0].map((input) => input.valueAsNumber)
  const oninput = () => inputs.flat().every((input) => input.validity.valid) && onchange(read())
  box.set = (value) => {
    const rows = down ? value[0].map((_, j) => value.map((row) => row[j])) : [value]
    if (!inputs) {
      inputs = rows.map((row, j) => row.map((_, i) => el("input", {
        type: "number", required: true, min: -LARGEST_ENTRY, max: LARGEST_ENTRY, step: "any", oninput,
        title: `From −${LARGEST_ENTRY} to ${LARGEST_ENTRY}`,
        "aria-label": `${label} ${across}${i + 1}${down ? ` ${down}${j + 1}` : ""}`,
      })))
      fill(box, el(
        "table", el("tr", el("th", label), rows[0].map((_, i) => el("th", across + SUBSCRIPTS[i]))),
        inputs.map((row, j) => el("tr", down ? el("th", down + SUBSCRIPTS[j]) : el("td"), row.map((input) => el("td", input)))),
      ))
    }
    inputs.forEach((row, j) => row.forEach((input, i) => {
      if (input !== document.activeElement) input.value = rows[j][i]
    }))
  }
  return box
}

const numberTile = ({label, kind, values}) => el(
  ".number", el("span.what", label, " ", el("span.badge", kind)),
  el("span.values", values.map(([variant, value]) => el("span", variant && el("small", variant), el("b", value)))),
)

export function bench(experiment) {
  let chosen = {}, seed = 0, pending = 0, drawn = null, watched = {run: null, frames: 0}, last
  async function rerun() {
    pending++
    await sendLatest("page", "run", {controls: chosen, seed})
    if (!--pending) adopt(last)
  }
  const controls = experiment.controls.map((about) => Object.assign(
    (about.stops ? stopsControl : tableControl)(about, (value) => { chosen = {...chosen, [about.name]: value}; rerun() }),
    {setting: about.name},
  ))
  const seedText = el("span.hint")
  const seeds = experiment.seeded && el(".knob.seeds", button("New seed", () => { seed++; rerun() }), seedText)
  const panel = el(".knobs", {hidden: true}, controls, seeds)
  const numbers = el(".numbers"), films = player(experiment)
  const waiting = el("p.waiting", "The experiment runs here, once you have made your prediction.")
  const running = progress("Running", () => send("page", "cancel"))
  const again = button("Run the experiment", rerun, {class: "primary"})
  const box = el("section.bench", {"aria-label": "Experiment"}, panel, numbers, el(".clock", running, films.bar), films.figures, waiting, again)

  function adopt(run) {
    if (!run || pending) return
    ({controls: chosen, seed} = run)
    for (const control of controls) control.set(chosen[control.setting])
    seedText.textContent = `seed ${seed}`
  }

  function showFilms(shown, run) {
    const arrived = Array.from({length: run.stills}, (_, at) => shown[`still${at}`])
    if (!arrived.every((still) => still?.run === run.id && still.finished === run.finished)) return
    films.figures.classList.toggle("stale", !arrived.length)
    if (!arrived.length || (drawn?.length === arrived.length && arrived.every((still, at) => still === drawn[at]))) return
    // A run that was watched as it went need not be played again. One that came from the cache does.
    watched = {run: run.id, frames: (watched.run === run.id ? watched.frames : 0) + 1}
    const sorted = []
    for (const {film, at, figure} of drawn = arrived) (sorted[film] ??= []).push([at, figure])
    films.show(sorted, {finished: run.finished && !run.preview, fromStart: watched.frames < 5})
    if (run.finished) box.dataset.run = run.id
  }

  box.show = (shown, {ran, mayRun}) => {
    const {run} = shown, isLive = Boolean(run && !run.preview)
    if (run !== last) {
      adopt(last = run)
      fill(numbers, isLive && run.numbers.map(numberTile))
    }
    panel.hidden = !ran || !(controls.length || seeds)
    running.set(isLive ? shown.progress : null)
    again.hidden = isLive || !mayRun
    waiting.hidden = isLive || mayRun
    if (run) showFilms(shown, run)
    else films.show(drawn = [], {})
    box.classList.toggle("previewing", Boolean(run?.preview))
    box.dataset.state = !isLive ? "waiting" : run.finished ? "finished" : "running"
  }
  return box
}
