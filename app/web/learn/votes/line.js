// @ts-check
// The line to the server that takes a room's votes. app/server/voting.py is the other half.
import {facts} from "lab/facts.js"
import {notify} from "lab/notices.js"

/**
 * @typedef {{id: string, lesson: string, step: string, phase: "open" | "closed" | "ended", round: number,
 *   answered: number, splits: number[][]}} Vote
 * @typedef {{status: number, refusal: string | null}} Reply
 * @typedef {(message: object) => Promise<Reply>} Post
 */

/** @type {string | null} A static site has none. */
export const ROUTE = facts.votes_route ?? facts.site?.votes_route ?? null

const PAUSE = 2000, PAUSE_WITHOUT_SERVER = 15_000, LONGEST_WAIT = 8000
const MOST_FAILURES = 4 // in a row. Then a vote is taken to be over, so that its step can be run
const NO_ANSWER = "The lab did not answer. Please try again."
const LOGGED_OUT = "To take part in votes, reload this page and give the class password again."

/**
 * Follow the room's vote until `signal` stops it. Requests go one at a time, so that no answer overtakes a newer one.
 * @param {(vote: Vote | null) => void} onvote called whenever it has changed
 * @param {AbortSignal} signal
 * @returns {Post}
 */
export function openLine(onvote, signal) {
  /** @type {Promise<Reply>} */
  let queue = Promise.resolve({status: 0, refusal: null})
  let known = "null", failures = 0, isLoggedOut = false, timer = 0

  function tell(/** @type {Vote | null} */ vote) {
    if (known !== (known = JSON.stringify(vote)) && !signal.aborted) onvote(vote)
  }

  /** @returns {Promise<Reply>} */
  async function request(/** @type {RequestInit} */ options) {
    try {
      const answer = await fetch(`${ROUTE}`, {...options, signal: AbortSignal.timeout(LONGEST_WAIT)})
      if (answer.status === 403 && !isLoggedOut) notify({text: LOGGED_OUT, lasting: true})
      isLoggedOut = answer.status === 403
      const {vote, refusal} = isLoggedOut ? {vote: null, refusal: LOGGED_OUT} : await answer.json()
      failures = 0
      tell(vote)
      return {status: answer.status, refusal}
    } catch {
      if (++failures >= MOST_FAILURES) tell(null)
      return {status: 0, refusal: NO_ANSWER}
    }
  }
  const inTurn = (/** @type {RequestInit} */ options) => queue = queue.then(() => request(options))

  async function ask() {
    clearTimeout(timer)
    if (signal.aborted || document.hidden) return
    await inTurn({})
    clearTimeout(timer)
    timer = setTimeout(ask, isLoggedOut || failures >= MOST_FAILURES ? PAUSE_WITHOUT_SERVER : PAUSE)
  }

  if (ROUTE) {
    document.addEventListener("visibilitychange", ask, {signal})
    ask()
  }
  return (message) => inTurn({method: "POST", headers: {"X-Lrbm": "1"}, body: JSON.stringify(message)})
}
