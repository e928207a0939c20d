// @ts-check
// The script of file.html, which `lrbm lesson handout` fills.
import {button, el} from "lab/dom.js"
import {sheetsView, titleOf} from "lab/learn/handout/sheets.js"
import {keepLight} from "lab/theme.js"

const sheets = JSON.parse(document.getElementById("sheets")?.textContent ?? "[]")

keepLight(true)
document.title = titleOf(sheets)
document.body.prepend(el("main.handout", el(".handout-bar", el("h1", document.title), button("Print", () => print(), {class: "primary"})), sheetsView(sheets)))
