// @ts-check
// The sheets of lessons/handouts.py, laid out for paper.
import {el} from "lab/dom.js"
import {figureCard} from "lab/learn/figures.js"
import {prose} from "lab/learn/prose.js"

/**
 * @import {LessonFigure} from "lab/learn/figures.js"
 * @typedef {unknown[]} Prose
 * @typedef {{kind: "lesson", course: string, number: number | null, title: string, summary: Prose, note: string,
 *   assignment: boolean, answers: boolean}} Head
 * @typedef {{choices: {right: boolean, feedback: Prose}[], number: string, feedback: Prose, figures: LessonFigure[],
 *   result: Prose, explanation: Prose}} Key
 * @typedef {{text: Prose, choices: Prose[], unit: string}} Question
 * @typedef {{kind: "step", title: string, text: Prose, figures: LessonFigure[], question: Question | null,
 *   predicts: boolean, points: Record<string, number | undefined>, challenge: Prose, explanation: Prose, key?: Key}} Step
 * @typedef {Head | Step} Sheet
 */

const lines = (/** @type {number} */ count) => el(".lines", Array.from({length: count}, () => el("i")))
const figures = (/** @type {LessonFigure[]} */ all) => all.length > 0 && el(".figures", all.map(figureCard))
const answer = (/** @type {Prose} */ text) => text.length > 0 && el(".key", prose(text))

/**
 * @param {string} text
 * @param {number | undefined} points
 */
const taskHeading = (text, points) => el("h4", text, points != null && el("small", ` · ${points} ${points === 1 ? "point" : "points"}`))

/**
 * @param {Question} question
 * @param {Step} step
 */
function questionOf({text, choices, unit}, {predicts, points, key}) {
  const options = choices.map((choice, at) => el(
    "li", el("b.box", key?.choices[at].right && "✓"), el("b", String.fromCharCode(65 + at)),
    el("div", prose(choice), key && answer(key.choices[at].feedback)),
  ))
  const blank = key ? [el("p", el("b", `Answer: ${key.number}`)), answer(key.feedback)] : el("p.blank", "Answer: ", el("i"), unit)
  return el(
    ".asked", taskHeading(predicts && options.length ? "Predict" : "Question", points.question), prose(text), options.length ? el("ul.options", options) : blank,
    !key && el(".reasons", el("span", options.length ? "Because" : "Working"), lines(options.length ? 2 : 3)),
  )
}

/** What a step asks once its experiment has run. */
const afterwards = (/** @type {Step} */ {challenge, explanation, points, key}) => [
  challenge.length > 0 && el(".asked", taskHeading("Try", points.goal), prose(challenge), !key && lines(2)),
  explanation.length > 0 && el(".asked", taskHeading("Explain", points.explanation), prose(explanation), key ? answer(key.explanation) : lines(5)),
].filter(Boolean)

/**
 * @param {Head} head
 * @param {Step[]} steps
 */
function lessonOf({course, number, title, summary, note, assignment, answers}, steps) {
  const heading = (/** @type {Step} */ step) => el("h3", `${number ? `${number}.` : ""}${steps.indexOf(step) + 1}  ${step.title}`)
  // A lesson's Explain often says what came out, so it must not stand beside the prediction.
  const isInPlace = answers || assignment, later = isInPlace ? [] : steps.filter((step) => afterwards(step).length)
  return el(
    "article",
    el("header", el("p.course", course || "LRBM Lab", answers && el("b", "With answers")), el("h2", number && `${number}. `, title), prose(summary), note && el("p", el("em", note))),
    steps.map((step) => el(
      "section", el(".told", heading(step), prose(step.text)), figures(step.figures), step.question && questionOf(step.question, step),
      step.key && [figures(step.key.figures), answer(step.key.result)], isInPlace && afterwards(step),
    )),
    later.map((step, at) => el("section.later", at === 0 && el("p.afterwards", "After the experiments: read on once you have predicted and run them."), heading(step), afterwards(step))),
  )
}

/**
 * @param {Sheet[]} sheets
 * @returns {HTMLElement}
 */
export function sheetsView(sheets) {
  /** @type {[Head, Step[]][]} */
  const lessons = []
  for (const sheet of sheets) {
    if (sheet.kind === "lesson") lessons.push([sheet, []])
    else lessons.at(-1)?.[1].push(sheet)
  }
  const view = el(".sheets", {role: "region", "aria-label": "Handout", tabindex: 0}, lessons.map(([head, steps]) => lessonOf(head, steps)))
  // A number that a run is yet to give is a gap to fill in.
  for (const number of view.querySelectorAll(".measured")) if (number.textContent === "?") number.textContent = "______"
  return view
}

/** The name that a browser offers for the PDF. */
export function titleOf(/** @type {Sheet[]} */ sheets) {
  const [first, second] = sheets.filter((sheet) => sheet.kind === "lesson")
  return first ? `${second ? first.course || "LRBM Lab" : first.title}: handout${first.answers ? " with answers" : ""}` : "Handout"
}
