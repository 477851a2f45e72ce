"""Everything that a scan looks for: each extractor, with its marks and registered releases."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import select

from model.errors import ScannerError
from model.features.formats import require_known
from model.network.weights import Weights
from registry.db import tables
from registry.db.database import Registry
from registry.marks.integrity import require_intact
from registry.marks.receipts import sha256
from registry.match.types import Mark, Release


@dataclass(frozen=True)
class ExtractorMarks:
    weights: Weights = field(repr=False)
    marks: list[Mark]
    releases: list[Release]

    @property
    def parameters(self) -> bool:
        """Whether code must be read with its parameters."""
        return any(mark.parameters for mark in self.marks)


@dataclass(frozen=True)
class Catalogue:
    digest: str  # changes with whatever in the registry bears on findings; tells nothing of the keys
    extractors: list[ExtractorMarks]
    screens: Sequence[bytes] = field(default=(), repr=False)  # what the releases registered for the screen
    unscreened: int = 0  # releases whose source the screen does not know
    accepted: frozenset[str] = frozenset()  # the contents that may go unread

    def correction(self, extractor: Weights, key_only: bool) -> int:
        """The most that the match test multiplies by for one unit and one scoring, among this extractor's marks."""
        marks = [mark for known in self.extractors if known.weights == extractor for mark in known.marks]
        tests = (1 if key_only else len(mark.releases) for mark in marks)
        return len(self.extractors) * sum(tests)


def load_catalogue(registry: Registry, allow_empty: bool = False) -> Catalogue:
    release, delivery = tables.releases.c, tables.deliveries.c
    with registry.read() as connection:
        require_intact(connection, f"the registry at {registry.location}")
        marks = connection.execute(select(tables.marks).order_by(tables.marks.c.id)).all()
        if not marks and not allow_empty:
            raise ScannerError(f"the registry at {registry.location} holds no mark: run `scanner embed`, or set --db")
        every_release = connection.execute(select(*release).order_by(release.id)).all()
        acceptances = connection.execute(select(tables.acceptances).order_by(tables.acceptances.c.id)).all()
        pairs = connection.execute(select(delivery.mark_id, delivery.release_id).distinct()).all()
        extractors = connection.execute(select(tables.extractors).order_by(tables.extractors.c.digest)).all()
    releases = [row for row in every_release if row.data is not None]
    # The screen knows a release's code also if the same source was registered again.
    screened = {(row.work_id, row.source_digest) for row in releases if row.screen}
    for format_ in {row.format for row in (*marks, *releases)}:
        require_known(format_, f"a mark in the registry at {registry.location}")
    registered = {row.id for row in releases}
    delivered: dict[int, tuple[int, ...]] = defaultdict(tuple)
    key_only = {mark for mark, number in pairs if number not in registered}
    for mark, number in sorted(map(tuple, pairs)):
        if number in registered:
            delivered[mark] += (number,)
    state = [
        [(row.commitment, delivered[row.id], row.id in key_only) for row in marks],
        [(row.data_digest, row.excluded or []) for row in releases],
        # A new acceptance concerns only `partial` repositories, which are scanned again anyway.
        [row.id for row in acceptances if row.withdrawn_at],
    ]
    return Catalogue(
        sha256(json.dumps(state).encode()),
        [
            ExtractorMarks(
                Weights(weights),
                [
                    Mark(m.id, m.key, m.work_id, m.parameters, delivered[m.id], m.id in key_only)
                    for m in marks
                    if m.extractor == digest
                ],
                [Release(r.id, r.work_id, r.data, tuple(r.excluded or ())) for r in releases if r.extractor == digest],
            )
            for digest, weights in extractors
        ],
        [row.screen for row in releases if row.screen],
        len({(row.work_id, row.source_digest) for row in every_release} - screened),
        frozenset(row.content for row in acceptances if not row.withdrawn_at),
    )
