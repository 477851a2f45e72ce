"""`scanner report`: what it says of how far each repository was read."""

import re
from pathlib import Path

from registry import queries
from registry.findings.results import Status
from registry.findings.runs import start_run
from tests.jobs.sources.repos import Repo
from tests.registry.records import deliver, leak, result, scan


def test_every_repository_is_named_with_how_far_it_was_read(page, real):
    page.visit(real.path)
    rows = {Path(row.split()[0]).name: row for row in page.texts(".repos tbody tr")}
    assert rows.keys() == {*real.findings, "clean"}
    assert "None Read by a standard scan on" in rows["clean"]
    assert "A standard scan tests current Java files" in page.one("#repositories").text


def test_a_submodule_a_pointer_and_an_unread_archive_are_on_the_page(page, scanner, tmp_path):
    pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"a" * 64 + b"\nsize 12345\n"
    outer = Repo(tmp_path / "outer", {"README": b"hello"})
    outer.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor/sdk")
    outer.git("commit", "--message=submodule")
    scanner.scan(outer.bare)
    scanner.scan(Repo(tmp_path / "lfs", {"data.bin": pointer}).path)
    scanner.scan(Repo(tmp_path / "packed", {"code.7z": b"7z\xbc\xaf\x27\x1c" + bytes(40)}).path, quick=True)
    page.open()
    assert page.one("#found").text == "Nothing was found, but not everything was read."
    assert "0 of 3 repositories were read with nothing left out. 3 were read in part." in page.one("#read").text
    text = page.one("#repositories").text
    assert all(part in text for part in ("vendor/sdk (a submodule)", "data.bin (a Git LFS", "code.7z (", "quick scan"))


def test_failed_unfinished_and_limited_scans_are_said(page, registry):
    deliver(registry, "Alder", "Birch")
    page.open()
    assert "No repository has been scanned" in page.one("#found").text
    scan(registry, result(leak(1)), result(repo="acme/down", status=Status.FAILED, reason="not found"))
    start_run(registry, "list.txt", "tester")
    page.open("--recipient", "Birch", "--since", "2020-01-01")
    assert "Limited to recipient Birch; first seen from 2020-01-01" in page.one("header").text
    assert "has not finished" in page.one("#read").text
    down, app = page.texts(".repos tbody tr")
    assert re.fullmatch("acme/down Unknown Could not be read on .*: not found It has never been read in full.", down)
    assert app.startswith("acme/app None within the limits in what was read Read in part by a scan of version 0.1")
    page.open(queries.findings(registry)[0]["id"][:6])
    assert page.texts(".repos td:first-child") == ["acme/app"]
    assert page.one("#found .headline").text.endswith("acme/app. It matches the copy delivered to Alder.")


def test_a_resolved_finding_and_a_forgotten_repository_are_said(shell, page, registry):
    [mark] = deliver(registry, "Alder")
    scan(registry, result(leak(mark)), result(leak(mark), repo="acme/old"))
    ids = {row["repo"]: row["id"] for row in queries.findings(registry)}
    shell("triage", ids["acme/app"], "resolved")
    shell("forget", "--repo", "acme/old")
    page.open()
    assert "Nothing: it is resolved." in page.one(f"#finding-{ids['acme/app']}").text
    assert "1 repository is no longer scanned" in page.one("#read").text
    assert [row.split()[0] for row in page.texts(".repos tr") if "No longer scanned" in row] == ["acme/old"]
