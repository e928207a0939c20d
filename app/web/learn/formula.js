// @ts-check
// Formulas, set by KaTeX in its own fonts, with MathML beside them for screen readers.
import {el} from "lab/dom.js"

/** @typedef {{render: (tex: string, element: Element, options: object) => void}} Katex */

const loaded = () => /** @type {{katex?: Katex}} */ (window).katex
/** @type {Promise<unknown> | null} */
let loading = null

/** Fetch KaTeX from assets/web, which the page's `lab-assets` names. A formula keeps its TeX if that fails. */
function load() {
  const folder = `${document.querySelector("meta[name=lab-assets]")?.getAttribute("content")}katex/`
  const files = [el("link", {rel: "stylesheet", href: `${folder}katex.min.css`}), el("script", {src: `${folder}katex.min.js`})]
  document.head.append(...files)
  return Promise.all(files.map((file) => new Promise((onload, onerror) => Object.assign(file, {onload, onerror})))).catch(() => {
    for (const file of files) file.remove()
    loading = null // the next formula tries again
  })
}

/** `\term{name}{…}` marks a part of a formula, which then lights up with that part of a figure. */
const withTerms = () => ({
  macros: {"\\term": "\\htmlData{term=#1}{#2}"},
  trust: (/** @type {{command: string, attributes?: object}} */ {command, attributes = {}}) => command === "\\htmlData" && `${Object.keys(attributes)}` === "data-term",
})

/**
 * Replace an element's TeX by its formula: on a line of its own if it has the class `formula`.
 * @param {Element} element
 */
export async function typeset(element) {
  const options = {displayMode: element.matches(".formula"), throwOnError: false, strict: false, maxSize: 20, ...withTerms()}
  if (!loaded() || loading) await (loading ??= load())
  loaded()?.render(element.textContent, element, options)
}

/**
 * @param {string} tex
 * @param {boolean} isOnItsOwnLine
 * @returns {HTMLElement}
 */
export function formula(tex, isOnItsOwnLine) {
  const element = el(isOnItsOwnLine ? "span.formula" : "span.math", tex)
  typeset(element)
  return element
}
