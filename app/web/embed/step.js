// @ts-check
// One lesson step, alone in its frame.
import {el, fill} from "lab/dom.js"
import {watchFigures} from "lab/learn/stage.js"
import {stepView} from "lab/learn/step.js"
import {watch} from "lab/wire.js"

const NO_STEP = "This link names no step of the course. Open the step in the lab, and take its link from Share."

/**
 * @param {HTMLElement} root
 * @param {HTMLElement} caption
 */
export function mount(root, caption) {
  /** @type {ReturnType<typeof stepView> | null} */
  let view = null
  root.className = "learn"
  watch("page", (/** @type {any} */ shown, /** @type {Set<string>} */ changed) => {
    const {course, step} = shown
    if (changed.has("step")) fill(root, (view = step && stepView(step, null)) ?? el("p.no-step", NO_STEP))
    if (course && step) caption.textContent = course.lessons.find((/** @type {{name: string}} */ {name}) => name === step.lesson).title
    view?.show(shown)
  })
  watchFigures()
}
