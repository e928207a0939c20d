// Greeting the server, and finding it again. The run lives there, so a reload is all that reconnecting takes.
import {button, el, fill} from "lab/dom.js"
import {connect, tell} from "lab/wire.js"

const TOKEN = `lrbm-token:${location.pathname}`
const ADDRESS = `lrbm-address:${location.pathname}`
const HEARTBEAT = 4000
const MISSED_BEATS = 5

const STATUS = {
  compiling: "Compiling the engine for this processor. That takes about half a minute, and only the first time…",
  full: "The lab is full just now. Please leave this page open: it lets you in as soon as there is a free seat.",
  moved: "This run is now open in another tab.",
  lost: "The connection to the lab was lost. Your run is kept, and this page comes back by itself…",
}

export const queryOf = (search) => Object.fromEntries(new URLSearchParams(search))

/** The address mirrors the page. Remembering it tells a reload from a link that someone opened. */
export function showAddress(link, isNewPage) {
  const search = `?${new URLSearchParams(link)}`
  if (search !== location.search) history[isNewPage ? "pushState" : "replaceState"](null, "", search)
  sessionStorage.setItem(ADDRESS, search)
}

/** For a later tab: this browser's tokens, that of the tab that closed last first. */
function remember(token) {
  const others = (localStorage.getItem(TOKEN) ?? "").split(" ").filter((other) => other && other !== token)
  localStorage.setItem(TOKEN, [token, ...others].slice(0, 8).join(" "))
}

function showStatus(status) {
  const box = document.getElementById("status")
  document.body.dataset.status = status
  box.hidden = status === "ready"
  if (!STATUS[status]) return
  document.querySelector("dialog[open]")?.close()
  const action = status === "moved" ? button("Use it here", () => location.reload()) : el(".spinner")
  fill(box, action, el("p", STATUS[status]))
}

async function reloadOnceReachable(delay) {
  await new Promise((resolve) => setTimeout(resolve, delay))
  const answer = await fetch("static/js/bokeh.min.js", {method: "HEAD", cache: "no-store"}).catch(() => null)
  if (answer && answer.status < 500) location.reload()
  else reloadOnceReachable(1500)
}

export async function open(onpage) {
  // Such a link joins a session of Bokeh's that someone else may hold, who would then see this visitor's run.
  const query = Object.entries(queryOf(location.search)), own = query.filter(([name]) => !name.startsWith("bokeh-"))
  if (own.length < query.length) return location.replace(`?${new URLSearchParams(own)}`)
  const model = await window.labModel
  let silentBeats = 0, ended = false

  function end(status, retryAfter) {
    if (ended) return
    ended = true
    showStatus(status)
    if (retryAfter != null) reloadOnceReachable(retryAfter)
  }

  connect(model, {onpage, onstatus({status, token}) {
    silentBeats = 0
    if (token) {
      sessionStorage.setItem(TOKEN, token)
      remember(token)
      window.addEventListener("pagehide", () => remember(token))
    }
    if (status === "full") end(status, 8000 + 4000 * Math.random())
    else if (status === "lost") end(status, 0)
    else if (status === "moved") end(status)
    else if (status === "compiling") showStatus(status)
    else if (!status && !ended && document.body.dataset.status !== "ready") showStatus("ready")
  }})
  tell({
    kind: "hello",
    own: sessionStorage.getItem(TOKEN),
    earlier: localStorage.getItem(TOKEN),
    query: queryOf(location.search),
    reloaded: sessionStorage.getItem(ADDRESS) === location.search,
    hidden: document.hidden,
  })
  document.addEventListener("visibilitychange", () => tell({kind: "visibility", hidden: document.hidden}))
  model.document.on_event("connection_lost", () => end("lost", 500))
  // A laptop that wakes up may hold a socket that is dead without knowing it.
  setInterval(() => {
    if (ended) return
    if (++silentBeats > MISSED_BEATS) end("lost", 0)
    else if (silentBeats > 1) tell({kind: "ping"})
  }, HEARTBEAT)
}
