"""How long `lrbm lesson replay` takes on a class's hand-ins of the ready assignment, and whom it flags.

python benchmarks/marking.py [--students N] [--keep FOLDER]

The hand-ins are made by the lab's own code, and packed as Moodle packs them. One student in fifty copies, one in ten
submits twice, one in ten zips the file, and one file is cut short. Each honest student's wrong number is right for some
classmate, which is the worst case for the flags.
"""

import argparse
import csv
import io
import random
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from lrbm.engine.jobs import complete
from lrbm.lessons.course import load_course
from lrbm.lessons.homework.assignments import READY
from lrbm.lessons.homework.handin import HandIn, Record
from lrbm.lessons.homework.simulation import simulating
from lrbm.lessons.lesson import Lesson
from lrbm.lessons.questions import NumericQuestion

WRONG = 0.3  # the share of an honest student's steps
COPIES = "the whole file", "the file, renamed", "the answers", "the explanation"


def honest_class(lesson: Lesson, size: int, chance: random.Random) -> tuple[list[HandIn], list[HandIn]]:
    """Each student's hand-in with all answers right, and as they submit it."""
    words = re.findall(r"[a-z]{2,}", lesson.markdown.lower())
    numeric = {step.name for step in lesson.steps if isinstance(step.question, NumericQuestion)}
    right, submitted = [], []
    for number in range(1, size + 1):
        text = " ".join(chance.choices(words, k=chance.randint(20, 90)))
        right.append(complete(simulating(lesson, f"Student {number:03}", f"{number:06}", explanation=text)))
    for hand_in in right:
        wrong = {step.name for step in lesson.steps if chance.random() < WRONG}
        own = complete(simulating(lesson, hand_in.student, hand_in.student_id, wrong - numeric))
        for place, record in own.records.items():
            answer = chance.choice(right).records[place].answer if place[1] in wrong & numeric else record.answer
            own.records[place] = replace(record, answer=answer, explanation=hand_in.records[place].explanation)
        submitted.append(replace(own, saved="2026-10-02T12:00:00Z"))
    return right, submitted


def copied(kind: str, own: HandIn, other: HandIn) -> HandIn:
    def mixed(mine: Record, theirs: Record) -> Record:
        if kind == "the answers":
            return replace(mine, answer=theirs.answer)
        return replace(mine, explanation=theirs.explanation)

    if kind == "the whole file":
        return other
    if kind == "the file, renamed":
        records = {
            place: replace(each, explanation=own.records[place].explanation) for place, each in other.records.items()
        }
        return replace(own, records=records)
    return replace(own, records={place: mixed(each, other.records[place]) for place, each in own.records.items()})


def zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return file.getvalue()


def download(size: int) -> tuple[bytes, set[str], set[str]]:
    """Moodle's zip, the students who copied, and those of whom only the words were copied."""
    (lesson,), chance = load_course(READY).lessons.values(), random.Random(0)
    right, submitted = honest_class(lesson, size, chance)
    files, copiers, sources = {}, set(), set()
    for at, hand_in in enumerate(submitted):
        folder = f"{hand_in.student}_{1000 + at}_assignsubmission_file"
        if at % 50 == 7:
            kind = COPIES[len(copiers) % len(COPIES)]
            copiers.add(hand_in.student)
            sources |= {right[at - 1].student} if kind == "the explanation" else set()
            hand_in = copied(kind, hand_in, right[at - 1])
        if at % 10 == 3:
            files[f"{folder}/earlier.json"] = replace(right[at], saved="2026-10-01T12:00:00Z").to_bytes()
        if at % 10 == 5:
            files[f"{folder}/work.zip"] = zipped({"hand-in.json": hand_in.to_bytes()})
        else:
            files[f"{folder}/hand-in.json"] = hand_in.to_bytes()[: 999 if at == 1 else None]
    return zipped(files), copiers, sources


def timed(command: list[str]) -> tuple[float, float]:
    """The seconds that it takes, and the longest of them in which it shows nothing new."""
    moments = [time.perf_counter()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, bufsize=0) as process:
        while process.stderr and process.stderr.read(4096):
            moments.append(time.perf_counter())
    if process.returncode:
        sys.exit(f"This failed: {' '.join(command)}")
    moments.append(time.perf_counter())
    return moments[-1] - moments[0], max(later - earlier for earlier, later in pairwise(moments))


def measure(size: int, folder: Path) -> None:
    contents, copiers, sources = download(size)
    (archive := folder / "download.zip").write_bytes(contents)
    arguments = "lesson", "replay", archive, "--lessons", READY, "--out", folder / "report"
    seconds, silence = timed([sys.executable, "-m", "lrbm", *map(str, arguments)])
    with (folder / "report" / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    flagged = {row["Full name"] for row in rows if row["Flags"] not in ("", "no hand-in")}
    print(
        f"{len(rows)} rows of grades for {size} students, in {seconds:.1f} s; at most {silence:.1f} s without progress."
    )
    print(f"The report has {(folder / 'report' / 'report.html').stat().st_size / 2**20:.1f} MB.")
    honest = size - len(copiers | sources)
    print(f"Flagged: {len(flagged & copiers)} of {len(copiers)} who copied,", end=" ")
    print(f"{len(flagged & sources)} of {len(sources)} whose words were copied,", end=" ")
    print(f"and {len(flagged - copiers - sources)} of the other {honest}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--students", type=int, default=300, metavar="N")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where to leave the zip and the report")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (place := options.keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        measure(options.students, place)
