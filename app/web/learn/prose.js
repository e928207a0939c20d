// A lesson's text, from the trees of lessons/prose.py, with its formulas and its glossary.
import {el, fill} from "lab/dom.js"
import {formula} from "lab/learn/formula.js"
import {lessonPicture} from "lab/learn/lesson_pictures.js"
import {current} from "lab/wire.js"

const tip = el(".term-tip", {id: "term-tip", role: "tooltip", hidden: true})
const hideTip = () => { tip.hidden = true }

function showTip(term, name) {
  term.closest(".learn").append(fill(tip, el("strong", name), prose(current("page").glossary[name])))
  tip.hidden = false
  const {left, top, bottom} = term.getClientRects()[0], {offsetWidth: width, offsetHeight: height} = tip
  tip.style.left = `${scrollX + Math.max(8, Math.min(left, document.documentElement.clientWidth - width - 8))}px`
  tip.style.top = `${scrollY + (bottom + height + 8 > innerHeight ? top - height - 4 : bottom + 4)}px`
}

function term(name, children) {
  const show = () => showTip(element, name)
  const element = el("span.glossed", {
    tabindex: 0, "aria-describedby": tip.id, onmouseenter: show, onfocus: show, onmouseleave: hideTip, onblur: hideTip,
    onkeydown: ({key}) => key === "Escape" && hideTip(),
  }, children)
  return element
}

export function prose(nodes) {
  return (nodes ?? []).map((node) => {
    if (typeof node === "string") return node
    const [tag, ...children] = node, [first, ...rest] = children
    if (tag === "math" || tag === "formula") return formula(first, tag === "formula")
    if (tag === "number") return el("b.measured", first)
    if (tag === "picture") return lessonPicture(first, rest[0])
    if (tag === "term") return term(first, prose(rest))
    if (tag === "a") return el("a", {href: first, rel: "noreferrer", target: !first.startsWith("?") && "_blank"}, prose(rest))
    return el(tag, prose(children))
  })
}

export {hideTip}
