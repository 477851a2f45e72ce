import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from scanner.cli import main


class Shell:
    """Runs the real command in this process."""

    def __call__(self, *arguments, status=0):
        outcome = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
        assert outcome.exit_code in (status if isinstance(status, tuple) else (status,)), outcome.output
        return outcome

    def json(self, *arguments):
        return json.loads(self(*arguments, "--format", "json").stdout)

    def error(self, *arguments):
        return self(*arguments, status=2).stderr.splitlines()[-1]


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """In an empty folder, with a registry of its own outside it."""
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    monkeypatch.setenv("SCANNER_DB", str(tmp_path / "data/registry.db"))
    return Shell()


@pytest.fixture(scope="session")
def library():
    return Path(__file__).parents[3] / "examples/library/src/main/java/com/example/ledger"
