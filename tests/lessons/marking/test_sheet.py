"""The lecturer's marks get into the grades, and are never lost."""

import csv
import io
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import lrbm
from lrbm.engine.errors import LabError
from lrbm.lessons.marking.sheet import read_sheet, read_sheets

SAMPLES = Path(__file__).parents[2] / "samples"
A, B = "m1-00000000000a", "m1-00000000000b"
HEADER = "Key,Student,Mark,Out of,Answer\n"


def test_marks_reach_the_grades_and_later_answers_get_a_sheet_of_their_own(desk):
    desk.put({f"{name}.json": desk.hand_in(f"Student {name}", saved="1") for name in "AB"})
    assert desk.mark()["sheet"] == str(desk.out / "marks.csv")
    desk.fill_in(["2,5", 4], Comment="Name the energy.")
    filled = (desk.out / "marks.csv").read_bytes()
    assert desk.mark()["sheet"] is None
    assert (desk.column("Grade"), desk.column("To mark")) == (["9.5", "11"], ["0", "0"])
    assert desk.column("Comments")[0] == "Three pixels: Name the energy."

    desk.put({"B2.json": desk.hand_in("Student B", saved="2", explanation="New."), "C.json": desk.hand_in("Student C")})
    (note,) = desk.mark()["notes"]
    assert "not used" in note and "row 3 of marks.csv (Student B)" in note
    assert (desk.column("Grade"), desk.column("To mark")) == (["9.5", "7", "7"], ["0", "1", "1"])
    desk.fill_in(["25%", 0], "marks-2.csv")
    desk.mark()
    assert desk.column("Grade") == ["9.5", "8", "7"]
    assert (desk.out / "marks.csv").read_bytes() == filled


def test_marks_outlast_a_rewording_and_follow_a_new_weight(desk):
    desk.put({"a.json": desk.hand_in("Student A")})
    desk.mark()
    desk.fill_in([3])
    desk.reword("## Three pixels", "## A row of spins")
    desk.reword("Why do they become common?", "Explain why they get common.")
    desk.reword("What is twice", "Please work out: what is twice")
    desk.lesson = desk.lesson.rename(desk.lesson.with_name("renamed.md"))
    assert [(each["points"], each["flags"]) for each in desk.mark()["students"]] == [(10, [])]
    desk.reword("(4 points)", "(8 points)")
    assert [each["points"] for each in desk.mark()["students"]] == [13]


def test_an_answer_that_cannot_be_judged_goes_to_the_lecturer(desk):
    hand_in = desk.hand_in("Student A")
    hand_in.records["sums", "sum-a"] = replace(hand_in.records["sums", "sum-a"], answer="about a thousand")
    desk.put({"a.json": hand_in})
    assert [(each["points"], each["to_mark"]) for each in desk.mark()["students"]] == [(5, 2)]
    assert desk.rows("marks.csv")[0]["Answer"] == "“about a thousand”"
    desk.fill_in([2, ""])
    assert [(each["points"], each["to_mark"]) for each in desk.mark()["students"]] == [(7, 1)]


def test_the_sample_sheet_and_rubric_of_version_1_give_the_same_grade(tmp_path):
    shutil.copy(SAMPLES / "marks-v1.csv", tmp_path)
    options = {"lessons": SAMPLES / "lesson-v1.md", "rubric": SAMPLES / "rubric-v1.yaml"}
    facts = lrbm.replay_hand_ins(SAMPLES / "hand-in-v1.json", tmp_path, **options)
    # 0.5 for a wrong prediction, 3 for the goal and 3/4 of 5 for the explanation, of 10, scaled to 20.
    assert (facts["students"][0]["points"], facts["out_of"], facts["sheet"]) == (14.5, 20, None)


@pytest.mark.parametrize("separator", ",;\t")
def test_no_text_of_a_student_starts_a_formula_whichever_separator_cuts_the_files(desk, separator):
    text = '=1+1;=2+2\n@SUM(1)\t+3;"=4"'
    desk.put({"-1.json": desk.hand_in("=cmd()", "+007", explanation=text)})
    desk.mark()
    for name in ("grades.csv", "marks.csv", "results.csv"):
        rows = csv.reader(io.StringIO((desk.out / name).read_text("utf-8-sig")), delimiter=separator)
        assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "-", "@"))]
    assert desk.rows("marks.csv")[0]["Answer"].replace("'", "") == f"“{' '.join(text.split())}”"


@pytest.mark.parametrize(
    "contents",
    [
        f"{HEADER}{A},x,1.5,2,y\n{B},x,,2,y\n".encode(),
        f"Sheet 1;;\r\n\r\nOUT OF; mark ;key;Student\r\n2;1,5;{A};Ä, x\r\n;;;\r\n2;;{B};x\r\n;1,5;;Sum".encode(
            "cp1252"
        ),
        f'\ufeffsep=\t\nKey\tMark\tOut of\tAnswer\n{A.upper()}\t75 %\t2\t"a\nb"\n{B}\t \t2'.encode(),
    ],
)
def test_a_sheet_is_read_as_spreadsheets_save_it(tmp_path, contents):
    (tmp_path / "marks.csv").write_bytes(contents)
    assert {key: mark.share for key, mark in read_sheet(tmp_path / "marks.csv")} == {A: 0.75, B: None}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{HEADER}{A},x,3,2,y\n{B},x,01.Mai,2,y", "Row 2 of .* from 0 to 2, .* not '3'. Look at row 3 too"),
        (f"{HEADER}{A},x,-1,2,y", "not '-1'"),
        (f"{HEADER}{A},x,1,5,2,y", "more cells than the header"),
        (f"{HEADER}{A},x,1,,y", "Out of must be a number"),
        (f"{HEADER},x,1,2,y", "its key is gone"),
        (f'{HEADER}{A},x,1,2,"y\n{B},x,1,2,y', "never closed"),
        (f"{HEADER}{A},x,1,2,y\n{A},x,2,2,y", "row 2 of marks.csv and row 3 of marks.csv give different marks"),
        (f"{HEADER}m2-00000000000a,x,1,2,y", "a newer LRBM Lab"),
        ("Student,Mark\nx,1", "no row with the headings"),
        ("K\0e\0y\0", "save it as CSV"),
    ],
)
def test_a_slip_in_a_sheet_is_named(tmp_path, text, cause):
    (tmp_path / "marks.csv").write_text(text)
    with pytest.raises(LabError, match=cause):
        read_sheets(tmp_path)


def test_copies_of_a_sheet_add_up_and_a_workbook_is_not_passed_over_in_silence(tmp_path):
    (tmp_path / "marks.csv").write_text(f"{HEADER}{A},x,1,2,y\n{B},x,,2,y")
    (tmp_path / "Marks (tutor).CSV").write_text(f"{HEADER}{A},x,,2,y\n{B},x,2,2,y")
    (tmp_path / "marks-2.xlsx").write_bytes(b"PK")
    sheets = read_sheets(tmp_path)
    assert {key: mark.share for key, mark in sheets.marks.items()} == {A: 0.5, B: 1}
    assert sheets.notes == ["marks-2.xlsx is not read: save it as CSV (UTF-8), under the name marks-2.csv."]
