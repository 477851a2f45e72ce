"""Every finding as data for the page's script, which draws only the rows in view."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from registry.db.rows import DecisionRow, Finding
from registry.findings.results import INSIDE
from scanner.output.findings import url_path
from scanner.output.pages import printable_lines
from scanner.output.report.words import Words, decided, holder, words, zeros
from scanner.output.terminal import printable

_GIST = re.compile(r"https?://(?:gist\.[^/]+|[^/]+/gist)(?:/[^/]+)?/[0-9a-f]+")


def permalink(repo_url: str | None, commit: str | None, path: str, lines: tuple[int, int] | None) -> str:
    """The address of a commit's file on a host like GitHub, or of the archive that holds it. Empty if there is none."""
    file, inside, _ = path.partition(INSIDE)
    if not (commit and web_url(repo_url)):
        return ""
    lines = None if inside else lines
    if _GIST.fullmatch(repo_url or ""):
        # A gist has one page for all the files of a revision.
        anchor = re.sub(r"\W+", "-", file.lower(), flags=re.ASCII).strip("-")
        return f"{repo_url}/{commit}#file-{anchor}" + ("-L{}-L{}".format(*lines) if lines else "")
    return f"{repo_url}/blob/{commit}/{url_path(file)}" + ("#L{}-L{}".format(*lines) if lines else "")


def columns(findings: Sequence[Finding], decisions: Mapping[str, Sequence[DecisionRow]]) -> dict[str, Any]:
    """The findings by column. In the column `files` a row is a list."""
    worded = list(map(words, findings))
    plain: dict[str, Iterable[Hashable]] = {name: [getattr(row, name) for row in worded] for name in Words._fields}
    plain |= {
        "recipient": map(holder, findings),
        "work": (finding["work"] for finding in findings),
        "current": (finding["current"] for finding in findings),
        "date": (finding["first_seen_at"].date().isoformat() for finding in findings),
        "zeros": map(zeros, findings),
        "site": (web_url(finding["repo_url"]) for finding in findings),
        "decisions": (_decisions(decisions.get(finding["id"], ())) for finding in findings),
    }
    return {name: _packed(values) for name, values in plain.items()} | {"files": _files(findings)}


def _packed(column: Iterable[Hashable]) -> dict[str, Any]:
    """Each distinct value once: `a b a` becomes values `a b` and rows `0 1 0`."""
    values: dict[Hashable, int] = {}
    rows = [values.setdefault(value, len(values)) for value in column]
    return {"values": [printable(value) if isinstance(value, str) else value for value in values], "rows": rows}


def _files(findings: Sequence[Finding]) -> dict[str, Any]:
    paths = [dict.fromkeys(place["path"] for place in finding["locations"]) for finding in findings]
    packed = _packed(path for own in paths for path in own)
    numbers = iter(packed["rows"])
    return packed | {"rows": [[next(numbers) for _ in own] for own in paths]}


def _decisions(decisions: Sequence[DecisionRow]) -> Hashable:
    return tuple((printable(sentence), printable_lines(note)) for sentence, note in decided(decisions))


def web_url(url: str | None) -> str:
    return url if url and url.startswith(("https://", "http://")) else ""
