"""turn hand-ins into a report and a CSV"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..._marking import replay_hand_ins
from ..options import Report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the hand-ins, or one file")
    parser.add_argument(
        "--out", default="report", metavar="DIR", help="for report.html and results.csv (default: report)"
    )
    parser.add_argument("--lessons", type=Path, metavar="DIR", help="your own lessons, if the class had any")


def run(options: Namespace) -> Report:
    facts = replay_hand_ins(options.folder, options.out, lessons=options.lessons, progress=True)
    lines = [
        f"{each['name']!r}: {each['right']} of {each['answered']} answers right, replay: {each['replay'] or 'no runs'}"
        for each in facts["students"]
    ]
    lines += [f"Skipped. {reason}" for reason in facts["skipped"]]
    return Report("\n".join([*lines, f"Wrote {facts['report']} and {facts['csv']}."]), facts)
