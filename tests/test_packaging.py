import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
FOLDERS = ("lrbm", "app", "assets", "engine", "lessons")


def test_a_wheel_holds_every_file_of_the_product(tmp_path):
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    wanted = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=tmp_path, check=True, capture_output=True)
    packed = zipfile.ZipFile(next((tmp_path / "dist").glob("*.whl"))).namelist()
    assert {name for name in packed if name.startswith("lrbm/")} == {
        f"lrbm/{name.removeprefix('lrbm/')}" for name in wanted
    }


def test_the_assets_keep_their_budget():
    assert sum(path.stat().st_size for path in (ROOT / "assets").rglob("*") if path.is_file()) <= 25 * 10**6


def test_the_type_check_sees_across_packages(tmp_path):
    sources = {
        "engine/size.py": "def size() -> int:\n    return 1\n",
        "app/use.py": "from lrbm.engine.size import size\n\nname: str = size()\n",
    }
    for folder in FOLDERS:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "__init__.py").touch()
    for name, code in sources.items():
        (tmp_path / name).write_text(code)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "tools").mkdir()
    checked = subprocess.run(
        [sys.executable, shutil.copy(ROOT / "tools/check_types.py", tmp_path / "tools")], capture_output=True, text=True
    )
    assert checked.returncode == 1
    assert "use.py:3: error: Incompatible types" in checked.stdout
