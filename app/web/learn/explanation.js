// @ts-check
// A student's explanation. It is saved as it is typed, and the model answer appears once it is sent.
import {el, fill, uniqueId} from "lab/dom.js"
import {pointsOf} from "lab/learn/assignment.js"
import {draft} from "lab/learn/draft.js"
import {prose} from "lab/learn/prose.js"
import {send} from "lab/wire.js"

const LONGEST_TEXT = 4000

/**
 * @param {unknown} question as `prose` takes it
 * @param {string} saved the text that the lab has
 * @param {{lesson: string, name: string, seed: number, assignment: boolean, points: Record<string, number>}} about the step. An assignment has no model answer.
 */
export function explanationForm(question, saved, about) {
  const {assignment, points} = about, {unsent, save: keep} = draft("type", about)
  const id = uniqueId(), model = el(".model-answer"), submit = el("button"), state = el("span.hint.saving")
  const input = el("textarea", {
    rows: 3, maxlength: LONGEST_TEXT, required: true, "aria-labelledby": id, oninput: save,
    placeholder: "In your own words. This goes into your hand-in.",
  })
  const isUnsent = () => unsent() !== null

  async function save() {
    state.textContent = "Saving…"
    if (await keep(input.value)) state.textContent = "Saved."
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault()
    await send("page", "explain", {text: input.value})
    model.scrollIntoView({block: "nearest"})
  }

  /**
   * @param {unknown} answer the model answer, once it is earned
   * @param {string} text what the lab has now, which another tab may have typed
   */
  function show(answer, text) {
    if (!isUnsent() && text !== saved && text !== input.value.trim()) input.value = text
    saved = text
    submit.textContent = "Compare with an answer"
    submit.hidden = assignment || Boolean(answer)
    if (model.hidden !== !answer) fill(model, el("strong", "Compare yours with this answer:"), prose(answer))
    model.hidden = !answer
  }

  model.hidden = true
  input.value = unsent() ?? saved
  if (isUnsent()) save()
  const form = el("form.explain", {onsubmit}, el("h3", "Explain", pointsOf(points.explanation)), el("div", {id}, prose(question)), input, el(".row", submit, state), model)
  return Object.assign(form, {show})
}
