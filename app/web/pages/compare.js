// Compare: two runs in lockstep, on shared axes and colour scales.
import {answerCard} from "lab/compare/answer.js"
import {filtersCard} from "lab/compare/filters.js"
import {sideCard} from "lab/compare/side.js"
import {differencesCard, scoresCard} from "lab/compare/tables.js"
import {select} from "lab/controls.js"
import {button, el, fill} from "lab/dom.js"
import {facts} from "lab/facts.js"
import {listenForKeys} from "lab/keys.js"
import {transport} from "lab/transport.js"
import {fantasiesCard} from "lab/views/fantasies.js"
import {plainViews} from "lab/views/plain.js"
import {send, watch, watchValue} from "lab/wire.js"

const UPLOADED = "uploaded"

function questions() {
  const buttons = el(".row", {role: "group", "aria-label": "The paper's questions"}), text = el("p")
  watch("page", ({questions: all, question}, changed) => {
    if (changed.has("questions")) {
      fill(buttons, Object.entries(all).map(([name, {title}]) => button(title, () => send("page", "question", {name}), {value: name})))
    }
    if (!all || !(changed.has("question") || changed.has("questions"))) return
    for (const each of buttons.children) each.ariaPressed = each.value === question
    text.textContent = all[question]?.text ?? "Your own comparison. Both runs get the same batches and the same seed."
  })
  return el(".questions", buttons, text)
}

function dataPicker() {
  const data = select({label: "Data", note: ""}, {}, (name) => [UPLOADED, "own"].includes(name) ? send("page", "own_data") : send("page", "data", {name}))
  watchValue("page", "source", (source) => {
    data.offer({...facts.data, ...source.own ? {[UPLOADED]: source.data} : {[source.data]: source.title}, own: "Your images from Explore"})
    data.set(null)
    data.set(source.own ? UPLOADED : source.data)
  })
  return el(".sources", data)
}

export function sideFantasies(side) {
  const view = fantasiesCard(`fantasies_${side}`, {offersDraws: false})
  view.heading.textContent = `Fantasies of ${side.toUpperCase()}`
  view.dataset.view = `fantasies-${side}`
  return view
}

export function mount(root) {
  const controls = transport({steps: ["update", "epoch"], subject: "both", before: [dataPicker()]})
  fill(
    root, questions(), controls, sideCard("a"), sideCard("b"), sideFantasies("a"), sideFantasies("b"), filtersCard(),
    el(".tables", answerCard(), differencesCard(), scoresCard()), plainViews(),
  )
  return listenForKeys(controls.playOrPause, controls.step)
}
