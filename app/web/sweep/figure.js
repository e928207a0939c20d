// A figure that HoloViews drew on the server, shown by BokehJS.
import {card} from "lab/card.js"
import {el, saveFile} from "lab/dom.js"
import {current, watchValue} from "lab/wire.js"

// app/pages/sweep_figures.py draws with these stand-ins.
const THEMED = {"#010101": "--text", "#020202": "--line"}

function themed(json) {
  const style = getComputedStyle(document.documentElement)
  return JSON.parse(json.replace(/#0[12]0[12]0[12]/g, (colour) => style.getPropertyValue(THEMED[colour]).trim()))
}

/** `onpick(number)` is called for a click on a cell. `.close()` lets go of Bokeh's models. */
export function figureCard(name, title, hint, onpick = null) {
  const box = el(".diagram", {role: "img", "aria-label": `${title}. The table of fantasies below has the same numbers.`}, el("p.hint", "Drawing…"))
  const section = card({title, name, hint}, box)
  let shown = null, queue = Promise.resolve(), closed = false

  function release(figure) {
    if (!figure) return
    const {document} = figure.view.model
    figure.views.clear()
    document.clear()
    Bokeh.documents.splice(Bokeh.documents.indexOf(document), 1)
  }

  async function embed() {
    const json = current("board")[name]
    if (closed || !json) return
    // The old figure stays until the new one is there, so that results stream in without a flicker.
    const target = box.appendChild(el(".bokeh"))
    const views = await Bokeh.embed.embed_item(themed(json), target), [view] = views.roots
    await view.ready
    release(shown)
    box.replaceChildren(target)
    shown = {views, view}
    const cells = view.model.document.get_model_by_name("cells")
    cells?.selected.properties.indices.change.connect(() => {
      const [index] = cells.selected.indices
      if (index == null) return
      onpick(Number(cells.data.number[index]))
      cells.selected.indices = []
    })
    box.dataset.drawings = 1 + Number(box.dataset.drawings ?? 0)
  }

  const redraw = () => { queue = queue.then(embed).catch(reportError) }
  watchValue("board", name, redraw)
  window.addEventListener("themechange", redraw)

  // Bokeh draws inside a shadow tree, which the card's own way of saving cannot copy.
  section.querySelector(".save-picture").onclick = () => {
    if (!shown) return
    const drawn = shown.view.export("png").canvas, canvas = el("canvas", {width: drawn.width, height: drawn.height})
    const context = Object.assign(canvas.getContext("2d"), {fillStyle: getComputedStyle(section).backgroundColor})
    context.fillRect(0, 0, canvas.width, canvas.height)
    context.drawImage(drawn, 0, 0)
    canvas.toBlob((blob) => saveFile(`${name}.png`, blob))
  }
  section.close = () => {
    closed = true
    window.removeEventListener("themechange", redraw)
    queue = queue.then(() => release(shown))
  }
  return section
}
