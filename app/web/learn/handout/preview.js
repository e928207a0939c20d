// @ts-check
// A handout in the place of the Learn page, ready to print. app/pages/learn/handout.py is the other half.
import {button, el, fill, progress} from "lab/dom.js"
import {sheetsView, titleOf} from "lab/learn/handout/sheets.js"
import {picturesLoaded} from "lab/learn/lesson_pictures.js"
import {keepLight} from "lab/theme.js"
import {current, send, watch} from "lab/wire.js"

/**
 * `.open(lesson)` shows that lesson's, or with "" the course's.
 * @param {AbortSignal} signal closes it, as the page is left
 */
export function handoutPreview(signal) {
  const heading = el("h2", {tabindex: -1}), preparing = progress("Preparing"), paper = el("div")
  const printButton = button("Print", () => print(), {class: "primary"})
  const bar = el(".handout-bar", button("‹ Back", close), heading, preparing, printButton)
  const view = el(".handout", {hidden: true}, bar, paper)
  /** @type {{title: string, focus: Element | null} | null} what the page had before, while the handout is open */
  let before = null
  let isAwaited = false

  async function open(lesson = "") {
    before ??= {title: document.title, focus: document.activeElement}
    heading.textContent = "Handout"
    view.hidden = false
    printButton.disabled = true
    keepLight(true)
    heading.focus()
    scrollTo(0, 0)
    // Closing first takes back any earlier sheets, which would otherwise be mixed with these as they arrive.
    isAwaited = await send("handout", "close") && Boolean(before) && await send("handout", "make", {lesson}) && Boolean(before)
    if (isAwaited) show()
    else close()
  }

  async function show() {
    const shown = current("handout")
    if (!isAwaited) return
    if (shown.progress == null && shown.count == null) return close() // it has failed, and a message says why
    const sheets = Array.from({length: shown.count}, (_, at) => shown[`sheet${at}`])
    const isWhole = shown.count != null && sheets.every(Boolean)
    preparing.set(isWhole ? null : shown.progress ?? 1)
    if (!isWhole) return
    isAwaited = false
    heading.textContent = document.title = titleOf(sheets)
    fill(paper, sheetsView(sheets))
    await picturesLoaded()
    printButton.disabled = !paper.firstChild
  }

  function close() {
    if (!before) return
    view.hidden = true
    fill(paper)
    keepLight(false)
    document.title = before.title
    if (before.focus instanceof HTMLElement) before.focus.focus()
    before = null
    isAwaited = false
    if (!signal.aborted) send("handout", "close")
  }

  watch("handout", show)
  signal.addEventListener("abort", close)
  document.addEventListener("keydown", ({key}) => key === "Escape" && close(), {signal})
  window.addEventListener("popstate", close, {signal})
  return Object.assign(view, {open})
}
