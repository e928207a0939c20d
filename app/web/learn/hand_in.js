// @ts-check
// The dialog that downloads a student's hand-in, and says what an assignment still lacks.
import {dialog, el, fill} from "lab/dom.js"
import {answered, handInWith, signature} from "lab/learn/assignment.js"
import {open} from "lab/learn/contents.js"
import {current, send} from "lab/wire.js"

/** @import {Homework, Standing} from "lab/learn/assignment.js" */

/** @type {Record<string, string>} */
const LACKS = {question: "no answer", goal: "goal not reached", explanation: "no explanation"}

/** @returns {[HTMLDialogElement, () => void]} the dialog, and what opens it */
export function handInDialog() {
  const who = signature(), standings = el(".standings")
  const box = dialog("Your hand-in", el(
    "form.hand-in", {async onsubmit(/** @type {SubmitEvent} */ event) {
      event.preventDefault()
      if (await send("page", "hand_in", who.values())) box.close()
    }},
    el("p", "One file with your answers, explanations, settings, seeds and figures, from every lesson. Send it to your lecturer, or open it on another computer to carry on there."),
    who.labels, standings, el("button.primary", "Download"),
  ))
  box.classList.add("narrow")

  /** @param {Standing} standing */
  const review = (standing) => [
    el("p", el("strong", `${standing.title}: `), `${answered(standing).toLowerCase()}.`),
    standing.open.length > 0 && el("ul", standing.open.map(({step, number, title, task}) => el("li", el("a", {
      href: `?${new URLSearchParams({page: "learn", lesson: standing.lesson, step})}`,
      onclick(/** @type {MouseEvent} */ event) {
        event.preventDefault()
        box.close()
        open(standing.lesson, step)
      },
    }, `${number}. ${title}`), `: ${LACKS[task]}`))),
  ]

  function show() {
    /** @type {Homework} */
    const homework = current("page").homework, begun = homework.assignments.filter(({drawnFor}) => drawnFor)
    who.set(homework)
    fill(standings, begun.map(review), begun.length > 0 && el(
      "p.hint", "Correcting your name here keeps your numbers and answers. Only the file that you send is marked, so after changing an answer, download and send it again.",
    ))
    box.showModal()
  }
  handInWith(show)
  return [box, show]
}
