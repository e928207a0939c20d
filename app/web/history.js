// @ts-check
// Undo, and the list of all that was replaced. app/history/listing.py is the other half.
import {button, dialog, el, fill} from "lab/dom.js"
import {facts} from "lab/facts.js"
import {pictures} from "lab/pictures.js"
import {current, send, watch} from "lab/wire.js"

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {string} kind
 * @property {string} page
 * @property {string} title
 * @property {string} progress
 * @property {string} settings
 * @property {object | null} thumbnail
 * @property {number} time
 * @property {boolean} from_closed_tab
 * @property {boolean} lost_timeline
 *
 * @typedef {object} List
 * @property {string[]} names newest first
 * @property {string[]} dropped
 * @property {number} set_aside files
 * @property {number} megabytes
 * @property {number} most entries of a kind
 */

/** @type {Record<string, string>} */
const KINDS = {run: "Run", pair: "Pair", sweep: "Sweep", answers: "Answers", drawing: "Drawing", classify: "Classifier", autoencode: "Autoencoder"}

export const MAY_BE_CLEARED = "Your work is kept in this browser alone, which may clear it: a private window when it closes, and Safari after a week away."
export const DOWNLOAD = {label: "Download my work", run: () => send("history", "download")}

/** @param {number} time */
function when(time) {
  const date = new Date(time), isToday = date.toDateString() === new Date().toDateString()
  return date.toLocaleString(undefined, {timeStyle: "short", dateStyle: isToday ? undefined : "medium"})
}

/** @param {Entry} entry */
function preview({thumbnail, kind}) {
  if (!thumbnail) return el(".preview.plain", {"aria-hidden": "true"}, KINDS[kind])
  const images = pictures({label: "Its fantasies", columns: 2, gap: 2})
  images.draw(thumbnail)
  return el(".preview", images)
}

/**
 * @param {Entry} entry
 * @param {() => void} bringBack
 */
function row(entry, bringBack) {
  const remove = () => confirm(`Delete “${entry.title}” (${entry.progress}) for good?`) && send("history", "delete", {name: entry.name})
  const remarks = [
    `${KINDS[entry.kind]} from ${facts.pages[entry.page]}`, when(entry.time),
    entry.from_closed_tab && "left in a tab that is closed", entry.lost_timeline && "timeline dropped for lack of room",
  ]
  return el(
    "li", preview(entry),
    el(".about", el("h3", entry.title), el("p", entry.progress), el("p.note", entry.settings), el("p.note", remarks.filter(Boolean).join(" · "))),
    button("Bring back", bringBack, {"aria-label": `Bring back ${entry.title}, ${entry.progress}`}),
    button("×", remove, {class: "icon", title: "Delete", "aria-label": `Delete ${entry.title}, ${entry.progress}`}),
  )
}

/** @param {List} list */
function footnotes({dropped, set_aside: setAside, megabytes, most}) {
  return [
    dropped.length > 0 && el("details", el("summary", `Dropped for lack of room: ${dropped.length}`), el("ul", dropped.map((text) => el("li", text)))),
    setAside > 0 && el("p.note", "Some autosaved files could not be read. They are set aside untouched" + (facts.site ? "." : ", where whoever runs the lab can reach them.")),
    el("p.note", `It keeps ${most} finished and ${most} unfinished of each kind, within ${megabytes} MB. Past that, timelines go first, then unfinished work, then the oldest; answers never make way for runs.`),
    facts.site && el("p.note", MAY_BE_CLEARED, " ", button(DOWNLOAD.label, DOWNLOAD.run)),
  ]
}

/** The two buttons for the bar, and the dialog. Call `follow` whenever a page has been built. */
export function historyControls() {
  const entries = el("ol.entries"), notes = el(".footnotes")
  const box = dialog("History", el("p", "Whatever a click, a link or a restart replaced. Bringing one back puts what it replaces here."), entries, notes)
  box.classList.add("history")
  box.addEventListener("close", () => send("history", "open", {is_open: false}))
  const undo = button("Undo", () => send("history", "undo"), {disabled: true}), count = el("span.count", {"aria-hidden": "true"})
  const opener = button(["History", count], async () => await send("history", "open", {is_open: true}) && box.showModal())

  /** @param {string} name */
  function bringBack(name) {
    box.close() // first, since the entry may open a dialog of its own
    send("history", "bring_back", {name})
  }

  function show() {
    const shown = current("history"), list = /** @type {List | null} */ (shown.list)
    count.textContent = shown.count || ""
    undo.disabled = !shown.undo
    undo.title = undo.ariaLabel = shown.undo ? `Undo: bring back ${shown.undo}` : "Undo: there is nothing to bring back"
    if (!list) return
    const arrived = list.names.filter((name) => shown[name])
    fill(entries, list.names.length ? arrived.map((name) => row(shown[name], () => bringBack(name))) : el("li.empty", "Nothing has been replaced yet."))
    fill(notes, footnotes(list))
  }

  return {buttons: [undo, opener], dialog: box, follow: () => watch("history", show)}
}
