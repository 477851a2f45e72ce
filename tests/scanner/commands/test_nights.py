"""From a mistyped recipient to a resolved finding, through the command line, in both kinds of database."""

import json
from concurrent.futures import Future
from pathlib import Path

import pytest

from jobs.scan import job
from tests.jobs.scan.in_process import Scanner
from tests.jobs.sources.repos import Repo, java
from tests.jobs.sources.server import Server
from tests.scanner.commands.conftest import WORK


class InProcessWorkers(Scanner):
    """Stands in for the workers, which `test_story.py` runs."""

    ray_started, repositories_at_once, needed = True, 1, Future()

    def close(self):
        pass


@pytest.fixture
def server(shell, place, tmp_path, monkeypatch):
    workers = InProcessWorkers(tmp_path / "workers")
    monkeypatch.setattr(job, "ScanWorkers", lambda *_: workers)
    with Server() as server:
        server.token = "ghp_TheTeamsToken"
        settings = {"DB": place, "CACHE_DIR": str(tmp_path / "cache"), "GITHUB_URL": server.url}
        for name, value in settings.items():
            monkeypatch.setenv(f"SCANNER_{name}", value)
        monkeypatch.setenv("GITHUB_TOKEN", server.token)
        yield server


def test_from_a_mistyped_recipient_to_a_resolved_finding(shell, server, library, tmp_path):
    def deliver(recipient, out):
        done = shell("embed", library, *WORK, "--recipient", recipient, "--out", out, "--format", "json")
        return done.stderr, json.loads(done.stdout)["deliveries"][0]["receipt"]

    def marks():
        return [row["mark"] for row in shell.json("deliveries", "--recipient", "Acme Corp")["deliveries"]]

    def night(first, second):
        """Scan the organisation and then a list, with these exit codes. Returns the new findings."""
        shell("run", "--org", "shop", "--members", "--fail-on", "new", status=first)
        shell("run", "--repos", "vendors.txt", "--fail-on", "new", status=second)
        return shell.json("findings", "--new")["findings"]

    # A delivery goes out under a mistyped name, and is repaired.
    deliver("Birch Retail", "birch")
    deliver("Acme Corp", "first")
    notices, receipt = deliver("Acme Crop", "second")
    assert "Acme Corp" in notices
    shell("rename", "--recipient", "Acme Crop", "Acme Corp")
    shell("verify", "second", "--receipt", receipt)

    # It turns up in a member's gist, on a night when a second list is scanned, which has a mistyped entry.
    server.add("shop/app", Repo(tmp_path / "app", {"App.java": java("App")}).bare, private=True)
    server.members["shop"], server.users = {"dev": False}, {"dev"}
    gist = Repo(tmp_path / "gist")
    leaked = {path.name: path.read_bytes() for path in Path("second").iterdir()}
    gist.commit(leaked, "--author=Dev <dev@example.invalid>", "--date=2020-02-03T00:00Z")
    address = server.add_gist("dev", "1f", gist.bare)
    vendor = Repo(tmp_path / "vendor", {"Vendor.java": java("Vendor")}).path
    Path("vendors.txt").write_text(f"{vendor}\n{vendor}-typo\n")
    shell("run", "--org", "shop")
    [found] = night(1, 3)
    assert (found["repo"], found["verdict"], found["recipient"]) == ("dev/gist-1f", "attributed", "Acme Corp")
    stated = {(each["first_commit_author"], each["first_commit_date"]) for each in found["locations"]}
    assert stated == {("Dev <dev@example.invalid>", "2020-02-03T00:00:00Z")}

    # The entry is forgotten. The next night is quiet, though the finding is open.
    Path("vendors.txt").write_text(f"{vendor}\n")
    shell("forget", "--repo", "*-typo")
    assert night(0, 0) == []
    assert shell("findings").stderr == ""
    shell("run", "--org", "shop", "--members", status=1)

    # Briefing a lawyer changes no key. The full bundle verifies with the receipt that has the mistyped name.
    shell("triage", found["id"], "confirmed")
    shell("evidence", found["id"], "--out", "brief.zip", "--without-key")
    assert not any(row["key_disclosed_at"] for row in shell.json("deliveries")["deliveries"])
    digest = shell("evidence", found["id"], "--out", "bundle.zip").stdout.strip()
    verified = shell("verify", "bundle.zip", "--digest", digest, "--receipt", receipt).stdout
    assert "delivered to Acme Corp." in verified
    assert "by Dev <dev@example.invalid>" in verified
    deliver("Acme Corp", "third")
    assert marks()[-1] != found["mark"]

    # The gist is taken down, and the finding resolved. It returns unchanged, and so does the finding.
    def take_down():
        del server.gists["1f"], server.repositories["gist/1f"]
        shell("triage", found["id"], "resolved", "--note", "taken down")
        shell("forget", "--repo", address)
        assert night(0, 0) == []

    take_down()
    server.add_gist("dev", "1f", gist.bare)
    assert [(row["id"], row["state"]) for row in night(1, 0)] == [(found["id"], "open")]
    take_down()

    # All of it is in a backup.
    shell("backup", "backup.db")
    [kept] = shell.json("findings", found["id"], "--db", "backup.db")["findings"]
    assert [each["state"] for each in kept["decisions"]] == ["confirmed", "resolved", "open", "resolved"]
    assert {row["repo"] for row in shell.json("repos", "--db", "backup.db")["repos"]} == {"shop/app", str(vendor)}
    shell("report", "--out", "report.html")


def test_members_needs_an_organisation(shell):
    assert "--members needs --org" in shell.error("run", "--repos", "list.txt", "--members")
