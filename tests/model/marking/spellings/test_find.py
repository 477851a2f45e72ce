"""Switching spellings changes no class file, token or anchor. javac is the oracle."""

import re
from pathlib import Path
from random import Random

import pytest

from benchmarks.attacks.layout import REFORMAT
from benchmarks.attacks.work import rename_declarations
from model.evaluation.attacks.apply import attack
from model.evaluation.attacks.catalogue import renaming
from model.evaluation.attacks.spellings import uniform_spellings
from model.features.spellings import Spelling, spelling_of
from model.java.edits import Edit, edited
from model.marking.spellings.find import find_spellings
from model.reading.analysis import analyse
from tests import javac
from tests.same_classes import OPTIONS, differing_classes, read_tree

HERE = Path(__file__).parent
BASE = {
    "Base.java": b"""class Base {
        static final int LIMIT = 3; static int shared; int plain; Integer boxed; String text;
        static int count() { return 1; } static void use(Object o) {} static void over(String s) {}
        static void over(char c) {}
    }"""
}


def pairs(name):
    """Both texts of each line in a table, each as a class of its own."""
    lines = [line for line in (HERE / name).read_text(encoding="utf-8").splitlines() if line and line[0] != "#"]
    classes = [f"class Own {{ {line} }}".replace("Own", f"Own{n}").replace("⏎", "\n") for n, line in enumerate(lines)]
    return [[re.sub("«(.*?)¦(.*?)»", side, text, flags=re.S).encode() for side in (r"\1", r"\2")] for text in classes]


SITES, TRAPS = pairs("sites.txt"), pairs("traps.txt")


def tree(texts):
    return BASE | {f"Own{number}.java": text for number, text in enumerate(texts)}


def shape(file):
    return [(f.tokens, [(v.anchor, v.positions, v.frozen) for v in f.variables]) for f in file.functions]


def codes(file):
    return {(index, code) for index, function in enumerate(file.functions) for code in function.spellings}


def identities(sites):
    return [(site.function, site.code, site.habit) for site in sites]


def switched(raw, rng, share=0.5):
    """The file with a random share of its sites switched. Only their codes may change in its analysis."""
    file = analyse(raw)
    sites = find_spellings(file)
    chosen = [site for site in sites if rng.random() < share]
    text = file.source.encode(edited(file.source.text, [edit for site in chosen for edit in site.edits]))
    after = analyse(text)
    assert len({(site.function, site.code) for site in sites}) == len(sites), raw
    assert shape(after) == shape(file), text
    assert codes(after) == codes(file) ^ {(site.function, site.code) for site in chosen}, text
    assert all(site.explicit == ((site.function, site.code) in codes(file)) for site in sites), raw
    assert identities(find_spellings(after)) == identities(sites), text
    assert text.count(b"\n") == raw.count(b"\n"), text
    return text


@pytest.mark.parametrize(("plain", "explicit"), SITES)
def test_sites_switch_both_ways(plain, explicit):
    assert switched(plain, Random(0), 1) == explicit
    assert switched(explicit, Random(0), 1) == plain


def test_the_attack_makes_every_site_uniform():
    for plain, explicit in SITES:
        mixed = switched(plain, Random(0))
        assert attack(mixed, [uniform_spellings(explicit=False)], Random(0)).text == plain
        assert attack(mixed, [uniform_spellings(explicit=True)], Random(0)).text == explicit


@pytest.mark.parametrize(
    "programs", ["sites", "traps", "java/hazards", "java/hazards/newer", "evaluation/attacks/programs"]
)
def test_any_subset_compiles_to_the_same_classes(programs):
    if programs.endswith("newer") and javac.release() < 25:
        pytest.skip("needs JDK 25")
    tables = {"sites": SITES, "traps": TRAPS}
    if programs in tables:
        files = tree(first for first, _ in tables[programs])
    else:
        files = {name: text for name, text in read_tree(HERE.parents[1] / programs).items() if "/" not in name}
    draws = [(Random(0), 1), *((Random(seed), 0.5) for seed in range(20))]
    copies = [{name: switched(text, *draw) for name, text in files.items()} for draw in draws]
    assert len({tuple(copy.values()) for copy in copies}) == len(copies)
    assert differing_classes(files, copies) == [[]] * len(copies)


def test_every_trap_is_real_and_is_no_site(tmp_path):
    jobs = [tree(written for written, _ in TRAPS), *(tree([wrong]) for _, wrong in TRAPS)]
    original, *results = javac.compile_each(tmp_path, [(files, OPTIONS) for files in jobs])
    harmless = [
        wrong
        for (written, wrong), classes in zip(TRAPS, results, strict=True)
        if classes and classes.items() <= original.items() and shape(analyse(written)) == shape(analyse(wrong))
    ]
    assert harmless == []
    for written, wrong in TRAPS:
        for one, other in (written, wrong), (wrong, written):
            assert other not in [edited(one, site.edits) for site in find_spellings(analyse(one))]


def test_codes_survive_renaming_and_reformatting():
    files = tree(explicit for _, explicit in SITES)
    names = [b"name%d" % number for number in range(50)]
    renamed = rename_declarations(files, Random(0))
    for before, text in zip(files.values(), renamed.values(), strict=True):
        after = attack(text, renaming(1, names) + REFORMAT, Random(0), parameters=True).text
        assert after != before
        assert codes(analyse(after)) == codes(analyse(before)), after
    assert {spelling_of(code) for text in files.values() for _, code in codes(analyse(text))} == set(Spelling)


def test_edits_combine_with_renames():
    text = b"class A { int f; int m(int p) { int a = p; a++; int b = a * f + a; return b; } }"
    file = analyse(text)
    renames = [Edit(at, at + 1, v.name * 2) for v in file.variables for at in v.offsets]
    assert edited(text, [*renames, *(edit for site in find_spellings(file) for edit in site.edits)]) == (
        b"class A { int f; int m(int p) { int aa = p; ++aa; final int bb = ((aa * this.f) + aa); return bb; } }"
    )
    with pytest.raises(ValueError, match="overlap"):
        edited(text, [Edit(0, 5, b""), Edit(4, 4, b"(")])


@pytest.mark.parametrize(
    "text",
    [
        b"class A { int f; int m() { return f + ; } }",
        b"class A { int f; int m() { return f; } /* \\u002a/ */ }",
        b"class A { int f; int m() { return this./* why */f; } }",
        b"class A { int m(int a) { return (a /* why */ + a); } }",
        b"class A { void m() { final /* why */ Object a = null; } }",
        b"class A { void m() { @Deprecated Object a = null; } }",
        b"class A { final int f; A() { run(() -> use(this.f)); } }",  # some compilers accept only this form
        b"@lombok.experimental.UtilityClass class A { int f; int m() { return f; } }",
    ],
)
def test_what_is_in_doubt_is_no_site(text):
    assert find_spellings(analyse(text)) == []


def test_padding_goes_with_the_parentheses():
    text = "class A { int m(int é) { return ( é + é ); } }"
    assert switched(text.encode("utf-16"), Random(0), 1).decode("utf-16") == text.replace("( é + é )", "é + é")


def test_deep_nesting_has_sites():
    text = b"class A { int m(int a) { return a" + b" + a" * 2000 + b"; } }"
    assert [site.habit for site in find_spellings(analyse(text))] == ["parentheses around arithmetic that is returned"]


def test_the_jdk_compiles_to_the_same_classes():
    files = javac.jdk_sources()
    copy = {name: attack(text, [uniform_spellings(explicit=True)], Random(0)).text for name, text in files.items()}
    assert len(files) >= 1000
    assert sum(copy[name] != files[name] for name in files) > 500
    assert differing_classes(files, [copy], ["--patch-module", "java.base={src}", "-implicit:none"]) == [[]]
