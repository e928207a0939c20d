"""Energy and probability in the Ising-type random field: on three pixels, and on a noisy digit."""

import numpy as np

from lrbm.engine.io.data import as_grids, built_in
from lrbm.engine.jobs import Job
from lrbm.engine.model.random_field import METHODS, Denoiser, Field, with_noise
from lrbm.engine.sampling.binarising import thresholded

from .. import figures
from ..experiment import Experiment, Number, Outputs, Values, choice, number, whole
from ..figures import signed
from .enumeration import sigmoid, states

_ZOOM = 2
_FRAMES = (0, 1, 2, 3, 5, 8, 12, 16, 20, 30, 45, 60, 80, 100)


def _three_pixels(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    coupling, spins = values["coupling"], 2 * states(3)[:, None] - 1
    energies = Field(coupling, fidelity=0).energy(spins, spins) + values["offset"]
    scores = np.exp(-energies)
    p, copies = scores / scores.sum(), float(sigmoid(np.array(2 * coupling)))
    nodes = [figures.node(f"x{place}", 0.5 * at, 0.5) for at, place in enumerate("₁₂₃")]
    arrows = [figures.edge(at, at + 1, coupling, text=f"copies {copies:.0%}", arrow=True) for at in (0, 1)]
    links = [figures.edge(at, at + 1, coupling, text=f"β = {signed(coupling)}") for at in (0, 1)]
    outputs.show("arrows", figures.graph("Directed", "A recipe: draw x₁, then x₂ given x₁, then x₃.", nodes, arrows))
    outputs.show("links", figures.graph("Undirected", "No order: each link scores a pair.", nodes, links))
    pictures = ["".join("■" if spin > 0 else "□" for spin in image[0]) for image in spins]
    cells = zip(pictures, energies, scores, p, strict=True)
    rows = [[picture, signed(energy), f"{score:.3g}", f"{share:.1%}"] for picture, energy, score, share in cells]
    columns = "image", "energy E", "score exp(−E)", "probability"
    outputs.show("states", figures.table("All eight images", "Probability is score divided by Z.", columns, rows))
    note = "The lower an image's energy, the taller its bar."
    outputs.show("probabilities", figures.bars("Probabilities", note, ("image", "p(x)"), pictures, {"": p}))
    outputs.report(z=scores.sum(), plain=p[0], striped=p[2], ratio=p[0] / p[2])
    yield 1


def _denoising(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    digit = as_grids(built_in("mnist").test[[values["image"]]], 0)[0, 0]
    clean = thresholded(digit.repeat(_ZOOM, axis=0).repeat(_ZOOM, axis=1))
    noisy = with_noise(clean, values["noise"], seed)
    denoiser = Denoiser(noisy, Field(values["coupling"], values["fidelity"], values["bias"]), values["method"], seed)
    energies, sweeps = [], values["sweeps"]
    for sweep in range(sweeps + 1):
        if sweep:
            denoiser.sweep()
        energies.append(float(denoiser.energy))
        if sweep in _FRAMES or sweep == sweeps:
            pixels, captions = np.stack([noisy, denoiser.images]), ("noisy y", "cleaned x")
            outputs.show("images", figures.images("The image", "", pixels, 2, captions=captions), sweep)
        yield sweep / sweeps
    outputs.show("original", figures.images("Before the noise", "", clean[None].astype(np.float32), 2))
    changes, times = np.diff(energies), np.arange(sweeps + 1)
    note = "A sweep visits every pixel once."
    outputs.show(
        "energy", figures.curves("Energy", note, ("sweep", "E(x, y)"), figures.line("", times, energies), span=100)
    )
    late = figures.line("", times[5:], energies[5:])
    outputs.show(
        "close-up", figures.curves("Energy, close up", "From sweep 5 on.", ("sweep", "E(x, y)"), late, span=50)
    )
    outputs.report(before=(noisy != clean).mean(), after=(denoiser.images != clean).mean(), rises=(changes > 0).sum())


EXPERIMENTS = {
    "three-pixels": Experiment(
        _three_pixels,
        {"coupling": number("Coupling β", 1, -5, 5), "offset": number("Added to every energy", 0, -20, 20)},
        ("arrows", "links", "states", "probabilities"),
        {
            "z": Number("Sum of the scores, Z", ".4g"),
            "plain": Number("Probability of □□□", ".1%"),
            "striped": Number("Probability of □■□", ".1%"),
            "ratio": Number("□□□ against □■□", ".3g"),
        },
        seeded=False,
        explore={"tool": "denoise"},
    ),
    "denoising": Experiment(
        _denoising,
        {
            "image": whole("Digit", 0, 0, 9999),
            "noise": number("Share of pixels flipped", 0.15, 0, 0.5),
            "coupling": number("Coupling β", 1, -5, 5),
            "fidelity": number("Fidelity η", 1.5, 0, 10),
            "bias": number("Bias h", 0, -5, 5),
            "method": choice("Method", *METHODS),
            "sweeps": whole("Sweeps", 8, 6, 100),
        },
        ("images", "original", "energy", "close-up"),
        {
            "before": Number("Wrong pixels before", ".1%"),
            "after": Number("Wrong pixels after", ".1%"),
            "rises": Number("Sweeps that raised the energy", ".0f"),
        },
        clock="sweep",
        explore={"tool": "denoise"},
    ),
}
