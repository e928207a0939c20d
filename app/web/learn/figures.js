// @ts-check
// The figures of lessons/figures.py, each on a card with its title and note.
import {chart} from "lab/charts/chart.js"
import {el} from "lab/dom.js"
import {graph, table} from "lab/learn/diagrams.js"
import {sceneView} from "lab/learn/scene/scene.js"
import {outline, pictures} from "lab/pictures.js"
import {saveButton} from "lab/saving.js"

/** @import {Chart, Figure} from "lab/charts/description.js" */

/**
 * @typedef {{kind: "images", pixels: string, shape: number[], columns: number, signed: boolean, captions: string[],
 *   boxes: number[][]}} Images
 * @typedef {{kind: "table", shades?: number[][]} | {kind: "graph"} | {kind: "scene", rows: unknown[][]}} Diagram
 * @typedef {(Chart | Images | Diagram) & {title: string, note: string, variant?: string, timed?: boolean,
 *   exported?: Figure}} LessonFigure
 * @typedef {HTMLElement & {draw: (figure: any, until: number) => void}} Body
 */

const LARGEST_TILE = 190
const MOST_BARS_IN_HALF_THE_WIDTH = 32

/** @param {LessonFigure} figure */
const isTiny = (figure) => figure.kind === "images" && figure.shape[1] < 6
/** @param {LessonFigure} figure */
const hasPoints = (figure) => figure.kind === "chart" && Boolean(figure.series?.some(({kind}) => kind === "points"))

/**
 * @param {LessonFigure} first
 * @returns {Body}
 */
function images(first) {
  // Patterns of a few pixels would run into each other, and a caption would cover them.
  const tiles = pictures({label: first.title, gap: isTiny(first) ? 16 : 3})
  const box = el(isTiny(first) ? ".image-box.tiny" : ".image-box", tiles)
  box.draw = (/** @type {Images} */ {pixels, shape: [count, height, width], columns, signed, captions, boxes}) => {
    const isWhole = [count, height, width].every((size) => Number.isInteger(size) && size > 0)
    if (!isWhole || 4 * Math.ceil(count * height * width / 3) !== pixels.length) throw new Error("The figure's size is wrong.")
    const across = tiles.columns = Math.min(columns, count), down = Math.ceil(count / across)
    const tallest = Math.min(down * (height < 6 && count > 1 ? 54 : height < 20 && width <= height ? 84 : height < 40 ? 110 : LARGEST_TILE), 260)
    box.style.cssText = `aspect-ratio: ${across * width} / ${down * height}; max-height: calc(${tallest}px * var(--zoom, 1))`
    tiles.draw({count, height, width, signed, bytes: pixels})
    for (const old of tiles.querySelectorAll(".outline, .caption")) old.remove()
    captions.forEach((caption, at) => tiles.tiles[at].append(el("span.caption", `${caption}`)))
    for (const [at, top, left, rows, cells] of boxes) {
      const edges = [Math.max(top, 0), Math.min(top + rows, height), Math.max(left, 0), Math.min(left + cells, width)]
      outline(el("i.outline"), tiles.tiles[at], edges, [height, width])
    }
  }
  return box
}

/** @type {Map<string, (first: LessonFigure) => Body>} */
const BODIES = new Map(Object.entries({images, chart: () => chart(), table, graph, scene: () => /** @type {Body} */ (sceneView())}))

/** @param {LessonFigure} figure */
function isWide(figure) {
  if (figure.kind === "images") return Math.min(figure.columns, figure.shape[0]) * figure.shape[2] / figure.shape[1] >= 3
  if (figure.kind === "scene") return figure.rows[0].length > 1
  if (figure.kind !== "chart") return figure.kind === "table" && Boolean(figure.shades)
  return hasPoints(figure) || (figure.x?.categories?.length ?? 0) * (figure.series?.length ?? 0) > MOST_BARS_IN_HALF_THE_WIDTH
}

/**
 * `.draw(figure, time)` shows another figure that it `.suits`, and a timed one up to `time`. It throws on a damaged one.
 * @param {LessonFigure} first
 * @returns {HTMLElement}
 */
export function figureCard(first) {
  const body = BODIES.get(first.kind)?.(first), title = el("span"), variant = el("span.variant"), note = el("p.note")
  if (!body) throw new Error("There is no such kind of figure.")
  const save = saveButton(() => card, () => shown?.exported ? [shown.exported] : [])
  const card = el("figure.figure", {"data-kind": first.kind}, el("figcaption", variant, title), save, body, note)
  /** @type {LessonFigure | null} */
  let shown = null
  card.draw = (/** @type {LessonFigure} */ figure, time = Infinity) => {
    if (figure === shown && !figure.timed) return card
    shown = figure
    title.textContent = figure.title
    variant.textContent = figure.variant ?? ""
    note.textContent = figure.note
    const fullTitle = [figure.variant, figure.title].filter(Boolean).join(": ")
    save.describe(fullTitle, fullTitle.toLowerCase().match(/[\p{L}\d]+/gu)?.join("-") ?? "figure")
    card.classList.toggle("wide", isWide(figure))
    card.toggleAttribute("data-points", hasPoints(figure))
    body.draw({...figure, title: fullTitle}, figure.timed ? time : Infinity)
    return card
  }
  card.suits = (/** @type {LessonFigure} */ figure) => figure.kind === first.kind && isTiny(figure) === isTiny(first)
  return card.draw(first)
}
