"""Runs LRBM Lab from a checkout with nothing but Python. It sets up `.venv` by itself.

python start.py serve [options]    the lab; any other `lrbm` command works too
python start.py site --out DIR     the lab as static files, with the tools that it takes
python start.py test [options]     ruff, mypy, ESLint, tsc and all tests; with options, only pytest with those
python start.py test-newest        the tests marked `short`, on the newest Python and packages; it needs micromamba
python start.py test-install       only the Python packages that `test` installs
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
NEWEST = "3.15"  # the newest Python for which every dependency has a wheel
PIP_INSTALL = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check")
IN_PARALLEL = ("-n", "auto", "--maxprocesses", "4", "--dist", "loadfile", "--no-loadscope-reorder")
# For the tests' 2 GB of packages: uv takes a fraction of pip's time. It reads no pip settings, and writes no bytecode.
UV_INSTALL = ("-m", "uv", "pip", "install", "--quiet")
CHROMIUMS = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"


def run(*arguments: str, program: Path | str = PYTHON) -> None:
    if status := subprocess.call([program, *arguments], cwd=ROOT):
        sys.exit(status)


def create_environment() -> None:
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, clear=True)


def install_uv() -> None:
    create_environment()
    if not PYTHON.with_stem("uv").exists():
        run(*PIP_INSTALL, "uv")


def install(extras: str, installer: tuple[str, ...] = PIP_INSTALL) -> None:
    """Only when pyproject.toml has changed, or the checkout has moved."""
    create_environment()
    stamp = ENVIRONMENT / f"installed{extras}"
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if not stamp.exists() or stamp.read_text() != digest:
        print(f"Installing into {ENVIRONMENT}, which takes a minute or two…", file=sys.stderr, flush=True)
        run(*installer, "--editable", f".{extras}")
        stamp.write_text(digest)


def install_chromium() -> None:
    if any(map(shutil.which, CHROMIUMS)):
        return
    if subprocess.call([PYTHON, "-m", "playwright", "install", "chromium"]) == 0:
        return
    # Where Playwright's own download is out of reach, the system's packages may not be.
    if not (shutil.which("apt-get") and os.geteuid() == 0):
        sys.exit("Chromium could not be downloaded. Install it, so that `chromium` is on the PATH.")
    subprocess.check_call(["apt-get", "update", "-qq"])
    subprocess.check_call(["apt-get", "install", "-y", "-qq", "--no-install-recommends", CHROMIUMS[0]])


def install_for_tests() -> None:
    # The cuda extra needs a NumPy that has no wheel for Python 3.15.
    has_cuda = sys.platform == "linux" and sys.version_info < (3, 15)
    install_uv()
    install("[test,dask,site,cuda]" if has_cuda else "[test,dask,site]", UV_INSTALL)


def test(options: list[str]) -> None:
    install_for_tests()
    install_chromium()
    if not options:
        run("-m", "ruff", "check", ".")
        run("-m", "ruff", "format", "--check", ".")
        run("tools/check_types.py")
        run("tools/check_scripts.py")
    run("-m", "pytest", *(options or IN_PARALLEL))


def test_newest(options: list[str]) -> None:
    """The short pass. Older Pythons get older packages, and so does the cuda extra, which is therefore left out."""
    install_uv()
    folder = ENVIRONMENT / f"python{NEWEST}"
    python = folder / ("python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        if not (conda := next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)):
            sys.exit(f"This fetches Python {NEWEST} from conda-forge, and so needs micromamba, mamba or conda.")
        print(f"Installing into {folder}, which takes a minute or two…", file=sys.stderr, flush=True)
        source = ("--override-channels", "--channel", "conda-forge", f"python={NEWEST}")
        run("create", "--quiet", "--yes", "--prefix", str(folder), *source, program=conda)
    run(*UV_INSTALL, "--python", str(python), "--upgrade", "--only-binary", ":all:", "--editable", ".[test,dask]")
    run("-m", "pytest", *(options or ("-m", "short")), program=python)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this script is what meets an old Python)
        sys.exit("LRBM Lab needs Python 3.11 or newer.")
    # The tests' packages are installed without bytecode. Unless Python may keep it, each process compiles them anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if arguments[:1] in (["test"], ["test-newest"]):
        # The tests' processes fill the cores, and BLAS's threads would then spin as they wait for each other.
        os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    if arguments == ["test-install"]:
        install_for_tests()
        return 0
    if arguments[:1] == ["test"]:
        test(arguments[1:])
        return 0
    if arguments[:1] == ["test-newest"]:
        test_newest(arguments[1:])
        return 0
    install("[site]" if arguments[:1] == ["site"] or "--in-browser" in arguments else "")
    command = [str(PYTHON), "-m", "lrbm", *(arguments or ["serve", "--show"])]
    if os.name == "posix":
        os.execv(PYTHON, command)  # so that Ctrl-C and other signals reach it
    # Windows sends Ctrl-C to every process of the console. If this one raised it, it would kill the lab as it saves.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
