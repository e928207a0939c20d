// @ts-check
// A site's transport: to the lab in a Web Worker. It offers connection.js what panel_transport.js does.
import {embed} from "lab/embed/link.js"
import {facts} from "lab/facts.js"
import {rememberTab} from "lab/identity.js"
import {notify} from "lab/notices.js"
import {showFirstFrame} from "lab/site/first_frame.js"
import {FOLDER} from "lab/site/home.js"
import {addressOf, unpacked} from "lab/site/packed.js"
import {showStorage} from "lab/site/storage_notices.js"
import {reachWorker} from "lab/site/tabs.js"

/** @import {Transport} from "lab/panel_transport.js" */
/** @import {Report} from "lab/site/worker.js" */

const STAGES = {
  download: "Fetching the lab, which then runs on this device…",
  start: "Starting the engine…",
  data: "Fetching the data for that…",
}
const DEATH = `lrbm-death:${FOLDER}`, SET_ASIDE = "set aside"
const SOON_AGAIN = 120_000

let cause = ""

/** Charts need BokehJS, which a server's page loads by itself. */
async function loadBokeh() {
  const src = await addressOf(unpacked(facts.site.bokeh, FOLDER))
  await new Promise((onload, onerror) => document.head.append(Object.assign(document.createElement("script"), {src, onload, onerror})))
  URL.revokeObjectURL(src)
}

/** Have the browser keep the site's files. It allows that only over HTTPS, and on localhost. */
async function keepOffline() {
  try {
    await navigator.serviceWorker.register(new URL("service-worker.js", FOLDER))
    await navigator.serviceWorker.ready
    document.body.dataset.offline = "ready"
  } catch (error) {
    console.warn("The lab will not work offline here.", error)
  }
}

/** Work that ends the worker twice in a row would do so for ever. As another tab, this one finds it in the History. */
function noteDeath() {
  const isAgain = Date.now() - Number(sessionStorage.getItem(DEATH)) < SOON_AGAIN
  sessionStorage.setItem(DEATH, isAgain ? SET_ASIDE : `${Date.now()}`)
  if (!isAgain) return
  rememberTab(Date.now().toString(16))
  history.replaceState(null, "", location.pathname)
}

function tellOfDeaths() {
  if (sessionStorage.getItem(DEATH) !== SET_ASIDE) return
  sessionStorage.removeItem(DEATH)
  notify({text: "The lab stopped twice on that work, perhaps for lack of memory, so this tab starts afresh. The History has its last save.", lasting: true})
}

/**
 * @param {(text: string, share: number | null) => void} onprogress
 * @param {(page: string) => Promise<void>} onpage builds a page
 * @returns {Promise<Transport | null>} null if the lab does not load
 */
export async function openTransport(onprogress, onpage) {
  /** @type {(text: string) => void} */
  let onmessage = () => {}
  /** @type {(why: string) => void} */
  let onend = () => {}
  /** @type {(value?: unknown) => void} */
  let onlive = () => {}
  const live = new Promise((resolve, reject) => { onlive = resolve; onend = reject })
  const tellStatus = (/** @type {string} */ status) => onmessage(JSON.stringify({status}))
  // A frame has only its link to start again from, which may be what ended the worker. So it waits to be asked.
  const ondeath = embed ? () => tellStatus("stopped") : noteDeath

  /** @param {Report} report */
  function onreport(report) {
    if (report.kind === "text") {
      onmessage(report.text)
    } else if (report.kind === "progress") {
      onprogress(STAGES[report.stage], report.share)
      tellStatus("alive")
    } else if (report.kind === "storage") {
      if (report.state === "superseded") tellStatus("superseded")
      else showStorage(report)
    } else if (report.kind === "failed") {
      onend(report.cause)
    } else if (report.kind === "live") {
      onlive()
    } else {
      keepOffline()
    }
  }

  try {
    const worker = reachWorker(facts.site, onreport, () => onend(""))
    const bokeh = loadBokeh()
    await Promise.all([live, bokeh, showFirstFrame(onpage, bokeh, live)])
    // A reload ends the worker, and a phone may end a hidden tab without a word.
    addEventListener("beforeunload", worker.save)
    document.addEventListener("visibilitychange", () => document.hidden && worker.save())
    if (!embed) tellOfDeaths()
    return {
      send: (message) => worker.send(JSON.stringify(message)),
      onMessage: (callback) => { onmessage = callback },
      giveUp: ondeath,
      onLost(callback) {
        onend = (why) => {
          onend = () => {}
          if (why) ondeath()
          callback()
        }
      },
    }
  } catch (error) {
    cause = `${error}`
    return null
  }
}

/** Whether a reload would find the page, if only in the service worker's copy. */
export async function isReachable() {
  return location.protocol === "file:" || await fetch(location.pathname, {cache: "no-cache"}).then((answer) => answer.ok, () => false)
}

/** Why the lab did not load. */
export async function whyNoTransport() {
  if (location.protocol === "file:") return "The lab cannot run from a file. Publish its folder, or serve it with: python -m http.server"
  return `The lab could not start here. It needs a browser from 2025 or later, and all of its files. The cause: ${cause.slice(-300)}`
}
