"""Marks a release for its recipients, and records each delivery before any of it has a name on disk."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from jobs import Progress
from jobs.embed.copies import SpooledCopy
from jobs.embed.destination import Destination, Placement, claim, keep_apart
from jobs.embed.excluded import earlier_exclusions
from jobs.embed.formatting import format_copy
from jobs.embed.marking import MarkingSummary, plan_files, write_copies
from jobs.embed.novelties import Created, created_by
from jobs.embed.outcome import CopyChanges, FormattedCopies, Strength, changes_of, strength_of
from jobs.embed.packing import require_packable
from jobs.embed.source import SourceTree, open_source
from jobs.embed.unmarked import RESEMBLES_ANOTHER, EarlierMarks
from model.errors import ScannerError
from model.features.formats import EVEN, WEIGHTED
from model.features.release import register
from model.marking.embedder import Embedder
from model.marking.line_length import kept_line_length
from model.marking.sites import FileSites, costed_sites, even_sites
from model.marking.weighing import weigh
from model.reading.readings import Symbols
from model.reading.screen_data import screen_data
from registry import queries
from registry.db.database import Registry, open_registry
from registry.db.location import data_folder, locate
from registry.marks.catalogue import load_catalogue
from registry.marks.deliveries import (
    Copy,
    Delivery,
    Edition,
    Marking,
    keys_for,
    note_written,
    record_deliveries,
    registered_releases,
    weighed_releases,
)
from registry.marks.receipts import sha256
from registry.match.first_names import naming_of

_LABEL_DIGITS = 12


@dataclass(frozen=True)
class DeliveryOrder:
    source: Path
    out: Path
    owner: str
    work: str
    folders: Mapping[str | None, str]  # each recipient's, within `out`; None stands for the owner's own release
    user: str
    release: str | None = None
    key_only: bool = False
    light: bool = False
    line_length: int | None = None  # by default the limit that the work keeps
    parameters: bool = False
    exclude: Sequence[str] = ()
    receipts: Path | None = None
    model: Path | None = None
    db: str | None = None
    formatter: str | None = None  # a shell command

    @cached_property
    def placement(self) -> Placement:
        return Placement.of(self.out, several=any(self.folders.values()))


@dataclass(frozen=True)
class Delivered:
    id: int
    recipient: str | None
    tree: Path
    receipt: Path
    changes: CopyChanges


@dataclass(frozen=True)
class Report:
    registry: str
    release: str
    files: int
    marked: int  # variables whose name depends on the key
    spellings: int  # likewise
    line_length: int | None  # the limit that no line grows past
    strength: Strength
    summary: MarkingSummary
    deliveries: list[Delivered]
    created: Created
    formatted: bool


def deliver(order: DeliveryOrder, progress: Progress) -> Report:
    database = locate(order.db).path
    receipts = order.receipts or (
        database.with_name(f"{database.stem}-receipts") if database else data_folder() / "receipts"
    )
    placement = order.placement
    keep_apart(order.source, placement.root, db=database, receipts=receipts)
    with open_source(order.source, order.exclude) as source, claim(placement.root, placement.is_file) as destination:
        if placement.archive:
            require_packable(source.items, order.out)
        embedder = Embedder(order.model)
        with open_registry(order.db, create=True) as registry:
            receipts.mkdir(parents=True, exist_ok=True)
            if not os.access(receipts, os.W_OK):
                raise ScannerError(f"cannot write receipts to {receipts}: point --receipts elsewhere")
            return _deliver(order, source, destination, embedder, registry, receipts, progress)


def _deliver(
    order: DeliveryOrder,
    source: SourceTree,
    destination: Destination,
    embedder: Embedder,
    registry: Registry,
    receipts: Path,
    progress: Progress,
) -> Report:
    placement, earlier = order.placement, EarlierMarks(registry, source, progress)
    earlier.refuse_marked_source()
    format_ = EVEN if order.key_only else WEIGHTED
    marking = Marking(order.owner, order.work, embedder.extractor.weights, order.parameters, format_)
    keys = keys_for(registry, marking, list(order.folders))
    summary = MarkingSummary()
    weighed = [] if order.key_only else weighed_releases(registry, marking, order.light)
    keep, offered = even_sites if order.key_only else costed_sites, [release.data for release in weighed]
    files = dict(
        plan_files(
            embedder, source, order.parameters, order.exclude, summary, progress, keep, offered, palettes=order.key_only
        )
    )
    line_length = None
    if not order.key_only:
        line_length = order.line_length or kept_line_length(file.text for file in files.values())
        files = weigh(files, order.light, weighed, line_length)

    with destination.spool() as spool:
        spooled = [SpooledCopy(source, spool) for _ in keys]
        choosers = [partial(_choose, files, key) for key in keys]
        write_copies(embedder, files, list(zip(spooled, choosers, strict=True)), order.parameters, summary, progress)
        earlier.refuse_marked_together(summary.left_alone)
        for done, (recipient, copy) in enumerate(zip(order.folders, spooled, strict=True)):
            progress("Formatting" if order.formatter else "Checking", done, len(spooled))
            clear = partial(earlier.clear, copy, recipient, marking, files)
            summary.left_alone |= dict.fromkeys(_settle(order, copy, clear, destination, embedder), RESEMBLES_ANOTHER)
        releases = registered_releases(registry, marking) if order.exclude else []
        excludes = earlier_exclusions(releases, source, order.exclude, embedder.extractor, files)
        edition = _edition(order, source.digest(), files, excludes)
        in_every_copy = {path: file for path, file in files.items() if path not in summary.left_alone}
        formatted = FormattedCopies(files, list(zip(spooled, keys, strict=True)), edition.data, order.parameters)
        if order.formatter:
            # The correction is known only once these deliveries are recorded. This is about what it will be.
            so_far = load_catalogue(registry, allow_empty=True).correction(marking.extractor, order.key_only)
            _require_mark_kept(formatted, in_every_copy, so_far + len(keys))
        created, near_misses = created_by(registry, order.owner, order.work, [name for name in order.folders if name])
        summary.warnings += _reused_label(registry, order, edition) + near_misses
        changes = [changes_of(copy, files) for copy in spooled]
        made = zip(order.folders.items(), keys, spooled, changes, strict=True)
        copies = [
            Copy(recipient, key, str(placement.place(destination.out, folder)), copy.digest(), changed.variables)
            for (recipient, folder), key, copy, changed in made
        ]
        recorded = record_deliveries(registry, marking, edition, copies, order.user)
        factor = load_catalogue(registry).correction(marking.extractor, order.key_only)
        for done, (copy, folder) in enumerate(zip(spooled, order.folders.values(), strict=True)):
            progress("Writing", done, len(spooled))
            (copy.write_archive if placement.archive else copy.write)(placement.place(destination.draft, folder))
    receipt_files = [_write_receipt(receipts, delivery) for delivery in recorded]
    destination.publish()
    note_written(registry, recorded)

    delivered = zip(recorded, order.folders.items(), receipt_files, changes, strict=True)
    return Report(
        str(registry.location),
        edition.label,
        len(source.java),
        sum(int((file.marked & ~file.spelling).sum()) for file in files.values()),
        sum(int((file.marked & file.spelling).sum()) for file in files.values()),
        line_length,
        formatted.strength(strength_of(in_every_copy, keys, factor, order.key_only), factor),
        summary,
        [
            Delivered(delivery.id, recipient, placement.place(placement.root, folder), receipt, changed)
            for delivery, (recipient, folder), receipt, changed in delivered
        ],
        created,
        bool(order.formatter),
    )


def _choose(files: Mapping[str, FileSites], key: bytes, path: str) -> Symbols:
    return files[path].choose(key)


def _edition(
    order: DeliveryOrder, digest: str, files: Mapping[str, FileSites], excludes: Mapping[int, set[int]]
) -> Edition:
    return Edition(
        order.release or digest[:_LABEL_DIGITS],
        digest,
        None if order.key_only else register([file.source_file(path) for path, file in files.items()], WEIGHTED),
        None if order.key_only else sorted(files),
        naming_of([file.reading for file in files.values()]),
        excludes,
        order.light,
        None if order.key_only else screen_data(file.text for file in files.values()),
    )


def _reused_label(registry: Registry, order: DeliveryOrder, edition: Edition) -> list[str]:
    earlier = queries.deliveries(registry, queries.Filter([order.owner], [order.work], release=[edition.label]))
    if all(row["source_digest"] == edition.source_digest for row in earlier):
        return []
    return [f"release {edition.label} was delivered before with other content; both are kept under that label"]


def _settle(
    order: DeliveryOrder,
    copy: SpooledCopy,
    clear: Callable[[], list[str]],
    destination: Destination,
    embedder: Embedder,
) -> set[str]:
    """Format a copy and `clear` it of other marks. Returns the files that were put back, which are formatted anew."""
    restored: set[str] = set()
    while True:
        if order.formatter:
            format_copy(copy, order.formatter, destination.staging, embedder.extractor, order.parameters)
        more = set(clear()) - restored
        restored |= more
        if not (more and order.formatter):
            return restored


def _require_mark_kept(formatted: FormattedCopies, files: Mapping[str, FileSites], factor: int) -> None:
    before = strength_of(files, [key for _, key in formatted.copies], factor, formatted.data is None)
    if before.attributable and not formatted.strength(Strength(True, False, []), factor).attributable:
        raise ScannerError(
            "the formatter undoes so much of the mark that a copy would prove nothing, so nothing was delivered: "
            "format the source itself first, or use --key-only, which marks names alone"
        )


def _write_receipt(folder: Path, delivery: Delivery) -> Path:
    text = delivery.receipt.to_json().encode()
    name = re.sub(r"\W+", "-", delivery.receipt.recipient or delivery.receipt.owner).strip("-")
    # With its digest in the name, it replaces no receipt from another registry.
    path = folder / f"{delivery.id}-{name}-{sha256(text)[:8]}.json"
    path.write_bytes(text)
    return path
