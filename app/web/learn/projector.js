// @ts-check
// A room cannot scroll, so on a projector the type is as large as still shows the whole question.

const LARGEST = 21, SMALLEST = 15, MARGIN = 8 // pixels

/** Size the type of the step that is shown. Once it is answered, the size stays. */
function fitType() {
  const step = document.querySelector(".projector .step:is([data-stage=asking], .voting)"), question = step?.querySelector(".question")
  if (!(step instanceof HTMLElement) || !question) return
  for (let size = LARGEST; size >= SMALLEST; size -= 0.5) {
    step.style.setProperty("--fitted-size", `${size}px`)
    if (question.getBoundingClientRect().bottom + scrollY <= innerHeight - MARGIN) return
  }
}

// The text changes its height when Projector is pressed, and when formulas and their fonts arrive.
const observer = new ResizeObserver(() => requestAnimationFrame(fitType))
window.addEventListener("resize", fitType)

/** @param {Element} reading the text of the step that is now shown */
export function keepFitted(reading) {
  observer.disconnect()
  observer.observe(reading)
}
