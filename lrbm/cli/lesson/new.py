"""write a lesson to start from; no file is ever overwritten"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..options import Report, command_line


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder of your lessons, which may be new")
    parser.add_argument("--title", metavar="TEXT", help="the lesson's title, which also names its file")
    parser.add_argument("--python", action="store_true", help="a lesson with an experiment and a figure in Python")
    parser.add_argument("--assignment", action="store_true", help="the ready assignment")
    parser.add_argument("--course", action="store_true", help="a course file, which lists every lesson")


def run(options: Namespace) -> Report:
    from lrbm.lessons.authored.starters import write_starters
    from lrbm.lessons.course import course_files  # only here, since `lrbm --help` should not wait for the course

    wanted = {kind: getattr(options, kind) for kind in ("python", "assignment", "course")}
    paths = write_starters(options.folder, options.title, **wanted)
    lines = [f"Wrote {path}." for path in paths]
    if not options.course and (outlines := course_files(options.folder)):
        lines.append(f"If {outlines[0]} lists its lessons, add the new one there: it is left out until then.")
    folder = command_line(str(options.folder))
    lines += [f"Check it with: lrbm lesson check {folder}", f"See it with: lrbm serve --lessons {folder}"]
    return Report("\n".join(lines), {"files": list(map(str, paths))})
