"""Format 2: names and spellings with weights, through the one match test."""

from dataclasses import asdict
from math import sqrt
from random import Random

import numpy as np
import pytest

from benchmarks.attacks.layout import REFORMAT
from benchmarks.detection.wholes import STRATEGIES, mixed_copy
from model.evaluation.attacks.apply import attack
from model.evaluation.attacks.catalogue import TYPE_II, renaming
from model.evaluation.attacks.spellings import uniform_spellings
from model.features.choice import name_hash
from model.features.spellings import spelling_anchor
from registry.match.first_names import FirstNames, naming_of
from registry.match.layout import Layout
from registry.match.matcher import Matcher
from registry.match.merge_backs import marked_files
from registry.match.recount import excerpt, recount
from registry.match.types import Mark, Method, Release, ScannedFile
from tests.model.marking.works import copy, registered, tree, weighed
from tests.registry.match import samples
from tests.registry.match.samples import key

TREE = tree([1, 2, 3, 4, 5, 5, 6, 6, 8, 20] * 4)
OTHER_NAMES = [f"other{n}".encode() for n in range(50)]


class Work:
    def __init__(self, embedder):
        self.embedder, self.files = embedder, weighed(embedder, TREE)
        self.release = Release(1, 1, registered(self.files))
        self.marks = [Mark(n, key(n), 1, releases=(1,)) for n in range(2000)]
        self.matcher = Matcher(self.marks[:40], [self.release])
        self.copy = copy(embedder, self.files, key(7))

    def read(self, files, transforms=()):
        texts = [attack(text, transforms, Random(0)).text for text in files.values()]
        return list(map(ScannedFile, files, self.embedder.extractor.read(texts)))


@pytest.fixture(scope="module")
def work(embedder):
    return Work(embedder)


def test_an_untouched_copy_hits_every_name_and_spelling(work):
    (match,) = work.matcher.match(work.read(work.copy))
    assert (match.mark, match.test, match.hits, match.spelling_hits) == (
        7,
        "registered",
        match.trials,
        match.spelling_trials,
    )
    assert 0 < match.spelling_trials < match.trials == sum(file.marked.sum() for file in work.files.values())
    assert match.needed < match.hits
    assert sorted(match.scores.values())[-2] < match.points_needed < match.scores[7] == match.points_possible


def test_the_original_is_a_copy_of_nobody(work):
    (match,) = work.matcher.match(work.read(TREE))
    assert (match.verdict, match.mark) == ("copy", None)
    assert match.hits < match.needed


def test_a_renamed_variable_is_no_trial_and_spellings_prove_the_mark(work):
    (match,) = work.matcher.match(work.read(work.copy, renaming(1, OTHER_NAMES) + REFORMAT))
    assert (match.mark, match.hits) == (7, match.trials)
    assert match.spelling_trials == match.trials


def test_a_name_in_another_style_is_still_a_trial(work):
    (whole,), (restyled,) = (work.matcher.match(work.read(work.copy, transforms)) for transforms in ((), TYPE_II[-1:]))
    assert (restyled.mark, restyled.trials, restyled.hits) == (7, whole.trials, whole.hits)


@pytest.mark.parametrize("explicit", [False, True])
def test_names_prove_the_mark_when_spellings_are_made_uniform(work, explicit):
    (match,) = work.matcher.match(work.read(work.copy, [uniform_spellings(explicit)]))
    assert match.mark == 7
    assert match.spelling_hits < match.spelling_trials


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_three_colluders_give_away_one_of_them_and_nobody_else(work, strategy):
    matches = work.matcher.match(mixed_copy(work, work.marks[3:6], strategy, Random(0)))
    assert set() < {match.mark for match in matches} - {None} <= {3, 4, 5}


@pytest.mark.parametrize("damage", [(), renaming(0.5, OTHER_NAMES), [uniform_spellings(False)]])
def test_a_recount_from_the_excerpt_gives_the_scans_figures(work, damage):
    files = work.read(work.copy, damage)
    (match,) = work.matcher.match(files)
    readings = [files[number].reading for number in match.files]
    figures = asdict(recount(readings, key(7), False, excerpt(work.release.data, readings), match.factor).figures)
    assert figures == pytest.approx({name: getattr(match, name) for name in figures})


@pytest.mark.parametrize("case", ["the original", "another recipient's copy", "a mixture"])
def test_p_values_of_innocent_keys_are_no_smaller_than_chance_allows(work, case):
    files = mixed_copy(work, work.marks[:3], "the rarest", Random(0))
    files = {"the original": work.read(TREE), "a mixture": files}.get(case) or work.read(work.copy)
    matcher, keys = Matcher(work.marks[40:], [work.release]), len(work.marks) - 40
    (test,) = (test for test in matcher.mark_tests(Layout(files)) if test.method is Method.REGISTERED)
    units = test.trials.distinct
    bits = test.trials.counts(units) @ -np.log2(test.trials.occurrences.kinds[0].chances)
    assert test.factor == keys * max(np.where(bits < 36, 1, 4)[bits >= np.log2(keys / 5e-7)].sum(), 1)
    points = np.vstack(list(test.trials.points(test.group.ciphers, test.worth, units)))
    for unit, counts in enumerate(test.trials.counts(units)):
        for scoring, tails in enumerate(test.tails):
            p_values = tails.table(counts)[points[:, scoring, unit]]
            for level in 0.5, 0.1, 0.01:
                assert np.count_nonzero(p_values <= level) <= keys * level + 4.5 * sqrt(keys * level)
    assert all(match.mark is None for match in matcher.match(files))


def test_spellings_alone_give_a_merge_back_away(work):
    first_names = FirstNames([naming_of([file.reading for file in work.files.values()])])
    source = []
    for path, file in work.files.items():
        symbols = np.where(file.spelling, file.choose(key(7)), file.sites["original"])
        source.append(ScannedFile(path, file.read_as(symbols)))
    assert list(marked_files(work.matcher, source, first_names)) == [7]
    assert not marked_files(work.matcher, work.read(TREE), first_names)


def test_releases_of_both_formats_are_tested_side_by_side(work):
    old = samples.Work({"Old.java": samples.java(1)}, id=2, release_id=2)
    matcher = Matcher([*work.marks[:40], *old.marks(40)], [work.release, old.release])
    files = work.read(work.copy) + samples.scanned(old.copy(3))
    (alone,) = old.matcher().match(samples.scanned(old.copy(3)))
    new, found = matcher.match(files)
    assert (new.mark, found.mark, found.hits, found.trials) == (7, alone.mark, alone.hits, alone.trials)


def test_what_format_2_hashes_is_pinned():
    assert [name_hash(name) for name in (b"userName", b"user_name", b"_UserName", b"line1", b"line2")] == [
        42226,
        42226,
        42226,
        57927,
        6601,
    ]
    assert spelling_anchor(2**63 + 5, 77, 1234).hex() == "5c1b2db9f44b9933123dd18ebe23a727"
