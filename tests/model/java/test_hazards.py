"""Marking never changes a class file, on programs written to make it and on the JDK's own sources."""

import csv
import random
import re
from itertools import cycle
from pathlib import Path

import pytest
from tree_sitter import Parser

from model.java.grammar import JAVA
from model.marking.sites import costed_sites, even_sites
from model.marking.weighing import weigh
from model.reading.analysis import analyse
from tests import javac

HAZARDS = Path(__file__).with_name("hazards")
KEYS = [random.Random(seed).randbytes(16) for seed in range(20)]
UTF8 = ["-encoding", "UTF-8"]
GROUPS = {".": UTF8, "latin1": ["-encoding", "ISO-8859-1"], "newer": UTF8}
STRICT = ["-parameters", "-Xdoclint:reference/private"]


def programs(group):
    if group == "newer" and javac.release() < 25:
        pytest.skip("needs JDK 25")
    return {path.name: path.read_bytes() for path in sorted((HAZARDS / group).glob("*.java"))}


def marked_copies(embedder, files, keys, parameters=False):
    plans = embedder.plan(files.values(), parameters)
    # The default mark and `--key-only` take turns.
    kinds = list(weigh(dict(zip(files, map(costed_sites, plans), strict=True))).values()), list(map(even_sites, plans))
    for key, sites in zip(keys, cycle(kinds)):
        marked = embedder.write(sites, [file.choose(key) for file in sites], parameters)
        assert not any(file.refused for file in marked)
        yield dict(zip(files, (file.text for file in marked), strict=True))


@pytest.mark.parametrize("group", GROUPS)
def test_marked_hazards_compile_to_the_same_classes(group, embedder, tmp_path):
    files = programs(group)
    copies = list(marked_copies(embedder, files, KEYS))
    original, *others = javac.compile_each(tmp_path, [(tree, GROUPS[group] + STRICT) for tree in (files, *copies)])
    assert original
    assert all(classes == original for classes in others)
    assert len({tuple(copy.values()) for copy in copies}) > 10


def test_renamed_parameters_change_nothing_but_their_recorded_names(embedder, tmp_path):
    files = programs(".")
    trees = [files, *marked_copies(embedder, files, KEYS[:5], parameters=True)]
    original, *others = javac.compile_each(tmp_path, [(tree, UTF8 + STRICT[1:]) for tree in trees])
    assert original
    assert all(classes == original for classes in others)
    assert any(b"@param value the" not in tree["JavadocParams.java"] for tree in trees)


def wrongly_renamed(text, trap):
    """What a tool with no idea of scope does to the first method of that name."""
    header = re.search(rb"\b(?<!new )(?<!record )%s\s*(\([^;{]*\)[^;{]*|)(?:\{|/\*-)" % trap["method"].encode(), text)
    start = end = header.start()
    for end in range(header.end(), len(text)):
        if text[end : end + 1] == b"}" and text.count(b"{", start, end) == text.count(b"}", start, end + 1):
            break
    old, new = trap["old"].encode(), trap["new"].encode()
    root = Parser(JAVA).parse(text).root_node

    def replace(match):
        node = root.descendant_for_byte_range(*match.span())
        is_token = node.type in ("identifier", "underscore_pattern") and text[match.start() - 1] != ord(".")
        return new if start <= match.start() < end and (is_token or trap["mode"] == "text") else old

    return re.sub(rb"(?<!\w)%s(?!\w)" % old, replace, text)


@pytest.mark.parametrize("group", [".", "newer"])
def test_the_oracle_catches_every_trap(group, tmp_path):
    files = programs(group)
    with (HAZARDS / "traps.tsv").open() as table:
        traps = [trap for trap in csv.DictReader(table, delimiter="\t") if str(Path(trap["file"]).parent) == group]
    names = [Path(trap["file"]).name for trap in traps]
    broken = [{name: wrongly_renamed(files[name], trap)} for name, trap in zip(names, traps, strict=True)]
    original, *results = javac.compile_each(tmp_path, [(tree, UTF8 + STRICT) for tree in (files, *broken)])
    missed = [
        trap for trap, classes in zip(traps, results, strict=True) if classes and classes.items() <= original.items()
    ]
    assert traps
    assert missed == []


def test_newer_syntax_is_scoped_without_a_compiler():
    def carriers(name):
        file = analyse((HAZARDS / "newer" / name).read_bytes())
        return [(v.name.decode(), len(v.offsets)) for v in file.variables if v.carrier]

    assert carriers("CompactSource.java") == [
        *[("message", 2), ("total", 3), ("guest", 2)],
        *[("guests", 3), ("guest", 2), ("stored", 2)],
    ]
    assert carriers("RecordPatterns.java") == [
        *[("y", 3), ("left", 2), ("top", 2), ("end", 3), ("width", 2), ("height", 2), ("corner", 4), ("segment", 3)]
    ]
    assert ("count", 3) not in carriers("FlexibleConstructors.java")


def test_marked_jdk_sources_compile_to_the_same_classes(embedder, tmp_path):
    files = javac.jdk_sources()
    copies = list(marked_copies(embedder, files, KEYS[:2]))
    options = [*UTF8, "-parameters", "--patch-module", "java.base={src}", "-implicit:none"]
    original, *marked = javac.compile_each(tmp_path, [(tree, options) for tree in (files, *copies)])
    assert len(files) >= 1000
    by_default, key_only = (sum(copy[name] != files[name] for name in files) for copy in copies)
    assert by_default > 300
    assert key_only > 500
    assert original
    assert marked == [original, original]
