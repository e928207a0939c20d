"""What the tests' servers share."""

import os
import subprocess
import tempfile
from pathlib import Path


class ServerProcess:
    """A process with a scratch folder and a log. Leaving its `with` block ends the one and removes the others."""

    def __init__(self):
        self._scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self._scratch.name)

    def _start(self, *command):
        """Returns the first line that it prints."""
        environment = os.environ | {"PYTHONUTF8": "1"}
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                list(map(str, command)), stdout=subprocess.PIPE, stderr=log, encoding="utf-8", env=environment
            )
        return self.process.stdout.readline()

    @property
    def log(self):
        return (self.folder / "log").read_text("utf-8")

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.process.kill()
        self.process.communicate()
        if failure:
            print(self.log)  # pytest shows it beside the failure
        self._scratch.cleanup()
