// Images from `pictures()` in app/protocol/encoding.py, as a grid of canvases that fills the box it is given.
import {el, fill} from "lab/dom.js"
import {isDark} from "lab/theme.js"

// Blue and red, which stay apart under the common colour blindnesses, around the background's colour.
const SCALES = {
  light: {
    grey: [[255, 255, 255], [20, 22, 28]],
    signed: [[5, 48, 97], [67, 147, 195], [247, 247, 247], [222, 105, 80], [112, 0, 31]],
  },
  dark: {
    grey: [[17, 20, 27], [240, 242, 246]],
    signed: [[170, 220, 255], [45, 125, 200], [24, 27, 35], [205, 75, 55], [255, 200, 165]],
  },
}
const palettes = new Map()
const OPAQUE = 255 << 24

export function palette(isSigned) {
  const stops = SCALES[isDark() ? "dark" : "light"][isSigned ? "signed" : "grey"]
  if (!palettes.has(stops)) {
    const colours = new Uint8ClampedArray(4 * 256).fill(255)
    for (let level = 0; level < 256; level++) {
      const place = Math.max(isSigned ? (level - 1) / 254 : level / 255, 0) * (stops.length - 1)
      const below = Math.min(Math.floor(place), stops.length - 2)
      stops[below].forEach((low, channel) => {
        colours[4 * level + channel] = low + (place - below) * (stops[below + 1][channel] - low)
      })
    }
    palettes.set(stops, new Uint32Array(colours.buffer))
  }
  return palettes.get(stops)
}

/**
 * `.draw(value)` shows a value of `pictures()`; `.tiles` are the boxes of its images, for overlays; `.select(index)`
 * outlines one. With `onpick(index)` they are buttons, named by `name(index)`. The element needs a size from CSS.
 */
export function pictures({label, columns = null, gap: leastGap = 3, onpick = null, name = (index) => `${label} ${index + 1}`}) {
  const grid = el(".tiles")
  const box = el(".pictures", {role: onpick ? "group" : "img", "aria-label": label}, grid)
  let value = null

  function fit() {
    if (!value) return
    const {count, width, height} = value
    const gap = Math.max(width, height) <= 8 && count <= 16 ? Math.max(leastGap, 8) : leastGap // large pixels would run together
    const zoomWith = (across) => Math.min(
      ((box.clientWidth + gap) / across - gap) / width,
      ((box.clientHeight + gap) / Math.ceil(count / across) - gap) / height,
    )
    let across = box.columns ?? 1
    for (let other = 2; !box.columns && other <= count; other++) {
      // Full rows look better than slightly larger tiles.
      const merit = (n) => zoomWith(n) * (count % n ? 0.85 : 1)
      if (merit(other) > merit(across)) across = other
    }
    const zoom = Math.max(zoomWith(across), 0)
    grid.style.gridTemplateColumns = `repeat(${Math.min(across, count)}, ${Math.floor(zoom * width)}px)`
    grid.style.gridAutoRows = `${Math.floor(zoom * height)}px`
    grid.style.gap = `${gap}px`
  }

  function draw(next) {
    const reshaped = ["count", "width", "height"].some((size) => next?.[size] !== value?.[size])
    value = next
    if (reshaped) {
      box.tiles = Array.from({length: value?.count ?? 0}, (_, index) => el(
        onpick ? "button.tile" : ".tile",
        onpick ? {type: "button", onclick: () => onpick(index)} : {},
        el("canvas", {width: value.width, height: value.height}),
      ))
      fill(grid, box.tiles)
    }
    if (reshaped || box.columns !== fittedColumns) { fittedColumns = box.columns; fit() }
    if (!value) return
    const levels = atob(value.bytes), colours = palette(value.signed), size = value.width * value.height
    const image = new ImageData(value.width, value.height), pixels = new Uint32Array(image.data.buffer)
    const level = (place) => levels.charCodeAt(place)
    const colourAt = value.colour
      ? (pixel) => OPAQUE | level(3 * pixel + 2) << 16 | level(3 * pixel + 1) << 8 | level(3 * pixel)
      : (pixel) => colours[level(pixel)]
    box.tiles.forEach((tile, index) => {
      for (let pixel = 0; pixel < size; pixel++) pixels[pixel] = colourAt(index * size + pixel)
      tile.firstChild.getContext("2d").putImageData(image, 0, 0)
      if (onpick) tile.ariaLabel = name(index)
    })
  }

  function select(selected) {
    box.tiles.forEach((tile, index) => {
      tile.classList.toggle("selected", index === selected)
      if (onpick) tile.ariaPressed = index === selected
    })
  }

  let fittedColumns = columns
  new ResizeObserver(fit).observe(box)
  box.addEventListener("themechange", () => draw(value))
  return Object.assign(box, {draw, select, columns, tiles: []})
}

/** Where a copy of first…stop starts, for each time that it lies on 0…length: twice if it wraps around a torus. */
const starts = (first, stop, length) => [first, ...first < 0 ? [first + length] : stop > length ? [first - length] : []]

/** Outline [top, bottom, left, right] of a tile whose image is height × width. Past a border it goes on at the opposite one. */
export function outline(element, tile, box, [height, width]) {
  for (const copy of element.copies ?? []) copy.remove()
  if (!tile || !box) return element.remove()
  const [top, bottom, left, right] = box, [tall, wide] = [bottom - top, right - left]
  const corners = starts(top, bottom, height).flatMap((y) => starts(left, right, width).map((x) => [y, x]))
  element.copies = corners.slice(1).map(() => element.cloneNode())
  corners.forEach(([y, x], index) => {
    const piece = index ? element.copies[index - 1] : element
    const beyond = [-y / tall, (x + wide - width) / wide, (y + tall - height) / tall, -x / wide]
    if (piece.parentNode !== tile) tile.append(piece)
    Object.assign(piece.style, {
      top: `${100 * y / height}%`, height: `${100 * tall / height}%`,
      left: `${100 * x / width}%`, width: `${100 * wide / width}%`,
      clipPath: element.copies.length ? `inset(${beyond.map((share) => `${100 * Math.max(share, 0)}%`).join(" ")})` : "",
    })
  })
}

/** The legend of `value`, a value of `pictures()`: off to on, or with a limit the signed scale. */
export function scale(limit = null, value = null) {
  const bar = (kind) => el(value?.colour ? "i.light" : `i.${kind}`)
  if (limit == null) return el("span.scale", value?.colour ? "dark" : "off", bar("grey"), value?.colour ? "light" : "on")
  return !limit ? el("span.scale", "all zero so far") : el("span.scale", `−${Number(limit.toPrecision(2))}`, bar("signed"), `+${Number(limit.toPrecision(2))}`)
}
