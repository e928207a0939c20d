// @ts-check
// The figure that a student works by hand. app/pages/learn/stage.py is the other half.
import {settingControl, slider} from "lab/controls.js"
import {button, el, fill, progress, segmented} from "lab/dom.js"
import {keepInWindow} from "lab/learn/scene/fitting.js"
import {following, sceneView} from "lab/learn/scene/scene.js"
import {current, send, sendLatest, watch} from "lab/wire.js"

/**
 * @import {Work} from "lab/learn/scene/inputs.js"
 * @import {Pair} from "lab/learn/scene/marks.js"
 * @import {Button, Scene} from "lab/learn/scene/scene.js"
 * @typedef {{name: string, label: string, kind: string, choices: string[]}} Control
 * @typedef {{id: number, step: string, title: string, hint: string, controls: Control[]}} About
 * @typedef {{about?: About, values: Record<string, unknown>, scene: Scene | null, progress: number | null}} Shown
 */

const wantsLessMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches

/**
 * Sends a figure's inputs in order. What a hand adds to a stroke while one piece is on its way goes as the next piece.
 * @param {number} figure
 * @returns {Work}
 */
function worker(figure) {
  /** @type {{figure: number, label: string, points: Pair[], begins: boolean} | null} */
  let waiting = null
  /** @type {Promise<unknown>} */
  let sent = Promise.resolve()
  return (label, points, begins) => {
    if (waiting?.label === label && !begins) waiting.points.push(...points)
    else {
      const piece = waiting = {figure, label, points, begins}
      sent = sent.then(() => {
        if (waiting === piece) waiting = null
        return send("figure", "work", piece)
      })
    }
    return sent
  }
}

/**
 * A button that ticks until it or another player is pressed, or it is disabled or out of sight.
 * @param {number} figure
 * @param {Button} about
 */
function playButton(figure, {label, seconds = 0}) {
  const tick = () => send("figure", "work", {figure, label, points: []})
  let turn = 0
  const element = button(label, async () => {
    if (wantsLessMotion()) return send("figure", "leap", {figure, label})
    const mine = ++turn, pause = () => new Promise((resolve) => setTimeout(resolve, 1000 * seconds))
    if (element.ariaPressed === "true") return element.ariaPressed = false
    for (const other of element.parentElement.querySelectorAll(".plays")) other.ariaPressed = other === element
    let goesOn = true
    while (goesOn && mine === turn && element.ariaPressed === "true") {
      const [accepted] = await Promise.all([tick(), pause()])
      goesOn = accepted && !element.disabled && element.offsetParent && !document.hidden
    }
    if (mine === turn) element.ariaPressed = false
  }, {class: "primary plays", "aria-pressed": "false"})
  return element
}

/**
 * @param {number} figure
 * @param {Control} about
 */
function control(figure, about) {
  const {name, label, kind, choices} = about
  const onchange = (/** @type {unknown} */ value) => sendLatest("figure", "set", {figure, name, value}, `figure.${figure}.${name}`)
  const words = () => Object.fromEntries(choices.map((word) => [word, word]))
  const element = kind === "choice" ? segmented(label, words(), onchange) : (kind === "number" ? slider : settingControl)(about, onchange)
  const box = el(".scene-control", {"data-term": name, "data-kind": kind}, kind === "choice" && el("b", label), element)
  return Object.assign(box, {set: (/** @type {Shown["values"]} */ values) => element.set(values[name])})
}

/** @param {About} about */
function figureView({id, title, hint, controls: wanted}) {
  const work = worker(id), controls = wanted.map((about) => control(id, about)), preparing = progress("Working")
  const buttons = following(".scene-buttons", (/** @type {Button[]} */ all) => all.map((about) => about.seconds ? playButton(id, about) : button(about.label, () => work(about.label, [], true))))
  const scene = sceneView(work, el(".scene-controls", controls, buttons))
  const head = el(".stage-head", el("h3", title), preparing, button("Reset", () => send("figure", "reset"), {class: "quiet", "aria-label": "Reset the figure"}))
  /** @type {Scene | null} */
  let drawn = null

  function show(/** @type {Shown} */ shown) {
    for (const each of controls) each.set(shown.values)
    preparing.set(shown.progress)
    scene.hidden = !shown.scene
    if (!shown.scene || shown.scene === drawn) return
    const {buttons: all} = drawn = shown.scene
    buttons.follow(all.map((about) => ({...about, enabled: true})))
    buttons.querySelectorAll("button").forEach((each, at) => { each.disabled = !all[at].enabled })
    scene.draw(drawn)
  }
  return {id, show, parts: [head, el("p.hint", hint), scene]}
}

/** @type {((shown: Shown) => void) | null} of the step that is open */
let showOpenStage = null

/** Call once, as a page with steps is mounted. */
export const watchFigures = () => watch("figure", (/** @type {Shown} */ shown) => showOpenStage?.(shown))

/**
 * @param {string} step its name
 * @returns {HTMLElement}
 */
export function stage(step) {
  const box = el("section.stage", {"aria-label": "Hands on"})
  /** @type {ReturnType<typeof figureView> | null} */
  let view = null
  showOpenStage = (shown) => {
    if (shown.about?.step !== step) return
    if (view?.id !== shown.about.id) {
      const hadFocus = box.contains(document.activeElement)
      fill(box, (view = figureView(shown.about)).parts)
      keepInWindow(box)
      if (hadFocus) box.querySelector("button").focus()
    }
    view.show(shown)
    box.dataset.state = shown.scene && shown.progress == null ? "ready" : "preparing"
  }
  showOpenStage(current("figure"))
  return box
}
