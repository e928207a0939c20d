// @ts-check
// Damage a whole photograph, and watch a Gaussian model mend it, beside filters that need no model.
import {card} from "lab/card.js"
import {select, slider} from "lab/controls.js"
import {button, chooseFiles, el, fill, fixed, progress} from "lab/dom.js"
import {drawable} from "lab/drawing.js"
import {facts} from "lab/facts.js"
import {pictures} from "lab/pictures.js"
import {send, sendLatest, upload, watch} from "lab/wire.js"

/** @typedef {{title: string, psnr: number | null}} Score */

const WHITE = 0xffffffff

/** @param {Score} score */
const decibels = ({psnr}) => psnr == null ? "no error" : `${fixed(psnr)} dB`

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{width: number, height: number}} size
 * @param {number[]} edges where each run of scribbled pixels starts and stops
 */
function paintScribbles(canvas, {width, height}, edges) {
  const image = new ImageData(width, height), pixels = new Uint32Array(image.data.buffer)
  for (let run = 0; run < edges.length; run += 2) pixels.fill(WHITE, edges[run], edges[run + 1])
  Object.assign(canvas, {width, height}).getContext("2d")?.putImageData(image, 0, 0)
}

/** @param {Record<string, Score>} scores */
function scoreRows(scores) {
  const best = Math.max(...Object.values(scores).map(({psnr}) => psnr ?? Infinity))
  return Object.entries(scores).map(([name, score]) => el(
    name !== "damaged" && (score.psnr ?? Infinity) === best ? "li.best" : "li",
    el("span", score.title), el("strong", decibels(score)),
  ))
}

/**
 * @param {HTMLElement} body
 * @param {string} part
 */
export function mount(body, part) {
  /** @param {string} action */
  const choose = (action) => (/** @type {string} */ name) => send(part, action, {name})
  const cancel = () => send(part, "cancel")
  const sending = progress("Uploading"), reading = progress("Reading", cancel), mending = progress("Restoring", cancel)
  /** @param {File[]} files */
  const give = (files) => files.length && sending.hidden && upload(part, "upload", files, {}, sending.set)
  body.ondragover = (event) => event.preventDefault()
  body.ondrop = (event) => { event.preventDefault(); give([...event.dataTransfer?.files ?? []]) }

  const photograph = select({label: "Photograph", note: "No pretrained model has seen it."}, {}, choose("photograph"))
  const pretrained = facts.photograph_presets.map((/** @type {string} */ name) => [name, facts.presets[name]])
  const models = {...Object.fromEntries(pretrained), run: "The run on this page"}
  const model = select({label: "Model", note: "It knows only small patches."}, models, choose("model"))
  const fields = el(".fields", photograph, model)
  /** @type {ReturnType<typeof slider> | undefined} */
  let noise

  const views = {
    noisy: pictures({label: "The damaged photograph. Scribble on it with the pointer."}),
    restored: pictures({label: "The restored photograph"}),
    beside: pictures({label: "The photograph to compare with"}),
  }
  const scribbles = el("canvas.scribbles"), waiting = el("p.hint.waiting", "Press Restore.")
  drawable(views.noisy, part)
  const zigzag = Array.from({length: 9}, (_, corner) => [0.1 + corner / 10, corner % 2 ? 0.3 : 0.7])
  const wipe = button("Wipe", () => send(part, "wipe"), {title: "Take the scribbles away"})
  const download = button("Download", () => send(part, "download"), {title: "The restored photograph, as a PNG file"})
  const beside = el("select", {"aria-label": "Compare with", onchange: () => choose("beside")(beside.value)})
  const cards = {
    noisy: card({title: "Damaged", name: "restore-damaged", actions: [
      button("Scribble", () => send(part, "stroke", {points: zigzag, erase: false}), {title: "Draw a zigzag"}), wipe,
    ]}, views.noisy),
    restored: card({title: "Restored by the model", name: "restore-restored", actions: download}, views.restored, waiting),
    beside: card({title: "Compare with", name: "restore-beside", actions: beside}, views.beside),
  }
  const scores = el("ul.scores", {"aria-label": "PSNR"})
  // On a phone the result lies below the screen.
  const restore = async () => await send(part, "restore") && cards.restored.scrollIntoView({block: "nearest"})
  fill(
    body, fields,
    el(
      ".row", button("Restore", restore, {class: "primary"}),
      button("Choose a photograph of your own", () => chooseFiles({accept: "image/*"}, give)), sending, reading, mending,
    ),
    el(".three", Object.values(cards)), scores,
    el("p.hint", "PSNR is −10·log₁₀ of the mean squared error against the original: each 3 dB more halves that error. "
      + "The model is told the noise’s strength and where the scribbles are. The blur is tuned on the original."),
  )

  watch(part, (/** @type {Record<string, any>} */ shown, /** @type {Set<string>} */ changed) => {
    for (const [name, view] of Object.entries(views)) if (changed.has(name)) view.draw(shown[name])
    if (shown.noisy && shown.scribbles && (changed.has("noisy") || changed.has("scribbles"))) {
      paintScribbles(scribbles, shown.noisy, shown.scribbles)
      views.noisy.tiles[0].append(scribbles)
      wipe.disabled = !shown.scribbles.length
    }
    if (!["chosen", "scores", "photographs", "most_noise"].every((name) => shown[name])) return
    const {chosen} = shown
    noise ??= fields.appendChild(slider(
      {label: "Noise", note: "Its standard deviation, where white is 255.", range: [0, shown.most_noise]},
      (/** @type {number} */ value) => sendLatest(part, "noise", {noise: value}),
    ))
    noise?.set(chosen.noise)
    if (photograph.input.textContent !== Object.values(shown.photographs).join("")) {
      photograph.offer(shown.photographs)
      photograph.set(null)
    }
    photograph.set(chosen.photograph)
    model.set(chosen.model)
    const filters = Object.entries(shown.scores).filter(([name]) => !["damaged", "model"].includes(name))
    const choices = [["original", "The original"], ...filters.map(([name, {title}]) => [name, title])]
    if (beside.textContent !== choices.map(([, text]) => text).join("")) fill(beside, choices.map(([value, text]) => el("option", {value}, text)))
    beside.value = chosen.beside
    reading.set(shown.reading)
    mending.set(shown.progress)
    waiting.hidden = Boolean(shown.restored)
    download.disabled = !shown.restored || shown.progress != null
    fill(scores, scoreRows(shown.scores))
    const size = shown.noisy ? `${shown.is_shrunk ? "Shrunk to " : ""}${shown.noisy.height}×${shown.noisy.width} pixels. ` : ""
    cards.noisy.hint.textContent = `${size}Drag over it to scribble.`
    cards.restored.hint.textContent = shown.is_whitened
      ? "Here the whitening does most of the work, not the units."
      : "Each pixel is the mean of many patches’ guesses."
    cards.beside.hint.textContent = chosen.beside === "original" ? "The model never sees it." : "A filter that has learned nothing."
  })
}
