"""write lessons as one HTML file, to print or to save as PDF"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from lrbm.engine.errors import LabError
from lrbm.engine.io.archive import replacing

from ..._progress import with_progress
from ..options import Report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="LESSON", help="names or numbers (default: the whole course)")
    parser.add_argument("--out", type=Path, default=Path("handout.html"), metavar="F.html", help="default: %(default)s")
    parser.add_argument("--lessons", type=Path, metavar="DIR", help="a folder of your own lessons")
    parser.add_argument("--answers", action="store_true", help="add the answers, feedback and experiments' results")
    parser.add_argument("--student", default="", metavar="NAME|ID", help="whose numbers an assignment gets")


def run(options: Namespace) -> Report:
    # The course takes a while to import, which no other command should pay.
    from lrbm.app.handout import as_html
    from lrbm.lessons.course import BUILT_IN, load_course
    from lrbm.lessons.handouts import printing

    if options.out.suffix.lower() not in (".html", ".htm"):
        raise LabError(f"--out must end in .html, and {options.out} does not. For a PDF, print that file in a browser.")
    course = load_course(BUILT_IN, *([options.lessons] if options.lessons else []))
    if course.obstacles:
        raise LabError(str(course.obstacles[0]))
    names = list(dict.fromkeys(map(course.find, options.names))) or list(course.listed)
    for name in names:
        if name not in course.lessons:
            raise LabError(f"The lesson {name!r} cannot be printed: lrbm lesson check names its mistakes.")
    if (student := options.student.strip()) and not any(course.lessons[name].assignment for name in names):
        raise LabError("--student is for an assignment, and these lessons are the same for everybody.")
    job = printing(course, [(name, student) for name in names], answers=options.answers)
    sheets = with_progress(job, "Handout", True)
    with replacing(options.out) as file:
        file.write(as_html(sheets, course.picture_addresses(sheets)))
    text = (
        f"Wrote {options.out}, {'WITH' if options.answers else 'without'} the answers. Open it in a browser to print."
    )
    return Report(text, {"handout": str(options.out), "lessons": names, "answers": options.answers})
