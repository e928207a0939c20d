// The list of lessons, and the way through them.
import {showAddress} from "lab/address.js"
import {button, el} from "lab/dom.js"
import {prose} from "lab/learn/prose.js"
import {send} from "lab/wire.js"

const query = (lesson, step) => ({page: "learn", ...lesson && {lesson}, ...step && {step}})

/** Turn to a step, in a way that the browser's Back button undoes. */
export function open(lesson = "", step = "") {
  showAddress(query(lesson, step), true)
  return send("page", "open", {lesson, step})
}

function link(selector, [lesson, step], attributes, ...children) {
  return el(`a${selector}`, {href: `?${new URLSearchParams(query(lesson, step))}`, ...attributes, onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return
    event.preventDefault()
    open(lesson, step)
  }}, children)
}

const count = (steps, test) => steps.filter(test).length
const outOf = (some, all, noun) => `${some} of ${all} ${noun}${all === 1 ? "" : "s"}`
const isDone = ({steps}) => steps.every(({done}) => done)

function lessonCard(lesson) {
  const {name, number, title, summary, minutes, steps, assignment} = lesson, done = count(steps, (step) => step.done)
  return el("li", link(
    isDone(lesson) ? ".lesson-card.done" : ".lesson-card", [name], {},
    el("b.ordinal", isDone(lesson) ? "✓" : `${number ?? "›"}`), el("h3", title), el(".summary", prose(summary)),
    el(".meta", el("i.meter", {style: `--share: ${100 * done / steps.length}%`}),
      assignment ? `Assignment · ${outOf(done, steps.length, "step")} answered` : outOf(done, steps.length, "step"), minutes && ` · ${minutes} min`),
  ))
}

export function contents({lessons, mistakes, title, introduction}, actions) {
  const steps = lessons.flatMap((lesson) => lesson.steps), next = lessons.find((lesson) => !isDone(lesson))
  const asked = count(steps, ({right}) => right != null), surprises = count(steps, ({right}) => right === false)
  return el(
    ".contents",
    el("h2", {tabindex: -1}, next || !lessons.length ? title || "Boltzmann machines, by experiment" : "You have finished the course"),
    introduction?.length ? el(".lead.introduction", prose(introduction)) : el("p.lead", !lessons.length ? "Your lecturer will give you a link to each lesson." : next
      ? "In each step you predict what will happen, run a real model, and find out why. All you need is basic probability. A wrong guess costs nothing, and is the fastest way to learn."
      : "Download your hand-in, and then take the paper's model apart on the Explore page."),
    el(
      ".row", next && link(".go", [next.name], {}, `${asked ? "Continue" : "Start"}: ${next.title}`), actions,
      asked > 0 && el("span.hint", `Predictions: ${asked - surprises} right, ${surprises} ${surprises === 1 ? "surprise" : "surprises"}`),
    ),
    mistakes.length > 0 && el(".mistakes", {role: "alert"}, el("strong", "These files have a mistake, so some lessons may be missing:"), el("ul", mistakes.map((text) => el("li", text)))),
    el("ol.lessons", lessons.map(lessonCard)),
  )
}

/** Where a step lies: its lesson, and the places before and after it. */
export function surroundings({lessons}, {lesson: name, name: stepName}) {
  const number = lessons.findIndex((each) => each.name === name), lesson = lessons[number]
  const at = lesson?.steps.findIndex((each) => each.name === stepName) ?? -1
  if (at < 0) return null
  const following = lesson.hidden ? null : lessons[number + 1], isLast = at === lesson.steps.length - 1
  return {
    lesson, at, isLast,
    previous: at ? [name, lesson.steps[at - 1].name] : [],
    next: !isLast ? [name, lesson.steps[at + 1].name] : following ? [following.name, following.steps[0].name] : [],
    nextText: !isLast ? "Next" : following ? `Next lesson: ${following.title}` : "Back to the lessons",
  }
}

export const trail = ({lesson, at}) => [
  link("", [], {}, "‹ All lessons"), el("strong", lesson.number ? `${lesson.number}. ${lesson.title}` : lesson.title),
  el("ol.dots", lesson.steps.map(({name, title, done}, index) => el("li", link(
    done ? ".done" : "", [lesson.name, name],
    {title, "aria-label": `Step ${index + 1}: ${title}${done ? ", done" : ""}`, "aria-current": index === at && "step"}, done ? "✓" : `${index + 1}`,
  )))),
  button(lesson.assignment ? "Start again" : "Restart lesson", () => send("page", "forget"), {class: "quiet"}),
]

export function onward({lesson, at, isLast, previous, next, nextText}) {
  const asked = count(lesson.steps, ({right}) => right != null), done = lesson.steps[at].done
  return [
    isLast && isDone(lesson) && !lesson.assignment && el("p.finished", "Lesson finished.", asked > 0 && ` You predicted ${outOf(count(lesson.steps, ({right}) => right), asked, "result")}.`),
    at > 0 && link("", previous, {}, "‹ Previous"),
    link(done ? ".go.next" : ".next", next, {}, `${done || isLast ? nextText : lesson.assignment ? "Next" : "Skip"} ›`),
  ]
}
