// @ts-check
// Explore's first frame, which app/site/first_frame.py computed. A new visitor sees it while the lab loads.
import {queryOf} from "lab/address.js"
import {embed} from "lab/embed/link.js"
import {facts} from "lab/facts.js"
import {HOME} from "lab/site/home.js"
import {showValues} from "lab/wire.js"

/** @type {{page: string, changes: [part: string, name: string, value: any][]}} */
const {page, changes} = facts.site.first_frame

/** Whether the lab will open on this very frame: the address asks for nothing else, and no work is stored. */
async function isWhatWillOpen() {
  const link = changes.find(([part, name]) => part === "lab" && name === "link")?.[2]
  if (Object.entries(embed?.query ?? queryOf(location.search)).some(([name, value]) => link[name] !== value)) return false
  if (embed) return embed.name !== "phases" // an embed opens on no stored work, but that one takes a step
  try {
    return !(await indexedDB.databases()).some(({name}) => name === HOME) // worker.js makes it at the first visit
  } catch { // Storage is blocked, so there is none.
    return true
  }
}

/**
 * Show it, if it is this visitor's, with the controls waiting until `live` settles.
 * @param {(page: string) => Promise<void>} onpage builds a page
 * @param {Promise<unknown>} bokeh settles when charts can be drawn
 * @param {Promise<unknown>} live
 */
export async function showFirstFrame(onpage, bokeh, live) {
  if (!await isWhatWillOpen()) return
  document.body.dataset.firstFrame = ""
  const waiting = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("#page, .bar-actions"))
  for (const each of waiting) each.inert = true
  try {
    const values = changes.filter(([part]) => part !== "lab") // the address stays as the visitor gave it
    await showValues({page, changes: values.filter(([, name]) => name !== "charts")}, onpage)
    await bokeh
    await showValues({page, changes: values.filter(([, name]) => name === "charts")}, onpage)
    await live
  } finally {
    for (const each of waiting) each.inert = false
  }
}
