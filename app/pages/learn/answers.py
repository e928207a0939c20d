"""A student's answers in the course. All tabs of a browser share them, and the History keeps those replaced."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any

from lrbm.engine.errors import LabError
from lrbm.lessons.course import Course
from lrbm.lessons.homework.drawing import identity
from lrbm.lessons.homework.handin import HandIn, Record
from lrbm.lessons.homework.rewording import as_worded_now

from ...history.history import ALL_TABS, History
from ...history.store import Unavailable
from ...history.stored import stored_answers
from ...history.work import Summary, Work
from ...protocol.host import Host

Records = dict[tuple[str, str], Record]  # by lesson and step
_NOTHING = HandIn()
_WORTH_KEEPING = 10  # characters that one edit takes from an explanation
_QUOTED = 90  # characters of an explanation


def _fullness(record: Record) -> tuple[bool, ...]:
    """Orders the records of one step by how far the student came."""
    return bool(record.explanation), bool(record.solved), bool(record.first), bool(record.answer)


def _marked_part(progress: HandIn) -> object:
    """What a lecturer marks. A download is up to date for as long as this stays."""
    work = {
        key: (each.answer, each.explanation, each.solved) for key, each in progress.records.items() if each.has_work
    }
    return progress.student, progress.student_id, work


def _numbers_of(records: Records) -> dict[str, str]:
    """Whose numbers each assignment in them has."""
    return {lesson: identity(record.drawn_for) for (lesson, _), record in records.items() if record.drawn_for}


def _with_other_numbers(records: Records, others: Records) -> Records:
    """Those of the records whose assignment has other numbers in `others`."""
    numbers = _numbers_of(others)
    return {key: each for key, each in records.items() if numbers.get(key[0]) not in (None, identity(each.drawn_for))}


def _work_in(records: Records, lesson: str) -> int:
    return sum(record.has_work for key, record in records.items() if key[0] == lesson)


def _characters_lost(old: str, new: str) -> int:
    """How much of `old` lies between the beginning and the end that it shares with `new`."""

    def shared(a: str, b: str) -> int:
        return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(a, b, strict=False)))

    start = shared(old, new)
    return len(old) - start - shared(old[start:][::-1], new[start:][::-1])


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def answers_work(answers: HandIn, course: Course) -> Work:
    names = dict.fromkeys(lesson for lesson, _ in answers.records)
    titles = [course.lessons[name].title if name in course.lessons else name for name in names]
    texts = [record.explanation for record in answers.records.values() if record.explanation]
    about = _counted(len(texts), "explanation")
    if texts:
        about += f": “{texts[-1][:_QUOTED]}{'…' if len(texts[-1]) > _QUOTED else ''}”"
    title = titles[0] if len(titles) == 1 else _counted(len(titles), "lesson")
    summary = Summary(title, _counted(len(answers.records), "step"), about)
    return Work("answers", summary, {"answers": stored_answers(answers)})


class Answers:
    """Reads and changes the progress that the visitor's History holds. Each change makes a new `HandIn`."""

    def __init__(self, history: History, host: Host, keep: Callable[[Work], object]) -> None:
        """`keep` is given the answers that a change replaces."""
        self._history, self._host, self._keep_work = history, host, keep
        self.course = host.course()
        self._last: tuple[HandIn, Course, HandIn] = _NOTHING, self.course, _NOTHING

    @property
    def progress(self) -> HandIn:
        """In the words of `course`. It is the same object until something changes."""
        stored = self._stored()
        if self._last[0] is not stored or self._last[1] is not self.course:
            self._last = stored, self.course, as_worded_now(stored, self.course).hand_in
        return self._last[2]

    def _stored(self) -> HandIn:
        if (work := self._history.held(ALL_TABS).get("answers")) is None:
            return _NOTHING
        try:
            return work.contents["answers"].get()
        except Unavailable:
            raise
        except (LabError, KeyError):
            self._history.set_aside(ALL_TABS, "answers")
            return _NOTHING

    def update(self, lesson: str, step: str, **changes: Any) -> None:
        record = replace(self.progress.record(lesson, step), **changes)
        self._hold(records=self.progress.records | {(lesson, step): record})

    def explain(self, lesson: str, step: str, text: str) -> None:
        """Set an explanation. One that is wiped or typed over, perhaps from another tab, goes to the History."""
        record = self.progress.record(lesson, step)
        if _characters_lost(record.explanation or "", text) >= _WORTH_KEEPING:
            self._history.keep(answers_work(HandIn(records={(lesson, step): record}), self._host.course()))
        self.update(lesson, step, explanation=text or None)

    def sign(self, student: str, student_id: str) -> None:
        self._hold(student=student, student_id=student_id)

    def begin(self, lesson: str, step: str, key: str) -> None:
        """Take an assignment's numbers from that name or ID. Answers to other numbers go to the History."""
        if _numbers_of(self.progress.records).get(lesson) != identity(key):
            self.put({(lesson, step): Record(drawn_for=key)})

    def hand_in(self) -> bytes:
        self._hold(saved=datetime.now(UTC).isoformat(timespec="seconds"))
        return self.progress.to_bytes()

    def clear(self, lesson: str) -> None:
        records = self.progress.records
        self._keep({key: record for key, record in records.items() if key[0] == lesson})
        self._hold(records={key: record for key, record in records.items() if key[0] != lesson})

    def put(self, records: Records) -> None:
        """Put those records in the place of the same steps' present ones, and of all that have other numbers."""
        ours, records = self.progress.records, as_worded_now(HandIn(records=records), self.course).hand_in.records
        ousted = _with_other_numbers(ours, records)
        replaced = {key: ours[key] for key in records if key in ours and not ours[key].is_within(records[key])}
        self._keep({key: each for key, each in (replaced | ousted).items() if each.has_work or not each.drawn_for})
        self._hold(records={key: each for key, each in ours.items() if key not in ousted} | records)

    def merge(self, theirs: HandIn) -> tuple[int, int]:
        """Take each step of theirs, unless ours is fuller. Returns how many were taken, and how many only kept."""
        ours = self.progress.records
        news = {key: record for key, record in theirs.records.items() if not record.is_within(ours.get(key))}
        taken = {key: record for key, record in news.items() if _fullness(record) >= _fullness(ours.get(key, Record()))}
        # Answers to different numbers do not mix, so such an assignment is taken or declined as a whole.
        for key, record in _with_other_numbers(news, ours).items():
            taken.pop(key, None)
            if _work_in(theirs.records, key[0]) >= _work_in(ours, key[0]):
                taken[key] = record
        declined = {key: record for key, record in news.items() if key not in taken}
        if declined:
            self._history.keep(answers_work(HandIn(records=declined), self._host.course()))
        self.put(taken)
        student, student_id = self.progress.student or theirs.student, self.progress.student_id
        self.sign(student, student_id or (theirs.student_id if identity(student) == identity(theirs.student) else ""))
        return len(taken), len(declined)

    def _keep(self, records: Records) -> None:
        if records:
            self._keep_work(answers_work(HandIn(records=records), self._host.course()))

    def _hold(self, **changes: Any) -> None:
        progress = replace(self.progress, **changes)
        if progress.saved and _marked_part(progress) != _marked_part(self.progress):
            progress = replace(progress, saved="")
        self._last = progress, self.course, progress  # it is in today's words already
        self._history.hold(ALL_TABS, answers_work(progress, self._host.course()))
        self._history.is_urgent = True
