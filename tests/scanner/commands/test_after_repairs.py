"""What `verify`, `evidence` and a scan make of archives and of renamed marks."""

import shutil
from pathlib import Path

import pytest

from jobs.embed.packing import pack
from tests.jobs.scan.marked import copy_for
from tests.jobs.sources.repos import Repo
from tests.scanner.commands.conftest import WORK
from tests.scanner.commands.test_evidence import contents, edited, refusal, rewritten


@pytest.mark.parametrize("name", ["a.zip", "a.jar", "a.tar.gz"])
def test_a_delivered_archive_verifies_until_it_is_changed(shell, library, name):
    src = shutil.copytree(library, Path("src"))
    (src / "SHA256SUMS").write_text("of its own\n")
    [delivery] = shell.json("embed", src, "--out", name, *WORK)["deliveries"]
    receipt = "--receipt", delivery["receipt"]
    assert f"Verified: {name} is the copy of ledger" in shell("verify", name, *receipt).stdout
    pack(src, Path(f"other-{name}"))
    assert "not the tree" in shell("verify", f"other-{name}", *receipt, status=1).stderr
    Path(name).write_bytes(Path(name).read_bytes()[:-9])
    assert "damaged" in shell("verify", name, *receipt, status=1).stderr


def test_bundles_verify_with_receipts_that_have_former_names(shell, scanner, tmp_path):
    repo = Repo(tmp_path / "leak", {"A.java": copy_for("bob")})
    scanner.scan(repo.path)
    [finding] = scanner.findings()
    Path("receipt.json").write_text(shell("deliveries", "--receipt", 2).stdout)
    shell("evidence", finding["id"], "--out", "old.zip")
    shell("rename", "--recipient", "bob", "carol")
    shell("rename", "--work", finding["work"], "book")
    scanner.scan(repo.path)
    assert [(row["id"], row["recipient"], row["current"]) for row in scanner.findings()] == [
        (finding["id"], "carol", True)
    ]
    shell("evidence", finding["id"], "--out", "new.zip")
    assert "Renamed" not in shell("verify", "old.zip", "--receipt", "receipt.json").stdout
    assert "the receipts call the recipient bob;" in shell("verify", "new.zip", "--receipt", "receipt.json").stdout
    members = contents("new.zip")
    silent = rewritten(members, {"finding.json": edited(members["finding.json"], former_names={})})
    assert "does not agree with its delivery record" in refusal(shell, silent)
