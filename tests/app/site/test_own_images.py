"""People's own files on a site, where the browser decodes pictures. One visit serves for all."""

import struct

import numpy as np
import pytest
from browser import Tab, expect
from own_files import IMAGES, LABELS, mat, picture, png_that_claims, read, with_orientation, zipped
from PIL import Image, PngImagePlugin, features
from static_site import TOLD_OF_CLEARING

import lrbm
from lrbm.engine.io.data.collection import dataset_of
from lrbm.engine.io.runs import load_run

RGBA = np.random.default_rng(0).integers(0, 160, (8, 8, 4), np.uint8)
COLOUR, GREY = Image.fromarray(RGBA[..., :3]), Image.fromarray(RGBA[..., 0])


@pytest.fixture(scope="module")
def visit(chromium, site_server):
    with chromium.new_context(viewport={"width": 1366, "height": 768}, service_workers="block") as context:
        context.add_init_script(TOLD_OF_CLEARING)
        requests = []
        context.on("request", lambda request: requests.append(request))  # the worker's too
        tab = Tab(context, site_server.url).open(preset="classroom", data="bars-and-stripes-8", start="new", updates=2)
        yield tab, requests
        assert not tab.faults


@pytest.fixture
def tab(visit, site_folder):
    """No test may cause a request for anything but one of the site's files, by its bare name."""
    tab, requests = visit
    requests.clear()
    yield tab
    tab.page.keyboard.press("Escape")
    own = {tab.url + path.relative_to(site_folder).as_posix() for path in site_folder.rglob("*")}
    sent = [(each.method, each.url) for each in requests if not each.url.startswith("blob:")]
    assert [(method, url) for method, url in sent if method != "GET" or url not in own] == []


def uploaded(tab, files):
    """The dialog, once it has read them."""
    dialog = tab.page.get_by_role("dialog", name="Use your own images")
    if not dialog.is_visible():
        tab.tool("Use your own images")
    tab.page.evaluate("async () => (await import('lab/wire.js')).send('own_data', 'cancel')")
    tab.until("own_data", "shown.uploaded === false")
    contents = [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    tab.upload(lambda: tab.click("Choose files", dialog), *contents)
    tab.until("own_data", "shown.progress == null && (shown.summary || shown.problem)")
    return dialog


def trained_on(tab, files):
    """The data of the run that the site saves, and the data that is read natively with the options that it chose."""
    dialog = uploaded(tab, files)
    assert tab.shown("own_data")["problem"] is None
    if tab.shown("own_data")["options"]["model"] != "current":  # they look like photographs
        dialog.get_by_label("Model", exact=True).select_option("current")
        tab.until("own_data", "shown.options.model == 'current' && shown.progress == null && shown.summary")
    tab.set("Invert", False, dialog)
    native = read(files, resize=tab.shown("own_data")["options"]["resize"])
    assert set(native.notes) <= set(tab.shown("own_data")["summary"])
    tab.click("Train on these images", dialog)
    tab.until("page", "shown.source.own && shown.progress.finished")
    return load_run(tab.download(lambda: tab.click("Save"))).data, dataset_of(native)


def difference(ours, native):
    assert (ours.classes, ours.train.shape) == (native.classes, native.train.shape)
    assert np.array_equal(ours.train_labels, native.train_labels)
    return max(np.abs(getattr(ours, part).astype(int) - getattr(native, part)).max() for part in ("train", "test"))


def with_gamma():
    (chunks := PngImagePlugin.PngInfo()).add(b"gAMA", struct.pack(">I", 100_000))
    return picture(COLOUR, pnginfo=chunks)


def test_lossless_pictures_give_the_very_images_that_the_server_reads(tab):
    cut_out = np.dstack([RGBA[..., :3], (RGBA[..., 3] > 80) * np.uint8(255)])
    files = {f"modes/{mode}.png": picture(COLOUR.convert(mode)) for mode in ("1", "L", "P", "RGB")}
    files |= {"modes/gamma.png": with_gamma(), "clear/cut.png": picture(cut_out)}
    files |= {"clear/LA.png": picture(RGBA[..., 2:]), "clear/key.png": picture(GREY, transparency=int(RGBA[0, 0, 0]))}
    files |= {f"forms/a.{form}": picture(COLOUR, form, lossless=True) for form in ("GIF", "BMP", "WEBP")}
    for form, turn in (("PNG", 2), ("PNG", 6), ("WEBP", 8)):
        files[f"turned/{turn}.{form}"] = picture(COLOUR, form, lossless=True, exif=with_orientation(turn))
    # More than are decoded ahead.
    files |= {f"many/{number}.png": picture(np.roll(RGBA[..., 0], number)) for number in range(70)}
    assert difference(*trained_on(tab, {"set.zip": zipped(files)})) == 0


def test_photographs_and_half_clear_colours_differ_by_rounding_only(tab):
    photo = COLOUR.resize((1400, 800), Image.Resampling.BICUBIC)  # halved first, and then still two bands of rows
    files = {f"{turn}.jpg": picture(photo, "JPEG", exif=with_orientation(turn)) for turn in (1, 6)}
    if "avif" in features.get_supported_modules():
        files["turned.avif"] = picture(GREY, "AVIF", exif=with_orientation(6))
    ours, native = trained_on(tab, files | {"half.png": picture(RGBA)})
    assert ours.shape == (32, 32)
    assert difference(ours, native) <= 1


def test_a_matlab_file_is_refused_with_the_cause(tab):
    dialog = uploaded(tab, {"a.mat": mat(x=IMAGES, y=LABELS)})
    expect(dialog.get_by_role("alert")).to_contain_text("a.mat needs SciPy, which a browser lacks")
    offered, refused = dialog.locator(".drop .hint").all_inner_texts()
    assert (".mat" in offered, ".mat need the installed lab" in refused) == (False, True)


def test_what_a_browser_cannot_decode_is_named_with_the_cause(tab):
    jpeg = picture(COLOUR.resize((200, 200)), "JPEG")
    for name, content, message in (
        ("a.tif", picture(GREY, "TIFF"), "a.tif: a browser cannot decode TIFF, so save it as PNG"),
        ("a.png", picture(IMAGES[0].astype(np.uint16) * 250), "a.png: a browser would drop half of its 16 bits"),
        ("a.png", picture(GREY)[:-30], "a.png: it is damaged or cut short"),
        ("a.jpg", jpeg[: len(jpeg) // 2], "a.jpg: it is damaged"),
        ("a.png", png_that_claims(9000), "a.png has more than the limit of 32 megapixels"),
    ):
        expect(uploaded(tab, {name: content, "b.png": picture(GREY)}).get_by_role("alert")).to_contain_text(message)
    dialog = uploaded(tab, {"a.png": b"", "b.png": picture(GREY), "c.heic": b""})
    expect(dialog.get_by_role("alert")).to_contain_text("not a picture. Nor can c.heic be read")


def test_denoising_and_the_animation_need_no_pillow(tab):
    tab.click("Export")
    assert Image.open(tab.download(lambda: tab.click("Fantasies, as an animation"))).n_frames > 30
    tab.click("Step", tab.tool("Denoise with a random field"))
    shown = tab.until("denoise", "shown.score.sweep === 1")
    assert shown["score"]["wrong"] < shown["status"]["noisy"]


def test_a_run_passes_from_python_to_the_site_and_back(tab, tmp_path):
    native = lrbm.train(np.asarray(IMAGES).repeat(2, 1).repeat(2, 2), preset="classroom", updates=3)
    native.save(tmp_path / "native.npz")
    tab.upload(lambda: tab.click("Open"), tmp_path / "native.npz")
    tab.until("page", "shown.progress.update === 3")
    back = lrbm.load(tab.download(lambda: tab.click("Save")))
    assert np.array_equal(back.matrices()["W"], native.matrices()["W"])
    assert (back.settings, back.data.train.tolist()) == (native.settings, native.data.train.tolist())
