// @ts-check
// The script of report.html: it finds students, and sets formulas and draws figures when the lecturer opens them.
import {el} from "lab/dom.js"
import {figureCard} from "lab/learn/figures.js"
import {typeset} from "lab/learn/formula.js"

/** @type {string[]} each figure as JSON */
const figures = JSON.parse(document.getElementById("figures")?.textContent ?? "[]")
/** @type {Record<string, string>} the address of each of the lessons' pictures */
const pictures = JSON.parse(document.getElementById("lesson-pictures")?.textContent ?? "{}")

/**
 * A hand-in may hold anything.
 * @param {string} place
 */
function drawn(place) {
  try {
    return figureCard(JSON.parse(figures[Number(place)]))
  } catch {
    return el("p.wrong", "This figure is damaged.")
  }
}

/**
 * The formulas and pictures of a part, but for those that are folded away inside it: a large class has thousands.
 * @param {HTMLElement} part
 */
function setProse(part) {
  for (const formula of part.querySelectorAll(".math, .formula")) {
    if (formula.closest("details, main") === part) typeset(formula)
  }
  for (const image of part.querySelectorAll("img")) {
    if (image.closest("details, main") === part) image.src = pictures[image.dataset.picture ?? ""] ?? ""
  }
}

/** @param {HTMLDetailsElement} details */
function unfold(details) {
  setProse(details)
  const places = details.dataset.figures?.split(" ").filter(Boolean)
  if (places) details.append(el(".figures", places.map(drawn)))
}

/** @param {string} address a link's hash */
function openStudent(address) {
  const target = document.getElementById(address.slice(1))
  if (target instanceof HTMLDetailsElement) target.open = true
}

/** @param {string} typed */
function showGradesWith(typed) {
  const rows = [...document.querySelectorAll("#grade-table tbody tr")], wanted = typed.trim().toLowerCase()
  const found = rows.filter((row) => !row.toggleAttribute("hidden", !row.textContent?.toLowerCase().includes(wanted)))
  document.getElementById("found")?.replaceChildren(wanted ? `${found.length} of ${rows.length} students` : "")
}

if (matchMedia("screen and (prefers-color-scheme: dark)").matches) document.documentElement.dataset.theme = "dark"
for (const details of document.querySelectorAll("details")) {
  details.addEventListener("toggle", () => unfold(details), {once: true})
}
document.querySelectorAll("main").forEach(setProse)
document.addEventListener("click", ({target}) => target instanceof HTMLAnchorElement && openStudent(target.hash))
openStudent(location.hash)
document.addEventListener("input", ({target}) => target instanceof HTMLInputElement && showGradesWith(target.value))
