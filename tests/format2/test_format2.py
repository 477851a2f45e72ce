"""What the first release with format 2 stored and delivered. Later releases must read it. Never regenerate it.

`registry.db` is that of `tests/format1`, migrated, with three more releases: `ledger` 2.0 with default marks, which
have all five kinds of spelling, `forecast` with `--light`, and `ledger-lite` 2.0 with `--key-only`. Scans of what
`trees/default` and `trees/compiled` hold gave the findings behind the two bundles.

| In `trees/` | Is |
|---|---|
| `default`, `light`, `key-only` | A copy of each of those releases, as it was delivered |
| `deleted` | One file of a copy. The test commits it and deletes it, so that only the screen can lead to it |
| `renamed` | A copy with every local renamed |
| `note` | One file of a copy, quoted in a mail |
| `compiled`, `stripped` | A copy compiled by javac 17, with `-g` and with `-g:none` |
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.format1.test_format1 import assert_holds
from tests.jobs.sources.repos import Repo

HERE = Path(__file__).parent
FORMAT1 = HERE.with_name("format1")
EXPECTED = json.loads((HERE / "expected.json").read_text())
RECIPIENTS = {
    "trees/default": "Birch Retail",
    "trees/light": "Alder Bank",
    "trees/key-only": "Cedar Logistics",
    "trees/deleted": "Alder Bank",
    "trees/renamed": "Alder Bank",
    "trees/note": "Cedar Logistics",
    "trees/compiled": "Cedar Logistics",
    "trees/stripped": None,
    "trees/format1/registered": "Birch Retail",
    "trees/format1/key-only": "Alder Bank",
}


def lay_out(folder):
    shutil.copy(HERE / "registry.db", folder)
    shutil.copytree(HERE / "trees", folder / "trees", ignore=shutil.ignore_patterns("deleted"))
    shutil.copytree(FORMAT1 / "trees", folder / "trees/format1")
    repo = Repo(folder / "trees/deleted", {"Budget.java": (HERE / "trees/deleted/Budget.java").read_bytes()})
    repo.commit({"Budget.java": None})
    return folder


def scanner(folder, *arguments, status=0, listing=None):
    command = [Path(sys.executable).with_name("scanner"), *arguments]
    settings = {"SCANNER_DB": str(folder / "registry.db"), "SCANNER_CACHE_DIR": str(folder / "cache")}
    done = subprocess.run(command, cwd=folder, env=os.environ | settings, input=listing, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def query(folder, table, *filters):
    return json.loads(scanner(folder, table, *filters, "--format", "json"))[table]


def scan(folder):
    scanner(folder, "run", "--repos", "-", listing="\n".join(RECIPIENTS), status=1)
    return query(folder, "findings", "--repo", "trees/*")


@pytest.fixture
def folder(tmp_path):
    return lay_out(tmp_path)


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return scan(lay_out(tmp_path_factory.mktemp("scanned")))


def test_the_registry_opens_whole(folder):
    for table, expected in EXPECTED["stored"].items():
        assert_holds(query(folder, table), expected)


@pytest.mark.parametrize("repo", RECIPIENTS)
def test_each_tree_gives_its_finding(findings, repo):
    found = [finding for finding in findings if finding["repo"] == repo]
    assert [finding["recipient"] for finding in found] == [RECIPIENTS[repo]]
    assert_holds(found, EXPECTED["scanned"][repo])


def test_a_receipt_fits_only_its_own_delivery(folder):
    receipt = ["--receipt", HERE / "source-receipt.json"]
    scanner(folder, "verify", "trees/default", *receipt)
    scanner(folder, "verify", "trees/renamed", *receipt, status=1)
    scanner(folder, "verify", HERE / "compiled-bundle.zip", *receipt, status=1)


@pytest.mark.parametrize(("kind", "recipient"), [("source", "Birch Retail"), ("compiled", "Cedar Logistics")])
def test_the_bundles_verify(tmp_path, kind, recipient):
    checks = ["--digest", EXPECTED["bundle_digests"][kind], "--receipt", HERE / f"{kind}-receipt.json"]
    assert recipient in scanner(tmp_path, "verify", HERE / f"{kind}-bundle.zip", *checks)
