"""`scanner report` with wrong calls, and with names that look like code."""

import os
from dataclasses import replace
from pathlib import Path

from registry import queries
from registry.findings.results import Status
from tests.registry.records import deliver, leak, result, scan

HOSTILE = "</script><img src=x onerror=alert(1)>\"'\x1b[2J\u202e\udcff"
SHOWN = "</script><img src=x onerror=alert(1)>\"'\\x1b[2J\\u202e\\udcff"


def test_a_mistyped_name_is_a_wrong_call(shell, registry):
    deliver(registry, "Alder Bank")
    assert "try 'Alder Bank'" in shell.error("report", "--out", "report.html", "--recipient", "Alder Bnak")
    assert list(Path().iterdir()) == []


def test_it_replaces_only_a_page(shell, registry):
    Path("notes.txt").write_text("mine")
    for out in ("notes.txt", os.environ["SCANNER_DB"]):
        assert "not replaced" in shell.error("report", "--out", out)
    assert "cannot write" in shell.error("report", "--out", "absent/report.html")
    assert (list(map(str, Path().iterdir())), Path("notes.txt").read_text()) == (["notes.txt"], "mine")


def test_users_text_stays_text(shell, page, registry):
    [mark] = deliver(registry, HOSTILE, work=HOSTILE, label=HOSTILE)
    found = replace(result(leak(mark, path=HOSTILE), repo=HOSTILE, status=Status.PARTIAL), reason=HOSTILE)
    scan(registry, replace(found, web_url="javascript:alert(1)"))
    [finding] = queries.findings(registry)
    shell("triage", finding["id"], "confirmed", "--note", HOSTILE)
    for most in (1, 0):
        page.open("--details", most, ending=f"#finding-{finding['id']}")
        assert page.column(2) == page.column(3) == page.column(4) == [SHOWN]
        assert page.one(".repos").text.count(SHOWN) == 2
        assert page.one("article:not([hidden])").text.count(SHOWN) >= 4
        assert (page.texts("img, a[href]:not([href^='#'])"), len(page.texts("script"))) == ([], 2)


def test_the_policy_stops_a_script_that_is_not_the_pages_own(page, many):
    page.visit(many.path)
    page.run("document.body.append(Object.assign(document.createElement('script'), {text: 'document.title = 1'}))")
    assert page.browser.title.startswith("Provenance report")
    assert "Content Security Policy" in page.browser.get_log("browser")[0]["message"]
