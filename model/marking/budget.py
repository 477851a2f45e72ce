"""Weighs the options of a work's sites, so that a copy changes little more than proof takes. No key is known here.

An option's weight falls as exp(-thrift * its cost). Each site starts with a thrift at which nothing changes. A goal,
such as "this file proves its recipient", then lowers the thrift of its sites until a copy is sure of enough bits.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from posixpath import dirname

import numpy as np

from model.arrays import Flags, Floats, Indices, firsts
from model.features.choice import TOTAL_WEIGHT, SiteWeights, identities

PROOF_BITS = 26.3
"""What proof takes among 40 recipients, in a file that is leaked alone."""

# Tuned on repositories other than the test ones, to the fewest changes that meet the detection study's targets.
_SPARE_BITS = 1  # that a file gets beyond proof, for more recipients and releases
_BITS_PER_NAME, _MOST_BITS = 1.3, 70  # for a file or folder, so that proof outlasts the renaming of half its locals
_LIGHT_BITS_PER_NAME, _MOST_LIGHT_BITS = 0.4, 36  # for a folder of a light mark
_WORK_BITS = 160  # from names alone, and again from spellings alone
_LEAST_WORK_BITS = 40  # for which a work takes any option
_LARGE_FILE = 20  # carriers. Such a file takes any option to prove its recipient, and should do so when compiled too
_LEAST_THRIFT = 1.5  # at which poor names have little weight. Most goals go no lower
_LEAST_THRIFT_FOR_SMALL_FILE = 0.7
_LEAST_THRIFT_FOR_CLASS = 0.03
_THRIFT_OF_HABIT = 12.0  # below which a work's rarer spellings gain weight, since the names that are left are poorer
_MOST_GAIN = 25  # times their weight by the work's habit, so that a very rare form stays rare

_DEVIATIONS = 1.7  # a copy's bits depend on its key, so a goal is met this far below their mean
_MOST_THRIFT = 128.0  # at which even the cheapest option has no weight
_BISECTIONS = 14


@dataclass(frozen=True)
class Costs:
    """Every site of a work, a row each, in order of file."""

    files: Indices
    anchors: np.ndarray
    spelling: Flags
    originals: Indices  # the symbol of the option that the source has
    costs: Floats  # [sites, symbols]: infinite where a symbol has no option
    habits: Floats  # at most 1: how usual the other options are in the work, against the original
    settled: Flags  # an earlier release decided its weights
    weights: SiteWeights  # those weights

    def weights_at(self, thrift: Floats, rows: Indices) -> SiteWeights:
        """The weights of some sites, each at its thrift. A site with only its original left has none."""
        costs, original = self.costs[rows], (np.arange(len(rows)), self.originals[rows])
        offered = np.isfinite(costs)
        habits = self.habits[rows]
        usual = np.minimum(habits ** np.minimum(thrift / _THRIFT_OF_HABIT, 1), _MOST_GAIN * habits)
        appeal = np.exp(-thrift[:, None] * np.where(offered, costs, 0)) * offered * usual[:, None]
        appeal[original] = 1
        shares = appeal / appeal.sum(1, keepdims=True)
        weights = (shares * TOTAL_WEIGHT + 1e-6).astype(np.uint8)  # rounding down keeps the original the likeliest
        weights[original] = 0
        others = weights.sum(1)
        weights[original] = np.where(others, TOTAL_WEIGHT - others, 0)
        return np.where(self.settled[rows, None], self.weights[rows], weights)


def weigh(costs: Costs, paths: Sequence[str], light: bool) -> SiteWeights:
    """[sites, symbols]. A `light` mark sets no goal for single files."""
    every = np.arange(len(costs.files))
    thrift = np.full(len(every), _MOST_THRIFT)
    folders = np.unique([dirname(path) for path in paths], return_inverse=True)[1][costs.files]
    in_folders = _Goal(costs, every, folders)
    if light:
        in_folders.meet(thrift, np.minimum(_LIGHT_BITS_PER_NAME * in_folders.names, _MOST_LIGHT_BITS))
    else:
        _meet_in_files(costs, thrift)
        in_folders.meet(thrift, np.minimum(_BITS_PER_NAME * in_folders.names, _MOST_BITS))
    for kind in costs.spelling, ~costs.spelling:
        _Goal(costs, every[kind], np.zeros(np.count_nonzero(kind), np.int64)).meet(thrift, np.array([_WORK_BITS]))
    _Goal(costs, every, np.zeros_like(every)).meet(thrift, np.array([_LEAST_WORK_BITS]), least=0)
    return costs.weights_at(thrift, every)


def _meet_in_files(costs: Costs, thrift: Floats) -> None:
    """Give each file that can prove its recipient enough to do so: as it is, half renamed, and compiled."""
    every = np.arange(len(costs.files))
    files = _Goal(costs, every, costs.files)
    least = np.where(files.names >= _LARGE_FILE, 0, _LEAST_THRIFT_FOR_SMALL_FILE)
    can_prove = files.typical_bits(least) >= PROOF_BITS
    files.meet(thrift, np.where(can_prove, PROOF_BITS + _SPARE_BITS, 0), least)
    files.meet(thrift, np.where(can_prove, np.minimum(_BITS_PER_NAME * files.names, _MOST_BITS), 0))

    classes = _Goal(costs, every[~costs.spelling], costs.files[~costs.spelling])  # compiling removes the spellings
    least = np.full(len(classes.names), _LEAST_THRIFT_FOR_CLASS)
    can_prove = (classes.names >= _LARGE_FILE) & (classes.typical_bits(least) >= PROOF_BITS)
    classes.meet(thrift, np.where(can_prove, PROOF_BITS, 0), least)


def sure_bits(weights: SiteWeights, groups: Indices, count: int = 0, deviations: float = _DEVIATIONS) -> Floats:
    """For each of at least `count` groups of sites, the bits that nearly every key's copy has.

    A copy's bits are -log2 of the chance of its options.
    """
    chances = weights / np.maximum(weights.sum(1, keepdims=True), 1)
    bits = -np.log2(np.where(weights, chances, 1))
    means = (chances * bits).sum(1)
    variances = np.maximum((chances * bits**2).sum(1) - means**2, 0)
    return np.asarray(np.bincount(groups, means, count) - deviations * np.sqrt(np.bincount(groups, variances, count)))


class _Goal:
    """Some sites, in groups that should each hold enough bits."""

    def __init__(self, costs: Costs, rows: Indices, groups: Indices) -> None:
        self._costs, self._rows, self._groups = costs, rows, groups
        # The match test counts an anchor once in a unit.
        self._counted = firsts(identities(costs.anchors[rows]) + groups.astype(np.uint64))

    @property
    def names(self) -> Floats:
        """How many carriers each group has."""
        rows = self._rows[self._counted]
        carriers = ~self._costs.spelling[rows] & np.isfinite(self._costs.costs[rows]).any(1)
        return np.asarray(np.bincount(self._groups[self._counted], carriers), np.float64)

    def typical_bits(self, thrift: Floats) -> Floats:
        """What a typical copy of each group holds, at that group's thrift."""
        weights = self._costs.weights_at(thrift[self._groups[self._counted]], self._rows[self._counted])
        return sure_bits(weights, self._groups[self._counted], deviations=0)

    def meet(self, thrift: Floats, bits: Floats, least: Floats | float = _LEAST_THRIFT) -> None:
        """Lower the thrift of each group as little as gives it its bits, or to the `least` if nothing does."""
        rows, groups = self._rows[self._counted], self._groups[self._counted]
        short = sure_bits(self._costs.weights_at(thrift[rows], rows), groups, len(bits)) < bits
        rows, groups = rows[short[groups]], groups[short[groups]]
        low, high = np.where(short, least, _MOST_THRIFT), np.full(len(bits), _MOST_THRIFT)
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            weights = self._costs.weights_at(np.minimum(thrift[rows], middle[groups]), rows)
            enough = sure_bits(weights, groups, len(bits)) >= bits
            low, high = np.where(enough, middle, low), np.where(enough, high, middle)
        thrift[self._rows] = np.minimum(thrift[self._rows], low[self._groups])
