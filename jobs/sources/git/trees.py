"""Walks the trees of many commits, and reports each version of each path once.

git's own listings stop at the first tree that a partial clone lacks, and spell out every repeat of a subtree,
which a tiny repository can make endless. This walk names what it cannot read and goes on.
"""

import re
import stat
from array import array
from binascii import hexlify
from collections import Counter, defaultdict
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from jobs.sources.git.objects import Objects

MAX_REPEATED_PATHS = 500_000  # in folders that equal other folders; it leaves room to move the whole JDK several times
MAX_PATH_LENGTH = 4096  # Linux's own limit

_TOO_MANY = f"folders that repeat other folders hold more than the limit of {MAX_REPEATED_PATHS:,} paths"
_TOO_LONG = f"its path is longer than the limit of {MAX_PATH_LENGTH:,} characters"


_Level = dict[str, dict[str, int]]
"""The folders at one depth: for each path, its trees in order, each with the first commit that has it there.

A path ends in a slash, except that the top folder's is empty.
"""


@dataclass
class Items:
    """The files that a walk found, as columns, in no order."""

    commits: "array[int]" = field(default_factory=lambda: array("i"))  # positions among those that are walked
    paths: list[str] = field(default_factory=list)
    kinds: "array[int]" = field(default_factory=lambda: array("H"))  # `stat.S_IFREG`, `S_IFLNK`, or else a submodule
    ids: bytearray = field(default_factory=bytearray)  # in hexadecimal, one after another

    def extend(self, other: "Items") -> None:
        self.commits += other.commits
        self.paths += other.paths
        self.kinds += other.kinds
        self.ids += other.ids


class TreeWalk:
    """One walk. It takes all commits together, depth by depth, since git unpacks a folder's versions fastest so."""

    def __init__(self, objects: Objects, id_length: int, deadline: float) -> None:
        self.unread: dict[str, tuple[int, str]] = {}  # folder: the first commit in which it went unread, and why
        self._objects = objects
        self._deadline = deadline
        self._id_bytes = id_length // 2
        self._record = re.compile(rb"[0-7]+ [^\0]+\0.{%d}" % self._id_bytes, re.DOTALL)
        self._first_paths: dict[str, str] = {}  # of each tree
        self._repeated_paths = 0

    def files(self, roots: Sequence[str], subfolder: Sequence[str]) -> Items:
        """Return the files in `subfolder` of these root trees, except those that an earlier tree had at that path."""
        level: _Level = {"": {}}
        for commit, root in enumerate(roots):
            level[""].setdefault(root, commit)
        for name in subfolder:
            level = {"": self._read(level)[1].get(f"{name}/", {})}
            self._first_paths.clear()
        files = Items()
        while level:
            more, level = self._read(level)
            files.extend(more)
        return files

    def _read(self, level: _Level) -> tuple[Items, _Level]:
        """Return the files and the folders in these. Past the limit of repeats, a tree is read at its first path."""
        folders = [(path, tree, commit) for path, trees in level.items() for tree, commit in trees.items()]
        if self._repeated_paths <= MAX_REPEATED_PATHS and (contents := self._contents(folders)):
            return contents
        self.unread[""] = 0, _TOO_MANY
        firsts = [folder for folder in folders if self._first_paths.setdefault(folder[1], folder[0]) == folder[0]]
        return self._contents(firsts) or (Items(), {})

    def _contents(self, folders: list[tuple[str, str, int]]) -> tuple[Items, _Level] | None:
        """Read each path, tree and commit. Return None as soon as repeats pass the limit."""
        files = Items()
        below: _Level = defaultdict(dict)
        seen: set[bytes] = set()  # the records of the folder in hand, in all its versions so far
        names: dict[bytes, tuple[int, str]] = {}  # the kind and path that each of its modes and names stands for
        last_path, id_start = "", -self._id_bytes
        with closing(self._stored([tree for _, tree, _ in folders])) as stored:
            for (kind, content), (path, tree, commit) in zip(stored, folders, strict=True):
                if path != last_path:
                    seen, names, last_path = set(), {}, path
                if kind != b"tree" or len(path) > MAX_PATH_LENGTH:
                    if path not in self.unread:
                        self.unread[path] = commit, _TOO_LONG if kind == b"tree" else self._objects.why_missing()
                    continue
                new = [record for record in self._record.findall(content) if record not in seen]
                seen.update(new)
                if self._first_paths.setdefault(tree, path) != path:
                    self._repeated_paths += len(new)
                    if self._repeated_paths > MAX_REPEATED_PATHS:
                        return None
                for record in new:
                    head, inner_id = record[:id_start], record[id_start:]
                    inner_kind, inner_path = names.get(head) or names.setdefault(head, _kind_and_path(path, head))
                    if inner_kind == stat.S_IFDIR:
                        below[inner_path].setdefault(inner_id.hex(), commit)
                    else:
                        files.commits.append(commit)
                        files.paths.append(inner_path)
                        files.kinds.append(inner_kind)
                        files.ids += hexlify(inner_id)
        return files, below

    def _stored(self, trees: list[str]) -> Generator[tuple[bytes, bytes], None, None]:
        """Yield each tree's kind and content. git is asked only once for a tree that is listed again."""
        counts = Counter(trees)
        repeated: dict[str, tuple[bytes, bytes]] = {}
        with closing(self._objects.stream(counts, self._deadline)) as stream:
            for tree in trees:
                stored = repeated.get(tree) or next(stream)
                if counts[tree] > 1:
                    repeated[tree] = stored
                yield stored
            yield from stream  # it has no more, but may have an error to raise


def _kind_and_path(folder: str, head: bytes) -> tuple[int, str]:
    """`src/` and `100644 A.java` with a NUL give `stat.S_IFREG` and `src/A.java`."""
    mode, _, name = head[:-1].partition(b" ")
    kind = stat.S_IFMT(int(mode, 8) & 0xFFFF)
    return kind, folder + name.decode(errors="surrogateescape") + ("/" if kind == stat.S_IFDIR else "")
