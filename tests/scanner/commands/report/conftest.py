"""Reports, and headless Chromium to show and print them."""

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from registry import queries
from registry.db.database import open_registry
from registry.findings.results import Depth, Found, FoundFile
from registry.marks.deliveries import disclose
from registry.match.types import Location
from tests.browser import Tab, chromium, installed
from tests.jobs.scan.in_process import Scanner
from tests.jobs.sources.packing import zipped
from tests.jobs.sources.repos import Repo, java
from tests.registry.records import deliver, leak, result, scan
from tests.scanner.commands.conftest import Shell

PERSIAN = "نیک\u200cبخت"
NOTE = "Counsel read the licence\u00a0§4\u3000again, and it does not cover this use. " * 3 + "\nSecond line.\u202e"


class Page(Tab):
    def open(self, *options, ending=""):
        """Write a report of the test's own registry, and open it."""
        Shell()("report", "--out", "report.html", *options)
        self.visit(Path("report.html"), ending)

    def column(self, number):
        return self.texts(f"#table td:nth-child({number})")

    def choose(self, name, text):
        Select(self.one(f"[name={name}]")).select_by_value(text)

    def search(self, text):
        self.one("[name=search]").send_keys(Keys.CONTROL + "a" + Keys.NULL + text)


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(shell, browser):
    yield Page(browser)
    assert browser.get_log("browser") == []  # no error of the script, and no breach of the policy


def mixed_spellings():
    """A class that writes both `held` and `this.held`, so that its copies may too."""
    method = '    String shelf{0}() {{ {1}held += {0}; return "shelf {0} holds " + {1}held * {0}; }}\n'
    return "class Stock {\n    int held;\n" + "".join(method.format(n, "this." * (n % 2)) for n in range(40)) + "}\n"


@pytest.fixture(scope="session")
def real(tmp_path_factory, library):
    """The report of a library that was really marked, and leaked in each form. `at` selects a repository's finding."""
    folder = tmp_path_factory.mktemp("real")
    scanner, shell, database = Scanner(folder), Shell(), ("--db", folder / "registry.db")
    names, recipients = ("Alder", "Birch", "Cedar"), ("--recipients", folder / "recipients.csv")
    (folder / "recipients.csv").write_text("\n".join(["name", *names]))
    source = shutil.copytree(library, folder / "src")
    (source / "Stock.java").write_text(mixed_spellings())
    shell("embed", source, "--out", folder / "out", "--owner", "Example", "--work", "books", *recipients, *database)
    alder, birch, cedar = (sorted((folder / "out" / name).glob("*.java")) for name in names)
    subprocess.run([installed("javac"), "-g", "-d", folder / "classes", *cedar], check=True)
    leaks = {
        "whole": {path.name: path.read_bytes() for path in alder},
        "packed": {"lib/src.zip": zipped({path.name: path.read_bytes() for path in birch})},
        "noted": {"notes.md": b"".join(b"See:\n```java\n" + path.read_bytes() + b"```\n" for path in birch)},
        "compiled": {path.name: path.read_bytes() for path in (folder / "classes").rglob("*.class")},
        "clean": {"A.java": java("A")},
    }
    for name, files in leaks.items():
        scanner.scan(Repo(folder / name, files).path)
    shell("report", "--out", folder / "report.html", *database)
    findings = {Path(row["repo"]).name: row for row in scanner.findings()}
    at = {name: f"#finding-{row['id']}" for name, row in findings.items()}
    return SimpleNamespace(path=folder / "report.html", findings=findings, at=at)


@pytest.fixture(scope="session")
def many(tmp_path_factory):
    """The report of 60 findings of two files each. Only three are shown in full. Two have a long note."""
    folder = tmp_path_factory.mktemp("many")
    shell, database = Shell(), ("--db", folder / "registry.db")
    with open_registry(folder / "registry.db", create=True) as registry:
        marks = deliver(registry, "Alder Bank", "Société Cèdre", PERSIAN)
        disclose(registry, marks[2], "tester")
        found = [with_second_file(leak(mark, path="my dir/A#1.java"), f"Second{mark}.java") for mark in marks]
        results = [result(*found, repo=f"acme/r{n}", depth=Depth.DEFAULT) for n in range(20)]
        scan(registry, *(replace(one, web_url=one.identity) for one in results))
        ids = {(row["repo"], row["recipient"]): row["id"] for row in queries.findings(registry)}
    full, brief = ids["acme/r0", "Société Cèdre"], ids["acme/r9", "Alder Bank"]
    shell("triage", full, "confirmed", "--note", NOTE, "--by", PERSIAN, *database)
    shell("triage", brief, "dismissed", "--note", NOTE, "--by", PERSIAN, *database)
    shell("report", "--out", folder / "report.html", "--details", 3, *database)
    return SimpleNamespace(path=folder / "report.html", full=full, brief=brief, ids=ids)


def with_second_file(found, path):
    match = replace(found.match, locations=(*found.match.locations, Location(8, 1, 1, "z")))
    return Found(match, {**found.files, 8: FoundFile(f"src/{path}", b"class Z {}", "c1", "c0")})
