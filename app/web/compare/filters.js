// The filters of both runs, on one colour scale.
import {card} from "lab/card.js"
import {button, el, fill} from "lab/dom.js"
import {pictures, scale} from "lab/pictures.js"
import {send, watchValue} from "lab/wire.js"

const SIDES = ["a", "b"]

export function filtersCard() {
  const reading = el("span.note.reading")
  const rows = Object.entries({filters: "Filters", laterals: "Projected lateral interactions"}).map(([name, label]) => {
    const halves = SIDES.map((side) => pictures({label: `${label} of ${side.toUpperCase()}`}))
    const absent = SIDES.map(() => el("p.note", "no hidden laterals")), legend = el("span.note")
    const row = el(".halves", SIDES.map((_, index) => el("div", halves[index], absent[index])))
    watchValue("filters", name, (shown) => {
      row.hidden = legend.hidden = !shown
      if (!shown) return
      fill(legend, `${name} `, scale(shown.limit, shown.a ?? shown.b))
      reading.textContent = `A left, B right; ${(shown.a ?? shown.b).colour ? "grey leaves a pixel as it is" : "red turns a pixel on, blue off"}`
      SIDES.forEach((side, index) => {
        halves[index].hidden = !shown[side]
        absent[index].hidden = Boolean(shown[side])
        halves[index].draw(shown[side])
      })
    })
    return {row, legend}
  })
  const turn = (text, by, name) => button(text, () => send("filters", "turn", {by}), {"aria-label": name})
  return card(
    {name: "filter-pair", title: "Filters", actions: [reading, rows.map(({legend}) => legend), turn("‹", -1, "Previous filters"), turn("›", 1, "Next filters")]},
    rows.map(({row}) => row),
  )
}
