// A step's prediction or quiz.
import {el, uniqueId} from "lab/dom.js"
import {pointsOf} from "lab/learn/assignment.js"
import {prose} from "lab/learn/prose.js"
import {send} from "lab/wire.js"

export function questionForm({question, experiment, assignment, points}) {
  const name = uniqueId()
  const inputs = question.choices.map(() => el("input", {type: "radio", name, required: true}))
  const marks = inputs.map(() => el("span.mark"))
  const labels = question.choices.map((choice, at) => el(
    "label.choice", inputs[at], el("b.letter", String.fromCharCode(65 + at)), el("span.wording", prose(choice)), marks[at],
  ))
  const submit = el("button.primary", experiment ? "Lock in and run" : "Check my answer")
  // In an assignment a choice is saved as it is made, and can be changed.
  const state = assignment && el("p.hint.saving", {role: "status"})
  let unsent = 0
  const form = el("form.question", {async onchange() {
    if (!assignment) return
    unsent++
    state.textContent = "Saving…"
    const isSaved = await send("page", "answer", {choice: inputs.findIndex((input) => input.checked)})
    if (!--unsent) state.textContent = isSaved ? "Saved. You can change it." : "Not saved."
  }, onsubmit(event) {
    event.preventDefault()
    if (assignment) return
    submit.disabled = true
    send("page", "answer", {choice: inputs.findIndex((input) => input.checked)}).then(() => { submit.disabled = false })
  }}, el("h3", experiment && !assignment ? "Predict" : "Question", pointsOf(points.question)), el("div", {id: name}, prose(question.text)),
  el(".choices", {role: "radiogroup", "aria-labelledby": name}, labels), state || submit)
  let wasAnswered = false
  form.show = ({answer, right = []}) => {
    if (unsent) return
    if (assignment) state.textContent = answer == null ? "" : "Saved. You can change it."
    submit.hidden = answer != null
    inputs.forEach((input, at) => {
      input.disabled = answer != null && !assignment
      if (answer != null || wasAnswered) input.checked = at === answer
      labels[at].dataset.verdict = right.includes(at) ? "right" : right.length && at === answer ? "wrong" : ""
      marks[at].textContent = {right: "✓", wrong: "✗"}[labels[at].dataset.verdict] ?? ""
    })
    wasAnswered = answer != null
  }
  return form
}
