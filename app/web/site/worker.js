// @ts-check
// The Web Worker in which the lab runs. app/worker/ is its Python half, and tabs.js its half in the page.
import {LaterFiles} from "./later_files.js"
import {Decoding} from "./picture_decoder.js"
import {bestKernels, loadPython} from "./python.js"
import {StoredFiles} from "./stored_files.js"
import {thisDevice} from "./trial_pool.js"

/** @import {Site} from "./python.js" */
/** @import {StorageState} from "./stored_files.js" */

/**
 * @typedef {{kind: "start", site: Site, folder: string, home: string, kernels: string | null}
 *   | {kind: "text", from: string, text: string} | {kind: "close", from: string} | {kind: "save" | "check"}} Order
 *
 * @typedef {{kind: "text", to: string, text: string}
 *   | {kind: "progress", stage: "download" | "start" | "data", share: number | null}
 *   | {kind: "storage", state: StorageState, isSaved: boolean, isEmpty: boolean}
 *   | {kind: "failed", cause: string} | {kind: "live" | "fetched"}} Report
 */

const report = (/** @type {Report} */ message) => self.postMessage(message)
const stored = new StoredFiles(wake)
// A timer waits at least 4 ms, which would be a quarter of all training.
const {port1: turns, port2: nextTurn} = new MessageChannel()
/** @type {Set<string>} */
const connections = new Set()
/** @type {any} the `WorkerLab` */
let lab = null
/** @type {(() => void) | null} called once a tab has shown its first frame */
let fetchTheRest = null
let timer = 0, isTurnDue = false, reported = ""

function reportStorage() {
  const isSaved = stored.isSettled && !lab?.has_unsaved_commands
  /** @type {Report} */
  const now = {kind: "storage", state: stored.state, isSaved, isEmpty: stored.isEmpty}
  if (reported !== (reported = JSON.stringify(now))) report(now)
}

/** @param {unknown} error */
function fail(error) {
  lab = null
  console.error(error)
  report({kind: "failed", cause: `${error}`})
}

function wake() {
  clearTimeout(timer)
  if (!isTurnDue) nextTurn.postMessage(null)
  isTurnDue = true
}

turns.onmessage = () => {
  isTurnDue = false
  if (!lab) return
  const rest = lab.take_turn()
  stored.flush()
  reportStorage()
  if (rest > 0) timer = setTimeout(wake, 1000 * rest)
  else wake()
}

/** @param {{site: Site, folder: string, home: string, kernels: string | null}} order */
async function start({site, folder, home, kernels}) {
  let percent = -1
  const pyodide = await loadPython(site, folder, kernels ?? bestKernels(), (share) => {
    if (percent < (percent = Math.floor(100 * share))) report({kind: "progress", stage: "download", share})
  })
  report({kind: "progress", stage: "start", share: 1})
  const {start} = pyodide.pyimport("lrbm.app.worker.starting"), later = new LaterFiles(site, folder)
  await stored.open(home)
  fetchTheRest = () => later.fetchAll().then(() => report({kind: "fetched"}))
  lab = start(
    stored,
    Decoding,
    (/** @type {string} */ path) => later.fetchNow(pyodide.FS, path, (share) => report({kind: "progress", stage: "data", share})),
    (/** @type {string} */ to, /** @type {string} */ text) => report({kind: "text", to, text}),
    thisDevice({site, folder, kernels: kernels ?? bestKernels()}),
    site.join_url,
  )
  report({kind: "live"})
}

self.onmessage = (/** @type {MessageEvent<Order>} */ {data: order}) => {
  if (order.kind === "start") return start(order)
  if (!lab) return
  if (order.kind === "text") {
    if (!connections.has(order.from)) reported = "" // a new tab has yet to hear of it
    connections.add(order.from)
    lab.receive(order.from, order.text)
    if (fetchTheRest && JSON.parse(order.text).kind === "seen") {
      fetchTheRest()
      fetchTheRest = null
    }
  } else if (order.kind === "close") {
    connections.delete(order.from)
    lab.close(order.from)
  } else if (order.kind === "save") {
    lab.save_now()
    stored.flush()
  } else {
    stored.checkOwner()
  }
  wake()
}

// A page's own errors become messages, in Python. Whatever gets this far has left Pyodide unusable.
self.addEventListener("error", (event) => { event.preventDefault(); fail(event.error ?? event.message) })
self.addEventListener("unhandledrejection", (event) => { event.preventDefault(); fail(event.reason) })
