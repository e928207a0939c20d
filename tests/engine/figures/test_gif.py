import io

import numpy as np
import pytest
from PIL import Image, ImageSequence

from lrbm.engine.figures.gif import gif_bytes, gif_frame


# Noise takes about a code a pixel. So these end on either side of where codes grow, or fill the table several times.
@pytest.mark.parametrize("shape", [(1, 1), *((1, width) for width in (254, 255, 256, 257)), (150, 200)])
def test_pillow_reads_back_every_pixel_and_delay(shape):
    frames = [np.random.default_rng(0).integers(0, top, shape, np.uint8) for top in (256, 3, 1)]
    file = Image.open(io.BytesIO(gif_bytes(shape, list(map(gif_frame, frames, (0.1, 0.1, 1.5))))))
    read = [(np.asarray(frame.convert("L")), frame.info["duration"]) for frame in ImageSequence.Iterator(file)]
    assert np.array_equal([levels for levels, _ in read], frames)
    assert [duration for _, duration in read] == [100, 100, 1500]
    assert file.info["loop"] == 0


def test_a_frame_in_colour_is_exact_up_to_256_colours_and_close_beyond():
    few = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8).repeat(4, axis=0).repeat(4, axis=1)
    many = np.stack([*(2 * np.indices((64, 64))), np.full((64, 64), 90)], axis=-1).astype(np.uint8)
    file = Image.open(io.BytesIO(gif_bytes(few.shape, [gif_frame(few, 0.1), gif_frame(many, 0.1)])))
    exact, close = (np.asarray(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(file))
    assert np.array_equal(exact, few)
    assert np.abs(close - many).max() == 3  # boxes of 4×4 colours that lie 2 apart
