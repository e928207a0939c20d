"""A small assignment, hand-ins for it, and a lecturer's desk on which they are marked."""

import csv
import io
import zipfile
from dataclasses import replace

import pytest

import lrbm
from lrbm.engine.jobs import complete
from lrbm.lessons import course as courses
from lrbm.lessons.homework.simulation import simulating

SUMS = "".join(
    f"""
## Sum {name}

### Question

What is twice <<{name}>>?

```number
answer: 2 * <<{name}>>
tolerance: 0
```
"""
    for name in "abc"
)
ASSIGNMENT = f"""---
assignment: name
draw: {{a: 100 to 999, b: 100 to 999, c: 100 to 999, coupling: 0.3 to 0.9 by 0.01}}
---

# Sums
{SUMS}
## Three pixels

```experiment
name: three-pixels
settings: {{coupling: <<coupling>>}}
controls: {{coupling: [<<coupling>>, 3]}}
views: [probabilities]
numbers: [plain]
claims:
  - plain < 45%
goal: plain > 45%
solution: {{coupling: 3}}
```

### Try

Make the plain images common.

### Explain (4 points)

Why do they become common?

> A strong coupling lowers the energy of every image whose neighbours agree, and so it raises its probability.
"""


class Desk:
    """The rules give 7 points, 2 for each sum and 1 for the goal, and the explanation is worth 4 more."""

    def __init__(self, folder):
        self.files, self.out, self.lesson = folder / "class", folder / "out", folder / "sums.md"
        self.files.mkdir()
        self.lesson.write_text(ASSIGNMENT, "utf-8")

    def hand_in(self, name, student_id="", saved="", **options):
        lesson = courses.load_course(self.lesson).lessons["sums"]
        return replace(complete(simulating(lesson, name, student_id, **options)), saved=saved)

    def put(self, files):
        for name, contents in files.items():
            (self.files / name).parent.mkdir(parents=True, exist_ok=True)
            (self.files / name).write_bytes(_as_bytes(contents))

    @staticmethod
    def zipped(files):
        with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, contents in files.items():
                archive.writestr(name, _as_bytes(contents))
        return file.getvalue()

    def mark(self, name="", **options):
        return lrbm.replay_hand_ins(self.files / name, self.out, lessons=self.lesson, **options)

    def flags(self):
        return {each["file"]: each["flags"] for each in self.mark()["students"] if each["flags"]}

    def reword(self, old, new):
        text = self.lesson.read_text("utf-8")
        assert old in text
        self.lesson.write_text(text.replace(old, new), "utf-8")

    def rows(self, name="grades.csv"):
        with (self.out / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def column(self, heading):
        return [row[heading] for row in self.rows()]

    def fill_in(self, marks, name="marks.csv", **columns):
        rows = [row | {"Mark": mark} | columns for row, mark in zip(self.rows(name), marks, strict=True)]
        with (self.out / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])


def _as_bytes(contents):
    return contents if isinstance(contents, bytes) else contents.to_bytes()


@pytest.fixture
def desk(tmp_path, monkeypatch):
    # Reading the built-in lessons would take most of each test's time.
    (tmp_path / "none").mkdir()
    monkeypatch.setattr(courses, "BUILT_IN", tmp_path / "none")
    return Desk(tmp_path)
