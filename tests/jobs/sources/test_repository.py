"""Listing and reading local repositories and folders."""

import os
import random
import shutil
import zlib

import pytest

from jobs.sources.cache import Cache
from jobs.sources.entry import Entry
from jobs.sources.git.command import RepositoryError
from jobs.sources.listing import blob_id, is_java
from registry.findings.results import WHOLE
from tests.jobs.sources.repos import Repo, java


@pytest.fixture
def opened(tmp_path):
    return lambda path, history=False: Cache(tmp_path / "cache").open(Entry.of_path(path), history)


def contents(repository):
    files = repository.sources(repository.listing())
    return sorted((file.path, source, file.commit) for file, source in files if is_java(file.path))


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_every_branch_is_listed_and_shared_files_are_reported_on_the_default_one(tmp_path, opened, algorithm):
    repo = Repo(tmp_path / "r", None, f"--object-format={algorithm}")
    main = repo.commit({"A.java": java("A"), "B.java": java("B"), "notes.txt": b"x"})
    repo.git("checkout", "-b", "aside")
    aside = repo.commit({"B.java": java("B2"), "c/C.JAVA": java("C")})
    repo.git("checkout", "main")
    expected = [
        ("A.java", java("A"), main),
        ("B.java", java("B"), main),
        ("B.java", java("B2"), aside),
        ("c/C.JAVA", java("C"), aside),
    ]
    assert contents(opened(repo.bare)) == contents(opened(repo.path)) == expected
    assert [file.path for file in opened(repo.path).head_listing().files] == ["A.java", "B.java"]


def test_a_checkouts_uncommitted_and_ignored_files_are_listed(tmp_path, opened):
    repo = Repo(tmp_path / "r")
    head = repo.commit({"A.java": java("A"), ".gitignore": b"build/\n"})
    before = opened(repo.path).state
    assert opened(repo.path).state == before
    repo.write({"A.java": java("Edited"), "build/B.java": java("B")})
    assert opened(repo.path).state != before
    assert contents(opened(repo.path)) == [
        ("A.java", java("A"), head),
        ("A.java", java("Edited"), None),
        ("build/B.java", java("B"), None),
    ]


def test_an_edit_that_keeps_size_and_date_changes_a_folders_state(tmp_path, opened):
    file = tmp_path / "plain" / "A.java"
    file.parent.mkdir()
    file.write_bytes(java("A"))
    before, status = opened(file.parent).state, file.stat()
    while file.stat().st_ctime_ns == status.st_ctime_ns:
        file.write_bytes(java("B"))
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert opened(file.parent).state != before
    assert contents(opened(file)) == [("A.java", java("B"), None)]


def test_linked_work_trees_shallow_and_shared_clones_are_read(tmp_path, opened):
    repo = Repo(tmp_path / "r", {"A.java": java("Old")})
    head = repo.commit({"A.java": java("A")})
    repo.git("worktree", "add", "--detach", tmp_path / "linked")
    repo.git("clone", "--shared", ".", tmp_path / "shared")
    repo.git("clone", "--depth=1", repo.path.as_uri(), tmp_path / "shallow")
    for name in ("linked", "shared"):
        assert contents(opened(tmp_path / name)) == [("A.java", java("A"), head)]
    assert contents(opened(tmp_path / "shallow", history=True)) == [("A.java", java("A"), head)]


def test_a_repositorys_own_configuration_runs_nothing_and_hides_nothing(tmp_path, opened):
    repo = Repo(
        tmp_path / "r", {"A.java": java("A"), "Gone.java": java("Gone"), ".gitattributes": b"* filter=f diff=f"}
    )
    head = repo.git("rev-parse", "HEAD")
    repo.git("replace", blob_id(java("A")), repo.git("hash-object", "-w", "--stdin", stdin=b"harmless"))
    gone = blob_id(java("Gone"))
    (repo.bare / "objects" / gone[:2] / gone[2:]).unlink()
    (repo.path / "Gone.java").unlink()
    trap = f"touch {tmp_path}/ran; false"
    settings = dict.fromkeys(
        ["core.fsmonitor", "core.pager", "filter.f.clean", "diff.f.textconv", "remote.origin.uploadpack"], trap
    )
    settings |= {"remote.origin.url": ".", "remote.origin.promisor": "true", "transfer.hideRefs": "refs/heads"}
    for key, value in settings.items():
        repo.git("config", key, value)
    repository = opened(repo.path, history=True)
    assert contents(repository) == [("A.java", java("A"), head)]
    assert [(each.path, each.reason) for each in repository.listing().omissions] == [
        ("Gone.java", "its content is missing from the repository")
    ]
    assert not (tmp_path / "ran").exists()


def test_content_that_is_not_what_its_id_says_is_refused(tmp_path, opened):
    repo = Repo(tmp_path / "r", {"A.java": java("A")})
    blob = blob_id(java("A"))
    stored = repo.bare / "objects" / blob[:2] / blob[2:]
    stored.unlink()
    stored.write_bytes(zlib.compress(b"blob 2\0{}"))
    repository = opened(repo.bare)
    assert repository.read([file.blob for file in repository.listing().files]) == [None]


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "HEAD").unlink(),
        lambda folder: (folder / "refs/heads/other").write_text("not an id\n"),
        lambda folder: (folder / "refs/heads/other").write_text("1" * 40 + "\n"),
        lambda folder: [shutil.rmtree(path) for path in (folder / "objects").glob("??")],
        lambda folder: (folder / "config").write_text("[broken"),
    ],
)
def test_a_damaged_repository_never_passes_for_an_empty_one(tmp_path, opened, damage):
    repo = Repo(tmp_path / "r", {"A.java": java("A")})
    damage(repo.bare)
    for path in (repo.bare, repo.path):
        with pytest.raises(RepositoryError):
            opened(path).listing()


def test_repositories_in_a_folder_are_listed_under_their_own_paths_and_commits(tmp_path, opened):
    app = Repo(tmp_path / "all/app", None, "--object-format=sha256").commit({"A.java": java("A")})
    other = Repo(tmp_path / "r")
    inner = other.commit({"B.java": java("B")})
    shutil.copytree(other.bare, tmp_path / "all/inner.git")
    repository = opened(tmp_path / "all")
    assert contents(repository) == [("app/A.java", java("A"), app), ("inner.git/B.java", java("B"), inner)]
    assert repository.first_commits([blob_id(java("B"))])[blob_id(java("B"))].id == inner
    assert [file.path for file in repository.head_listing().files] == ["app/A.java"]


def test_a_part_of_a_checkout_is_listed_without_the_rest(tmp_path, opened):
    repo = Repo(tmp_path / "r")
    head = repo.commit({"a/b/A.java": java("A"), "a/b/B.java": java("B"), "a/C.java": java("C")})
    assert contents(opened(repo.path / "a/b", True)) == [("A.java", java("A"), head), ("B.java", java("B"), head)]
    assert contents(opened(repo.path / "a/b/A.java", True)) == [("A.java", java("A"), head)]


@pytest.mark.parametrize("seed", range(3))
def test_history_lists_what_git_shows_in_each_commit(tmp_path, opened, monkeypatch, seed):
    for module in ("trees", "committed", "objects"):
        monkeypatch.setattr(f"jobs.sources.git.{module}.IDS_AT_ONCE", 7)
    rng, repo = random.Random(seed), Repo(tmp_path / "r")
    paths = [f"{folder}{name}.java" for folder in ("", "a/", "b/", "a/b/") for name in "AB"]
    first = {}
    for _ in range(10):
        commit = repo.commit({path: java(rng.choice("XYZ")) for path in rng.sample(paths, 3)})
        for line in repo.git("ls-tree", "-r", commit).splitlines():
            first.setdefault((line.split()[3], line.split()[2]), commit)
    repository = opened(repo.bare, history=True)
    files = repository.listing().files
    assert {(file.path, file.blob) for file in files} == first.keys()
    assert all(file.at_tip or file.commit == first[file.path, file.blob] for file in files)
    oldest = {blob: commit for (_, blob), commit in reversed(first.items())}
    assert {blob: commit.id for blob, commit in repository.first_commits(oldest).items()} == oldest


def test_repeats_past_the_limit_in_history_hide_nothing_at_a_tip(tmp_path, opened, monkeypatch):
    monkeypatch.setattr("jobs.sources.git.trees.MAX_REPEATED_PATHS", 3)
    repo = Repo(tmp_path / "r", {f"{folder}/A.java": java("A") for folder in "abcdef"})
    repo.commit({f"{folder}/A.java": None for folder in "abcd"})
    listing = opened(repo.bare, history=True).listing()
    assert [file.path for file in listing.files if file.at_tip] == ["e/A.java", "f/A.java"]
    assert [(each.path, each.history_only) for each in listing.omissions] == [(WHOLE, True)]


def test_a_change_of_mode_is_no_new_version(tmp_path, opened):
    repo = Repo(tmp_path / "r")
    repo.commit({"A.java": java("A")})
    (repo.path / "A.java").chmod(0o755)
    repo.commit({})
    repo.commit({"A.java": None, "B.java": java("B")})
    assert [file.path for file in opened(repo.bare, history=True).listing().files] == ["B.java", "A.java"]


def test_history_covers_a_tag_of_a_tree(tmp_path, opened):
    repo = Repo(tmp_path / "r", {"A.java": java("A")})
    repo.git("tag", "--message=tree", "loose", "HEAD^{tree}")
    repo.commit({"A.java": None}, "--amend")
    assert contents(opened(repo.bare)) == []
    assert [path for path, _, _ in contents(opened(repo.bare, history=True))] == ["A.java"]


def test_variables_left_by_a_git_hook_do_not_redirect_it(tmp_path, opened, monkeypatch):
    repo, other = Repo(tmp_path / "r", {"A.java": java("A")}), Repo(tmp_path / "other", {"B.java": java("B")})
    monkeypatch.setenv("GIT_COMMON_DIR", str(other.bare))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(other.bare / "objects"))
    assert [path for path, _, _ in contents(opened(repo.bare))] == ["A.java"]


def test_a_remote_tracking_ref_that_names_a_tag_is_listed(tmp_path, opened):
    repo = Repo(tmp_path / "r")
    main = repo.commit({"A.java": java("A")})
    tagged = repo.commit({"B.java": java("B")})
    repo.git("tag", "--annotate", "--message=release", "v1")
    repo.git("update-ref", "refs/remotes/origin/tags/v1", "refs/tags/v1")
    repo.git("update-ref", "refs/heads/main", main)
    assert contents(opened(repo.bare)) == [("A.java", java("A"), main), ("B.java", java("B"), tagged)]


@pytest.mark.parametrize("history", [False, True])
def test_a_commit_that_git_would_pass_over_fails_the_repository(tmp_path, opened, history):
    repo = Repo(tmp_path / "r", {"A.java": java("A")})
    repo.git("checkout", "-b", "aside")
    damaged = repo.commit({"B.java": java("B")})
    if history:
        repo.commit({"B.java": None})
    repo.git("checkout", "main")
    stored = repo.bare / "objects" / damaged[:2] / damaged[2:]
    stored.chmod(0o600)
    stored.write_bytes(zlib.compress(zlib.decompress(stored.read_bytes()).replace(b"change", b"chance")))
    with pytest.raises(RepositoryError, match="damaged"):
        opened(repo.bare, history).listing()


@pytest.mark.parametrize("history", [False, True])
def test_commits_and_merges_that_change_nothing_are_not_taken_for_damage(tmp_path, opened, history):
    repo = Repo(tmp_path / "r")
    first = repo.commit({"A.java": java("A")})
    repo.git("checkout", "-b", "aside")
    repo.commit({})
    repo.git("checkout", "-b", "merged", first)
    repo.git("merge", "--no-ff", "--message=merge", "aside")
    repo.git("checkout", "main")
    assert contents(opened(repo.bare, history)) == [("A.java", java("A"), first)]


def test_a_folder_on_disk_is_read_though_another_branch_has_a_submodule_there(tmp_path, opened):
    repo = Repo(tmp_path / "r")
    main = repo.commit({"A.java": java("A")})
    repo.git("checkout", "-b", "old")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{main},lib")
    repo.git("commit", "--message=link")
    repo.git("checkout", "main")
    repo.write({"lib/B.java": java("B")})
    assert contents(opened(repo.path)) == [("A.java", java("A"), main), ("lib/B.java", java("B"), None)]
