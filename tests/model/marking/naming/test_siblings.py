import re
from random import Random

import pytest

from model.features.words import split
from model.marking.naming.siblings import counterpart, declared_in, leaders_in, stay_related
from model.marking.sites import costed_sites
from model.marking.weighing import weigh
from model.reading.analysis import analyse


def source(body):
    return f"class A {{ void run(int maxSize) {{ {body} }} }}".encode()


@pytest.mark.parametrize(
    ("body", "leaders"),
    [
        ("Node left, right, parent;", "left left -"),
        ("Type pa, pb, raw;", "pa pa -"),
        ("int x1; long x2; int y1;", "x1 x1 x1"),
        ("File srcDir; Path destDir; File dir;", "srcDir srcDir -"),
        ("int w, h, x, y; f(w, h, x, y);", "w w x x"),
        ("for (int i = 0;;) { for (int j = 0;;) {} } for (int i = 0;;) {}", "i i -"),
        ("Request request; Response response; Exception e; File f; f(e, f);", "- - - -"),
        ("String userName, fileName;", "- -"),
        ("int minSize, size;", "fixed -"),
        ("int lo, hi; /* not `lo` */", "- fixed"),
    ],
)
def test_a_family_of_siblings_is_led_by_its_first(body, leaders):
    [function] = analyse(source(body)).functions
    families = leaders_in(list(declared_in(function)))
    found = {variable: leader.name.decode() if leader else "fixed" for variable, leader in families.items()}
    assert [found.get(v, "-") if v.carrier else "-" for v in function.variables] == leaders.split()


@pytest.mark.parametrize(
    ("names", "related"),
    [
        ("w h width height", True),
        ("i j row col", True),
        ("i j m n", True),
        ("i j ii jj", True),
        ("line line2 row row2", True),
        ("i i row row", True),
        ("i j n m", False),
        ("a b second first", False),
        ("wa wb wildcardType wbObj", False),
        ("left right leftNode rightChild", False),
        ("i j index index", False),
        ("i i row index", False),
    ],
)
def test_new_names_belong_together_as_the_old_ones_did(names, related):
    words = tuple(names.encode().split())
    assert stay_related(words[:2], words[2:]) == related


@pytest.mark.parametrize(
    ("body", "pair"),
    [
        ("StringBuilder sb = new StringBuilder(), sb2 = new StringBuilder(); f(sb, sb2);", r"(\w+), (?:\1)2"),
        (
            "int startPos = s.indexOf('('), endPos = s.indexOf(')'); f(startPos, endPos);",
            r"(?:start|begin|from)(\w*), (?:end|stop|to)\1",
        ),
    ],
)
def test_siblings_are_one_site_and_change_together(embedder, body, pair):
    [plan] = embedder.plan([source(body)], palettes=False)
    file = weigh({"A.java": costed_sites(plan)}, line_length=1000)["A.java"]
    assert file.marked[:2].tolist() == [True, False]
    choices = [file.choose(bytes([number]) * 16) for number in range(20)]
    copies = embedder.write([file] * len(choices), choices)
    calls = {re.search(r" f\((.*?)\)", copy.text.decode())[1] for copy in copies}
    assert not any(copy.refused for copy in copies)
    assert len(calls) > 1
    assert all(re.fullmatch(pair, call) for call in calls)


def test_the_sibling_of_a_parameter_keeps_its_name(embedder):
    [plan] = embedder.plan([source("int minSize = list.size(); f(minSize);")])
    assert [option.name for option in plan.options[0].values()] == [b"minSize"]


@pytest.mark.parametrize(
    ("names", "wanted"),
    [
        ("x posX y", "posY"),
        ("x px y", "py"),
        ("i m j", "n"),
        ("leftSz leftSize rightSz", "rightSize"),
        ("line row line", "row"),
        ("x col y", None),
        ("i index count", None),
    ],
)
def test_a_sibling_borrows_the_counterpart_of_a_new_name(names, wanted):
    old, new, sibling = names.split()
    assert counterpart(split(new), old, sibling) == (wanted and split(wanted))


def test_seeded_families_of_odd_names_are_marked_as_the_same_program(embedder):
    rng, parts = Random(0), ["", "", "1", "2", "_", "_1", "X", "Y", "Min", "Max", "A", "B", "i", "j"]
    sources = []
    for _ in range(60):
        stems = rng.choices(["a", "b", "i", "j", "y", "z", "line", "left", "right"], k=2)
        names = sorted({rng.choice(stems) + "".join(rng.choices(parts, k=rng.randint(0, 3))) for _ in range(8)})
        sources.append(source(f"{' '.join(f'int {name} = g();' for name in names)} f({', '.join(names)});"))
    files = [costed_sites(plan) for plan in embedder.plan(sources)]
    files = list(weigh({f"{number}.java": file for number, file in enumerate(files)}, line_length=1000).values())
    copies = embedder.write(files, [file.choose(bytes(16)) for file in files])
    assert not any(copy.refused for copy in copies)
    assert [copy.text for copy in copies] != sources


def test_a_huge_family_keeps_its_names(embedder):
    [plan] = embedder.plan([source("".join(f"JLabel label{n} = new JLabel();" for n in range(300)))], palettes=False)
    assert {len(options) for options in plan.options} == {1}
