"""marks.csv, in which a lecturer marks by hand. A replay reads it, and never changes it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path

from lrbm.engine.errors import LabError
from lrbm.engine.figures.spreadsheet import csv_bytes
from lrbm.engine.io.data.entries import listed, shown

MOST_BYTES = 64 * 2**20
# The key's first letters carry the sheet's version, and keep a spreadsheet from taking it for a number.
KEY_START = "m1-"
_COLUMNS = "Key", "Question", "Student", "Mark", "Out of", "Comment", "Answer", "Asked"
_NAME = re.compile(r"marks.*\.(csv|tsv|txt)", re.IGNORECASE)
_WORKBOOK = re.compile(r"marks.*\.(xlsx?|ods|numbers)", re.IGNORECASE)
_KEY = re.compile(r"m(\d+)-[0-9a-f]+")
_MARK = re.compile(r"\+?(\d{1,4}(?:[.,]\d*)?|[.,]\d+)\s*(%?)")
_ROWS_ABOVE_HEADER = 20


@dataclass(frozen=True)
class Row:
    """One thing to mark by hand."""

    key: str
    question: str
    student: str
    out_of: float
    answer: str
    asked: str


@dataclass(frozen=True)
class Mark:
    """What the lecturer wrote in a row."""

    share: float | None  # of the row's points, so that it outlasts a change of the rubric; None if it is left empty
    comment: str
    where: str = field(compare=False)
    student: str = field(compare=False)


@dataclass
class Sheets:
    """All the sheets of marks in a folder."""

    marks: dict[str, Mark] = field(default_factory=dict)  # by key, for every row
    notes: list[str] = field(default_factory=list)

    def add(self, key: str, mark: Mark) -> None:
        """Several people may each fill in a copy."""
        other = self.marks.setdefault(key, mark)
        if None not in (mark.share, other.share) and mark.share != other.share:
            raise LabError(f"{other.where} and {mark.where} give different marks for one answer: delete one of them.")
        given = other if mark.share is None else mark
        comment = " ".join(dict.fromkeys(filter(None, (other.comment, mark.comment))))
        self.marks[key] = Mark(given.share, comment, given.where, given.student)


def is_sheet(name: str) -> bool:
    return bool(_NAME.fullmatch(name) or _WORKBOOK.fullmatch(name))


def read_sheets(folder: Path) -> Sheets:
    sheets = Sheets()
    paths = sorted(path for path in folder.iterdir() if path.is_file()) if folder.is_dir() else []
    for path in paths:
        if _NAME.fullmatch(path.name):
            for key, mark in read_sheet(path):
                sheets.add(key, mark)
        elif _WORKBOOK.fullmatch(path.name):
            twin = path.with_suffix(".csv")
            if not twin.exists() or twin.stat().st_mtime < path.stat().st_mtime:
                sheets.notes.append(f"{path.name} is not read: save it as CSV (UTF-8), under the name {twin.name}.")
    if garbled := next((mark for mark in sheets.marks.values() if "\N{REPLACEMENT CHARACTER}" in mark.comment), None):
        sheets.notes.append(f"The comment in {garbled.where} has lost letters: save the sheet as CSV (UTF-8).")
    return sheets


def read_sheet(path: Path) -> list[tuple[str, Mark]]:
    """Each row's key and mark. One refusal names all the rows that cannot be read."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise LabError(f"{path} is larger than the limit, {MOST_BYTES // 2**20} MB.")
        # Keys and marks are ASCII, so they are whole in whichever code page Excel has saved them.
        text = path.read_text("utf-8-sig", "replace")
    except OSError as error:
        raise LabError(f"Cannot open {path}: {error.strerror}.") from error
    if "\0" in text:
        raise LabError(f"{path} is not UTF-8 text: save it as CSV (UTF-8).")
    marks, mistakes = [], []
    for number, cells in _rows(text, path):
        where = f"row {number} of {path.name}"
        try:
            if found := _mark(cells, where):
                marks.append(found)
        except LabError as error:
            mistakes.append((number, str(error)))
    if mistakes:
        (number, cause), *others = mistakes
        also = f" Look at row{'s' * (len(others) > 1)} {listed([str(n) for n, _ in others], 10)} too." if others else ""
        raise LabError(f"Row {number} of {path}: {cause}{also}")
    return marks


def _rows(text: str, path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The cells of each row below the header, by their heading in small letters."""
    for separator in ",;\t|":
        rows = enumerate(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 1)
        try:
            headers = (list(map(_heading, cells)) for _, cells in islice(rows, _ROWS_ABOVE_HEADER))
            header = next((each for each in headers if {"key", "mark", "out of"} <= set(each)), None)
        except csv.Error:
            continue
        if header:
            if header.count("mark") > 1:
                raise LabError(f"{path} has two columns with the heading Mark: rename the one that does not count.")
            try:
                for number, cells in rows:
                    # After a quotation mark that is never closed, one cell would hide all the rows below.
                    if any(re.search(rf"\n\W*{KEY_START}[0-9a-f]{{12}}", cell) for cell in cells):
                        raise LabError(f"A quotation mark in row {number} of {path} is never closed.")
                    # As when a decimal comma is typed into the file itself, which moves every later cell.
                    if any(map(str.strip, cells[len(header) :])) and cells[header.index("mark")].strip():
                        raise LabError(f"Row {number} of {path} has more cells than the header: give each a heading.")
                    yield number, dict(zip(header, (cell.strip() for cell in cells), strict=False))
            except csv.Error as error:
                raise LabError(f"{path} is damaged: a quotation mark is never closed, or a cell is huge.") from error
            return
    raise LabError(f"{path} has no row with the headings Key, Mark and Out of. If it holds no marks, rename it.")


def _heading(cell: str) -> str:
    return " ".join(cell.casefold().replace("_", " ").split())


def _mark(cells: dict[str, str], where: str) -> tuple[str, Mark] | None:
    key, student = cells.get("key", "").lower(), cells.get("student", "")
    written = unicodedata.normalize("NFKC", cells.get("mark", ""))  # some keyboards type wide digits
    if not (match := _KEY.fullmatch(key)):
        # Sums, titles and repeated headings have no key, and no answer either.
        if _MARK.fullmatch(written) and cells.get("answer"):
            raise LabError("it has a mark, but its key is gone or changed.")
        return None
    if not key.startswith(KEY_START):
        raise LabError(f"a newer LRBM Lab wrote it, in format version {match[1]}.")
    share = None
    if written:
        if not (most := _number(cells.get("out of", ""))):
            raise LabError(f"Out of must be a number above 0, not {shown(cells.get('out of', ''), 30)!r}.")
        points = _number(written)
        share = None if points is None else points / (100 if written.endswith("%") else most)
        if share is None or share > 1:
            raise LabError(f"a mark is a number from 0 to {most:g}, or a percentage, and not {shown(written, 30)!r}.")
    return key, Mark(share, cells.get("comment", ""), where, student)


def _number(text: str) -> float | None:
    return float(match[1].replace(",", ".")) if (match := _MARK.fullmatch(text)) else None


def new_sheet_path(folder: Path) -> Path:
    """marks.csv, or for answers that came later marks-2.csv, and so on."""
    paths = (folder / ("marks.csv" if number == 1 else f"marks-{number}.csv") for number in count(1))
    return next(path for path in paths if not path.exists())


def sheet_bytes(rows: list[Row]) -> bytes:
    return csv_bytes([_COLUMNS, *map(_cells, rows)])


def _cells(row: Row) -> list[str]:
    """On one line, so that no spreadsheet breaks it. Quotation marks keep 007 from becoming 7, and 1/2 a date."""
    student = row.student if row.student[:1].isalpha() else f"“{row.student}”"
    cells = row.key, row.question, student, "", f"{row.out_of:g}", "", f"“{row.answer}”", row.asked
    return [" ".join(cell.split()) for cell in cells]
