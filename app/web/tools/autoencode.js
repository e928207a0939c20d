// The run unrolled into an autoencoder: reconstructions, the test images' codes, and what each code decodes to.
import {card} from "lab/card.js"
import {chart} from "lab/charts/chart.js"
import {button, el, fill, fixed} from "lab/dom.js"
import {pictures, scale} from "lab/pictures.js"
import {curveCard, finetuning} from "lab/tools/finetuning.js"
import {send, watchValue} from "lab/wire.js"

function codesCard(part) {
  const plot = chart()
  // Ten colours are too many to tell apart for some eyes, so a class can be singled out.
  const picker = el("select", {"aria-label": "Single out a class", onchange: () => send(part, "single_out", {place: Number(picker.value)})})
  watchValue(part, "codes", (figure) => plot.draw(figure))
  watchValue(part, "classes", ({names, singled_out: place}) => {
    fill(picker, el("option", {value: -1}, "All classes"), names.map((name, value) => el("option", {value}, name)))
    picker.value = place ?? -1
    picker.hidden = names.length < 2
  })
  return card({name: "codes", title: "Codes", actions: [picker], hint: "A dot is a test image. The network never saw a label."}, plot)
}

function atlasCard(part) {
  const images = pictures({label: "The decoded images of a grid of codes", gap: 2})
  const view = card({name: "atlas", title: "What the codes stand for"}, images)
  watchValue(part, "atlas", ({images: value, columns, x, y}) => {
    images.columns = columns
    images.draw(value)
    fill(view.hint, `Decoded: unit 1 from ${fixed(x[0], 1)} to ${fixed(x[1], 1)} across, unit 2 from ${fixed(y[0], 1)} to ${fixed(y[1], 1)} upwards.`)
  })
  return view
}

function reconstructionsCard(part) {
  const rows = Object.entries({originals: "Test images", reconstructions: "Their reconstructions"}).map(([name, label]) => {
    const row = pictures({label, columns: 10})
    watchValue(part, name, row.draw)
    return row
  })
  const legend = el("span.note")
  watchValue(part, "originals", (images) => fill(legend, scale(null, images)))
  return card({
    name: "reconstructions", title: "Test images, and below each what its two numbers keep of it",
    actions: [legend, button("Next images", () => send(part, "next"))],
  }, rows)
}

export function mount(body, part) {
  const about = {
    introduction: "The upward pass squeezes each image into two numbers, and a mirrored copy of the weights rebuilds it. "
      + "Backpropagation tunes both halves. Does a stack make a better code than one layer?",
    describe: (error) => `Squared error ${fixed(error, 4)} a pixel`,
  }
  const curve = curveCard(part)
  fill(body, finetuning(part, about, el(".results", curve, codesCard(part), atlasCard(part), reconstructionsCard(part))))
}
