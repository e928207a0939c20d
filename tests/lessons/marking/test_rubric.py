"""The rubric is stated beside the grades, and can be changed there."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import lrbm
from lrbm.engine.errors import LabError
from lrbm.lessons.homework.handin import HandIn
from lrbm.lessons.homework.stripping import for_students

SAMPLES = Path(__file__).parents[2] / "samples"


def test_the_written_rubric_is_the_one_that_was_used_and_a_change_to_it_counts(desk):
    desk.put({"a.json": desk.hand_in("Student A", wrong=["sum-b"])})
    desk.mark()
    grades, rubric = (desk.out / "grades.csv").read_bytes(), desk.out / "rubric.yaml"
    rubric.write_text(rubric.read_text("utf-8") + "# looked at\n", "utf-8")
    desk.mark()
    assert (desk.out / "grades.csv").read_bytes() == grades
    changed = rubric.read_text("utf-8").replace("answer: 2 ", "answer: 5 ").replace("# out_of", "out_of")
    rubric.write_text(changed, "utf-8")
    desk.mark()
    assert (desk.column("Grade"), desk.column("Maximum grade")) == (["55"], ["100"])
    assert rubric.read_text("utf-8") == changed


def test_a_given_rubric_is_copied_beside_the_grades_and_replaces_no_changed_one(desk, tmp_path, cli):
    desk.put({"a.json": desk.hand_in("Student A")})
    desk.out.mkdir()
    (desk.out / "rubric.yaml").write_text("points: {goal: 9}")
    (tmp_path / "own.yml").write_text(own := "Steps:\n  Sums/Sum-A:\n    answer: 0,5\n  sums: {explanation: 0}\n")
    command = "lesson", "replay", desk.files, "--out", desk.out, "--lessons", desk.lesson
    assert "5.5 of 5.5 points" in cli(*command, "--rubric", tmp_path / "own.yml")[1]
    assert [path.read_text() for path in sorted(desk.out.glob("rubric*"))] == ["points: {goal: 9}", own]
    assert not (desk.out / "marks.csv").exists()


def test_one_students_extra_lesson_does_not_raise_the_maximum(tmp_path):
    (lessons := tmp_path / "lessons").mkdir()
    (files := tmp_path / "class").mkdir()
    for name in ("lesson-v1", "extra"):
        shutil.copy(SAMPLES / "lesson-v1.md", lessons / f"{name}.md")
    sample = HandIn.from_bytes((SAMPLES / "hand-in-v1.json").read_bytes(), "sample")
    extra = {("extra", step): record for (_, step), record in sample.records.items()}
    for name, more in (("A", {}), ("B", {}), ("C", extra)):
        (files / name).write_bytes(replace(sample, student=name, records=sample.records | more).to_bytes())
    facts = lrbm.replay_hand_ins(files, tmp_path / "out", lessons=lessons)
    assert (facts["lessons"], facts["out_of"]) == (["lesson-v1"], 4)
    assert "does not count: extra (1)" in facts["notes"][0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version: 2\ncurve: bell", "a newer LRBM Lab"),
        ("format: lrbm-run", "it is not a rubric"),
        ("points:\n  explanaton: 3", r"yaml:2: .*did you mean explanation\?"),
        ("points: {goal: -1}", "goal takes a number from 0"),
        ("out_of: 1,000", "two decimals at most"),
        ("lessons: [sum]", r"did you mean sums\?"),
        ("steps:\n  sums/sum-z: {answer: 1}", "yaml:2: There is no lesson or step"),
        ("late_penalty: 0.1", "a percentage"),
        ("points: [", "not valid YAML"),
    ],
)
def test_a_slip_in_a_rubric_is_named_before_anything_is_written(desk, tmp_path, text, cause):
    (tmp_path / "own.yaml").write_text(text)
    with pytest.raises(LabError, match=cause):
        desk.mark(rubric=tmp_path / "own.yaml")
    assert not desk.out.exists()


def test_without_the_lessons_there_is_one_note_and_no_grade_to_import(desk):
    desk.put({"a.json": desk.hand_in("Student A")})
    (note,) = lrbm.replay_hand_ins(desk.files, desk.out)["notes"]
    assert "There is no lesson sums" in note
    assert desk.column("Grade") == [""]


def test_the_copy_without_answers_cannot_mark(desk):
    desk.put({"a.json": desk.hand_in("Student A")})
    desk.lesson.write_text(for_students(desk.lesson.read_text("utf-8")), "utf-8")
    with pytest.raises(LabError, match="the copy for students"):
        desk.mark()


def test_points_that_others_overrule_are_named(desk):
    desk.put({"a.json": desk.hand_in("Student A")})
    assert desk.mark()["notes"] == []
    rubric = desk.out / "rubric.yaml"
    rubric.write_text(rubric.read_text("utf-8").replace("answer: 2", "answer: 3"), "utf-8")
    assert desk.mark()["notes"] == []
    rubric.write_text(rubric.read_text("utf-8").replace("explanation: 2", "explanation: 6"), "utf-8")
    desk.reword("(4 points)", "(8 points)")
    heading, idle = desk.mark()["notes"]
    assert "explanation: 4 counts, and not the heading's 8" in heading
    assert "explanation: 6 under `points` changes nothing" in idle


def test_a_change_to_the_text_that_students_worked_from_is_noted(desk):
    desk.put({"a.json": desk.hand_in("Student A")})
    desk.reword("## Sum a\n", "## Sum a\n\nCount in dozens.\n")
    (note,) = desk.mark()["notes"]
    assert note.startswith("sums/sum-a: Some answered before the step's text changed")


def test_last_weeks_assignment_is_pointed_out_and_once_left_out_brings_no_flags(desk):
    (folder := desk.files.parent / "lessons").mkdir()
    for name in ("earlier.md", "sums.md"):
        (folder / name).write_bytes(desk.lesson.read_bytes())
    earlier = {("earlier", step): each for (_, step), each in desk.hand_in("Student 001").records.items()}
    files = {f"{name}.json": desk.hand_in(name) for name in ("Student 001", "Student 002")}
    for hand_in in files.values():
        hand_in.records.update(earlier)
    desk.put(files)
    desk.lesson = folder
    assert "The grades add up earlier" in desk.mark()["notes"][0] and list(desk.flags()) == ["Student 002.json"]
    (desk.out / "rubric.yaml").write_text("lessons: [sums]")
    assert not desk.flags() and desk.column("Maximum grade") == ["11", "11"]
