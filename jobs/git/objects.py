"""Reads a git object store in place, with the repository's own configuration off.

That configuration can run programs. So git is given an empty repository of ours and only borrows the objects,
and everything is asked for by id.
"""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from jobs.git.command import RepositoryError, git
from jobs.git.listing import SUBMODULE, SYMLINK, File, Listing, is_java, too_large
from model.java.source import MAX_FILE_BYTES

_NO_CONFIG = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_SKIPPED_MODES = {b"120000": SYMLINK, b"160000": SUBMODULE}
_DAMAGED = "a commit or a tag is damaged: `git fsck` names it"
_COMMITS_AT_ONCE = 2000
_BRANCHES_AT_ONCE = 32  # an old branch may differ in every file
_TREE_ENTRY = re.compile(rb"(\d+) \w+ (\w+)\t([^\0]*)\0")
_CHANGE = re.compile(rb"(\w+)\0|(:[^\0]*)\0([^\0]*)\0")

Version = tuple[str, bytes, str, str]  # commit, mode, blob, path


@dataclass(frozen=True)
class Objects:
    git_folder: Path  # holds `objects`, and `shallow` if history was cut
    stand_in: Path

    @staticmethod
    def of(git_folder: Path, any_id: str, scratch: Path) -> "Objects":
        return Objects(git_folder, _empty_repository(scratch, "sha256" if len(any_id) == 64 else "sha1"))

    def listing(self, tips: Sequence[str], others: Sequence[str], deadline: float) -> Listing:
        """The Java files of the commits `tips`, and of all history that `others` reach."""
        found: dict[tuple[str, str], File] = {}
        listing = Listing()
        for at_tip, versions in ((True, self._at(tips, deadline)), (False, self._ever(others, deadline))):
            for commit, mode, blob, path in versions:
                reason = _SKIPPED_MODES.get(mode)
                if reason == SUBMODULE or (reason and is_java(path)):
                    listing.skipped[path] = reason
                elif is_java(path) and (path, blob) not in found:
                    found[path, blob] = File(path, blob, commit, at_tip)
        described = self._describe(dict.fromkeys(blob for _, blob in found), deadline)
        sizes = {blob: size for blob, kind, size in described if kind == "blob"}
        for file in found.values():
            if file.blob not in sizes:
                listing.unread[file.path] = "its content is missing from the repository"
            elif sizes[file.blob] > MAX_FILE_BYTES:
                listing.unread[file.path] = too_large(MAX_FILE_BYTES)
            else:
                listing.files.append(file)
                listing.sizes[file.blob] = sizes[file.blob]
        return listing

    def first_commits(self, blobs: Iterable[str], starts: Sequence[str], deadline: float) -> dict[str, str]:
        """The oldest commit that held each blob as a Java file."""
        wanted = set(blobs)
        first: dict[str, str] = {}
        for commit, _, blob, _ in self._ever(starts, deadline):
            if blob in wanted and first.setdefault(blob, commit) and len(first) == len(wanted):
                break
        return first

    def read(self, blobs: Sequence[str], deadline: float) -> list[bytes | None]:
        output = self._git(["cat-file", "--batch", "--buffer"], deadline, blobs)
        contents: list[bytes | None] = []
        position = 0
        for _ in blobs:
            start = output.index(b"\n", position) + 1
            header = output[position:start].split()
            if header[1] == b"missing":
                contents.append(None)
                position = start
            else:
                position = start + int(header[2]) + 1
                contents.append(output[start : position - 1])
        return contents

    def _at(self, tips: Sequence[str], deadline: float) -> Iterator[Version]:
        """Branches share most files, so all but the first are read as differences from it."""
        commits, trees = self._peeled(tips, deadline) if len(tips) > 1 else (tips, [])
        for whole in (*commits[:1], *trees):
            yield from self._tree(whole, deadline)
        yield from self._changes([f"{tip} {commits[0]}" for tip in commits[1:]], _BRANCHES_AT_ONCE, deadline)

    def _ever(self, starts: Sequence[str], deadline: float) -> Iterator[Version]:
        """Every version of every path, oldest first. A merge yields what none of its parents had."""
        if not starts:
            return
        commits = self._git(["rev-list", "--stdin", "--date-order", "--reverse"], deadline, starts).decode().split()
        yield from self._changes(commits, _COMMITS_AT_ONCE, deadline)
        for tree in self._peeled(starts, deadline)[1]:
            yield from self._tree(tree, deadline)

    def _peeled(self, ids: Sequence[str], deadline: float) -> tuple[list[str], list[str]]:
        """The commits and the trees that refs lead to. Even a remote-tracking ref may name a tag, and a tag a tree."""
        found = list(self._describe((f"{id_}^{{}}" for id_ in ids), deadline))
        if len(found) < len(ids):
            raise RepositoryError(_DAMAGED)
        return [id_ for id_, kind, _ in found if kind == "commit"], [id_ for id_, kind, _ in found if kind == "tree"]

    def _tree(self, commit: str, deadline: float) -> Iterator[Version]:
        for mode, blob, path in _TREE_ENTRY.findall(self._git(["ls-tree", "-r", "-z", commit], deadline)):
            yield commit, mode, blob.decode(), path.decode(errors="surrogateescape")

    def _changes(self, lines: Sequence[str], at_once: int, deadline: float) -> Iterator[Version]:
        command = ["diff-tree", "--stdin", "-r", "-z", "-c", "--raw", "--root", "--no-renames", "--no-abbrev"]
        commit = ""
        for start in range(0, len(lines), at_once):
            asked = lines[start : start + at_once]
            changes = _CHANGE.findall(self._git([*command, "--always"], deadline, asked))
            # git passes over a commit that it cannot read, and still succeeds.
            if sum(bool(header) for header, _, _ in changes) < len(asked):
                raise RepositoryError(_DAMAGED)
            for header, change, path in changes:
                if header:
                    commit = header.decode()
                    continue
                fields = change.split()  # each parent's mode, ours, each parent's blob, ours, a status
                mode = fields[len(fields) // 2 - 1]
                if mode != b"000000":
                    yield commit, mode, fields[-2].decode(), path.decode(errors="surrogateescape")

    def _describe(self, names: Iterable[str], deadline: float) -> Iterator[tuple[str, str, int]]:
        """The id, kind and size of those that exist."""
        if names := list(names):
            for line in self._git(["cat-file", "--batch-check", "--buffer"], deadline, names).decode().splitlines():
                if len(fields := line.split()) == 3:
                    yield fields[0], fields[1], int(fields[2])

    def _git(self, arguments: list[str], deadline: float, lines: Iterable[str] = ()) -> bytes:
        environment = _NO_CONFIG | {
            "GIT_DIR": str(self.stand_in),
            "GIT_OBJECT_DIRECTORY": str(self.git_folder / "objects"),
            "GIT_SHALLOW_FILE": str(self.git_folder / "shallow"),
        }
        return git(arguments, deadline, stdin="".join(f"{line}\n" for line in lines).encode(), environment=environment)


def _empty_repository(scratch: Path, algorithm: str) -> Path:
    folder = scratch / f"empty-{algorithm}"
    if not folder.exists():
        scratch.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=scratch) as temporary:
            made = Path(temporary, "made")
            (made / "refs").mkdir(parents=True)
            (made / "HEAD").write_text("ref: refs/heads/none\n")
            (made / "config").write_text(
                f"[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = {algorithm}\n"
            )
            with suppress(OSError):  # another thread was first
                made.rename(folder)
    return folder
