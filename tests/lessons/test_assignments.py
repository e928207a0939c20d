"""Each student's own numbers, and the copy without answers."""

import math
import re
from collections import Counter
from pathlib import Path

import pytest
from homework import ASSIGNMENT, SECRETS

from lrbm.engine.errors import LabError
from lrbm.engine.jobs import complete
from lrbm.lessons.checks.checking import checking
from lrbm.lessons.course import BUILT_IN, load_course
from lrbm.lessons.experiment_run import ExperimentRun
from lrbm.lessons.homework.asked import Asked
from lrbm.lessons.homework.assignments import READY, own_version, students_copy, with_answers
from lrbm.lessons.homework.drawing import drawn, own_seed
from lrbm.lessons.homework.handin import HandIn
from lrbm.lessons.homework.judging import first_numbers, judging
from lrbm.lessons.homework.simulation import simulating
from lrbm.lessons.homework.stripping import for_students
from lrbm.lessons.mistakes import Mistake
from lrbm.lessons.reading.header import read_header
from lrbm.lessons.reading.reader import read_lesson


def read(text=ASSIGNMENT, *edit):
    assert not edit or edit[0] in text
    return read_lesson(text.replace(*edit) if edit else text, Path("sheet.md"))


def test_numbers_follow_from_the_name_however_it_is_typed_and_never_change():
    draws = read().assignment.draws
    spellings = "Zoë O'Student", "  ZOË  o’student ", "Zoe\u0308\u00a0O'Student\u200b", "ＺoëO'Student"
    assert len({(*drawn(draws, name).values(), own_seed(name)) for name in spellings}) == 1
    assert own_seed("Zoe O'Student") != own_seed(spellings[0])
    assert (drawn(draws, "Student 017")["beta"], own_seed("Student 017")) == ("0.4", 490636)


def test_a_class_gets_all_the_values_and_the_columns_of_a_row_stay_together():
    draws = read().assignment.draws
    everyone = [drawn(draws, f"{number}") for number in range(2000)]
    assert len({each["beta"] for each in everyone}) == 101
    rows = Counter((each["row.pattern"], each["row.biases"][:2]) for each in everyone)
    assert rows.keys() == {("1010", "[7"), ("0101", "[-")} and min(rows.values()) > 900


def test_the_copy_for_students_has_no_secret_and_asks_the_same():
    copy = for_students(ASSIGNMENT)
    assert [secret for secret in (*SECRETS, "answer: z", "- [ ]") if secret in copy] == []
    assert for_students(copy) == copy
    full = with_answers(read(), "Student 017")
    for stripped in (students_copy(read(), "Student 017"), students_copy(read(copy), "student017")):
        for ours, theirs in zip(full.steps, stripped.steps, strict=True):
            assert Asked.of(full, ours) == Asked.of(stripped, theirs)
            assert (ours.seed, ours.points, ours.setup.settings) == (theirs.seed, theirs.points, theirs.setup.settings)
    with pytest.raises(LabError, match="copy for students"):
        own_version(read(copy), HandIn("Student 017"))


def test_the_copy_is_the_same_whichever_answer_is_right():
    other = ASSIGNMENT.replace("[x] The image <<", "[ ] The image <<").replace(
        "[ ] The image 1100", "[X] The image 1100"
    )
    assert for_students(other.replace("answer: z", "answer: 2 * plain")) == for_students(ASSIGNMENT)


def test_an_answer_is_right_for_its_own_student_only():
    lesson = read()
    hand_in = HandIn.from_bytes(complete(simulating(lesson, "Student 017")).to_bytes(), "it")
    record, step = hand_in.record("sheet", "the-sum"), own_version(lesson, hand_in).steps[0]
    assert float(record.answer) == pytest.approx(8 * math.cosh(float(step.drawn["beta"])) ** 2, abs=0.002)
    assert record.first.numbers.keys() == {"striped"}
    assert complete(judging(step, record)).right
    assert complete(judging(with_answers(lesson, "Student 018").steps[0], record)).right is False


@pytest.mark.parametrize(
    ("edit", "line", "words"),
    [
        (("= <<beta>>", "= <<betta>>"), 14, "did you mean beta"),
        (("## The sum", "## The sum at <<beta>>"), 13, "same for everybody"),
        (("1.2 by 0.01", "1.2"), 4, "Give the step"),
        (("0.2 to 1.2 by 0.01", "0,2 to 1,2"), 4, "two or more values"),
        (("by 0.01", "by 0.000001"), 4, "at most 10,000"),
        (('{pattern: "0101", ', "{"), 7, "keys of the first"),
        (("assignment: name", "minutes: 5"), 4, "Only an assignment draws"),
        (("[striped]", "[striped, z]"), 37, "z is the answer"),
        (("answer: z", "answer: 100*striped"), 37, "striped is the answer"),
        (("views: [links]\n", ""), 25, "list those that students see"),
        (("0.2 to 1.2 by 0.01", "[0,5, 1,5]"), 4, "decimals with a point"),
        (("---\nassignment", "# Title\n\n---\nassignment"), 4, "belongs in the header"),
        (("### Question (2", "#### Question (2"), 36, "a number block stands below"),
        (("Why does that work?", "- [x] Why\n- [ ] not"), 72, "answers to choose from stand below"),
        (("Why does that work?", "1. Why?\n   > So."), 73, "is not indented"),
        (("and its lazy", "\nand its lazy"), 76, "each of its paragraphs"),
        (("Make it common.", "Make it common.\n> Use 8."), 70, "below `### Result`"),
        (("Make it common.", "#### Solution"), 69, "below `### Result`"),
        (("## The sum", "## The sum (3 points)"), 13, "Points count only after"),
        (("### Result", "### Result (3 points)"), 45, "Points count only after"),
        (("### Result", "### Try (3 points)"), 45, "needs a `goal`"),
    ],
)
def test_a_mistake_is_named_by_its_line(edit, line, words):
    with pytest.raises(Mistake, match=words) as raised:
        read(ASSIGNMENT, *edit)
    assert raised.value.line == line


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (("z > 7.654321", "z < 26"), "does not hold: z = 26.23. A student has beta = 1.2."),
        (("0.2 to 1.2", "0.2 to 2.01"), "coupling must be a number from -2 to 2"),
        (("answer: z", "answer: abs(striped)"), "can read this answer in the number striped"),
        (("draw:", "draw:\n  spare: 1 to 3"), "spare is drawn, and never used"),
        (("50%", "0.001%"), "it is no goal"),
        (("answer: z", "answer: z * 2<<beta>>"), "write 2 * <<a>>"),
    ],
)
def test_the_check_tries_several_students(edit, words):
    assert words in " ".join(complete(checking(read(ASSIGNMENT, *edit), [0])))


def test_the_check_finds_an_answer_that_needs_a_number_which_nobody_is_told():
    text = ASSIGNMENT.replace("answer: z", "answer: z + <<more>>").replace("draw:", "draw:\n  more: 1 to 9")
    assert "depends on more, which students are never told" in complete(checking(read(text), [0]))[0]


def test_a_comment_in_a_list_is_withheld_and_code_that_is_no_figure_stays():
    text = ASSIGNMENT.replace("Make it common.", "- One\n\n  [//]: # (SECRET\n  too)\n- Two\n\n```configure\nx\n```")
    assert "SECRET" not in (copy := for_students(text)) and "- Two\n\n```configure\nx" in copy
    assert not read(text).steps[1].figure


def test_the_check_finds_an_answer_that_a_view_prints():
    text = ASSIGNMENT.replace("answer: z", "answer: plain").replace("- [ ] 8\n  > SECRET slip", "")
    assert complete(checking(read(text), [0])) == []
    assert "in the view states" in complete(checking(read(text, "[links]", "[links, states]"), [0]))[0]


def test_the_ready_assignment_passes_and_its_answers_are_those_of_the_textbook():
    lesson = load_course(READY).lessons["assignment"]
    assert complete(checking(lesson, [0])) == [] and BUILT_IN not in READY.parents
    assert sum(sum(step.points.values()) for step in lesson.steps) == 20
    for student in ("Student 001", "Student 002"):
        steps = with_answers(lesson, student).steps
        own = {name: value.replace("−", "-") for step in steps for name, value in step.drawn.items()}
        beta, cold, hot = float(own["coupling"]), 1, float(own["hot"])
        total = float(own["bias"]) + sum(int(bit) * w for bit, w in zip(own["image"], (1, 1, -1, -1), strict=True))
        gap, sigma, x = float(own["gap"]), float(own["sigma"]), float(own["noisy"])
        expected = {
            "three-pixels": 100 * math.exp(2 * beta) / (8 * math.cosh(beta) ** 2),
            "one-hidden-unit": 1 / (1 + math.exp(-total)),
            "a-swap": math.exp(-gap / cold - 0 / hot) / math.exp(-0 / cold - gap / hot),
            "the-way-back": ((x - 0.001 - 1) ** 2 - (x + 0.001 - 1) ** 2) / (2 * sigma**2) / 0.002,
        }
        found = {
            each.name: each.question.value(complete(first_numbers(each))) for each in steps if each.name in expected
        }
        assert found == pytest.approx(expected, rel=1e-4)


def test_the_manual_s_examples_pass_the_check():
    manual = (Path(__file__).parents[2] / "docs" / "homework.md").read_text("utf-8")
    whole, question = re.findall(r"````markdown\n(.*?)````", manual, re.DOTALL)
    for text in (whole, f"# L\n## S\n```experiment\nname: three-pixels\n```\n{question}"):
        lesson = read(text)
        assert complete(checking(lesson, [0])) == []
        numbers = complete(ExperimentRun(lesson.steps[0].setup, {}, 0).running()).numbers
        assert lesson.steps[0].question.value(numbers) == pytest.approx(numbers["z"])


def test_any_lesson_of_the_course_can_be_made_an_assignment():
    for lesson in load_course(BUILT_IN).lessons.values():
        full = read_lesson(lesson.markdown.replace("---\n", "---\nassignment: id\n", 1), lesson.path)
        copy = students_copy(full, "017")
        for ours, theirs in zip(full.steps, copy.steps, strict=True):
            assert (Asked.of(full, ours), ours.challenge) == (Asked.of(copy, theirs), theirs.challenge)
            feedback = [choice.feedback for choice in theirs.question.choices] if theirs.question else []
            assert not any([*feedback, theirs.result, theirs.explanation and theirs.explanation.model_answer])


def test_a_range_gives_its_values_as_a_person_writes_them():
    def values(text):
        return read_header(f"---\nassignment: id\ndraw: {{x: {text}}}\n---")[0].draws["x"]

    assert values("-.2 to 0.35 by 0.1") == ("−0.2", "−0.1", "0", "0.1", "0.2", "0.3")
    assert values("from −10 to 100 in steps of 55") == ("−10", "45", "100")
