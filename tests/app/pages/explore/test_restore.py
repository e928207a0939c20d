import io
from base64 import b64decode

import numpy as np
import pytest
from direct import Direct
from own_files import picture, with_orientation
from PIL import Image
from playwright.sync_api import expect

import lrbm
from lrbm.engine.io.data.photographs import photograph
from lrbm.engine.measures.restoring import psnr, with_noise

TITLE = "Restore a photograph"
EYE = photograph("chelsea")[80:150, 120:220]


def levels(value):
    return np.frombuffer(b64decode(value["bytes"]), np.uint8).reshape(value["height"], value["width"], 3)


@pytest.mark.on_site_too
def test_a_photograph_with_noise_and_a_scribble_is_mended_as_in_python(tab, tmp_path):
    (tmp_path / "<b>eye.png").write_bytes(picture(EYE))
    dialog = tab.open(preset="bars-and-stripes").tool(TITLE)
    tab.until("restore", "shown.noisy?.width == 451")
    tab.upload(lambda: tab.click("Choose a photograph of your own", dialog), tmp_path / "<b>eye.png")
    tab.until("restore", "shown.noisy.width == 100")
    expect(dialog.get_by_label("Photograph", exact=True)).to_contain_text("<b>eye.png")
    tab.set("Noise", 30, dialog)
    box = dialog.locator(".scribbles").bounding_box()
    tab.page.mouse.move(box["x"] + 0.2 * box["width"], box["y"] + 0.5 * box["height"])
    tab.page.mouse.down()
    tab.page.mouse.move(box["x"] + 0.8 * box["width"], box["y"] + 0.5 * box["height"], steps=3)
    tab.page.mouse.up()
    tab.until("restore", "shown.scribbles.some((edge) => edge % 100 > 78)")
    opacity = "canvas => [...canvas.getContext('2d').getImageData(0, 0, 100, 70).data].filter((_, at) => at % 4 == 3)"
    holes = np.reshape(dialog.locator(".scribbles").evaluate(opacity), (70, 100)) > 0
    assert holes[34:36, 22:78].any(axis=0).all() and holes.sum() < 200

    tab.click("Restore", dialog)
    shown = tab.until("restore", "shown.progress == null && shown.scores.blur && shown.scores.model")
    restored = np.asarray(Image.open(tab.download(lambda: tab.click("Download", dialog))))
    native = lrbm.load("photos-restore").restore(
        with_noise(EYE / np.float32(255), 30 / 255, 0), noise=30 / 255, known=~holes
    )
    assert np.abs(restored - 255 * native).max() < 1
    assert np.abs(levels(tab.shown("restore")["restored"]) - 255 * native).max() < 1
    scores = {name: score["psnr"] for name, score in shown["scores"].items()}
    assert scores["model"] == pytest.approx(psnr(native, EYE / 255), abs=0.02)
    assert scores["model"] > scores["blur"] > scores["median"] > scores["damaged"]
    expect(dialog.locator(".scores .best")).to_have_text(f"The model{scores['model']:.2f} dB")

    tab.click("Wipe", dialog)
    expect(dialog.get_by_text("Press Restore.")).to_be_visible()
    expect(dialog.get_by_role("button", name="Download")).to_be_disabled()


def opened(preset="bars-and-stripes"):
    tab = Direct(query={"preset": preset})
    tab.send("page", "tool", name="restore")
    return tab


def finished(tab):
    while tab.explore.parts["restore"].work():
        pass
    return tab.frame()["restore"]


def test_a_phone_s_photograph_is_turned_upright_and_shrunk():
    tab, ramp = opened(), np.tile(np.linspace(0, 255, 2400).astype(np.uint8), (1200, 1))
    tab.upload("restore", "upload", "a.jpg", picture(ramp, "JPEG", exif=with_orientation(6)))
    shown = finished(tab)
    assert shown["is_shrunk"]
    assert levels(shown["beside"]).shape == (400, 200, 3)
    assert levels(shown["beside"])[:, 0, 0] == pytest.approx(np.linspace(0, 255, 400), abs=3)


@pytest.mark.parametrize(
    ("contents", "cause"), [(b"no picture", "damaged, or not a picture"), (picture(EYE[:5]), "too small or too narrow")]
)
def test_a_file_that_will_not_do_is_named_and_the_photograph_stays(contents, cause):
    (tab := opened()).upload("restore", "upload", "a.png", contents)
    shown = tab.finish_work()["restore"]
    assert "a.png" in tab.notices[-1] and cause in tab.notices[-1]
    assert (shown["chosen"]["photograph"], shown["reading"]) == ("chelsea", None)


def test_it_needs_damage_and_a_gaussian_model_and_without_noise_changes_only_the_scribbles():
    (tab := opened()).upload("restore", "upload", "a.png", picture(EYE))
    finished(tab)
    tab.send("restore", "noise", noise=0)
    for action, arguments, cause in (
        ("restore", {}, "Nothing is damaged"),
        ("model", {"name": "run"}, "Gaussian pixels"),
    ):
        assert not tab.send("restore", action, **arguments)
        assert cause in tab.notices[-1]
    tab.send("restore", "stroke", points=[[0.5, 0], [0.5, 1]], erase=False)
    tab.send("restore", "restore")
    assert list(finished(tab)["scores"]) == ["damaged", "fill", "model"]
    tab.send("restore", "download")
    changed = np.asarray(Image.open(io.BytesIO(tab.downloads["restored.png"]))) != EYE
    assert np.flatnonzero(changed.any(axis=(0, 2))).tolist() == [49, 50]


def test_repair_on_whitened_images_keeps_every_pixel_that_was_not_drawn_on(monkeypatch):
    monkeypatch.setattr("lrbm.app.views.image._REPAIR_SECONDS", 1e-9)
    tab = Direct(query={"preset": "photos"})
    before = (sketch := tab.explore.selection.sketch).image
    tab.send("image", "stroke", points=[[0, 0.44], [1, 0.44]], erase=False)
    drawn = sketch.image
    tab.send("image", "repair")
    while tab.explore.parts["image"].work():
        pass
    assert np.array_equal(sketch.image[~sketch.touched], before[~sketch.touched])
    assert psnr(sketch.image, before) > psnr(drawn, before) + 3  # half the squared error
