"""Fetching Pyodide and its wheels: from the real registries once, and otherwise from folders that stand in for them."""

import hashlib
import json
import zipfile
from pathlib import Path

import pytest

from lrbm.app.site import packages
from lrbm.app.site.licences import licences
from lrbm.engine.errors import LabError
from lrbm.engine.io import cache


@pytest.fixture
def offline(tmp_path, monkeypatch):
    """An empty cache, and clients that see nothing but the folder which this returns."""
    monkeypatch.setattr(cache, "user_cache_path", lambda _: tmp_path / "cache")
    settings = {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": tmp_path, "npm_config_offline": "true"}
    for name, value in (settings | {"npm_config_cache": tmp_path / "npm"}).items():
        monkeypatch.setenv(name, str(value))
    return tmp_path


def pin_a_wheel_in(folder, monkeypatch):
    with zipfile.ZipFile(path := folder / "tiny-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n")
        wheel.writestr("tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    checksum = hashlib.sha256(path.read_bytes()).hexdigest()
    monkeypatch.setattr(packages, "WHEELS", [packages.Wheel("tiny", "1.0", checksum)])
    return path


def test_the_pins_lead_to_a_pyodide_and_a_numpy_that_fits_it():
    about = json.loads((packages.pyodide_folder() / "pyodide-lock.json").read_text("utf-8"))["info"]
    numpy = packages.wheels()[0]
    assert (packages.pyodide_folder() / "pyodide.asm.wasm").read_bytes().startswith(b"\0asm")
    assert numpy.name.startswith("numpy-")
    assert numpy.name.endswith(f"_{about['abi_version']}_wasm32.whl")


def test_a_wheel_is_fetched_once(offline, monkeypatch, capsys):
    source = pin_a_wheel_in(offline, monkeypatch)
    [first] = packages.wheels()
    assert first.read_bytes() == source.read_bytes()
    assert "Fetching tiny 1.0" in capsys.readouterr().err
    source.unlink()
    assert packages.wheels() == [first]
    assert capsys.readouterr().err == ""


def test_an_altered_wheel_is_refused(offline, monkeypatch):
    with zipfile.ZipFile(pin_a_wheel_in(offline, monkeypatch), "a") as wheel:
        wheel.writestr("tiny.py", "")
    with pytest.raises(LabError, match="another hash"):
        packages.wheels()
    assert not list((offline / "cache").rglob("*.whl"))


def test_an_altered_pyodide_is_refused(offline, monkeypatch):
    monkeypatch.setattr(packages, "_run_client", lambda *given: (given[-1] / "pyodide.tgz").write_text("altered"))
    with pytest.raises(LabError, match="another hash"):
        packages.pyodide_folder()


@pytest.mark.parametrize(("fetch", "client"), [(packages.pyodide_folder, "npm"), (packages.wheels, "pip")])
def test_offline_the_error_says_so_and_nothing_is_left(offline, fetch, client):
    with pytest.raises(LabError, match=f"needs the internet, or a mirror that {client} .* It said: .+") as raised:
        fetch()
    assert "\n" not in str(raised.value)
    assert not [path for path in (offline / "cache/site").iterdir() if path.is_dir()]


def test_a_site_holds_the_lab_s_licence_when_it_is_built_in_a_checkout(tmp_path, monkeypatch):
    (leftover := tmp_path / "lrbm_lab.egg-info").mkdir()
    (leftover / "PKG-INFO").write_text("Name: lrbm-lab\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert (Path(__file__).parents[3] / "LICENSE").read_text("utf-8") in licences()
