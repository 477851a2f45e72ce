"""Gathers one finding's bundle from the registry, and records that its key is disclosed."""

from collections.abc import Callable
from dataclasses import replace
from typing import IO

from jobs.evidence import archive
from jobs.evidence.bundle import Bundle, File, Record
from jobs.evidence.rereading import reread
from jobs.evidence.verify import check_commitments, check_verdict, measure
from registry import queries
from registry.cases import Case, load_case
from registry.commitments import file_digests
from registry.database import Registry
from registry.deliveries import disclose
from registry.match.evidence import excerpt
from registry.match.types import Verdict
from registry.receipts import sha256


def export(
    registry: Registry,
    prefix: str,
    detection: int | None,
    user: str,
    summarise: Callable[[Bundle], str],
    out: IO[bytes],
) -> tuple[Record, str]:
    """Returns the record and the bundle's digest. A bundle that would not verify discloses nothing."""
    finding = queries.finding(registry, prefix)
    case = load_case(registry, finding["id"], detection)
    bundle = _gather(finding, case)
    members = bundle.members(summarise(bundle).encode())
    check_commitments(Bundle.of(members))
    # Twice the size leaves room for the manifest and for the zip file's own entries.
    archive.check_size(2 * len(members), 2 * sum(map(len, members.values())))
    if bundle.key:
        moment = disclose(registry, case.mark, user)
        bundle = replace(bundle, record=replace(bundle.record, key_disclosed_at=moment))
    data = archive.pack(bundle.members(summarise(bundle).encode()))
    out.write(data)
    return bundle.record, sha256(data)


def _gather(finding: queries.Row, case: Case) -> Bundle:
    readings = reread(case.extractor, [file.content for file in case.files if file.tested], case.parameters)
    record = Record(
        finding=finding["id"],
        detection=case.number,
        verdict=Verdict(finding["verdict"]),
        **{name: finding[name] for name in ("repo", "repo_url", "owner", "work", "recipient", "first_seen_at")},
        release=case.release,
        detected_at=case.detected_at,
        key_disclosed_at=None,
        after_disclosure=case.after_disclosure,
        test=case.test,
        unit=case.unit,
        parameters=case.parameters,
        correction=case.correction,
        figures=None,
        matched_functions=0,
        files=[File(file.path, file.commit, file.tested) for file in case.files],
        locations=case.places,
    )
    bundle = Bundle(
        record,
        [file.content for file in case.files],
        case.receipts,
        case.key,
        case.extractor,
        case.data and excerpt(case.data, readings),
        case.data and file_digests(case.data),
    )
    # Counted afresh, since a scan's device may have read an unmarked name that lies between two symbols otherwise.
    figures, matched = measure(bundle, readings)
    check_verdict(figures, matched)
    return replace(bundle, record=replace(record, figures=figures, matched_functions=matched))
