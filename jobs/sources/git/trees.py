"""Walks the trees of many commits, and reports each version of each path once.

git's own listings stop at the first tree that a partial clone lacks, and spell out every repeat of a subtree,
which a tiny repository can make endless. This walk names what it cannot read and goes on.
"""

import re
import stat
from array import array
from binascii import hexlify, unhexlify
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jobs.sources.git.objects import IDS_AT_ONCE, Objects
from jobs.sources.table import Ids, as_text
from model.arrays import Flags, Indices, firsts

MAX_REPEATED_PATHS = 500_000  # in folders that equal other folders; it leaves room to move the whole JDK several times
MAX_PATH_LENGTH = 4096  # Linux's own limit

_TOO_MANY = f"folders that repeat other folders hold more than the limit of {MAX_REPEATED_PATHS:,} paths"
_TOO_LONG = f"its path is longer than the limit of {MAX_PATH_LENGTH:,} characters"


@dataclass(frozen=True)
class Items:
    """Versions of files or folders, as columns."""

    names: NDArray[np.int32]  # positions in the walk's `paths` and `kinds`
    commits: NDArray[np.int32]  # the first that has it, by its position among those that are walked
    ids: NDArray[np.void]  # as git stores them, not in hexadecimal

    def only(self, rows: Flags | Indices | slice) -> "Items":
        return Items(self.names[rows], self.commits[rows], self.ids[rows])

    def hexadecimal_ids(self) -> Ids:
        return np.frombuffer(hexlify(self.ids.data), f"S{2 * self.ids.itemsize}")


class TreeWalk:
    """One walk. It takes all commits together, depth by depth, since git unpacks a folder's versions fastest so."""

    def __init__(self, objects: Objects, id_length: int, deadline: float) -> None:
        self.paths = [""]  # that of a folder ends in a slash, except that the top folder's is empty
        self.kinds = array("H", [stat.S_IFDIR])  # or `S_IFREG`, `S_IFLNK`, or else a submodule
        self.unread: dict[str, tuple[int, str]] = {}  # folder: the first commit in which it went unread, and why
        self._objects = objects
        self._deadline = deadline
        self._id_bytes = id_length // 2
        self._record = re.compile(rb"[0-7]++ [^\0]++\0.{%d}" % self._id_bytes, re.DOTALL)
        self._met = np.empty(0, np.uint64)  # how the ids of the trees so far start, in ascending order
        self._repeated_paths = 0

    @property
    def past_limit(self) -> bool:
        return self._repeated_paths > MAX_REPEATED_PATHS

    def files(self, roots: Ids, subfolder: Sequence[str]) -> Items:
        """Return the files in `subfolder` of these root trees, except those that an earlier tree had at that path."""
        trees = np.frombuffer(unhexlify(roots.tobytes()), f"V{self._id_bytes}")
        commits = firsts(trees).astype(np.int32)
        folders = Items(np.zeros_like(commits), commits, trees[commits])
        for name in subfolder:
            found = self._read(folders)
            found = found.only(np.array([path == f"{name}/" for path in self.paths])[found.names])
            folders = Items(np.zeros_like(found.names), found.commits, found.ids)
            self._met = self._met[:0]
        files = [folders.only(slice(0))]
        while len(folders.names):
            found = self._read(folders)
            is_folder = np.array(self.kinds)[found.names] == stat.S_IFDIR
            files.append(found.only(~is_folder))
            folders = found.only(np.flatnonzero(is_folder)[np.argsort(found.names[is_folder], kind="stable")])
        return Items(*map(np.concatenate, zip(*((each.names, each.commits, each.ids) for each in files), strict=True)))

    def _read(self, folders: Items) -> Items:
        """Return what these folders hold. Past the limit of repeats, a tree is read only at its first path."""
        repeats = self._meet(folders.ids)
        if not self.past_limit:
            found = self._contents(folders, repeats)
        if self.past_limit:
            self.unread[""] = 0, _TOO_MANY
            found = self._contents(folders.only(~repeats), repeats[~repeats])
        return found

    def _meet(self, trees: NDArray[np.void]) -> Flags:
        """Note these trees, and return whether each was met before. Only the limit of repeats depends on it."""
        starts, rows = np.unique(np.ndarray(len(trees), np.uint64, trees, strides=trees.strides), return_index=True)
        places = np.searchsorted(self._met, starts)
        new = places == np.searchsorted(self._met, starts, "right")
        self._met = np.insert(self._met, places[new], starts[new])
        repeats = np.ones(len(trees), np.bool_)
        repeats[rows[new]] = False
        return repeats

    def _contents(self, folders: Items, repeats: Flags) -> Items:
        """Read the folders, whose versions are together and in order. Stop as soon as repeats pass the limit."""
        names, commits, ids = array("i"), array("i"), bytearray()
        seen: set[bytes] = set()  # the records of the folder in hand, in all its versions so far
        named: dict[bytes, int] = {}  # the position in `paths` for each of its modes and names
        last_folder, path, id_start, records_in = -1, "", -self._id_bytes, self._record.findall
        with closing(self._stored(folders, repeats)) as stored:
            for (kind, content), folder, commit, repeat in stored:
                if folder != last_folder:
                    seen, named, last_folder, path = set(), {}, folder, self.paths[folder]
                if kind != b"tree" or len(path) > MAX_PATH_LENGTH:
                    if path not in self.unread or commit < self.unread[path][0]:
                        self.unread[path] = commit, _TOO_LONG if kind == b"tree" else self._objects.why_missing()
                    continue
                for record in records_in(content):
                    if record not in seen:
                        seen.add(record)
                        head = record[:id_start]
                        names.append(named.get(head) or named.setdefault(head, self._add_path(path, head)))
                        commits.append(commit)
                        ids += record[id_start:]
                        if repeat:
                            self._repeated_paths += 1
                if repeat and self.past_limit:
                    break
        return Items(np.asarray(names), np.asarray(commits), np.frombuffer(ids, folders.ids.dtype))

    def _stored(
        self, folders: Items, repeats: Flags
    ) -> Generator[tuple[tuple[bytes, bytes], int, int, bool], None, None]:
        """Yield each folder's stored tree, name and commit, and whether it is a repeat."""
        for start in range(0, len(repeats), IDS_AT_ONCE):
            part = folders.only(rows := slice(start, start + IDS_AT_ONCE))
            with closing(self._objects.stream(as_text(part.hexadecimal_ids()), self._deadline)) as stream:
                yield from zip(stream, part.names.tolist(), part.commits.tolist(), repeats[rows].tolist(), strict=True)

    def _add_path(self, folder: str, head: bytes) -> int:
        """`src/` and `100644 A.java` with a NUL add the kind `stat.S_IFREG` and the path `src/A.java`."""
        mode, _, name = head[:-1].partition(b" ")
        self.kinds.append(kind := stat.S_IFMT(int(mode, 8) & 0xFFFF))
        self.paths.append(folder + name.decode(errors="surrogateescape") + ("/" if kind == stat.S_IFDIR else ""))
        return len(self.paths) - 1
