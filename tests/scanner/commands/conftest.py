import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from registry.db.database import open_registry
from scanner.cli import main
from tests.jobs.scan.in_process import Scanner

WORK = ("--owner", "Example", "--work", "ledger")


class Shell:
    """Runs the real command in this process."""

    def __call__(self, *arguments, status=0):
        outcome = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
        assert outcome.exit_code in (status if isinstance(status, tuple) else (status,)), outcome.output
        return outcome

    def json(self, *arguments):
        return json.loads(self(*arguments, "--format", "json").stdout)

    def error(self, *arguments):
        [line] = [line for line in self(*arguments, status=2).stderr.splitlines() if not line.startswith("Warning: ")]
        return line


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """In an empty folder, with a registry of its own outside it."""
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    monkeypatch.setenv("SCANNER_DB", str(tmp_path / "data/registry.db"))
    return Shell()


@pytest.fixture
def embed(shell):
    return lambda root, out, *more: shell.json("embed", root, "--out", out, *WORK, *more)


@pytest.fixture
def scanner(shell, tmp_path, monkeypatch):
    scanner = Scanner(tmp_path, ("alice", "bob", "carol"))
    monkeypatch.setenv("SCANNER_DB", str(scanner.database))
    return scanner


@pytest.fixture
def registry(shell):
    with open_registry(os.environ["SCANNER_DB"], create=True) as registry:
        yield registry


@pytest.fixture(scope="session")
def library():
    return Path(__file__).parents[3] / "examples/library/src/main/java/com/example/ledger"


@pytest.fixture
def src(shell, library):
    return shutil.copytree(library, Path("src"))
