"""Commands on a machine, a database or a list that is not as it should be. None of these starts Ray."""

import os
import random
import shutil
import sqlite3
import string
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from model.network import devices
from model.network.weights import EXTRACTOR, Weights
from registry.db.database import open_registry
from tests.jobs.sources.repos import Repo, java
from tests.jobs.sources.server import refusing
from tests.registry.records import deliver, leak, result, scan

RUN = ("run", "--repos", "list.txt", "--cache-dir", "cache")


@pytest.fixture(autouse=True)
def no_ray(monkeypatch):
    monkeypatch.setattr("jobs.scan.workers.ScanWorkers.start_ray", lambda _: pytest.fail("Ray was wanted"))
    with refusing() as dead:
        monkeypatch.setenv("SCANNER_GITHUB_URL", f"http://{dead}")
        yield


def register(place):
    with open_registry(place, create=True) as registry:
        deliver(registry, "Alder", weights=Weights.load(None, EXTRACTOR).data)


@pytest.mark.parametrize("later", ["a/b", "a/b.git/"])
def test_a_path_that_was_moved_away_is_missing_and_not_fetched(shell, registry, later):
    register(registry.location.path)
    path = str(Path("a/b").resolve())
    scan(registry, replace(result(repo="a/b"), identity=path, refs_digest="state"))
    Path("list.txt").write_text(later)
    assert "does not exist" in shell(*RUN, "--dry-run").stderr
    assert "does not exist" in shell(*RUN, status=3).stderr


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_an_entry_of_3_kb_fails_alone(shell, request, monkeypatch, database):
    if database == "postgresql":
        monkeypatch.setenv("SCANNER_DB", request.getfixturevalue("new_postgres")())
    register(os.environ["SCANNER_DB"])
    noise = "".join(random.Random(1).choices(string.ascii_letters, k=3000))
    Path("empty").mkdir()
    entries = [f"/{noise}", f"/{noise}2", f"a/{noise}", f"{os.environ['SCANNER_GITHUB_URL']}/b/{noise}", "./empty"]
    Path("list.txt").write_text("\n".join(entries))
    assert shell(*RUN, status=3).stderr.count("longer than 2,000 bytes") == 4
    assert len(shell.json("repos")["repos"]) == 5


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_database_that_cannot_hold_every_name_is_refused(shell, new_postgres, library, encoding):
    db = ("--db", new_postgres(encoding))
    embed = ("embed", library / "Loans.java", "--owner", "Example", "--work", "ledger", "--out", "out")
    for command in (embed, ("findings",)):
        assert f"has the encoding {encoding}: create" in shell.error(*command, *db)


def test_the_clients_encoding_does_not_matter(shell, new_postgres, monkeypatch):
    place = new_postgres()
    register(place)
    monkeypatch.setenv("PGCLIENTENCODING", "SQL_ASCII")
    assert "Alder" in shell("deliveries", "--db", place).stdout


def test_an_old_sqlite_gets_one_line(shell, registry, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    assert "3.35 or later" in shell.error("findings")


def test_an_old_git_gets_one_line(shell, tmp_path, monkeypatch):
    register(os.environ["SCANNER_DB"])
    Path("list.txt").write_text(str(Repo(tmp_path / "app", {"A.java": java("A")}).path))
    old = tmp_path / "old/git"
    old.parent.mkdir()
    old.write_text(f'#!/bin/sh\n[ "$1" = version ] && echo git version 2.30.2 || exec {shutil.which("git")} "$@"\n')
    old.chmod(0o755)
    monkeypatch.setenv("PATH", f"{old.parent}:{os.environ['PATH']}")
    assert shell.error(*RUN) == "Error: git 2.30 is too old: install 2.31 or later"


def test_a_query_takes_a_repository_as_a_list_spells_it(shell, registry):
    scan(registry, result(leak(*deliver(registry, "Alder"))))
    for pattern in ("acme/app.git", "https://example.com/acme/app.git/"):
        assert len(shell.json("findings", "--repo", pattern)["findings"]) == 1
    assert "s3cret" not in shell("findings", "--repo", "https://me:s3cret@example.com/a").stderr


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU that works")
@pytest.mark.parametrize(
    "command",
    [
        "extract {}",
        "embed {} --out out --owner Example --work ledger",
        "train --repos list.txt --steps 10 --width 8 --hidden 8 --cache-dir cache",
    ],
)
def test_a_gpu_that_cannot_be_used_gives_way_to_the_cpu(shell, library, monkeypatch, request, command):
    monkeypatch.setattr(devices, "seen_device", lambda: "cuda")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    request.addfinalizer(lambda: devices._working_or_cpu.cache_clear())
    Path("list.txt").write_text(str(library / "Loans.java"))
    said = shell(*(word.format(library / "Loans.java") for word in command.split())).stderr
    assert said.count("Warning: the GPU cannot be used") == 1
    assert "use --device cpu" in shell.error(
        "train", "--repos", "list.txt", "--device", "cuda", "--cache-dir", "cache", "--out", "new"
    )
