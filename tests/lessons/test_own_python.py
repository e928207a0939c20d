import itertools
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from direct import Direct

import lrbm
from lrbm import authoring
from lrbm.engine.jobs import complete
from lrbm.lessons.checks.checking import checking
from lrbm.lessons.course import load_course
from lrbm.lessons.experiments import models

SAMPLE = Path(__file__).parents[1] / "samples" / "course-v1"
EXPERIMENT = """from lrbm.authoring import *
def run(settings, seed, results):
    results.show("both", table("Both", ["n"], [[settings["n"]]]))
    results.report(twice=2 * settings["n"])
EXPERIMENT = Experiment(run, settings={"n": whole("n", 1, 0, 9)}, views=["both"], numbers={"twice": Number("2n", "g")})
"""
FIGURE = """from lrbm.authoring import *
class Count(Mechanism):
    title, hint, settings, controls = "Count", "Press.", {"by": slider("By", 1, 0, 2, 1)}, ["by"]
    def start(self):
        self.count = 0
    def add(self):
        self.count += self.values["by"]
    def draw(self, scene):
        scene.formula(r"\\term{count}{n}")
        scene.number("Count", str(self.count), term="count")
        scene.button("Add", self.add)
FIGURE = Count
"""
LESSON = """# One
## Step
```experiment
name: Mine_1.py
controls: {n: [1, 0]}
numbers: [twice]
```
```figure
name: count.py
```
"""


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "mine").mkdir()
    for name, text in (("one.md", LESSON), ("Mine_1.py", EXPERIMENT), ("count.py", FIGURE)):
        (folder / name).write_text(text)
    return folder


def failures(folder):
    course = load_course(folder)
    return list(map(str, course.broken)) or complete(checking(course.lessons["one"], [0]))


def test_the_sample_uses_all_that_is_public_and_passes():
    sources = "".join(path.read_text("utf-8") for path in SAMPLE.glob("*.py"))
    assert [name for name in authoring.__all__ if name not in sources] == []
    assert [each["failures"] for each in lrbm.check_lessons(SAMPLE, seeds=2)] == [[], [], []]


def test_a_model_s_probabilities_and_free_energy_agree_with_enumeration():
    given = {"data": "bars-and-stripes-3", "model": "rbm", "hidden": 3, "pad": 0, "updates": 50, "learning_rate": 0.5}
    values = models.resolve(given) | {"pretrained": False}
    model, layer = complete(authoring.trained(values, 0)), complete(models.trained(values, 0)).layers[0]
    v, h = (np.array(list(itertools.product((0, 1), repeat=count))) for count in (9, 3))
    weights = np.stack([layer.windows.picture(layer.weights, unit).ravel() for unit in range(3)], axis=1)
    joint = np.exp(v @ weights @ h.T + (v @ layer.visible.bias.ravel())[:, None] + h @ layer.hidden.bias.ravel())
    assert model.free_energy(v.reshape(-1, 3, 3)) == pytest.approx(-np.log(joint.sum(axis=1)), abs=1e-4)
    assert model.hidden(v.reshape(-1, 3, 3)) == pytest.approx(joint @ h / joint.sum(axis=1)[:, None], abs=1e-4)
    assert model.visible(h).reshape(8, 9) == pytest.approx(joint.T @ v / joint.sum(axis=0)[:, None], abs=1e-4)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("Mine_1.py", "results):", "results)", "one.md:4: Mine_1.py:2: SyntaxError: expected ':'"),
        ("Mine_1.py", "import *", "import *; import absent", "one.md:4: Mine_1.py:1: ModuleNotFoundError"),
        ("Mine_1.py", "import *", "import *; raise SystemExit", "one.md:4: Mine_1.py:1: SystemExit"),
        ("Mine_1.py", "EXPERIMENT", "experiment", "Mine_1.py: It needs a line `EXPERIMENT ="),
        ("Mine_1.py", '{"n": whole', '{"N": whole', "Mine_1.py:5: A lesson could not name the setting 'N'"),
        ("Mine_1.py", 'whole("n", 1, 0, 9)', "1", "Mine_1.py:5: Declare the setting n with"),
        ("Mine_1.py", 'whole("n", 1, 0, 9)', 'choice("n", 1, 0)', "Mine_1.py:5: A choice is a word in quotes"),
        ("Mine_1.py", '"g"', '"%.2f"', "Mine_1.py:5: ValueError"),
        ("Mine_1.py", "2 * s", "two * s", "one.md:4: With seed 0 the experiment stopped: Mine_1.py:4: NameError"),
        ("Mine_1.py", "2 * s", "2 / s", "one.md:5: With n at 0 the experiment stopped: Mine_1.py:4: ZeroDivisionError"),
        ("Mine_1.py", "2 * s", "float('nan') * s", "Mine_1.py:4: twice must be one finite number"),
        ("Mine_1.py", "(twice=", "(twise=", "Mine_1.py:4: There is no number 'twise' here; did you mean twice?"),
        ("Mine_1.py", "results.report", "dict", "one.md:6: The experiment never reports twice."),
        ("Mine_1.py", "results.show", "slice", "one.md:4: The experiment never shows the view both."),
        ("Mine_1.py", "results.show", "settings['n'] and results.show", "one.md:5: With n at 0 the experiment never"),
        ("Mine_1.py", 'table("Both", ["n"], [[settings["n"]]])', "[1]", "Mine_1.py:3: show takes what curves"),
        ("Mine_1.py", "2 * s", "__import__('random').random() + s", "Two runs with the same seed gave different"),
        ("count.py", "FIGURE = Count", "FIGURE = 1", "one.md:9: count.py: It needs a line `FIGURE ="),
        ("count.py", '["by"]\n    def start', '["bye"]\n    def start', "no setting 'bye' here; did you mean by?"),
        ("count.py", "count = 0", "count = zero", "one.md:9: The figure fails to start: count.py:5: NameError"),
        ("count.py", "self.count = 0", "pass", "The figure fails to draw: count.py:10: AttributeError"),
        ("count.py", "count +=", "cuont +=", "The figure fails when “Add” is used: count.py:7: AttributeError"),
        ("count.py", "str(self.count)", "str(1 // self.values['by'])", "fails with by at 0: count.py:10: ZeroDiv"),
        ("count.py", 'term="count"', 'term="counts"', r"\term{count} lights up nothing. There is no term 'count'"),
        ("count.py", "{n}", r"{\nn}", r"In the figure's formula, there is no command \nn."),
        ("one.md", "count.py", "../count.py", "one.md:9: ../count.py is outside the lesson's folder"),
        ("one.md", "count.py", "link.py", "one.md:9: link.py leads out of the lesson's folder"),
        ("count.py", "import *", "import *; import link", "link.py leads out of the lesson's folder"),
        ("one.md", "Mine_1.py", "Mine_1", "give its whole file name: Mine_1.py"),
    ],
)
def test_a_fault_is_named_once_by_file_and_line(folder, file, old, new, message):
    (folder.parent / "count.py").write_text("raise AssertionError('a file outside the folder was run')")
    (folder / "link.py").symlink_to(folder.parent / "count.py")
    text = (folder / file).read_text()
    assert old in text
    (folder / file).write_text(text.replace(old, new))
    (failure,) = failures(folder)
    assert message in failure


def test_only_a_file_that_a_lesson_names_is_run_and_it_leaves_nothing_behind(folder):
    (folder / "marks.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    before = set(folder.iterdir())
    assert failures(folder) == []
    assert set(folder.iterdir()) == before


def test_a_changed_file_is_run_again_and_no_hand_in_chooses_what_runs(folder, tmp_path):
    (folder / "factor.py").write_text("TIMES = 2")
    (folder / "Mine_1.py").write_text("import factor\n" + EXPERIMENT.replace("2 * s", "factor.TIMES * s"))
    tab = Direct(lessons=folder, query={"page": "learn"})

    def twice():
        tab.send("page", "open", lesson="one")
        tab.send("page", "run", controls={}, seed=0)
        return tab.finish_work()["page"]["run"]["numbers"][0]["values"][0][1]

    assert twice() == "2"
    tab.send("page", "hand_in", student="Student 017")
    (hand_ins := tmp_path / "hand-ins").mkdir()
    honest = next(iter(tab.downloads.values())).decode()
    (hand_ins / "a.json").write_text(honest)
    (hand_ins / "b.json").write_text(honest.replace("Mine_1.py", "theirs.py").replace("017", "018"))
    (hand_ins / "theirs.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    shutil.copy(hand_ins / "theirs.py", folder)
    students = lrbm.replay_hand_ins(hand_ins, tmp_path / "marks", lessons=folder)["students"]
    assert [each["replay"] for each in students] == ["same", "lesson changed"], json.dumps(students)
    assert not (tmp_path / "ran").exists()
    shutil.copy(hand_ins / "a.json", folder)
    (folder / "theirs.md").write_text(LESSON.replace("Mine_1", "theirs"))
    skipped = lrbm.replay_hand_ins(folder, tmp_path / "marks", lessons=folder)["skipped"]
    assert "theirs.py is not run, since it lies among the hand-ins" in " ".join(skipped)
    assert not (tmp_path / "ran").exists()
    (folder / "theirs.md").unlink()
    (folder / "factor.py").write_text("TIMES = 20")
    assert twice() == "20"
