// @ts-check
// The files that the first download leaves out, such as MNIST's training images. They follow once the page is live.
import {checkAnswer, fetchOrThrow} from "./packed.js"
import {writeFile} from "./python.js"

/** @import {Site} from "./python.js" */

const RETRY_AFTER = 15_000

/** @param {Blob} blob */
export const readNow = (blob) => new Uint8Array(new (/** @type {any} */ (self).FileReaderSync)().readAsArrayBuffer(blob))

export class LaterFiles {
  /** @type {Map<string, Blob>} by address. The browser keeps a Blob outside the tab's memory. */
  #pieces = new Map()

  /**
   * @param {Site} site
   * @param {string} folder the site's address
   */
  constructor(site, folder) {
    this.files = site.later
    this.folder = folder
  }

  /** Fetch all of them in the background, however often the connection fails. */
  async fetchAll() {
    for (const piece of Object.values(this.files).flatMap((file) => file.pieces)) {
      while (!this.#pieces.has(piece)) {
        try {
          this.#pieces.set(piece, await (await fetchOrThrow(new URL(piece, this.folder), {priority: "low"})).blob())
        } catch {
          await new Promise((resolve) => setTimeout(resolve, RETRY_AFTER))
        }
      }
    }
  }

  /**
   * Put one in its place for Python, which cannot wait for a promise. What has not come yet holds the worker up.
   * @param {any} FS Emscripten's
   * @param {string} path
   * @param {(share: number | null) => void} onprogress
   * @returns {boolean} whether that worked
   */
  fetchNow(FS, path, onprogress) {
    try {
      const {pieces} = this.files[path]
      const blobs = pieces.map((piece, place) => {
        if (!this.#pieces.has(piece)) {
          onprogress(place / pieces.length)
          this.#pieces.set(piece, this.#request(piece))
        }
        return /** @type {Blob} */ (this.#pieces.get(piece))
      })
      writeFile(FS, path, readNow(new Blob(blobs)))
      return true
    } catch (error) {
      console.warn(error)
      return false
    } finally {
      onprogress(null)
    }
  }

  /** @param {string} piece */
  #request(piece) {
    const request = new XMLHttpRequest()
    request.open("GET", new URL(piece, this.folder), false)
    request.responseType = "blob"
    request.send()
    checkAnswer(piece, request.status, request.getResponseHeader("Content-Type"))
    return request.response
  }
}
