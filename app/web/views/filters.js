// Filters, and below each its projected lateral interaction.
import {card} from "lab/card.js"
import {button, el, fill, whole} from "lab/dom.js"
import {pictures, scale} from "lab/pictures.js"
import {current, send, watch} from "lab/wire.js"

const ABOVE = {
  local: "What the unit paints by itself: only inside its window.",
  spread: "What the unit paints. Undoing the whitening spreads it past its window.",
  dense: "What the unit paints: anywhere in the image.",
  shared: "One filter a map, which all of its units share.",
}
const BELOW = {
  hidden: "What it asks its neighbours to paint: far beyond that window.",
  visible: "The laterals of the pixel under it: what that pixel asks of the others.",
}

export function filtersCard(part = "filters", focus = "focus", ...actions) {
  const unitAt = (index) => current(part).page?.units[index]
  const row = (label) => pictures({
    label, name: (index) => `${label} of unit ${unitAt(index)}`, onpick: (index) => send(focus, "unit", {unit: unitAt(index)}),
  })
  const [filters, laterals] = [row("Filter"), row("Lateral interaction")]
  const [filtersNote, lateralsNote, place] = [el("p.aside"), el("p.aside"), el("span.note")]
  const reading = el("span.note.reading")
  const turn = (text, by, name) => button(text, () => send(part, "turn", {by}), {"aria-label": name})
  const view = card(
    {
      name: "filters", title: "Filters",
      actions: [reading, place, turn("‹", -1, "Previous filters"), turn("›", 1, "Next filters"), actions],
    },
    filters, filtersNote, laterals, lateralsNote,
  )
  watch(part, (shown) => {
    if (!shown.filters || !shown.page) return
    const {first, units, total, selected} = shown.page
    reading.textContent = shown.filters.images.colour ? "grey leaves a pixel as it is"
      : shown.is_gaussian ? "red brightens a pixel, blue darkens it" : "red turns a pixel on, blue turns it off"
    filters.draw(shown.filters.images)
    laterals.draw(shown.laterals?.images ?? null)
    for (const each of [filters, laterals]) each.select(selected)
    view.classList.toggle("one-row", !shown.laterals)
    view.heading.textContent = shown.laterals?.kind === "hidden" ? "Filters, and below each its projected lateral interaction" : "Filters"
    place.textContent = `${whole(first + 1)}–${whole(first + units.length)} of ${whole(total)}`
    fill(filtersNote, shown.is_whitened && shown.filters.kind === "local" ? ABOVE.spread : ABOVE[shown.filters.kind], scale(shown.filters.limit, shown.filters.images))
    fill(lateralsNote, shown.laterals && [BELOW[shown.laterals.kind], scale(shown.laterals.limit, shown.laterals.images)])
  })
  return view
}
