"""Picks the files that go to the extractor: those that the depth names, and those that pass the screen."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np

from jobs.scan.outcomes import Lost, Outcome, Screened, ScreenedFile
from jobs.sources import lfs
from jobs.sources.archives import decompressed_path
from jobs.sources.listing import TOO_LARGE, File, Listing, is_java, may_hold_java
from jobs.sources.members import ArchiveMember
from jobs.sources.table import FileTable
from model.arrays import Flags, Indices
from model.java.source import MAX_FILE_BYTES
from model.reading.forms import Form, form_of
from model.reading.readings import Unread
from registry.findings.results import INSIDE, Depth, Gap, Omission


class Chosen(NamedTuple):
    file: File  # a member of an archive has its own path and blob
    form: Form
    committed_as: str  # the blob whose first commit is this file's: its own, or that of the oldest archive with it


@dataclass
class Selection:
    depth: Depth
    listing: Listing  # the files that are extracted in any case, or in which the screen found something
    omissions: list[Omission]
    passed_over: set[str]  # the paths with a version of Java that the screen kept out
    chosen: dict[tuple[str, str], Chosen] = field(default_factory=dict)  # by path and blob, in the matcher's order
    sizes: dict[str, int] = field(default_factory=dict)  # of each chosen blob
    members: dict[str, ArchiveMember] = field(default_factory=dict)  # where each blob that is only in archives lies

    def blobs(self, form: Form) -> list[tuple[str, int]]:
        """The blobs that are read in this form, with their sizes."""
        files = (chosen.file for chosen in self.chosen.values() if chosen.form is form)
        return [(blob, self.sizes[blob]) for blob in _by_path(files)]

    def add(self, file: File, form: Form, size: int, committed_as: str) -> None:
        if size > MAX_FILE_BYTES:
            self.omit(file, TOO_LARGE)
            return
        known = self.chosen.setdefault((file.path, file.blob), Chosen(file, form, committed_as))
        if file.commit and known.committed_as != committed_as:
            self.chosen[file.path, file.blob] = known._replace(committed_as=committed_as)
        self.sizes[file.blob] = size

    def omit(self, file: File, reason: str, gap: Gap = Gap.UNREAD) -> None:
        self.omissions.append(Omission(file.path, reason, gap, not file.at_tip, file.blob))


def to_screen(table: FileTable, depth: Depth) -> Indices:
    """A row for each blob that must be opened and screened before anything is chosen."""
    # Newest first, since git stores an older version as changes to a newer one.
    return table.one_for_each_blob(~_always_extracted_rows(table, depth))[::-1]


def _by_path(files: Iterable[File]) -> list[str]:
    """Each blob once. The versions of a path are together, which git unpacks fastest."""
    versions = defaultdict(list)
    for file in files:
        versions[file.path].append(file.blob)
    return list(dict.fromkeys(chain.from_iterable(versions[path] for path in sorted(versions))))


def select(table: FileTable, depth: Depth, screened: Mapping[str, Outcome]) -> Selection:
    """`screened` lacks the blobs in which the screen found nothing."""
    notable = _always_extracted_rows(table, depth) | table.rows_of(screened)
    listing = table.only(notable).listing()
    selection = Selection(depth, listing, list(table.omissions), table.paths_of(table.is_java & ~notable))
    # Tips first and then history, newest first: the matcher takes one path's versions in this order.
    for file in [file for file in listing.files if file.at_tip] + [f for f in reversed(listing.files) if not f.at_tip]:
        if _always_extracted(file, depth):
            selection.add(file, Form.SOURCE, listing.sizes[file.blob], file.blob)
        elif isinstance(outcome := screened[file.blob], Screened):
            if is_java(file.path) and not outcome.files:
                selection.passed_over.add(file.path)
            for inner in outcome.files:
                _add_screened(selection, file, inner)
            for path, reason in outcome.unread:
                # A pointer to a picture or a data set is common, and is no more a gap than a submodule is.
                harmless = reason == lfs.POINTER and not may_hold_java(file.path + path)
                selection.omit(file._replace(path=file.path + path), reason, Gap.NOT_ASKED if harmless else Gap.UNREAD)
        elif isinstance(outcome, Unread):
            selection.omit(file, outcome.reason, Gap.INTERRUPTED if isinstance(outcome, Lost) else Gap.UNREAD)
    return selection


def _add_screened(selection: Selection, outer: File, inner: ScreenedFile) -> None:
    path = decompressed_path(outer.path) if inner.path == INSIDE else outer.path + inner.path
    file = outer._replace(path=path, blob=inner.blob) if inner.path else outer
    form = Form.COMPILED if inner.compiled else form_of(path, b"")
    if inner.passed or _always_extracted(file, selection.depth):
        selection.add(file, form, inner.size, outer.blob)
        if inner.path:
            selection.members.setdefault(inner.blob, ArchiveMember(outer.blob, inner.path))
    elif form is Form.SOURCE:
        selection.passed_over.add(path)


def _always_extracted(file: File, depth: Depth) -> bool:
    return _extracts_java(depth, file.at_tip) and is_java(file.path)


def _always_extracted_rows(table: FileTable, depth: Depth) -> Flags:
    rows: Flags = np.where(table.at_tip, _extracts_java(depth, True), _extracts_java(depth, False)) & table.is_java
    return rows


def _extracts_java(depth: Depth, at_tip: bool) -> bool:
    return depth is Depth.HISTORY or (at_tip and depth is not Depth.QUICK)
