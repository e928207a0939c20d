// Explore: one model, live.
import {button, chooseFiles, dialog, el, fill, menu, progress} from "lab/dom.js"
import {layerPicker} from "lab/explore/layers.js"
import {sidebar} from "lab/explore/sidebar.js"
import {listenForTour} from "lab/explore/tour.js"
import {tourOffer} from "lab/explore/tour_offer.js"
import {facts} from "lab/facts.js"
import {listenForKeys} from "lab/keys.js"
import {lessonLink} from "lab/lesson_link.js"
import {transport} from "lab/transport.js"
import {fantasiesCard} from "lab/views/fantasies.js"
import {filtersCard} from "lab/views/filters.js"
import {imageCard} from "lab/views/image.js"
import {phasesCard} from "lab/views/phases.js"
import {plainViews} from "lab/views/plain.js"
import {current, send, upload, watchValue} from "lab/wire.js"

const EXPORTS = {
  curves: "Curves, as CSV",
  animation: "Fantasies, as an animation",
  script: "A Python script that repeats the run",
  matrices: "Dense matrices, as .npz",
}

const openTool = (name) => send("page", "tool", {name})

/** `tools/<name>.js` exports `mount(body, part)`, which is called when the tool is first opened. */
function toolDialogs(root) {
  const dialogs = {}
  watchValue("page", "tool", (name) => {
    for (const [other, box] of Object.entries(dialogs)) if (other !== name) box.close()
    if (!name) return
    if (!dialogs[name]) {
      const box = dialogs[name] = dialog(facts.tools[name])
      box.classList.add("tool", name)
      box.querySelector("h2").after(lessonLink(`tool-${name}`) ?? "")
      box.onclose = () => current("page").tool === name && openTool("")
      box.querySelector("[aria-label=Close]").autofocus = true // and not the link, which Enter would follow
      root.append(box)
      import(`lab/tools/${name}.js`).then(({mount}) => mount(box.body, name))
    }
    dialogs[name].showModal()
  })
}

export function mount(root, bar) {
  const exporting = progress("Making the animation", () => send("exports", "cancel")), opening = progress("Opening")
  watchValue("exports", "progress", exporting.set)
  fill(
    bar,
    tourOffer(),
    button("Save", () => send("exports", "run"), {title: "Download this run"}),
    button("Open", () => chooseFiles({accept: ".npz"}, (files) => upload("page", "open", files, {}, opening.set)), {title: "Open a saved run"}),
    menu("Export", Object.entries(EXPORTS).map(([action, text]) => [text, () => send("exports", action)])),
  )
  const tools = menu("Tools", Object.entries(facts.tools).map(([name, text]) => [text, () => openTool(name)]))
  const controls = transport({steps: ["phase", "update", "epoch"], subject: "this model", after: [layerPicker(), tools]})
  fill(
    root,
    sidebar(),
    controls,
    el(".pair", imageCard(), fantasiesCard()),
    filtersCard("filters", "focus", button("All…", () => openTool("all_filters"), {"aria-label": "All filters"})),
    el(".charts", phasesCard(), plainViews()),
    el(".floating", exporting, opening),
  )
  toolDialogs(root)
  const leaving = new AbortController()
  listenForTour(root, leaving.signal)
  leaving.signal.onabort = listenForKeys(controls.playOrPause, controls.step)
  return () => leaving.abort()
}
