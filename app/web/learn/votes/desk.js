// @ts-check
// The lecturer's buttons for a vote. Their key is typed into a masked field, and is never part of an address.
import {button, dialog, el} from "lab/dom.js"
import {notify} from "lab/notices.js"

/** @import {Post, Vote} from "lab/learn/votes/line.js" */

const KEY = `lrbm-lecturer:${location.pathname}` // for this tab only, since a hall's computer is shared
const WRONG_KEY = 422

export const isLecturer = () => sessionStorage.getItem(KEY) !== null

/**
 * @param {Post} post
 * @param {() => void} onaccepted
 */
function keyDialog(post, onaccepted) {
  const field = el("input", {type: "password", required: true, maxlength: 100, autocomplete: "off", autofocus: true})
  const refusal = el("p", {role: "alert"})
  async function onsubmit(/** @type {Event} */ event) {
    event.preventDefault()
    const key = field.value, reply = await post({action: "unlock", key})
    refusal.textContent = reply.refusal
    if (reply.refusal || !box.open) return field.select()
    sessionStorage.setItem(KEY, key)
    box.close()
    onaccepted()
  }
  const box = dialog("Votes in this room", el(
    "form.lecturer-key", {onsubmit}, el("p", "Only the lecturer runs a vote. lrbm serve printed the key when it started."),
    el("label", "Lecturer's key", field), refusal, el("button.primary", "Unlock"),
  ))
  box.classList.add("narrow")
  box.onclose = () => { field.value = refusal.textContent = "" }
  return box
}

/**
 * @param {Post} post
 * @param {() => void} onrole called when this tab becomes the lecturer's, or ceases to be
 */
export function lecturersDesk(post, onrole) {
  /** @type {Vote | null} */
  let vote = null
  /** @type {{lesson: string, step: string} | null} */
  let place = null
  let isBusy = false

  async function act(/** @type {string} */ action) {
    if (isBusy) return
    isBusy = true
    const {status, refusal} = await post({action, key: sessionStorage.getItem(KEY), id: vote?.id, round: vote?.round, ...place})
    isBusy = false
    if (status === WRONG_KEY) {
      sessionStorage.removeItem(KEY)
      onrole()
      box.showModal()
    } else if (refusal) notify({text: refusal, error: true})
  }

  const box = keyDialog(post, () => {
    onrole()
    if (!buttons.start.hidden) act("start")
  })

  /**
   * The second half of a double click would land on the button that has taken the first one's place.
   * @param {string} text
   * @param {string} action
   * @param {string} title
   */
  function move(text, action, title) {
    return button(text, (/** @type {MouseEvent} */ {detail}) => detail > 1 || (isLecturer() ? act(action) : box.showModal()), {title})
  }
  const buttons = {
    start: move("Start a vote", "start", "The room votes on this question, in two rounds"),
    unlock: move("Give the key", "unlock", "Run this vote from here"),
    reveal: move("Show the split", "reveal", "Close this round, and show everyone how the room voted"),
    again: move("Vote again", "again", "Open the round after the discussion"),
    end: move("End the vote", "end", "Let everyone lock in an answer and run the step"),
    reset: move("Reset the vote", "start", "Discard the votes, and open the first round"),
  }
  const desk = el(".desk", {role: "group", "aria-label": "Vote"}, Object.values(buttons))

  /**
   * @param {Vote | null} now
   * @param {typeof place} here the open step, if it takes votes
   * @param {boolean} isHere whether the vote is on that step
   */
  function show(now, here, isHere) {
    [vote, place] = [now, here]
    const mine = isLecturer(), own = mine && isHere ? now : null, hadFocus = desk.contains(document.activeElement)
    const isOn = Boolean(now && now.phase !== "ended")
    buttons.start.hidden = !here || isHere
    buttons.unlock.hidden = mine || !isHere
    buttons.reveal.hidden = !own || own.splits.length === own.round
    buttons.again.hidden = !own || own.round > 1 || !isOn
    buttons.end.hidden = !mine || !isOn
    buttons.reset.hidden = !own
    desk.classList.toggle("locked", !mine)
    const shown = Object.values(buttons).filter(({hidden}) => !hidden)
    desk.hidden = !shown.length
    // Never to Reset, which one more press of Enter would set off.
    if (hadFocus && !shown.includes(document.activeElement) && shown[0] !== buttons.reset) shown[0]?.focus()
  }
  return {desk, dialog: box, show}
}
