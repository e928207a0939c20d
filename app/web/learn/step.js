// One step: read, predict, run, see why, try, explain.
import {button, el, fill} from "lab/dom.js"
import {beginning, pointsOf, standingBar} from "lab/learn/assignment.js"
import {bench} from "lab/learn/bench.js"
import {explanationForm} from "lab/learn/explanation.js"
import {numericForm} from "lab/learn/numeric.js"
import {prose} from "lab/learn/prose.js"
import {questionForm} from "lab/learn/question.js"
import {side} from "lab/learn/side.js"
import {send} from "lab/wire.js"

const GOALS = {open: "Goal not reached yet", reached: "✓ Goal reached", shown: "This is one solution"}

/** `footer` leads on to the next step. `.show(shown)` takes all that the page's part shows. */
export function stepView(step, footer) {
  if (step.locked) return beginning(step)
  const standing = step.assignment && standingBar(step), earlier = el("p.earlier", {hidden: true})
  const question = step.question && (step.question.numeric ? numericForm : questionForm)(step), lab = step.experiment && bench(step.experiment)
  const feedback = el(".feedback", {role: "status", tabindex: -1}), result = el(".result"), challenge = el(".challenge"), explain = el(".explaining")
  const beside = (lab || step.figure) && side(step, lab)
  const heading = el("h2", {tabindex: -1}, step.title)
  const view = el(
    beside ? ".step" : ".step.text-only",
    standing, el(".reading", el(".opening", heading, prose(step.text)), earlier, question, el(".closing", feedback, result, challenge, explain, standing && standing.reminder, footer)), beside,
  )
  view.classList.toggle("assignment", step.assignment)
  let record = null, explanation = null

  function showRecord(next, saved) {
    record = next
    earlier.hidden = !record.earlier
    earlier.textContent = record.earlier && `This question has changed since you answered “${record.earlier}”. Please answer it again.`
    const isRight = record.right?.includes(record.answer)
    feedback.dataset.verdict = record.feedback ? isRight ? "right" : "wrong" : ""
    fill(feedback, record.feedback && [el("strong", isRight ? "Right." : "Not quite."), prose(record.feedback)])
    fill(result, prose(record.result))
    fill(challenge, Boolean(record.challenge?.length || record.goal) && [
      el("h3", "Try", pointsOf(step.points.goal)), prose(record.challenge),
      record.goal && el(
        ".row", el("span.goal", {role: "status", "data-goal": record.goal}, GOALS[record.goal]),
        record.goal === "open" && !step.assignment && button("Show a solution", () => send("page", "solution")),
      ),
    ])
    if (!record.explanation) fill(explain, explanation = null)
    else if (!explanation) fill(explain, explanation = explanationForm(record.explanation.text, saved, step))
    view.dataset.stage = record.ran ? "ran" : record.answer == null ? "asking" : "answered"
  }

  function show(shown) {
    if (`${shown.record?.of}` !== `${[step.lesson, step.name]}`) return
    const justRan = record && !record.ran && shown.record.ran
    if (shown.record !== record || step.question?.numeric) question?.show(shown.record, shown.number)
    if (standing) standing.show(shown.homework)
    if (shown.record !== record) showRecord(shown.record, shown.explanation ?? "")
    explanation?.show(record.explanation.model, shown.explanation ?? "")
    lab?.show(shown, {ran: record.ran, mayRun: !question || step.assignment || record.answer != null})
    if (beside) beside.show()
    if (justRan && record.feedback) {
      feedback.focus({preventScroll: true})
      // In one column the figures lie below the feedback, so it goes to the top.
      feedback.scrollIntoView({block: lab && getComputedStyle(beside).position === "static" ? "start" : "center"})
    }
  }
  return Object.assign(view, {show, heading})
}
