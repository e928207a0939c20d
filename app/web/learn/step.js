// One step: read, predict, run, see why, try, explain.
import {button, el, fill} from "lab/dom.js"
import {bench} from "lab/learn/bench.js"
import {explanationForm} from "lab/learn/explanation.js"
import {prose} from "lab/learn/prose.js"
import {questionForm} from "lab/learn/question.js"
import {side} from "lab/learn/side.js"
import {send} from "lab/wire.js"

const GOALS = {open: "Goal not reached yet", reached: "✓ Goal reached", shown: "This is one solution"}

/** `footer` leads on to the next step. `.show(shown)` takes all that the page's part shows. */
export function stepView(step, footer) {
  const question = step.question && questionForm(step), lab = step.experiment && bench(step.experiment)
  const feedback = el(".feedback", {role: "status", tabindex: -1}), result = el(".result"), challenge = el(".challenge"), explain = el(".explaining")
  const beside = (lab || step.figure) && side(step, lab)
  const heading = el("h2", {tabindex: -1}, step.title)
  const view = el(
    beside ? ".step" : ".step.text-only",
    el(".reading", el(".opening", heading, prose(step.text)), question, el(".closing", feedback, result, challenge, explain, footer)), beside,
  )
  let record = null, explanation = null

  function showRecord(next, saved) {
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
    else if (!explanation) fill(explain, explanation = explanationForm(record.explanation.text, record.of, saved))
    view.dataset.stage = record.ran ? "ran" : record.answer == null ? "asking" : "answered"
  }

  function show(shown) {
    if (`${shown.record?.of}` !== `${[step.lesson, step.name]}`) return
    const justRan = record && !record.ran && shown.record.ran
    if (shown.record !== record) showRecord(shown.record, shown.explanation ?? "")
    explanation?.show(record.explanation.model, shown.explanation ?? "")
    lab?.show(shown, {ran: record.ran, mayRun: !question || record.answer != null})
    if (beside) beside.show()
    if (justRan && record.feedback) {
      feedback.focus({preventScroll: true})
      // In one column the figures lie below the feedback, so it goes to the top.
      feedback.scrollIntoView({block: lab && getComputedStyle(beside).position === "static" ? "start" : "center"})
    }
  }
  return Object.assign(view, {show, heading})
}
