"""What release 0.1.0 stored and delivered. Every later release must read these files. Never regenerate them.

`registry.db` holds two works. `ledger` went to three recipients with fingerprints, and `ledger-lite` to two with
`--key-only`. `trees/` holds one copy of each. A scan of the first gave the finding behind `bundle.zip`.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "expected.json").read_text())


@pytest.fixture
def scanner(tmp_path):
    shutil.copy(HERE / "registry.db", tmp_path)
    shutil.copytree(HERE / "trees", tmp_path / "trees")
    settings = {"SCANNER_DB": str(tmp_path / "registry.db"), "SCANNER_CACHE_DIR": str(tmp_path / "cache")}

    def run(*arguments, status=0, listing=None):
        command = [Path(sys.executable).with_name("scanner"), *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | settings, input=listing, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run


def assert_holds(rows, expected):
    """A later release may add fields."""
    assert len(rows) == len(expected)
    for row, wanted in zip(rows, expected, strict=True):
        for field, value in wanted.items():
            if field == "locations":
                assert_holds(row[field], value)
            else:
                assert row[field] == (pytest.approx(value, abs=0.01) if isinstance(value, float) else value), field


def test_the_registry_opens_whole(scanner):
    for table, expected in EXPECTED["stored"].items():
        assert_holds(json.loads(scanner(table, "--format", "json"))[table], expected)


def test_both_delivered_trees_are_attributed(scanner):
    scanner("run", "--repos", "-", listing="trees/key-only\ntrees/registered\n", status=1)
    findings = json.loads(scanner("findings", "--repo", "trees/*", "--format", "json"))["findings"]
    assert_holds(sorted(findings, key=lambda finding: finding["repo"]), EXPECTED["scanned"])


def test_the_receipt_and_the_bundle_verify(scanner):
    receipt = ["--receipt", HERE / "receipt.json"]
    scanner("verify", "trees/registered", *receipt)
    scanner("verify", "trees/key-only", *receipt, status=1)
    assert "Birch Retail" in scanner("verify", HERE / "bundle.zip", "--digest", EXPECTED["bundle_digest"], *receipt)
