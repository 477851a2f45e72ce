"""`scanner report`: how it explains one finding, and shows its code."""

import math
import re
from pathlib import Path

import pytest

from registry import queries
from registry.marks.deliveries import disclose
from tests.jobs.scan.marked import ORIGINAL, copy_for
from tests.jobs.sources.repos import Repo
from tests.registry.records import deliver, leak, result, scan

NOT_WHO = "does not show who leaked"


def half_marked():
    """Bob's copy with its last methods as they were before marking."""
    cut = b"    int settle45("
    return copy_for("bob").partition(cut)[0] + cut + ORIGINAL.partition(cut)[2]


def test_the_first_screen_and_each_finding_say_how_sure_it_is_and_what_to_do(page, real):
    page.visit(real.path)
    assert "4 findings need attention, in 4 repositories." in page.one("#found").text
    assert "delivered to Alder, Birch, Cedar." in page.one("#found").text
    assert re.search(f"one in a million. A match {NOT_WHO}", page.one("#sure").text)
    assert "check whether the code is allowed" in page.one("#step").text
    assert page.run("return document.getElementById('step').getBoundingClientRect().bottom < innerHeight")
    for name, finding in real.findings.items():
        text = page.one(f"{real.at[name]} .answers").text
        assert NOT_WHO in text
        assert re.search("says that the code was added on .* by Test.* Anyone can write any name", text)
        assert f"Check whether the agreement with {finding['recipient']} allows" in text
        assert f"scanner triage {finding['id']} confirmed" in text


def test_the_next_step_follows_the_state(shell, page, registry):
    alder, birch, cedar, gone = deliver(registry, "Alder", "Birch", "Cedar", "Gone")
    disclose(registry, cedar, "tester")
    scan(registry, result(*map(leak, (alder, birch, cedar, gone))), result(leak(None), repo="acme/plain"))
    scan(registry, result(*map(leak, (alder, birch, cedar))))
    ids = {row["recipient"]: row["id"] for row in queries.findings(registry)}
    shell("triage", ids["Alder"], "confirmed")
    shell("triage", ids["Birch"], "authorised")
    page.open()
    steps = {"Alder": "evidence exported", "Birch": "Nothing: it is authorised", "Cedar": "who has had the key"}
    for name, step in (steps | {"Gone": "Nothing is left", None: "no ground to approach any recipient"}).items():
        assert step in page.one(f"#finding-{ids[name]} [data-field=step]").text
    assert ["10^" in page.one(f"#finding-{ids[name]}").text for name in ("Alder", "Cedar", None)] == [1, 0, 0]
    exports = [text for text in page.texts(".command") if "evidence" in text]
    assert [text.endswith("--without-key") for text in exports] == [True, True]
    assert "does not hold for 1 finding" in page.one("#sure").text


def test_the_strongest_files_come_first_and_only_changes_are_presented_as_proof(page, real):
    page.visit(real.path)
    at, finding = real.at["whole"], real.findings["whole"]
    counts = [int(text.split()[0]) for text in page.texts(f"{at} .all .strength") if text[0].isdigit()]
    assert counts == sorted(counts, reverse=True)
    assert counts[0] > counts[-1]
    assert page.texts(f"{at} .excerpt .path") == page.texts(f"{at} .all .path")[:3]
    assert page.one(f"{at} .excerpt .hit.changed").is_displayed()
    [tally] = page.texts(f"{at} .tally")
    assert f"at {sum(counts)} tested places, and all of those" in tally
    assert f"of {finding['trials']}" not in page.one("main").text
    own, *others, limit = (int(text.replace(",", "")) for text in page.texts(f"{at} .distances :is(.number, .limit)"))
    assert own == 0 < limit < min(others)


def test_spellings_archives_text_and_compiled_code_are_explained(page, real):
    page.visit(real.path)
    assert page.texts(f"{real.at['whole']} .code .spelling")
    assert "for a spelling" in page.one(f"{real.at['whole']} .legend").text
    explained = {
        "packed": ("packed in 1 archive", "Packed in the archive lib/src.zip."),
        "noted": ("1 text document", "quoted in a text document"),
        "compiled": ("compiled files", "A compiled file has no text to show"),
    }
    for name, (summary, beside_code) in explained.items():
        assert summary in page.one(f"{real.at[name]} .answers").text
        assert beside_code in page.one(f"{real.at[name]} .excerpt .origin").text
        assert page.texts(f"{real.at[name]} .excerpt .hit.changed")
    assert {"Name", "Spelling", "Archive", "Text document", "Compiled file"} < set(page.texts("#terms dt"))


def test_a_finding_prints_on_a_few_sheets_and_all_its_code_only_on_request(page, real):
    page.visit(real.path)
    sheets = page.printed()
    assert len(sheets) <= 3 + 2 * len(real.findings)
    chance = f"1 in 10^{math.floor(-real.findings['whole']['log10_p'])} "
    assert chance in page.one(real.at["whole"]).text
    assert chance in " ".join(sheets)
    page.one(f"{real.at['whole']} .all > summary").click()
    page.one(f"{real.at['whole']} .unfold").click()
    everything = page.printed()
    assert len(everything) > len(sheets) + 5
    assert all(path in " ".join(everything) for path in page.texts(f"{real.at['whole']} .all .path"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_colours_and_the_chart_agree_with_the_scan(page, scanner, tmp_path, encoding):
    source = half_marked().decode().replace("overdrawn 3", "</div><script>alert(1)</script>")
    Repo(tmp_path / "leak", {"A.java": source.replace("\n", "\r\n").encode(encoding)})
    scanner.scan(tmp_path / "leak")
    [finding] = scanner.findings()
    page.open()
    assert page.texts("article:not([hidden]) h3") == ["This code from ledger matches the copy delivered to bob."]
    hits, misses = (page.texts(f".all .{kind}:not(.extra)") for kind in ("hit", "miss"))
    assert (len(hits), len(misses)) == (4 * finding["hits"], 4 * (finding["trials"] - finding["hits"]))
    assert set(misses) == {"value"}
    assert page.texts(".all .strength") == [f"{finding['hits']} names agree"]

    script = "return [...document.querySelectorAll('.all .code div')].map(row => [+row.dataset.line, row.textContent])"
    shown = dict(page.run(script))
    assert shown == {number: line for number, line in enumerate(source.split("\n"), 1) if line.startswith("    ")}

    best, *others = map(int, page.texts(".distances .number"))
    assert (best, len(others)) == (finding["trials"] - finding["hits"], 2)
    assert page.texts(".distances .limit") == [str(finding["trials"] - finding["needed"])]
    bar, line, other = (page.one(f".distances {part}").rect for part in (".lead", ".best .threshold", ".rest"))
    assert bar["x"] + bar["width"] < line["x"] < other["x"] + other["width"]
    assert not re.search("alice|carol", Path("report.html").read_text())


def test_a_copy_names_nobody_tells_nothing_of_a_key_and_announces_a_cut(page, scanner, tmp_path, monkeypatch):
    monkeypatch.setattr("scanner.output.report.page.CODE_BYTES", 2000)
    scanner.scan(Repo(tmp_path / "plain", {"A.java": ORIGINAL}).path)
    page.open()
    text = page.one("main").text
    assert "does not prove which copy" in text
    assert "More code was found" in text
    assert 0 < len(page.texts(".code")) < 10
    assert "int value = account.balance0() * 2;" in page.one(".code").text
    assert page.texts("article :is(.hit, .miss, .strength, .distances)") == []
    assert not re.search("alice|bob|carol", Path("report.html").read_text())


def test_a_cut_changes_no_colour_and_a_repeat_is_not_counted(page, scanner, tmp_path, monkeypatch):
    Repo(tmp_path / "leak", {f"{name}.java": half_marked() + f"// {name}".encode() for name in "ABC"})
    scanner.scan(tmp_path / "leak")
    [finding] = scanner.findings()
    script = "return [...document.querySelectorAll('.all .code code')].map(name => name.className)"
    page.open()
    whole = page.run(script)
    assert (len(whole), whole.count("hit")) == (3 * 4 * finding["trials"], 4 * finding["hits"])
    monkeypatch.setattr("scanner.output.report.page.CODE_BYTES", 2000)
    page.open()
    cut = page.run(script)
    assert cut == whole[: len(cut)] != []
