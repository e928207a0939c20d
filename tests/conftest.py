import json

import pytest
from hypothesis import settings

from lrbm.cli import main

pytest_plugins = ["browser_fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


def pytest_collection_modifyitems(config, items):
    """The engine's tests come first. They compile the kernels, for which each server would otherwise do the same."""
    items.sort(key=lambda item: not item.path.is_relative_to(config.rootpath / "tests/engine"))


class Cli:
    """Runs `lrbm …` in this process."""

    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, *arguments):
        self._capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *self._capsys.readouterr()

    def json(self, *arguments):
        status, out, err = self(*arguments, "--json")
        assert status == 0, err
        return json.loads(out)

    def refusal(self, *arguments):
        """The one line that a mistake gets."""
        status, out, err = self(*arguments)
        assert status != 0
        assert out == ""
        assert len(err.splitlines()) == 1, err
        return err


@pytest.fixture
def nothing_unexpected(caplog):
    """A visitor's page logs what goes wrong in it, and does not raise."""
    yield
    assert not [record for record in caplog.get_records("call") if record.exc_info]


@pytest.fixture
def cli(capsys):
    return Cli(capsys)
