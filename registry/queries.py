"""The questions that users ask of a registry. Rows have the types in `db/rows.py`, and none holds a key."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Executable, TableClause, func, or_, select

from model.errors import ScannerError
from registry.addresses import without_ending
from registry.db import tables, views
from registry.db.database import Registry
from registry.db.rows import (
    AcceptanceRow,
    AuthorisationRow,
    DecisionRow,
    DeliveryRow,
    Finding,
    FullFinding,
    RepoCoverage,
    RunRow,
)
from registry.findings.results import UNRESOLVED

Condition = ColumnElement[bool]
_AS_LIKE = str.maketrans({"*": "%", "?": "_", "%": "!%", "_": "!_", "!": "!!"})


@dataclass(frozen=True)
class Filter:
    """A row must pass every field that is set, and equal any one of a field's values."""

    owner: Sequence[str] = ()
    work: Sequence[str] = ()
    recipient: Sequence[str] = ()
    release: Sequence[str] = ()
    verdict: Sequence[str] = ()
    state: Sequence[str] = ()
    status: Sequence[str] = ()
    repo: str | None = None  # a pattern
    current: bool | None = None
    is_new: bool = False
    since: datetime | None = None
    until: datetime | None = None
    limit: int | None = None

    def conditions(self, view: TableClause, time: str) -> list[Condition]:
        """The filter as SQL conditions. `since` and `until` apply to the column named `time`."""
        fields = ("owner", "work", "recipient", "release", "verdict", "state", "status")
        found: list[Condition] = [view.c[name].in_(getattr(self, name)) for name in fields if getattr(self, name)]
        if self.repo:
            found.append(repo_matches(self.repo, view.c.repo, view.c.repo_identity))
        if self.current is not None:
            found.append(view.c.current == self.current)
        if self.is_new:
            found.append(view.c.is_new)
        if self.since:
            found.append(view.c[time] >= self.since)
        if self.until:
            found.append(view.c[time] <= self.until)
        return found


EVERYTHING = Filter()


def findings(registry: Registry, wanted: Filter = EVERYTHING) -> list[Finding]:
    """The findings that pass the filter, the current ones first."""
    with registry.read() as connection:
        return _findings(connection, wanted.conditions(views.findings, "first_seen_at"), wanted.limit)


def open_findings(registry: Registry, run: int) -> list[Finding]:
    """The findings that make a run exit 1: current and unresolved, in the repositories that it was given."""
    view = views.findings.c
    listed = select(tables.repositories.c.identity).join(tables.scans).where(tables.scans.c.run_id == run)
    with registry.read() as connection:
        return _findings(connection, [view.current, view.state.in_(UNRESOLVED), view.repo_identity.in_(listed)])


def finding(registry: Registry, prefix: str) -> FullFinding:
    """The finding whose id starts with `prefix`, with its history."""
    detected, given, decided = tables.detections.c, views.deliveries.c, views.decisions.c
    figures = "log10_p", "correction", "trials", "hits", "needed"
    history = select(*detected["number", "detected_at", "test", "unit", "after_disclosure", *figures])
    with registry.read() as connection:
        name = resolve(connection, prefix)
        [row] = _findings(connection, [views.findings.c.id == name])
        return {
            **row,
            "deliveries": _rows(connection, select(*given).where(given.mark == row["mark"]).order_by(given.id)),
            "decisions": _rows(connection, select(*decided).where(decided.finding == name).order_by(decided.id)),
            "detections": _rows(connection, history.where(detected.finding_id == name).order_by(detected.number)),
        }


def resolve(connection: Connection, prefix: str) -> str:
    """The full id of the finding whose id starts with `prefix`. It is an error if none or several do."""
    ids = tables.findings.c.id
    hexadecimal = prefix and not prefix.lower().strip("0123456789abcdef")
    found = connection.scalars(select(ids).where(ids.startswith(prefix.lower())).limit(2)).all() if hexadecimal else []
    if not found:
        raise ScannerError(f"no finding has the id {prefix!r}: `scanner findings` lists them")
    if len(found) > 1:
        raise ScannerError(f"several findings have an id that starts with {prefix!r}: give more of it")
    return str(found[0])


def repos(registry: Registry, wanted: Filter = EVERYTHING, forgotten: bool | None = False) -> list[RepoCoverage]:
    """The repositories that pass the filter, each with the omissions of its last scan.

    `forgotten` chooses between the tracked ones and the forgotten ones. None gives both.
    """
    view, left_out = views.repos.c, views.omissions.c
    query = select(*view).where(*wanted.conditions(views.repos, "checked_at")).order_by(view.repo, view.repo_identity)
    if forgotten is not None:
        query = query.where(view.forgotten_at.is_not(None) if forgotten else view.forgotten_at.is_(None))
    with registry.read() as connection:
        rows = {row["repo_identity"]: row | {"unread": [], "skipped": []} for row in _rows(connection, query)}
        omitted = select(*left_out["repo_identity", "kind", "path", "reason", "content"]).order_by(left_out.path)
        for identity, kind, path, reason, content in connection.execute(omitted):
            if identity in rows:
                rows[identity][kind].append({"path": path, "reason": reason, "content": content})
    return list(rows.values())


def select_findings(registry: Registry, prefix: str | None, wanted: Filter) -> list[Finding]:
    """The one finding whose id starts with `prefix` or, with no prefix, all that pass the filter."""
    return findings(registry, wanted) if prefix is None else [finding(registry, prefix)]


def select_repos(registry: Registry, prefix: str | None, wanted: Filter) -> list[RepoCoverage]:
    """The repositories that `select_findings` looks in when it is given the same arguments.

    Unless its finding is named, a forgotten one is among them only while it has a current finding.
    """
    rows = repos(registry, Filter(repo=wanted.repo), forgotten=None)
    if prefix is None:
        return [row for row in rows if row["findings"] or not row["forgotten_at"]]
    identity = finding(registry, prefix)["repo_identity"]
    return [row for row in rows if row["repo_identity"] == identity]


def statuses(registry: Registry, pattern: str | None) -> dict[str, int]:
    """How many of the tracked repositories that match have each status."""
    conditions = [views.repos.c.forgotten_at.is_(None), *Filter(repo=pattern).conditions(views.repos, "checked_at")]
    query = select(views.repos.c.status, func.count()).where(*conditions).group_by(views.repos.c.status)
    with registry.read() as connection:
        return {status: count for status, count in connection.execute(query)}  # noqa: C416


def names(registry: Registry, field: str) -> set[str]:
    """Every `owner`, `work`, `recipient` or `release` of a delivery."""
    with registry.read() as connection:
        return set(connection.scalars(select(views.deliveries.c[field]).distinct())) - {None}


def deliveries(registry: Registry, wanted: Filter = EVERYTHING) -> list[DeliveryRow]:
    return _listing(registry, views.deliveries, wanted.conditions(views.deliveries, "delivered_at"))


def runs(registry: Registry, wanted: Filter = EVERYTHING) -> list[RunRow]:
    return _listing(registry, views.runs, wanted.conditions(views.runs, "started_at"))


def last_run(registry: Registry) -> RunRow | None:
    with registry.read() as connection:
        return next(iter(_rows(connection, select(views.runs).order_by(views.runs.c.id.desc()).limit(1))), None)


def decisions_by_finding(registry: Registry) -> dict[str, list[DecisionRow]]:
    """The decisions about each finding that has any, the oldest first."""
    found: dict[str, list[DecisionRow]] = {}
    for row in _listing(registry, views.decisions, []):
        found.setdefault(row["finding"], []).append(row)
    return found


def authorisations(registry: Registry) -> list[AuthorisationRow]:
    return _listing(registry, views.authorisations, [])


def acceptances(registry: Registry) -> list[AcceptanceRow]:
    return _listing(registry, views.acceptances, [])


def scanned_paths(registry: Registry) -> dict[str, str]:
    """The absolute path of each name that was last scanned as one, so that a lost `a/b` is not taken for GitHub's."""
    known = tables.repositories.c
    query = select(known.name, known.identity).where(known.refs_digest.is_not(None)).order_by(known.checked_at)
    with registry.read() as connection:
        latest = {name: identity for name, identity in connection.execute(query)}  # noqa: C416
    return {name: identity for name, identity in latest.items() if identity.startswith("/")}


def last_lines(registry: Registry, finding: str) -> dict[tuple[str, str | None, int], bytes]:
    """The last line of each function of a finding, from the saved files, by path, commit and line number."""
    from model.java.source import parse
    from registry.findings.detections import load_files

    with registry.read() as connection:
        detection = connection.execute(select(tables.findings.c.detection).filter_by(id=finding)).scalar_one()
        files = load_files(connection, finding, detection)
        query = select(*tables.locations.c["file", "path", "commit_id", "end_line", "form"])
        places = connection.execute(query.filter_by(finding_id=finding, detection=detection)).all()

    texts = {(place.file, place.form): files[place.file].content for place in places}
    lines = {
        file: (parse(text).text if form == "source" else text).splitlines() for (file, form), text in texts.items()
    }
    return {(path, commit, end): b"".join(lines[file][end - 1 : end]) for file, path, commit, end, _ in places}


def _listing(registry: Registry, view: TableClause, conditions: list[Condition]) -> list[Any]:
    with registry.read() as connection:
        return _rows(connection, select(view).where(*conditions).order_by(view.c.id))


def _findings(connection: Connection, conditions: list[Condition], limit: int | None = None) -> list[Finding]:
    view, place, fit = views.findings.c, views.locations.c, views.releases.c
    order = view.current.desc(), view.verdict, view.repo, view.id
    query = select(*view).where(*conditions).order_by(*order).limit(limit)
    rows = {row["id"]: row | {"releases": [], "locations": []} for row in _rows(connection, query)}
    ids = (query if limit else query.order_by(None)).with_only_columns(view.id)  # only a limit needs the order
    labels = select(fit.finding, fit.release).where(fit.finding.in_(ids)).order_by(fit.number)
    for name, label in connection.execute(labels):
        if label not in rows[name]["releases"]:
            rows[name]["releases"].append(label)
    others = [column for column in place if column.name != "commit_id"]
    places = select(place.commit_id.label("commit"), *others).where(place.finding.in_(ids))
    for location in _rows(connection, places.order_by(place.path, place.start_line, place.commit_id)):
        rows[location.pop("finding")]["locations"].append(location)
    return list(rows.values())


def _rows(connection: Connection, query: Executable) -> list[Any]:
    """Plain dicts, which are the quickest to build. The caller's annotation says which row type they have."""
    result = connection.execute(query)
    columns = list(map(str, result.keys()))
    return [dict(zip(columns, row, strict=True)) for row in result.all()]


def repo_matches(pattern: str, *names: ColumnElement[str]) -> Condition:
    """Whether a pattern such as `acme/*` or `a?c.git` covers the whole of one of these names, in any letter case."""
    spellings = dict.fromkeys(text.translate(_AS_LIKE) for text in (pattern, without_ending(pattern)))
    return or_(*(name.ilike(spelling, escape="!") for name in names for spelling in spellings))
