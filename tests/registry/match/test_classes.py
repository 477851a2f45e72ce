"""Class files from javac, against the release of their source."""

from random import Random

import numpy as np
import pytest

from model.features.formats import EVEN, WEIGHTED
from model.features.release import register
from model.marking.sites import even_sites
from model.reading.forms import Form
from registry.match.matcher import Matcher
from registry.match.recount import excerpt, recount
from registry.match.types import Mark, Release, ScannedFile, Verdict
from registry.match.units import Units, counting_order
from tests.compiled import LEDGER, compiled, ledger_classes

MARKS = [Mark(number, Random(number).randbytes(16), 1, releases=(1,)) for number in range(3)]
MORE = b"".join(
    b"int post%d(String text) { int count = text.length(); int total = settle(count); return total; }\n" % number
    for number in range(20)
)
SOURCE = LEDGER.replace(b"    int overdraft;\n", b"    int overdraft;\n" + MORE)


@pytest.fixture(scope="module")
def sites(embedder):
    return even_sites(embedder.plan([SOURCE])[0])


@pytest.fixture(scope="module")
def data(sites):
    return register([sites.source_file("books/Ledger.java")], WEIGHTED)


@pytest.fixture(scope="module")
def builds(embedder, sites):
    marked = sites.render(sites.choose(MARKS[1].key))
    relocated = marked.replace(b"package books", b"package shaded.lib")
    jobs = {"marked": (marked, True), "relocated": (relocated, True), "stripped": (marked, False)}
    jobs |= {
        "unmarked": (SOURCE, True),
        "renamed": (marked.replace(b"Ledger", b"Books").replace(b"public c", b"c"), True),
    }
    return {name: scanned(embedder, classes) for name, classes in zip(jobs, compiled(*jobs.values()), strict=True)}


def scanned(embedder, classes):
    readings = embedder.extractor.read([(content, Form.COMPILED) for content in classes.values()])
    return list(map(ScannedFile, classes, readings))


def matches(data, files):
    return Matcher(MARKS, [Release(1, 1, data)]).match(files)


@pytest.mark.parametrize("build", ["marked", "relocated"])
def test_every_site_is_a_trial_once_and_hits(sites, data, builds, build):
    [match] = matches(data, builds[build])
    anchors = len(np.unique(sites.sites["anchor"][sites.marked]))
    assert (match.mark, match.trials, match.hits) == (1, anchors, anchors)
    assert match.unit.endswith("/Ledger.class")
    readings = [builds[build][file].reading for file in match.files]
    figures = recount(readings, MARKS[1].key, False, excerpt(data, readings), match.factor).figures
    assert (figures.trials, figures.log10_p) == (match.trials, pytest.approx(match.log10_p))


def test_a_renamed_class_is_attributed(data, builds):
    assert [match.mark for match in matches(data, builds["renamed"])] == [1]


@pytest.mark.parametrize("build", ["stripped", "unmarked"])
def test_without_the_marks_names_it_is_a_copy(data, builds, build):
    assert [match.verdict for match in matches(data, builds[build])] == [Verdict.COPY]


def test_a_class_that_is_there_twice_adds_no_trial(data, builds):
    [once], [twice] = (matches(data, files) for files in (builds["marked"], builds["marked"] + builds["relocated"]))
    assert (twice.mark, twice.trials) == (1, once.trials)


def test_format_1_knows_no_class(sites, builds):
    assert matches(register([sites.source_file("books/Ledger.java")], EVEN), builds["marked"]) == []


def test_a_namesake_with_other_code_is_no_copy(embedder):
    other = b"""class Ledger {
        int settle(String a) { return a.length(); } int settle(int b) { return b; } void reconcile(Object c) {}
        Runnable auditor() { return null; } public void run() { auditor().run(); }
    }"""
    data = register([even_sites(embedder.plan([other])[0]).source_file("Ledger.java")], WEIGHTED)
    assert matches(data, scanned(embedder, ledger_classes())) == []


def test_a_class_and_its_inner_classes_are_a_unit():
    paths = ["a/B$1.class", "a/B.class", "a/B$C$1.class", "a/Ba.class"]
    units = Units.of([(version, paths[number]) for version, number in counting_order(paths)])
    sizes = zip(units.names, (units.ends - units.starts).tolist(), strict=True)
    assert [unit for unit in sizes if unit[1] > 1] == [("a/B.class", 3), ("a", 4), ("", 4)]


def test_a_fragment_of_a_method_is_a_copy_and_other_use_of_its_names_is_not(embedder, data):
    def found(text):
        return matches(data, [ScannedFile("note", *embedder.extractor.read([(text, Form.TEXT)]))])

    fragment = LEDGER[LEDGER.index(b"            int count =") : LEDGER.index(b"    }\n\n    Runnable")]
    [match] = found(b"See:\n" + fragment)
    assert (match.verdict, [(each.start_line, each.end_line) for each in match.locations]) == (Verdict.COPY, [(2, 5)])
    assert found(b"postings.lastIndexOf(overdraft);\nprintBalance(Math.floorDiv(1, 2), 'x');\n") == []


def test_arithmetic_is_a_copy_by_its_locals_and_a_namesake_with_other_locals_is_not(embedder):
    def distance(names):
        steps = "".join(f"int {name} = left * {number} + right; left += {name};" for number, name in enumerate(names))
        return f"class Ledger {{ static int distance(int left, int right) {{ {steps} return left; }} }}".encode()

    ours, theirs = ([f"{stem}{number}" for number in range(12)] for stem in ("cost", "step"))
    data = register([even_sites(embedder.plan([distance(ours)])[0]).source_file("Ledger.java")], WEIGHTED)
    same, other = compiled((distance(ours), True), (distance(ours[:3] + theirs[3:]), True))
    assert [match.verdict for match in matches(data, scanned(embedder, same))] == [Verdict.COPY]
    assert matches(data, scanned(embedder, other)) == []


def test_a_fragment_with_few_uncommon_names_is_a_copy_by_its_locals(embedder):
    def steps(stem, first=0):
        return "".join(f"int {stem}{n} = shift(width) {'+-*/%'[n % 5]} {n};\n" for n in range(first, 24)).encode()

    text = b"class A { void run() {\n%s} }" % steps("cost")
    data = register([even_sites(embedder.plan([text])[0]).source_file("A.java")], WEIGHTED)
    ours, other = embedder.extractor.read([(steps(stem, 17), Form.TEXT) for stem in ("cost", "step")])
    assert [match.verdict for match in matches(data, [ScannedFile("note", ours)])] == [Verdict.COPY]
    assert matches(data, [ScannedFile("note", other)]) == []
