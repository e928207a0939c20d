import pytest

from lrbm.engine.errors import LabError
from lrbm.lessons.claims import Comparison

NUMBERS = {"a": 2.0, "b": -0.5, "local.c": 0.0}


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("a > b", True),
        ("a < b", False),
        ("1 < a < 2", False),
        ("1 < a ≤ 2", True),
        ("a = 4 * −b", True),
        ("A == 2.001", False),
        ("abs(b) = 50%", True),
        ("(a + b) / 3 >= 0.5 - local.c", True),
        ("a / local.c > 0", False),
    ],
)
def test_a_comparison_holds_or_not(text, holds):
    assert Comparison.read(text, NUMBERS).holds(NUMBERS) is holds


@pytest.mark.parametrize(
    "text", ["a", "", "a > ", "a != b", "a in b", "a.real.imag > 0", "max(a) > 0", "'a' < 'b'", "9**9**9 > a", "a > \0"]
)
def test_anything_else_is_refused(text):
    with pytest.raises(LabError, match="Cannot read"):
        Comparison.read(text, NUMBERS)
