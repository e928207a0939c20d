// @ts-check
// A titled view that can be saved, with the way to its lesson.
import {el, uniqueId} from "lab/dom.js"
import {lessonLink} from "lab/lesson_link.js"
import {saveButton} from "lab/saving.js"

/**
 * `name` is the card's `data-view` and names its files, `hint` says how to read it, and `actions` go beside the title.
 * @param {{title: string, name?: string, hint?: unknown, actions?: unknown}} about
 * @param {...unknown} body
 * @returns {HTMLElement & {heading: HTMLElement, hint: HTMLElement}}
 */
export function card({title, name, hint, actions = []}, ...body) {
  const id = uniqueId()
  const heading = el("h2", {id}, title), hintLine = el("p.hint", hint)
  const save = saveButton(() => section)
  save.describe(title, name ?? "view")
  /** @type {HTMLElement} */
  const section = el(
    "section.card", {"aria-labelledby": id, "data-view": name},
    el(".card-head", heading, lessonLink(name ?? ""), el(".card-actions", actions), save), el(".card-body", body), hintLine,
  )
  return Object.assign(section, {heading, hint: hintLine})
}
