"""Questions that are answered with a number."""

import math
from pathlib import Path

import pytest

from lrbm.engine.errors import LabError
from lrbm.engine.jobs import complete
from lrbm.lessons.checks.assignment_checking import numeric_failures
from lrbm.lessons.homework.expressions import Expression
from lrbm.lessons.homework.handin import Record
from lrbm.lessons.homework.judging import judging
from lrbm.lessons.homework.typed_numbers import read_number
from lrbm.lessons.mistakes import Mistake
from lrbm.lessons.reading.reader import read_lesson

TYPED = {
    0.25: [
        "0.25",
        "0,25",
        " .25 ",
        ",25",
        "25%",
        "25 %",
        "25 per cent",
        "1/4",
        "¼",
        "2.5e-1",
        "2,5E−1",
        "= 0.25",
        "０．２５",
    ],
    -0.001: ["-1e-3", "−0,001", "– 0.001", "-0.1%", "-1 × 10^-3", "−10⁻³", "-1*10^(-3)", "-1/1000", "-1x10^−3"],
    1234.5: ["1 234,5", "1,234.5", "1.234,5", "1'234.5", "1\u202f234.5", "+1234.50", "1.2345·10³"],
    1234567: ["1,234,567", "1.234.567", "1 234 567", "1234567."],
    1.234: ["1.234", "1,2340", "1,234e0"],
}


def test_a_number_is_read_as_people_type_it():
    for value, texts in TYPED.items():
        assert {text: read_number(text) for text in texts} == dict.fromkeys(texts, pytest.approx(value))
    assert read_number("12 %", "%") == read_number("12", "%") == read_number("12 Nats", "nats") == 12


@pytest.mark.parametrize("text", ["", "x", "1 2", "1,2,3", "1.2.3", "1½", "2³", "1e", "nan", "1/0", "1e999", "0.2-0.3"])
def test_what_is_not_one_number_is_refused(text):
    with pytest.raises(LabError, match="number"):
        read_number(text)


def test_a_comma_that_could_mean_two_things_is_not_guessed():
    with pytest.raises(LabError, match=r"could mean 1\.250 or 1250"):
        read_number("1,250")


def test_an_expression_is_arithmetic_and_nothing_else():
    def value(text):
        return Expression.read(text, ["a", "b.z"]).value({"a": 2, "b.z": 3})

    assert value("2 * (2 × cosh(A))^2 − b.z") == pytest.approx(8 * math.cosh(2) ** 2 - 3)
    assert (value("−3^2"), value("-3^2"), value("a −3^2"), value("min(1, 50%)")) == (9, -9, -7, 0.5)
    for text in ("open('x')", "a.b.c", "[1]", "a < 3", "log(1, 2)", "0,5", "9^9^9", "1 / (a - 2)", "sqrt(-a)"):
        with pytest.raises(LabError):
            value(text)


def step(block, after="> Why."):
    text = f"# L\n## S\n### Predict (1.5 points)\nZ?\n```number\n{block}\n```\n{after}\n\n"
    experiment = "```experiment\nname: three-pixels\nsettings: {coupling: 0.5}\n```"
    return read_lesson(text + experiment, Path("l.md")).steps[0]


@pytest.mark.parametrize(
    ("block", "right", "wrong"),
    [
        ("answer: 0.3\ntolerance: 0.01", ["0.31", "0.29", "30%"], ["0.3101", "-0.3", "30"]),
        ("answer: -200\ntolerance: ± 5%", ["-190", "-210"], ["-189", "200"]),
        ("answer: 0\ntolerance: 0.1 or 5%", ["0.1"], ["0.11"]),
        ("answer: z\ntolerance: 0.01", ["10.17"], ["10.19", "8"]),  # 2 (2 cosh ½)²
        ("answer: 100 * exp(2 * coupling) / z\ntolerance: 0.1\nunit: %", ["26.7", "26,7 %"], ["0.267"]),
    ],
)
def test_an_answer_is_right_within_its_tolerance(block, right, wrong):
    asked = step(block)
    verdicts = [complete(judging(asked, Record(answer))).right for answer in [*right, *wrong, "many", None]]
    assert verdicts == [True] * len(right) + [False] * len(wrong) + [None, None]
    assert asked.points == {"question": 1.5}


@pytest.mark.parametrize(
    ("block", "after", "line", "words"),
    [
        ("answer: z", "> Why.", 5, "needs `answer:` and `tolerance:`"),
        ("answer: plane\ntolerance: 1", "> Why.", 6, "did you mean plain"),
        ("answer: 1 / (coupling - 0.5)\ntolerance: 1", "> Why.", 6, "has no value for coupling = 0.5"),
        ("answer: z\ntolerance: -1", "> Why.", 7, "negative"),
        ("answer: z\ntolerance: 1", "", 5, "no feedback"),
        ("answer: z\ntolerance: 1", "> Why.\n\n- [x] 8\n  > No.", 11, "only tempting wrong ones"),
    ],
)
def test_a_mistake_is_named_by_its_line(block, after, line, words):
    with pytest.raises(Mistake, match=words) as raised:
        step(block, after)
    assert raised.value.line == line


def test_the_check_finds_a_question_that_nobody_can_get_right():
    def failure(*arguments):
        return " ".join(text for _, text in complete(numeric_failures(step(*arguments), 0)))

    assert failure("answer: z\ntolerance: 1%") == ""
    assert "no right answer" in failure("answer: log(-z)\ntolerance: 1%")
    assert "tolerance above 0" in failure("answer: z\ntolerance: 0")
    assert "listed as wrong" in failure("answer: z\ntolerance: 5%", "> Why.\n\n- [ ] 10\n  > No.")
