// @ts-check
// Beside a step's text: its hands-on figure and its experiment, one at a time, and the way to Explore.
import {button, el, segmented} from "lab/dom.js"
import {embed} from "lab/embed/link.js"
import {stage} from "lab/learn/stage.js"
import {send} from "lab/wire.js"

/**
 * `.show()` turns to the experiment when it starts to run.
 * @param {{name: string, figure: boolean}} step
 * @param {HTMLElement | null} bench
 */
export function side(step, bench) {
  const figure = step.figure ? stage(step.name) : null
  const tabs = segmented("Beside the text", {figure: "Hands on", experiment: "Experiment"}, turn)
  const explore = !embed && button("Open in Explore", () => send("figure", "explore"), {class: "quiet"})
  const box = el(".side", el(".side-bar", figure && bench && tabs, explore), figure, bench)
  let wasLive = false

  function turn(/** @type {string} */ to) {
    tabs.set(box.dataset.shown = to)
    if (figure && bench) [figure.hidden, bench.hidden] = [to !== "figure", to === "figure"]
  }

  turn(figure ? "figure" : "experiment")
  return Object.assign(box, {show() {
    const isLive = Boolean(bench) && bench?.dataset.state !== "waiting"
    if (isLive && !wasLive) turn("experiment")
    wasLive = isLive
  }})
}
