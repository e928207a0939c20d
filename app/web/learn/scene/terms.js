// @ts-check
// A term of a formula and its part of the figure light up together. Both have its name in `data-term`.

/** @type {string[]} */
let lit = []

const termsOf = (/** @type {Element | null} */ element) => element?.getAttribute("data-term")?.split(" ").filter(Boolean) ?? []

/** @param {ParentNode} root that has just been drawn */
export function relight(root) {
  for (const element of root.querySelectorAll("[data-term]")) element.classList.toggle("lit", termsOf(element).some((term) => lit.includes(term)))
}

/** @param {Event} event */
function follow({target}) {
  const terms = termsOf(target instanceof Element ? target.closest("[data-term]:not([data-term=''])") : null)
  if (`${terms}` === `${lit}`) return
  lit = terms
  relight(document)
}

// A finger lights what it touches until it touches something else, and the keyboard what has the focus.
document.addEventListener("pointerover", follow)
document.addEventListener("focusin", follow)
