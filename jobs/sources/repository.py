"""One repository or folder, opened for reading: its state, its files and their bytes."""

import hashlib
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path

import numpy as np

from jobs.sources import archives, lfs
from jobs.sources.folder import Folder, read_file
from jobs.sources.git.command import RepositoryError
from jobs.sources.git.committed import Commit, Committed
from jobs.sources.git.objects import DamagedCloneError, Objects
from jobs.sources.git.refs import Refs
from jobs.sources.listing import SUBMODULE, TOO_LARGE, File, Listing, blob_id
from jobs.sources.local import repositories_of, unopened
from jobs.sources.table import FileTable
from model.java.source import MAX_FILE_BYTES
from registry.findings.results import Omission


@dataclass(frozen=True)
class Blobs:
    """Where some blobs are stored. It is small to send, and any process on the same machine can read them."""

    ids: Sequence[str]
    on_disk: dict[str, str]  # blob: the file that held it
    committed: dict[Objects, list[str]]  # the blobs that each object store holds
    time_limit: float

    def read(self) -> list[bytes | None]:
        """Return each blob's bytes, or None if it is gone or does not match its id."""
        return list(map(dict(self.stream()).get, self.ids))

    def stream(self, pauses: float = 0) -> Generator[tuple[str, bytes], None, None]:
        """Yield each blob that can be read with its bytes. git gets `pauses` more seconds, to wait for the caller."""
        found = set()
        for blob, path in self.on_disk.items():
            with suppress(OSError):
                if blob_id(content := read_file(path), blob) == blob:
                    found.add(blob)
                    yield blob, content
        for objects, held in self.committed.items():
            blobs = [blob for blob in held if blob not in found]
            with closing(objects.stream(blobs, time.monotonic() + self.time_limit + pauses)) as stored:
                yield from ((blob, content) for (kind, content), blob in zip(stored, blobs, strict=True) if kind)


@dataclass
class Repository(AbstractContextManager["Repository"]):
    """An open entry. Each method gives git `time_limit` seconds. On another node, `cluster._Clone` stands in for it."""

    committed: list[Committed]  # each git repository that it is, holds or is a part of, if that has a commit
    folder: Folder | None  # the files on disk; None for a URL
    history: bool
    time_limit: float
    held: ExitStack = field(default_factory=ExitStack)
    _on_disk: dict[str, str] = field(default_factory=dict)  # blob: the file that holds it
    _listed: list[tuple[Committed, FileTable]] = field(default_factory=list)

    @staticmethod
    def local(path: Path, history: bool, time_limit: float, scratch: Path) -> "Repository":
        """Open a folder or a file in place, without copying it or writing to it."""
        if not path.exists():
            raise RepositoryError(f"{path} does not exist")
        if not path.is_dir() and not path.is_file():
            raise RepositoryError(f"{path} is neither a folder nor a regular file")
        folder = Folder.of(path := path.resolve())
        committed, omissions = repositories_of(path, folder, history, time_limit, scratch)
        folder.omissions.extend(omissions)
        return Repository(committed, folder, history, time_limit)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.held.close()

    @property
    def refs(self) -> Refs:
        """The entry's own refs. There are none unless the entry is itself a git repository."""
        return next((each.refs for each in self.committed if each.is_entry), Refs({}))

    @property
    def state(self) -> str:
        return state_of([each.refs for each in self.committed], self.history, self.folder)

    @property
    def empty(self) -> bool:
        """Whether it has no commit of its own."""
        return all(each.encloses_entry for each in self.committed)

    def listing(self) -> Listing:
        return self.table().listing()

    def table(self) -> FileTable:
        """The files at every branch's tip, in history if that was asked for, and on disk."""
        parts = []
        for each in self.committed:
            try:
                parts.append(self._committed_files(each, each.refs.tips, self.history))
            except RepositoryError as error:
                if each.is_entry:
                    raise
                parts.append(FileTable.of(Listing(omissions=[unopened(each.prefix, error)])))
        return self._joined([*parts, self._files_on_disk()])

    def head_listing(self) -> Listing:
        """The Java files of the default branch alone, or of a plain folder."""
        for each in self.committed:
            if each.is_entry:
                return self._joined(
                    [_only_java(self._committed_files(each, each.refs.starts[:1], history=False))]
                ).listing()
        return self._joined([_only_java(self._files_on_disk())]).listing()

    def locate(self, blobs: Sequence[str]) -> Blobs:
        """Say where listed blobs are stored. The answer holds while the repository is open."""
        on_disk = {blob: self._on_disk[blob] for blob in blobs if blob in self._on_disk}
        committed: dict[Objects, list[str]] = {}
        left = blobs
        for holder, table in self._listed:
            if (held := table.holds(left)).any():
                committed.setdefault(holder.objects, []).extend(compress(left, held.tolist()))
                left = list(compress(left, (~held).tolist()))
        return Blobs(blobs, on_disk, committed, self.time_limit)

    def read(self, blobs: Sequence[str]) -> list[bytes | None]:
        return self.locate(blobs).read()

    def sources(self, listing: Listing) -> Iterator[tuple[File, bytes]]:
        """Yield each file of a listing with its bytes, holding one batch in memory at a time."""
        files: dict[str, list[File]] = {}
        for file in listing.files:
            files.setdefault(file.blob, []).append(file)
        for blob, content in read_in_batches(self, listing, files):
            if content is None:
                raise RepositoryError(f"{files[blob][0].path!r} is damaged, or changed while it was read")
            yield from ((file, content) for file in files[blob])

    def first_commits(self, blobs: Iterable[str]) -> dict[str, Commit]:
        """The oldest commit that held each blob, where that can be told. A finding does not depend on it."""
        wanted = set(blobs)
        answers: dict[str, set[Commit | None]] = {blob: set() for blob in wanted}
        for each, listed in self._listed:
            held = set(compress(wanted, listed.holds(wanted)))
            try:
                first = each.first_commits(held, self._deadline()) if held else {}
            except DamagedCloneError:
                raise
            except RepositoryError:
                first = {}
            for blob in held:
                answers[blob].add(first.get(blob))
        return {blob: commit for blob, commits in answers.items() if len(commits) == 1 and (commit := commits.pop())}

    def _committed_files(self, committed: Committed, tips: Sequence[str], history: bool) -> FileTable:
        table = committed.table(tips, history, self._deadline())
        self._listed.append((committed, table))
        return table

    def _files_on_disk(self) -> FileTable:
        if self.folder is None:
            return FileTable.of(Listing())
        listing = self.folder.listing(like=self.committed[0].refs.starts[0] if self.committed else "")
        self._on_disk = {file.blob: self.folder.full_path(file.path) for file in listing.files}
        return FileTable.of(listing)

    def _joined(self, parts: Sequence[FileTable]) -> FileTable:
        """Merge tables into one, in which each file is either one that can be read or an omission."""
        checkouts = {each.prefix.removesuffix("/") for each in self.committed}
        omissions = [o for part in parts for o in part.omissions if o.reason != SUBMODULE or o.path not in checkouts]
        tables = [part for part in parts if len(part)] or parts[:1]
        table = (
            tables[0] if len(tables) == 1 else self._without_checked_out_pointers(FileTable.merged(tables), parts[-1])
        )
        table.omissions[:] = omissions  # a copy of the table would sort its blobs again
        return table.omitting(table.sizes > archives.MAX_BLOB_BYTES, archives.TOO_LARGE)

    def _without_checked_out_pointers(self, table: FileTable, disk: FileTable) -> FileTable:
        """Drop the LFS pointers whose content is on disk. Other pointers show when they are screened or parsed."""
        on_disk = {file.path: file.blob for file in disk.listing().files}
        rows = np.flatnonzero(table.sizes <= lfs.MAX_POINTER_BYTES)
        small = table.only(rows).listing()
        to_check = {file.blob for file in small.files if on_disk.get(file.path, file.blob) != file.blob}
        pointers = {b: data for b, data in read_in_batches(self, small, to_check) if data and lfs.is_pointer(data)}
        kept = np.ones(len(table), np.bool_)
        kept[rows] = [f.blob not in pointers or not self._is_checked_out(pointers[f.blob], f.path) for f in small.files]
        return table.only(kept)

    def _is_checked_out(self, pointer: bytes, path: str) -> bool:
        """Whether the file on disk at this path is the content that an LFS pointer stands for."""
        if self.folder is None or path not in self.folder.found:
            return False
        try:
            with Path(self.folder.full_path(path)).open("rb") as file:
                return lfs.points_to(pointer, file)
        except OSError:
            return False

    def _deadline(self) -> float:
        return time.monotonic() + self.time_limit


def _only_java(table: FileTable) -> FileTable:
    java = table.only(table.is_java)
    large = [Omission(file.path, TOO_LARGE) for file in java.only(java.sizes > MAX_FILE_BYTES).listing().files]
    return replace(java.only(java.sizes <= MAX_FILE_BYTES), omissions=table.omissions + large)


def read_in_batches(source: Repository, listing: Listing, blobs: Iterable[str]) -> Iterator[tuple[str, bytes | None]]:
    for batch in listing.in_batches(blobs):
        yield from zip(batch, source.read(batch), strict=True)


def state_of(refs: Sequence[Refs], history: bool, folder: Folder | None = None) -> str:
    """Return a digest that changes whenever the listing could, without reading any file."""
    parts = [each.digest for each in refs], history, folder and folder.digest
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
