// @ts-check
// One pane of a scene: its title, axes, images, marks and inputs.
import {el, fill} from "lab/dom.js"
import {INPUTS} from "lab/learn/scene/inputs.js"
import {drawnMark} from "lab/learn/scene/marks.js"
import {relight} from "lab/learn/scene/terms.js"
import {palette} from "lab/pictures.js"
import {svg} from "lab/svg.js"

/**
 * @import {Input, InputElement, Work} from "lab/learn/scene/inputs.js"
 * @import {Mark, Pair} from "lab/learn/scene/marks.js"
 * @typedef {{title: string, x: Pair, y: Pair, axes: string[], aspect: number, marks: Mark[], inputs: Input[]}} Pane
 * @typedef {HTMLElement & {draw: (pane: Pane) => void}} PaneElement
 */

const PIXELS_A_TICK = 32
const GREYS = Uint32Array.from({length: 256}, (_, level) => 0xff000000 + 0x010101 * level)

/**
 * Round numbers along an axis, each with its share of the way from `start` to `end`.
 * @param {Pair} range
 * @param {number} pixels
 * @returns {[string, number][]}
 */
function ticks([start, end], pixels) {
  const least = Math.abs(end - start) / Math.max(pixels / PIXELS_A_TICK, 2), decade = 10 ** Math.floor(Math.log10(least))
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10)
  const first = Math.ceil(Math.min(start, end) / step - 1e-9), last = Math.floor(Math.max(start, end) / step + 1e-9)
  return Array.from({length: last - first + 1}, (_, at) => Number(((first + at) * step).toPrecision(6)))
    .map((value) => [`${value}`.replace("-", "−"), (value - start) / (end - start)])
}

/**
 * @param {Pane} pane
 * @param {Pair} size
 */
const axes = ({x, y, axes: [across, up]}, [width, height]) => svg(
  "g", {class: "axes"},
  across && [
    svg("path", {d: `M0,${height}H${width}`}),
    ticks(x, width / 1.6).map(([text, share]) => svg("text", {x: share * width, y: height + 11}, text)),
    svg("text", {x: width / 2, y: height + 27}, across),
  ],
  up && [
    svg("path", {d: `M0,0V${height}`}),
    ticks(y, height).map(([text, share]) => svg("text", {x: -5, y: (1 - share) * height, class: "beside"}, text)),
    svg("text", {transform: `translate(-45,${height / 2}) rotate(-90)`}, up),
  ],
)

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Mark} image
 */
function paint(canvas, {pixels, shape: [height, width], signed, smooth, photograph, points: [x0, y0, x1, y1], term}) {
  const colours = photograph ? GREYS : palette(signed), levels = atob(pixels)
  if (levels.length !== width * height) throw new Error("The figure's size is wrong.")
  const data = Uint32Array.from(levels, (level) => colours[level.charCodeAt(0)])
  Object.assign(canvas, {width, height, className: smooth ? "smooth" : ""})
  canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(data.buffer), width), 0, 0)
  const percent = (/** @type {number} */ share) => `${100 * Math.abs(share)}%`
  Object.assign(canvas.style, {left: percent(Math.min(x0, x1)), top: percent(Math.min(y0, y1)), width: percent(x1 - x0), height: percent(y1 - y0)})
  canvas.dataset.term = term ?? ""
}

/**
 * @param {Work | null} work null for a pane that is only looked at
 * @returns {PaneElement}
 */
export function paneView(work) {
  const title = el(".pane-title"), images = el(".images"), drawing = svg("svg", {class: "marks", role: "img"})
  const area = el(".area", images, drawing), view = el(".pane", title, area)
  /** @type {Map<string, InputElement>} they outlive a redrawing, and so keep the focus and the pointer */
  const inputs = new Map()
  /** @type {Pane | null} */
  let shown = null
  /** @type {Pair} */
  let size = [0, 0]

  function drawMarks() {
    if (!shown || !size[0]) return
    drawing.setAttribute("viewBox", `0 0 ${size.join(" ")}`)
    fill(drawing, axes(shown, size), shown.marks.filter(({kind}) => kind !== "image").map((mark) => drawnMark(mark, size)))
    relight(view)
  }

  function drawImages() {
    const all = shown?.marks.filter(({kind}) => kind === "image") ?? []
    if (all.length !== images.children.length) fill(images, all.map(() => el("canvas")))
    all.forEach((image, at) => paint(images.children[at], image))
  }

  function showInputs(/** @type {Input[]} */ wanted, /** @type {Work} */ onwork) {
    for (const [label, element] of inputs) {
      if (!wanted.some((input) => input.label === label) && inputs.delete(label)) element.remove()
    }
    for (const input of wanted) {
      const element = inputs.get(input.label) ?? area.appendChild(INPUTS[input.kind](input, area, onwork))
      inputs.set(input.label, element)
      element.dataset.term = input.term ?? ""
      element.show(input)
    }
  }

  new ResizeObserver(([{contentRect}]) => {
    size = [contentRect.width, contentRect.height]
    drawMarks()
  }).observe(area)
  area.classList.add("pictures") // they hear of a new theme
  area.addEventListener("themechange", drawImages)

  view.draw = (/** @type {Pane} */ pane) => {
    shown = pane
    title.textContent = pane.title
    drawing.ariaLabel = [pane.title, ...pane.axes].filter(Boolean).join("; ") || "Part of the figure"
    view.style.setProperty("--aspect", Number(pane.aspect))
    view.classList.toggle("with-x", Boolean(pane.axes[0]))
    view.classList.toggle("with-y", Boolean(pane.axes[1]))
    if (work) showInputs(pane.inputs, work)
    drawImages()
    drawMarks()
  }
  return view
}
