import shutil
from pathlib import Path

import pytest
from direct import Direct

from lrbm._lesson_folders import checked
from lrbm.engine.errors import LabError
from lrbm.lessons.course import BUILT_IN, load_course

SAMPLE = Path(__file__).parents[1] / "samples" / "course-v1"
USUAL = load_course(BUILT_IN)


def course_with(folder, outline):
    """Three lessons, with no built-in ones, which would take most of the time."""
    for file, title in (("1-one.md", "First, and easy"), ("2-two.md", "Second"), ("10-three_3.md", "Third")):
        (folder / file).write_text(f"# {title}\n## Step\n")
    (folder / "course.yaml").write_bytes(outline.encode())
    return load_course(folder)


def test_a_course_file_of_format_1_chooses_orders_and_hides_and_changes_no_number():
    course = load_course(BUILT_IN, SAMPLE)
    assert course.broken == ()
    assert (course.title, course.listed, course.hidden) == (
        "Patterns and probability",
        ("gibbs", "corners", "energy"),
        ("extra",),
    )
    assert course.introduction == [["p", "Three lessons for ", ["strong", "week 5"], "."]]
    assert course.numbered == (*USUAL.numbered[:11], "draft", "corners", "extra", *USUAL.numbered[11:])
    assert set(course.lessons) == set(course.numbered)  # for marking


@pytest.mark.parametrize(
    "outline",
    [
        "lessons:\n  - three-3\n  - one\n",
        "\ufeffLessons:\r\n- Three_3\r\n- ONE  # first\r\n",
        "---\nlessons: [10-three_3.md, 1-one]",
        "lessons: three 3, one,",
        "lessons:\n\t- Third\n\n\t- First, and easy",
    ],
)
def test_a_course_file_as_people_type_it_reads_the_same(tmp_path, outline):
    course = course_with(tmp_path, outline)
    assert (course.broken, course.listed, course.hidden) == ((), ("three-3", "one"), ())


@pytest.mark.parametrize(
    ("outline", "numbers"),
    [
        ("title: A", {"one": 1, "two": 2, "three-3": 3}),
        ("hidden: two", {"one": 1, "three-3": 3}),
        ("lessons: [two, three-3]", {"two": 2, "three-3": 3}),
        ("lessons: [two, one]", {"two": None, "one": None}),
    ],
)
def test_a_number_that_students_see_is_the_one_of_links(tmp_path, outline, numbers):
    course = course_with(tmp_path, outline)
    assert {name: course.number(name) for name in course.listed} == numbers
    assert all(course.find(str(number)) == name for name, number in numbers.items() if number)


def test_each_mistake_in_a_course_file_is_named_and_the_rest_applies(tmp_path):
    course = course_with(tmp_path, "titel: A\nlessons:\n- one\n- zebra\n- 2\n- one\nhidden: thre-3\n")
    assert [(each.line, str(each)[:34]) for each in course.broken[0].mistakes] == [
        (1, "There is no key 'titel' here; did "),
        (4, "There is no lesson 'zebra' here; c"),
        (5, "A number changes as lessons are ad"),
        (6, "The lesson one is named twice."),
        (7, "There is no lesson 'thre-3' here; "),
    ]
    assert (course.listed, course.hidden) == (("one", "two"), ("three-3",))


@pytest.mark.parametrize(
    ("outline", "message"),
    [
        ("lessons: [one", "not valid YAML"),
        ("- one\n- two", "name: value"),
        ("format: 2\nweeks: 3", "in format version 2"),
        ("", "lists its lessons below"),
        ("lessons:", "has no lesson"),
        ("chapters: [one]", "no key 'chapters'"),
        ("title: A\nomit: [one]", "no key 'omit'"),
    ],
)
def test_a_course_file_that_cannot_be_read_gives_away_no_lesson(tmp_path, outline, message):
    course = course_with(tmp_path, outline)
    assert message in course.obstacles[0].message
    assert course.listed == course.hidden == ()


def test_a_broken_lesson_keeps_its_number_and_a_broken_draft_troubles_nobody(tmp_path):
    course_with(tmp_path, "lessons: [one, three-3]")
    (tmp_path / "1-one.md").write_text("No title")
    (tmp_path / "2-two.md").write_text("Nor here")
    course = load_course(tmp_path)
    assert (course.listed, course.number("three-3")) == (("three-3",), 3)
    assert [each.path.name for each in course.obstacles] == ["1-one.md"]
    with pytest.raises(LabError, match="until a mistake in its file is mended"):
        course.offered("one")


def test_the_page_lists_opens_and_refuses_lessons_as_the_course_file_says(tmp_path):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    tab = Direct(lessons=tmp_path, query={"page": "learn"})

    def listed():
        return [(each["name"], each["number"]) for each in tab.shown["page"]["course"]["lessons"] if not each["hidden"]]

    assert listed() == [("gibbs", None), ("corners", None), ("energy", None)]
    assert "finish early" not in "".join(tab.frames)
    assert tab.follow(page="learn", lesson=14).shown["page"]["step"]["lesson"] == "extra"
    assert len(listed()) == 3
    tab.follow(page="learn", lesson=1, step=2).send("page", "join", address="http://lab/")
    assert tab.shown["page"]["join"]["url"] == "http://lab/?page=learn&lesson=energy&step=2"
    tab.send("page", "answer", choice=0)
    assert tab.follow(page="learn", lesson=12).shown["page"]["step"] is None
    assert not tab.send("page", "open", lesson="draft")
    assert tab.notices == [f"{start}The lesson draft is not part of this course." for start in ("In the link: ", "")]

    (tmp_path / "course.yaml").write_text("lessons: [gibbs]")
    tab.send("page", "open")
    assert listed() == [("gibbs", 3)]
    tab.send("page", "hand_in", student="Student 017")
    assert b'"energy"' in next(iter(tab.downloads.values()))


def test_the_check_names_a_course_file_that_is_not_read(tmp_path):
    (tmp_path / "quiz.md").write_text("# Quiz\n\n## One\n\nText.\n")
    (tmp_path / "course.yaml.txt").write_text("lessons: [energy]")
    (note,) = checked(tmp_path, [0], progress=False).notes
    assert note.startswith("course.yaml.txt is not read")
