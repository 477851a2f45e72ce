"""Puts the report together: a summary, all findings and repositories, and the most urgent ones with their code."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files

from markupsafe import Markup

from jobs import Progress
from jobs.evidence.annotated import Code, code_of
from model.errors import ScannerError
from registry import queries
from registry.db.columns import now
from registry.db.database import Registry
from registry.db.rows import Finding, FullFinding
from registry.findings.cases import Points, load_case
from registry.findings.results import INSIDE
from scanner.output.pages import templates
from scanner.output.report import overview, table, words
from scanner.output.report.coverage import coverage
from scanner.output.report.excerpts import excerpts

CODE_BYTES = 5_000_000  # of source on one page: a browser slows down on much more
_READ_PER_BYTE_SHOWN = 4  # comments, imports and fields are read too


@dataclass(frozen=True)
class Detail:
    """One finding as the template gets it. It holds no key, so no template can show one."""

    finding: FullFinding
    correction: int
    points: Points
    code: Code
    problem: str | None  # why there is no code


def render(
    registry: Registry, prefix: str | None, wanted: queries.Filter, most: int, progress: Progress
) -> tuple[str, int]:
    """Return the page and how many findings it lists. The `most` most urgent are shown with their code."""
    findings = queries.select_findings(registry, prefix, wanted)
    findings.sort(key=_urgency)
    repos = queries.select_repos(registry, prefix, wanted)
    folder = files("scanner.output") / "templates"
    style, script = (folder / "report.css").read_text("utf-8"), (folder / "report.js").read_text("utf-8")
    moment = now()
    period, timeline = overview.over_time(findings, moment.date())
    template = templates().get_template("report.html")
    page = template.render(
        policy=f"default-src 'none'; style-src {_csp_hash(style)}; script-src {_csp_hash(script)}; img-src data:; "
        "base-uri 'none'; form-action 'none'",
        style=Markup(style),
        script=Markup(script),
        made=moment,
        scope=_scope(wanted) if prefix is None else f"finding {findings[0]['id']}",
        last_run=queries.last_run(registry),
        repos=coverage(repos, findings),
        findings=findings,
        pending=list(filter(words.is_pending, findings)),
        holders=overview.by_holder(findings),
        period=period,
        timeline=timeline,
        columns=table.columns(findings, queries.decisions_by_finding(registry)),
        details=list(_details(registry, findings[:most], progress)),
        words=words,
        excerpts=excerpts,
        INSIDE=INSIDE,
        permalink=table.permalink,
        web_url=table.web_url,
    )
    return page, len(findings)


def _details(registry: Registry, chosen: Sequence[Finding], progress: Progress) -> Iterator[Detail]:
    bytes_left = CODE_BYTES
    for done, row in enumerate(chosen):
        progress("Reading code", done, len(chosen))
        finding = queries.finding(registry, row["id"])
        case = load_case(registry, row["id"], checked=done > 0)
        share = bytes_left // (len(chosen) - done)
        # The most urgent are read far beyond their share, so that it goes to their strongest files.
        to_read = max(_READ_PER_BYTE_SHOWN * share, CODE_BYTES // (done + 1))
        try:
            code, problem = code_of(case, share, to_read), None
        except ScannerError as error:
            code, problem = Code([], 0, cut=False, tally=None), str(error)
        bytes_left -= code.size
        yield Detail(finding, case.correction, case.points, code, problem)


def _urgency(finding: Finding) -> tuple[bool, bool, bool, float]:
    return not words.is_pending(finding), not finding["current"], finding["verdict"] == "copy", finding["log10_p"]


def _scope(wanted: queries.Filter) -> str:
    """The filters in words, so that nobody takes some of the findings for all of them."""
    lists = {name: getattr(wanted, name) for name in ("owner", "work", "recipient", "verdict", "state")}
    parts = [f"{name} {' or '.join(values)}" for name, values in lists.items() if values]
    others = [
        wanted.repo and f"repositories {wanted.repo}",
        wanted.current is not None and ("code that is still there" if wanted.current else "code that is gone"),
        wanted.is_new and "what is new in the last scan",
        wanted.since and f"first seen from {wanted.since:%Y-%m-%d %H:%M %Z}",
        wanted.until and f"first seen until {wanted.until:%Y-%m-%d %H:%M %Z}",
    ]
    return "; ".join(str(part) for part in [*parts, *others] if part)


def _csp_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
