// @ts-check
// Share: the link to this page, and the HTML that puts one of its views, or its lesson step, into another page.
import {currentLink} from "lab/address.js"
import {button, dialog, el, fill} from "lab/dom.js"
import {EMBEDS} from "lab/embed/link.js"
import {facts} from "lab/facts.js"
import {current} from "lab/wire.js"

const COLOURS = {"": "Light or dark, as the reader's system", light: "Light", dark: "Dark"}
const LOCAL = /^(localhost|127\.[\d.]+|\[::1\])$/
const FOR_OTHERS = !facts.site ? "publish the lab with: lrbm site"
  : facts.site.join_url ? `begin it with ${facts.site.join_url}` : "publish this site's folder, and press Share there."

const escaped = (/** @type {string} */ text) => text.replaceAll("&", "&amp;").replaceAll('"', "&quot;").replaceAll("<", "&lt;")
const options = (/** @type {Record<string, string>} */ choices) => Object.entries(choices).map(([value, text]) => el("option", {value}, text))

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @returns {Promise<boolean>} whether its text is now on the clipboard
 */
async function copy(field) {
  field.select()
  try {
    await navigator.clipboard.writeText(field.value)
    return true
  } catch { // A page served to the room by plain HTTP has no clipboard.
    return document.execCommand("copy")
  }
}

/** The button for the bar, and its dialog. */
export function shareControls() {
  const link = el("input", {readonly: true}), linkState = el("p.note", {role: "status"})
  const snippet = el("textarea", {readonly: true, rows: 5, "aria-label": "The HTML to embed"}), snippetState = el("span.note", {role: "status"})
  const view = el("select", {"aria-label": "What to embed", onchange: writeSnippet})
  const colours = el("select", {"aria-label": "Colours", onchange: writeSnippet}, options(COLOURS))
  const copySnippet = async () => { snippetState.textContent = await copy(snippet) ? "Copied." : "Copy the selected text." }
  const embedding = el("section", el(".row", view, colours), snippet, el(".row", snippetState, button("Copy the HTML", copySnippet)))
  const nothingToEmbed = el("p.note", "A view of Explore or Compare can be embedded, and so can a lesson's step. Open one, and press Share there.")
  const box = dialog(
    "Share", el("div", el("label", el("span", "The link to this page"), link), linkState),
    el("h3", "Embed in a course page, a blog or slides"), embedding, nothingToEmbed,
    LOCAL.test(location.hostname) && el("p.note", `Only this computer can open that address. For others, ${FOR_OTHERS}`),
  )
  box.classList.add("share")

  function writeSnippet() {
    const {page} = current("lab").link, {title, height} = EMBEDS[page][view.value], address = new URL(link.value)
    address.searchParams.set("embed", view.value)
    if (colours.value) address.searchParams.set("theme", colours.value)
    const name = page === "learn" ? current("page").step.title : title
    snippet.value = `<iframe src="${escaped(address.href)}" title="LRBM Lab: ${escaped(name)}" width="100%" height="${height}" `
      + 'loading="lazy" style="border: 1px solid #8886; border-radius: 8px"></iframe>'
    snippetState.textContent = ""
  }

  async function share() {
    const {page, step} = current("lab").link ?? {}, views = page === "learn" && !step ? null : EMBEDS[page]
    link.value = currentLink()
    embedding.hidden = !views
    nothingToEmbed.hidden = Boolean(views)
    if (views) {
      fill(view, options(Object.fromEntries(Object.entries(views).map(([name, {title}]) => [name, title]))))
      writeSnippet()
    }
    box.showModal()
    linkState.textContent = `${await copy(link) ? "The link is copied. " : ""}It holds the page, the settings and the seed, but no weights and none of your files.`
  }

  return {button: button("Share", share), dialog: box}
}
