"""run the experiments and test their claims"""

from argparse import ArgumentParser, Namespace

from ..._lessons import check_lessons
from ..options import Report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", metavar="DIR", help="your lessons, or one file (default: the course)")
    parser.add_argument("--seeds", type=int, default=3, metavar="N", help="try the seeds 0 to N − 1 (default: 3)")


def run(options: Namespace) -> Report:
    lessons, lines = check_lessons(options.folder, seeds=options.seeds, progress=True), []
    for lesson in lessons:
        lines.append(f"{'passed' if lesson['passed'] else 'FAILED'}  {lesson['name']} (claims: {lesson['claims']})")
        lines += [f"        {failure}" for failure in lesson["failures"]]
    return Report("\n".join(lines), {"lessons": lessons}, int(not all(lesson["passed"] for lesson in lessons)))
