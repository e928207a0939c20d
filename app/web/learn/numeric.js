// @ts-check
// A question that is answered with a number. The lab reads what is typed, and says how.
import {el, uniqueId} from "lab/dom.js"
import {pointsOf} from "lab/learn/assignment.js"
import {draft} from "lab/learn/draft.js"
import {prose} from "lab/learn/prose.js"
import {send} from "lab/wire.js"

/** @typedef {{text: string, value?: string, problem?: string}} Reading */

const LONGEST_NUMBER = 60
const PATIENCE = 900 // milliseconds: "1e" is no mistake while somebody types "1e-3"

/**
 * In an assignment the number is saved as it is typed. In a lesson it is locked in.
 * @param {{lesson: string, name: string, seed: number, question: {text: unknown, numeric: {unit: string}}, experiment: unknown, assignment: boolean, points: Record<string, number>}} about
 */
export function numericForm(about) {
  const {lesson, name: step, question, experiment, assignment, points} = about, {unsent, save} = draft("number", about)
  const id = uniqueId(), state = el("p.hint.read-as", {id: uniqueId(), role: "status"})
  const input = el("input", {
    type: "text", maxlength: LONGEST_NUMBER, required: !assignment, autocomplete: "off", autocapitalize: "off", spellcheck: "false",
    placeholder: "A number", "aria-labelledby": id, "aria-describedby": state.id, oninput: typed,
  })
  const submit = !assignment && el("button.primary", experiment ? "Lock in and run" : "Check my answer")
  let timer = 0, isHasty = false
  /** @type {Reading} */
  let reading = {text: ""}

  async function typed() {
    isHasty = true
    clearTimeout(timer)
    timer = setTimeout(() => { isHasty = false; tell() }, PATIENCE)
    tell()
    await save(input.value)
    tell()
  }

  function tell() {
    const isCurrent = reading.text === input.value.trim(), problem = isCurrent && !isHasty ? reading.problem : ""
    input.ariaInvalid = Boolean(problem)
    if (!isCurrent) state.textContent = assignment ? "Saving…" : ""
    else state.textContent = problem || (reading.value && !input.disabled ? `${assignment ? "Saved" : "Read"} as ${reading.value}` : "")
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault()
    isHasty = false
    if (submit) submit.disabled = true
    await send("page", "number", {lesson, step, text: input.value, is_final: true})
    if (submit) submit.disabled = false
    tell()
  }

  /**
   * @param {{answer: number | null, right?: number[]}} record
   * @param {Reading | null} read
   */
  function show({answer, right}, read) {
    const wasLocked = input.disabled
    input.disabled = !assignment && answer != null
    if (submit) submit.hidden = input.disabled
    if (read && read.text !== input.value.trim() && (input.disabled || wasLocked || (unsent() === null && read.text !== reading.text))) input.value = read.text
    reading = read ?? reading
    form.dataset.verdict = !right ? "" : right.length ? "right" : "wrong"
    tell()
  }

  const form = el(
    "form.question.numeric", {onsubmit},
    el("h3", experiment && !assignment ? "Predict" : "Question", pointsOf(points.question)), el("div", {id}, prose(question.text)),
    el("p.row", input, question.numeric.unit && el("span", question.numeric.unit), submit), state,
  )
  input.value = unsent() ?? ""
  if (unsent() !== null) typed()
  return Object.assign(form, {show})
}
