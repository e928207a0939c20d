import json
import re
from pathlib import Path

import pytest

import lrbm
from lrbm.engine.jobs import complete
from lrbm.lessons.course import BUILT_IN, load_course
from lrbm.lessons.experiment_run import ExperimentRun

COURSE = load_course(BUILT_IN)
TESTS = Path(__file__).parents[1]


def test_the_course_has_fifteen_short_lessons_that_each_ask_for_an_explanation():
    assert COURSE.broken == ()
    assert len(COURSE.lessons) == 15
    for lesson in COURSE.lessons.values():
        assert 5 <= lesson.minutes <= 10
        assert any(step.explanation for step in lesson.steps)
        assert all(step.question and (not step.setup or step.setup.claims) for step in lesson.steps)


@pytest.mark.parametrize("lesson", COURSE.lessons.values(), ids=COURSE.lessons)
def test_a_lesson_s_claims_hold_and_its_steps_have_all_that_they_show(lesson, cli):
    (checked,) = cli.json("lesson", "check", lesson.path, "--seeds", 1)["lessons"]
    assert checked == {"name": lesson.name, "claims": checked["claims"], "passed": True, "failures": []}
    for setup in (step.setup for step in lesson.steps if step.setup):
        trial = complete(ExperimentRun(setup, {}, 0).running())
        assert set(trial.numbers) == set(setup.all_numbers)
        assert all(trial.films((view,)) for view in (*setup.views, *setup.before))
        assert max(len(json.dumps(figure)) for film in trial.films(setup.views) for _, figure in film) < 50_000


def test_the_example_in_the_teaching_guide_passes(tmp_path):
    guide = (TESTS.parent / "docs" / "lessons.md").read_text("utf-8")
    (tmp_path / "example.md").write_text(re.search(r"````markdown\n(.*?)````", guide, re.DOTALL)[1], "utf-8")
    assert lrbm.check_lessons(tmp_path, seeds=1) == [{"name": "example", "claims": 3, "passed": True, "failures": []}]


def test_a_false_claim_a_hollow_goal_and_a_broken_file_fail_with_their_lines(tmp_path, cli):
    sample = (TESTS / "samples" / "lesson-v1.md").read_text("utf-8")
    for name, old, new in (
        ("good", "", ""),
        ("false", "/ 2", "/ 200"),
        ("hollow", "> 20%", "> 0"),
        ("typo", "views", "vews"),
    ):
        (tmp_path / f"{name}.md").write_text(sample.replace(old, new, 1), "utf-8")
    status, out, _ = cli("lesson", "check", tmp_path, "--seeds", 2, "--json")
    lessons = {each["name"]: each for each in json.loads(out)["lessons"]}
    assert status == 1
    assert [name for name, each in lessons.items() if each["passed"]] == ["good"]
    assert lessons["good"]["claims"] == 5
    assert [re.findall(r"md:(\d+): With seed (\d)", each) for each in lessons["false"]["failures"]] == [
        [("33", "0")],
        [("33", "1")],
    ]
    assert "hollow.md:36: With seed 0, `after > 0` holds before anything is changed" in lessons["hollow"]["failures"][0]
    assert "typo.md:30: There is no key 'vews' here; did you mean views?" in cli("lesson", "check", tmp_path)[1]


def test_checking_nothing_is_refused(tmp_path, cli):
    assert "There is no lesson in" in cli.refusal("lesson", "check", tmp_path)
    assert "Cannot open the lessons in" in cli.refusal("lesson", "check", tmp_path / "missing")
    assert "seeds must be" in cli.refusal("lesson", "check", "--seeds", 0)
