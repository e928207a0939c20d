// The figures that chart.js and pictures.js do not draw. Each returns an element with `.draw(figure)`.
import {COLOURS} from "lab/chart.js"
import {el, fill} from "lab/dom.js"

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag)
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value)
  return fill(element, children)
}

const drawing = (element, contents) => Object.assign(element, {draw: (figure) => fill(element, contents(figure))})
const percent = (share) => `${(100 * share).toFixed(2)}%`

export const bars = () => drawing(el(".bars"), ({axes, labels, series}) => {
  const top = Math.max(...series.flatMap(({y}) => y)), isShare = top <= 1
  const rough = top / 4, unit = 10 ** Math.floor(Math.log10(rough)), step = unit * [1, 2, 2.5, 5, 10].find((n) => n * unit >= rough)
  const ticks = Array.from({length: 1 + Math.ceil(top / step - 1e-9)}, (_, index) => index * step), high = ticks.at(-1)
  const text = (value) => isShare ? `${Number((100 * value).toPrecision(3))}%` : `${Number(value.toPrecision(3))}`
  const summary = labels.map((label, at) => `${label}: ${series.map((each) => `${each.label} ${text(each.y[at])}`).join(", ")}`)
  return [
    el(".legend", series.map(({label}, at) => label && el("span", el("i", {style: `background: ${COLOURS[at]}`}), label))),
    el(
      labels.length >= 8 ? ".bar-plot.crowded" : ".bar-plot", {role: "img", "aria-label": summary.join("; ")},
      el("span.y-label", axes[1]),
      el(".y-ticks", ticks.map((tick) => el("span", {style: `bottom: ${percent(tick / high)}`}, text(tick)))),
      el(".columns", labels.map((_, at) => el(".column", {title: summary[at]}, series.map(({y}, which) => el(
        "i", {style: `height: ${percent(y[at] / high)}; background: ${COLOURS[which]}`},
      ))))),
      el(".x-ticks", labels.map((label) => el("span", label))),
      el("span.x-label", axes[0]),
    ),
  ]
})

export const table = () => drawing(el(".table-box", {tabindex: 0}), ({columns, rows, shades}) => el(
  !shades ? "table" : columns.length > 12 ? "table.shaded.crowded" : "table.shaded",
  el("tr", columns.map((name) => name ? el("th", {scope: "col"}, name) : el("td"))),
  rows.map(([name, ...cells], row) => el("tr", el("th", {scope: "row"}, name), cells.map((cell, column) => {
    const shade = Number(shades?.[row][column] ?? 0)
    return el(shade > 0.6 ? "td.dark" : "td", {style: `--shade: ${percent(shade > 0.6 ? 0.5 + shade / 2 : 0.8 * shade)}`}, cell)
  }))),
))

export const scatter = () => drawing(el(".scatter"), ({axes, x, y, marks}) => {
  // A few far-off codes would squeeze the rest into a corner.
  const scale = (values, from, to) => {
    const sorted = values.toSorted((a, b) => a - b), low = sorted[values.length >> 6], high = sorted.at(-1 - (values.length >> 6))
    return values.map((value) => from + (to - from) * Math.min(Math.max((value - low) / (high - low || 1), -0.03), 1.03))
  }
  const width = Math.min(innerWidth - 50, 600), xs = scale(x, 34, width - 20), ys = scale(y, 228, 16)
  return svg(
    "svg", {viewBox: `0 0 ${width} 260`, role: "img", "aria-label": "Each image's class, at the place of its code"},
    svg("path", {class: "axis", d: `M14,2V244H${width}`}),
    svg("text", {x: width / 2, y: 257}, axes[0]), svg("text", {transform: "translate(9,125) rotate(-90)"}, axes[1]),
    marks.map((mark, at) => svg("text", {class: "code", x: xs[at], y: ys[at] + 4, style: `--hue: ${108 * Number(mark)}`}, `${mark}`)),
  )
})

const RADIUS = 16

export const graph = () => drawing(el(".graph"), ({title, nodes, edges}) => {
  const isFlat = nodes.every(({y}) => y === nodes[0].y), height = isFlat ? 78 : 190
  const places = nodes.map(({x, y}) => [32 + 296 * x, isFlat ? 36 : 33 + 124 * y])
  const lines = edges.map(({ends: [from, to], weight, text, arrow}) => {
    const [[x0, y0], [x1, y1]] = [places[from], places[to]], length = Math.hypot(x1 - x0, y1 - y0)
    const along = (share) => [x0 + share * (x1 - x0), y0 + share * (y1 - y0)]
    // In a crowded graph the labels sit near the start, where the lines fan out.
    const [tipX, tipY] = along(1 - RADIUS / length), [x, y] = along(isFlat ? 0.5 : 0.25)
    const colour = weight > 0 ? "var(--red)" : weight < 0 ? "var(--blue)" : "var(--line)"
    return [
      svg("path", {d: `M${x0},${y0}L${along(1 - (RADIUS + 9 * arrow) / length)}`, stroke: colour, "stroke-width": Math.min(0.8 + 0.7 * Math.abs(weight), 5)}),
      arrow && svg("path", {d: `M${tipX},${tipY}l-11,-6v12z`, fill: colour}),
      svg("text", {class: "weight", x, y: y + (isFlat ? -8 : 4)}, text),
    ]
  })
  const hasStates = nodes.some(({value}) => value != null)
  const described = [...nodes.map(({label, text, value}) => `${label} ${value == null ? "" : `is ${value}`} ${text}`),
    ...edges.map(({ends, text}) => `${ends.map((end) => nodes[end].label).join(" to ")}: ${text}`)]
  return svg(
    "svg", {viewBox: `0 0 360 ${height}`, role: "img", "aria-label": `${title}. ${described.join("; ")}`},
    lines.map((parts) => parts.slice(0, 2)), lines.map((parts) => parts[2]),
    nodes.map(({label, value, text, y: level}, at) => {
      const [x, y] = places[at]
      return [
        svg("circle", {cx: x, cy: y, r: RADIUS, class: hasStates && value == null ? "open" : "", style: `--on: ${percent(value ?? 0)}`}),
        svg("text", {class: value > 0.5 ? "unit on" : "unit", x, y: y + 5}, label),
        svg("text", {x, y: y + (level === 0 ? -RADIUS - 5 : RADIUS + 13)}, text),
      ]
    }),
  )
})
