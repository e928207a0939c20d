// @ts-check
// What the tour asks for at each stop, and what it says of the result.

/**
 * @typedef {{text: string, tone: string} | null | undefined} Badge the verdict of "Does mean field settle?"
 * @typedef {object} Stop
 * @property {string} title
 * @property {string} setting the slider to move
 * @property {string[]} views that show its effect; a narrow screen turns to the first
 * @property {boolean} [oscillates] whether mean field is first made to, since damping does little to a calm one
 * @property {string} task
 * @property {(value: number, badge: Badge) => {text: string, isReached: boolean} | null} seen null until there is news
 */

const SMALL_RADIUS = 3
const square = (/** @type {number} */ radius) => `${2 * radius - 1}×${2 * radius - 1}`

/** @type {Stop[]} */
export const STOPS = [
  {
    title: "What a unit sees", setting: "radius", views: ["filters", "image", "fantasies"],
    task: `Each hidden unit sees only a window of the image, and its filter fills that window. Slide r down to ${SMALL_RADIUS} or less, and watch the upper row of filters.`,
    seen: (r) => r > SMALL_RADIUS ? null : {
      isReached: true,
      text: `Each filter is cut to ${square(r)} pixels, too few for a stroke. So the fantasies, the images that the model makes up, lose their digits.`,
    },
  },
  {
    title: "Whom it talks to", setting: "lateral_radius", views: ["filters", "image"],
    task: `The model is whole again. The lower row shows what each unit asks its neighbours to paint, all over the image. Slide r′ down to ${SMALL_RADIUS} or less.`,
    seen: (r) => r > SMALL_RADIUS ? null : {
      isReached: true,
      text: r < 2 ? "No unit has a neighbour now, so the lower row is gone: each paints its own window, and nothing else. At r′ = 2 it returns, small."
        : `With only ${square(r)} neighbours, the lower row has shrunk to a patch around the unit's own window. Laterals are how distant strokes agree.`,
    },
  },
  {
    title: "How they agree", setting: "damping", views: ["settling"], oscillates: true,
    task: "Neighbours now inhibit each other (g = 1), and with α = 0 they all flip at once, for ever: see the zigzag. Raise α until it dies away.",
    seen(alpha, badge) {
      if (!alpha || !badge) return null
      if (badge.tone === "bad") return {isReached: false, text: "It still zigzags. Raise α further, so that each unit keeps more of its old value."}
      return {isReached: true, text: badge.tone === "good"
        ? "The zigzag dies away, and the residual falls. Each unit keeps the share α of its old value, so they stop flipping."
        : "The zigzag is gone, but now the units creep: too much damping is slow. Try α = 0.5, where they settle sooner."}
    },
  },
]
