import csv
import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lrbm.app.report import as_html
from lrbm.engine.errors import LabError
from lrbm.engine.jobs import complete
from lrbm.lessons.course import BUILT_IN, load_course
from lrbm.lessons.experiment_run import ExperimentRun
from lrbm.lessons.homework.handin import MOST_BYTES, HandIn
from lrbm.lessons.marking.collecting import Collection, Submission
from lrbm.lessons.marking.grading import Choices, graded
from lrbm.lessons.marking.marked import marking, matching
from lrbm.lessons.marking.rubric import Rubric
from lrbm.lessons.marking.sheet import Sheets
from lrbm.lessons.marking.tables import results_csv

SAMPLES = Path(__file__).parents[2] / "samples"
LESSON, SAMPLE = SAMPLES / "lesson-v1.md", (SAMPLES / "hand-in-v1.json").read_bytes()
COURSE = load_course(LESSON)


def edited(edit):
    document = json.loads(SAMPLE)
    edit(document)
    return json.dumps(document).encode()


def grading_of(hand_in, course=COURSE):
    marked = complete(marking(complete(matching(Collection([Submission("file", hand_in)]), course)), course))
    return graded(marked, Choices(Rubric(), None, Sheets()), course)


def steps_of(grading):
    return list(grading.marked.students[0].steps.values())


def marked(edit=lambda step: None):
    contents = edited(lambda document: edit(document["steps"][0]))
    return next(
        step for step in steps_of(grading_of(HandIn.from_bytes(contents, "file"))) if step.name != "two-methods"
    )


def test_a_hand_in_of_version_1_opens_and_only_its_charts_are_written_back_in_another_form():
    hand_in = HandIn.from_bytes(SAMPLE, "sample")
    record = hand_in.record("lesson-v1", "a-noisy-digit")
    assert (hand_in.student, record.answer, record.solved.controls) == ("Student 1", "No", {"noise": 0.45})
    (images, curves), written = json.loads(SAMPLE)["steps"], json.loads(hand_in.to_bytes())
    assert written["steps"][0].items() >= images.items()
    for which in ("first", "latest"):
        (old,), (new,) = curves[which].pop("figures"), written["steps"][1][which].pop("figures")
        assert [[each[key] for key in ("name", "x", "y")] for each in new["series"]] == [
            [each[key] for key in ("label", "x", "y")] for each in old["lines"]
        ]
    assert written["steps"][1].items() >= curves.items()


def test_an_honest_hand_in_replays_the_same_and_is_marked_by_the_lesson():
    step = marked()
    assert (step.verdict, step.right, step.goal) == ("same", False, "reached")
    assert marked(lambda step: step.update(answer="Yes")).right is True
    assert marked(lambda step: step.update(answer="Maybe")).right is None
    assert marked(lambda step: step.update(saw_solution=True)).goal == "solution shown"


def test_an_answer_is_still_marked_after_a_full_stop_is_added(tmp_path):
    (tmp_path / LESSON.name).write_text(LESSON.read_text("utf-8").replace("- [ ] No", "- [ ] No."), "utf-8")
    grading = grading_of(HandIn.from_bytes(SAMPLE, "file"), course := load_course(tmp_path))
    assert (steps_of(grading)[0].right, steps_of(grading)[0].verdict) == (False, "same")
    assert "<b>1</b> × No." in as_html(grading, course, []).decode()


def test_a_hand_in_that_was_saved_twice_is_one_student_and_a_namesake_is_another(tmp_path, cli):
    files = {
        "a-earlier.json": edited(lambda document: document["steps"].pop()),
        "b.json": SAMPLE,
        "c-copy.json": SAMPLE,
        "namesake.json": edited(lambda document: document["steps"][0].update(answer="Yes")),
        "neighbour.json": edited(lambda document: document.update(student="Student 2")),
    }
    for name, contents in files.items():
        (tmp_path / name).write_bytes(contents)
    facts = cli.json("lesson", "replay", tmp_path, "--out", tmp_path, "--lessons", LESSON)
    assert [each["file"] for each in facts["students"]] == ["b.json", "namesake.json", "neighbour.json"]
    causes = "c-copy.json is left out: b.json", "a-earlier.json is left out: b.json", "b.json and namesake.json have"
    assert all(cause in note for cause, note in zip(causes, facts["skipped"], strict=True))
    assert [[flag["kind"] for flag in each["flags"]] for each in facts["students"]] == [["same name"]] * 2 + [[]]


def test_a_race_from_before_it_had_a_fourth_runner_is_marked_as_it_was():
    place = "learning", "the-race"
    record = HandIn.from_bytes((SAMPLES / "hand-in-charts-v1.json").read_bytes(), "file").records[place]
    (step,) = steps_of(grading_of(HandIn("A", {place: record}), load_course(BUILT_IN / "04-learning.md")))
    assert step.right
    assert step.verdict in ("same", "within chance")


def test_numbers_from_another_draw_are_within_chance_and_invented_ones_differ():
    other = complete(ExperimentRun(COURSE.lessons["lesson-v1"].steps[0].setup, {}, 99).running()).numbers
    assert marked(lambda step: step["first"].update(numbers=other)).verdict == "within chance"
    assert marked(lambda step: step["first"]["numbers"].update(after=0.2)).verdict == "differs"
    assert marked(lambda step: step["first"].update(numbers={})).verdict == "differs"
    forged = marked(lambda step: step.update(solved=step["first"] | {"numbers": step["solved"]["numbers"]}))
    assert (forged.verdict, forged.goal) == ("differs", "not reached")


@pytest.mark.parametrize(
    "edit",
    [
        lambda step: step.update(lesson="gone", step="gone", answer=None, latest=None, solved=None),
        lambda step: step["first"]["settings"][""].update(sweeps=10**9),
        lambda step: step["first"]["controls"].update(sweeps=10**9),
        lambda step: step["first"].update(experiment="classifier"),
        lambda step: step["first"].update(seed=-1),
    ],
)
def test_only_what_the_lesson_offers_is_run(edit):
    assert marked(edit).verdict == "lesson changed"


def test_a_folder_becomes_a_report_and_a_csv_and_damaged_files_are_listed(tmp_path, cli):
    folder, out = tmp_path / "class", tmp_path / "class" / "report"
    (folder / "second").mkdir(parents=True)
    markup, formula = "<script>alert(1)</script>", '=1+1,"two"\nlines é'

    def mischief(document):
        document["student"], document["steps"][0]["explanation"] = markup, formula
        document["steps"][0]["first"]["figures"][0]["title"] = f"</script>{markup}"

    files = {
        "first.json": b"\xef\xbb\xbf" + SAMPLE,
        "second/hand-in.json": edited(mischief),
        "cut.json": SAMPLE[:900],
        "newer.json": edited(lambda document: document.update(version=99)),
        "other.json": b"[]",
        "huge.json": b" " * (MOST_BYTES + 1),
        ".DS_Store": b"\0",
    }
    for name, contents in files.items():
        (folder / name).write_bytes(contents)
    for _ in range(2):  # the second time, the report lies among the hand-ins
        facts = cli.json("lesson", "replay", folder, "--out", out, "--lessons", LESSON)
    sums = {"answered": 1, "right": 0, "explained": 1, "goals": 1, "replay": "same"}
    assert [{key: each[key] for key in ("name", "file", *sums)} for each in facts["students"]] == [
        {"name": "Student 1", "file": "first.json", **sums},
        {"name": markup, "file": "second/hand-in.json", **sums},
    ]
    causes = "cut.json: it is damaged", "huge.json: it is larger", "newer.json: a newer", "other.json: it is not a"
    assert all(cause in line for cause, line in zip(causes, facts["skipped"], strict=True))
    with (out / "results.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["step"], row["right"]) for row in rows] == [("a-noisy-digit", "0"), ("two-methods", "")] * 2
    assert rows[2]["explanation"] == f"'{formula}"
    report = (out / "report.html").read_text("utf-8")
    assert markup not in report
    assert "&lt;script&gt;alert(1)" in report
    assert causes[0] in report


def test_a_folder_without_hand_ins_is_refused(tmp_path, cli):
    assert "There is no folder" in cli.refusal("lesson", "replay", tmp_path / "missing")
    shutil.copy(LESSON, tmp_path)
    assert "There is no hand-in in" in cli.refusal("lesson", "replay", tmp_path, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def paths(value, path=()):
    yield path
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys if len(path) < 6 else ():
        yield from paths(value[key], (*path, key))


JUNK = [None, True, -1, 10**400, 1e308, float("nan"), "", "\ud800", "=", [], [[]], {}, {"\ud800": "\ud800"}, {"": 1}]


@settings(max_examples=40)
@given(st.sampled_from(list(paths(json.loads(SAMPLE)))[1:]), st.sampled_from(JUNK))
def test_a_damaged_hand_in_is_refused_by_name_or_reported(path, junk):
    def damage(value):
        for key in path[:-1]:
            value = value[key]
        value[path[-1]] = junk

    try:
        hand_in = HandIn.from_bytes(edited(damage), "file")
    except LabError as error:
        assert str(error).encode().startswith(b"Cannot open file: ")
    else:
        grading = grading_of(hand_in)
        assert len(results_csv(grading.marked.students).splitlines()) == 1 + len(hand_in.records)
        assert as_html(grading, COURSE, []).count(b"<article>") == len(hand_in.records)
