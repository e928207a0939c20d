// @ts-check
// Links that show one view or one lesson step alone, for a frame in another page: `?embed=NAME&…`.
import {queryOf} from "lab/address.js"

/**
 * @typedef {object} Embeddable
 * @property {string} title
 * @property {string[]} parts those that the lab has to draw, beside "page"
 * @property {string[]} controls "train", "step", or a slider of Explore
 * @property {number} height of a frame that suits it, in pixels
 */

const RADII = ["radius", "lateral_radius"]

/** @type {Record<string, Record<string, Embeddable>>} by page and name */
export const EMBEDS = {
  explore: {
    fantasies: {title: "Fantasies", parts: ["fantasies"], controls: ["train", ...RADII], height: 460},
    image: {title: "Image and hidden maps", parts: ["image", "focus"], controls: RADII, height: 400},
    filters: {title: "Filters", parts: ["filters", "focus"], controls: ["train", ...RADII], height: 480},
    energy: {title: "Energy", parts: ["energy", "plain"], controls: ["train"], height: 380},
    settling: {title: "Mean field", parts: ["settling", "plain", "focus"], controls: ["damping", "inhibition", "iterations"], height: 420},
    curves: {title: "Learning curves", parts: ["curves", "plain"], controls: ["train"], height: 380},
    phases: {title: "An update in slow motion", parts: ["phases"], controls: ["step"], height: 400},
  },
  compare: {
    fantasies: {title: "Fantasies of A and B", parts: ["fantasies_a", "fantasies_b"], controls: ["train"], height: 440},
    filters: {title: "Filters of A and B", parts: ["filters"], controls: ["train"], height: 420},
    energy: {title: "Energy of A and B", parts: ["energy", "plain"], controls: ["train"], height: 400},
    curves: {title: "Learning curves of A and B", parts: ["curves", "plain"], controls: ["train"], height: 400},
  },
  learn: {
    step: {title: "This step", parts: ["figure", "pictures"], controls: [], height: 640},
  },
}

const {embed: asked, theme, ...query} = queryOf(location.search)
const name = asked?.trim().toLowerCase(), page = query.page ?? (name === "step" ? "learn" : "explore")
const views = Object.hasOwn(EMBEDS, page) ? EMBEDS[page] : {}

/** What the address asks for, or null for the whole lab. `view` is null if the page has none of that name. */
export const embed = asked === undefined ? null : {
  name,
  page,
  query: {...query, page},
  theme: ["light", "dark"].includes(theme) ? theme : null,
  view: Object.hasOwn(views, name) ? views[name] : null,
}
