// Every filter of a layer, a sheet at a time.
import {button, el, fill, whole} from "lab/dom.js"
import {pictures, scale} from "lab/pictures.js"
import {current, send, watch} from "lab/wire.js"

export function mount(body, part) {
  const unitAt = (index) => current(part).sheet?.units[index]
  const sheet = pictures({label: "Filters", gap: 2})
  sheet.onclick = (event) => {
    const unit = unitAt(sheet.tiles.indexOf(event.target.closest(".tile")))
    if (unit != null) send("focus", "unit", {unit})
  }
  const place = el("span"), hint = el("p.hint")
  const turn = (text, by) => button(text, () => send(part, "turn", {by}))
  fill(body, el(".row", turn("Previous sheet", -1), turn("Next sheet", 1), place), el(".sheet", sheet), hint)
  watch(part, (shown) => {
    if (!shown.sheet || !shown.images) return
    const {first, units, total, selected, columns, limit, orientation} = shown.sheet
    sheet.columns = columns
    sheet.draw(shown.images)
    sheet.select(selected)
    place.textContent = `Filters ${whole(first + 1)}–${whole(first + units.length)} of ${whole(total)}`
    const edges = orientation == null ? "" : ` Median orientation ${orientation.toFixed(2)}: noise has about 0.1, and a straight edge 1.`
    fill(hint, scale(limit, shown.images), columns ? " One map: each filter lies where its unit sits." : "", " Click one to select its unit.", edges)
  })
}
