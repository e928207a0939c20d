"""A lesson's pictures and data."""

import io
import json
import shutil
from base64 import b64decode
from pathlib import Path

import numpy as np
import pytest
from direct import Direct
from PIL import Image

from lrbm.app.site.own_lessons import own_lessons
from lrbm.engine.errors import LabError
from lrbm.engine.jobs import complete
from lrbm.lessons import pictures
from lrbm.lessons.authored import own_data
from lrbm.lessons.authored.packing import PackedFiles, packed
from lrbm.lessons.course import load_course
from lrbm.lessons.experiment_run import ExperimentRun
from lrbm.lessons.experiments.models import data_of

SAMPLE = Path(__file__).parents[1] / "samples" / "course-v1"
PNG = (SAMPLE / "pictures" / "corners.png").read_bytes()
IMAGES = (np.random.default_rng(0).random((30, 6, 6)) < 0.3).astype(np.uint8) * 255


@pytest.fixture
def folder(tmp_path):
    """A lessons folder, with a picture and some images beside it that it must not reach."""
    (tmp_path / "outside.png").write_bytes(PNG)
    np.save(tmp_path / "outside.npy", IMAGES)
    (tmp_path / "mine" / "My pictures").mkdir(parents=True)
    (tmp_path / "mine" / "My pictures" / "Café.png").write_bytes(PNG)
    np.save(tmp_path / "mine" / "My_Set.npy", IMAGES)
    return tmp_path / "mine"


def loaded(folder, step):
    (folder / "one.md").write_text(f"# One\n## Step\n{step}\n", "utf-8")
    return load_course(folder)


def training(data, more=""):
    return f"```experiment\nname: fantasies\nsettings: {{data: {data}, model: rbm, hidden: 4, updates: 5}}\n{more}\n```"


@pytest.mark.parametrize(
    "address",
    [
        "<My pictures/Café.png>",
        "My%20pictures/Caf%C3%A9.png",
        r"<.\\My pictures\Café.png>",
        "<My pictures/Cafe\u0301.png>",
    ],
)
def test_a_picture_is_found_as_people_name_it(folder, address):
    course = loaded(folder, f"![Four\ncorners]({address})")
    ((_, (tag, key, words)),) = course.lessons["one"].steps[0].text
    assert (tag, words, course.picture(key).contents()) == ("picture", "Four corners", PNG)
    assert b64decode(course.picture_addresses(course.lessons)[key].removeprefix("data:image/png;base64,")) == PNG


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("![a](../outside.png)", "outside the lesson's folder"),
        ("![a](FOLDER/../outside.png)", "outside the lesson's folder"),
        (r"![a](C:\Pictures\a.png)", "outside the lesson's folder"),
        ("![a](a%00.png)", "outside the lesson's folder"),
        ("![a](link.png)", "leads out of the lesson's folder"),
        ("![a](up/outside.png)", "leads out of the lesson's folder"),
        ("![a](https://example.org/a.png)", "must be a file in the lesson's folder"),
        ("![a](café.png)", "did you mean My pictures/Café.png?"),
        ("![a](My_Set.npy)", "not a PNG, JPEG, GIF, WebP or SVG"),
        ("![a](<My pictures>)", "is not a file"),
        ("![a](large.png)", "the limit is 2,048 kB"),
        ("![](<My pictures/Café.png>)", "say what it shows"),
        (training("../outside.npy"), "outside the lesson's folder"),
        (training("linked"), "linked/a.png leads out"),
        (training("."), "a folder of their own"),
        (training("my_sett.npy"), "did you mean My_Set.npy?"),
        (training("{shape: 6x6}"), "Name one file or folder"),
        (training("{file: My_Set.npy, invert: maybe}"), "invert must be on or off"),
        (training("one.md"), "one.md"),
    ],
)
def test_what_is_missing_outside_or_unfit_is_refused_at_its_line(folder, step, message):
    (folder / "link.png").symlink_to(folder.parent / "outside.png")
    (folder / "up").symlink_to(folder.parent)
    (folder / "linked").mkdir()
    (folder / "linked" / "a.png").symlink_to(folder.parent / "outside.png")
    (folder / "large.png").write_bytes(PNG + bytes(pictures.MOST_BYTES))
    (broken,) = loaded(folder, step.replace("FOLDER", str(folder))).broken
    assert message in broken.message
    assert broken.line == (5 if "data" in step else 3)


def test_too_much_data_is_refused(folder, monkeypatch):
    monkeypatch.setattr(own_data, "MOST_BYTES", 2000)
    assert "resize them" in loaded(folder, training("{file: My_Set.npy, resize: 12}")).broken[0].message
    monkeypatch.setattr(own_data, "MOST_BYTES", 1000)
    assert "larger than a lesson's limit" in loaded(folder, training("My_Set.npy")).broken[0].message


def test_a_large_picture_arrives_in_small_frames_and_follows_its_file(folder):
    noise = np.random.default_rng(0).integers(0, 256, (300, 300, 3), np.uint8)
    Image.fromarray(noise).save(folder / "a.png")
    loaded(folder, "![Noise](a.png)")
    tab = Direct(lessons=folder, query={"page": "learn", "lesson": "one"})

    def fetched():
        key, texts = tab.shown["page"]["step"]["text"][0][1][1], []
        while not texts or not tab.shown["pictures"]["piece"]["last"]:
            tab.send("pictures", "send", key=key, number=len(texts), request="")
            texts.append(tab.shown["pictures"]["piece"]["text"])
        return np.asarray(Image.open(io.BytesIO(b64decode("".join(texts)))))

    assert np.array_equal(fetched(), noise)
    assert max(map(len, tab.frames)) < 60_000
    Image.fromarray(noise[:9]).save(folder / "a.png")
    tab.send("page", "open", lesson="one")
    assert np.array_equal(fetched(), noise[:9])
    tab.send("pictures", "send", key="../outside.png", number=0, request="")
    assert tab.shown["pictures"]["piece"]["text"] is None


def test_runs_and_explore_take_a_folder_of_pictures_and_follow_its_changes(folder):
    (folder / "set").mkdir()
    for at, image in enumerate(IMAGES[:12]):
        Image.fromarray(image).save(folder / "set" / f"{at}.png")
    loaded(folder, training("set", "views: [real]\ncontrols: {data: [set, My_Set.npy]}"))
    tab = Direct(lessons=folder, query={"page": "learn", "lesson": "one"})

    def real_images(**controls):
        assert tab.send("page", "run", controls=controls, seed=0), tab.notices
        return tab.finish_work()["page"]["still0"]["figure"]

    before = real_images()
    other = tab.shown["page"]["step"]["experiment"]["controls"][0]["stops"][1]
    assert real_images(data=other)["shape"][0] == 3 != before["shape"][0]
    assert not tab.send("page", "run", controls={"data": "../outside.npy"}, seed=0)
    for at, image in enumerate(IMAGES[:12]):
        Image.fromarray(255 - image).save(folder / "set" / f"{at}.png")
    tab.send("page", "open", lesson="one")
    assert real_images()["pixels"] != before["pixels"]
    tab.send("figure", "explore")
    data = tab.explore.controller.data
    assert (tab.page, data.name, data.shape) == ("explore", "set", (6, 6))
    assert data.train.mean() > 127


def test_a_site_holds_only_what_its_lessons_name_and_gives_the_same_course(tmp_path):
    shutil.copytree(SAMPLE, folder := tmp_path / "mine")
    (folder / "course.yaml").write_text("# SECRET\nlessons: [corners]\nhidden: [extra]\ntitle: Café")
    (folder / "12-draft.md").write_text("# SECRET\n## Step\n![a](pictures/secret.png)")
    for name in ("grades.csv", "marks.py", "pictures/secret.png", "13-corners.md~", "README.md"):
        (folder / name).write_bytes(PNG + b"SECRET")
    course = load_course(folder)
    first, later, _ = packed(course, folder)
    assert not [name for name, contents in (first | later).items() if b"SECRET" in contents]

    site, fetched = tmp_path / "site", []
    (site / "packed").mkdir(parents=True)
    for name, contents in first.items():
        (site / name).write_bytes(contents)

    def fetch(path):
        fetched.append(path.write_bytes(later[path.relative_to(site).as_posix()]))

    there = load_course(site, files_in=lambda place: PackedFiles(place, fetch))
    assert (there.obstacles, there.numbered, there.outline) == ((), course.numbered, course.outline)
    assert not fetched
    assert there.picture_addresses(there.lessons) == course.picture_addresses(course.offered("corners"))
    ours, theirs = (ExperimentRun(each.lessons["corners"].steps[0].setup, {}, 0) for each in (course, there))
    assert json.dumps(ours.values) == json.dumps(theirs.values)
    assert data_of(ours.values[""]).digest == data_of(theirs.values[""]).digest
    assert complete(theirs.running()).numbers["gap"] > 2


@pytest.mark.parametrize("module", ["scipy.special", "numpy.polynomial", "lrbm.engine", "multiprocessing"])
def test_a_site_is_refused_if_a_browser_lacks_what_its_python_imports(tmp_path, module):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "course.yaml").unlink()
    (tmp_path / "negatives.py").write_text(f"import math, numpy.random\ndef negative(images):\n    import {module}")
    with pytest.raises(LabError, match=f"negatives.py:3: A browser cannot import {module}:"):
        own_lessons(load_course(tmp_path), tmp_path)
