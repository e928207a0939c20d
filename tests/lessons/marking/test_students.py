"""Each student counts once, and no two count as one."""

from dataclasses import replace

EARLY, LATER, LATEST = (f"2026-10-0{day}T12:00:00Z" for day in "123")


def without(hand_in, *steps):
    return replace(hand_in, records={place: each for place, each in hand_in.records.items() if place[1] not in steps})


def test_the_newest_file_counts_even_if_it_is_worse_and_older_ones_fill_its_gaps(desk):
    newest = without(desk.hand_in("student  a", saved=LATER, wrong=["sum-a"]), "sum-b")
    desk.put({"1.json": newest, "2.json": desk.hand_in("Student A", saved=EARLY)})
    facts = desk.mark()
    assert desk.column("Grade") == ["5"]
    assert [(row["file"], row["right"]) for row in desk.rows("results.csv")[:2]] == [("1.json", "0"), ("2.json", "1")]
    assert "Of 2.json, only what 1.json lacks is counted" in facts["skipped"][0]


def test_going_back_to_an_earlier_answer_counts(desk):
    desk.put(
        {
            "1.json": desk.hand_in("Student A", saved=EARLY),
            "2.json": desk.hand_in("Student A", saved=LATER, wrong=["sum-a"]),
            "3.json": desk.hand_in("Student A", saved=LATEST),
        }
    )
    assert [each["points"] for each in desk.mark()["students"]] == [7]


def test_without_a_time_the_file_that_a_browser_saved_last_counts(desk):
    wrong = desk.hand_in("Student A", wrong=["sum-a"])
    desk.put({"x.json": wrong, "x (9).json": wrong, "x (10).json": desk.hand_in("Student A")})
    assert [each["points"] for each in desk.mark()["students"]] == [7]


def test_namesakes_are_told_apart_by_their_account_or_id_and_are_not_suspected(desk):
    same = desk.hand_in("Student A")
    desk.put(
        {
            "Student A_1_assignsubmission_file/x.json": same,
            "Student A_2_assignsubmission_file/x.json": same,
            "b1.json": desk.hand_in("Student B", "007"),
            "b2.json": desk.hand_in("Student B", "7"),
        }
    )
    assert not desk.flags()
    labels = ["Student A (Moodle 1)", "Student A (Moodle 2)", "Student B (ID 007)", "Student B (ID 7)"]
    assert [row["Student"] for row in desk.rows("marks.csv")] == labels
    desk.fill_in([0, 1, 2, 3])
    desk.mark()
    assert desk.column("Grade") == ["7", "8", "9", "10"]


def test_a_file_that_came_by_mail_joins_its_account_and_not_that_of_someone_who_copied_it(desk):
    first = desk.hand_in("Student 001", saved=EARLY, wrong=["sum-a"])
    desk.put(
        {
            "Student 001_1_assignsubmission_file/x.json": first,
            "Student 002_2_assignsubmission_file/x.json": first,
            "mail.json": desk.hand_in("Student 001", saved=LATER),
        }
    )
    desk.mark()
    assert (desk.column("Identifier"), desk.column("Grade")) == (["Participant 1", "Participant 2"], ["7", "5"])


def test_an_id_joins_a_corrected_name_but_not_another_person(desk):
    desk.put(
        {
            "1.json": desk.hand_in("Studnt Alpha", "42", EARLY),
            "2.json": without(desk.hand_in("Student Alpha", "42", LATER), "sum-a"),
            "3.json": desk.hand_in("Learner Beta", "42"),
        }
    )
    desk.mark()
    # The first file's answer to sum-a was for other numbers.
    assert (desk.column("Student"), desk.column("Grade")) == (["Student Alpha", "Learner Beta"], ["5", "7"])
    assert desk.column("Flags") == ["same ID"] * 2


def test_of_two_names_in_one_account_the_submitters_counts(desk):
    folder = "Student 001_1_assignsubmission_file"
    own, other = desk.hand_in("Student 001", saved=EARLY, wrong=["sum-a"]), desk.hand_in("Student 002", saved=LATER)
    desk.put({f"{folder}/own.json": own, f"{folder}/other.json": other})
    desk.mark()
    assert (desk.column("Grade"), desk.column("Flags")) == (["5"], ["two names"])


def test_a_corrected_name_or_id_without_an_account_is_pointed_out_and_not_called_a_copy(desk):
    alpha, beta = desk.hand_in("Student Alpha"), desk.hand_in("Learner Beta", "1002")
    desk.put({"1.json": alpha, "2.json": replace(alpha, student="Student B. Alpha")})
    desk.put({"3.json": beta, "4.json": replace(beta, student_id="1020")})
    desk.mark()
    assert desk.column("Flags") == ["", "same name", "same name", "same name"]


def test_the_id_in_a_copied_file_does_not_send_a_second_grade_to_its_owner(desk):
    own = desk.hand_in("Student Alpha", "007")
    desk.put({"1.json": own, "2.json": replace(own, student="Learner Beta")})
    desk.mark()
    assert desk.column("ID") == ["007", ""]


def test_a_mark_stays_when_a_later_file_brings_the_id_or_the_account(desk):
    desk.put({"mail.json": desk.hand_in("Student A")})
    desk.mark()
    desk.fill_in([3])
    for name in ("again.json", "Student A_1_assignsubmission_file/x.json"):
        desk.put({name: desk.hand_in("Student A", "42", LATER)})
        facts = desk.mark()
        assert (desk.column("Grade"), facts["sheet"], facts["notes"]) == (["10"], None, [])
