// A step's prediction or quiz.
import {el, uniqueId} from "lab/dom.js"
import {prose} from "lab/learn/prose.js"
import {send} from "lab/wire.js"

export function questionForm({question, experiment}) {
  const name = uniqueId()
  const inputs = question.choices.map(() => el("input", {type: "radio", name, required: true}))
  const marks = inputs.map(() => el("span.mark"))
  const labels = question.choices.map((choice, at) => el(
    "label.choice", inputs[at], el("b.letter", String.fromCharCode(65 + at)), el("span.wording", prose(choice)), marks[at],
  ))
  const submit = el("button.primary", experiment ? "Lock in and run" : "Check my answer")
  const form = el("form.question", {onsubmit(event) {
    event.preventDefault()
    submit.disabled = true
    send("page", "answer", {choice: inputs.findIndex((input) => input.checked)}).then(() => { submit.disabled = false })
  }}, el("h3", experiment ? "Predict" : "Question"), el("div", {id: name}, prose(question.text)),
  el(".choices", {role: "radiogroup", "aria-labelledby": name}, labels), submit)
  let wasAnswered = false
  form.show = ({answer, right = []}) => {
    submit.hidden = answer != null
    inputs.forEach((input, at) => {
      input.disabled = answer != null
      if (answer != null || wasAnswered) input.checked = at === answer
      labels[at].dataset.verdict = right.includes(at) ? "right" : right.length && at === answer ? "wrong" : ""
      marks[at].textContent = {right: "✓", wrong: "✗"}[labels[at].dataset.verdict] ?? ""
    })
    wasAnswered = answer != null
  }
  return form
}
