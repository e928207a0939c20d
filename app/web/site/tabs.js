// @ts-check
// One worker for all tabs of a browser, so that they share one History, as they do on a server.
//
// Each tab starts a worker, and gives it up if it hears in time of an older tab's. That tab, the host, then passes its
// messages on. Should two workers come to run all the same, stored_files.js lets only the later one write.
import {FOLDER, HOME} from "lab/site/home.js"

/** @import {Site} from "lab/site/python.js" */
/** @import {Order, Report} from "lab/site/worker.js" */

/**
 * What tabs say to each other.
 * @typedef {{from: string, build: string} & (
 *   {kind: "ask" | "gone"} | {kind: "here", isLive: boolean}
 *   | {kind: "order", to: string, order: Order} | {kind: "report", report: Report})} Message
 */

const HEARTBEAT = 1000
const MISSED_BEATS = 6

/** @param {string} name */
function openChannel(name) {
  try {
    return new BroadcastChannel(name)
  } catch { // Firefox forbids it where it forbids storage, and then the tabs have nothing to share.
    return null
  }
}

/**
 * @param {Site} site
 * @param {(report: Report) => void} onreport called with what the worker reports to this tab, or to all
 * @param {() => void} onlost called when the worker has gone with its tab
 * @returns {{send: (text: string) => void, save: () => void}}
 */
export function reachWorker(site, onreport, onlost) {
  const me = `${Date.now()}-${Math.random()}` // the older tab's name sorts first
  let channel = openChannel(HOME)
  const worker = new Worker(new URL(`${site.workers}worker.js`, FOLDER), {type: "module", name: "lab"})
  let host = me, isLive = false, silentBeats = 0

  const say = (/** @type {object} */ message) => channel?.postMessage({...message, from: me, build: site.build})
  const give = (/** @type {Order} */ order) => host === me ? worker.postMessage(order) : say({kind: "order", to: host, order})

  /** From now on no tab takes this one for a host. */
  function stop() {
    worker.terminate()
    channel?.close()
    channel = null
  }

  /** @param {Report} report */
  function take(report) {
    if (report.kind === "live") {
      if (isLive) return
      isLive = true
    }
    if (report.kind !== "text" || report.to === me) onreport(report)
  }

  /** @param {Report} report */
  function passOn(report) {
    if (report.kind !== "text" || report.to !== me) say({kind: "report", report})
    take(report)
    if (report.kind === "live") say({kind: "here", isLive})
    if (report.kind === "failed" || (report.kind === "storage" && report.state === "superseded")) stop()
  }

  /** @param {Message} message */
  function hear(message) {
    const isSameBuild = message.build === site.build
    if (message.kind === "here" && isSameBuild && !isLive && (message.isLive || message.from < host)) {
      worker.terminate()
      host = message.from
    }
    if (message.from === host) {
      silentBeats = 0
      if (message.kind === "here" && message.isLive) take({kind: "live"})
      else if (message.kind === "report") take(message.report)
      else if (message.kind === "gone") onlost()
    } else if (host === me) {
      if (message.kind === "ask") say({kind: "here", isLive})
      if (message.kind === "ask" && !isSameBuild) give({kind: "save"}) // that tab is about to take over
      else if (message.kind === "here" && message.isLive) give({kind: "check"})
      else if (message.kind === "order" && message.to === me) give(message.order)
      else if (message.kind === "gone") give({kind: "close", from: message.from})
    }
  }

  worker.onmessage = ({data}) => host === me && passOn(data)
  worker.onerror = (event) => passOn({kind: "failed", cause: event.message ?? "its script could not be fetched"})
  give({kind: "start", site, folder: FOLDER, home: HOME, kernels: localStorage.getItem("lrbm-kernels")})
  channel?.addEventListener("message", ({data}) => hear(data))
  say({kind: "ask"})
  // A tab that is killed or frozen says nothing.
  setInterval(() => {
    if (host === me) return
    if (++silentBeats > MISSED_BEATS) onlost()
    else say({kind: "ask"})
  }, HEARTBEAT)
  addEventListener("pagehide", () => {
    say({kind: "gone"})
    channel?.close() // the worker goes on, for as long as the browser lets it finish a save
    channel = null
  })
  addEventListener("pageshow", (event) => event.persisted && location.reload())
  return {send: (text) => give({kind: "text", from: me, text}), save: () => give({kind: "save"})}
}
