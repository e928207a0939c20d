"""The files that Moodle and Canvas give, and what students put into them."""

import pytest

from lrbm.engine.errors import LabError
from lrbm.lessons.marking.platforms import submitters


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("Student Ü_4711_assignsubmission_file_/hand-in.json", ("Moodle", "4711", "Student Ü", False)),
        ("unpacked/Student_A_4711_assignsubmission_file/a/b.json", ("Moodle", "4711", "Student A", False)),
        ("Student A_4711_assignsubmission_file_x_1_2_y.json", ("Moodle", "4711", "Student A", False)),
        ("Participant_8_assignsubmission_file/Student B_9_assignsubmission_file_.json", ("Moodle", "8", "", False)),
        ("astudent_340934_208490284_hand-in-1.json", ("Canvas", "340934", "astudent", False)),
        ("éstudent_LATE_12_34_late_5_6_.json", ("Canvas", "12", "éstudent", True)),
        ("a-student_late_12_34_x.json", ("Canvas", "12", "a-student", True)),
        ("late_12_34_x.json", ("Canvas", "12", "late", False)),
        ("LATE_anon_Zx3Qa_34_hand-in.json", ("Canvas", "anon_Zx3Qa", "", True)),
        ("astudent_12_text.html", ("Canvas", "12", "astudent", False)),
        ("homework_2026_10_15.json", None),
        ("homework_20261015_143000_final.json", None),
        ("Student_1_2_x.json", None),
    ],
)
def test_a_name_gives_its_submitter(path, expected):
    who = submitters([tuple(path.split("/"))]).get(tuple(path.split("/")))
    assert (who and (who.platform, who.identifier, who.name, who.late)) == expected


def test_a_moodle_zip_gives_a_worksheet_and_no_file_in_it_stops_the_rest(desk):
    good = {name: desk.hand_in(f"Student {name}", f"00{at}") for at, name in enumerate("ABC", 7)}
    download = {
        "Student A_11_assignsubmission_file/hand-in.json": good["A"],
        "Student A_11_assignsubmission_file/notes.pdf": b"%PDF",
        "Student B_12_assignsubmission_file/work.ZIP": desk.zipped(
            {"work/x.json": good["B"], "__MACOSX/work/._x.json": b"\0"}
        ),
        "Student C_13_assignsubmission_file/hand-in.json": good["C"],
        "Student C_13_assignsubmission_file/later.json": good["C"].to_bytes()[:500],
        "Student D_14_assignsubmission_file/cut.zip": desk.zipped({"x.json": good["A"]})[:300],
        "Student E_15_assignsubmission_file/huge.zip": desk.zipped({"x.json": bytes(65 * 2**20)}),
        "Student F_16_assignsubmission_file/work.rar": b"Rar!",
    }
    desk.put({"download.zip": desk.zipped(download)})
    for name in ("download.zip", ""):  # the zip itself, and the folder that it lies in
        facts = desk.mark(name)
        imported = "Identifier", "Full name", "ID", "Grade", "Maximum grade", "Last modified (grade)", "Flags"
        assert [tuple(row[each] for each in imported) for row in desk.rows()] == [
            ("Participant 11", "Student A", "007", "7", "11", "", ""),
            ("Participant 12", "Student B", "008", "7", "11", "", ""),
            ("Participant 13", "Student C", "009", "7", "11", "", "unread file"),
            *((f"Participant {at}", f"Student {x}", "", "", "11", "", "no hand-in") for at, x in enumerate("DEF", 14)),
        ]
    causes = "notes.pdf", "later.json: it is damaged", "cut.zip: it is damaged", "the limit, 64 MB", "only zips"
    assert all(cause in line for cause, line in zip(causes, facts["skipped"], strict=True))


def test_a_member_that_fails_its_checksum_costs_only_its_own_student(desk):
    whole = desk.zipped({f"{name}.json": desk.hand_in(f"Student {name}") for name in "AB"})
    desk.put({"class.zip": whole[:100] + bytes(8) + whole[108:], "cut.zip": whole[:100]})
    facts = desk.mark("class.zip")
    assert [each["name"] for each in facts["students"]] == ["Student B"]
    assert "A.json" in facts["skipped"][0]
    with pytest.raises(LabError, match=r"cut\.zip: it is damaged"):
        desk.mark("cut.zip")


def test_zips_inside_zips_are_followed_three_deep(desk):
    packed = [desk.hand_in("Student A").to_bytes()]
    for inner in ("x.json", "x.zip", "x.zip", "x.zip"):
        packed.append(desk.zipped({inner: packed[-1]}))
    desk.put({"three.zip": packed[3], "four.zip": packed[4]})
    facts = desk.mark()
    assert [each["file"] for each in facts["students"]] == ["three.zip/x.zip/x.zip/x.json"]
    assert "a zip inside 3 others" in facts["skipped"][0]


def test_a_canvas_zip_gives_its_gradebook_and_lateness_costs_only_what_the_rubric_says(desk):
    download = {
        "astudent_21_901_hand-in.json": desk.hand_in("Student A", "007"),
        "bstudent_LATE_22_905_hand-in-1.json": desk.hand_in("Student B", wrong=["sum-a"]),
    }
    desk.put({"submissions.zip": desk.zipped(download), "by-mail.json": desk.hand_in("Student C", "009")})
    assert "No file's name gives the Canvas number of Student C" in desk.mark()["notes"][0]
    assert [list(row.values())[:6] for row in desk.rows()] == [
        ["Points Possible", "", "", "", "", "11"],
        ["Student C", "", "009", "", "", "7"],
        ["Student A", "21", "007", "", "", "7"],
        ["Student B", "22", "", "", "", "5"],
    ]
    possible = desk.rows()[0]
    assert list(possible)[:6] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Sums"]
    assert set(list(possible.values())[6:]) == {"(read only)"}
    (desk.out / "rubric.yaml").write_text("late_penalty: 10%\ntitle: Sheet 1")
    desk.mark()
    assert (desk.column("Sheet 1")[1:], desk.column("Late")[1:]) == (["7", "7", "4.5"], ["", "", "yes, 10% off"])


@pytest.mark.parametrize("pattern", ["homework_1_47{0}_x.json", "{1}student_1_2_x.json"])
def test_names_that_only_look_like_those_of_canvas_merge_nobody(desk, pattern):
    desk.put({pattern.format(at, name.lower()): desk.hand_in(f"Student {name}") for at, name in enumerate("AB")})
    desk.mark()
    assert (desk.column("Student"), desk.column("Flags")) == (["Student A", "Student B"], ["", ""])
