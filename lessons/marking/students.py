"""Which files are one student's, and which of their work counts."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lrbm.engine.io.data.entries import listed

from ..homework.drawing import identity
from ..homework.handin import HandIn, Record
from ..homework.rewording import Place
from .collecting import Collection, Submission
from .names import are_one, fits, is_mistyped_id, may_be
from .platforms import CANVAS, Submitter

SAME_NAME, SAME_ID = "same name", "same ID"


class Flag(NamedTuple):
    """Something that the lecturer should look at. It changes no points."""

    kind: str
    evidence: str


@dataclass(eq=False)
class Student:
    """One row of the grades."""

    key: str  # the same in every replay of these files
    submitter: Submitter | None
    files: list[Submission]  # those that count, the newest first; none if nothing could be read
    hand_in: HandIn = field(default_factory=HandIn)  # all their work
    flags: list[Flag] = field(default_factory=list)
    is_namesake: bool = False

    @property
    def file(self) -> str:
        return self.files[0].file if self.files else ""

    @property
    def name(self) -> str:
        """As typed, unless the platform knows better."""
        typed, who = self.hand_in.student, self.submitter
        if who and who.name and not (who.platform == CANVAS and fits(typed, who.name)) and not fits(who.name, typed):
            return who.name
        return typed or (str(who) if who else self.hand_in.student_id or self.file)

    @property
    def label(self) -> str:
        """The name, with what tells it from a namesake's."""
        return f"{self.name} ({self.submitter or self._own_mark})" if self.is_namesake else self.name

    @property
    def other_keys(self) -> list[str]:
        """What `key` was in an earlier replay, if a file has since brought the ID or the account."""
        return [] if self.is_namesake else _keys(self.hand_in)

    def may_have_corrected(self, other: "Student") -> bool:
        """Whether the two rows may be one student, who handed in again after correcting their name or ID."""
        ours, theirs = self.hand_in, other.hand_in
        if (self.submitter and other.submitter) or not are_one(self.name, other.name):
            return False
        return not (ours.student_id and theirs.student_id) or is_mistyped_id(ours.student_id, theirs.student_id)

    def is_flagged(self, kind: str) -> bool:
        return any(flag.kind == kind for flag in self.flags)

    @property
    def _own_mark(self) -> str:
        return f"ID {self.hand_in.student_id}" if self.hand_in.student_id else self.file

    def source(self, place: Place, part: str = "") -> Submission:
        """The newest file with that part of a record, or with work in it."""
        mine = self.hand_in.records[place]
        files = [each for each in self.files if place in each.hand_in.records]
        if part:
            return next(each for each in files if getattr(each.hand_in.records[place], part) == getattr(mine, part))
        return next((each for each in files if each.hand_in.records[place].has_work), files[0])


def students_of(found: Collection) -> tuple[list[Student], list[str]]:
    """The students in the order of their files, and a note on each file that does not count whole."""
    notes: list[str] = []
    students = [_student(files, notes) for files in _grouped(_believed(found.submissions))]
    by_account = {student.submitter: student for student in students}
    for who, unread in found.unreadable.items():
        if who not in by_account:
            students.append(Student(str(who), who, [], flags=[Flag("no hand-in", each.reason) for each in unread[:3]]))
        else:
            by_account[who].flags += [Flag("unread file", each.reason) for each in unread if each.may_be_hand_in][:3]
    first_unread = {str(who): unread[0].file for who, unread in found.unreadable.items()}
    students.sort(key=lambda each: min([one.file for one in each.files] or [first_unread[each.key]]))
    _tell_namesakes_apart(students, notes)
    return students, notes


def _believed(submissions: list[Submission]) -> list[Submission]:
    """Files such as homework_1_4711_ann.json look like Canvas's, but many people have them, and none is "homework"."""
    typed: dict[Submitter, set[str]] = defaultdict(set)
    for each in submissions:
        if each.submitter and each.submitter.platform == CANVAS and each.submitter.name:
            typed[each.submitter].add(each.hand_in.student)
    false = {
        who
        for who, names in typed.items()
        if len(set(map(identity, names))) > 1 and not any(may_be(name, who.name) for name in names)
    }
    return [replace(each, submitter=None) if each.submitter in false else each for each in submissions]


def _grouped(submissions: list[Submission]) -> list[list[Submission]]:
    """By account; a file without one by its ID; and a file without either by its name."""
    accounts: dict[Submitter, list[Submission]] = defaultdict(list)
    for each in submissions:
        if each.submitter:
            accounts[each.submitter].append(each)
    groups = list(accounts.values())
    known_as: dict[str, list[list[Submission]]] = defaultdict(list)

    def register(group: list[Submission], hand_in: HandIn) -> None:
        for key in _keys(hand_in):
            if not any(other is group for other in known_as[key]):
                known_as[key].append(group)

    for who, group in accounts.items():
        for each in group:
            # Whoever submits another student's file must not get that student's other files too.
            if may_be(each.hand_in.student, who.name):
                register(group, each.hand_in)
    loose = (each for each in submissions if not each.submitter)
    for each in sorted(loose, key=lambda each: not each.hand_in.student_id):
        near = {id(group): group for key in _keys(each.hand_in) for group in known_as[key]}.values()
        possible = [group for group in near if all(_may_share(each.hand_in, other.hand_in) for other in group)]
        holding = [group for group in possible if any(each.hand_in.is_within(other.hand_in) for other in group)]
        if len(possible) == 1 or holding:
            group = (holding or possible)[0]
        else:
            groups.append(group := [])
        group.append(each)
        register(group, each.hand_in)
    return groups


def _keys(hand_in: HandIn) -> list[str]:
    keys = ("ID", identity(hand_in.student_id)), ("name", identity(hand_in.student))
    return [f"{kind} {key}" for kind, key in keys if key]


def _may_share(one: HandIn, other: HandIn) -> bool:
    """Whether two files with the same name or ID can be one student's."""
    if one.student_id and other.student_id:
        return identity(one.student_id) == identity(other.student_id) and are_one(one.student, other.student)
    # A lesson's predictions are locked in, whereas an assignment's answers can be changed.
    return not any(
        record.answer and not record.drawn_for and other.record(*place).answer not in (None, record.answer)
        for place, record in one.records.items()
    )


def _student(files: list[Submission], notes: list[str]) -> Student:
    who = next((each.submitter for each in files if each.submitter), None)
    files, flags = sorted(files, key=_recency, reverse=True), []
    if who:
        for each in _of_other_people(files, who):
            flags.append(Flag("two names", f"{each.file} has the name “{each.hand_in.student}”, and is left out."))
            notes.append(flags[-1].evidence)
            files.remove(each)
    hand_ins = [each.hand_in for each in files]
    name = next((each.student for each in hand_ins if each.student), "")
    number = next((each.student_id for each in hand_ins if each.student_id), "")
    # Of files that hold the same, the one with the plainest name stays.
    for each in sorted(files, key=lambda each: each.file, reverse=True):
        fuller = (other for other in files if other is not each and _is_superseded(each, other, files))
        if other := next(fuller, None):
            notes.append(f"{each.file} is left out: {other.file} has the same name, and all of its answers.")
            files.remove(each)
    if len(files) > 1:
        older = listed([each.file for each in files[1:]], 5)
        notes.append(f"Of {older}, only what {files[0].file} lacks is counted: that is the same student's newest file.")
    who = next((each.submitter for each in files if each.submitter), who)
    hand_in = HandIn(name, _merged([each.hand_in for each in files]), number, hand_ins[0].saved)
    return Student(str(who) if who else (_keys(hand_in) or [files[0].file])[0], who, files, hand_in, flags)


def _is_superseded(one: Submission, other: Submission, files: list[Submission]) -> bool:
    """A student who goes back to an earlier answer saves a file that an older one holds, but one between does not."""
    at, other_at = files.index(one), files.index(other)
    return one.hand_in.is_within(other.hand_in) and other_at <= at + 1


def _of_other_people(files: list[Submission], who: Submitter) -> list[Submission]:
    """Those of an account's files that have another name than the one that fits it best."""
    typed = {each: each.hand_in.student for each in files}
    best = max(typed.values(), key=lambda name: (bool(name), fits(name, who.name), may_be(name, who.name)))
    return [each for each, name in typed.items() if not (are_one(name, best) or fits(name, who.name))]


def _recency(submission: Submission) -> tuple[object, ...]:
    """When it was saved. Earlier releases did not say: then the later upload, the fuller file, or "(2)" after "(1)"."""
    hand_in, upload = submission.hand_in, submission.submitter.upload if submission.submitter else 0
    work = sum(bool(part) for each in hand_in.records.values() for part in (each.answer, each.explanation, each.solved))
    stem = re.sub(r"\d+", lambda digits: digits[0].zfill(12), submission.file.rpartition(".")[0] or submission.file)
    return hand_in.saved, upload, work, stem


def _merged(hand_ins: list[HandIn]) -> dict[Place, Record]:
    """The first one's work, with what only later ones have. An assignment is never mixed from two sets of numbers."""
    numbers: dict[str, str] = {}
    for hand_in in hand_ins:
        for (lesson, _), record in hand_in.records.items():
            if record.has_work:
                numbers.setdefault(lesson, identity(record.drawn_for))
    records: dict[Place, Record] = {}
    for hand_in in hand_ins:
        for place, record in hand_in.records.items():
            if identity(record.drawn_for) == numbers.get(place[0], identity(record.drawn_for)):
                records[place] = _filled_in(records[place], record) if place in records else record
    return records


def _filled_in(newer: Record, older: Record) -> Record:
    if not newer.has_work and (older.has_work or not newer.first):
        return older
    answered = older if older.answer and not newer.answer else newer
    solved = older if older.solved and not newer.solved else newer
    explanation = newer.explanation or older.explanation
    return replace(answered, explanation=explanation, solved=solved.solved, saw_solution=solved.saw_solution)


def _tell_namesakes_apart(students: list[Student], notes: list[str]) -> None:
    by_name, by_id = defaultdict(list), defaultdict(list)
    for student in students:
        by_name[identity(student.name)].append(student)
        if student.hand_in.student_id:
            by_id[identity(student.hand_in.student_id)].append(student)
    for namesakes in (each for each in by_name.values() if len(each) > 1):
        for student in namesakes:
            student.is_namesake = True
        unsure = [each for each in namesakes if not (each.submitter or each.hand_in.student_id)]
        if unsure:
            files = listed([each.file or each.label for each in namesakes], 5)
            notes.append(f"{files} have the same name but different answers, so each is marked.")
            for student in unsure:
                student.flags.append(Flag(SAME_NAME, f"{notes[-1]} If they are one student's, take one away."))
        with_id = [each for each in namesakes if each.hand_in.student_id]
        for student in with_id:
            if others := [each.label for each in with_id if each is not student and student.may_have_corrected(each)]:
                evidence = f"The ID is nearly that of {listed(others)}. If it was corrected, take the older file away."
                student.flags.append(Flag(SAME_NAME, evidence))
    for sharing in by_id.values():
        for student in sharing:
            if others := [each.label for each in sharing if not are_one(each.hand_in.student, student.hand_in.student)]:
                evidence = f"The ID {student.hand_in.student_id} is also in the file of {listed(others)}."
                student.flags.append(Flag(SAME_ID, evidence))
