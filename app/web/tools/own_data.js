// A person's own images: upload, preview, then train.
import {card} from "lab/card.js"
import {select, settingControl} from "lab/controls.js"
import {button, chooseFiles, el, fill, progress, whole} from "lab/dom.js"
import {facts} from "lab/facts.js"
import {pictures, scale} from "lab/pictures.js"
import {isDark} from "lab/theme.js"
import {send, upload, watch} from "lab/wire.js"

const TYPED = {
  resize: {label: "Resize to", doc: "Height x width, such as 32x32.", blank: "their own size"},
  patches: {label: "Patches", doc: "The side of squares to cut out.", blank: "whole images"},
  shape: {label: "Shape of a row", doc: "Height x width of an image as stored; 3x32x32 or 32x32x3 in colour.", blank: "square"},
  max_value: {label: "Max value", doc: "The number for fully on.", blank: "1 or 255"},
  label_column: {label: "Label column", doc: "first, last, none, a heading, or last:10 for one-hot.", blank: "found by itself"},
}
const BINARISATIONS = {sample: "Sample each pixel", threshold: "Cut at ½", none: "Keep grey"}

/** The files in what was dropped, each with its path from there. */
async function dropped(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject))
    return [Object.defineProperty(file, "webkitRelativePath", {value: entry.fullPath})]
  }
  const reader = entry.createReader(), found = []
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length;) {
    found.push(...await Promise.all(some.map(dropped)))
  }
  return found.flat()
}

export function mount(body, part) {
  const set = (name) => (value) => send(part, "set", {name, value})
  const sending = progress(facts.site ? "Opening" : "Uploading"), reading = progress("Reading", () => send(part, "cancel"))
  async function give(files) {
    if (!files.length || !sending.hidden) return
    sending.set(0)
    await upload(part, "upload", files, {on_is_dark: !isDark()}, sending.set)
  }
  const limit = el("span")
  const zone = el(
    ".drop",
    el(
      ".row", button("Choose files", () => chooseFiles({multiple: true}, give)),
      button("Choose a folder", () => chooseFiles({webkitdirectory: true}, give)), "or drop them here",
    ),
    el("p.hint", `Pictures or a zip of them (subfolders are labels), .npy, .npz, ${facts.site ? "" : ".mat, "}IDX, or CSV with one image a row`, limit),
    facts.site && el("p.hint", "They are read on this device, and never leave it. TIFF, PNM, grey PNGs of 16 bits and .mat need the installed lab."),
  )
  body.ondragover = (event) => { event.preventDefault(); zone.classList.add("over") }
  body.ondragleave = () => zone.classList.remove("over")
  body.ondrop = async (event) => {
    event.preventDefault()
    zone.classList.remove("over")
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean)
    give(entries.length ? (await Promise.all(entries.map(dropped))).flat() : [...event.dataTransfer.files])
  }

  const presets = [facts.default_preset, ...facts.photograph_presets].map((name) => [name, facts.presets[name]])
  const models = {current: "The current settings", ...Object.fromEntries(presets)}
  const controls = {
    model: select({label: "Model", doc: "The images are read to suit it."}, models, (name) => send(part, "model", {name})),
    colour: settingControl({label: "Colour", doc: "Otherwise they turn grey.", kind: "switch"}, set("colour")),
    whiten: settingControl({label: "Whiten", doc: "Brings out the edges.", kind: "switch"}, set("whiten")),
    invert: settingControl({label: "Invert", doc: "Dark is on, as for ink on paper.", kind: "switch"}, set("invert")),
    transpose: settingControl({label: "Transpose", doc: "For images that lie on their side.", kind: "switch"}, set("transpose")),
    binarize: select({label: "Binarisation", doc: "How grey pixels become bits."}, BINARISATIONS, set("binarize")),
  }
  for (const [name, about] of Object.entries(TYPED)) {
    controls[name] = settingControl(about, set(name))
    controls[name].input.placeholder = about.blank
  }
  const rare = el("details", el("summary", "For tables and arrays"), el(".fields", controls.shape, controls.max_value, controls.label_column))
  const options = el(
    ".options", el(".fields", controls.model, controls.resize, controls.patches, controls.binarize),
    el(".fields", controls.colour, controls.whiten, controls.invert, controls.transpose), rare,
  )
  const problem = el("p.problem", {role: "alert"}), summary = el(".summary", {role: "status"})
  const views = {grey: pictures({label: "Your images"}), seen: pictures({label: "What the model sees"})}
  const given = card({title: "Your images", name: "own-grey"}, views.grey), seen = card({title: "What the model sees", name: "own-seen"}, views.seen)
  const preview = el(".preview", given, seen)
  const train = button("Train on these images", () => send(part, "train"), {class: "primary"})
  const foot = el(".row", train, el("span.hint", "From nothing. Your run stays as it is until then."))
  fill(body, zone, sending, reading, problem, summary, options, preview, foot)

  watch(part, (shown, changed) => {
    if (!shown.options) return
    limit.textContent = `; up to ${whole(Math.round(shown.most_bytes / 2 ** 20))} MB.`
    for (const [name, control] of Object.entries(controls)) control.set(shown.options[name])
    controls.binarize.enable(shown.is_binary)
    seen.hint.textContent = shown.how_seen ?? ""
    reading.set(shown.progress)
    options.hidden = !shown.uploaded
    problem.hidden = !shown.problem
    problem.textContent = shown.problem ?? ""
    const said = [changed.has("problem") && shown.problem, changed.has("summary") && shown.summary].join()
    if (/shape|max value|label column/.test(said)) rare.open = true
    preview.hidden = summary.hidden = !shown.summary
    train.disabled = !shown.summary || Boolean(shown.problem)
    if (changed.has("summary")) fill(summary, shown.summary?.map((line) => el("p", line)))
    if (!["grey", "seen", "labels"].some((name) => changed.has(name))) return
    for (const [name, view] of Object.entries(views)) view.draw(shown[name])
    fill(given.hint, scale(null, shown.grey), " Some from all over the set.")
    views.grey.tiles.forEach((tile, index) => fill(tile, tile.firstChild, shown.labels?.[index] ? el("span.label", shown.labels[index]) : null))
  })
}
