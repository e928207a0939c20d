// @ts-check
// The one module that speaks to BokehJS. A plot is built once; after that only its sources, ranges and axes change.
import {categoriesOf, numberText} from "lab/charts/description.js"

/** @import {Axis, Figure} from "lab/charts/description.js" */
/** @import {Shapes} from "lab/charts/shapes.js" */
/** @typedef {any} Model one of BokehJS, which comes with the Python package and brings no types to Node */

const bokeh = () => /** @type {any} */ (window).Bokeh
/** @type {(name: string, attributes?: object) => Model} */
const make = (name, attributes = {}) => new (bokeh().require("base").default_resolver.get(name))(attributes)
/** Bokeh would read a bare string as TeX, if it has $$ in it. */
const plain = (/** @type {unknown} */ text) => make("PlainText", {text: `${text}`})
const field = (/** @type {string} */ name) => ({field: name})

const LETTER_WIDTH = 0.58 // of the font's size, on average
const NAME_SHARE = 0.25 // of a plot's width or height
const SMALLEST_TYPE = 7 // pixels

/**
 * Ticks at powers of ten read 10⁻⁴ when any of them is that far from 1.
 * @param {number[]} ticks
 * @param {Axis} axis
 */
function tickTexts(ticks, axis) {
  const powers = ticks.map((tick) => Number(Math.log10(tick).toFixed(6)))
  if (!axis.log || !powers.every(Number.isInteger) || powers.every((power) => power >= -2 && power <= 4)) {
    return ticks.map((tick) => numberText(Math.abs(tick) < 1e-9 * Math.abs(ticks[1] - ticks[0]) && !axis.log ? 0 : tick, axis))
  }
  return powers.map((power) => `10${[...`${power}`].map((sign) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(sign)] ?? "⁻").join("")}`)
}

/** A BokehJS plot of one kind of figure, in the colours and the type that its box had when it was built. */
export class Plot {
  #listening = new AbortController()

  /**
   * What a plot cannot change once it is built.
   * @param {Figure} figure
   */
  static structure = ({kind, x, y}) => JSON.stringify([kind, ...[x, y].map((axis) => [Boolean(axis?.log), Boolean(axis?.categories)])])

  /**
   * @param {Figure} figure
   * @param {CSSStyleDeclaration} style
   */
  constructor(figure, style) {
    /** @type {Map<string, string>} */
    const known = new Map()
    this.colour = (/** @type {string} */ name) => name.startsWith("--")
      ? known.get(name) ?? known.set(name, style.getPropertyValue(name).trim()).get(name)
      : name
    this.structure = Plot.structure(figure)
    this.fontSize = parseFloat(style.fontSize)
    this.font = style.fontFamily
    this.model = make("Plot", {
      x_range: make("Range1d"), y_range: make("Range1d"), toolbar_location: null, title: null, context_menu: null,
      x_scale: make(figure.x?.log ? "LogScale" : "LinearScale"), y_scale: make(figure.y?.log ? "LogScale" : "LinearScale"),
      background_fill_color: null, border_fill_color: null, outline_line_color: null, sizing_mode: "fixed",
      min_border: 0, min_border_top: 5, min_border_right: 12,
    })
    this.axes = {x: this.#addAxis(figure.x ?? {}, "below"), y: this.#addAxis(figure.y ?? {}, "left")}
    if (figure.kind === "heat_map") this.colourBar = this.#addColourBar()
    else this.model.add_layout(make("Grid", {dimension: 1, axis: this.axes.y, grid_line_color: this.colour("--faint")}))
    /** @type {Record<string, Model>} the data source of each list of shapes that has been needed */
    this.sources = {}
    /** @type {Model} */
    this.view = null
  }

  /**
   * The attributes that set a model's text.
   * @param {string} prefix
   */
  #type(prefix, variable = "--muted", size = this.fontSize) {
    const attributes = {color: this.colour(variable), font: this.font, font_size: `${size}px`, font_style: "normal"}
    return Object.fromEntries(Object.entries(attributes).map(([name, value]) => [`${prefix}text_${name}`, value]))
  }

  /**
   * @param {Axis} axis
   * @param {string} side
   */
  #addAxis({log, categories}, side) {
    const isBelow = side === "below"
    const model = make("LinearAxis", {
      ticker: make(categories ? "FixedTicker" : log ? "LogTicker" : "BasicTicker", {num_minor_ticks: 0}),
      formatter: make("BasicTickFormatter"), ...this.#type("axis_label_"), ...this.#type("major_label_"),
      axis_line_color: null, major_tick_line_color: isBelow && !categories ? this.colour("--line") : null,
      major_tick_in: 0, major_tick_out: isBelow ? 3 : 0, minor_tick_out: 0, major_label_standoff: isBelow ? 1 : 4,
      axis_label_standoff: isBelow ? 1 : 4, major_label_policy: make("NoOverlap", {min_distance: isBelow && !categories ? 6 : 0}),
    })
    this.model.add_layout(model, side)
    return model
  }

  #addColourBar() {
    const formatter = Object.assign(make("BasicTickFormatter"), {doFormat: (/** @type {number[]} */ ticks) => tickTexts(ticks, {})})
    const bar = make("ColorBar", {
      color_mapper: make("LinearColorMapper", {palette: ["#000000"], low: 0, high: 1}), formatter, width: 10, padding: 14,
      ticker: make("BasicTicker", {desired_num_ticks: 5}), background_fill_color: null, major_tick_line_color: null,
      title_standoff: 4, label_standoff: 4, ...this.#type("title_"), ...this.#type("major_label_"),
    })
    this.model.add_layout(bar, "right")
    return bar
  }

  /** The glyph of each list of shapes, from the back to the front. Its fields are the shapes' own. */
  get #glyphs() {
    const colour = field("colour"), at = {x: field("x"), y: field("y")}, path = {xs: field("xs"), ys: field("ys")}
    const text = {...at, text: field("text"), ...this.#type("")}
    return {
      areas: () => make("Patches", {...path, fill_color: colour, fill_alpha: 0.14, line_color: null}),
      boxes: () => make("Quad", {
        ...Object.fromEntries(["left", "right", "bottom", "top"].map((side) => [side, field(side)])),
        fill_color: colour, line_color: this.colourBar ? this.colour("--card") : null,
      }),
      lines: () => make("MultiLine", {...path, line_color: colour, line_width: field("width"), line_dash: field("dash"), line_join: "round"}),
      dots: () => make("Scatter", {...at, size: field("size"), fill_color: colour, line_color: null}),
      symbols: () => make("Text", {
        ...text, text_color: colour, text_align: "center", text_baseline: "middle", text_font_size: field("size"),
        text_font_style: this.colourBar ? "normal" : "bold",
      }),
      notes: () => make("Text", {
        ...text, anchor: field("anchor"), x_offset: field("right"), y_offset: field("down"),
        background_fill_color: this.colour("--card"), background_fill_alpha: 0.8,
      }),
    }
  }

  /**
   * @param {"x" | "y"} name
   * @param {Axis} axis
   * @param {number} pixels its length, roughly
   * @param {number} across the plot's size in the other direction
   */
  #setAxis(name, axis, pixels, across) {
    const model = this.axes[name], names = categoriesOf(axis), key = JSON.stringify([{...axis, low: 0, high: 0}, pixels, across])
    if (model.name === key) return // a change to an axis costs a new layout
    model.formatter.doFormat = (/** @type {number[]} */ ticks) => axis.categories ? ticks.map(() => "") : tickTexts(ticks, axis)
    const longest = [...names.values()].reduce((most, text) => Math.max(most, text.length), 0)
    const isCrowded = name === "x" && LETTER_WIDTH * this.fontSize * (longest + 1.5) * names.size > pixels
    const count = Math.min(Math.max(Math.round(pixels / this.fontSize / (name === "x" ? 6.5 : 2.8)), 2), 7)
    // A name that stands across its axis must leave room for the plot. The hover box has all of it.
    const room = name === "y" || isCrowded ? Math.max(Math.floor(NAME_SHARE * across / (LETTER_WIDTH * this.fontSize)), 8) : Infinity
    const fitted = (/** @type {string} */ text) => text.length > room ? `${text.slice(0, room - 1)}…` : text
    model.ticker.setv(axis.categories ? {ticks: [...names.keys()]} : {desired_num_ticks: count, min_interval: axis.whole ? 1 : 0})
    model.setv({
      name: key, axis_label: axis.label ? plain(axis.label) : null, major_label_orientation: isCrowded ? Math.PI / 2 : "horizontal",
      major_label_overrides: new Map([...names].map(([place, text]) => [place, plain(fitted(text))])),
    })
  }

  /**
   * @param {Figure} figure of the structure that the plot was built for
   * @param {Shapes} shapes
   * @param {{width: number, height: number}} size
   */
  update(figure, shapes, {width, height}) {
    this.model.setv({width, height})
    this.#setAxis("x", figure.x ?? {}, width - 5 * this.fontSize, height)
    this.#setAxis("y", figure.y ?? {}, height - 3 * this.fontSize, width)
    this.model.x_range.setv({start: shapes.x[0], end: shapes.x[1]})
    this.model.y_range.setv({start: shapes.y[0], end: shapes.y[1]})
    let symbolSize = this.fontSize
    if (figure.kind === "heat_map") {
      this.colourBar.color_mapper.setv(shapes.scale)
      this.colourBar.title = plain(figure.label ?? "")
      const cell = {width: (width - 10 * this.fontSize) / (shapes.x[1] - shapes.x[0]), height: (height - 3 * this.fontSize) / (shapes.y[0] - shapes.y[1])}
      symbolSize = shapes.symbols.map(({text}) => text.split("\n")).reduce((size, lines) => Math.min(
        size, cell.height / (1.2 * lines.length), ...lines.map((line) => cell.width / (LETTER_WIDTH * line.length)),
      ), symbolSize)
    }
    const lists = {...shapes, symbols: symbolSize < SMALLEST_TYPE ? [] : shapes.symbols.map((each) => ({...each, size: `${symbolSize}px`}))}
    for (const [place, [name, glyph]] of Object.entries(this.#glyphs).entries()) {
      const list = /** @type {Record<string, unknown>[]} */ (lists[/** @type {keyof Shapes} */ (name)]), source = this.sources[name]
      if (!list.length && !source?.get_length()) continue
      const data = Object.fromEntries(Object.keys(list[0] ?? source.data).map((key) => (
        [key, list.map((shape) => key === "colour" ? this.colour(`${shape[key]}`) : shape[key])]
      )))
      if (source) source.data = data
      else this.#addRenderer(this.sources[name] = make("ColumnDataSource", {data}), glyph(), place)
    }
  }

  /**
   * @param {Model} source
   * @param {Model} glyph
   * @param {number} depth
   */
  #addRenderer(source, glyph, depth) {
    const level = glyph.type === "Text" ? "annotation" : "glyph" // where the frame does not cut it
    const renderer = make("GlyphRenderer", {data_source: source, glyph, level, tags: [depth]})
    this.model.renderers = [...this.model.renderers, renderer].sort((a, b) => a.tags[0] - b.tags[0])
  }

  /**
   * Draw the plot in that element. It has no Bokeh document, so nothing but the element and the caller holds it.
   * @param {HTMLElement} host
   */
  async show(host) {
    const {signal} = this.#listening
    // Bokeh never takes back a plot's listener on the viewport, which would keep each plot for as long as the tab.
    class View extends this.model.default_view {
      connect_signals() {
        const viewport = /** @type {any} */ (visualViewport ?? new EventTarget()), listen = viewport.addEventListener.bind(viewport)
        viewport.addEventListener = (/** @type {string} */ type, /** @type {EventListener} */ listener) => listen(type, listener, {signal})
        try {
          super.connect_signals()
        } finally {
          delete viewport.addEventListener
        }
      }
    }
    this.view = await bokeh().require("core/build_views").build_view(this.model, {parent: null}, () => View)
    this.view.build(host)
    await this.view.ready
  }

  /**
   * Where a point of the data lies, in pixels from the plot's top left corner.
   * @param {number} x
   * @param {number} y
   * @returns {[number, number]}
   */
  toPixels(x, y) {
    return [this.view.frame.x_scale.compute(x), this.view.frame.y_scale.compute(y)]
  }

  /** @returns {SVGElement} */
  toSvg() {
    return this.view.export("svg").ctx.get_svg()
  }

  release() {
    this.view?.remove()
    this.#listening.abort()
  }
}
