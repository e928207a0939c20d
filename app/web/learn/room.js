// For the lecturer: large type, and a code that brings the room to the step on the screen.
import {button, dialog, el, fill} from "lab/dom.js"
import {send, watchValue} from "lab/wire.js"

const PROJECTOR = "lrbm-projector"
const MARGIN = 4

function qrCode({code, url}) {
  const side = code.length + 2 * MARGIN
  const canvas = el("canvas.qr", {width: side, height: side, role: "img", "aria-label": `QR code of ${url}`}), pen = canvas.getContext("2d")
  pen.fillStyle = "#fff"
  pen.fillRect(0, 0, side, side)
  pen.fillStyle = "#000"
  code.forEach((row, y) => [...row].forEach((bit, x) => bit === "1" && pen.fillRect(x + MARGIN, y + MARGIN, 1, 1)))
  return canvas
}

export function room(root) {
  const box = dialog("Join this step")
  box.classList.add("join")
  const join = button("Join", async () => {
    if (await send("page", "join", {address: location.origin + location.pathname})) box.showModal()
  }, {title: "A link and a QR code for this step"})
  watchValue("page", "join", (link) => fill(box.body, link && [
    qrCode(link), el("a", {href: link.url}, link.url),
    link.local && el("p.hint", "Only this computer can open that address. For a class, start the lab with: lrbm serve --room"),
  ]))

  function project(on) {
    root.classList.toggle("projector", on)
    projector.ariaPressed = on
    sessionStorage.setItem(PROJECTOR, on)
  }
  const projector = button("Projector", () => project(!root.classList.contains("projector")), {
    title: "Large type. Page Up and Page Down turn the steps",
  })
  project(sessionStorage.getItem(PROJECTOR) === "true")
  return {buttons: [join, projector], dialog: box}
}
