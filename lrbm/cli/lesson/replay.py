"""turn hand-ins into grades and a report"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from lrbm.engine.io.data.entries import shown

from ..._marking import replay_hand_ins
from ..options import Report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", help="the hand-ins: a folder, a zip from Moodle or Canvas, or one file"
    )
    parser.add_argument(
        "--out", default="report", metavar="DIR", help="for the grades, the report and your marks (default: report)"
    )
    parser.add_argument("--lessons", type=Path, metavar="DIR", help="your own lessons, if the class had any")
    parser.add_argument("--rubric", type=Path, metavar="FILE", help="the points (default: rubric.yaml in --out)")


def run(options: Namespace) -> Report:
    facts = replay_hand_ins(options.folder, options.out, lessons=options.lessons, rubric=options.rubric, progress=True)
    students = facts["students"]
    lines = [_line(each, facts["out_of"]) for each in students]
    lines += [f"Skipped. {reason}" for reason in facts["skipped"]] + [f"Note. {note}" for note in facts["notes"]]
    lines.append(f"Counted {', '.join(facts['lessons']) or 'no lesson'}, by the rubric in {facts['rubric']}.")
    if flagged := sum(bool(each["flags"]) for each in students):
        lines.append(
            f"Flagged: {flagged} of {len(students)} students. The report has the evidence; no points were taken."
        )
    lines.append(f"Wrote {facts['grades']}, {facts['report']} and {facts['csv']}.")
    if to_mark := sum(each["to_mark"] for each in students):
        sheet = facts["sheet"] or f"the sheets of marks in {options.out}"
        lines.append(f"The grades are not final, with {to_mark:,} still to mark: fill in {sheet}, and run this again.")
    # Names of students and files may hold signs that steer a terminal.
    return Report("\n".join(shown(line, len(line)) for line in lines), facts)


def _line(student: dict[str, Any], out_of: float) -> str:
    kinds = ", ".join(dict.fromkeys(flag["kind"] for flag in student["flags"]))
    return (
        f"{student['name']!r}: {student['right']} of {student['answered']} answers right, "
        f"replay: {student['replay'] or 'no runs'}, {student['points']:g} of {out_of:g} points"
        + (f", flagged: {kinds}" if kinds else "")
    )
