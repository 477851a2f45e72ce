"""Code that a scan did not read is never called clean, wherever it lies."""

import os
import random
import shutil

import pytest

from tests.jobs.scan.marked import METHODS, copy_for, extractor
from tests.jobs.scan.plants import (
    APPLE_DOUBLE,
    PLACES,
    at_the_tip,
    in_a_checked_out_submodule,
    in_a_nested_checkout,
    in_an_older_stash,
    in_history,
    in_the_git_folder,
    on_a_tag_with_no_branch,
    on_another_branch,
    on_disk,
    pointer,
)
from tests.jobs.sources.repos import Repo, java
from tests.jobs.sources.server import Server

LEAK = "src/Ledger.java"
DEPTHS = ({"quick": True}, {}, {"history": True})
CLONES = {"shallow": "--depth=1", "treeless": "--filter=tree:0", "blobless": "--filter=blob:none"}
ON_DISK = ("checkout", "folder above", "subfolder")
LOCAL = (*ON_DISK, "git folder")


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "all/repo", {"src/App.java": java("App")})


def clone(repo, target, *options):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--no-single-branch", *options, repo.path.as_uri(), target)
    return target


def entry(view, repo, server):
    if view in CLONES:
        return clone(repo, repo.path.parent.parent / view, CLONES[view])
    if view == "url":
        return server.add("acme/app", repo.bare)
    return dict(zip(LOCAL, (repo.path, repo.path.parent, repo.path / "src", repo.bare), strict=True))[view]


@pytest.mark.parametrize("seed", range(len(PLACES)))
def test_a_planted_leak_is_found_or_the_scan_is_not_clean(scanner, repo, seed):
    rng = random.Random(seed)
    plant, reach = list(PLACES.items())[seed % len(PLACES)]
    for number in range(rng.randrange(3)):
        repo.commit({f"src/{rng.choice(['', 'a/', 'a/b/'])}N{number}.java": java(f"N{number}")})
    if rng.random() < 0.5:
        scanner.scan(repo.path, **rng.choice(DEPTHS))  # what is planted must end `unchanged`
    plant(repo, "src/" + "".join(rng.choices(["a/", "b c/", "深/", "objects/"], k=rng.randrange(3))) + "Ledger.java")
    promised = ON_DISK if reach.disk else LOCAL if reach.local else (*LOCAL, "url", *CLONES)
    with Server() as server:
        for view in rng.sample(promised, 3):
            place = entry(view, repo, server)
            for options in (rng.choice(DEPTHS) | {"time_limit": rng.choice([1e-9, 600])}, rng.choice(DEPTHS)):
                result = scanner.scan(place, **options)
                found = [f for f in scanner.findings() if f["recipient"] == "bob" and f["repo"] == str(place)]
                assert found or result.status == "partial", (plant.__name__, view, options)
            assert found or view in CLONES or not reach.readable, (plant.__name__, view)


@pytest.mark.parametrize(
    ("plant", "view", "history"),
    [
        (in_history, "subfolder", True),
        (on_another_branch, "folder above", False),
        (in_a_nested_checkout, "checkout", True),
        (in_a_checked_out_submodule, "checkout", False),
        (in_the_git_folder, "checkout", False),
        (on_a_tag_with_no_branch, "url", False),
        (on_a_tag_with_no_branch, "git folder", False),
        (in_an_older_stash, "checkout", True),
    ],
)
def test_what_can_be_read_is_read(scanner, repo, plant, view, history):
    plant(repo, LEAK)
    with Server() as server:
        place = entry(view, repo, server)
        assert [scanner.scan(place, history).status for _ in range(2)] == ["scanned", "unchanged"]
    assert list(scanner.attributed()) == ["bob"]


@pytest.mark.parametrize("served", [False, True])
def test_a_shallow_clones_history_is_partial_until_it_is_deepened(tmp_path, scanner, repo, served):
    assert scanner.scan(clone(repo, tmp_path / "whole", "--depth=1"), history=True).status == "scanned"
    in_history(repo, LEAK)
    shallow = clone(repo, tmp_path / "shallow", "--depth=1")
    with Server() as server:
        place = server.add("o/r", shallow / ".git") if served else shallow
        for depth in DEPTHS:
            result = scanner.scan(place, **depth)
            assert (result.status, "shallow clone" in result.reason) == ("partial", True)
        repo.git("-C", shallow, "fetch", "--unshallow")
        assert scanner.scan(place, history=True).status == "scanned"
    assert scanner.attributed() == {"bob": {LEAK}}


@pytest.mark.parametrize("option", ["--filter=tree:0", "--depth=1"])
def test_a_clone_that_lacks_history_gives_the_finding_without_its_first_commit(tmp_path, scanner, repo, option):
    at_the_tip(repo, LEAK)
    tip = repo.commit({"src/Later.java": java("Later")})
    place = clone(repo, tmp_path / "clone", option)
    for history in (False, True):
        result = scanner.scan(place, history)
        (finding,) = scanner.findings()
        assert {(each["commit"], each["first_commit"]) for each in finding["locations"]} == {(tip, None)}
        assert result.status == "partial"
    assert ("partial clone" if "filter" in option else "shallow clone") in result.reason


@pytest.mark.parametrize("line", [b'String s = "a;', b'String s = """', b"void f() {", b"void f() { if (a) { g('b);"])
def test_a_literal_or_block_that_is_never_closed_hides_no_other_method(scanner, repo, line):
    repo.commit({LEAK: copy_for("bob").replace(b"Ledger {", b"Ledger {\n    " + line)})
    assert (scanner.scan(repo.bare).status, scanner.attributed()) == ("scanned", {"bob": {LEAK}})
    assert len(scanner.findings()[0]["locations"]) >= METHODS - 1


def test_a_file_whose_syntax_errors_hide_its_methods_is_unread(scanner, repo):
    repo.commit({LEAK: copy_for("bob").replace(b"\n", b"\n+")})
    assert scanner.scan(repo.bare).reason == f"{LEAK}: a syntax error hides most of its methods"


def test_links_that_hide_nothing_and_macos_attributes_are_skipped(scanner, repo):
    links = {"Loop.java": "Loop.java", "Gone.java": "nowhere", "Same.java": "src/App.java", "again": "src", "self": "."}
    for name, target in links.items():
        (repo.path / name).symlink_to(target)
    repo.commit({"src/._App.java": APPLE_DOUBLE})
    result = scanner.scan(repo.path)
    assert (result.status, {each.path for each in result.skipped}) == ("scanned", {*links, "src/._App.java"})
    repo.write({"src/Other.java": APPLE_DOUBLE})
    assert scanner.scan(repo.path).status == "partial"


def test_an_lfs_pointer_whose_content_is_on_disk_hides_nothing(scanner, repo):
    files = {LEAK: copy_for("bob"), "lib.jar": bytes(2000)}
    repo.commit({path: pointer(content) for path, content in files.items()})
    repo.write(files)
    assert (scanner.scan(repo.path).status, scanner.attributed()) == ("scanned", {"bob": {LEAK}})
    repo.write({LEAK: java("Other")})
    assert [each.path for each in scanner.scan(repo.path).unread] == [LEAK]


def test_a_finding_in_history_stands_until_a_scan_that_could_have_seen_it(tmp_path, scanner, repo):
    in_history(repo, LEAK)
    scanner.scan(repo.path)
    seen = scanner.findings()[0]["last_seen_at"]
    (repo.bare / "shallow").write_text(repo.git("rev-parse", "HEAD") + "\n")
    assert scanner.scan(repo.path, history=True).status == "partial"
    assert [finding["last_seen_at"] for finding in scanner.findings()] == [seen]
    (repo.bare / "shallow").unlink()
    repo.git("reset", "--hard", "HEAD~2")
    scanner.scan(repo.path, history=True)
    assert scanner.findings() == []


def test_a_finding_stands_while_the_folder_above_it_is_unread(tmp_path, scanner, repo, monkeypatch):
    shutil.rmtree(repo.bare)
    on_disk(repo, LEAK)
    scanner.scan(repo.path)
    scandir = os.scandir

    def refusing(path):  # permissions would not stop root
        if str(path).rstrip("/").endswith("/src"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        assert scanner.scan(repo.path).reason == "src/: Permission denied"
    assert scanner.attributed() == {"bob": {LEAK}}
    (repo.path / "src").rename(tmp_path / "moved")
    (repo.path / "src").symlink_to(tmp_path / "moved")
    assert (scanner.scan(repo.path).status, scanner.attributed()) == ("partial", {"bob": {LEAK}})
    (repo.path / "src").unlink()
    assert (scanner.scan(repo.path).status, scanner.attributed()) == ("empty", {})


def test_a_finding_stands_if_it_may_have_moved_past_the_time_limit(scanner, repo, monkeypatch):
    monkeypatch.setattr("jobs.sources.listing.SCAN_BATCH_FILES", 1)
    at_the_tip(repo, LEAK)
    scanner.scan(repo.bare)
    repo.commit({LEAK: None, "A.java": java("A"), "Z.java": copy_for("bob") + b"\n"})
    assert (scanner.scan(repo.bare, time_limit=1e-9).status, scanner.attributed()) == ("partial", {"bob": {LEAK}})


@pytest.mark.parametrize("name", ["readings.sqlite", "*.pack", "empty-sha1/config"])
def test_a_zeroed_sector_in_the_cache_costs_only_time(scanner, repo, name):
    at_the_tip(repo, LEAK)
    with Server() as server:
        url = server.add("o/r", repo.bare)
        scanner.scan(url)
        hits = scanner.findings()[0]["hits"]
        (path,) = scanner.folder.rglob(name)
        content = path.read_bytes()
        start, end = len(content) // 2, len(content) - 20  # a pack ends in its own id
        if name == "readings.sqlite":
            start = content.index(extractor().read([copy_for("bob")])[0].variables["anchor"][10].tobytes())
        end = min(start + 4096, end)
        path.chmod(0o600)
        path.write_bytes(content[:start] + bytes(end - start) + content[end:])
        assert scanner.scan(url, history=True).status == "scanned"
    (finding,) = scanner.findings()
    assert (finding["recipient"], len(finding["locations"]), finding["hits"]) == ("bob", METHODS, hits)


def test_a_repository_that_was_scanned_under_other_rules_is_not_unchanged(scanner, repo, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("jobs.scan.job.code_digest", lambda module: "other rules")
        scanner.scan(repo.path)
    assert scanner.scan(repo.path).status == "scanned"


@pytest.mark.parametrize(
    ("width", "depth", "history"), [(10, 7, False), (10, 7, True), (2, 40, False), (3200, 2, True)]
)
def test_subtrees_that_repeat_past_the_limit_are_read_once(monkeypatch, scanner, repo, width, depth, history):
    if width < 1000:  # counting to the real limit takes a second
        monkeypatch.setattr("jobs.sources.git.trees.MAX_REPEATED_PATHS", 5000)
    at_the_tip(repo, LEAK)
    item, suffix = "100644 blob " + repo.git("rev-parse", "HEAD:src/App.java"), ".java"
    for _ in range(depth):
        tree = repo.git("mktree", stdin="".join(f"{item}\t{n}{suffix}\n" for n in range(width)).encode())
        item, suffix = f"040000 tree {tree}", ""
    root = repo.git("mktree", stdin=f"{repo.git('ls-tree', 'HEAD')}\n{item}\trepeats\n".encode())
    tip = repo.git("commit-tree", "-p", "HEAD", "-m", "repeats", root)
    repo.git("update-ref", "HEAD", repo.git("commit-tree", "-p", tip, "-m", "gone", "HEAD^{tree}") if history else tip)
    result = scanner.scan(repo.bare, history)
    assert (result.status, result.files, scanner.attributed()) == ("partial", 2 + width, {"bob": {LEAK}})
    assert "limit of 500,000 paths" in result.reason
