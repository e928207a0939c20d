// What the "?" in the bar opens.
import {button, dialog, el} from "lab/dom.js"
import {takeTour} from "lab/explore/tour_offer.js"
import {facts} from "lab/facts.js"

const TERMS = {
  "Boltzmann machine": "A network of on/off units that gives every image an energy. Training lowers the energy of "
    + "real images, and so makes them likely.",
  "Visible and hidden units": "The pixels, and the feature detectors above them, which lie in a few maps.",
  "Impact radius r": "A hidden unit sees only a window of 2r − 1 pixels a side. Its weights there are its filter.",
  "Lateral radius r′": "Hidden units of one map talk to their neighbours within r′, and so agree on a whole shape.",
  "Mean field and damping α": "With laterals, each unit's probability depends on the others'. Mean field updates "
    + "all at once, again and again, keeping the share α of the old values.",
  "Fantasy": "An image that the model makes up: a chain alternates between hidden units and pixels. "
    + "It shows probabilities and takes short cuts, so it looks cleaner than a true sample.",
  "Draw": "A true sample: once its chain has forgotten its start, each image turns up as often as the model says. "
    + "Tempering gets it there sooner, by swaps with hotter copies that move more freely.",
}

const KEYS = {"Space": "play or pause", "→": "take a step", "Arrow keys on the hidden maps": "select another unit",
  "Enter on the hidden maps": "draw, or erase, across that unit's window"}

const definitions = (entries) => el("dl", Object.entries(entries).map(([term, text]) => [el("dt", term), el("dd", text)]))

export const helpDialog = () => dialog(
  "What am I looking at?",
  el("p", "This lab trains real Boltzmann machines while you watch. If they are new to you, start on the Learn page."),
  el("p", button("Take a one-minute tour", ({target}) => { target.closest("dialog").close(); takeTour() })),
  facts.site && el("p", "All of it runs in this browser, on WebAssembly. A graphics card (CUDA) or a Dask cluster needs the installed lab. "
    + "It is tested in Chromium and Firefox, but not in Safari. ", el("span.kept-offline", "It now opens on this device without a network, too.")),
  definitions(TERMS),
  el("h3", "Keys on the Explore page"),
  definitions(KEYS),
  el("p.hint", "A control marked “live” changes the run as it goes; one marked “restarts” begins a new run. The local "
    + "models follow Schulz, Müller and Behnke, Exploiting Local Structure in Boltzmann Machines. "
    + "MNIST is by LeCun, Cortes and Burges."),
  facts.site && el("p.hint", el("a", {href: facts.site.licences, target: "_blank"}, "Licences of the code and data in this site")),
)
