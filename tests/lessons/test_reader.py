from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lrbm.engine.errors import LabError
from lrbm.lessons.course import BUILT_IN, MOST_BYTES, load_course
from lrbm.lessons.glossary import Glossary
from lrbm.lessons.mistakes import Mistake
from lrbm.lessons.reading.reader import read_lesson

SAMPLE = (Path(__file__).parents[1] / "samples" / "lesson-v1.md").read_text("utf-8")


def read(text):
    return read_lesson(text, Path("3-noise.md"))


def essence(lesson):
    step = lesson.steps[0]
    setup, choices = step.setup, [(each.source, each.right, each.feedback) for each in step.question.choices]
    claims = [(claim.comparison.names, claim.chosen, claim.expected) for claim in setup.claims]
    return lesson.title, lesson.minutes, choices, setup.settings, setup.controls, setup.views, setup.numbers, claims


def test_a_lesson_of_format_1_is_read():
    lesson = read(SAMPLE)
    first, second = lesson.steps
    assert (lesson.name, lesson.title, lesson.minutes) == ("noise", "Noise and neighbours", 3)
    assert (first.name, second.name) == ("a-noisy-digit", "two-methods")
    assert ["math", "0.15"] in first.text[0]
    assert [(choice.text, choice.right) for choice in first.question.choices] == [(["Yes"], True), (["No"], False)]
    assert first.question.choices[1].feedback == [["p", "Only ", ["number", "after"], " are still wrong."]]
    assert first.setup.settings == {"method": "greedy", "noise": 0.15}
    assert first.setup.controls == {"noise": (0.05, 0.15, 0.45)}
    assert [claim.line for claim in first.setup.claims] == [33, 35, 36, 37]
    assert first.explanation.model_answer == [["p", "The neighbours are then wrong almost as often as right."]]
    assert [variant.label for variant in second.setup.variants] == ["greedy", "Gibbs sampling"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "  \n"),
        ("---\nformat", "\ufeff---\nformat"),
        ("---\nformat", "\n\n---\nformat"),
        (" ", "\N{NO-BREAK SPACE}"),
        ("format: 1\n", ""),
        ("- [x]", "- [X]"),
        ("- [", "* ["),
        ("- [ ]", "- []"),
        ("\n- [ ]", "\n\n- [ ]"),
        ("  > ", "> "),
        ("### Predict", "### PREDICT:"),
        ("```experiment", "```yaml Experiment"),
        ("```", "~~~"),
        ("name: denoising", "Name: Denoising"),
        ("  method: greedy\n  noise: 0.15", "\tmethod: Greedy\n\tnoise: 15e-2"),
        ("[before, after]", "before, after"),
        ("[0.05, 0.15, 0.45]", "0.05, 0.15, 0.45"),
        ("{{after}}", "{{ After }}"),
    ],
)
def test_a_lesson_as_people_type_and_save_it_reads_the_same(tmp_path, old, new):
    assert old in SAMPLE
    (tmp_path / "Noise.MD").write_bytes(SAMPLE.replace(old, new).encode())
    course = load_course(tmp_path)
    assert course.broken == ()
    assert essence(course.lessons["noise"]) == essence(read(SAMPLE))


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("format: 1", "format: 3", 2, "in format version 3, and this one reads up to 2"),
        ("minutes: 3", "minutes: a few", 3, "minutes must be a whole number"),
        ("minutes: 3", "minute: 3", 3, "did you mean minutes?"),
        ("# Noise and", "Noise and", 1, "one title"),
        ("## Two methods", "## A noisy digit", 50, "a title of its own"),
        ("### Predict", "### Predcit", 14, "did you mean predict?"),
        ("### Predict", "Predict", 18, "need a heading above them"),
        ("[x]", "[ ]", 18, "No answer is marked as right"),
        ("- [ ] No", "- [ ] Yes", 14, "different answers"),
        ("- [ ] No", "- No", 20, "Write a wrong answer as"),
        ("  > Only {{after}} are still wrong.\n", "", 20, "no feedback"),
        ("Only {{after}}", "Only {{afterr}}", 21, "did you mean after?"),
        ("of the noise go", "of {{before}} go", 16, "after an experiment has run"),
        ("How much noise", "![a](b.png)", 8, "There is no file 'b.png'"),
        ("```experiment", "```yaml", 23, "open the block with ```experiment"),
        ("name: denoising", "name: denoise", 24, "did you mean denoising?"),
        ("method: greedy", "methd: greedy", 26, "did you mean method?"),
        ("method: greedy", "method: greedy: yes", 26, "not valid YAML"),
        ("method: greedy", "noise: 0.1", 27, "noise is given twice"),
        ("noise: 0.15", "noise: 0,15", 27, "noise must be a number from 0 to 0.5, not '0,15'"),
        ("0.05, 0.15, 0.45", "0.05, 0.45", 29, "the one that it starts at, 0.15"),
        ("views: [images]", "views: [image]", 30, "did you mean images?"),
        ("views: [images]", "views: [images", 30, "not valid YAML"),
        ("before / 2", "before ** 2", 33, "Cannot read"),
        ("after < before / 2", "__import__('os').getpid() > 0", 33, "Cannot read"),
        ("with: {noise: 0.05}", "with: {noise: 0.06}", 34, "noise must be one of 0.05, 0.15, 0.45"),
        ("solution: {noise: 0.45}\n", "", 36, "go together"),
        ("> The neighbours", "The neighbours", 44, "a model answer"),
        ("  greedy: {method: greedy}\n", "", 56, "2 to 4 variants"),
        ("greedy.rises <", "rises <", 61, "There is no number 'rises'"),
        ("denoising\nsettings: {sweeps: 30}", "likelihood\nsettings: {updates: 1e9}\n#", 57, "no setting 'method'"),
    ],
)
def test_a_mistake_is_named_with_its_line(old, new, line, message):
    assert old in SAMPLE
    with pytest.raises(Mistake) as raised:
        read(SAMPLE.replace(old, new, 1))
    assert message in str(raised.value)
    assert raised.value.line == line


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("updates: 1e9", "at most 20,000 updates"),
        ("model: rbm, hidden: 60000", "the limit is 32 MB"),
        ("data: /etc/passwd", "outside the lesson's folder"),
        ("data: mnits", "data must be one of mnist"),
        ("preset: lsrbm, pretrained: yes, radius: 3", "radius cannot be set for a pretrained run"),
    ],
)
def test_a_lesson_cannot_ask_for_too_much(given, message):
    with pytest.raises(Mistake, match=message) as raised:
        read(f"# A\n## B\n```experiment\nname: fantasies\nsettings: {{{given}}}\n```")
    assert raised.value.line == 5


def test_html_and_script_links_stay_text():
    text = read("# A\n## B\n<b onclick=x>c</b> [d](javascript:e) [f](https://example.org) [g](/h)").steps[0].text
    assert text == [["p", "<b onclick=x>c</b> [d](javascript:e) ", ["a", "https://example.org", "f"], " ", "g"]]


def test_broken_files_are_listed_and_the_others_load_in_order(tmp_path):
    for name in ("10-late.md", "2-early.md", "3-early.md", "01-energy.md", "README.md", "._junk.md", "notes.txt"):
        (tmp_path / name).write_text(SAMPLE, "utf-8")
    (tmp_path / "latin.md").write_bytes("# A\n\n## Café".encode("latin-1"))
    (tmp_path / "huge.md").write_text("a" * (MOST_BYTES + 1))
    (tmp_path / "glossary.md").write_text("## spin\nPlus or minus one.")
    course, usual = load_course(BUILT_IN, tmp_path), load_course(BUILT_IN)
    assert list(course.lessons) == [*usual.listed[:11], "early", "late", *usual.listed[11:]]
    assert course.lessons["energy"].title == "Noise and neighbours"
    assert set(course.glossary.entries) == {*usual.glossary.entries, "spin"}
    assert [str(broken).removeprefix(f"{tmp_path}/")[:39] for broken in course.broken] == [
        "3-early.md:1: 2-early.md has the name '",
        "huge.md:1: The file is larger than the ",
        "latin.md:3: The file is not UTF-8 text:",
    ]
    with pytest.raises(LabError, match="Cannot open the lessons"):
        load_course(tmp_path / "missing")


def test_the_glossary_marks_the_first_mention_of_the_longest_term():
    glossary = Glossary().extended("## energy, energies\nA score.\n## free energy\nSummed.")
    marked = glossary.marked([["p", "Free energy, energies, energy", ["code", "energy"]]], set())
    terms = ["term", "free energy", "Free energy"], ["term", "energy", "energies"]
    assert marked == [["p", "", terms[0], ", ", terms[1], ", energy", ["code", "energy"]]]


PIECES = st.sampled_from([*"[]{}:#>-*&!|`$%\n\t\0'\"", "\n  ", "```", "---", "{{", "- [x]", "\n## ", "\n### ", "1e999"])


@settings(max_examples=100)
@given(st.lists(st.tuples(st.integers(0, len(SAMPLE)), st.integers(0, 12), PIECES | st.text(max_size=3)), max_size=4))
def test_a_damaged_lesson_loads_or_names_a_line(edits):
    text = SAMPLE
    for start, length, new in edits:
        text = text[:start] + new + text[start + length :]
    try:
        assert read(text).steps
    except Mistake as mistake:
        assert 1 <= mistake.line <= len(text.splitlines()) + 1
        assert "\n" not in str(mistake)


def test_a_drawing_in_a_fence_called_figure_stays_text_as_in_version_1():
    (step,) = read_lesson("# Old\n\n## Sketch\n\n```figure\nv --- h\n```\n", Path("old.md")).steps
    assert step.figure is None
    assert "v --- h" in str(step.text)
