// Light or dark: as the system has it, until the person chooses. An embed's link may choose for it.
import {embed} from "lab/embed/link.js"

const KEY = "lrbm-theme"
const system = matchMedia("(prefers-color-scheme: dark)")

let isKeptLight = false

export const isDark = () => document.documentElement.dataset.theme === "dark"

function apply() {
  document.documentElement.dataset.theme = isKeptLight ? "light" : embed?.theme ?? localStorage.getItem(KEY) ?? (system.matches ? "dark" : "light")
  for (const element of document.querySelectorAll(".pictures")) element.dispatchEvent(new Event("themechange"))
  window.dispatchEvent(new Event("themechange"))
}

/** For paper, which is white whatever the person has chosen. */
export function keepLight(isKept) {
  isKeptLight = isKept
  apply()
}

export function toggleTheme() {
  localStorage.setItem(KEY, isDark() ? "light" : "dark")
  apply()
}

system.addEventListener("change", apply)
apply()
