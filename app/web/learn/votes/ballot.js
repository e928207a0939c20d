// @ts-check
// What stands in a question's place during a vote. It never reaches the step's Python, and so earns no feedback.
import {el, uniqueId} from "lab/dom.js"
import {prose} from "lab/learn/prose.js"

/**
 * @import {Post, Vote} from "lab/learn/votes/line.js"
 * @typedef {{text: unknown[], choices?: unknown[][]}} Question
 * @typedef {{id: string, ballot: string, choices: (number | null)[]}} Own `choices` are by round
 */

const OWN = `lrbm-ballot:${location.pathname.replace(/index\.html$/, "")}`

export const letter = (/** @type {number} */ choice) => String.fromCharCode(65 + choice)

/**
 * This browser's part in that vote. Its random name is new in each, so that no two votes can be tied to one person.
 * @param {Vote} vote
 * @returns {Own}
 */
export function ownBallot({id}) {
  const kept = JSON.parse(localStorage.getItem(OWN) ?? "null")
  if (kept?.id === id) return kept
  const ballot = Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16).padStart(8, "0")).join("")
  return {id, ballot, choices: []}
}

/** @param {Own} own */
const keep = (own) => localStorage.setItem(OWN, JSON.stringify(own))

/**
 * @param {Vote} vote
 * @param {number | null} chosen
 */
function advice({phase, round}, chosen) {
  if (phase === "closed") return `${chosen === null ? "This round has closed." : `You voted ${letter(chosen)}.`} Convince someone who chose otherwise.`
  if (chosen !== null) return `Your vote for ${letter(chosen)} is counted. You can change it until the round closes.`
  return round === 1 ? "Choose on your own. Votes are anonymous." : "Vote again, even if your answer is the same."
}

/**
 * @param {Question} question
 * @param {Post} post
 * @returns {HTMLElement & {show: (vote: Vote, isLecturer: boolean) => void}}
 */
export function ballotForm({text, choices = []}, post) {
  const name = uniqueId(), title = el("span"), count = el("span.answered"), note = el("p.advice", {role: "status"})
  const inputs = choices.map((_, at) => el("input", {type: "radio", name, onchange: () => cast(at)}))
  const labels = choices.map((choice, at) => el("label.choice", inputs[at], el("b.letter", letter(at)), el("span.wording", prose(choice))))
  const form = el(
    "form.question.ballot", {onsubmit: () => false}, el("h3", title, count), el("div", {id: name}, prose(text)),
    el(".choices", {role: "radiogroup", "aria-labelledby": name}, labels), note,
  )
  /** @type {Vote} */
  let vote
  let onTheWay = 0, refused = {round: "", text: ""}
  const roundNow = () => `${vote.id} ${vote.round}`

  async function cast(/** @type {number} */ choice) {
    const own = ownBallot(vote), {id, round} = vote, castIn = roundNow()
    keep(own) // first, or a vote whose answer is lost would be cast again under another name
    onTheWay++
    note.textContent = "Sending…"
    const {refusal} = await post({action: "cast", id, round, ballot: own.ballot, choice})
    onTheWay--
    refused = {round: castIn, text: refusal ? `That was not counted. ${refusal}` : ""}
    if (!refusal && vote.id === id) {
      own.choices[round - 1] = choice
      keep(own)
    }
    showOwn()
  }

  function showOwn() {
    if (onTheWay) return
    const chosen = note.hidden ? null : ownBallot(vote).choices[vote.round - 1] ?? null
    const says = (refused.round === roundNow() && refused.text) || advice(vote, chosen)
    inputs.forEach((input, at) => { input.checked = at === chosen })
    if (note.textContent !== says) note.textContent = says
  }

  form.show = (/** @type {Vote} */ now, /** @type {boolean} */ isLecturer) => {
    vote = now
    title.textContent = vote.round === 1 ? "First vote" : "Second vote"
    count.textContent = `${vote.answered} ${vote.answered === 1 ? "has" : "have"} answered`
    note.hidden = isLecturer
    for (const input of inputs) input.disabled = isLecturer || vote.phase !== "open"
    showOwn()
  }
  return form
}
