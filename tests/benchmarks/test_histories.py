"""What the benchmark of histories rests on. No test here depends on a speed."""

import subprocess
import sys

import pytest

from benchmarks.speed import histories
from benchmarks.speed.bench import Bench
from jobs.sources.cache import Cache
from jobs.sources.entry import Entry
from tests.jobs.sources.repos import Repo, java


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path, [], [], 1, 1, 1e9)


def test_the_secret_scanner_runs_offline_and_with_no_network(tmp_path, bench, monkeypatch):
    if subprocess.run("unshare --map-root-user --net true", shell=True, capture_output=True, check=False).returncode:
        pytest.skip("this system allows no network namespace")
    (tmp_path / "kingfisher").write_text('#!/bin/sh\necho "$@"; tail -n +2 /proc/net/route\n')
    (tmp_path / "kingfisher").chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    assert histories._kingfisher(bench, ["/a"])().output == "scan --no-validate --no-update-check /a\n"


def test_one_branch_has_that_commits_history_and_nothing_later(tmp_path, bench):
    repo = Repo(tmp_path / "r", {"A.java": java("A")})
    commit = repo.commit({"A.java": None, "B.java": java("B")})
    repo.commit({"C.java": java("C")})
    entry = Entry.of_path(histories.borrowing(bench.new_folder(), [repo.path], [commit]))
    with Cache(tmp_path / "cache").open_if_changed(entry, None, True, 60) as opened:
        assert [(file.path, file.at_tip) for file in opened.listing().files] == [("B.java", True), ("A.java", False)]
