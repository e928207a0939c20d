from base64 import b64decode

import numpy as np
import pytest
from direct import Direct
from own_files import IMAGES, LABELS, picture, read, table, zipped
from PIL import Image
from playwright.sync_api import expect

from lrbm.engine.io.data.photographs import HELD_OUT, TRAINED_ON, photograph
from lrbm.engine.io.runs import load_run
from lrbm.engine.training.presets import PRESETS

TITLE = "Use your own images"


def preview(tab, name, condition="true"):
    value = tab.until("own_data", f"shown.progress == null && shown.summary && shown.{name} && {condition}")[name]
    shape = value["height"], value["width"], *[3] * ("colour" in value)
    return np.frombuffer(b64decode(value["bytes"]), np.uint8).reshape(-1, *shape)


def test_a_folder_of_scans_is_previewed_and_trained_on(tab, tmp_path):
    for number, side in enumerate((600, 40, 40)):
        path = tmp_path / "scans" / ("<b>ink" if number else "a") / f"{number}.PNG"
        path.parent.mkdir(parents=True, exist_ok=True)
        paper = np.full((side, side), 255, np.uint8)
        paper[: side // 2, : side // 2] = 100
        path.write_bytes(picture(paper))
    dialog = tab.open(preset="classroom", start="new", updates=5).tool(TITLE)
    expect(dialog.get_by_role("button", name="Train on these images")).to_be_disabled()
    with tab.page.expect_file_chooser() as chooser:
        tab.click("Choose a folder", dialog)
    chooser.value.set_files(tmp_path / "scans")
    assert preview(tab, "grey").shape == (3, 32, 32)
    expect(dialog.locator(".summary")).to_contain_text("2 classes: <b>ink (2), a (1)")
    expect(dialog.get_by_label("Invert")).to_be_checked()
    tab.set("Binarisation", "sample", dialog)
    assert (preview(tab, "seen")[:, :16, :16] == 255).mean() == pytest.approx(155 / 255, abs=0.07)  # 4 standard errors

    tab.set("Resize to", "2x4", dialog)
    assert preview(tab, "grey", "shown.grey.width == 4")[0].tolist() == [[155, 155, 0, 0], [0] * 4]
    tab.set("Invert", False, dialog)
    tab.set("Binarisation", "threshold", dialog)
    assert preview(tab, "seen")[0].tolist() == [[0, 0, 255, 255], [255] * 4]
    tab.set("Resize to", "huge", dialog)
    assert "Resize must be height x width" in tab.error()
    expect(dialog.get_by_label("Resize to")).to_have_value("2x4")

    tab.set("Invert", True, dialog)
    tab.click("Train on these images", dialog)
    expect(dialog).to_be_hidden()
    tab.until("page", "shown.source.own && shown.progress.finished")
    run = load_run(tab.download(lambda: tab.click("Save")))
    assert (run.data.name, run.settings.binarize, run.update) == ("scans", "threshold", 5)
    assert run.data.train[0].tolist() == [[155, 155, 0, 0], [0] * 4]

    tab.page.get_by_role("link", name="Sweep").click()
    tab.until("page", "shown.draft")
    tab.set("Data", "uploaded")
    assert tab.shown("page")["draft"]["data"] == "uploaded"


def test_a_refusal_names_the_cause_and_keeps_the_run(tab, tmp_path):
    dialog = tab.open(preset="classroom", start="new", updates=5).tool(TITLE)
    before = tab.until("page", "shown.progress.finished")
    (tmp_path / "cut.zip").write_bytes(zipped({"a.png": picture(IMAGES[0])})[:-30])
    tab.upload(lambda: tab.click("Choose files", dialog), tmp_path / "cut.zip")
    expect(dialog.get_by_role("alert")).to_contain_text("Cannot read cut.zip: it is damaged")
    expect(dialog.get_by_role("button", name="Train on these images")).to_be_disabled()

    # A table that needs all three of the rarer options, and is dropped on the dialog.
    text = table(np.c_[IMAGES[:, :3].reshape(12, 12).astype(int) * 2, LABELS], ";")
    drop = "text => { const data = new DataTransfer(); data.items.add(new File([text], 'rows.csv')); return data }"
    dialog.locator(".drop").dispatch_event("drop", {"dataTransfer": tab.page.evaluate_handle(drop, text)})
    expect(dialog.get_by_role("alert")).to_contain_text("not a square: give the shape")
    tab.set("Shape of a row", "3x4", dialog)
    expect(dialog.get_by_role("alert")).to_contain_text("give the max value")
    tab.set("Max value", "510", dialog)
    assert np.array_equal(preview(tab, "grey"), IMAGES[:, :3])
    tab.set("Label column", "first", dialog)
    assert np.array_equal(preview(tab, "grey", "!shown.labels[0]")[:, 0, :3], IMAGES[:, 0, 1:])
    assert [tab.shown("page")[name] for name in ("source", "progress")] == [before["source"], before["progress"]]


def test_many_small_pictures_do_not_each_wait_for_the_page_s_other_work(monkeypatch):
    tab = Direct(query={"preset": "classroom"})
    tab.send("page", "tool", name="own_data")
    tab.upload("own_data", "upload", "a.zip", zipped({f"{number}.png": picture(IMAGES[0]) for number in range(50)}))
    monkeypatch.setattr("time.monotonic", lambda: 0.0)
    assert (tool := tab.explore.parts["own_data"]).work()
    assert tool.show()["summary"]


def test_reading_can_be_cancelled(tab, tmp_path):
    (tmp_path / "many.zip").write_bytes(zipped({"a.csv": b"0,0,0,0\n" * 4_000_000}))
    dialog = tab.open().tool(TITLE)
    tab.upload(lambda: tab.click("Choose files", dialog), tmp_path / "many.zip")
    tab.click("Cancel", dialog)
    assert [tab.shown("own_data")[name] for name in ("progress", "uploaded", "problem")] == [None, False, None]


def test_for_a_binary_model_a_large_photograph_is_made_trainable_and_is_no_negative(tab, tmp_path):
    ramp = np.linspace(30, 200, 400).astype(np.uint8)
    (tmp_path / "photo.png").write_bytes(picture(np.tile(ramp, (400, 1))))
    dialog = tab.open(preset="lsrbm").tool(TITLE)
    tab.upload(lambda: tab.click("Choose files", dialog), tmp_path / "photo.png")
    tab.until("own_data", "shown.summary")
    tab.set("Model", "current", dialog)
    assert preview(tab, "grey", "!shown.grey.colour").shape == (1, 32, 32)
    expect(dialog.locator(".summary")).to_contain_text("At 400×400 they were too large for the current model")
    red = "(canvas, x) => canvas.getContext('2d').getImageData(x, 0, 1, 1).data[0]"
    left, right = (dialog.locator("canvas").first.evaluate(red, x) for x in (0, 31))
    assert left < 80 < 180 < right

    tab.set("Resize to", "400x400", dialog)
    expect(dialog.get_by_role("alert")).to_contain_text("under “Resize to”")
    expect(dialog.get_by_role("button", name="Train on these images")).to_be_disabled()
    tab.set("Resize to", "8x6", dialog)
    tab.set("Transpose", True, dialog)
    turned = preview(tab, "grey", "shown.options.transpose && shown.grey.width == 6")[0]
    assert np.ptp(turned, axis=1).max() == 0 < np.ptp(turned)
    expect(dialog.get_by_role("button", name="Train on these images")).to_be_enabled()


def test_the_binarisation_is_the_runs_until_it_is_chosen_here(tab, tmp_path):
    (tmp_path / "a.png").write_bytes(picture(IMAGES[0]))
    dialog = tab.open(preset="classroom", start="new", updates=5, binarize="none").tool(TITLE)
    tab.upload(lambda: tab.click("Choose files", dialog), tmp_path / "a.png")
    assert np.array_equal(preview(tab, "seen"), IMAGES[:1])
    tab.set("Binarisation", "threshold", dialog)
    assert set(preview(tab, "seen").flat) == {0, 255}
    tab.page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()
    expect(tab.tool(TITLE).get_by_label("Binarisation")).to_have_value("none")


@pytest.mark.on_site_too
def test_photographs_of_mixed_sizes_get_a_gaussian_model_and_the_preview_is_true(tab, tmp_path):
    files = {
        "cat.png": picture(photograph("chelsea")[80:170, 120:240]),
        "cup.png": picture(photograph("coffee")[::6, ::7]),
    }
    for name, contents in files.items():
        (tmp_path / name).write_bytes(contents)
    dialog = tab.open(preset="bars-and-stripes").tool(TITLE)
    tab.upload(lambda: tab.click("Choose files", dialog), *(tmp_path / name for name in files))
    tab.until("own_data", "shown.summary")
    expect(dialog.get_by_label("Model", exact=True)).to_have_value("photos")
    expect(dialog.get_by_label("Binarisation")).to_be_disabled()
    tab.set("Patches", 10, dialog)
    given, seen = (preview(tab, name, f"shown.{name}.width == 10") for name in ("grey", "seen"))
    expect(dialog.locator(".summary")).to_contain_text("patches of 10×10 pixels in colour, whitened")

    tab.click("Train on these images", dialog)
    tab.until("page", "shown.source.own && shown.progress.update > 0")
    tab.click("Pause")
    run = load_run(tab.download(lambda: tab.click("Save")))
    native = read(files, patches=10, colour=True, whiten=True)
    assert (run.settings.visible, run.data.pixels.digest) == ("gaussian", native._dataset.pixels.digest)
    assert run.data.whitening.gains == pytest.approx(native._dataset.whitening.gains, rel=1e-4)  # a browser's rounding
    assert np.array_equal(given[0], run.data.pixels.train[0])
    assert seen[0] == pytest.approx((128 + run.data.train[0] * 127 / 3).clip(0, 255), abs=1)
    tab.reload().until("page", "shown.source.own && shown.source.preset == 'photos'")
    assert load_run(tab.download(lambda: tab.click("Save"))).data.digest == run.data.digest


def chosen_for(contents, preset="bars-and-stripes", name="a.png"):
    tab = Direct(query={"preset": preset})
    tab.send("page", "tool", name="own_data")
    tab.upload("own_data", "upload", name, contents)
    return finished(tab)


def finished(tab):
    while tab.explore.parts["own_data"].work():
        pass
    return tab, tab.frame()["own_data"]


@pytest.mark.parametrize("name", [*HELD_OUT, *TRAINED_ON])
def test_each_shipped_photograph_is_known_as_one_and_is_in_colour_only_if_it_has_any(name):
    _, shown = chosen_for(picture(levels := photograph(name)[::4, ::3]))
    expected = PRESETS["photos"].reading | {"colour": levels.ndim == 3, "model": "photos", "invert": False}
    assert {name: str(shown["options"][name]) for name in expected} == {name: str(v) for name, v in expected.items()}


def test_small_photographs_stay_whole_and_whitening_needs_gaussian_pixels():
    small = {
        f"{number}.png": picture(Image.fromarray(photograph("coffee")[number:]).resize((24, 24)))
        for number in range(10)
    }
    tab, shown = chosen_for(zipped(small), name="a.zip")
    assert "10 images of 24×24 pixels in colour, whitened" in shown["summary"][0]
    assert not shown["is_binary"]
    tab.send("own_data", "model", name="current")
    assert "10 images of 24×24 pixels;" in finished(tab)[1]["summary"][0]
    tab.send("own_data", "set", name="whiten", value=True)
    assert not tab.send("own_data", "train")
    assert "need Gaussian pixels" in tab.notices[-1]


def test_a_bold_drawing_is_no_photograph_even_after_one():
    _, shown = chosen_for(picture(np.tile(np.repeat(np.uint8([0, 255]), 40), (80, 1))), preset="photos")
    assert [shown["options"][name] for name in ("model", "patches", "whiten")] == ["lsrbm", "", False]
