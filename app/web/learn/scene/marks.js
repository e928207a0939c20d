// @ts-check
// The marks of lessons/panes.py as SVG. Places come as flat lists x, y, x, y, … of shares of the pane.
import {svg} from "lab/svg.js"

/**
 * @typedef {{kind: string, colour: string, term?: string, name?: string, points: number[], starts: number[],
 *   ends: number[], radii: number[], width: number, dashed: boolean, arrows: boolean, opacity: number, fill: number,
 *   text: string, anchor: string, shift: number[], level: number | null, pixels: string, shape: number[],
 *   signed: boolean, smooth: boolean, photograph: boolean}} Mark each kind has only some of these
 * @typedef {[number, number]} Pair
 */

const UNIT_RADIUS = 16
const LONGEST_HEAD = 9 // of an arrow
const MARGIN = 2 // a dot on the pane's edge still shows

/**
 * @param {number[]} shares
 * @param {Pair} size
 * @returns {Pair[]} in pixels
 */
export const inPixels = (shares, [width, height]) => Array.from(
  {length: shares.length / 2}, (_, at) => [Number((shares[2 * at] * width).toFixed(1)), Number((shares[2 * at + 1] * height).toFixed(1))],
)

/**
 * @param {Pair} start
 * @param {Pair} end
 */
function arrowHead([x0, y0], [x, y]) {
  const length = Math.min(Math.hypot(x - x0, y - y0) / 2, LONGEST_HEAD), angle = Math.atan2(y - y0, x - x0)
  const barb = (/** @type {number} */ turn) => [x - length * Math.cos(angle + turn), y - length * Math.sin(angle + turn)]
  return `M${barb(0.5)}L${x},${y}L${barb(-0.5)}`
}

/**
 * A path that ends at the pane's edges. One with a term has a wider, unseen twin, which is easier to point at.
 * @param {Mark} mark
 * @param {string} path
 * @param {Pair} size
 */
const stroked = ({width, dashed, term}, path, size) => svg(
  "svg", {width: size[0], height: size[1], class: "clipped"},
  term && svg("path", {d: path, class: "reach"}),
  svg("path", {d: path, class: "stroke", "stroke-width": width, "stroke-dasharray": dashed ? "6 5" : "none"}),
)

/** @type {Record<string, (mark: Mark, size: Pair) => unknown>} */
const SHAPES = {
  line: (mark, size) => stroked(mark, mark.points.length ? `M${inPixels(mark.points, size).join("L")}` : "", size),
  segments(mark, size) {
    const ends = inPixels(mark.ends, size)
    const paths = inPixels(mark.starts, size).map((start, at) => `M${start}L${ends[at]}${mark.arrows ? arrowHead(start, ends[at]) : ""}`)
    return stroked(mark, paths.join(""), size)
  },
  dots({points, radii, opacity}, size) {
    const discs = inPixels(points, size).map(([x, y], at) => {
      const radius = radii[at] ?? radii[0]
      const isInside = Math.min(x, y, size[0] - x, size[1] - y) >= -MARGIN
      return isInside ? `M${x - radius},${y}a${radius},${radius} 0 1 0 ${2 * radius},0a${radius},${radius} 0 1 0 ${-2 * radius},0` : ""
    })
    return svg("path", {d: discs.join(""), class: "discs", "fill-opacity": opacity})
  },
  box({points, fill, width}, size) {
    const [[x0, y0], [x1, y1]] = inPixels(points.map((share) => Math.min(Math.max(share, 0), 1)), size)
    return svg("path", {d: `M${x0},${y0}H${x1}V${y1}H${x0}Z`, class: fill ? "box" : "box hollow", "fill-opacity": fill, "stroke-width": width})
  },
  text({points, text, anchor, shift}, size) {
    const [[x, y]] = inPixels(points, size)
    return svg("text", {x: x + shift[0], y: y + shift[1], "text-anchor": anchor, class: "words"}, text)
  },
  unit({points, text, level}, size) {
    const [[x, y]] = inPixels(points, size), on = level ?? 0
    return [
      svg("circle", {cx: x, cy: y, r: UNIT_RADIUS, class: level == null ? "unit open" : "unit", style: `--on: ${100 * on}%`}),
      svg("text", {x, y, class: on > 0.5 ? "unit-name on" : "unit-name"}, text),
    ]
  },
}

/**
 * @param {Mark} mark of any kind but "image"
 * @param {Pair} size
 */
export const drawnMark = (mark, size) => svg(
  "g", {style: `color: var(--${mark.colour.replace(/\W/g, "")})`, ...mark.term && {"data-term": mark.term}}, SHAPES[mark.kind](mark, size),
)
