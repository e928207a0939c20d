// @ts-check
// One view of Explore or Compare, alone in its frame with the controls that change it.
import {filtersCard as filterPairCard} from "lab/compare/filters.js"
import {button, el, fill, whole} from "lab/dom.js"
import {layerPicker} from "lab/explore/layers.js"
import {settingSliders} from "lab/explore/sidebar.js"
import {facts} from "lab/facts.js"
import {sideFantasies} from "lab/pages/compare.js"
import {playButton} from "lab/transport.js"
import {fantasiesCard} from "lab/views/fantasies.js"
import {filtersCard} from "lab/views/filters.js"
import {imageCard} from "lab/views/image.js"
import {phasesCard} from "lab/views/phases.js"
import {plainViews} from "lab/views/plain.js"
import {send, watch, watchValue} from "lab/wire.js"

/** @import {Embeddable} from "lab/embed/link.js" */

/** @type {Record<string, Record<string, () => unknown>>} by page and name. Any other is a plain view. */
const CARDS = {
  explore: {fantasies: fantasiesCard, image: imageCard, filters: filtersCard, phases: phasesCard},
  compare: {fantasies: () => ["a", "b"].map(sideFantasies), filters: filterPairCard},
}

function training() {
  const position = el("p.note")
  watchValue("page", "progress", (/** @type {{update: number, planned: number}} */ {update, planned}) => {
    position.textContent = `update ${whole(update)} of ${whole(planned)}`
  })
  const reset = button("Reset", () => send("page", "reset"), {title: "Go back to nothing, with the same seed. Play starts training"})
  return el(".training", el(".row", playButton(), reset), position)
}

function stepping() {
  const step = () => send("page", "step", {size: "phase"})
  step() // the view shows nothing before the first phase
  return button("Next phase", step, {class: "primary"})
}

/**
 * What sets B apart from A, since their settings are not in sight.
 * @param {[string, unknown, unknown][]} differences a setting's name, and its values; null where a side ignores it
 */
function bothSides(differences) {
  const side = (/** @type {1 | 2} */ place) => differences.filter((row) => row[place] !== null)
    .map((row) => `${facts.settings[row[0]].label} = ${row[place]}`).join(", ")
  return differences.length ? `A: ${side(1)} · B: ${side(2)}` : "A and B have the same settings"
}

/**
 * @param {HTMLElement} root
 * @param {HTMLElement} caption
 * @param {{page: string, name: string, view: Embeddable}} asked
 */
export function mount(root, caption, {page, name, view}) {
  const sliders = page === "explore" ? settingSliders() : {}
  const controls = view.controls.map((control) => control === "train" ? training() : control === "step" ? stepping() : sliders[control])
  if (page === "explore") controls.push(layerPicker())
  root.className = "one-view"
  fill(root, el(".cards", CARDS[page][name]?.() ?? plainViews(name)), el(".controls", controls))
  watch("page", (/** @type {any} */ shown) => {
    const {settings, source, differences} = shown
    if (!settings || !source || (page === "compare" && !differences)) return
    const about = `${page === "compare" ? bothSides(differences) : settings.model.toUpperCase()} · ${source.title}`
    if (caption.textContent !== about) caption.textContent = caption.title = about
  })
}
