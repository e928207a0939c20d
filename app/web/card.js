// A titled view that can be saved as a picture.
import {button, el, saveFile, uniqueId} from "lab/dom.js"

/** `hint` says how to read the view, and `actions` go beside the title. */
export function card({title, name, hint, actions = []}, ...body) {
  const id = uniqueId()
  const save = button("⤓", () => savePicture(section, `${name ?? "view"}.png`), {
    class: "icon save-picture", "aria-label": `Save “${title}” as a picture`, title: "Save as a picture",
  })
  const heading = el("h2", {id}, title)
  const hintLine = el("p.hint", hint)
  const section = el(
    "section.card", {"aria-labelledby": id, "data-view": name},
    el(".card-head", heading, el(".card-actions", actions), save), el(".card-body", body), hintLine,
  )
  return Object.assign(section, {heading, hint: hintLine})
}

/** The browser draws a copy of the element inside an SVG image, which a canvas then turns into a PNG. */
export async function savePicture(element, name) {
  const {width, height} = element.getBoundingClientRect()
  const copy = element.cloneNode(true)
  const copies = [copy, ...copy.querySelectorAll("*")]
  for (const [index, original] of [element, ...element.querySelectorAll("*")].entries()) {
    const style = getComputedStyle(original)
    let twin = copies[index]
    if (original instanceof HTMLCanvasElement) twin.replaceWith(twin = el("img", {src: original.toDataURL()}))
    for (const property of style) twin.style.setProperty(property, style.getPropertyValue(property))
    if (original.matches(".save-picture, .card-actions button:not([aria-pressed=true]), .card-actions select")) {
      twin.style.visibility = "hidden"
    }
  }
  copy.style.margin = 0
  const inner = new XMLSerializer().serializeToString(copy)
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">`
    + `<foreignObject width="100%" height="100%">${inner}</foreignObject></svg>`
  const image = el("img", {src: `data:image/svg+xml,${encodeURIComponent(svg)}`})
  await image.decode()
  const canvas = el("canvas", {width: 2 * Math.ceil(width), height: 2 * Math.ceil(height)})
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height)
  canvas.toBlob((blob) => saveFile(name, blob))
}
