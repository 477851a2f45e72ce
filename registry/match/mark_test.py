"""One test of several marks on the same trials: which of them it proves, and in which units."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log10

import numpy as np
from cryptography.hazmat.primitives.ciphers import CipherContext

from model.arrays import Flags, Floats, Indices
from registry.match.alignment import Alignment
from registry.match.scoring import KEY_TEST, Score, Scoring, score, scorings_taken, tails_of
from registry.match.tails import BOUND_GRID_ERROR, BOUND_SLACK, Tails
from registry.match.trials import Trials
from registry.match.types import LOG10_THRESHOLD, Mark, Method

_ROUNDING = 1e-6  # of a log10, so that a unit at the very threshold counts


@dataclass(frozen=True)
class MarkGroup:
    """Marks that take the same trials, with their keys ready for use."""

    marks: Sequence[Mark]
    ciphers: Sequence[CipherContext]
    parameters: bool


@dataclass(frozen=True, eq=False)
class MarkTest:
    group: MarkGroup
    trials: Trials
    files: Indices  # the scanned files that take part, which the trials' units number from 0
    factor: int  # the correction
    scorings: Sequence[Scoring] = KEY_TEST
    release: int | None = None  # with the alignment, only in the registered test
    alignment: Alignment | None = None

    @property
    def method(self) -> Method:
        return Method.KEY if self.release is None else Method.REGISTERED

    def files_of(self, unit: int) -> Indices:
        return self.files[self.trials.units.starts[unit] : self.trials.units.ends[unit]]

    @cached_property
    def tails(self) -> list[Tails]:
        """One for each scoring."""
        return tails_of(self.trials.occurrences.kinds[0], self.scorings)

    @property
    def worth(self) -> Indices:
        """[scorings, kinds]: the points of a hit."""
        return np.array([tails.points for tails in self.tails])

    @property
    def size(self) -> int:
        """How many pairs of a unit and a scoring each mark is tested in.

        With weights, a unit is left out if a hit in every trial would not prove a mark even in a scan of it alone.
        """
        if len(self.scorings) == 1:
            return len(self.trials.distinct)
        counts = self.trials.counts(self.trials.distinct)
        least_log10_p = counts @ np.log10(self.trials.occurrences.kinds[0].chances) + log10(len(self.group.marks))
        return max(int(self._taken(counts)[:, least_log10_p <= LOG10_THRESHOLD + _ROUNDING].sum()), 1)

    def _taken(self, counts: Indices) -> Flags:
        """[scorings, units]: which scorings test each unit."""
        log2_chances: Floats = np.dot(counts, np.log2(self.trials.occurrences.kinds[0].chances))
        taken = scorings_taken(log2_chances, len(self.scorings))
        return np.arange(len(self.scorings))[:, None] < taken

    def proofs(self) -> list["Proof"]:
        """An exact tail is costly, so a bound first sets aside the keys and units that are far from proof."""
        units = self.trials.distinct
        counts = self.trials.counts(units)
        level = LOG10_THRESHOLD - log10(self.factor or 1)
        near = np.array([tails.bound_needed(counts, level + BOUND_SLACK) for tails in self.tails])  # [scorings, units]
        near[~self._taken(counts)] = np.inf
        possible = (near <= self.worth @ counts.T).any(0)
        if not possible.any():
            return []
        units, counts, near = units[possible], counts[possible], near[:, possible]
        proofs, first = [], 0
        for points in self.trials.points(self.group.ciphers, self.worth, units):
            for row in np.flatnonzero((points >= near).any((1, 2))).tolist():
                close = (points[row] >= near).any(0)
                if found := self._proven(counts[close], points[row][:, close], level):
                    log10_p, scoring, proven = found
                    mark, cipher = self.group.marks[first + row], self.group.ciphers[first + row]
                    log10_p += log10(self.factor)
                    proofs.append(Proof(self, mark, cipher, log10_p, scoring, units[close][proven].tolist()))
            first += len(points)
        return proofs

    def _proven(self, counts: Indices, points: Indices, level: float) -> tuple[float, int, list[int]] | None:
        """One key's smallest p-value, its scoring, and the units that reach the level, the strongest first."""
        log10_p = np.array([tails.bound(counts, earned) for tails, earned in zip(self.tails, points, strict=True)])
        log10_p[~self._taken(counts)] = np.inf
        undecided = (log10_p <= level + BOUND_SLACK) & (log10_p.min(0) > level)
        may_be_strongest = log10_p <= log10_p.min() * (1 - BOUND_GRID_ERROR) + BOUND_SLACK
        for scoring, unit in np.argwhere(undecided | may_be_strongest).tolist():
            log10_p[scoring, unit] = self.tails[scoring].exact(counts[unit], int(points[scoring, unit]))
        best = log10_p.min(0)
        proven = np.argsort(best, kind="stable")[: np.count_nonzero(best <= level)].tolist()
        return (float(best[proven[0]]), int(log10_p[:, proven[0]].argmin()), proven) if proven else None

    def scores(self, unit: int, mark: Mark | None) -> tuple[Score, dict[int, int]]:
        """The score in one unit of this mark, or else of the closest; and every mark's points under its scoring."""
        units, marks = np.array([unit]), self.group.marks
        points = np.vstack(list(self.trials.points(self.group.ciphers, self.worth, units)))[:, :, 0]
        rows, (kinds, kind_of) = self.trials.standing(unit), self.trials.occurrences.kinds
        comparison = self.trials.occurrences.comparison(rows)
        candidates = [marks.index(mark)] if mark else np.unique(points.argmax(0)).tolist()
        every = comparison.hits([self.group.ciphers[number] for number in candidates])
        found = [score(kinds, self.tails, kind_of[rows], hits, self.factor) for hits in every]
        best = min(found, key=lambda each: (each.figures.log10_p, each.needed - each.points))
        return best, dict(zip((each.id for each in marks), points[:, best.scoring].tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class Proof:
    test: MarkTest
    mark: Mark
    cipher: CipherContext
    log10_p: float  # corrected, in the first of `units`
    scoring: int  # that gave it
    units: list[int]  # all in which the mark is proven, the strongest first
