"""A built site, and the plainest file server for it."""

import re
import shutil
import sys
from pathlib import Path

from filelock import FileLock
from server_process import ServerProcess

from lrbm.cli import main

# Or a notice would cover a corner of each test's page.
TOLD_OF_CLEARING = "try { localStorage.setItem('lrbm-told-of-clearing', 'yes') } catch {}"

LESSON = """# Our own lesson

Only this course has it.

## Welcome

Nothing to run here.
"""


def built_site(scratch):
    """The folder of a site with two lessons of a lecturer's own. It lies two levels below an otherwise empty one."""
    folder, lessons = scratch / "served" / "course" / "lab", scratch / "own-lessons"
    with FileLock(scratch / "site.lock"):
        if not (folder / "index.html").exists():
            others = shutil.ignore_patterns("course.yaml", "12-*", "14-*")
            shutil.copytree(
                Path(__file__).parents[1] / "samples" / "course-v1", lessons, ignore=others, dirs_exist_ok=True
            )
            (lessons / "ours.md").write_text(LESSON)
            (lessons / "grades.csv").write_text("private")
            assert main(["site", "--out", str(folder), "--lessons", str(lessons)]) == 0
    return folder


class SiteServer(ServerProcess):
    """`python -m http.server`, with the site in `folder` under a path of two levels."""

    def __init__(self, folder, port=0):
        super().__init__()
        greeting = self._start(
            sys.executable, "-u", "-m", "http.server", "-b", "127.0.0.1", "-d", folder.parents[1], port
        )
        self.port = int(re.search(r"port (\d+)", greeting)[1])
        self.url = f"http://127.0.0.1:{self.port}/{folder.parent.name}/{folder.name}/"

    @property
    def log(self):
        """A line for each request. One that the browser breaks off also leaves a traceback, which is no fault."""
        return "".join(line for line in super().log.splitlines(keepends=True) if '"GET ' in line)
