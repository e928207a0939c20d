"""An assignment as the Learn page is sent it. Every lesson here is the student's copy, which has no answers."""

from typing import Any

from lrbm.lessons.course import Course
from lrbm.lessons.homework.assignments import borrowed, drawn_for, outline
from lrbm.lessons.homework.handin import HandIn, Record
from lrbm.lessons.lesson import Lesson, Step


def tasks(step: Step, record: Record) -> dict[str, bool]:
    """What a step asks for, and whether each is done. That says nothing of whether it is right."""
    asked = {"question": step.question, "goal": step.setup and step.setup.goal, "explanation": step.explanation}
    done = {"question": record.answers(step), "goal": bool(record.solved), "explanation": bool(record.explanation)}
    return {name: done[name] for name, part in asked.items() if part}


def standing(lesson: Lesson, progress: HandIn) -> dict[str, Any]:
    """Whose numbers these are, and what is still open."""
    assert lesson.assignment
    each = [(step, tasks(step, progress.record(lesson.name, step.name))) for step in lesson.steps]
    return {
        "lesson": lesson.name,
        "title": lesson.title,
        "by": lesson.assignment.by,
        "drawnFor": drawn_for(lesson, progress),
        "isBorrowed": bool(borrowed(lesson, progress)),
        "tasks": sum(len(found) for _, found in each),
        "open": [
            {"step": step.name, "number": number, "title": step.title, "task": task}
            for number, (step, found) in enumerate(each, 1)
            for task, is_done in found.items()
            if not is_done
        ],
    }


def standings(course: Course, progress: HandIn, opened: Lesson | None) -> dict[str, Any]:
    """Who the student is, and the `standing` of each assignment that is begun or `opened`."""
    lessons = [
        outline(lesson, key)
        for lesson in course.lessons.values()
        if lesson.assignment and ((key := drawn_for(lesson, progress)) or (opened and opened.name == lesson.name))
    ]
    who = {"student": progress.student, "id": progress.student_id, "isDownloaded": bool(progress.saved)}
    return who | {"assignments": [standing(lesson, progress) for lesson in lessons]}
