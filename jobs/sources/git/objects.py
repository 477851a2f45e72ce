"""Reads a git object store in place, with the repository's own configuration off.

That configuration can run programs. So git is given an empty repository of ours and only borrows the objects,
and everything is asked for by id. Grafts and replace refs, which could hide commits, are thereby off too.
"""

import hashlib
import io
import os
import tempfile
from collections.abc import Collection, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from jobs.sources.git.command import RepositoryError, TimeLimitError, git_output
from jobs.sources.listing import hash_name
from jobs.sources.table import Ids, as_text
from model.arrays import Indices

DAMAGE_NOTE = "damaged"  # the cache clones a repository again if its clone holds a file of this name
IDS_AT_ONCE = 20_000  # that one git is asked for, where there may be any number; set by judgement

_NO_CONFIG = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_CONFIG = (
    ("core.commitGraph", "false"),  # git would trust that file without checking it against the commits
    # By default git keeps 96 MiB of unpacked objects, and whole packs mapped. Tuned on a training repository.
    ("core.deltaBaseCacheLimit", "4m"),
    ("core.packedGitWindowSize", "2m"),
    ("core.packedGitLimit", "64m"),
)


class DamagedCloneError(RepositoryError):
    """One of the cache's clones is damaged. Opening the repository again clones it afresh."""


@dataclass(frozen=True)
class Objects:
    git_folder: Path  # holds `objects`, and `shallow` if history was cut
    empty_repository: Path  # ours, which git runs in
    cached: bool  # it is one of the cache's clones, which lack no object unless they are damaged

    @staticmethod
    def of(git_folder: Path, any_id: str, scratch: Path, cached: bool = False) -> "Objects":
        return Objects(git_folder, _empty_repository(scratch, hash_name(any_id)), cached)

    def read(self, ids: Collection[str], deadline: float) -> dict[str, tuple[bytes, bytes]]:
        """The kind and content of each object, less those that are missing or do not match their id."""
        return {id_: stored for stored, id_ in zip(self.stream(ids, deadline), ids, strict=True) if stored[0]}

    def stream(self, ids: Collection[str], deadline: float) -> Generator[tuple[bytes, bytes], None, None]:
        """Yield each object's kind and content. Both are empty if it is missing or does not match its id."""
        unread, empty_digest = None, hashlib.new(hash_name(next(iter(ids), "")), usedforsecurity=False)
        with self._output(["cat-file", "--batch=%(objecttype) %(objectsize)", "--buffer"], deadline, ids) as output:
            for id_ in ids:
                header = output.readline()[:-1]
                kind, _, size = header.partition(b" ")
                found = size.isdigit()  # and not the word "missing"
                content = output.read(int(size)) if found else b""
                if not size or (found and not output.read(1)):  # git has failed, and leaving the block says why
                    break
                digest = empty_digest.copy()
                digest.update(header + b"\0")
                digest.update(content)
                if digest.hexdigest() == id_:
                    yield kind, content
                else:
                    unread = id_
                    yield b"", b""
            output.read()
        if unread:
            self._refuse_if_cached(f"{unread} cannot be read")

    def sizes(self, blobs: Ids, deadline: float) -> Indices:
        """The size of each blob, or -1 if it does not exist."""
        sizes = np.empty(len(blobs), np.int64)
        for start in range(0, len(blobs), IDS_AT_ONCE):
            part = slice(start, start + IDS_AT_ONCE)
            arguments = ["cat-file", "--batch-check=%(objecttype) %(objectsize)", "--buffer"]
            lines = self._git(arguments, deadline, as_text(blobs[part])).splitlines()
            sizes[part] = [int(line[5:]) if line.startswith(b"blob ") else -1 for line in lines]
        return sizes

    def ancestry(self, starts: Collection[str], deadline: float) -> Ids:
        """Every commit that these reach, oldest first."""
        lines = self._git(["rev-list", "--stdin", "--date-order", "--reverse"], deadline, starts)
        return np.frombuffer(lines.replace(b"\n", b""), f"S{len(next(iter(starts)))}")

    def patches(self, start: str, subject: str, commits: int, deadline: float) -> bytes:
        """How Java files changed in the latest commits whose message matches a regular expression."""
        chosen = ["--no-merges", f"--max-count={commits}", "--extended-regexp", "-i", f"--grep={subject}"]
        ids = self._git(["rev-list", "--stdin", *chosen], deadline, [start]).decode().split()
        shown = ["--patch", "--unified=0", "--full-index", "--diff-filter=M", "--", "*.java"]
        return self._git(["diff-tree", "--stdin", "-r", *shown], deadline, ids)

    def shallow_commits(self) -> set[str]:
        """The commits at which a shallow clone's history stops."""
        path = self.git_folder / "shallow"
        return set(path.read_text(errors="replace").split()) if path.is_file() else set()

    def why_missing(self) -> str:
        """The reason to give for a file or folder whose object cannot be read."""
        self._refuse_if_cached("an object is missing")
        if any(self.git_folder.glob("objects/pack/*.promisor")):
            return "this partial clone lacks its content: scan its URL, or a clone made without --filter"
        return "its content is missing from the repository"

    def _git(self, arguments: list[str], deadline: float, ids: Collection[str]) -> bytes:
        with self._output(arguments, deadline, ids) as output:
            return output.read()

    @contextmanager
    def _output(self, arguments: list[str], deadline: float, ids: Collection[str]) -> Iterator[BinaryIO]:
        if not ids:
            yield io.BytesIO()
            return
        environment = _NO_CONFIG | {
            "GIT_DIR": str(self.empty_repository),
            "GIT_OBJECT_DIRECTORY": str(self.git_folder / "objects"),
            "GIT_SHALLOW_FILE": str(self.git_folder / "shallow"),
        }
        stdin = "\n".join([*ids, ""]).encode()
        try:
            with git_output(arguments, deadline, stdin=stdin, environment=environment, config=_CONFIG) as output:
                yield output
        except RepositoryError as error:
            if not isinstance(error, TimeLimitError):
                self._refuse_if_cached(str(error))
            raise

    def _refuse_if_cached(self, cause: str) -> None:
        if self.cached:
            if self.git_folder.exists():
                (self.git_folder / DAMAGE_NOTE).touch()
            raise DamagedCloneError(f"its clone is damaged: {cause}")


def _empty_repository(scratch: Path, algorithm: str) -> Path:
    """Make the repository that borrows objects, or mend it. Several threads may do so at once."""
    folder = scratch / f"empty-{algorithm}"
    config = f"[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = {algorithm}\n"
    (folder / "refs").mkdir(parents=True, exist_ok=True)
    for path, content in ((folder / "HEAD", b"ref: refs/heads/none\n"), (folder / "config", config.encode())):
        if not path.exists() or path.read_bytes() != content:
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as new:
                new.write(content)
            Path(new.name).replace(path)
    return folder
