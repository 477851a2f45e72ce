import re
from random import Random

import numpy as np
import pytest

from model.features.choice import TOTAL_WEIGHT
from model.marking.budget import PROOF_BITS, sure_bits
from tests.model.marking.works import copy, java, method, registered, tree, weighed
from tests.registry.match.samples import key

SIZES = [1, 1, 2, 8, 8, 60]


@pytest.fixture(scope="module")
def files(embedder):
    return weighed(embedder, tree(SIZES))


def bits(file):
    return sure_bits(file.sites["weights"], np.zeros(len(file.sites), np.int64))[0]


def renamed(file):
    return np.mean([file.changes(file.choose(key(n)))[~file.spelling].mean() for n in range(40)])


def changed(file):
    return np.mean([file.changes(file.choose(key(n))).mean() for n in range(40)])


def methods_of(text):
    return set(re.findall(rb"  void .*?\n  }\n", text, re.DOTALL))


def test_weights_add_up_and_the_original_is_the_likeliest(files):
    for file in files.values():
        weights, original = file.sites["weights"], file.sites["original"]
        assert set(weights.sum(1)) <= {0, TOTAL_WEIGHT}
        assert (weights[np.arange(len(weights)), original] == weights.max(1)).all()
        assert not weights[np.isinf(file.costs)].any()


def test_a_file_changes_only_as_much_as_proof_takes(files):
    _, _, _, small, _, large = files.values()
    assert PROOF_BITS < bits(small) < 4 * PROOF_BITS
    assert bits(large) > PROOF_BITS
    assert changed(large) < changed(small)
    assert renamed(large) < 0.3


def test_a_light_mark_changes_less(embedder):
    work = tree([16] * 20, mixed=False)
    default, light = (np.mean(list(map(renamed, weighed(embedder, work, light).values()))) for light in (False, True))
    assert 0 < light < 0.7 * default


def test_a_work_that_keeps_to_one_form_never_gets_the_other(embedder):
    files = weighed(embedder, tree(SIZES, mixed=False))
    assert all(file.spelling.any() and not file.marked[file.spelling].any() for file in files.values())
    assert not re.search(rb"this\.|final ", b"".join(copy(embedder, files, key(1)).values()))


def test_copies_are_as_mixed_as_their_source_where_no_file_is_short_of_bits(embedder):
    work = {**tree([100] * 2, mixed=False), "Mixed.java": java(*(method(n) for n in range(100)))}
    files = weighed(embedder, work)
    explicit = [sum(file.render(file.choose(key(n))).count(b"this.") for file in files.values()) for n in range(100)]
    assert np.std(explicit) > 0
    assert np.mean(explicit) == pytest.approx(sum(text.count(b"this.") for text in work.values()), rel=0.1)


def test_the_same_source_gets_the_same_weights_again(embedder, files):
    assert registered(weighed(embedder, tree(SIZES), earlier=[files])) == registered(files)


@pytest.mark.parametrize("seed", range(3))
def test_a_function_that_did_not_change_is_marked_as_before(embedder, files, seed):
    rng, old = Random(seed), tree(SIZES)
    new = {}
    for path, text in old.items():
        kept = [m.decode() for m in sorted(methods_of(text)) if rng.random() < 0.8]
        kept += [method(f"new {path} {n}") for n in range(rng.randrange(12))]
        new[rng.choice([path, f"moved/{path}"])] = java(*rng.sample(kept, len(kept)))
    unchanged = methods_of(b"".join(old.values())) & methods_of(b"".join(new.values()))
    between = weighed(embedder, {"Other.java": java(method("other"))}, earlier=[files])
    before, after, afresh = (
        methods_of(b"".join(copy(embedder, marked, key(seed)).values()))
        for marked in (files, weighed(embedder, new, earlier=[between, files]), weighed(embedder, new))
    )
    assert len(before & after) == len(unchanged) > len(before & afresh)
