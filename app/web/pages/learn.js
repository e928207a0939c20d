// Learn: the course, one step at a time.
import {queryOf} from "lab/address.js"
import {button, chooseFiles, dialog, el, fill} from "lab/dom.js"
import {contents, onward, open, surroundings, trail} from "lab/learn/contents.js"
import {handInDialog} from "lab/learn/hand_in.js"
import {handoutPreview} from "lab/learn/handout/preview.js"
import {hideTip, prose} from "lab/learn/prose.js"
import {keepFitted} from "lab/learn/projector.js"
import {room} from "lab/learn/room.js"
import {watchFigures} from "lab/learn/stage.js"
import {stepView} from "lab/learn/step.js"
import {liveVotes} from "lab/learn/votes/votes.js"
import {current, send, upload, watch} from "lab/wire.js"

function glossaryDialog() {
  const box = dialog("Glossary")
  return [box, () => {
    const entries = Object.entries(current("page").glossary).sort(([a], [b]) => a.localeCompare(b))
    fill(box.body, el("dl", {tabindex: 0}, entries.map(([name, meaning]) => [el("dt", name), el("dd", prose(meaning))])))
    box.showModal()
  }]
}

export function mount(root, bar) {
  const [handIn, openHandIn] = handInDialog(), [glossary, openGlossary] = glossaryDialog(), lecturer = room(root)
  const top = el("nav.trail", {"aria-label": "Steps"}), body = el("div"), footer = el("nav.onward", {"aria-label": "Onward"})
  const takeUp = () => chooseFiles({accept: ".json"}, (files) => upload("page", "take_up", files))
  fill(bar, button("Hand in", openHandIn), lecturer.buttons)
  const listening = new AbortController(), votes = liveVotes(listening.signal), handout = handoutPreview(listening.signal)
  const printLesson = button("Print", () => handout.open(place.lesson.name), {class: "quiet print", title: "This lesson as a handout"})
  fill(root, votes.call, top, body, handout, handIn, glossary, lecturer.dialog, votes.dialog)
  let view = null, place = null, lastStep = null, onTheWay = null

  watch("page", (shown, changed) => {
    const {course, step} = shown
    if (!course) return
    if (changed.has("course") || changed.has("step")) {
      place = step && surroundings(course, step)
      top.hidden = !place
      fill(top, place && trail(place).toSpliced(-1, 0, votes.desk), printLesson)
      fill(footer, place && onward(place))
      if (!step) fill(body, view = contents(course, [button("Glossary", openGlossary), button("Open a hand-in", takeUp), button("Print the course", () => handout.open())]))
    }
    if (changed.has("step")) {
      hideTip()
      lastStep = step ?? lastStep
      if (step) fill(body, view = stepView(step, footer))
      if (step) keepFitted(view.querySelector(".reading"))
      view.querySelector("h2").focus({preventScroll: true})
      scrollTo(0, 0)
    }
    if (step) view.show(shown)
    if (changed.has("step")) votes.turnTo(step, view)
  })
  watchFigures()

  // A presenter's clicker has only these two keys, so they keep to the steps, and lead back to them from the list.
  async function turn(event) {
    const by = {PageDown: 1, PageUp: -1}[event.key], {course, step} = current("page")
    if (!by || !course || !handout.hidden || !root.classList.contains("projector") || event.target.closest("textarea, dialog")) return
    event.preventDefault()
    const all = course.lessons.flatMap((lesson) => lesson.steps.map(({name}) => [lesson.name, name]))
    const at = all.findIndex(([lesson, name]) => lesson === lastStep?.lesson && name === lastStep.name)
    const to = onTheWay ? onTheWay.to + by : step ? at + by : Math.max(at, 0) // quick presses all count
    if (!all[to]) return
    const mine = onTheWay = {to}
    await open(...all[to])
    if (onTheWay === mine) onTheWay = null
  }

  function followHistory() {
    const {page, lesson = "", step = ""} = queryOf(location.search)
    if (page === "learn") send("page", "open", {lesson, step})
  }

  document.addEventListener("keydown", turn, {signal: listening.signal})
  window.addEventListener("popstate", followHistory, {signal: listening.signal})
  return () => listening.abort()
}
