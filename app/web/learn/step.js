// One step: read, predict, run, see why, try, explain.
import {button, el, fill, uniqueId} from "lab/dom.js"
import {bench} from "lab/learn/bench.js"
import {prose} from "lab/learn/prose.js"
import {send} from "lab/wire.js"

const LONGEST_TEXT = 4000
const GOALS = {open: "Goal not reached yet", reached: "✓ Goal reached", shown: "This is one solution"}

function questionForm({question, experiment}) {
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

function explanationForm({text, own}, draftKey) {
  const id = uniqueId(), model = el(".model-answer")
  const input = el("textarea", {
    rows: 3, maxlength: LONGEST_TEXT, required: true, "aria-labelledby": id, placeholder: "In your own words. This goes into your hand-in.",
    oninput: () => sessionStorage.setItem(draftKey, input.value),
  })
  input.value = sessionStorage.getItem(draftKey) ?? own ?? ""
  const submit = el("button")
  const save = async () => await send("page", "explain", {text: input.value}) && sessionStorage.removeItem(draftKey)
  const form = el("form.explain", {async onsubmit(event) {
    event.preventDefault()
    await save()
    model.scrollIntoView({block: "nearest"})
  }}, el("h3", "Explain"), el("div", {id}, prose(text)), input, submit, model)
  form.saveDraft = () => sessionStorage.getItem(draftKey)?.trim() && save()
  form.show = ({model: answer}) => {
    submit.textContent = answer ? "Save my changes" : "Save and compare"
    model.hidden = !answer
    fill(model, el("strong", "Saved. Compare yours with this answer:"), prose(answer))
  }
  return form
}

/** An explanation that was typed counts, even if its button was never pressed. */
export const saveDraft = () => document.querySelector(".learn .explain")?.saveDraft()

/** `footer` leads on to the next step. `.show(shown)` takes all that the page's part shows. */
export function stepView(step, footer) {
  const question = step.question && questionForm(step), lab = step.experiment && bench(step.experiment)
  const feedback = el(".feedback", {role: "status", tabindex: -1}), result = el(".result"), challenge = el(".challenge"), explain = el(".explaining")
  const heading = el("h2", {tabindex: -1}, step.title)
  const view = el(
    lab ? ".step" : ".step.text-only",
    el(".reading", el(".opening", heading, prose(step.text)), question, el(".closing", feedback, result, challenge, explain, footer)), lab,
  )
  let record = null, explanation = null

  function showRecord(next) {
    record = next
    question?.show(record)
    const isRight = record.right?.includes(record.answer)
    feedback.dataset.verdict = record.feedback ? isRight ? "right" : "wrong" : ""
    fill(feedback, record.feedback && [el("strong", isRight ? "Right." : "Not quite."), prose(record.feedback)])
    fill(result, prose(record.result))
    fill(challenge, Boolean(record.challenge?.length || record.goal) && [
      el("h3", "Try"), prose(record.challenge),
      record.goal && el(
        ".row", el("span.goal", {role: "status", "data-goal": record.goal}, GOALS[record.goal]),
        record.goal === "open" && button("Show a solution", () => send("page", "solution")),
      ),
    ])
    if (!record.explanation) fill(explain, explanation = null)
    else if (!explanation) fill(explain, explanation = explanationForm(record.explanation, `lrbm-draft:${record.of}`))
    explanation?.show(record.explanation)
    view.dataset.stage = record.ran ? "ran" : record.answer == null ? "asking" : "answered"
  }

  function show(shown) {
    if (`${shown.record?.of}` !== `${[step.lesson, step.name]}`) return
    const justRan = record && !record.ran && shown.record.ran
    if (shown.record !== record) showRecord(shown.record)
    lab?.show(shown, {ran: record.ran, mayRun: !question || record.answer != null})
    if (justRan && record.feedback) {
      feedback.focus({preventScroll: true})
      // In one column the figures lie below the feedback, so it goes to the top.
      feedback.scrollIntoView({block: lab && getComputedStyle(lab).position === "static" ? "start" : "center"})
    }
  }
  return Object.assign(view, {show, heading})
}
