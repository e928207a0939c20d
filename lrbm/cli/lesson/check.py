"""run the experiments, test their claims, and name each mistake by its line"""

from argparse import ArgumentParser, Namespace

from ..._lessons import checked_folder
from ..options import Report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", metavar="DIR", help="your lessons, or one file (default: the course)")
    parser.add_argument("--seeds", type=int, default=3, metavar="N", help="try the seeds 0 to N − 1 (default: 3)")


def run(options: Namespace) -> Report:
    (lessons, notes), lines = checked_folder(options.folder, options.seeds, progress=True), []
    for lesson in lessons:
        lines.append(f"{'passed' if lesson['passed'] else 'FAILED'}  {lesson['name']} (claims: {lesson['claims']})")
        lines += [f"        {failure}" for failure in lesson["failures"]]
    lines += [f"note    {note}" for note in notes]
    status = int(not all(lesson["passed"] for lesson in lessons))
    return Report("\n".join(lines) or "passed", {"lessons": lessons, "notes": notes}, status)
