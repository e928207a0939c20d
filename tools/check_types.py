"""Run mypy on the source.

mypy cannot see that `engine/` installs as `lrbm.engine`, and would pass without checking across
packages. So it is shown a scratch `lrbm/` of links, laid out as pyproject.toml installs it.
"""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def check(root: Path, cache: Path) -> subprocess.CompletedProcess[str]:
    config = root / "pyproject.toml"
    folders = tomllib.loads(config.read_text("utf-8"))["tool"]["setuptools"]["package-dir"]
    with tempfile.TemporaryDirectory() as scratch:
        for package, folder in folders.items():
            for source in (root / folder).rglob("*.py"):
                link = Path(scratch, *package.split("."), source.relative_to(root / folder))
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(source)
        command = [sys.executable, "-m", "mypy", f"--config-file={config}", f"--cache-dir={cache}", "lrbm"]
        return subprocess.run(command, cwd=scratch, text=True, capture_output=True, check=False)


if __name__ == "__main__":
    result = check(ROOT, ROOT / ".mypy_cache")
    print(result.stdout + result.stderr, end="")
    sys.exit(result.returncode)
