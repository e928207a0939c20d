// The figures of lessons/figures.py.
import {chart, COLOURS} from "lab/chart.js"
import {el} from "lab/dom.js"
import {bars, graph, scatter, table} from "lab/learn/diagrams.js"
import {outline, pictures} from "lab/pictures.js"

const LARGEST_TILE = 190

const isTiny = ({shape}) => shape?.[1] < 6

function images(first) {
  // Patterns of a few pixels would run into each other, and a caption would cover them.
  const tiles = pictures({label: first.title, gap: isTiny(first) ? 16 : 3})
  const box = el(isTiny(first) ? ".image-box.tiny" : ".image-box", tiles)
  box.draw = ({pixels, shape: [count, height, width], columns, signed, captions, boxes}) => {
    if (4 * Math.ceil(count * height * width / 3) !== pixels.length) throw new Error("The figure's size is wrong.")
    const across = tiles.columns = Math.min(columns, count), down = Math.ceil(count / across)
    const tallest = Math.min(down * (height < 6 && count > 1 ? 54 : height < 20 && width <= height ? 84 : height < 40 ? 110 : LARGEST_TILE), 260)
    box.style.cssText = `aspect-ratio: ${across * width} / ${down * height}; max-height: calc(${tallest}px * var(--zoom, 1))`
    tiles.draw({count, height, width, signed, bytes: pixels})
    for (const old of tiles.querySelectorAll(".outline, .caption")) old.remove()
    captions.forEach((caption, at) => tiles.tiles[at].append(el("span.caption", caption)))
    for (const [at, top, left, rows, cells] of boxes) {
      const edges = [Math.max(top, 0), Math.min(top + rows, height), Math.max(left, 0), Math.min(left + cells, width)]
      outline(el("i.outline"), tiles.tiles[at], edges, [height, width])
    }
  }
  return box
}

function curves({title}) {
  const plot = chart(title), box = el(".curve-box", plot)
  box.draw = ({axes, lines, log, timed, span = 0}, time) => {
    const extent = (axis) => lines.flatMap((line) => line[axis]).filter((value) => !log.includes(axis) || value > 0)
      .reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity])
    const [low, high] = extent("y"), margin = Math.max(span - (high - low), 0) / 2
    const top = Math.ceil(Math.log10(high)), decades = [10 ** Math.min(Math.floor(Math.log10(low)), top - span), 10 ** top]
    plot.draw({
      x: {label: axes[0], log: log.includes("x"), range: extent("x"), whole: true},
      y: {label: axes[1], log: log.includes("y"), range: log.includes("y") ? decades : [low - margin, high + margin]},
      series: lines.map(({label, x, y, guide}, at) => {
        const shown = timed && !guide ? Math.max(x.filter((each) => each <= time).length, 1) : x.length
        const colour = guide ? ["var(--muted)", "var(--pink)"][lines.slice(0, at).filter((line) => line.guide).length] : COLOURS[at]
        return {name: label, x: guide ? extent("x") : x.slice(0, shown), y: y.slice(0, shown), dashed: guide, colour}
      }),
    })
  }
  return box
}

const KINDS = new Map(Object.entries({images, curves, bars, table, scatter, graph}))

function isWide({kind, shape, columns, labels, series, shades}) {
  if (kind === "images") return Math.min(columns, shape[0]) * shape[2] / shape[1] >= 3
  return kind === "scatter" || Boolean(shades) || (kind === "bars" && labels.length * series.length > 32)
}

/** `.draw(figure, time)` shows another figure that it `.suits`, and a timed one up to `time`. */
export function figureCard(first) {
  const body = KINDS.get(first.kind)(first), title = el("span"), variant = el("span.variant"), note = el("p.note")
  const card = el("figure.figure", {"data-kind": first.kind}, el("figcaption", variant, title), body, note)
  let shown
  card.draw = (figure, time = Infinity) => {
    if (figure === shown && !figure.timed) return card
    shown = figure
    title.textContent = figure.title
    variant.textContent = figure.variant ?? ""
    note.textContent = figure.note
    card.classList.toggle("wide", isWide(figure))
    body.draw(figure, time)
    return card
  }
  card.suits = (figure) => figure.kind === first.kind && isTiny(figure) === isTiny(first)
  return card.draw(first)
}
