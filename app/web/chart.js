// Small live charts, as SVG that follows the size of its box.
import {el, fill} from "lab/dom.js"

// Okabe and Ito's colours, set for each theme in base.css.
export const COLOURS = ["blue", "orange", "green", "pink", "sky", "red", "muted"].map((name) => `var(--${name})`)

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag)
  for (const [name, value] of Object.entries(attributes)) if (value != null) element.setAttribute(name, value)
  return fill(element, children)
}

function tickText(value, isLog) {
  if (isLog && Math.abs(Math.log10(value)) > 2) {
    return `10${`${Math.round(Math.log10(value))}`.replace(/./g, (sign) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[sign] ?? "⁻")}`
  }
  return Number(value.toPrecision(6)).toLocaleString("en-US", {maximumFractionDigits: 6}).replace("-", "−")
}

/** The range and the ticks of an axis. Either end of `range` may be null, and then follows the values. */
function axis({range = [], log = false, whole = false}, values, most) {
  const to = log ? Math.log10 : (value) => value
  const known = values.filter((value) => value != null && Number.isFinite(to(value))).map(to)
  let low = range[0] != null ? to(range[0]) : known.reduce((a, b) => Math.min(a, b), known[0] ?? 0)
  let high = range[1] != null ? to(range[1]) : known.reduce((a, b) => Math.max(a, b), known[0] ?? 1)
  if (high <= low) [low, high] = [range[0] != null ? low : low - 0.5, low + 0.5]
  const rough = Math.max((high - low) / Math.max(most, 2), log || whole ? 1 : 0), unit = 10 ** Math.floor(Math.log10(rough))
  const step = log ? Math.ceil(rough) : unit * [1, 2, 5, 10].find((factor) => unit * factor >= rough * 0.999)
  const ticks = []
  for (let index = Math.ceil(low / step - 1e-9); index * step <= high + 1e-9 * step; index++) {
    ticks.push(log ? 10 ** (index * step) : index * step + 0)
  }
  return {share: (value) => (to(value) - low) / (high - low), ticks: ticks.map((tick) => [tick, tickText(tick, log)])}
}

function path({x, y, kind}, toX, toY) {
  if (kind === "steps") { // x holds the edges of bins
    return `M${toX(x[0])},${toY(0)}${y.map((count, bin) => `V${toY(count)}H${toX(x[bin + 1])}`).join("")}V${toY(0)}`
  }
  const isDots = kind === "points" || x.length === 1
  return y.map((value, index) => {
    if (value == null || !Number.isFinite(toY(value))) return ""
    return `${isDots || y[index - 1] == null ? "M" : "L"}${toX(x[index])},${toY(value)}${isDots ? "h0" : ""}`
  }).join("")
}

/**
 * `.draw({x, y, series, marks, empty})`. An axis is {label, range, log, whole}; a series {name, x, y, colour, dashed,
 * kind: "line" | "steps" | "points"}; a mark {x, text}. `empty` is shown while no series has a value.
 */
export function chart(label) {
  const legend = el(".legend"), plot = el(".plot", {role: "img", "aria-label": label})
  let spec = null

  function render() {
    const {clientWidth: width, clientHeight: height} = plot
    if (!spec || !width) return
    const {series = [], marks = []} = spec
    if (!series.some((each) => each.y.length)) return fill(plot, el("p.empty", spec.empty ?? ""))
    const y = axis(spec.y, series.flatMap((each) => each.y), (height - 36) / 24)
    const left = 22 + 6.2 * Math.max(1, ...y.ticks.map(([, text]) => text.length)), right = width - 14
    const top = 6, bottom = height - 30
    const x = axis(spec.x, series.flatMap((each) => each.x), (right - left) / 60)
    const toX = (value) => Number((left + x.share(value) * (right - left)).toFixed(1))
    const toY = (value) => Number((bottom - y.share(value) * (bottom - top)).toFixed(1))
    const text = (content, attributes) => svg("text", {"text-anchor": "middle", ...attributes}, content)
    fill(plot, svg(
      "svg", {width, height, "aria-hidden": "true"},
      y.ticks.map(([tick, name]) => [
        svg("path", {class: "grid", d: `M${left},${toY(tick)}H${right}`}),
        text(name, {x: left - 4, y: toY(tick) + 3.5, "text-anchor": "end"}),
      ]),
      x.ticks.map(([tick, name]) => text(name, {x: toX(tick), y: bottom + 13})),
      svg("path", {class: "axis", d: `M${left},${bottom}H${right}`}),
      text(spec.x.label, {x: (left + right) / 2, y: height - 3}),
      text(spec.y.label, {transform: `translate(10,${height / 2 - 6}) rotate(-90)`}),
      marks.map((mark, index) => {
        const isLeft = toX(mark.x) < (left + right) / 2
        const place = {x: toX(mark.x) + (isLeft ? 4 : -4), y: top + 9 + 12 * (index % 3), "text-anchor": isLeft ? "start" : "end"}
        return svg(
          "g", {class: "mark"}, svg("title", {}, mark.text), svg("path", {d: `M${toX(mark.x)},${top}V${bottom}`}),
          index >= marks.length - 3 && text(mark.text, place),
        )
      }),
      series.map((each, index) => svg("path", {
        class: `series ${each.x.length === 1 ? "points" : each.kind ?? "line"}`, d: path(each, toX, toY),
        color: each.colour ?? COLOURS[index % COLOURS.length], "stroke-dasharray": each.dashed ? "5 4" : null,
      })),
    ))
  }

  function draw(next) {
    spec = next
    fill(legend, (spec.series ?? []).map((each, index) => each.name && el(
      "span", el("i", {style: `background: ${each.colour ?? COLOURS[index % COLOURS.length]}`}), each.name,
    )))
    render()
  }

  new ResizeObserver(render).observe(plot)
  return Object.assign(el(".chart", legend, plot), {draw})
}
