"""From `embed` to `verify`, what is claimed about a recipient, a release or a work is true."""

import json
import resource
import shutil
import zipfile
from pathlib import Path

import pytest

from jobs.embed import deliver, marking
from model.features.choice import choose
from model.marking import sites
from registry.db.database import open_registry
from registry.marks.catalogue import load_catalogue
from tests.jobs.scan.marked import copy_for
from tests.registry.match.samples import java

WORK = ("--owner", "Example", "--work", "library")
NAMES = ["count", "total", "index", "result", "length", "size"]


@pytest.fixture
def src(scanner, library):
    return shutil.copytree(library, Path("src"))


@pytest.fixture
def embed(shell):
    def run(out, recipient, *more):
        report = shell.json("embed", "src", "--out", out, *WORK, "--recipient", recipient, "--release", out, *more)
        return report["deliveries"][0]["receipt"]

    return run


def found(scanner, folder):
    scanner.scan(Path(folder))
    return [row for row in scanner.findings() if row["current"] and row["repo"].endswith(folder)]


def alone(file, folder):
    Path(folder).mkdir()
    shutil.copy(file, folder)
    return folder


def small(variables):
    lines = [f"int {NAMES[n % 6]} = source.read{n}(); sink.accept({NAMES[n % 6]});" for n in range(variables)]
    return "class Small { void copy() { " + " ".join(f"{{ {line} }}" for line in lines) + " } }"


def test_a_small_merged_back_file_is_refused_if_it_names_its_recipient_alone(shell, scanner, src, embed):
    # More units make the whole tree's correction larger than that of one file.
    for n in range(60):
        Path(src, f"Other{n}.java").write_bytes(java(n, methods=1))
    for variables in range(12, 40, 3):
        Path(src, f"Small{variables}.java").write_text(small(variables).replace("read", f"read{variables}x"))
    embed("1", "Alder")
    file = next(
        f"Small{n}.java"
        for n in range(12, 40, 3)
        if [row for row in found(scanner, alone(f"1/Small{n}.java", f"leak{n}")) if row["recipient"]]
    )
    shutil.copy(f"1/{file}", src)
    message = shell.error("embed", src, "--out", "2", *WORK, "--recipient", "Birch", "--exclude", file)
    assert f"for Alder in {file}: start" in message


def test_any_release_that_fits_verifies_and_no_other(shell, scanner, src, embed):
    receipts = {"1": embed("1", "Alder")}
    text = Path(src, "Loans.java").read_text()
    Path(src, "Loans.java").write_text(text.replace("return ", 'System.out.println("more"); return ', 1))
    receipts["2"] = embed("2", "Alder")
    for folder, releases in [("1", ["1"]), ("2", ["2"]), (alone("2/StatementParser.java", "both"), ["1", "2"])]:
        [finding] = found(scanner, folder)
        assert (finding["release"], finding["releases"]) == (releases[-1], releases)
        bundle = f"{folder}.zip"
        shell("evidence", finding["id"], "--out", bundle)
        for release, receipt in receipts.items():
            shell("verify", bundle, "--receipt", receipt, status=0 if release in releases else 1)
        with zipfile.ZipFile(bundle) as members:
            assert json.loads(members.read("finding.json"))["other_releases"] == releases[:-1]
    assert "library 1 or 2" in shell("verify", bundle).stdout


def test_a_key_only_release_verifies_beside_a_registered_one(shell, scanner, src, embed, monkeypatch):
    # In format 1, both kinds of delivery share the recipient's key.
    monkeypatch.setattr(deliver, "WEIGHTED", 1)
    monkeypatch.setattr(deliver, "costed_sites", sites.even_sites)
    monkeypatch.setattr(deliver, "plan_files", lambda *given, palettes: marking.plan_files(*given))
    monkeypatch.setattr(deliver, "weigh", lambda files, *_: files)
    monkeypatch.setattr(deliver, "weighed_releases", lambda *_: [])
    receipts = embed("1", "Alder"), embed("2", "Alder", "--key-only")
    [finding] = found(scanner, "2")
    shell("evidence", finding["id"], "--out", "bundle.zip")
    outputs = [shell("verify", "bundle.zip", "--receipt", receipt).stdout for receipt in receipts]
    assert ["these fingerprints and weights" in output for output in outputs] == [True, False]


@pytest.mark.parametrize("options", [(), ("--parameters",)])
def test_a_file_that_would_name_another_recipient_is_delivered_unmarked(
    shell, scanner, src, embed, options, monkeypatch
):
    embed("1", "Alder")
    with open_registry(scanner.database) as registry:
        alders = max(
            (mark for known in load_catalogue(registry).extractors for mark in known.marks), key=lambda m: m.id
        )
    # The worst luck that a key can have: it agrees with Alder's on every variable.
    monkeypatch.setattr(sites, "choose", lambda _, anchors, weights: choose(alders.key, anchors, weights))
    receipt = embed("2", "Birch", *options)
    assert Path("2/StatementParser.java").read_bytes() == Path(src, "StatementParser.java").read_bytes()
    assert [row["recipient"] for row in found(scanner, "2")] == [None]
    shell("verify", "2", "--receipt", receipt)


@pytest.mark.parametrize("removed", [False, True])
def test_a_later_exclude_ends_the_copies_of_that_code(scanner, src, embed, removed):
    Path(src, "vendor").mkdir()
    shutil.move(src / "StatementParser.java", src / "vendor")
    embed("1", "Alder")
    user = alone(src / "vendor/StatementParser.java", "user")
    assert [row["verdict"] for row in found(scanner, user)] == ["copy"]
    if removed:
        shutil.rmtree(src / "vendor")
    embed("2", "Birch", "--exclude", "vendor")
    assert found(scanner, user) == []
    assert [row["recipient"] for row in found(scanner, alone("1/vendor/StatementParser.java", "leak"))] == ["Alder"]
    assert [row["verdict"] for row in found(scanner, "src")] == ["copy"]


def test_the_report_gives_the_true_reason_for_a_copy(shell, scanner, src, embed):
    embed("1", "Alder")
    [marked], [original] = found(scanner, "1"), found(scanner, "src")
    assert original["trials"] == marked["trials"]
    shell("report", original["id"], "--out", "report.html")
    assert "carries no recipient" in Path("report.html").read_text()


def test_a_bundle_with_no_room_on_disk_discloses_nothing(shell, scanner):
    Path("leak").mkdir()
    Path("leak/Ledger.java").write_bytes(copy_for("bob"))
    [finding] = found(scanner, "leak")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    # Room for the registry's log, and none for a bundle with its extractor.
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limits[1]))
    try:
        message = shell.error("evidence", finding["id"], "--out", "bundle.zip")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "cannot write bundle.zip" in message
    assert not [row for row in shell.json("deliveries")["deliveries"] if row["key_disclosed_at"]]
