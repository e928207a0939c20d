// @ts-check
// Around an assignment's steps: whose numbers it has, and how much of it is answered.
import {button, dialog, el, fill} from "lab/dom.js"
import {embed} from "lab/embed/link.js"
import {current, send} from "lab/wire.js"

/**
 * @typedef {{step: string, number: number, title: string, task: string}} Task
 * @typedef {{lesson: string, title: string, by: string, drawnFor: string, isBorrowed: boolean, tasks: number, open: Task[]}} Standing
 * @typedef {{student: string, id: string, isDownloaded: boolean, assignments: Standing[]}} Homework
 */

const LONGEST_NAME = 100

/** @param {number | undefined} points */
export const pointsOf = (points) => points != null && el("span.points", ` · ${points} ${points === 1 ? "point" : "points"}`)

/** @param {Standing} standing */
export const answered = ({tasks, open}) => open.length ? `${tasks - open.length} of ${tasks} answered` : `All ${tasks} answered`

/** @param {Standing} standing */
const keyOf = ({by}) => by === "id" ? "student ID" : "name"

/** The boxes for a name and an ID. `.set` fills in those that the lab has, and `.values` gives a command's arguments. */
export function signature() {
  const name = el("input", {required: true, maxlength: LONGEST_NAME, autocomplete: "name"})
  const id = el("input", {maxlength: LONGEST_NAME, autocomplete: "off", autocapitalize: "off", spellcheck: "false"}), about = el("span")
  return {
    labels: [el("label", "Your name", name), el("label", about, id)],
    values: () => ({student: name.value, student_id: id.value}),
    set(/** @type {Homework} */ homework) {
      id.required = homework.assignments.some(({by}) => by === "id")
      about.textContent = id.required ? "Student ID" : "Student ID, if you have one"
      name.value = homework.student || name.value
      id.value = homework.id
    },
  }
}

/**
 * What stands in a step's place until the assignment knows whose it is.
 * @param {{lesson: string}} step
 */
export function beginning({lesson}) {
  const who = signature(), heading = el("h2", {tabindex: -1}, "Your own numbers"), about = el("p")
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault()
    send("page", "begin", who.values())
  }
  const view = el(".step.text-only", el(".reading", el(
    "form.hand-in.beginning", {onsubmit}, heading, about, who.labels, el("button.primary", "Begin"),
    el("p.hint", "Answers are saved in this browser as you go, and you can change them. Nothing is marked here: at the end, download your hand-in and send it to your lecturer. Begun on another computer? Use “Open a hand-in” on the list of lessons."),
  )))
  return Object.assign(view, {heading, show(/** @type {{homework?: Homework}} */ {homework}) {
    const standing = homework?.assignments.find((each) => each.lesson === lesson)
    if (!homework || !standing || about.textContent) return
    about.textContent = `In this assignment each student has different numbers. Yours follow from your ${keyOf(standing)}, so type it as your lecturer has it. Capitals and spaces make no difference.`
    who.set(homework)
  }})
}

/** @param {string} lesson */
function correctionDialog(lesson) {
  const who = signature(), about = el("p"), warning = el("p.hint")
  const keep = el("button.primary", "Correct it, and keep my numbers")
  const box = dialog("Change your name", el("form.hand-in", {async onsubmit(/** @type {SubmitEvent} */ event) {
    event.preventDefault()
    if (await send("page", "begin", {...who.values(), keep_numbers: event.submitter === keep})) box.close()
  }}, who.labels, about, keep, warning, el("button", "Begin afresh with new numbers")))
  box.classList.add("narrow")
  return [box, () => {
    /** @type {Homework} */
    const homework = current("page").homework, standing = homework.assignments.find((each) => each.lesson === lesson)
    if (!standing) return
    who.set(homework)
    about.textContent = `After a typo, nothing is lost: your answers stay, and so do the numbers that were drawn for “${standing.drawnFor}”. Your hand-in says so, and is marked with them.`
    warning.textContent = `Are you somebody else, or have you not started? With another ${keyOf(standing)} the assignment begins afresh, and the present answers go to the History.`
    box.showModal()
  }]
}

/** @type {() => void} */
let openHandIn = () => {}

/** @param {() => void} open shows the dialog that downloads the hand-in */
export function handInWith(open) {
  openHandIn = open
}

/**
 * The line above an assignment's step.
 * @param {{lesson: string}} step
 */
export function standingBar({lesson}) {
  const [box, correct] = correctionDialog(lesson), whose = el("span"), count = el("strong", {role: "status"})
  const handIn = button("Review and hand in", () => openHandIn())
  const bar = el(".standing", el("span.whose", whose, button("Change", correct, {class: "quiet", "aria-label": "Change your name"})), count, !embed && handIn, box)
  // On a phone the bar is far above the last answer.
  const reminder = el("p.reminder", "All is answered, and your lecturer still needs the file. ", !embed && button("Hand in now", () => openHandIn()))
  return Object.assign(bar, {reminder, show(/** @type {Homework} */ homework) {
    const standing = homework.assignments.find((each) => each.lesson === lesson)
    if (!standing) return
    const {student, id, isDownloaded} = homework, text = `${answered(standing)}${isDownloaded ? ", and downloaded" : ""}`
    fill(whose, id ? `${student} (${id})` : student, standing.isBorrowed && `, with the numbers of “${standing.drawnFor}”`)
    if (count.textContent !== text) count.textContent = text
    reminder.hidden = standing.open.length > 0 || isDownloaded
    handIn.classList.toggle("primary", !reminder.hidden)
  }})
}
