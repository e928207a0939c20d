// Three measures of the run.
import {card} from "lab/card.js"
import {chart} from "lab/charts/chart.js"
import {button, el, fill, fixed, progress, whole} from "lab/dom.js"
import {pictures} from "lab/pictures.js"
import {send, watch, watchValue} from "lab/wire.js"

const EFFORTS = {quick: "Quick", adaptive: "Adaptive: more if needed", standard: "Standard: slower", thorough: "Thorough: slowest"}
const KINDS = {
  "exact": "Every state was summed: there is no error.",
  "estimate": "Z is too large a sum, so annealed importance sampling (AIS) estimates it.",
  "lower bound": "Z is exact, but laterals tie the hidden units together, so the true value is this or higher.",
  "estimated lower bound": "With laterals or a stack only a bound can be computed: the true value is this or higher, up to the error.",
}

function table(header, rows) {
  return el(
    "table", header && el("thead", el("tr", header.map((text) => text ? el("th", {scope: "col"}, text) : el("td")))),
    el("tbody", rows.filter(Boolean).map(([name, ...cells]) => el("tr", el("th", {scope: "row"}, name), cells.map((cell) => el("td", cell))))),
  )
}

const withError = ({log_likelihood: value, stderr, kind}) =>
  `${kind.endsWith("bound") ? "≥ " : ""}${fixed(value)}${stderr ? ` ± ${fixed(Math.max(stderr, 0.01))}` : ""}`

function likelihood(found) {
  return [
    el("p.headline", el("strong", withError(found)), " nats ", el("span.verdict", found.kind)),
    el("p.note", `${whole(found.images)} test images, ${found.preprocessing ? `as a density of ${found.preprocessing}` : `${found.binarisation} pixels`}. ${KINDS[found.kind]}`),
    found.is_by_score && el("p.note", "Score matching learns to remove noise of σ, and treats all that is finer as noise. So a plain Gaussian can have a higher likelihood."),
    found.warnings.map((text) => el("p.warning", text)),
    table(null, [
      !found.preprocessing && ["With thresholded pixels", fixed(found.by_pixels.thresholded)],
      !found.preprocessing && ["With grey pixels", fixed(found.by_pixels.grey)],
      found.binarisation === "whitened" && ["With whitening undone", fixed(found.pixel_log_likelihood)],
      [found.method === "ais" ? "log Z, by AIS" : "log Z, exact", fixed(found.log_z)],
      found.reverse_log_z != null && ["log Z, by reverse AIS", fixed(found.reverse_log_z)],
    ]),
  ]
}

function fantasies({model, real, count, images}) {
  const sheet = pictures({label: "Some of the fantasies", columns: 4, gap: 2})
  sheet.draw(images)
  return [
    table(["", `${count} fantasies`, "Test images"], [
      ["Distance", fixed(model.distance, 3), fixed(real.distance, 3)],
      model.variety != null && ["Variety", fixed(model.variety, 1), fixed(real.variety, 1)],
      ["Ink", fixed(model.ink, 0), fixed(real.ink, 0)],
    ]),
    el(".sheet", sheet),
  ]
}

function meanField(found) {
  const histogram = chart()
  const energy = (method) => `${fixed(found[`${method}_energy`], 1)} ± ${fixed(found[`${method}_energy_sd`], 1)}`
  histogram.draw(found.chart)
  return [
    el(".histogram", histogram),
    table(null, [
      ["Energy, mean field", energy("mean_field")],
      ["Energy, Gibbs", energy("gibbs")],
      ["Update ratio", fixed(found.update_ratio, 3)],
    ]),
  ]
}

const MEASURES = {
  likelihood: {
    title: "Likelihood", verb: "Estimate", draw: likelihood,
    hint: "The mean log-probability of unseen images: higher is better. Compare only figures with the same kind of pixels.",
  },
  fantasies: {
    title: "Fantasies", verb: "Measure", draw: fantasies,
    hint: "Proxies, to be read together. Distance is to the nearest training image, from 0 to 1; variety is about how many classes appear; ink counts the pixels that are on, or adds up a photograph's brightness.",
  },
  mean_field: {
    title: "Mean field against Gibbs", verb: "Compare", draw: meanField,
    hint: "The paper's Section 7.3, estimated on 400 images. The update ratio says how far mean field bends the weight update, as a share of its length; the paper saw at most ⅓.",
  },
}

function measureCard(part, measure, {title, verb, hint, draw}) {
  const effort = measure === "likelihood" && el(
    "select", {"aria-label": "Effort"}, Object.entries(EFFORTS).map(([value, text]) => el("option", {value}, text)),
  )
  const start = button(verb, () => send(part, "start", {measure, ...effort && {effort: effort.value}}), {class: "primary"})
  const bar = progress("Working", async () => { await send(part, "cancel", {measure}); start.focus() })
  const controls = el(".row", start, effort), result = el(".result", {"aria-live": "polite"}), outdated = el("p.warning")
  const needless = el("p.note", "This model has no laterals among its hidden units, so mean field has nothing to approximate.")
  watchValue(part, measure, (found) => fill(result, found && draw(found)))
  watch(part, (shown) => {
    const share = shown.progress?.[measure], hadFocus = controls.contains(document.activeElement)
    bar.set(share)
    controls.hidden = share != null
    if (hadFocus && controls.hidden) bar.lastChild.focus()
    start.disabled = measure === "mean_field" && !shown.has_laterals
    needless.hidden = !start.disabled
    outdated.hidden = !shown.outdated?.includes(measure)
    outdated.textContent = `The model has changed since this: ${shown[measure]?.of}.`
  })
  return card({title, name: `evaluate-${measure}`, hint}, controls, bar, needless, outdated, result)
}

export function mount(body, part) {
  const model = el("p"), earlier = el(".earlier")
  fill(body, model, el(".measures", Object.entries(MEASURES).map((entry) => measureCard(part, ...entry))), earlier)
  watchValue(part, "model", (text) => fill(model, el("strong", text ?? ""), el("span.note", " · The work goes on if you close this.")))
  watchValue(part, "likelihoods", (all) => fill(earlier, all?.length > 1 && table(
    ["Likelihoods so far, newest first", "Effort", "Pixels", "Nats"],
    all.map((one) => [one.of, one.effort + (one.warnings.length ? ", with a warning" : ""), one.binarisation, withError(one)]),
  )))
}
