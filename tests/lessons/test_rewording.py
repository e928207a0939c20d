"""A hand-in against lessons that were edited after it was made."""

import json
from pathlib import Path

import pytest
from homework import ASSIGNMENT

from lrbm.engine.jobs import complete
from lrbm.lessons.course import load_course
from lrbm.lessons.homework.assignments import own_version
from lrbm.lessons.homework.handin import HandIn
from lrbm.lessons.homework.judging import judging
from lrbm.lessons.homework.rewording import as_worded_now
from lrbm.lessons.homework.simulation import simulating

SAMPLES = Path(__file__).parents[1] / "samples"
LESSON = """---
minutes: 5
---
# Chains

## Heat
We warm the chain up.
### Question
What happens to the number of crossings at T = 2?

- [x] It rises, as the ridge sinks
  > Yes.
- [ ] It falls, as the chain gets lost
  > No, look again.
- [ ] It stays as it was before
  > No.

## Part 1
A short chain.
### Question
Has the short chain mixed?

- [ ] Yes
  > Look.
- [x] No
  > Right.

## Part 2
A long chain.
### Question
And what about the long one?

- [x] Yes
  > Right.
- [ ] No
  > Look.

## Why
### Explain
Why does heat help a chain?

> It lowers the ridge.
"""
RISES, FALLS = (
    "- [x] It rises, as the ridge sinks\n  > Yes.\n",
    "- [ ] It falls, as the chain gets lost\n  > No, look again.\n",
)


def marked(folder, *edits, text=LESSON, name="chains", version=3, wrong=()):
    """Whether each step's answer is right after the edits, by today's name; and the notes on what was lost."""
    (path := folder / "chains.md").write_text(text)
    document = json.loads(
        complete(simulating(load_course(path).lessons["chains"], "Student 017", wrong=wrong)).to_bytes()
    )
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    (path := folder / f"{name}.md").write_text(text)
    course = load_course(path)
    assert not course.broken
    hand_in, notes = as_worded_now(
        HandIn.from_bytes(json.dumps(document | {"version": version}).encode(), "it"), course
    )
    assert as_worded_now(hand_in, course).hand_in == hand_in
    assert len(hand_in.records) == len(document["steps"])
    steps = [(step, hand_in.record(name, step.name)) for step in own_version(course.lessons[name], hand_in).steps]
    marks = [
        complete(judging(step, record)).right if step.question else bool(record.explanation) for step, record in steps
    ]
    return marks, [note.text for note in notes if note.is_lost]


def told(was, now):
    return "minutes: 5", f'reworded:\n  - {{was: "{was}", now: "{now}"}}'


HARMLESS = {
    "titles": [("## Heat", "## Warmth"), ("## Why", "## In your words"), ("# Chains", "# Mixing")],
    "titles swapped": [("Part 1", "Part X"), ("Part 2", "Part 1"), ("Part X", "Part 2")],
    "question": [("What happens to the number of crossings at T = 2?", "Set $T = 2.0$. How often does it cross now?")],
    "order": [(RISES + FALLS, FALLS + RISES)],
    "setting": [("It rises, as the", "It *rises* as the"), ("gets lost", "gets lost.")],
    "one answer and its feedback": [(RISES, "- [x] There are more of them\n  > Indeed.\n")],
    "all answers": [
        ("It rises, as the ridge sinks", "Up"),
        ("It falls, as the chain gets lost", "Down"),
        ("It stays as it was before", "Level"),
    ],
    "two answers a little, and their feedback": [
        ("ridge sinks\n  > Yes", "ridge has sunk\n  > So"),
        ("gets lost\n  > No,", "is lost\n  > Do"),
    ],
    "title, question and answer": [
        ("## Heat", "## Warmth"),
        ("What happens to", "What of"),
        ("It rises, as", "It grows, since"),
    ],
    "another answer": [(FALLS, FALLS + "- [ ] It rises, as the valleys rise\n  > No.\n")],
}


@pytest.mark.parametrize("edits", HARMLESS.values(), ids=HARMLESS)
def test_rewording_changes_no_mark(tmp_path, edits):
    assert marked(tmp_path, *edits) == ([True] * 4, [])
    assert marked(tmp_path, *edits, name="mixing", wrong=["heat", "part-1"]) == ([False, False, True, True], [])


DOUBTFUL = {
    "the opposite answer": [("It rises, as the ridge sinks", "It drops, as the ridge sinks")],
    "a negated answer": [("It rises, as", "It does not rise, as")],
    "another number in the question": [("T = 2", "T = 0.5")],
    "the answer gone, and another one right": [
        (RISES, "- [ ] It doubles\n  > No.\n"),
        ("[ ] It stays", "[x] It stays"),
    ],
    "the answer gone": [(RISES, ""), ("[ ] It stays", "[x] It stays")],
}


@pytest.mark.parametrize("edits", DOUBTFUL.values(), ids=DOUBTFUL)
def test_what_may_mean_something_else_is_reported_and_not_marked(tmp_path, edits):
    marks, lost = marked(tmp_path, *edits)
    assert marks == [None, True, True, True]
    assert len(lost) == 1 and "reworded:" in lost[0]


def test_a_deleted_step_s_answer_does_not_go_to_its_neighbour(tmp_path):
    part = LESSON[LESSON.index("## Part 1") : LESSON.index("## Part 2")]
    other = "## Part 3\nA cold chain.\n### Question\nIs it quick?\n\n- [x] Yes\n  > A.\n- [ ] No\n  > B.\n\n"
    for version in (2, 3):
        marks, lost = marked(tmp_path, (part, other), version=version)
        assert marks == [True, None, True, True] and "no step part-1" in lost[0]


def test_an_older_hand_in_follows_small_changes_and_what_the_header_says(tmp_path):
    small = ("## Heat", "## Warmth"), ("## Part 2", "## Part two")
    assert marked(tmp_path, *small, version=2, name="mixing") == ([True] * 4, [])
    assert marked(tmp_path, ("ridge sinks", "ridge is sinking"), version=2) == ([True] * 4, [])
    for was, now in [("It rises, as the ridge sinks", "Up"), ("Why", "In your words")]:
        edit = f" {was}\n", f" {now}\n"
        assert len(marked(tmp_path, edit, version=2)[1]) == 1
        assert marked(tmp_path, edit, told(was, now), version=2) == ([True] * 4, [])


def test_an_assignment_can_be_reworded_but_not_given_other_numbers(tmp_path):
    edits = ("## The sum", "## Z"), ("What is Z?", "Add up the scores."), ("The image <<", "Your own, <<")
    assert marked(tmp_path, *edits, text=ASSIGNMENT, name="sheet") == ([True, True], [])
    marks, lost = marked(tmp_path, ("0.2 to 1.2", "0.3 to 1.3"), text=ASSIGNMENT)
    assert marks == [None, True] and "another value of beta" in lost[0]
    assert marked(tmp_path, ("0.0123", "0.0123\nunit: percent"), text=ASSIGNMENT)[0] == [None, True]


def test_the_sample_of_version_3_is_marked_as_on_the_day_it_was_written():
    course = load_course(SAMPLES / "assignment-v1.md")
    hand_in, notes = as_worded_now(HandIn.from_bytes((SAMPLES / "hand-in-v3.json").read_bytes(), "it"), course)
    lesson = own_version(course.lessons["assignment-v1"], hand_in)
    marks = [complete(judging(step, hand_in.record(lesson.name, step.name))).right for step in lesson.steps]
    assert (marks, notes) == ([True, False, None, *[True] * 6], [])
    assert (hand_in.student, hand_in.student_id, hand_in.saved[:4]) == ("Student 017", "017", "2026")


def test_an_edited_hand_in_cannot_ask_an_assignment_which_answer_is_right(tmp_path):
    (tmp_path / "sheet.md").write_text(ASSIGNMENT)
    course, found = load_course(tmp_path), []
    file = json.loads(complete(simulating(course.lessons["sheet"], "Student 017")).to_bytes())
    step = file["steps"][1]
    step["answer"] = step["asked"]["choices"][1] = "That one"
    for step["asked"]["was_right"] in (True, False):
        hand_in = HandIn.from_bytes(json.dumps(file).encode(), "it")
        found.append(as_worded_now(hand_in, course).hand_in.record("sheet", "the-rare-image").answer)
    assert found[0] == found[1]
