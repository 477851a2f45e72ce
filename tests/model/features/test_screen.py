"""The screen's hashes never change, and it passes registered code however that is wrapped."""

import random
import re
from pathlib import Path

import pytest

from model.errors import ScannerError
from model.features import screen
from model.features.screen import Screen, register_screen, source_hashes, text_hashes

EXAMPLES = Path(__file__).parents[3] / "examples"
LIBRARY = {path.stem: path.read_bytes() for path in sorted((EXAMPLES / "library").rglob("*.java"))}
UNRELATED = [path.read_bytes() for path in sorted((EXAMPLES / "projects").rglob("*.java"))]
PARSER = LIBRARY["StatementParser"]
LICENCE = b"Licensed to the Widget Software Foundation (WSF) under One Or More Agreements. See The NOTICE File For More"


def screen_of(*sources):
    return Screen([register_screen(map(source_hashes, sources))])


def test_the_hashes_that_releases_registered_do_not_change():
    text = b'if (x) { Ledger a = openLedgerByName (b, "no such account here"); return(a.sum(MAX_$9, T)); } // \xc3\xa9'
    assert text_hashes([text])[1].tolist() == [316149362, 2467588560, 3128080179, 4134420332]


def test_the_words_are_those_that_are_capitalised_or_called_and_no_keywords():
    rng = random.Random(2)
    parts = [*screen._KEYWORDS, *b"A Z a z 0 9 _ $ @ [ ` { / : ( ( ( \xc1 \xe1 \x10 \x04".split(), *[b" "] * 12]
    text = screen._padded([b"".join(rng.choices(parts, k=20_000))])
    words = (word for word in re.finditer(rb"[\w$]+(?=( ?\()?)", text) if word[1] or word[0][:1].isupper())
    keywords = {keyword[:8] for keyword in screen._KEYWORDS}
    starts, ends, _ = screen._words(text)
    assert list(zip(starts, ends, strict=True)) == [word.span() for word in words if word[0][:8] not in keywords]


def test_a_texts_hashes_do_not_depend_on_its_neighbours():
    rng = random.Random(1)
    texts = [PARSER[start : start + rng.randrange(300)] for start in rng.choices(range(len(PARSER)), k=200)]
    owners, hashes = text_hashes(texts)
    for number, text in enumerate(texts):
        assert hashes[owners == number].tolist() == text_hashes([text])[1].tolist()


@pytest.mark.parametrize(
    "wrap",
    [
        lambda text: text,
        lambda text: text.replace(b"\n", b"\r\n// "),
        lambda text: b"@@ -0,0 +1 @@\n+" + text.replace(b"\n", b"\n+"),
        lambda text: b"# Notes\n```java\n" + text + b"```\n",
        lambda text: re.sub(rb"\s+", b" ", text).replace(b" (", b"("),
        lambda text: text.replace(b"(", b" ("),
        lambda text: text.decode().encode("utf-16"),
        lambda text: text.decode().encode("utf-16-be"),
        lambda text: b"-" * (screen._CHUNK_BYTES - 100) + text + b"-" * screen._CHUNK_BYTES,
    ],
)
def test_registered_code_passes_and_other_code_does_not(wrap):
    texts = [b"", *map(wrap, [*UNRELATED, PARSER])]
    assert screen_of(*LIBRARY.values()).passes(texts).tolist() == [False] * (len(texts) - 1) + [True]


def test_literals_pass_a_file_whose_classes_and_methods_are_all_renamed():
    template = b"class %s { %s }"
    calls = [b'void %%s%d() { %%s("account %d is overdrawn"); }' % (n, n) for n in range(5)]
    original = template % (b"Ledger", b"".join(call % (b"check", b"warn") for call in calls))
    renamed = template % (b"A", b"".join(call % (b"b", b"c") for call in calls))
    assert screen_of(original).passes([renamed, renamed.replace(b"account", b"river")]).tolist() == [True, False]


def test_a_few_lines_pass_alone_and_not_in_a_long_text():
    lines = [b"int sum%d = post%d(entry);\n" % (n, n) for n in range(40)]
    three_runs, two_runs = b"".join(lines[10:16]), b"".join(lines[10:15])
    texts = [three_runs, two_runs, three_runs + b"x = y + z; " * 400, three_runs + b"other(x); " * 40]
    passed = screen_of(b"class A { void f() {\n%s} }" % b"".join(lines)).passes(texts)
    assert passed.tolist() == [True, False, True, False]


def test_a_file_with_a_comment_on_every_line_passes():
    lines = (b"// Posts Entry%d\nint sum%d = post%d(entry);\n" % (n, n, n) for n in range(20))
    source = b"class A { void f() {\n%s} }" % b"".join(lines)
    assert screen_of(source).passes([source])[0]


def test_a_licence_that_a_registered_file_holds_or_quotes_passes_nothing():
    source = b'/* %s */ class A { String header = "%s"; }' % (LICENCE, LICENCE)
    assert not screen_of(source).passes([b"/* %s */" % LICENCE + UNRELATED[0]])[0]


def test_the_data_holds_no_word_of_the_source_and_is_checked():
    data = register_screen(map(source_hashes, LIBRARY.values()))
    assert not [word for word in re.findall(rb"\w{5,}", PARSER) if word in data]
    assert not Screen([register_screen([])]).passes([PARSER])[0]
    with pytest.raises(ScannerError, match="damaged"):
        Screen([data[:-1] + bytes([data[-1] ^ 1])])
