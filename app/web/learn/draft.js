// @ts-check
// Text that is saved as it is typed. Should the connection be down, it waits in the tab until that is back.
import {send, sendLatest} from "lab/wire.js"

/** @type {Map<string, () => unknown>} for each action, what sends the text that still waits behind an earlier one */
const lastWords = new Map()
// By pagehide Firefox has closed the socket, and phones know no beforeunload.
for (const type of ["beforeunload", "pagehide", "popstate"]) {
  window.addEventListener(type, () => lastWords.forEach((sendAtOnce) => sendAtOnce()), {capture: true})
}

/**
 * @param {string} action of the page, which takes the lesson, the step and the text
 * @param {{lesson: string, name: string, seed: number}} about the step. Its seed tells one student's version from another's.
 */
export function draft(action, {lesson, name: step, seed}) {
  const key = `lrbm-draft:${[lesson, step, ...action === "type" ? [] : [action], ...seed ? [seed] : []]}`
  const unsent = () => sessionStorage.getItem(key)

  /** Says whether the lab now has the last text that was typed. */
  async function save(/** @type {string} */ text) {
    sessionStorage.setItem(key, text)
    lastWords.set(action, () => unsent() !== null && send("page", action, {lesson, step, text}))
    if (!await sendLatest("page", action, {lesson, step, text}, key) || unsent() !== text) return false
    sessionStorage.removeItem(key)
    return true
  }
  return {unsent, save}
}
