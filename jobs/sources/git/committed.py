"""The committed files of one git repository, under the paths that they have in the entry that is scanned."""

import re
import stat
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from jobs.sources.git.command import RepositoryError
from jobs.sources.git.objects import Objects
from jobs.sources.git.refs import Refs
from jobs.sources.git.trees import TreeWalk
from jobs.sources.listing import SUBMODULE, SYMLINK, is_java
from jobs.sources.table import FileTable, numbered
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
        walks = [(True, tips)]
        if history:
            commits = self.objects.ancestry(self.refs.starts, deadline)
            # A tag may name a tree, which has no ancestry.
            walks.append((False, list(dict.fromkeys([*commits, *self.refs.starts]))))
            if self._cut_commits(commits, deadline):
                omissions.append(Omission(self.prefix or WHOLE, SHALLOW, history_only=True))
        left_out: dict[tuple[str, str, Gap], bool] = {}  # whether only history holds it
        tables = []
        for at_tip, starts in walks:
            walk = TreeWalk(self.objects, len(self.refs.starts[0]), deadline)
            table, kinds = self._versions(walk, starts, at_tip, deadline)
            regular = kinds == stat.S_IFREG
            for file, kind in zip(table.only(~regular).listing().files, kinds[~regular], strict=True):
                if kind != stat.S_IFLNK:
                    left_out.setdefault((file.path, SUBMODULE, Gap.NOT_ASKED), not at_tip)
                elif is_java(file.path):
                    left_out.setdefault((file.path, SYMLINK, Gap.NO_JAVA), not at_tip)
            for folder, (_, reason) in walk.unread.items():
                left_out.setdefault((self.prefix + folder or WHOLE, reason, Gap.UNREAD), not at_tip)
            tables.append(table := table.only(regular))
        omissions += (Omission(*what, history_only) for what, history_only in left_out.items())
        table = FileTable.merged(tables)
        table = replace(table, sizes=self.objects.sizes(table.blobs, deadline), omissions=omissions)
        missing = table.sizes < 0
        return table.omitting(missing, self.objects.why_missing()) if missing.any() else table

    def first_commits(self, blobs: set[str], deadline: float) -> dict[str, Commit]:
        """The oldest commit that held each blob, where the repository has enough of its history to tell."""
        commits = self.objects.ancestry(self.refs.starts, deadline)
        walk = TreeWalk(self.objects, len(self.refs.starts[0]), deadline)
        first: dict[str, str] = {}
        table, _ = self._versions(walk, commits, False, deadline)
        first_unread = min((position for position, _ in walk.unread.values()), default=len(table.commits))
        for file in table.only(table.rows_of(blobs) & (table.commit_numbers < first_unread)).listing().files:
            first.setdefault(file.blob, str(file.commit))
        cut = self._cut_commits(commits, deadline)
        stored = self.objects.read(set(first.values()) - cut, deadline)
        described = {commit: Commit.of(commit, content) for commit, (_, content) in stored.items()}
        return {blob: described[commit] for blob, commit in first.items() if commit in described}

    def _versions(
        self, walk: TreeWalk, starts: Sequence[str], at_tip: bool, deadline: float
    ) -> tuple[FileTable, NDArray[np.uint16]]:
        """Each version of each path, in the order of the first of `starts` that holds it, and its kind. No sizes."""
        roots = self._root_trees(starts, deadline)
        items = walk.files(list(roots.values()), self.subfolder)
        paths, numbers = numbered(items.paths)
        blobs, commits = np.frombuffer(items.ids, f"S{len(self.refs.starts[0])}"), np.array(items.commits, np.int32)
        columns = numbers, blobs, commits, np.full(len(blobs), at_tip), np.zeros(len(blobs), np.int64)
        table = FileTable([self.prefix + path for path in paths], list(roots), *columns)
        rows = np.lexsort((numbers, commits))
        if self.only_file:
            rows = rows[np.array([path == self.only_file for path in paths], np.bool_)[numbers[rows]]]
        return table.only(rows), np.array(items.kinds, np.uint16)[rows]

    def _root_trees(self, ids: Collection[str], deadline: float) -> dict[str, str]:
        """The tree of each commit that these ids lead to. Any ref may name a tag, and a tag may name a tree."""
        roots, tagged, damaged = {}, [], False
        for (kind, content), id_ in zip(self.objects.stream(ids, deadline), ids, strict=True):
            damaged |= not kind
            if kind == b"tree":
                roots[id_] = id_
            elif kind == b"commit":  # it starts with "tree ID"
                roots[id_] = content.split(maxsplit=2)[1].decode()
            elif kind == b"tag":  # it starts with "object ID"
                tagged.append(content.split(maxsplit=2)[1].decode())
        if damaged:
            raise RepositoryError(_DAMAGED)
        return roots | self._root_trees(dict.fromkeys(tagged), deadline) if tagged else roots

    def _cut_commits(self, commits: Sequence[str], deadline: float) -> set[str]:
        """Return the commits that have a parent which a shallow clone left out."""
        known = set(commits)
        stored = self.objects.read(self.objects.shallow_commits() & known, deadline)
        headers = {commit: content.partition(b"\n\n")[0] for commit, (_, content) in stored.items()}
        return {commit for commit, header in headers.items() if set(map(bytes.decode, _PARENT.findall(header))) - known}
