from fractions import Fraction
from itertools import accumulate
from math import comb, log10

import pytest

from registry.match import tails


def exact_tails(counts):
    """In whole numbers: of all the ways in which keys can fall, those with each number of hits or more."""
    ways = [1]
    for size, count in zip(tails.SIZES, counts, strict=True):
        for _ in range(count):
            ways = [missed * (size - 1) + hit for missed, hit in zip([*ways, 0], [0, *ways], strict=True)]
    return [Fraction(tail, sum(ways)) for tail in accumulate(reversed(ways))][::-1]


@pytest.mark.parametrize("counts", [(0, 0, 0), (1, 0, 0), (0, 0, 20), (7, 11, 30), (300, 1, 0), (90, 150, 700)])
def test_tails_are_exact(counts):
    exact = exact_tails(counts)
    expected = [log10(tail.numerator) - log10(tail.denominator) for tail in exact]
    assert [tails.log10_tail(counts, hits) for hits in range(len(exact))] == pytest.approx(expected, abs=1e-8)
    for factor in 1, 40, 10**9:
        assert tails.needed(counts, factor) == sum(tail * factor > Fraction(1, 2_000_000) for tail in exact)


def test_a_tail_far_below_the_smallest_float():
    ways = sum(comb(20_000, hits) * 3 ** (20_000 - hits) for hits in range(19_900, 20_001))
    assert tails.log10_tail((0, 0, 20_000), 19_900) == pytest.approx(log10(ways) - 20_000 * log10(4), abs=1e-6)


def test_the_correction_multiplies_and_stops_at_one():
    assert tails.corrected((0, 0, 10), 10, 1000) == pytest.approx(3 - 10 * log10(4))
    assert tails.corrected((0, 0, 10), 3, 1000) == 0
