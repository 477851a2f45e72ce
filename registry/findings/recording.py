"""Turns one repository's matches into findings that last from scan to scan."""

import json
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from registry.db.columns import now
from registry.db.tables import findings, locations, marks, owners, repeated_files, sightings, works
from registry.findings.coverage import could_have_seen
from registry.findings.detections import load_files, save_detection
from registry.findings.results import Found, RepoResult, State
from registry.findings.triage import AUTOMATIC, apply_authorisations, set_state
from registry.marks.receipts import sha256
from registry.match.types import Method, Verdict

ID_DIGITS = 16  # hexadecimal, of a finding's id


def record_findings(connection: Connection, run: int, repository: int, result: RepoResult) -> int:
    """Bring a repository's findings up to date. Returns how many appeared, returned or grew."""
    known = {row.id: row for row in connection.execute(select(findings).where(findings.c.repository_id == repository))}
    raised = 0
    for found in _without_repeated_copies(result.found):
        finding, disclosed = _identify(connection, result.identity, found)
        if found.match.mark is None:
            finding = _copy_finding_id(connection, repository, found.match.work, finding)
        raised += _record(connection, run, repository, finding, known.pop(finding, None), found, disclosed)
    for row in known.values():
        if row.current and could_have_seen(result, _places(connection, row), partial(_saved, connection, row)):
            connection.execute(update(findings).where(findings.c.id == row.id).values(current=False))
    return raised


def refresh_last_seen(connection: Connection, repository: int, last_full_scan: datetime) -> None:
    """Set `last_seen_at` to now for the findings that the last full scan of an unchanged repository saw."""
    seen = findings.c.repository_id == repository, findings.c.current, findings.c.last_seen_at >= last_full_scan
    connection.execute(update(findings).where(*seen).values(last_seen_at=now()))


def _without_repeated_copies(everything: Sequence[Found]) -> list[Found]:
    """Every attributed match, and for each work the largest `copy` match that has a function outside those."""
    kept = [found for found in everything if found.match.verdict is Verdict.ATTRIBUTED]
    # The key test lists only the functions with a hit, so it stands for their whole files.
    proven = {
        (found.files[at.file].content, None if found.match.test is Method.KEY else at.start_line)
        for found in kept
        for at in found.match.locations
    }
    copies: dict[int, Found] = {}
    for found in sorted(everything, key=lambda found: (-len(found.match.locations), found.match.log10_p)):
        places = ((found.files[at.file].content, at.start_line) for at in found.match.locations)
        unproven = (proven.isdisjoint([(content, line), (content, None)]) for content, line in places)
        if found.match.verdict is Verdict.COPY and any(unproven):
            copies.setdefault(found.match.work, found)
    return [*kept, *copies.values()]


def _identify(connection: Connection, repository: str, found: Found) -> tuple[str, bool]:
    """The finding's id, and whether its key has been disclosed.

    The id says whose code is in which repository. It holds no path, commit or row number, so it outlives moves,
    rewritten history and a restore.
    """
    if found.match.mark is None:
        names = select(owners.c.name, works.c.name).join(works).where(works.c.id == found.match.work)
        subject, disclosed = list(connection.execute(names).one()), False
    else:
        query = select(marks.c.commitment, marks.c.disclosed_at).where(marks.c.id == found.match.mark)
        mark = connection.execute(query).one()
        subject, disclosed = [mark.commitment], mark.disclosed_at is not None
    return sha256(json.dumps([repository, *subject]).encode())[:ID_DIGITS], disclosed


def _copy_finding_id(connection: Connection, repository: int, work: int, derived: str) -> str:
    """The id of a work's `copy` finding in a repository. `derived` is made from the name, which may have changed."""
    query = select(findings.c.id, findings.c.work_id).filter_by(repository_id=repository, mark_id=None)
    taken = {row.id: row.work_id for row in connection.execute(query.order_by(findings.c.first_seen_at, findings.c.id))}
    if own := [finding for finding, whose in taken.items() if whose == work]:
        return derived if derived in own else str(own[0])
    while derived in taken:  # by a work that had this name before
        derived = sha256(derived.encode())[: len(derived)]
    return derived


def _record(
    connection: Connection, run: int, repository: int, finding: str, old: Row[Any] | None, found: Found, disclosed: bool
) -> bool:
    """Create or update one finding. Returns whether it appeared, returned or grew."""
    match, moment = found.match, now()
    if old is None:
        row = {"id": finding, "repository_id": repository, "work_id": match.work, "mark_id": match.mark}
        row |= {"verdict": match.verdict, "state": State.OPEN, "current": True, "detection": 0, "raised_in": run}
        connection.execute(insert(findings), row | {"first_seen_at": moment, "last_seen_at": moment})

    earlier = select(sightings.c.function, sightings.c.after_disclosure).where(sightings.c.finding_id == finding)
    seen = {function: after for function, after in connection.execute(earlier)}  # noqa: C416
    functions = {location.digest for location in match.locations}
    new = sorted(functions - seen.keys())
    if new:
        rows = [{"finding_id": finding, "function": function, "after_disclosure": disclosed} for function in new]
        connection.execute(insert(sightings), rows)
    after_disclosure = disclosed and (old is None or any(seen.get(function, True) for function in functions))

    detection = save_detection(connection, run, finding, found, after_disclosure)
    was_resolved = old is not None and old.state == State.RESOLVED
    raised = old is None or not old.current or was_resolved or bool(new)
    change = {"current": True, "detection": detection, "last_seen_at": moment} | ({"raised_in": run} if raised else {})
    connection.execute(update(findings).where(findings.c.id == finding), change)

    if was_resolved:
        # No authorisation is applied, since the finding may have been confirmed before it was resolved.
        set_state(connection, [finding], State.OPEN, "the code was found again", AUTOMATIC)
        return raised
    # An authorisation by pattern covers whatever the recipient puts there. Any other decision covers what was seen.
    reopened = old is not None and bool(new) and old.state != State.OPEN and old.authorisation_id is None
    if reopened:
        set_state(connection, [finding], State.OPEN, f"functions not seen before: {len(new)}", AUTOMATIC)
    if old is None or (reopened and old.state != State.CONFIRMED):
        apply_authorisations(connection, among=[finding])
    return raised


def _saved(connection: Connection, finding: Row[Any]) -> list[bytes]:
    return [file.content for file in load_files(connection, finding.id, finding.detection)]


def _places(connection: Connection, finding: Row[Any]) -> list[tuple[str, bool]]:
    """Each path of a finding and whether it is at a tip: those of its latest detection, and any in history."""
    relevant = (locations.c.detection == finding.detection) | ~locations.c.at_tip
    query = select(locations.c.path, locations.c.at_tip).where(locations.c.finding_id == finding.id, relevant)
    repeat = repeated_files.c
    repeats = query.with_only_columns(repeat.path, locations.c.at_tip).where(
        repeat.finding_id == finding.id, repeat.detection == locations.c.detection, repeat.same_as == locations.c.file
    )
    return [(row.path, row.at_tip) for row in connection.execute(query.union(repeats))]
