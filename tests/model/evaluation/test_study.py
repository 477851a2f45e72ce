import re
from itertools import combinations, groupby
from pathlib import Path
from random import Random

import numpy as np
import pytest

from model.evaluation.attacks.apply import Target, attack
from model.evaluation.attacks.catalogue import TYPE_I, TYPE_II, renaming
from model.evaluation.blind import blind_sample
from model.evaluation.robustness import AttackTally
from model.evaluation.samples import count_variables, mark
from model.evaluation.study import WorkBatch, evaluate
from model.java.source import MAX_FILE_BYTES
from model.marking.naming.siblings import stay_related
from model.reading.analysis import analyse
from model.tasks import in_this_process
from tests.model.marking.works import tree

LIBRARY = Path(__file__).parents[3] / "examples" / "library"
FILES = [(path.name, path.read_bytes()) for path in sorted(LIBRARY.rglob("*.java"))]


def marked(embedder, files, parameters=False):
    rng = np.random.default_rng(0)
    symbols = [rng.integers(4, size=count, dtype=np.uint8) for count in count_variables(embedder, files, parameters)]
    return mark(embedder, files, symbols, parameters)


def targets(embedder, files, parameters=False):
    return [(Target(file.text, parameters), file.carriers) for file in marked(embedder, files, parameters).scored]


@pytest.fixture(scope="module")
def study(embedder):
    return evaluate(
        in_this_process(embedder), [WorkBatch(FILES[:2]), WorkBatch([*FILES[2:], ("Binary.java", bytes(100))])]
    )


def test_bits_come_back_until_the_names_are_replaced(study):
    figures = study.figures
    renamed = [figures["robustness"][f"renamed {percent}%"]["bit_accuracy"] for percent in (25, 100)]
    assert figures["accuracy"]["bit_accuracy"] > renamed[0] > renamed[1] == pytest.approx(0.5, abs=0.15)
    assert figures["robustness"]["type II"]["bit_accuracy"] > renamed[0]
    assert figures["checks"] == {"syntax_check": 1, "keyword_check": 1, "files_refused": 0}
    assert list(study.unread) == ["Binary.java"]


def test_each_half_of_the_default_mark_survives_the_attack_on_the_other(embedder):
    works = groupby(sorted(tree([12] * 6).items()), key=lambda file: file[0][:2])
    study = evaluate(in_this_process(embedder), [WorkBatch(list(files), work) for work, files in works])
    figures = study.figures["default_mark"]
    left = figures["bits_left"]
    assert left["renamed 100%"] + left["uniform spellings"] == pytest.approx(figures["bits"], abs=2)
    assert 0 < left["renamed 100%"] < left["renamed 50%"] < figures["bits"]
    assert (figures["works"], figures["code_in_files_that_prove_alone"]) == (2, 1)
    assert 0 < figures["carriers_renamed"] < study.figures["naturalness"]["carriers_renamed"]
    assert figures["spellings_changed"] == sum(s.old != s.new for each in study.samples for s in each.spellings) > 0
    assert figures["secrecy"]["functions"] == study.figures["secrecy"]["functions"] == 72


def test_a_carrier_that_cannot_take_its_bits_is_scored_on_them(embedder):
    source = b"class A {%s}" % (b"void f() { int count = 0; g(count%s); }" % (b", 1" * 15) * 60)
    plan = embedder.plan([source])[0]
    for palette in plan.palettes:
        for symbol in list(palette)[1:]:
            del palette[symbol]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(embedder, "plan", lambda *_: [plan])
        figures = evaluate(in_this_process(embedder), [WorkBatch([("A.java", source)])]).figures
    assert figures["capacity"]["carriers"] == 60
    assert figures["accuracy"]["bit_accuracy"] == pytest.approx(0.5, abs=0.15)


def test_only_functions_of_40_to_256_tokens_are_measured(embedder):
    methods = b"".join(b"void f() { int count = 0; %s }" % (b";" * (length - 11)) for length in (39, 40, 256, 257))
    trial = marked(embedder, [("A.java", b"class A {%s}" % methods)])
    assert [sample.length for sample in trial.samples] == [40, 256]


def test_a_carrier_that_an_attack_removes_counts_as_a_guess(embedder):
    source = b"class A { int total; void f() { int count = g(); total = count; %s } }" % (b"g();" * 8)
    tally = AttackTally()
    files = targets(embedder, [("A.java", source)])
    tally.add(embedder.extractor, files, [t for t in TYPE_II if t.name == "temporaries"], Random(0))
    assert tally.figures() == {"bit_accuracy": 0.5, "anchors_kept": 0, "carriers_lost": 1, "sites": {"temporaries": 1}}


def test_a_file_that_an_attack_makes_too_large_to_scan_loses_its_carriers(embedder):
    source = b"class A { void f() { int count = 0; g(count%s); } } //" % (b", 1" * 15)
    figures = evaluate(
        in_this_process(embedder), [WorkBatch([("A.java", source.ljust(MAX_FILE_BYTES, b"."))])]
    ).figures["robustness"]
    assert figures["type II"] == {"bit_accuracy": 0.5, "anchors_kept": 0, "carriers_lost": 1, "sites": {}}
    assert figures["type I"]["carriers_lost"] == 0


@pytest.mark.parametrize("parameters", [False, True])
def test_an_attack_is_scored_on_what_a_scan_reads(embedder, parameters):
    files = targets(embedder, FILES, parameters)
    for transforms in TYPE_I + TYPE_II, renaming(0.5, [b"item", b"count", b"text"]):
        tally, rng, right_bits, same_anchor = AttackTally(), Random(0), 0, 0
        tally.add(embedder.extractor, files, transforms, Random(0))
        for target, carriers in files:
            attacked = attack(target.file.source.text, transforms, rng, parameters)
            (reading,) = embedder.extractor.read([attacked.text], parameters)
            rows = dict(zip(attacked.origins, reading.variables, strict=True))
            for carrier in carriers:
                if (row := rows.get(carrier.number)) is not None and row["tested"]:
                    right_bits += carrier.right_bits(int(row["symbol"]))
                    same_anchor += bytes(row["anchor"]) == carrier.anchor
        assert (tally.right_bits - tally.lost, tally.same_anchor) == (right_bits, same_anchor)
        assert tally.carriers < right_bits
    assert right_bits < 1.8 * tally.carriers  # after the renaming


@pytest.mark.parametrize("parameters", [False, True])
def test_attacks_on_one_target_do_not_affect_each_other(parameters):
    for _, raw in FILES:
        target = Target(raw, parameters)
        for transforms in [renaming(0.3, [b"item"]), *((transform,) for transform in TYPE_I + TYPE_II), TYPE_II] * 2:
            again, fresh = target.attack(transforms, Random(0)), attack(raw, transforms, Random(0), parameters)
            assert (again.text, again.origins) == (fresh.text, fresh.origins)
            walked = analyse(again.text, parameters)
            assert [(v.name, v.anchor) for v in again.variables] == [(v.name, v.anchor) for v in walked.variables]
            assert [(f.tokens, f.spellings) for f in again.functions] == [
                (f.tokens, f.spellings) for f in walked.functions
            ]


def test_variables_are_followed_in_equal_members_that_an_attack_only_moves():
    same = b"class %s { void f() { int count = 0; g(count); } }"
    raw = b"class A { void f() { while (a) g(); } }" + same % b"B" + same % b"C"
    attacked = attack(raw, [t for t in TYPE_I if t.name == "loops"], Random(0))
    assert (attacked.changes, attacked.origins) == ({"loops": 1}, [0, 1])


def test_the_blind_sample_is_seeded_and_its_key_is_right(study):
    blind = blind_sample(study.samples, 30, Random(3))
    assert blind == blind_sample(study.samples, 30, Random(3)) != blind_sample(study.samples, 30, Random(4))
    assert {answer["original"] for answer in blind.answers} == {"A", "B"}
    versions = re.findall(r"```java\n(.*?)\n```", blind.sheet, re.DOTALL)
    assert len(versions) == 60
    for answer, a, b in zip(blind.answers, versions[::2], versions[1::2], strict=True):
        original, renamed = (a, b) if answer["original"] == "A" else (b, a)
        assert "".join(original.split()) in "".join(dict(FILES)[answer["path"]].decode().split())
        words = zip(re.split(r"\b", original), re.split(r"\b", renamed), strict=True)
        changes = {(old, new) for old, new in words if old != new}
        assert (answer["old"], answer["new"]) in changes
        pairs = combinations([(old.encode(), new.encode()) for old, new in changes], 2)
        assert all(stay_related(*zip(*pair, strict=True)) for pair in pairs)
