// @ts-check
// A room's live votes on the Learn page. Outside a vote, and on a static site, a step stays as it is.
import {button, el} from "lab/dom.js"
import {open} from "lab/learn/contents.js"
import {ballotForm, ownBallot} from "lab/learn/votes/ballot.js"
import {isLecturer, lecturersDesk} from "lab/learn/votes/desk.js"
import {openLine, ROUTE} from "lab/learn/votes/line.js"
import {showSplit} from "lab/learn/votes/split.js"

/**
 * @import {Question} from "lab/learn/votes/ballot.js"
 * @import {Vote} from "lab/learn/votes/line.js"
 * @typedef {{lesson: string, name: string, question: Question | null, assignment?: unknown}} Step
 */

/**
 * `call` leads to a vote on another step, and `desk` has the lecturer's buttons.
 * @param {AbortSignal} signal stops it, as the page is left
 */
export function liveVotes(signal) {
  /** @type {Vote | null} */
  let vote = null
  /** @type {{place: {lesson: string, step: string}, view: Element, form: Element, question: Question} | null} */
  let here = null
  /** @type {ReturnType<typeof ballotForm> | null} */
  let ballot = null

  const post = openLine((now) => {
    vote = now
    show()
  }, signal)
  const lecturer = lecturersDesk(post, show)
  const call = el(".vote-call", {hidden: true, role: "status"}, "The room is voting on another step.", button("Go to the vote", () => open(vote?.lesson, vote?.step), {class: "primary"}))

  function show() {
    const own = here && vote?.lesson === here.place.lesson && vote.step === here.place.step ? vote : null
    call.hidden = Boolean(own) || vote?.phase !== "open"
    lecturer.show(vote, here?.place ?? null, Boolean(own))
    if (!here) return
    const {view, form, question} = here, wasVoting = Boolean(ballot)
    if (own && own.phase !== "ended") {
      if (!ballot) {
        form.before(ballot = ballotForm(question, post))
        view.querySelector(".side-bar [value=figure]")?.dispatchEvent(new Event("click")) // away from an earlier run
      }
      ballot.show(own, isLecturer())
    } else {
      ballot?.remove()
      ballot = null
      if (own && !isLecturer()) offerOwnChoice(form, own)
    }
    view.classList.toggle("voting", Boolean(ballot))
    showSplit(ballot ?? form, own?.splits ?? [])
    if (wasVoting && !ballot) form.scrollIntoView({block: "nearest"}) // on a phone it has moved below the figure
  }

  /**
   * @param {Step | null} step
   * @param {Element} view
   */
  function turnTo(step, view) {
    const form = view.querySelector("form.question"), question = step?.question
    const takesVotes = ROUTE && step && form && question?.choices?.length && !step.assignment
    here = takesVotes ? {place: {lesson: step.lesson, step: step.name}, view, form, question} : null
    ballot = null
    show()
  }
  return {call, desk: lecturer.desk, dialog: lecturer.dialog, turnTo}
}

/**
 * After a vote, a student's last choice is ready to be locked in.
 * @param {Element} form
 * @param {Vote} vote
 */
function offerOwnChoice(form, vote) {
  const input = form.querySelectorAll("input")[ownBallot(vote).choices.at(-1) ?? -1]
  if (input && !input.disabled && !form.querySelector(":checked")) input.checked = true
}
