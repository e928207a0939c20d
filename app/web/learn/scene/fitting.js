// @ts-check
// Beside a step's text, a figure's panes are as high as still shows the whole figure without scrolling.

const LOWEST = 130, HIGHEST = 380, MARGIN = 10 // pixels

/** @type {HTMLElement | null} */
let stage = null

function fit() {
  const column = stage?.parentElement, rows = [...stage?.querySelectorAll(".pane-row") ?? []]
  if (!stage?.offsetParent || !column || !rows.length) return
  if (getComputedStyle(column).position === "static") return void stage.style.removeProperty("--row-height") // one column
  const panes = rows.reduce((sum, row) => sum + Math.max(...[...row.querySelectorAll(".area")].map((area) => area.clientHeight)), 0)
  const top = (column.parentElement?.getBoundingClientRect().top ?? 0) + scrollY
  const spare = innerHeight - top - column.scrollHeight - 2 * MARGIN
  stage.style.setProperty("--row-height", `${Math.min(Math.max((panes + spare) / rows.length, LOWEST), HIGHEST)}px`)
}

const observer = new ResizeObserver(() => requestAnimationFrame(fit))
window.addEventListener("resize", fit)

/**
 * Fits anew when the type, the width or the formula changes; but not for what changes under a hand that drags.
 * @param {HTMLElement} shown
 */
export function keepInWindow(shown) {
  stage = shown
  observer.disconnect()
  for (const part of shown.querySelectorAll(".hint, .scene-formula, .scene-controls")) observer.observe(part)
}
