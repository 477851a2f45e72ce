"""The committed files of one git repository, under the paths that they have in the entry that is scanned."""

import re
import stat
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from jobs.sources.git.command import RepositoryError
from jobs.sources.git.objects import IDS_AT_ONCE, Objects
from jobs.sources.git.refs import Refs
from jobs.sources.git.trees import Items, TreeWalk
from jobs.sources.listing import SUBMODULE, SYMLINK, is_java
from jobs.sources.table import FileTable, Ids, as_text, numbered
from model.arrays import Flags, firsts, pair_keys
from registry.findings.results import WHOLE, Gap, Omission

SHALLOW = "a shallow clone lacks its older commits: run `git fetch --unshallow` there"

_DAMAGED = "a commit or a tag is damaged: `git fsck` names it"
_PARENT = re.compile(rb"^parent (\w+)$", re.MULTILINE)
_AUTHOR = re.compile(rb"^author (.*>)(?: +(\d{1,11}) )?", re.MULTILINE)  # more digits would pass the year 5000
_MAX_AUTHOR_BYTES = 500


@dataclass(frozen=True)
class Commit:
    """The author and the date are whatever the commit states, and None where it states none that can be read."""

    id: str
    author: str | None
    date: datetime | None

    @staticmethod
    def of(id_: str, content: bytes) -> "Commit":
        stated = _AUTHOR.search(content.partition(b"\n\n")[0])
        if stated is None:
            return Commit(id_, None, None)
        date = datetime.fromtimestamp(int(stated[2]), UTC) if stated[2] else None
        return Commit(id_, stated[1][:_MAX_AUTHOR_BYTES].decode(errors="replace"), date)


@dataclass(frozen=True)
class Committed:
    refs: Refs
    objects: Objects
    prefix: str = ""  # where the repository lies in the entry, if it lies below it; ends in a slash
    subfolder: tuple[str, ...] = ()  # where the entry lies in the repository, if it is a part of it
    only_file: str | None = None  # set if the entry is one file of `subfolder`

    @property
    def encloses_entry(self) -> bool:
        return bool(self.subfolder or self.only_file)

    @property
    def is_entry(self) -> bool:
        return not self.prefix and not self.encloses_entry

    def table(self, tips: Sequence[str], history: bool, deadline: float) -> FileTable:
        """The files of the commits `tips`, and with `history` of all that the refs reach."""
        omissions = []
        roots = self._root_trees(np.array(tips, np.bytes_), deadline)
        tip_count = len(roots)
        if history:
            commits = self.objects.ancestry(self.refs.starts, deadline)
            # A tag may name a tree, which has no ancestry.
            starts = np.concatenate([commits, np.array(self.refs.starts, np.bytes_)])
            roots = np.concatenate([roots, self._root_trees(starts, deadline)])
            if self._cut_commits(commits, deadline):
                omissions.append(Omission(self.prefix or WHOLE, SHALLOW, history_only=True))
        walk = self._walk(deadline)
        table = self._versions(walk, roots, tip_count)
        if history and walk.past_limit:  # the tips alone may be within it
            at_tips = self._versions(self._walk(deadline), roots[:tip_count], tip_count)
            older = [replace(each, history_only=True) for each in table.omissions]
            table = FileTable.merged([at_tips, replace(table, omissions=older)])
        omissions += _distinct(table.omissions)
        table = replace(table, sizes=self.objects.sizes(table.blobs, deadline), omissions=omissions)
        missing = table.sizes < 0
        return table.omitting(missing, self.objects.why_missing()) if missing.any() else table

    def first_commits(self, blobs: set[str], deadline: float) -> dict[str, Commit]:
        """The oldest commit that held each blob, where the repository has enough of its history to tell."""
        commits = self.objects.ancestry(self.refs.starts, deadline)
        walk = self._walk(deadline)
        first: dict[str, str] = {}
        table = self._versions(walk, self._root_trees(commits, deadline), 0)
        first_unread = min((position for position, _ in walk.unread.values()), default=len(table.commits))
        for file in table.only(table.rows_of(blobs) & (table.commit_numbers < first_unread)).listing().files:
            first.setdefault(file.blob, str(file.commit))
        cut = self._cut_commits(commits, deadline)
        stored = self.objects.read(set(first.values()) - cut, deadline)
        described = {commit: Commit.of(commit, content) for commit, (_, content) in stored.items()}
        return {blob: described[commit] for blob, commit in first.items() if commit in described}

    def _walk(self, deadline: float) -> TreeWalk:
        return TreeWalk(self.objects, len(self.refs.starts[0]), deadline)

    def _versions(self, walk: TreeWalk, roots: Ids, tip_count: int) -> FileTable:
        """Each version of each file, in the order of the first of `roots` that holds it. The tips lead. No sizes."""
        items = walk.files(roots[:, 1], self.subfolder)
        if self.only_file:
            items = items.only(np.array([path == self.only_file for path in walk.paths])[items.names])
        named = zip(walk.paths, walk.kinds, strict=True)
        paths, numbers = numbered(["" if kind == stat.S_IFDIR else self.prefix + path for path, kind in named])
        items = items.only(np.lexsort((numbers[items.names], items.commits)))
        regular = np.array(walk.kinds)[items.names] == stat.S_IFREG
        omissions = []
        for name, commit in zip(items.names[~regular].tolist(), items.commits[~regular].tolist(), strict=True):
            if walk.kinds[name] != stat.S_IFLNK:
                omissions.append(Omission(paths[numbers[name]], SUBMODULE, Gap.NOT_ASKED, commit >= tip_count))
            elif is_java(walk.paths[name]):
                omissions.append(Omission(paths[numbers[name]], SYMLINK, Gap.NO_JAVA, commit >= tip_count))
        for folder, (commit, reason) in walk.unread.items():
            omissions.append(Omission(self.prefix + folder or WHOLE, reason, Gap.UNREAD, commit >= tip_count))
        items = items.only(regular)
        items = items.only(_without_changes_of_mode(items, numbers))
        columns = numbers[items.names], items.hexadecimal_ids(), items.commits, items.commits < tip_count
        return FileTable(paths, roots[:, 0].copy(), *columns, np.zeros(len(items.ids), np.int64), omissions)

    def _root_trees(self, ids: Ids, deadline: float) -> Ids:
        """A row for each commit that these ids lead to, with its tree. A ref may name a tag, and a tag a tree."""
        rows, tagged, damaged = bytearray(), [], False
        for start in range(0, len(ids), IDS_AT_ONCE):
            part = as_text(ids[start : start + IDS_AT_ONCE])
            for (kind, content), id_ in zip(self.objects.stream(part, deadline), part, strict=True):
                damaged |= not kind
                if kind == b"tree":
                    rows += id_.encode() * 2
                elif kind == b"commit":  # it starts with "tree ID"
                    tree = content.split(maxsplit=2)[1]
                    damaged |= len(tree) != len(id_)
                    rows += id_.encode() + tree
                elif kind == b"tag":  # it starts with "object ID"
                    tagged.append(content.split(maxsplit=2)[1])
        if damaged:
            raise RepositoryError(_DAMAGED)
        roots = np.frombuffer(rows, f"S{len(self.refs.starts[0])}").reshape(-1, 2)
        return (
            np.concatenate([roots, self._root_trees(np.array(list(dict.fromkeys(tagged))), deadline)])
            if tagged
            else roots
        )

    def _cut_commits(self, commits: Ids, deadline: float) -> set[str]:
        """Return the commits that have a parent which a shallow clone left out."""
        shallow = self.objects.shallow_commits()
        known = set(as_text(commits)) if shallow else set()
        stored = self.objects.read(shallow & known, deadline)
        headers = {commit: content.partition(b"\n\n")[0] for commit, (_, content) in stored.items()}
        return {commit for commit, header in headers.items() if set(map(bytes.decode, _PARENT.findall(header))) - known}


def _without_changes_of_mode(items: Items, path_numbers: NDArray[np.int32]) -> Flags:
    """Whether each item is the first with its path and blob. Only a path with several modes can have a second."""
    kept: Flags = (np.bincount(path_numbers)[path_numbers] == 1)[items.names]
    rows = np.flatnonzero(~kept)
    blob_numbers = np.unique(items.ids[rows], return_inverse=True)[1]
    kept[rows[firsts(pair_keys(blob_numbers, path_numbers[items.names[rows]].astype(np.int64)))]] = True
    return kept


def _distinct(omissions: Iterable[Omission]) -> list[Omission]:
    """The first with each path and reason."""
    distinct: dict[tuple[str, str], Omission] = {}
    for each in omissions:
        distinct.setdefault((each.path, each.reason), each)
    return list(distinct.values())
