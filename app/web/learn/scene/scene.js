// @ts-check
// A scene of lessons/scenes.py: its formula, panes, legend and numbers. Its buttons are the stage's.
import {el, fill} from "lab/dom.js"
import {formula} from "lab/learn/formula.js"
import {paneView} from "lab/learn/scene/pane.js"

/**
 * @import {Work} from "lab/learn/scene/inputs.js"
 * @import {Pane, PaneElement} from "lab/learn/scene/pane.js"
 * @typedef {{label: string, enabled: boolean, seconds?: number}} Button
 * @typedef {{formula: string, rows: Pane[][], numbers: {label: string, text: string, term: string}[], buttons: Button[],
 *   says: string}} Scene
 */

/**
 * A box that is filled anew only when what it is made of changes, so that it keeps the focus.
 * @template Source
 * @param {string} selector
 * @param {(source: Source) => unknown} contents
 * @returns {HTMLElement & {follow: (source: Source) => void}}
 */
export function following(selector, contents) {
  const box = el(selector)
  let last = ""
  box.follow = (/** @type {Source} */ source) => last === (last = JSON.stringify(source)) || fill(box, contents(source))
  return box
}

/** The attributes with which an element lights its term, for the keyboard too. */
const lighting = (/** @type {string | undefined} */ term) => term ? {"data-term": term, tabindex: 0} : {}

/** @param {Scene} scene */
function legendOf({rows}) {
  const named = rows.flat().flatMap(({marks}) => marks).filter(({name}) => name)
  return [...new Map(named.map(({name, kind, colour, dashed, term}) => [name, {name, kind, colour, dashed, term}])).values()]
}

/**
 * @param {Work | null} work null for a scene that is only looked at
 * @param {...HTMLElement} controls which stand below the panes
 * @returns {HTMLElement & {draw: (scene: Scene) => void}}
 */
export function sceneView(work = null, ...controls) {
  const heading = following(".scene-formula", (/** @type {string} */ tex) => tex && formula(tex, true))
  const rows = following(".pane-rows", (/** @type {number[]} */ counts) => counts.map((count) => el(".pane-row", Array.from({length: count}, () => paneView(work)))))
  const legend = following(".scene-legend", (/** @type {ReturnType<typeof legendOf>} */ entries) => entries.map(({name, kind, colour, dashed, term}) => el(
    "span", lighting(term), el("i", {"data-kind": dashed ? "dashed" : kind, style: `color: var(--${colour.replace(/\W/g, "")})`}), name,
  )))
  const numbers = following(".readings", (/** @type {string[][]} */ all) => all.map(([label, term]) => el(".reading-of", lighting(term), el("span", label), el("b"))))
  const says = el("p.says", {role: work && "status"})
  const view = el(".scene", heading, rows, legend, controls, numbers, says)

  view.draw = (/** @type {Scene} */ scene) => {
    heading.follow(scene.formula)
    rows.follow(scene.rows.map((row) => row.length))
    rows.style.setProperty("--rows", `${scene.rows.length}`)
    scene.rows.forEach((row, at) => {
      const element = /** @type {HTMLElement} */ (rows.children[at])
      row.forEach((pane, place) => /** @type {PaneElement} */ (element.children[place]).draw(pane))
    })
    legend.follow(legendOf(scene))
    numbers.follow(scene.numbers.map(({label, term}) => [label, term]))
    numbers.querySelectorAll("b").forEach((value, at) => { value.textContent = scene.numbers[at].text })
    if (says.textContent !== scene.says) says.textContent = scene.says
  }
  return view
}
