// @ts-check
// The address bar, which mirrors the page. Every change of it goes through here, since WebKit throws at the
// hundredth within 10 s, or 30 s in its older versions, and a dragged slider asks for more.

const SHOWN = `lrbm-address:${location.pathname}`
const AT_ONCE = 30 // changes that may come in a burst
const INTERVAL = 500 // between those that follow

/** @type {{search: string, isNewEntry: boolean} | null} */
let waiting = null
let owedUntil = 0, timer = 0

// Moodle adds this to the address of a page that it frames. It names no view to embed.
const opened = new URLSearchParams(location.search)
if (opened.get("embed") === "1") {
  opened.delete("embed")
  history.replaceState(history.state, "", `?${opened}`)
}

export const queryOf = (/** @type {string} */ search) => Object.fromEntries(new URLSearchParams(search))

/** Whether the address is the one that this tab showed last, and so no link that someone opened. */
export const isReload = () => sessionStorage.getItem(SHOWN) === location.search

/** The page's link, even while the address bar lags behind. */
export const currentLink = () => new URL(waiting?.search ?? location.search, location.href).href

function catchUp() {
  clearTimeout(timer)
  if (!waiting) return
  if (waiting.search !== location.search) {
    const now = performance.now(), delay = owedUntil - now - AT_ONCE * INTERVAL
    if (delay > 0) {
      timer = setTimeout(catchUp, delay)
      return
    }
    owedUntil = Math.max(owedUntil, now) + INTERVAL
    history[waiting.isNewEntry ? "pushState" : "replaceState"](null, "", waiting.search)
  }
  sessionStorage.setItem(SHOWN, waiting.search)
  waiting = null
}

/**
 * @param {Record<string, string>} link
 * @param {boolean} isNewEntry whether Back returns to the address before
 */
export function showAddress(link, isNewEntry) {
  waiting = {search: `?${new URLSearchParams(link)}`, isNewEntry: isNewEntry || Boolean(waiting?.isNewEntry)}
  catchUp()
}

window.addEventListener("popstate", () => { waiting = null })
