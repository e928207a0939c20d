// @ts-check
// The pictures in a lesson's text. Each is fetched once, in pieces, from app/pages/learn/pictures.py.
import {el} from "lab/dom.js"
import {send, watchValue} from "lab/wire.js"

/** @typedef {{request: string, text: string | null, kind: string, last: boolean}} Piece its text is Base64 */

const PATIENCE = 4000 // milliseconds, after which a piece is asked for again: the connection may have dropped
const TAB = Math.random().toString(36).slice(2)

/** @type {Map<string, Promise<string | null>>} by key */
const addresses = new Map()
/** @type {Promise<unknown>} one picture at a time, since the part shows one piece */
let queue = Promise.resolve()
/** @type {(piece: Piece | null) => void} */
let onPiece = () => {}
let requests = 0

/** @returns {Promise<Piece | null>} */
function pieceOf(/** @type {string} */ key, /** @type {number} */ number) {
  const request = `${TAB}-${++requests}`
  return new Promise((resolve) => {
    onPiece = (piece) => piece?.request === request && resolve(piece)
    setTimeout(resolve, PATIENCE, null)
    send("pictures", "send", {key, number, request})
  })
}

/** The picture's data URL; null if the lesson has lost it, or if it is no longer on the page. */
async function fetched(/** @type {string} */ key) {
  let isListening = true
  // Leaving the page ends every watch, so each picture has its own.
  watchValue("pictures", "piece", (/** @type {Piece | null} */ piece) => isListening && onPiece(piece))
  const texts = []
  try {
    while (document.querySelector(`img[data-picture="${CSS.escape(key)}"]`)) {
      const piece = await pieceOf(key, texts.length)
      if (!piece) continue
      if (piece.text === null) break
      texts.push(piece.text)
      if (piece.last) return `data:${piece.kind};base64,${texts.join("")}`
    }
    addresses.delete(key)
    return null
  } finally {
    isListening = false
  }
}

/** @type {Record<string, string> | undefined} a file that stands alone holds its pictures */
let held

/** @returns {Promise<string | null>} */
function addressOf(/** @type {string} */ key) {
  held ??= JSON.parse(document.getElementById("lesson-pictures")?.textContent ?? "{}")
  if (held?.[key]) return Promise.resolve(held[key])
  // After a pause, in which whoever made the element puts it on the page.
  const address = addresses.get(key) ?? queue.then(() => new Promise((resolve) => setTimeout(resolve))).then(() => fetched(key))
  addresses.set(key, address)
  queue = Promise.all([queue, address])
  return address
}

/** @type {Set<Promise<unknown>>} */
const loading = new Set()

/**
 * Until its picture has come, the element shows the words.
 * @param {string} key
 * @param {string} words
 */
export function lessonPicture(key, words) {
  const image = /** @type {HTMLImageElement} */ (el("img.lesson-picture", {alt: words, "data-picture": key}))
  const shown = addressOf(key).then((address) => address ? Object.assign(image, {src: address}).decode().catch(() => {}) : null)
  loading.add(shown)
  shown.then(() => loading.delete(shown))
  return image
}

/** All pictures that have been made so far are there, or will not come. */
export const picturesLoaded = () => Promise.all(loading)
