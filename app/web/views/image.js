// The image, its hidden maps, and the selected unit's windows and equation.
import {card} from "lab/card.js"
import {button, el, fill, fixed, segmented, signed} from "lab/dom.js"
import {drawable} from "lab/drawing.js"
import {outline, pictures, scale} from "lab/pictures.js"
import {current, send, sendLatest, watch} from "lab/wire.js"

const MOVES = {ArrowLeft: [0, 0, -1], ArrowRight: [0, 0, 1], ArrowUp: [0, -1, 0], ArrowDown: [0, 1, 0], PageUp: [-1, 0, 0], PageDown: [1, 0, 0]}

function equation({grid, place, terms, probability, pooled, depth}) {
  const sum = Object.values(terms).reduce((a, b) => a + b), sigmoid = 1 / (1 + Math.exp(-sum))
  const row = (name, value) => el(".term", el("span", name), el("span", value))
  const isSettled = Math.abs(sigmoid - probability) < 0.015
  return [
    el("strong", grid[1] * grid[2] > 1 ? `Unit (${place.join(", ")})` : `Unit ${place[0]}`),
    row(depth > 1 ? "layer below" : "image", signed(terms.input)),
    "neighbours" in terms && row("neighbours", signed(terms.neighbours)),
    row("bias", signed(terms.bias)),
    el(".term.sum", el("span", pooled ? "P(on), pooled" : `σ(${signed(sum)})`), el("strong", fixed(pooled || isSettled ? probability : sigmoid))),
    !pooled && !isSettled && el(".term.unsettled", el("span", "mean field has"), el("span", fixed(probability))),
  ]
}

export function imageCard(part = "image", focus = "focus") {
  const image = pictures({label: "The image. Draw on it with the pointer."})
  const free = pictures({label: "The pixels that Repair may change"})
  const maps = pictures({label: "Hidden maps"})
  const terms = el(".equation", {"aria-live": "off"})
  const [window, neighbourhood, dot] = [el(".outline"), el(".outline.dashed"), el(".outline.dot")]
  let pen = "draw"
  const pens = segmented("Pen", {draw: "Draw", erase: "Erase"}, (value) => pens.set(pen = value))
  const repair = button("Repair", () => send(part, "repair"), {title: "Let the model fill in what you drew over or erased"})
  pens.set(pen)
  drawable(image, part, () => pen === "erase")
  free.classList.add("free")

  // A dense layer's units are laid out as one square.
  const layout = ({grid}) => grid[1] * grid[2] > 1 ? grid : [1, current(part).maps.height, current(part).maps.width]
  const placeOf = (unit) => {
    const [, rows, columns] = layout(unit)
    return [Math.floor(unit.number / (rows * columns)), Math.floor(unit.number / columns) % rows, unit.number % columns]
  }
  function choose(place) {
    const {unit} = current(part), sizes = layout(unit)
    const [map, row, column] = place.map((index, axis) => Math.max(0, Math.min(sizes[axis] - 1, Math.floor(index))))
    sendLatest(focus, "unit", {unit: Math.min((map * sizes[1] + row) * sizes[2] + column, unit.grid.reduce((a, b) => a * b) - 1)})
  }
  Object.assign(maps, {tabIndex: 0, role: "application", ariaLabel: "Hidden maps. Arrow and page keys select a unit, and Enter draws across its window."})
  maps.onclick = (event) => {
    const map = maps.tiles.indexOf(event.target.closest(".tile"))
    if (map < 0) return
    const {left, top, width, height} = maps.tiles[map].getBoundingClientRect(), [, rows, columns] = layout(current(part).unit)
    choose([map, rows * (event.clientY - top) / height, columns * (event.clientX - left) / width])
  }
  maps.onkeydown = (event) => {
    if (event.key === "Enter") { // The keyboard's pen: a stroke across the selected unit's window.
      const {window: [top, bottom, left, right], shape: [height, width]} = current(part).unit
      send(part, "stroke", {points: [left + 1, right - 1].map((x) => [x / width, (top + bottom) / 2 / height]), erase: pen === "erase"})
    }
    if (!MOVES[event.key]) return
    event.preventDefault()
    choose(placeOf(current(part).unit).map((index, axis) => index + MOVES[event.key][axis]))
  }

  const next = button("Next", () => send(focus, "image", {by: 1}), {"aria-label": "Next image"})
  const view = card(
    {
      name: "image", title: "Image → hidden maps",
      actions: [pens, repair, button("Clear", () => send(part, "clear")), next],
    },
    el(".stacked", image, free), maps, terms,
  )
  watch(part, (shown, changed) => {
    for (const [name, each] of Object.entries({image, free, maps})) if (changed.has(name)) each.draw(shown[name])
    if (!shown.unit || !shown.maps) return
    const {unit} = shown, [map, row, column] = placeOf(unit), size = layout(unit).slice(1)
    outline(window, image.tiles[0], unit.window, unit.shape)
    outline(neighbourhood, maps.tiles[map], unit.neighbourhood, size)
    outline(dot, maps.tiles[map], [row, row + 1, column, column + 1], size)
    if (changed.has("unit")) {
      const dashed = !unit.neighbourhood ? "" : `, the dashed one its ${unit.pooled ? "block" : "neighbours"}`
      fill(terms, equation(unit))
      fill(view.hint, scale(null, shown.image), ` Click a unit: the box is its window${dashed}.`)
    }
    repair.textContent = shown.repairing ? "Repairing…" : "Repair"
  })
  return view
}
