// @ts-check
// The link from a view or a tool to the step that explains it. app/lesson_links.py says which that is.
import {el} from "lab/dom.js"
import {embed} from "lab/embed/link.js"
import {facts} from "lab/facts.js"
import {send} from "lab/wire.js"

/** @type {Record<string, {lesson: string, step: string, title: string, of: string} | undefined>} */
const LINKS = facts.lesson_links ?? facts.site?.lesson_links ?? {}

/**
 * @param {string} view a card's name, or "tool-" and a tool's
 * @returns {HTMLElement | null} null if the course has no such step, and in an embed
 */
export function lessonLink(view) {
  const link = LINKS[view]
  if (!link || embed) return null
  const query = {page: "learn", lesson: link.lesson, step: link.step}, text = `Lesson: ${link.title}`
  return el("a.lesson-link", {
    href: `?${new URLSearchParams(query)}`, "aria-label": text, title: `The lesson on this: “${link.title}”, in ${link.of}`,
    onclick(/** @type {MouseEvent} */ event) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return
      event.preventDefault()
      send("lab", "go", {query})
    },
  }, el("i.book"), el("span", text))
}
