from dataclasses import replace
from random import Random

import numpy as np
import pytest

from model.errors import ScannerError
from model.evaluation import accuracy, meaning
from model.evaluation.attacks.tokens import tokens
from model.evaluation.entropy import Trigrams, entropy
from model.evaluation.samples import MarkedCarrier, Sample, Spelled
from model.evaluation.secrecy import secrecy
from model.evaluation.wording import is_filler
from model.java.program import Frozen

NAMES = ["count", "file", "buffer", "result", "index", "line", "name", "size"]


def carrier(old="a", new="a", wanted=0, read=0, palette=4):
    return MarkedCarrier(0, old, new, (b"Klocal", b"Tint", b"x"), (), b"", palette, wanted, read, 0)


def sample(carriers, path="A.java", original=b"", marked=b"", javadoc=b"", reasons=()):
    return Sample(path, 1, original, marked, 50, javadoc, carriers, list(reasons), True)


def test_tokens_are_counted_as_java_lexes_them():
    code = b'x += 1e-3 /* a */ + "b // c".length(); // d\n f(i++, y -> \'"\');'
    assert b" ".join(tokens(code)) == b'x += 1e-3 + "b // c" . length ( ) ; f ( i ++ , y -> \'"\' ) ;'


def test_accuracy_and_capacity_count_every_carrier_and_every_token():
    samples = [
        sample([carrier(wanted=3, read=3), carrier(wanted=3, read=1, palette=2)], reasons=[None, None, Frozen.TOOL]),
        sample([carrier(wanted=1, read=2, palette=1)], reasons=[None]),
        sample([carrier()]),
        sample([]),
    ]
    assert accuracy.accuracy(samples) == {"bit_accuracy": 5 / 8, "message_accuracy": 1 / 3}
    capacity = accuracy.capacity(samples)
    assert capacity["bits_per_token"] == 8 / 200
    assert capacity["locals_that_are_carriers"] == 3 / 4
    assert capacity["not_carriers"] == {Frozen.TOOL.value: 1}
    assert capacity["palette_sizes"] == {"0": 0, "1": 0.25, "2": 0.25, "3": 0, "4": 0.5}


@pytest.mark.parametrize(("bit_accuracy", "rate"), [(0.8745, 0.038), (1, 0.0826), (0.5, 0)])
def test_error_free_rate(bit_accuracy, rate):
    assert accuracy.error_free(0.0826, bit_accuracy) == pytest.approx(rate, abs=5e-4)


@pytest.mark.parametrize(
    ("marked", "passes"),
    [
        (b"int n = 1;", True),
        (b"Int record = 1;", False),
        (b"int char = 1;", False),
        (b"int n = 2;", False),
        (b"n;", False),
    ],
)
def test_keyword_check(marked, passes):
    assert accuracy.keeps_keywords(b"int record = 1;", marked) is passes


@pytest.mark.parametrize("new", ["theFile", "myFile", "aFile", "localFile", "fileObj", "fileValue2", "file_ref"])
def test_filler(new):
    assert is_filler("file", new)


@pytest.mark.parametrize(
    ("old", "new"),
    [("maxVal", "maxValue"), ("v", "value"), ("value", "newValue"), ("localPort", "localPortNumber"), ("f", "theme")],
)
def test_no_filler_unless_the_rename_added_it(old, new):
    assert not is_filler(old, new)


def test_trigram_probabilities_sum_to_one():
    model = Trigrams([b"a b c a b d", b"b c c"])
    seen = sum(model.probability(b"a", b"b", token) for token in (b"a", b"b", b"c", b"d"))
    assert seen + ((1 << 20) - 4) * model.probability(b"a", b"b", b"unseen") == pytest.approx(1)


def test_entropy_is_never_measured_by_a_model_of_the_same_file():
    samples = [sample([], "A", b"a a a", b"b b b"), sample([], "B", b"b b b", b"a a a")]
    figures = entropy(samples)
    assert figures["entropy_marked"] < 1 < 20 < figures["entropy_original"]
    assert entropy(samples[:1])["entropy_marked"] is None


def functions(rename):
    rng = Random(0)
    return [
        sample(
            [carrier(old, rename(old, file, rng)) for old in rng.sample(NAMES, 2)], f"{file}.java", b"%d %d" % (file, n)
        )
        for file in range(40)
        for n in range(15)
    ]


def test_secrecy_finds_a_habit_and_nothing_where_there_is_none():
    assert secrecy(functions(lambda old, file, rng: old + "Obj"), Random(0))["auc"] == 1
    assert secrecy(functions(lambda old, file, rng: rng.choice(NAMES)), Random(0))["auc"] == pytest.approx(
        0.5, abs=0.07
    )


def test_secrecy_sees_spellings_that_a_function_mixes():
    spellings = [Spelled("this on a call", False, False), Spelled("this on a call", False, True)]
    samples = [replace(each, spellings=spellings) for each in functions(lambda old, file, rng: old)]
    assert secrecy(samples, Random(0))["auc"] == 1


def test_secrecy_learns_nothing_from_a_test_functions_own_file():
    word = Random(1)
    pairs = [["".join(word.choices("abcdefgh", k=8)) for _ in range(2)] for _ in range(300)]
    samples = [sample([carrier(*pairs[n // 4])], f"{n // 4}.java", b"%d" % n) for n in range(1200)]
    assert secrecy(samples, Random(0))["auc"] == pytest.approx(0.5, abs=0.07)


def test_reciprocal_rank_counts_ties_against():
    assert meaning.mean_reciprocal_rank(np.array([[3, 1, 2], [2, 2, 0], [5, 4, 3]])) == pytest.approx(
        (1 + 1 / 2 + 1 / 3) / 3
    )


@pytest.mark.parametrize(
    ("javadoc", "summary"),
    [
        (b"/**\n * Opens the {@code File} in\n * <b>1.5</b> seconds. More.\n */", "Opens the File in 1.5 seconds"),
        (b"/** Counts lines\n * @return the count */", "Counts lines"),
        (b"/* Not documentation. */", ""),
    ],
)
def test_summary(javadoc, summary):
    assert meaning.summary(javadoc) == summary


def test_one_rename_has_no_other_to_be_compared_with():
    def encode(texts):
        return np.array([{"doc": [1, 0], "document": [0.5, 0.75**0.5]}[text] for text in texts])

    figures = meaning.name_similarity([sample([carrier("doc", "document")])], encode, Random(0))
    assert figures == {"name_similarity": 0.5, "name_similarity_by_chance": None}


def test_the_encoder_sees_what_a_rename_does_to_meaning(tmp_path):
    pytest.importorskip("sentence_transformers", reason="needs the evaluate extra")
    encode = meaning.load_encoder("sentence-transformers/all-MiniLM-L6-v2")
    close = [sample([carrier("doc", "document"), carrier("errorMessage", "errorText")])]
    figures = meaning.name_similarity(close, encode, Random(0))
    assert figures["name_similarity"] > figures["name_similarity_by_chance"] + 0.3

    topics = [b"invoice", b"temperature", b"password", b"pixel"]
    samples = [
        sample([carrier()], "A", b"int %s = f();" % topic, b"int x = f();", b"/** Gets the %s. */" % topic)
        for topic in topics
    ]
    figures = meaning.code_search(samples, encode, Random(0))
    assert figures == {"search_queries": 4, "search_mrr_original": 1, "search_mrr_marked": 0.25}
    with pytest.raises(ScannerError, match="cannot load the encoder"):
        meaning.load_encoder(str(tmp_path))
