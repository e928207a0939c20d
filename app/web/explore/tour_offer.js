// @ts-check
// The ways into Explore's tour: an offer that stands until it is taken or dismissed, and Help.
import {button, el} from "lab/dom.js"
import {send} from "lab/wire.js"

const ANSWERED = "lrbm-tour"
export const TOUR_WANTED = "tourwanted"

function withdrawOffer() {
  localStorage.setItem(ANSWERED, "answered")
  document.querySelector(".tour-offer")?.remove()
}

/** Start it, from any page. */
export async function takeTour() {
  if (!await send("lab", "go", {query: {page: "explore"}})) return
  withdrawOffer()
  window.dispatchEvent(new Event(TOUR_WANTED))
}

/** For the bar, where it covers nothing. */
export const tourOffer = () => localStorage.getItem(ANSWERED) ? null : el(
  ".tour-offer", button("New here? Take a one-minute tour", takeTour),
  button("×", withdrawOffer, {"aria-label": "No tour, thanks", title: "Help has the tour too"}),
)
