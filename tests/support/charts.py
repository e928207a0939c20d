"""What a chart on a page has drawn. `within` is the Playwright locator of a card, or of anything else that holds it."""

from browser import PATIENCE

_WHEN_DRAWN = """async (chart, [patience, point]) => {
    const deadline = performance.now() + patience
    while (!chart.plot?.view?.has_finished()) {
        if (performance.now() > deadline) throw new Error("The chart draws nothing.")
        await new Promise((resolve) => setTimeout(resolve, 20))
    }
    const {plot, shown} = chart
    // When a paint's timer is late, BokehJS paints without it, and then `ready` never settles again.
    await Promise.race([plot.view.ready, new Promise((resolve) => setTimeout(resolve, 2000))])
    if (point) return plot.toPixels(...point)
    const shapes = Object.fromEntries(["areas", "boxes", "lines", "dots", "symbols", "notes"].map((name) => {
        const data = plot.sources[name]?.data ?? {}, length = plot.sources[name]?.get_length() ?? 0
        const shape = (_, at) => Object.fromEntries(Object.keys(data).map((key) => [key, data[key][at]]))
        return [name, Array.from({length}, shape)]
    }))
    const ends = ({start, end}) => [start, end], legend = [...chart.querySelectorAll(".legend span")]
    return {
        figure: shown.figure, x: ends(plot.model.x_range), y: ends(plot.model.y_range),
        legend: legend.map((entry) => entry.textContent), ...shapes,
    }
}"""


def drawn(within, place=0):
    """Once that chart has been drawn: its `figure` as `to_data` wrote it, the ranges `x` and `y`, its `legend`, and
    the `areas`, `boxes`, `lines`, `dots`, `symbols` and `notes` that BokehJS holds (see app/web/charts/shapes.js)."""
    return within.locator("lab-chart").nth(place).evaluate(_WHEN_DRAWN, [PATIENCE, None])


def point_at(within, x, y, place=0):
    """Move the mouse to that point of the data, or to a heat map's column and row. Returns the hover box's lines."""
    chart = within.locator("lab-chart").nth(place)
    left, top = chart.evaluate(_WHEN_DRAWN, [PATIENCE, [x, y]])
    chart.locator(".plot").hover(position={"x": left, "y": top})
    return chart.locator(".chart-values").evaluate(
        "box => box.hidden ? [] : [...box.children].map((line) => line.innerText.replace(/\\s+/g, ' '))"
    )


def exported(tab, within, choice):
    """The path of the file that this entry of the ⤓ menu saves: "PNG", "SVG" or "CSV"."""
    within.locator(".save-picture").click()
    return tab.download(within.get_by_role("button", name=choice, exact=True).click)
