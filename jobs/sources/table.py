"""Every file version of a repository, in arrays. A row takes about 60 bytes, where a `File` takes ten times that."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from jobs.sources.listing import File, Listing, is_java
from model.arrays import Flags, Indices
from registry.findings.results import Omission

Ids = NDArray[np.bytes_]  # git's, in hexadecimal

_ROWS_AT_ONCE = 2000  # that are turned into Python objects; set by judgement


@dataclass(frozen=True)
class FileTable:
    paths: Sequence[str]  # sorted, and each once
    commits: Ids  # an empty one stands for none
    # The columns. See `File` for their meaning.
    path_numbers: NDArray[np.int32]
    blobs: Ids
    commit_numbers: NDArray[np.int32]
    at_tip: Flags
    sizes: Indices
    omissions: list[Omission] = field(default_factory=list)

    @staticmethod
    def of(listing: Listing) -> "FileTable":
        """The table of files that no commit holds."""
        files = listing.files
        paths, path_numbers = numbered([file.path for file in files])
        blobs = np.array([file.blob for file in files], np.bytes_)
        sizes = np.array([listing.sizes[file.blob] for file in files], np.int64)
        commit_numbers, at_tip = np.zeros(len(files), np.int32), np.ones(len(files), np.bool_)
        return FileTable(paths, np.array([b""]), path_numbers, blobs, commit_numbers, at_tip, sizes, listing.omissions)

    @staticmethod
    def merged(tables: Sequence["FileTable"]) -> "FileTable":
        """Each version of each path once, from the first table that has it. It is at a tip if any table says so."""
        paths, numbers = numbered([path for table in tables for path in table.paths])
        renumberings = np.split(numbers, np.cumsum([len(table.paths) for table in tables]))
        commit_starts = np.cumsum([0, *(len(table.commits) for table in tables)], dtype=np.int32)
        table = FileTable(
            paths,
            np.concatenate([table.commits for table in tables]),
            np.concatenate([new[table.path_numbers] for table, new in zip(tables, renumberings, strict=False)]),
            np.concatenate([table.blobs for table in tables]),
            np.concatenate([table.commit_numbers + start for table, start in zip(tables, commit_starts, strict=False)]),
            np.concatenate([table.at_tip for table in tables]),
            np.concatenate([table.sizes for table in tables]),
            [omission for table in tables for omission in table.omissions],
        )
        versions = table.blob_numbers.astype(np.int64) * len(paths) + table.path_numbers
        firsts = np.sort(np.unique(versions, return_index=True)[1])
        return replace(table, at_tip=np.isin(versions, versions[table.at_tip])).only(firsts)

    def __len__(self) -> int:
        return len(self.blobs)

    def only(self, rows: Flags | Indices) -> "FileTable":
        columns = self.path_numbers[rows], self.blobs[rows], self.commit_numbers[rows], self.at_tip[rows]
        return FileTable(self.paths, self.commits, *columns, self.sizes[rows], list(self.omissions))

    def omitting(self, rows: Flags, reason: str) -> "FileTable":
        """The table with these rows turned into omissions."""
        files = self.only(rows).listing().files
        unread = [Omission(file.path, reason, history_only=not file.at_tip, content=file.blob) for file in files]
        return replace(self.only(~rows), omissions=self.omissions + unread) if unread else self

    def listing(self) -> Listing:
        blobs = as_text(self.blobs)
        paths = map(self.paths.__getitem__, self.path_numbers.tolist())
        used, numbers = np.unique(self.commit_numbers, return_inverse=True)
        commits = map([commit or None for commit in as_text(self.commits[used])].__getitem__, numbers.tolist())
        files = list(map(File, paths, blobs, commits, self.at_tip.tolist()))
        return Listing(files, dict(zip(blobs, self.sizes.tolist(), strict=True)), list(self.omissions))

    @property
    def is_java(self) -> Flags:
        return np.fromiter(map(is_java, self.paths), np.bool_)[self.path_numbers]

    def paths_of(self, rows: Flags) -> set[str]:
        return set(map(self.paths.__getitem__, np.unique(self.path_numbers[rows]).tolist()))

    def rows_of(self, blobs: Collection[str]) -> Flags:
        """Whether each row's blob is one of these."""
        wanted = np.array(list(blobs), np.bytes_)[self.holds(blobs)]
        return np.isin(self.blob_numbers, self.blob_numbers[self._row_near(wanted)])

    def holds(self, blobs: Collection[str]) -> Flags:
        """Whether each of these blobs is in the table."""
        wanted = np.array(list(blobs), np.bytes_)
        return self.blobs[self._row_near(wanted)] == wanted if len(self) else np.zeros(len(wanted), np.bool_)

    def one_for_each_blob(self, rows: Flags) -> Indices:
        """One of these rows for each blob. The versions of a path are together, which git unpacks fastest."""
        by_path = np.flatnonzero(rows)[np.argsort(self.path_numbers[rows], kind="stable")]
        return by_path[np.sort(np.unique(self.blob_numbers[by_path], return_index=True)[1])]

    def blobs_and_sizes(self, rows: Indices) -> Iterator[tuple[str, int]]:
        for part in _parts(rows):
            yield from zip(as_text(self.blobs[part]), self.sizes[part].tolist(), strict=True)

    @cached_property
    def blob_numbers(self) -> NDArray[np.int32]:
        """For each row, a number that it shares with the rows of the same blob."""
        differs = np.zeros(len(self), np.bool_)  # from the blob before it in their order
        for before, part in zip(_parts(self._by_blob[:-1]), _parts(self._by_blob[1:]), strict=True):
            differs[part] = self.blobs[part] != self.blobs[before]
        numbers = np.empty(len(self), np.int32)
        numbers[self._by_blob] = np.cumsum(differs[self._by_blob], dtype=np.int32)
        return numbers

    def _row_near(self, blobs: Ids) -> Indices:
        """The first row of each blob, or some other row where the table lacks it."""
        return self._by_blob.take(np.searchsorted(self.blobs, blobs, sorter=self._by_blob), mode="clip")

    @cached_property
    def _by_blob(self) -> Indices:
        return np.argsort(self.blobs, kind="stable")


def numbered(paths: Sequence[str]) -> tuple[list[str], NDArray[np.int32]]:
    """The distinct paths in order, and the position of each path among them."""
    numbers = {path: number for number, path in enumerate(sorted(dict.fromkeys(paths)))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, paths), np.int32)


def as_text(blobs: Ids) -> list[str]:
    return list(map(bytes.decode, blobs.tolist()))


def _parts(rows: Indices) -> Iterable[Indices]:
    return (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE))
