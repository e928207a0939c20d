// @ts-check
// Keeps one build's files, for use offline. The build puts `self.site` in front of this script.
//
// Every file but the page has the hash of its contents in its address, so a kept one is never stale. The page comes
// from the network while there is one: a newer build shows at the next reload, and is kept once all of it has come.

const worker = /** @type {any} */ (self)
/** @type {{build: string, page: string, files: string[]}} `page` is a copy of index.html, among the `files` */
const {build, page, files} = worker.site
const FOLDER = worker.registration.scope
const OURS = `lrbm:${FOLDER}:`, CACHE = OURS + build
const LONGEST_WAIT = 2500

/**
 * A login form or a front page that a host sends in a file's place would otherwise be kept for good.
 * @param {string} file
 */
async function fetchToKeep(file) {
  const answer = await fetch(file)
  const isRight = file === page ? (await answer.clone().text()).includes(build) : !answer.headers.get("Content-Type")?.startsWith("text/html")
  if (!answer.ok || !isRight) throw new Error(`${file} could not be fetched`)
  return answer
}

async function keepAll() {
  const cache = await caches.open(CACHE)
  for (const file of files) await cache.put(file, await caches.match(file) ?? await fetchToKeep(file)) // an older build has most
  await worker.skipWaiting()
}

async function dropOlderBuilds() {
  for (const name of await caches.keys()) if (name.startsWith(OURS) && name !== CACHE) await caches.delete(name)
  await worker.clients.claim()
}

/** @param {Request} request */
async function newestPage(request) {
  const fetched = fetch(request.url, {cache: "no-cache", redirect: request.redirect})
  const timeUp = new Promise((resolve) => setTimeout(resolve, LONGEST_WAIT, null))
  const answer = await Promise.race([fetched.catch(() => null), timeUp])
  if (answer && answer.status < 500) return answer
  const kept = await caches.match(page)
  return kept ? new Response(kept.body, {headers: {"Content-Type": "text/html; charset=utf-8"}}) : fetched
}

worker.addEventListener("install", (/** @type {any} */ event) => event.waitUntil(keepAll()))
worker.addEventListener("activate", (/** @type {any} */ event) => event.waitUntil(dropOlderBuilds()))
worker.addEventListener("fetch", (/** @type {any} */ event) => {
  const {request} = event, [address] = request.url.split(/[?#]/)
  const name = request.method === "GET" && address.startsWith(FOLDER) ? address.slice(FOLDER.length) : null
  if (name === "" || name === "index.html") event.respondWith(newestPage(request))
  else if (files.includes(name)) event.respondWith(caches.match(name).then((kept) => kept ?? fetch(request)))
})
