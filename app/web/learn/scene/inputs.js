// @ts-check
// What a hand or a keyboard can do in a pane. All places are shares of the pane's width and height.
import {el} from "lab/dom.js"

/**
 * @import {Pair} from "lab/learn/scene/marks.js"
 * @typedef {{kind: string, label: string, at: Pair, step: Pair, pressed: boolean | null, reading: string, drags: boolean,
 *   term?: string}} Input each kind has only some of these
 * @typedef {(label: string, points: Pair[], begins: boolean) => Promise<unknown>} Work
 * @typedef {HTMLElement & {show: (input: Input) => void}} InputElement
 */

/** @type {Record<string, Pair>} */
const ARROWS = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]}
const KEYS_OF_A_SURFACE = "Arrow keys move the cursor, and Enter clicks."
const within = (/** @type {number} */ share) => Math.min(Math.max(share, 0), 1)

/**
 * @param {HTMLElement} element
 * @param {Pair} place
 */
const put = (element, [x, y]) => Object.assign(element.style, {left: `${100 * within(x)}%`, top: `${100 * within(y)}%`})

/**
 * @param {PointerEvent} event
 * @param {HTMLElement} area
 * @returns {Pair}
 */
function placeOf({clientX, clientY}, area) {
  const {left, top, width, height} = area.getBoundingClientRect()
  return [within((clientX - left) / width), within((clientY - top) / height)]
}

/**
 * The places after `from`, up to `to`, no further apart than half a step, so that a quick stroke has no gaps.
 * @param {Pair} from
 * @param {Pair} to
 * @param {Pair} step
 * @returns {Pair[]}
 */
function between([x0, y0], [x, y], [across, down]) {
  const count = Math.ceil(2 * Math.max(across && Math.abs(x - x0) / across, down && Math.abs(y - y0) / down)) || 1
  return Array.from({length: count}, (_, at) => [x0 + (x - x0) * (at + 1) / count, y0 + (y - y0) * (at + 1) / count])
}

/**
 * @param {Input} first
 * @param {HTMLElement} area
 * @param {Work} work
 * @returns {InputElement}
 */
function button({label}, area, work) {
  const element = el("button.spot", {type: "button", "aria-label": label, title: label, onclick: () => work(label, [], true)})
  element.show = (/** @type {Input} */ {at, pressed}) => {
    put(element, at)
    element.ariaPressed = pressed
  }
  return element
}

/** @type {typeof button} */
function handle(first, area, work) {
  const {label, step: [across, down]} = first
  const element = el(".handle", {role: "slider", tabindex: 0, "aria-label": label, "aria-orientation": across ? "horizontal" : "vertical"})
  let {at} = first, onTheWay = 0
  async function move(/** @type {Pair} */ [x, y]) {
    at = [across ? within(x) : at[0], down ? within(y) : at[1]]
    onTheWay++
    await work(label, [at], false)
    onTheWay--
  }
  element.onpointerdown = (/** @type {PointerEvent} */ event) => element.setPointerCapture(event.pointerId)
  element.onpointermove = (/** @type {PointerEvent} */ event) => element.hasPointerCapture(event.pointerId) && move(placeOf(event, area))
  element.onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (!(event.key in ARROWS)) return
    event.preventDefault()
    const [right, below] = ARROWS[event.key]
    // Along one axis, as on any slider, up and right both mean more.
    move([at[0] + across * (down ? right : right - below), at[1] + down * (across ? below : below - right)])
  }
  element.show = (/** @type {Input} */ input) => {
    if (onTheWay <= 1) ({at} = input) // or else quick presses of a key would start from an old place
    put(element, input.at)
    element.ariaValueNow = Math.round(100 * within(across ? input.at[0] : 1 - input.at[1]))
    element.ariaValueText = input.reading
  }
  return element
}

/** @type {typeof button} */
function surface({label, step, drags}, area, work) {
  const cursor = el("i.cursor", {style: `width: ${100 * step[0]}%; height: ${100 * step[1]}%`})
  const keys = drags ? `${KEYS_OF_A_SURFACE} With Shift they drag.` : KEYS_OF_A_SURFACE
  const element = el(drags ? ".surface.drags" : ".surface", {role: "application", tabindex: 0, "aria-label": `${label}. ${keys}`, "data-label": label}, cursor)
  // The cursor keeps to the middles of the steps, which in an image are its pixels.
  const snapped = (/** @type {Pair} */ place) => /** @type {Pair} */ (place.map((share, axis) => {
    const size = step[axis] || 1
    return size * (Math.min(Math.max(Math.floor(share / size), 0), Math.round(1 / size) - 1) + 0.5)
  }))
  let at = snapped([0.5, 0.5]), isDown = false
  function go(/** @type {Pair} */ to, /** @type {boolean} */ begins) {
    work(label, begins ? [to] : between(at, to, step), begins)
    put(cursor, snapped(at = to))
  }
  // The marks lie above the surface, so that they can be pointed at, and so their events are heard on the whole area.
  const isOurs = (/** @type {Event} */ {target}) => element.isConnected && !(/** @type {Element} */ (target)).closest(".spot, .handle")
  area.addEventListener(drags ? "pointerdown" : "click", (event) => {
    if (!isOurs(event) || event.button) return
    const pointer = /** @type {PointerEvent} */ (event)
    if (drags) area.setPointerCapture(pointer.pointerId)
    go(placeOf(pointer, area), true)
  })
  area.addEventListener("pointermove", (event) => isOurs(event) && area.hasPointerCapture(event.pointerId) && go(placeOf(event, area), false))
  element.onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Enter" || event.key === " ") go(snapped(at), true)
    else if (event.key in ARROWS) {
      const [right, below] = ARROWS[event.key], [x, y] = snapped(at), to = snapped([x + right * step[0], y + below * step[1]])
      if (drags && event.shiftKey && !isDown) go([x, y], true)
      if ((isDown = drags && event.shiftKey)) go(to, false)
      else put(cursor, at = to)
    } else return
    event.preventDefault()
  }
  put(cursor, at)
  return Object.assign(element, {show() {}})
}

/** @type {Record<string, typeof button>} */
export const INPUTS = {button, handle, surface}
