// The Sweep page's sidebar: what to vary, what stays the same, and how long it will take.
import {select, settingControl} from "lab/controls.js"
import {button, dialog, el, fill, menu, progress} from "lab/dom.js"
import {facts} from "lab/facts.js"
import {withLabels} from "lab/labels.js"
import {current, send, watchValue} from "lab/wire.js"

const MOST_AXES = 6
const EFFORTS = {none: "None", quick: "Quick", adaptive: "Adaptive", standard: "Standard", thorough: "Thorough"}
const SMALL = {preset: "classroom", seeds: 2, effort: "adaptive"}
const EXAMPLES = {
  "r × r′ on small digits": {...SMALL, "vary.radius": "2,3,4", "vary.lateral_radius": "0,3,5"},
  "α × mean-field iterations": {...SMALL, "vary.damping": "0,0.4,0.8", "vary.iterations": "2,5"},
  "Learning rate × CD or PCD": {...SMALL, "vary.learning_rate": "0.02,0.1,0.5", "vary.algorithm": "cd,pcd"},
  "Maps × stride": {...SMALL, "vary.maps": "2,4,8", "vary.stride": "2,4"},
}
const FIRST_VALUES = {
  radius: "2,4,6", lateral_radius: "0,4,8", damping: "0,0.4,0.8", model: "rbm,lrbm,lsrbm", pad: "0,2", stride: "1,2,4",
  above: "none,8r5", momentum: "0,0.5,0.9", weight_decay: "0,0.0001,0.001", sparsity_strength: "0,2", gibbs_steps: "1,2,5",
}
const VARIABLE = Object.fromEntries(Object.entries(facts.settings).filter(([name]) => name !== "seed").map(([name, {label}]) => [name, label]))
const set = (name) => (value) => send("page", "set", {name, value})

function firstValues(name) {
  const {kind, choices, default: standard, step} = facts.settings[name], usual = current("page").draft.settings[name] || standard
  const around = [usual / 2, usual, usual * 2].map((value) => step === 1 ? Math.ceil(value) : value)
  return FIRST_VALUES[name] ?? (kind === "switch" ? "on,off" : [...new Set(choices ?? around)].join())
}

function axisControls(place) {
  const name = () => current("page").draft.axes[place][0]
  const change = (name, values) => send("page", "axis", {place, name, values})
  const setting = select({label: `Setting ${place + 1}`, note: ""}, VARIABLE, (chosen) => change(chosen, firstValues(chosen)))
  const values = settingControl({label: `Values ${place + 1}`, note: "", default: ""}, (text) => change(name(), text))
  const remove = button("×", () => send("page", "remove_axis", {name: name()}), {class: "icon", "aria-label": `Remove setting ${place + 1}`})
  const box = el(".axis", setting, remove, values)
  box.set = (axis, isAlone) => {
    box.hidden = !axis
    remove.disabled = isAlone
    if (axis) { setting.set(axis[0]); values.set(axis[1].replaceAll(",", ", ")) }
  }
  return box
}

function addAxis() {
  const {axes, used} = current("page").draft
  const isFree = (name) => used.includes(name) && !axes.some(([own]) => own === name)
  const name = ["radius", "lateral_radius", "damping", "learning_rate", "gibbs_steps", "momentum", "batch_size", "algorithm", "updates"].find(isFree)
  send("page", "axis", {place: axes.length, name, values: firstValues(name)})
}

export function planner() {
  const axes = Array.from({length: MOST_AXES}, (_, place) => axisControls(place)), add = button("Vary another setting", addAxis)
  const controls = {
    preset: select({label: "Preset", note: ""}, facts.presets, (name) => send("page", "preset", {name})),
    data: select({label: "Data", note: ""}, {}, (name) => send("page", "data", {name})),
    seeds: settingControl({label: "Seeds a cell", note: "", kind: "number", default: 3}, set("seeds")),
    effort: select({label: "Likelihood", note: "", doc: "How much effort goes into estimating it."}, EFFORTS, set("effort")),
  }
  const fields = Object.fromEntries(Object.entries(facts.settings).map(([name, about]) => [name, settingControl({...about, live: null}, set(name))]))
  const more = dialog("Settings of every cell", el(".fields", Object.values(fields)))
  const examples = menu("Examples", Object.entries(EXAMPLES).map(([text, query]) => [text, () => send("lab", "go", {query: {page: "sweep", ...query}})]))
  const run = button("Run", () => send("page", "run"), {class: "primary"}), expected = el("p.expected", {role: "status"})
  const running = progress("Sweeping", () => send("page", "cancel"))

  watchValue("page", "progress", (now) => {
    running.set(now?.share)
    running.firstChild.textContent = now?.text ?? ""
  })
  watchValue("page", "draft", (draft) => {
    axes.forEach((axis, place) => axis.set(draft.axes[place], draft.axes.length === 1))
    add.hidden = draft.axes.length === MOST_AXES
    controls.data.offer({...facts.data, ...draft.data !== "uploaded" && {[draft.data]: draft.data_title}, uploaded: "Your images, from Explore"})
    controls.data.set(null)
    for (const [name, control] of Object.entries(controls)) control.set(draft[name])
    for (const [name, control] of Object.entries(fields)) {
      const isVaried = draft.axes.some(([own]) => own === name)
      control.set(draft.settings[name])
      control.enable(!isVaried)
      control.note(isVaried ? "The sweep varies this." : facts.settings[name].doc)
    }
  })
  watchValue("page", "next", ({text, action, problem}) => {
    fill(expected, problem ? withLabels(text) : text).classList.toggle("problem", Boolean(problem))
    run.textContent = action || "Run"
    run.disabled = !action
  })
  return el(
    "aside.planner", {"aria-label": "Plan a sweep"},
    el(".row", el("h2", "Vary"), examples), axes, el("p.note", "A list such as 2, 4, 6, or a range such as 0..0.8:0.2"), add,
    el("h2", "In every cell"), el(".unlabelled", controls.preset, controls.data),
    el(".two", button("Settings…", () => more.showModal()), button("As in Explore", () => send("page", "copy_explore"), {title: "Take the settings and the data of your run"})),
    el(".two", controls.seeds, controls.effort), expected, run, running, more,
    facts.site && el("p.note", "A browser cannot use a Dask cluster. For that, install the lab and run lrbm sweep."),
  )
}
