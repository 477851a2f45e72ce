"""What a bundle holds, and under which names. It knows of one mark only."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter
from typing import Annotated

import msgspec

from jobs.evidence.archive import EvidenceError
from model.features.formats import WEIGHTED, require_known
from model.network.weights import EXTRACTOR, Weights
from model.reading.forms import Form
from registry.findings.results import Place
from registry.marks.receipts import KEY_BYTES, Receipt
from registry.match.types import Figures, Method, Verdict

SUMMARY = "SUMMARY.txt"
RECORD = "finding.json"
KEY = "key.hex"
_SUFFIXES = {Form.SOURCE: ".java", Form.TEXT: ".txt", Form.COMPILED: ".class"}


@dataclass(frozen=True)
class BundledFile:
    path: str
    commit: str | None
    tested: bool  # it belongs to the unit; otherwise it only holds a location
    form: Form | None = None  # none in format 1, which read only the code of a Java file that is not commented out


@dataclass(frozen=True)
class Record:
    finding: str
    detection: int
    verdict: Verdict
    repo: str
    repo_url: str | None
    owner: str
    work: str
    recipient: str | None
    release: str | None
    first_seen_at: datetime
    detected_at: datetime
    key_disclosed_at: datetime | None
    after_disclosure: bool
    test: Method
    unit: str
    parameters: bool
    correction: Annotated[int, msgspec.Meta(ge=1, le=2**63 - 1)]
    figures: Figures | None  # none for a `copy`, which names no mark
    matched_functions: int  # of the files tested, with those of the release
    files: list[BundledFile]
    locations: list[Place]
    other_releases: list[str] = field(default_factory=list)  # that fit the code as well as `release`
    former_names: dict[str, list[str]] = field(default_factory=dict)  # of the work and recipient, as receipts have them
    without_key: bool = False  # it also has no extractor and no weights, so its figures cannot be recomputed

    def __post_init__(self) -> None:
        if any(place.first_commit_date and place.first_commit_date.utcoffset() is None for place in self.locations):
            raise ValueError("a date with no time zone cannot be compared")

    @property
    def earliest(self) -> Place | None:
        """The location whose first commit states the earliest date."""
        dated = (place for place in self.locations if place.first_commit_date)
        return min(dated, key=attrgetter("first_commit_date"), default=None)

    @property
    def releases(self) -> list[str]:
        """The label of each release that fits, with the best fit last."""
        return list(dict.fromkeys([*self.other_releases, self.release])) if self.release is not None else []


@dataclass(frozen=True)
class Excerpt:
    """What the bundle holds of one release."""

    label: str | None
    data: bytes = field(repr=False)  # the fingerprints and weights of the matched files
    digests: bytes = field(repr=False)  # of all of its files


@dataclass(frozen=True)
class Bundle:
    record: Record
    sources: list[bytes] = field(repr=False)  # of the record's files
    receipts: list[Receipt]
    key: bytes | None = field(repr=False)
    extractor: Weights = field(repr=False)
    excerpts: list[Excerpt]  # of the record's release, then of its other releases; none in the key test

    @property
    def tested(self) -> list[tuple[bytes, Form | None]]:
        files = zip(self.record.files, self.sources, strict=True)
        return [(source, file.form) for file, source in files if file.tested]

    def members(self, summary: bytes) -> dict[str, bytes]:
        """Without the key, what tells which variables carry a mark and how to read or change them is left out too."""
        record = json.dumps({"format": WEIGHTED, **msgspec.to_builtins(self.record)}, indent=2) + "\n"
        members = {
            SUMMARY: summary,
            RECORD: record.encode(),
            **{_receipt_name(n): receipt.to_json().encode() for n, receipt in enumerate(self.receipts)},
        }
        if not self.record.without_key:
            if self.key:
                members[KEY] = f"{self.key.hex()}\n".encode()
            members[EXTRACTOR] = self.extractor.data
            for n, excerpt in enumerate(self.excerpts):
                members.update(zip(_excerpt_names(n), (excerpt.data, excerpt.digests), strict=True))
        return members | dict(zip(source_names(self.record), self.sources, strict=True))

    @staticmethod
    def of(members: Mapping[str, bytes]) -> "Bundle":
        left = dict(members)

        def take(name: str) -> bytes:
            if name not in left:
                raise EvidenceError(f"the bundle lacks {name}")
            return left.pop(name)

        take(SUMMARY)
        record = _record(take(RECORD))
        if record.without_key:
            raise EvidenceError(
                "its files agree with its manifest, but it was exported --without-key, "
                "so its figures cannot be recomputed: ask for the full bundle"
            )
        attributed, registered = record.verdict is Verdict.ATTRIBUTED, record.test is Method.REGISTERED
        receipts: list[Receipt] = []
        while attributed and (not receipts or _receipt_name(len(receipts)) in left):
            receipts.append(Receipt.from_json(take(_receipt_name(len(receipts)))))
        if record.other_releases and not registered:
            raise EvidenceError(f"{RECORD} is damaged")
        labels = [record.release, *record.other_releases] if registered else []
        bundle = Bundle(
            record,
            [take(name) for name in source_names(record)],
            receipts,
            _key(take(KEY)) if attributed else None,
            Weights(take(EXTRACTOR)),
            [Excerpt(label, *map(take, _excerpt_names(n))) for n, label in enumerate(labels)],
        )
        if left:
            raise EvidenceError(f"{min(left)[:200]} does not belong in the bundle")
        return bundle


def source_names(record: Record) -> list[str]:
    """The suspect chose the paths, so they stay in the record. These names are safe to unpack anywhere."""
    names = []
    for number, file in enumerate(record.files, 1):
        suffix = _SUFFIXES[file.form or Form.SOURCE]
        stem = file.path.rpartition("/")[2].removesuffix(suffix)
        names.append(f"files/{number:04}-{re.sub('[^A-Za-z0-9_]', '_', stem[:80])}{suffix}")
    return names


def _excerpt_names(index: int) -> tuple[str, str]:
    folder = f"registered/other-{index}" if index else "registered"
    return f"{folder}/matched-files.bin", f"{folder}/file-digests.bin"


def _receipt_name(index: int) -> str:
    return f"deliveries/{index + 1}.json"


def _record(text: bytes) -> Record:
    try:
        fields = dict(json.loads(text))
        require_known(fields.pop("format"), "the bundle")
        return msgspec.convert(fields, Record)
    except (KeyError, TypeError, ValueError, RecursionError, msgspec.ValidationError):
        raise EvidenceError(f"{RECORD} is damaged") from None


def _key(text: bytes) -> bytes:
    if not re.fullmatch(rb"[0-9a-f]{%d}\n" % (2 * KEY_BYTES), text):
        raise EvidenceError(f"{KEY} holds no key")
    return bytes.fromhex(text.decode())
