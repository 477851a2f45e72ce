"""One repository or folder, opened for reading: its state, its Java files and their bytes."""

import hashlib
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from jobs.git.blobs import Blobs
from jobs.git.command import RepositoryError
from jobs.git.folder import BARE, NESTED, Folder, is_git_folder
from jobs.git.listing import SUBMODULE, File, Listing, is_java
from jobs.git.objects import Objects
from jobs.git.refs import Refs

BATCH_BYTES = 2 << 20
BATCH_FILES = 1000


@dataclass
class Repository:
    """Each method has `time_limit` seconds for git."""

    refs: Refs
    objects: Objects | None  # None where there is no commit
    folder: Folder | None  # a plain folder, or a checkout's files
    history: bool
    time_limit: float
    held: ExitStack = field(default_factory=ExitStack)
    _on_disk: dict[str, str] = field(default_factory=dict)  # blob: the file that holds it

    @staticmethod
    def local(path: Path, history: bool, time_limit: float, scratch: Path) -> "Repository":
        """Nothing is copied and nothing is written there."""
        if not path.exists():
            raise RepositoryError(f"{path} does not exist")
        if not path.is_dir() and not (path.is_file() and is_java(path.name)):
            raise RepositoryError(f"{path} is neither a folder nor a Java file")
        checkout = (path / ".git").exists()
        if not checkout and not is_git_folder(path):
            return Repository(Refs({}), None, Folder.walk(path, history), history, time_limit)
        git_folder = path / ".git" if checkout else path
        refs = Refs.read(git_folder, time.monotonic() + time_limit).within(history)
        objects = Objects.of(_common_folder(git_folder), refs.starts[0], scratch) if refs.ids else None
        return Repository(refs, objects, Folder.walk(path, history) if checkout else None, history, time_limit)

    def __enter__(self) -> "Repository":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.held.close()

    @property
    def state(self) -> str:
        return state_of(self.refs, self.history, self.folder)

    @property
    def empty(self) -> bool:
        """It has no commit, and nothing on disk that is or may hide Java."""
        return not self.refs.ids and not ((disk := self.folder) and (disk.found or disk.unread or disk.skipped))

    def listing(self) -> Listing:
        """The Java files at every branch's tip, in history if that was asked for, and uncommitted on disk."""
        past = self.refs.starts if self.history else []
        listing = self.objects.listing(self.refs.tips, past, self._deadline()) if self.objects else Listing()
        return self._with_folder(listing, self.folder) if self.folder else listing

    def head_listing(self) -> Listing:
        """The Java files of the default branch alone, or of a plain folder."""
        if self.objects:
            return self.objects.listing(self.refs.starts[:1], [], self._deadline())
        return self.listing()

    def locate(self, blobs: Sequence[str]) -> Blobs:
        """Listed blobs, which can be read for as long as the repository is open."""
        on_disk = {blob: self._on_disk[blob] for blob in blobs if blob in self._on_disk}
        return Blobs(blobs, on_disk, self.objects, self.time_limit)

    def read(self, blobs: Sequence[str]) -> list[bytes | None]:
        return self.locate(blobs).read()

    def sources(self, listing: Listing) -> Iterator[tuple[File, bytes]]:
        """Each file of a listing with its bytes, a batch in memory at a time."""
        files: dict[str, list[File]] = {}
        for file in listing.files:
            files.setdefault(file.blob, []).append(file)
        for batch in batches(files, listing.sizes):
            for blob, content in zip(batch, self.read(batch), strict=True):
                if content is None:
                    raise RepositoryError(f"{files[blob][0].path!r} is damaged, or changed while it was read")
                yield from ((file, content) for file in files[blob])

    def first_commits(self, blobs: Iterable[str]) -> dict[str, str]:
        return self.objects.first_commits(blobs, self.refs.starts, self._deadline()) if self.objects else {}

    def _with_folder(self, listing: Listing, folder: Folder) -> Listing:
        on_disk = folder.listing(like=next(iter(self.refs.starts), ""))
        # What is a submodule in some commit may be an ordinary folder on disk.
        linked = (path for path, reason in listing.skipped.items() if reason == SUBMODULE)
        submodules = tuple(f"{path}/" for path in linked if os.path.lexists(folder.place(f"{path}/.git")))
        files = {(file.path, file.blob): file for file in listing.files}
        for file in on_disk.files:
            if not file.path.startswith(submodules):
                files[file.path, file.blob] = files.get((file.path, file.blob), file)._replace(at_tip=True)
                listing.sizes[file.blob] = on_disk.sizes[file.blob]
                self._on_disk[file.blob] = folder.place(file.path)
        skipped, unread = listing.skipped | on_disk.skipped, listing.unread | on_disk.unread
        if self.objects:  # in a project it is a test's fixture, and a scan of the server's copy passes over it too
            skipped |= {path: unread.pop(path) for path, reason in on_disk.unread.items() if reason in (BARE, NESTED)}
        return Listing(list(files.values()), listing.sizes, skipped, unread)

    def _deadline(self) -> float:
        return time.monotonic() + self.time_limit


def state_of(refs: Refs, history: bool, folder: Folder | None = None) -> str:
    """Equal only where the listing would be."""
    return hashlib.sha256(f"{refs.digest} {history} {folder.digest if folder else ''}".encode()).hexdigest()


def batches(blobs: Iterable[str], sizes: dict[str, int]) -> Iterator[list[str]]:
    """Runs of about equal bytes, and so of about equal work."""
    batch: list[str] = []
    total = 0
    for blob in blobs:
        batch.append(blob)
        total += sizes[blob]
        if total >= BATCH_BYTES or len(batch) == BATCH_FILES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _common_folder(git_folder: Path) -> Path:
    """Where the objects lie, also for a linked work tree or a checked-out submodule."""
    if git_folder.is_file():
        git_folder = git_folder.parent / git_folder.read_text().removeprefix("gitdir:").strip()
    pointer = git_folder / "commondir"
    return git_folder / pointer.read_text().strip() if pointer.exists() else git_folder
