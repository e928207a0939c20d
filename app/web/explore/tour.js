// @ts-check
// A minute in which a newcomer moves r, r′ and α, each on the model that Explore opens with.
import {button, el, fill} from "lab/dom.js"
import {settingSliders} from "lab/explore/sidebar.js"
import {TOUR_WANTED} from "lab/explore/tour_offer.js"
import {STOPS} from "lab/explore/tour_stops.js"
import {facts} from "lab/facts.js"
import {current, send, watch} from "lab/wire.js"

const LAST_WORDS = "The model is as it began. Reset and Play train it from nothing, and the book beside a view's title opens its lesson."

/** The History keeps whatever the visitor had made. */
const openFreshModel = () => send("page", "preset", {name: facts.default_preset})

/**
 * @param {HTMLElement} root Explore's
 * @param {AbortSignal} signal stops it, as the page is left
 */
export function listenForTour(root, signal) {
  /** @type {(() => void) | undefined} */
  let begin
  window.addEventListener(TOUR_WANTED, () => (begin ??= tour(root, signal))(), {signal})
}

/**
 * @param {HTMLElement} root
 * @param {AbortSignal} signal
 * @returns {() => void} starts it
 */
function tour(root, signal) {
  // On a narrow screen the sidebar is out of sight of the views, so the panel has the slider too.
  const sliders = settingSliders()
  const heading = el("h2"), words = el("p", {role: "status"}), ownSlider = el(".own-slider")
  const next = button("Next", () => turnTo(at + 1), {class: "primary"}), leave = button("End the tour", end)
  const panel = el("section.tour", {"aria-label": "Tour"}, el(".words", heading, words), ownSlider, el(".row", next, leave))
  let at = 0, isSettingUp = false, data = ""

  function say(/** @type {string} */ text) {
    if (words.textContent !== text) words.textContent = text
  }

  function unmark() {
    for (const each of root.querySelectorAll(".toured")) each.classList.remove("toured")
  }

  async function turnTo(/** @type {number} */ place) {
    if (isSettingUp) return
    isSettingUp = next.disabled = true
    const stop = STOPS[at = place]
    const isSet = await openFreshModel() && await send("phases", "close")
    if (isSet && stop?.oscillates) await Promise.all([send("focus", "inhibition", {strength: 1}), send("page", "set", {name: "damping", value: 0})])
    isSettingUp = false
    if (!isSet || signal.aborted) return close()
    data = current("page").source.data
    unmark()
    root.prepend(panel)
    heading.textContent = stop ? `${at + 1} of ${STOPS.length} · ${stop.title}` : "You have moved r, r′ and α"
    fill(ownSlider, stop && sliders[stop.setting])
    next.hidden = !stop
    leave.textContent = stop ? "End the tour" : "Done"
    if (!stop) {
      say(LAST_WORDS)
      scrollTo(0, 0)
      return leave.focus()
    }
    const real = root.querySelector(`.sidebar [data-setting=${stop.setting}]`), views = stop.views.map((name) => root.querySelector(`[data-view=${name}]`))
    for (const each of [real, ...views]) each?.classList.add("toured")
    follow()
    const isNarrow = ownSlider.offsetParent !== null
    if (isNarrow) views[0]?.scrollIntoView()
    const slider = isNarrow ? ownSlider : real
    slider.querySelector("input").focus()
  }

  function follow() {
    const stop = STOPS[at], {settings, source} = current("page")
    if (!panel.isConnected || isSettingUp || !stop) return
    if (source.preset !== facts.default_preset || source.data !== data) return close() // the visitor has gone their own way
    const value = settings[stop.setting], {badge} = current("settling")
    if (stop.oscillates && value && !badge?.text.includes(value.toFixed(2))) return // the verdict on this α is yet to come
    const seen = stop.seen(value, badge)
    say(seen?.text ?? stop.task)
    next.disabled = !seen?.isReached
  }

  function close() {
    const hadFocus = panel.contains(document.activeElement)
    panel.remove()
    unmark()
    if (hadFocus) /** @type {HTMLElement | null} */ (root.querySelector(".play"))?.focus()
  }

  function end() {
    if (isSettingUp) return
    if (STOPS[at] && !current("page").progress.playing) openFreshModel()
    close()
  }

  root.addEventListener("keydown", ({key, target}) => {
    if (!panel.isConnected || !(target instanceof Element) || !target.closest(".tour, .control.toured")) return
    if (key === "Escape") end()
    if (key === "Enter" && target.matches("input") && !next.disabled) turnTo(at + 1)
  }, {signal})
  watch("page", follow)
  watch("settling", follow)
  return () => turnTo(0)
}
