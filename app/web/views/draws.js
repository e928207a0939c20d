// @ts-check
// The controls beside Explore's draws: the temperature, and tempering's ladder with its swap rates.
import {slider} from "lab/controls.js"
import {el, fill} from "lab/dom.js"
import {sendLatest} from "lab/wire.js"

/** @typedef {{temperature: number, hottest: number, tempered: boolean, swap_rates: number[]}} Draws */

/** @param {number} share */
const percent = (share) => `${Math.round(100 * share)}%`

/**
 * `.set(draws)` takes the server's values.
 * @param {string} part
 */
export function drawControls(part) {
  const choose = (/** @type {string} */ name) => (/** @type {number} */ value) => sendLatest(part, name, {[name]: value})
  const temperature = slider(
    {label: "Temperature", range: [0.2, 3], step: 0.05, note: "", doc: "The energy is divided by it, at once and in this view only. 1 is the model itself."},
    choose("temperature"),
    (/** @type {number} */ value) => temperature.note(value === 1 ? "the model itself" : value < 1 ? "colder: likelier images" : "hotter: more noise"),
  )
  const hottest = slider(
    {label: "Hottest copy", range: [1, 10], step: 0.1, note: "", doc: "Each chain swaps with hotter copies of itself, up to this many times its temperature. If swaps are rare, lower it."},
    choose("hottest"),
  )
  const bars = el(".swap-bars", {role: "img"}), range = el("p.note")
  const ladder = el(".ladder", hottest, bars, range)
  const box = el(".draw-controls", temperature, ladder)

  /** @param {Draws} draws */
  function set(draws) {
    const rates = draws.swap_rates
    temperature.set(draws.temperature)
    hottest.set(draws.hottest)
    ladder.hidden = !draws.tempered
    fill(bars, rates.map((rate) => el("i", {style: `--share: ${percent(rate)}`})))
    bars.ariaLabel = bars.title = `Swap rates between neighbouring temperatures, from cold to hot: ${rates.map(percent).join(", ")}`
    range.textContent = rates.length ? `swap rates: ${Math.round(100 * Math.min(...rates))}–${percent(Math.max(...rates))}` : "swap rates"
  }
  return Object.assign(box, {set})
}
