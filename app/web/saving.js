// @ts-check
// The ⤓ of a card or a lesson's figure: a menu of files if it holds a chart, and otherwise a picture of it.
import {ChartElement} from "lab/charts/chart.js"
import {CHART_FILES, svgAddress, toPng} from "lab/charts/files.js"
import {button, el, fill, saveFile} from "lab/dom.js"

/** @import {Figure} from "lab/charts/description.js" */

const NOT_IN_A_PICTURE = ".saving, .saving *, .lesson-link *, button:not([aria-pressed=true], .tile), .card-actions select"

/**
 * The browser draws a copy of the element inside an SVG image, which a canvas then turns into a PNG.
 * @param {HTMLElement} element
 */
function pictureOf(element) {
  const {width, height} = element.getBoundingClientRect()
  const inner = new XMLSerializer().serializeToString(styledCopy(element))
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">`
    + `<foreignObject width="100%" height="100%">${inner}</foreignObject></svg>`
  return toPng(svg, {width, height})
}

/**
 * A copy that needs no style sheet, with images in the place of canvases and plots.
 * @param {Element} original
 * @returns {HTMLElement}
 */
function styledCopy(original, isRoot = true) {
  const chart = original.matches(".plot-host") ? original.closest("lab-chart") : null
  const plot = chart instanceof ChartElement && chart.plot?.view ? chart.plot : null
  const src = original instanceof HTMLCanvasElement ? original.toDataURL() : plot && svgAddress(new XMLSerializer().serializeToString(plot.toSvg()))
  const copy = src ? el("img", {src}) : original instanceof ChartElement ? el("div") : original.cloneNode()
  const style = getComputedStyle(original)
  for (const property of style) copy.style.setProperty(property, style.getPropertyValue(property))
  if (isRoot) copy.style.margin = 0
  if (original.matches(NOT_IN_A_PICTURE)) copy.style.visibility = "hidden"
  if (!src) copy.append(...[...original.childNodes].map((child) => child instanceof Element ? styledCopy(child, false) : child.cloneNode()))
  return copy
}

/**
 * `.describe(title, name)` says what the view is called on the page, and what its files are.
 * @param {() => HTMLElement} view the element to save, which holds the result
 * @param {() => Figure[]} tabulated figures that the view shows as tables
 * @returns {HTMLElement & {describe: (title: string, name: string) => void}}
 */
export function saveButton(view, tabulated = () => []) {
  let name = ""
  const savePicture = async () => saveFile(`${name}.png`, await pictureOf(view()))

  /** @returns {[string, () => void][]} */
  function choices() {
    const charts = [...view().querySelectorAll("lab-chart")].flatMap((each) => (
      each instanceof ChartElement && each.shown && each.offsetWidth ? each.shown.figure : []
    )).concat(tabulated())
    const isOnly = charts.length === 1
    const files = charts.flatMap((figure, place) => Object.entries(CHART_FILES).map(([ending, write]) => /** @type {[string, () => void]} */ ([
      `${isOnly ? "" : `${figure.title}: `}${ending.toUpperCase()}`,
      async () => saveFile(`${name}${isOnly ? "" : `-${place + 1}`}.${ending}`, await write(figure)),
    ])))
    return files.length && view().querySelector("table, .pictures") ? [...files, ["The whole card: PNG", savePicture]] : files
  }

  /** @param {boolean} isOpen */
  function show(isOpen) {
    list.hidden = !isOpen
    opener.ariaExpanded = isOpen
    if (!isOpen) return
    list.classList.remove("upwards")
    list.classList.toggle("upwards", list.getBoundingClientRect().bottom > innerHeight)
  }

  function close() {
    show(false)
    opener.focus()
  }

  const opener = button("⤓", () => {
    const offered = choices()
    if (!offered.length) return savePicture()
    fill(list, offered.map(([text, save]) => button(text, () => { close(); save() })))
    opener.focus() // Safari does not focus a button that is clicked
    show(list.hidden)
  }, {class: "icon save-picture", title: "Save"})
  const list = el(".menu-list", {hidden: true, onmousedown: (/** @type {Event} */ event) => event.preventDefault()})
  const box = el(".menu.saving", {onkeydown(/** @type {KeyboardEvent} */ event) {
    if (event.key !== "Escape" || list.hidden) return
    event.preventDefault() // or a dialog around it would close too
    close()
  }}, opener, list)
  box.addEventListener("focusout", (/** @type {FocusEvent} */ event) => box.contains(event.relatedTarget) || list.hidden || show(false))
  box.describe = (/** @type {string} */ title, /** @type {string} */ fileName) => {
    opener.ariaLabel = `Save “${title}”`
    name = fileName
  }
  return box
}
