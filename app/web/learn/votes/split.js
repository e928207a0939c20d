// @ts-check
// How a room voted, as bars beside a question's answers: before the discussion, and after it.
import {el} from "lab/dom.js"

const ROUNDS = ["Before", "After"]

const total = (/** @type {number[]} */ split) => split.reduce((a, b) => a + b, 0)

/**
 * @param {number[]} split
 * @param {number} round counted from 0
 * @param {number} choice
 */
function bar(split, round, choice) {
  const share = `${Math.round(100 * split[choice] / (total(split) || 1))}%`
  const label = `${ROUNDS[round]} the discussion: ${split[choice]} of ${total(split)}, ${share}`
  return el("span.share", {role: "img", "aria-label": label, title: label, style: `--share: ${share}`}, share)
}

/**
 * @param {Element} form with a `.choice` for each answer
 * @param {number[][]} splits of the rounds that have been revealed
 */
export function showSplit(form, splits) {
  for (const old of form.querySelectorAll(".split")) old.remove()
  const choices = form.querySelectorAll(".choice")
  if (splits[0]?.length !== choices.length) return // none is revealed, or the lesson has been edited since
  choices.forEach((label, at) => label.append(el("span.split", splits.map((split, round) => bar(split, round, at)))))
  const heads = splits.map((_, round) => el("b", ROUNDS[round]))
  const counts = el("small", `${splits.map(total).join(" and ")} ${total(splits[splits.length - 1]) === 1 ? "vote" : "votes"}`)
  choices[0].before(el(".split.heads", {"aria-hidden": "true"}, counts, heads))
}
