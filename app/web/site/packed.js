// @ts-check
// A site's large files, which the build gzips itself, since a plain file server may not. app/site/output.py writes them.

/**
 * @typedef {object} Packed
 * @property {string[]} pieces addresses, from the site's folder
 * @property {number} bytes of all pieces
 */

/**
 * A host may answer with its login form or its front page, and call that a success.
 * @param {string | URL} address
 * @param {number} status
 * @param {string | null} type
 */
export function checkAnswer(address, status, type) {
  if (status !== 200) throw new Error(`${address} answered ${status}`)
  if (type?.startsWith("text/html")) throw new Error(`${address} answered with a web page, perhaps to log in`)
}

/**
 * @param {string | URL} address
 * @param {RequestInit} [options]
 */
export async function fetchOrThrow(address, options) {
  const response = await fetch(address, options)
  checkAnswer(address, response.status, response.headers.get("Content-Type"))
  return response
}

/**
 * @param {Packed} packed
 * @param {string | URL} folder the site's
 * @param {(bytes: number) => void} onarrival
 * @returns {ReadableStream<Uint8Array>} the file, unpacked as it arrives
 */
export function unpacked({pieces}, folder, onarrival = () => {}) {
  const responses = pieces.map((piece) => fetchOrThrow(new URL(piece, folder)))
  for (const response of responses) response.catch(() => {}) // the stream reports the first failure
  return new ReadableStream({
    async start(stream) {
      for (const response of responses) {
        const reader = /** @type {ReadableStream<Uint8Array>} */ ((await response).body).getReader()
        for (let chunk; (chunk = (await reader.read()).value);) {
          onarrival(chunk.length)
          stream.enqueue(chunk)
        }
      }
      stream.close()
    },
  }).pipeThrough(new DecompressionStream("gzip"))
}

/**
 * An address from which a script, or whatever else has that type, can be loaded.
 * @param {ReadableStream<Uint8Array>} stream
 */
export async function addressOf(stream, type = "text/javascript") {
  return URL.createObjectURL(new Blob([await new Response(stream).blob()], {type}))
}
