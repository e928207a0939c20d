// Play, step and reset, the timeline, and the layer picker.
import {button, el, fill, segmented, whole} from "lab/dom.js"
import {current, send, sendLatest, watch, watchValue} from "lab/wire.js"

const playOrPause = () => send("page", current("page").progress?.playing ? "pause" : "play")

function timeline() {
  const input = el("input", {type: "range", min: 0, step: 1, "aria-label": "Timeline", title: "Go back to an earlier update"})
  const ticks = el(".ticks"), status = el("span.position")
  let pending = 0
  function show() {
    const {progress: {update, planned, backend}, stops = [], settings} = current("page")
    fill(status, "update ", el("strong", whole(update)), ` of ${whole(planned)} · seed ${settings?.seed} · ${backend.toUpperCase()}`)
    const end = Math.max(planned, ...stops, 1)
    fill(ticks, stops.map((stop) => el("i", {style: `left: ${100 * stop / end}%`})))
    input.style.setProperty("--share", `${100 * update / end}%`)
    if (!pending) Object.assign(input, {max: end, value: update})
  }
  async function scrub(update) {
    pending++
    await sendLatest("page", "scrub", {update})
    if (!--pending) show()
  }
  input.oninput = () => scrub(input.valueAsNumber)
  input.onkeydown = (event) => { // The arrow keys go from stop to stop.
    const by = {ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1}[event.key], {stops, progress} = current("page")
    if (!by) return
    event.preventDefault()
    scrub(stops[stops.indexOf(progress.update) + by] ?? progress.update)
  }
  watch("page", (shown) => shown.progress && !input.matches(":active") && show())
  input.onchange = () => pending || show()
  return [el(".timeline", input, ticks), status]
}

function layerPicker() {
  const box = el(".layers")
  watch("focus", ({layers, depth}) => {
    if (box.lastChild?.children.length !== layers) {
      const names = Object.fromEntries(Array.from({length: layers}, (_, index) => [index + 1, `${index + 1}`]))
      fill(box, "Layer ", segmented("Layer", names, (value) => send("focus", "depth", {depth: Number(value)})))
    }
    box.lastChild.set(depth)
    box.hidden = layers < 2
  })
  return box
}

export function transport(...extras) {
  const play = button("Play", playOrPause, {class: "primary play"})
  const size = el("select", {"aria-label": "Size of a step"}, ["phase", "update", "epoch"].map((value) => el("option", {value}, value)))
  const step = () => send("page", "step", {size: size.value})
  watchValue("page", "progress", ({playing, finished}) => {
    const text = playing ? "Pause" : finished ? "Train on" : "Play"
    if (play.textContent !== text) play.textContent = text
    play.dataset.playing = playing
  })

  const undo = button("Undo", () => send("page", "undo").then(() => play.focus()), {hidden: true})
  watchValue("page", "undo", (update) => {
    undo.hidden = update == null
    undo.title = undo.ariaLabel = `Undo: back to the run at update ${whole(update ?? 0)}`
  })

  const row = el(
    ".transport", play, el(".joined", button("Step", step), size),
    button("Reset", () => send("page", "reset"), {title: "Train from nothing, with the same seed"}),
    button("New seed", () => send("page", "new_seed"), {title: "Train from nothing, with another seed"}),
    undo, timeline(), layerPicker(), extras,
  )
  return Object.assign(row, {playOrPause, step})
}
