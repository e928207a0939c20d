// One update in slow motion.
import {card} from "lab/card.js"
import {button, el, fill, fixed, whole} from "lab/dom.js"
import {pictures} from "lab/pictures.js"
import {send, watch} from "lab/wire.js"

const STAGES = {
  batch: "Batch",
  data_hidden: "Hidden given data",
  fantasy_visible: "Visible given fantasy",
  fantasy_hidden: "Hidden given fantasy",
  change: "Weight update",
}

// Score matching has no fantasies, and so its own names for the stages.
const DENOISING_STAGES = ["Batch, with noise", "Hidden given noisy", "Denoised image", "Error passed back", "Weight update"]

function denoisingStory({stage, batch, rate, selected}) {
  const unit = selected ? "selected unit" : "first unit"
  return [
    `${batch} training images are drawn, and noise is added. The first is shown, before and after.`,
    `Each hidden unit adds up the noisy pixels in its window. The ${unit}'s map is shown.`,
    "The hidden units rebuild the image, which should now be the clean one.",
    "What is still wrong is passed back to the hidden units. The size of each one's share is shown.",
    `The ${unit}'s filter moves to make that error smaller, by Adam at the rate ${rate}.`,
  ][stage]
}

function story({stage, iteration, gibbs, persistent, batch, rate, step, steps, layer, selected}) {
  const unit = selected ? "selected unit" : "first unit", below = layer > 1 ? `units of layer ${layer - 1}` : "pixels"
  const lateral = gibbs
    ? `Gibbs sweep ${iteration}: each unit in turn is drawn again, given its neighbours.`
    : `Mean-field iteration ${iteration}: all units listen to their neighbours at once.`
  const text = iteration ? lateral : [
    `${batch} training images are drawn${layer > 1 ? ` and passed up to layer ${layer - 1}` : ""}. The first of them is shown.`,
    `Each hidden unit adds up the ${below} in its window. The ${unit}'s map is shown.`,
    `The ${below} are drawn from the hidden units ${step > 1 ? "just sampled" : persistent ? "that the last update left" : "of the data"}: a fantasy.`,
    "The hidden units look at the fantasy, as they did at the data.",
    `The ${unit}'s filter moves towards the data and away from the fantasies, at the rate ${rate}.`,
  ][stage]
  const chain = steps > 1 && (stage === 2 || stage === 3) ? `Chain step ${step} of ${steps}. ` : ""
  return `${chain}${text}${selected ? "" : ` The selected unit is not in layer ${layer}, which is the one in training.`}`
}

function caption(name, {iterations, values, largest}, {selected, denoising, gaussian}) {
  if (name === "change") {
    return (denoising ? ["way down", "way up", "step"] : ["positive", "negative", "net"]).map((term, index) => el("span", term, el("br"), `peak ${fixed(largest[index], 3)}`))
  }
  if (!name.endsWith("hidden")) return gaussian ? "real-valued pixels" : `${fixed(values.at(-1), 0)} units on`
  const steps = iterations.at(-1) ? `iterations ${iterations[0]} to ${iterations.at(-1)}; ` : ""
  return `${steps}${selected ? "selected" : "first"} unit ${values.map((value) => fixed(value)).join(" → ")}`
}

/** Hidden until a phase is stepped. */
export function phasesCard(part = "phases") {
  const stages = Object.entries(STAGES).map(([name, title], index) => {
    const images = pictures({label: title, gap: name === "change" ? 12 : 3, columns: name === "change" ? 3 : null}), note = el("p.note")
    return {name, images, note, item: el(`li.${name}`, el("h3", `${index + 1}. ${title}`), images, note)}
  })
  const close = button("Back to the charts", () => send(part, "close").then(() => document.querySelector(".play").focus()))
  const view = card({name: "phases", title: "Slow motion", actions: [close]}, el("ol.stages", stages.map(({item}) => item)))
  view.hidden = true
  watch(part, (shown) => {
    view.hidden = !shown.where
    if (!shown.where) return
    view.heading.textContent = `Update ${whole(shown.where.update)} in slow motion${shown.where.layer > 1 ? `: layer ${shown.where.layer}` : ""}`
    fill(view.hint, (shown.where.denoising ? denoisingStory : story)(shown.where))
    for (const [index, {name, images, note, item}] of stages.entries()) {
      item.firstChild.textContent = `${index + 1}. ${shown.where.denoising ? DENOISING_STAGES[index] : STAGES[name]}`
      item.ariaCurrent = index === shown.where.stage ? "step" : null
      images.draw(shown[name]?.images ?? null)
      fill(note, shown[name] && caption(name, shown[name], shown.where))
    }
  })
  return view
}
