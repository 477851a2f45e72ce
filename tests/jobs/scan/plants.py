"""Ways to plant Bob's copy in a repository, and which scans must reach each."""

import gzip
import hashlib
from dataclasses import dataclass

from tests.jobs.scan.marked import copy_for
from tests.jobs.sources.packing import COMPRESSORS, tarred, zipped
from tests.jobs.sources.repos import Repo, java

APPLE_DOUBLE = b"\0\5\x16\7\0\2\0\0Mac OS X        " + bytes(150)


def pointer(content):
    digest = hashlib.sha256(content).hexdigest()
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(content)}\n".encode()


def on_disk(repo, path):
    repo.write({path: copy_for("bob")})


def at_the_tip(repo, path):
    repo.commit({path: copy_for("bob")})


def on_another_branch(repo, path):
    repo.git("checkout", "-b", "side")
    at_the_tip(repo, path)
    repo.git("checkout", "main")


def on_a_detached_head(repo, path):
    repo.git("checkout", "--detach")
    at_the_tip(repo, path)


def on_another_work_trees_head(repo, path):
    on_another_branch(repo, path)
    repo.git("worktree", "add", "--detach", repo.path.parent.parent / "other-tree", "side")
    repo.git("branch", "-D", "side")


def in_history(repo, path):
    at_the_tip(repo, path)
    repo.commit({path: None})


def behind_a_graft(repo, path):
    in_history(repo, path)
    repo.git("replace", "--graft", "HEAD")
    repo.write({".git/info/grafts": repo.git("rev-parse", "HEAD").encode() + b"\n"})


def on_a_tag(repo, path):
    on_another_branch(repo, path)
    repo.git("tag", "--message=release", "v1", "side")
    repo.git("branch", "-D", "side")


def on_a_tag_with_no_branch(repo, path):
    on_a_tag(repo, path)
    repo.git("update-ref", "-d", "refs/heads/main")


def in_an_older_stash(repo, path):
    for files in ({path: copy_for("bob")}, {"Later.java": java("Later")}):
        repo.write(files)
        repo.git("stash", "--include-untracked")


def in_a_nested_checkout(repo, path):
    on_another_branch(Repo(repo.path / "src/nested", {"N.java": java("N")}), path)


def in_a_nested_bare_repository(repo, path):
    Repo(repo.path.parent.parent / "inner", {path: copy_for("bob")}).bare.rename(repo.path / "src/inner.git")


def in_a_checked_out_submodule(repo, path):
    module = Repo(repo.path.parent.parent / "module", {path: copy_for("bob")})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", module.path, "src/module")
    repo.commit({})


def in_the_git_folder(repo, path):
    on_disk(repo, f".git/{path}")


def behind_a_linked_folder(repo, path):
    (repo.path / "src/linked").symlink_to(Repo(repo.path.parent.parent / "outside", {path: copy_for("bob")}).path)


def behind_a_linked_file(repo, path):
    (repo.path.parent.parent / "outside.txt").write_bytes(copy_for("bob"))
    (repo.path / "src/Linked.java").symlink_to(repo.path.parent.parent / "outside.txt")


def behind_a_lost_git_file(repo, path):
    repo.write({"src/copied/.git": b"gitdir: ../../elsewhere\n"})


def behind_an_lfs_pointer(repo, path):
    repo.commit({path: pointer(copy_for("bob"))})


def behind_an_archives_lfs_pointer(repo, path):
    repo.commit({"src/sdk-sources.JAR": pointer(copy_for("bob"))})


def named_like_macos_attributes(repo, path):
    repo.commit({"src/._Ledger.java": APPLE_DOUBLE[:8] + copy_for("bob")})


def escaped_out_of_a_comment(repo, path):
    code = copy_for("bob").partition(b"\n")[2].replace(b"\n", b" ")
    repo.commit({path: b"// nothing here \\u000a " + code + b"\n"})


def in_a_sources_jar(repo, path):
    repo.commit({"src/lib/sdk-sources.jar": zipped({path: copy_for("bob")})})


def in_a_deleted_tarball_in_a_zip_with_no_telling_name(repo, path):
    repo.commit({"src/data.bin": zipped({"inner": COMPRESSORS["xz"](tarred({path: copy_for("bob")}))})})
    repo.commit({"src/data.bin": None})


def compressed_on_disk(repo, path):
    repo.write({f"{path}.gz": gzip.compress(copy_for("bob"))})


def under_another_extension(repo, path):
    in_history(repo, f"{path}.txt")


def in_a_note(repo, path):
    repo.commit({"src/NOTES.md": b"# Notes\n\n```java\n" + copy_for("bob") + b"```\n"})


def in_a_patch_in_an_archive(repo, path):
    patch = b"--- /dev/null\n+++ b/L.java\n@@ -0,0 +1,544 @@\n+" + copy_for("bob").replace(b"\n", b"\n+")
    repo.commit({"src/patches.tgz": gzip.compress(tarred({"0001.patch": patch}))})


def in_a_7z_archive(repo, path):
    repo.commit({"src/backup": b"7z\xbc\xaf\x27\x1c" + bytes(50)})


def in_a_cut_archive_in_history(repo, path):
    repo.commit({"src/sdk.zip": zipped({path: copy_for("bob")})[:-40]})
    repo.commit({"src/sdk.zip": None})


@dataclass(frozen=True)
class Reach:
    """Which scans the docs promise to cover a place."""

    local: bool = False  # only those of the repository's own git folder, and not of a clone
    disk: bool = False  # only those of the files on disk
    readable: bool = True  # otherwise they are `partial`


PLACES = {
    on_disk: Reach(disk=True),
    at_the_tip: Reach(),
    on_another_branch: Reach(),
    on_a_detached_head: Reach(),
    on_another_work_trees_head: Reach(local=True),
    in_history: Reach(),
    behind_a_graft: Reach(local=True),
    on_a_tag: Reach(),
    on_a_tag_with_no_branch: Reach(),
    in_an_older_stash: Reach(local=True),
    in_a_nested_checkout: Reach(disk=True),
    in_a_nested_bare_repository: Reach(disk=True),
    in_a_checked_out_submodule: Reach(disk=True),
    behind_a_linked_folder: Reach(disk=True, readable=False),
    behind_a_linked_file: Reach(disk=True, readable=False),
    behind_a_lost_git_file: Reach(disk=True, readable=False),
    behind_an_lfs_pointer: Reach(readable=False),
    behind_an_archives_lfs_pointer: Reach(readable=False),
    named_like_macos_attributes: Reach(),
    escaped_out_of_a_comment: Reach(),
    in_a_sources_jar: Reach(),
    in_a_deleted_tarball_in_a_zip_with_no_telling_name: Reach(),
    compressed_on_disk: Reach(disk=True),
    under_another_extension: Reach(),
    in_a_note: Reach(),
    in_a_patch_in_an_archive: Reach(),
    in_a_7z_archive: Reach(readable=False),
    in_a_cut_archive_in_history: Reach(readable=False),
}
