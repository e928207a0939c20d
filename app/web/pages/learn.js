// Learn: the course, one step at a time.
import {queryOf} from "lab/address.js"
import {button, chooseFiles, dialog, el, fill} from "lab/dom.js"
import {contents, onward, open, surroundings, trail} from "lab/learn/contents.js"
import {hideTip, prose} from "lab/learn/prose.js"
import {keepFitted} from "lab/learn/projector.js"
import {room} from "lab/learn/room.js"
import {watchFigures} from "lab/learn/stage.js"
import {stepView} from "lab/learn/step.js"
import {liveVotes} from "lab/learn/votes/votes.js"
import {current, send, upload, watch} from "lab/wire.js"

function handInDialog() {
  const name = el("input", {required: true, maxlength: 100, autocomplete: "name"})
  const box = dialog("Your hand-in", el("form.hand-in", {async onsubmit(event) {
    event.preventDefault()
    if (await send("page", "hand_in", {student: name.value})) box.close()
  }},
  el("p", "One file with your predictions, explanations, settings, seeds and figures, from every lesson. Send it to your lecturer, or open it on another computer to carry on there."),
  el("label", "Your name", name), el("button.primary", "Download")))
  box.classList.add("narrow")
  return [box, () => { name.value ||= current("page").course.student; box.showModal() }]
}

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
  const listening = new AbortController(), votes = liveVotes(listening.signal)
  fill(root, votes.call, top, body, handIn, glossary, lecturer.dialog, votes.dialog)
  let view = null, place = null, lastStep = null

  watch("page", (shown, changed) => {
    const {course, step} = shown
    if (!course) return
    if (changed.has("course") || changed.has("step")) {
      place = step && surroundings(course, step)
      top.hidden = !place
      fill(top, place && trail(place).toSpliced(-1, 0, votes.desk))
      fill(footer, place && onward(place))
      if (!step) fill(body, view = contents(course, [button("Glossary", openGlossary), button("Open a hand-in", takeUp)]))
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
  function turn(event) {
    const by = {PageDown: 1, PageUp: -1}[event.key], {course, step} = current("page")
    if (!by || !course || !root.classList.contains("projector") || event.target.closest("textarea, dialog")) return
    event.preventDefault()
    const all = course.lessons.flatMap((lesson) => lesson.steps.map(({name}) => [lesson.name, name]))
    const at = all.findIndex(([lesson, name]) => lesson === lastStep?.lesson && name === lastStep.name)
    const to = all[step ? at + by : Math.max(at, 0)]
    if (to) open(...to)
  }

  function followHistory() {
    const {page, lesson = "", step = ""} = queryOf(location.search)
    if (page === "learn") send("page", "open", {lesson, step})
  }

  document.addEventListener("keydown", turn, {signal: listening.signal})
  window.addEventListener("popstate", followHistory, {signal: listening.signal})
  return () => listening.abort()
}
