"""Copies are flagged with their evidence, and honest students are not."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

import lrbm
from lrbm.lessons.homework.handin import HandIn
from lrbm.lessons.marking.names import may_be

SAMPLES = Path(__file__).parents[2] / "samples"
WORDS = "Pixels that agree make the energy small, and the Boltzmann rule then hands them nearly all of the probability."
MODEL = "A strong coupling lowers the energy of every image whose neighbours agree, and so it raises its probability."


def kinds(flags):
    return {file: [flag["kind"] for flag in each] for file, each in flags.items()}


def with_records(hand_in, change):
    return replace(hand_in, records={place: change(place, each) for place, each in hand_in.records.items()})


@pytest.mark.parametrize(
    ("typed", "account", "expected"),
    [
        ("Alpha Student", "studentalpha", True),
        ("Älpha", "Aelpha Student", True),
        ("Alf Student-Beta", "Alphonse Student", True),
        ("学生", "Alpha Student", True),
        ("s1234567", "Alpha Student", True),
        ("Student 17", "017student", True),
        ("Student 18", "017student", False),
        ("Beta Learner", "studentalpha", False),
        ("Beta Learner", "Alpha Student", False),
    ],
)
def test_a_name_may_be_spelled_in_many_ways(typed, account, expected):
    assert may_be(typed, account) is expected


def test_in_a_lesson_the_same_runs_answers_and_short_explanations_are_no_sign(tmp_path):
    sample = HandIn.from_bytes((SAMPLES / "hand-in-v1.json").read_bytes(), "sample")
    for number in range(3):
        (tmp_path / f"{number}.json").write_bytes(replace(sample, student=f"Student {number}").to_bytes())
    facts = lrbm.replay_hand_ins(tmp_path, tmp_path, lessons=SAMPLES / "lesson-v1.md")
    assert [(each["points"], each["flags"]) for each in facts["students"]] == [(2, [])] * 3


def test_a_classmates_file_is_flagged_under_any_name_and_its_owner_is_not(desk):
    original, second = desk.hand_in("Student 001", "001", explanation=WORDS), desk.hand_in("Student 005")
    edited = with_records(
        replace(second, student="Student 004"), lambda _, each: replace(each, drawn_for="Student 004")
    )
    hand_ins = original, original, replace(original, student="Student 003", student_id="003"), edited, second
    files = [f"Student 00{number}_{number}_assignsubmission_file_x.json" for number in range(1, 6)]
    desk.put(dict(zip(files, hand_ins, strict=True)))
    flags = desk.flags()
    assert kinds(flags) == {
        files[1]: ["name", "another's numbers", "same explanation"],
        files[2]: ["another's numbers", "same explanation"],
        files[3]: ["not matched"] * 3 + ["another's numbers"],
    }
    assert flags[files[2]][0]["evidence"].endswith("which are those of Student 001.")
    assert flags[files[3]][-1]["evidence"].endswith("the numbers of Student 005.")
    assert (desk.column("Grade")[:3], desk.column("ID")[:3]) == (["7"] * 3, ["001", "", "003"])


def test_a_corrected_slip_in_a_name_is_no_sign_but_a_wholly_other_name_is_noted(desk):
    slip, other = desk.hand_in("Studnet Alpha"), desk.hand_in("Somebody Else")
    desk.put({"a.json": replace(slip, student="Student Alpha"), "b.json": replace(other, student="Learner Beta")})
    assert kinds(desk.flags()) == {"b.json": ["other numbers"]}


def test_answers_that_are_right_for_a_classmate_are_flagged_and_chance_hits_are_not(desk):
    honest, chance = [desk.hand_in(f"Student {number:03}") for number in range(30)], random.Random(0)

    def answering(hand_in, source):
        return with_records(hand_in, lambda place, each: replace(each, answer=source().records[place].answer))

    files = {f"{number:03}.json": each for number, each in enumerate(honest)}
    files |= {f"{n:03}.json": answering(honest[n], lambda: chance.choice(honest)) for n in range(10, 30)}
    desk.put(files | {"001.json": answering(honest[1], lambda: honest[2])})
    flags = desk.flags()
    assert kinds(flags) == {"001.json": ["another's answers"]}
    assert flags["001.json"][0]["evidence"].startswith("3 wrong answers are right for the numbers of Student 002")


def test_explanations_in_the_same_words_are_flagged_unless_short_or_from_the_lesson(desk):
    texts = {
        "a": WORDS,
        "b": WORDS.upper().replace("PROBABILITY.", "mass"),
        "c": "The energy is small where pixels agree, and the rule of Boltzmann gives such images much probability.",
        **dict.fromkeys("de", "Because their energy is lower."),
        **dict.fromkeys("fg", MODEL),
    }
    desk.put({name: desk.hand_in(f"Student {name}", explanation=text) for name, text in texts.items()})
    flags = desk.flags()
    assert kinds(flags) == {"a": ["same explanation"], "b": ["same explanation"]}
    assert "nearly the same words as by Student b" in flags["a"][0]["evidence"]
    assert set(desk.column("Grade")) == {"7"}


def test_a_goal_that_the_replay_does_not_confirm_is_flagged_and_left_to_the_lecturer(desk):
    def forge(_, record):
        return replace(record, solved=replace(record.first, numbers=record.solved.numbers)) if record.solved else record

    desk.put({"a.json": with_records(desk.hand_in("Student A"), forge)})
    assert kinds(desk.flags()) == {"a.json": ["replay differs"]}
    assert (desk.column("Grade"), desk.column("To mark")) == (["6"], ["2"])
    assert desk.rows("marks.csv")[0]["Question"] == "Sums: Three pixels (goal)"
