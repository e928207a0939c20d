"""Restoring photographs that the model has never seen, beside the best Gaussian blur and non-local means.

    python benchmarks/photos.py [--preset NAME] [--noise 25] [--validation]

It needs scikit-image, the extra `benchmarks`. Both rivals get the settings that suit each photograph best, which takes
the clean one; the model is told only the noise. The same model before training shows how much was learned.
Choose settings with --validation, which takes other photographs.
"""

import argparse
import sys
import time
from collections.abc import Iterator

import numpy as np
from skimage import data as scikit_photographs
from skimage.restoration import denoise_nl_means

import lrbm
from lrbm.engine.io.data.dataset import in_unit_range
from lrbm.engine.io.data.photographs import HELD_OUT, photograph
from lrbm.engine.jobs import complete
from lrbm.engine.measures.restoring import best_blur, psnr, with_noise
from lrbm.engine.training.presets import RESTORING_PRESET

LEAST_GAIN = 1.5  # dB over the best blur, on average


def photographs(validation: bool) -> dict[str, np.ndarray]:
    if not validation:
        return {name: photograph(name) for name in HELD_OUT}
    return {
        "motorcycle": scikit_photographs.stereo_motorcycle()[0][100:420, 200:600],
        "tissue": scikit_photographs.immunohistochemistry()[:256, :256],
        "coins": scikit_photographs.coins(),
    }


def non_local_means(noisy: np.ndarray, noise: float) -> Iterator[np.ndarray]:
    """With each of some settings around those that scikit-image advises."""
    for side in (3, 5, 7):
        for strength in (0.4, 0.6, 0.8):
            colours = -1 if noisy.ndim == 3 else None
            yield denoise_nl_means(noisy, side, 7, strength * noise, sigma=noise, channel_axis=colours)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--preset", default=RESTORING_PRESET)
    parser.add_argument("--noise", type=float, default=25, help="its standard deviation, out of 255")
    parser.add_argument("--validation", action="store_true")
    options = parser.parse_args()
    run, noise, rows = lrbm.load(options.preset, backend="cpu"), options.noise / 255, []
    untrained = lrbm.start(preset=options.preset, backend="cpu")
    run.restore(np.zeros((16, 16)), noise=noise)  # compiles the kernels
    print("| PSNR in dB | Noisy | Untrained | Best blur | Non-local means | Model | CPU seconds |\n|---|" + "--:|" * 6)
    for name, levels in photographs(options.validation).items():
        noisy = with_noise(clean := in_unit_range(levels), noise, seed=0)
        began = time.process_time()
        restored = run.restore(noisy, noise=noise)
        seconds = time.process_time() - began
        blurred, _ = complete(best_blur(noisy, clean))
        rival = max(psnr(each, clean) for each in non_local_means(noisy, noise))
        plain = (psnr(each, clean) for each in (noisy, untrained.restore(noisy, noise=noise), blurred))
        rows.append([*plain, rival, psnr(restored, clean), seconds])
        print(f"| `{name}` |", *(f"{value:.2f} |" for value in rows[-1]), flush=True)
    _, _, blur, rival, model, _ = means = np.mean(rows, axis=0)
    print("| Mean |", *(f"{value:.2f} |" for value in means))
    print(f"\n{model - blur:+.2f} dB over the best blur (target {LEAST_GAIN}), {model - rival:+.2f} over NL-means")
    return int(model - blur < LEAST_GAIN)


if __name__ == "__main__":
    sys.exit(main())
