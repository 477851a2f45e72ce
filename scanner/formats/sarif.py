"""SARIF 2.1.0 for GitHub code scanning: a run for each repository, a result for each function.

Whoever can push to a repository can read its alerts, so a recipient is named only on request, and notes never.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, zip_longest
from typing import Any, TextIO

from registry.results import COVERED
from registry.states import UNRESOLVED
from scanner.formats.findings import AFTER_DISCLOSURE, Finding, meaning, url_path
from scanner.formats.terminal import printable

Json = dict[str, Any]

MAX_RESULTS = 25_000
"""GitHub refuses a run with more."""

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_HELP = "Ask the compliance team whether this code may be here. `scanner findings ID` shows the finding in full."
_RULES = {
    "attributed": (
        "error",
        "Code matches a marked copy",
        "The names of its local variables agree with one delivered copy's secret key beyond chance. "
        "That shows which copy the code derives from, and not who put it here.",
    ),
    "copy": (
        "warning",
        "Code of a registered work",
        "It holds functions of a registered work, and does not prove which copy they came from.",
    ),
}
# In a message, brackets would start a link and braces a placeholder.
_PLAIN = str.maketrans({"[": "\\[", "]": "\\]", "\\": "\\\\", "{": "{{", "}": "}}"})


def write(stream: TextIO, findings: Sequence[Finding], repos: Sequence[Mapping[str, Any]], named: bool) -> None:
    """Findings whose code is gone are left out, which closes their alerts."""
    from importlib.metadata import version

    held = defaultdict(list)
    for finding in findings:
        if finding["current"]:
            held[finding["repo_identity"]].append(finding)
    rules = [_rule(name, *texts) for name, texts in _RULES.items()]
    tool = {"tool": {"driver": {"name": "scanner", "version": version("scanner"), "rules": rules}}}
    repos = sorted(repos, key=lambda repo: repo["repo_identity"] not in held)
    runs = [tool | _run(repo, held[repo["repo_identity"]], named) for repo in repos]
    nothing = tool | {"results": [], "invocations": [_invocation(["No such repository has been scanned."])]}
    stream.write(json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": runs or [nothing]}) + "\n")


def _rule(name: str, level: str, short: str, full: str) -> Json:
    texts = {"shortDescription": short, "fullDescription": full, "help": f"{full} {_HELP}"}
    return {"id": name, "defaultConfiguration": {"level": level}} | {key: {"text": t} for key, t in texts.items()}


def _run(repo: Mapping[str, Any], findings: Sequence[Finding], named: bool) -> Json:
    # Taken in turns, so that a cut leaves every finding some results.
    turns = zip_longest(*(_results(finding, named) for finding in findings))
    results = list(islice((result for turn in turns for result in turn if result), MAX_RESULTS))
    problems = []
    if repo["status"] not in COVERED:
        problems.append(f"The last scan's status is {repo['status']}, so it may hold more: see `scanner repos`.")
    if (total := sum(len(finding["locations"]) for finding in findings)) > len(results):
        problems.append(f"Only {len(results):,} of {total:,} functions are listed.")
    return {"results": results, "invocations": [_invocation(problems)], "properties": {"repo": repo["repo"]}}


def _invocation(problems: Sequence[str]) -> Json:
    notifications = [{"level": "error", "message": {"text": problem}} for problem in problems]
    return {"executionSuccessful": not problems, "toolExecutionNotifications": notifications}


def _results(finding: Finding, named: bool) -> Iterator[Json]:
    shown = "state owner work after_disclosure".split() + ["recipient"] * named
    # A copy's p-value is the closest key's. Whoever could push and watch it could steer code towards that key.
    if finding["verdict"] == "attributed":
        shown.append("log10_p")
    properties = {"finding": finding["id"]} | {name: finding[name] for name in shown}
    unresolved = finding["state"] in UNRESOLVED
    seen: Counter[str] = Counter()
    for place in finding["locations"]:
        uri = url_path(place["path"])
        seen[uri] += 1
        sentences = [meaning(finding, named), f"Finding {finding['id']} is {finding['state']}."]
        if not place["at_tip"]:
            sentences.append(f"It is only in the history, at commit {place['commit']}.")
        if finding["after_disclosure"]:
            sentences.append(AFTER_DISCLOSURE)
        region = {"startLine": place["start_line"], "startColumn": 1, "endLine": place["end_line"]}
        # No line number goes into it, so an alert outlives edits above its function.
        fingerprint = hashlib.sha256(f"{finding['id']} {uri}".encode()).hexdigest()[:16]
        yield {
            "ruleId": finding["verdict"],
            "level": _RULES[finding["verdict"]][0] if unresolved else "note",
            "message": {"text": printable(" ".join(sentences)).translate(_PLAIN)},
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
            "partialFingerprints": {"primaryLocationLineHash": f"{fingerprint}:{seen[uri]}"},
            "suppressions": [] if unresolved else [{"kind": "external", "status": "accepted"}],
            "properties": properties | {"commit": place["commit"]},
        }
