import pytest

import lrbm
from lrbm.lessons.checks.proofreading import slips
from lrbm.lessons.course import load_course


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("$p = {{after}}$", "{{after}} is not filled in"),
        ("###Explain", "a space after `###`"),
        (r"$\frac{1}{2$", "a `}` is missing"),
        (r"$$\frac{1}$$", r"`\frac` lacks an argument"),
        ("${x^}$", "`^` lacks an argument"),
        (r"$\alhpa$", r"no command \alhpa"),
        (r"$x \right)$", r"`\right` closes nothing"),
        (r"So $\beta is 1.", "never closed"),
    ],
)
def test_a_slip_is_named_with_its_line(text, message):
    ((line, found),) = slips(f"# Title\n\n## Step\n\nSome text.\n{text}\n")
    assert line == 6
    assert message in found


def test_sound_text_has_none():
    assert not list(slips(r"It costs $5, is #1, and has `$x` and $\frac12 \left\{ e^{-\sqrt{x_{i}}} \right. 5\%$."))


def test_a_lesson_with_an_unclosed_header_loads_and_fails_its_check(tmp_path):
    (tmp_path / "open.md").write_text("---\nminutes: 3\n\n# Title\n\n## Step\n")
    assert "open" in load_course(tmp_path).lessons
    (checked,) = lrbm.check_lessons(tmp_path, seeds=1)
    assert "open.md:1: The header is never closed" in checked["failures"][0]
