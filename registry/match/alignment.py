"""Matches scanned functions to registered ones and aligns their variables. It sees no key and no symbol.

1. The index proposes pairs of functions. Close pairs that share enough tie a scanned file to a registered one.
2. In tied files, functions with sites that are not yet found unchanged are compared more leniently.
3. In each release, each scanned function takes its best partner.
4. Partners' variables are paired by their type, the tokens around them and their place.

Class files have no tokens to compare, so `classes` aligns them. `fragments` finds partners for parts of methods.

What happens to a file depends only on it and the registered files that it is tied to. So evidence that holds
just those reproduces the alignment.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from model.arrays import Flags, Floats, Indices, firsts, one_to_one, pair_keys, pairings, runs, split_keys, spread
from model.features.choice import has_choice
from model.features.release import Registered
from model.reading.readings import JoinedReadings
from registry.match.by_traits import FunctionPairs
from registry.match.classes import ClassAligner
from registry.match.fragments import FragmentAligner
from registry.match.index import Index
from registry.match.similarity import Similarity

MATCHED = np.dtype(
    [
        ("release", "i8"),
        ("scanned", "i8"),
        ("registered", "i8"),
        ("credit", "f8"),  # of all that their two files share
        ("own_credit", "f8"),  # of this pair alone
        ("similarity", "f8"),
        ("unchanged", "?"),  # they differ at most in layout, spellings and the names of variables
        ("excluded", "?"),  # the owner has since excluded the registered one's file
    ]
)
"""A pair of functions."""
ALIGNED = np.dtype([("release", "i8"), ("scanned", "i8"), ("registered", "i8")])
"""A pair of variables."""

# Bundles are verified by aligning them again, so these numbers and those of `similarity` cannot change for a
# released format. They were set by hand on the training and validation repositories.
_TIE_TOKENS = 16  # that two files must share to be tied
_FUNCTION_WIDTH = 256  # the most partners that one function is compared with in a tied file
_VARIABLE_WIDTH = 48  # the most partners that one variable is compared with
_TIE_BREAK = 0.1  # what the shared code of two files, and an equal name, add to a pair's similarity
_PASTED_WORDING = 0.8  # from which a function may take a partner that is already taken
_AROUND, _DECLARED, _ANCHORED = 2, 0.7, 0.5  # what makes two variables alike; an equal declaration is enough
_FUNCTIONS_AT_ONCE = 1 << 13


@dataclass(frozen=True)
class Alignment:
    """Rows in order of release, then of the scanned code."""

    functions: np.ndarray
    variables: np.ndarray

    def by_release(self) -> Iterator[tuple[int, "Alignment"]]:
        releases = np.unique(self.functions["release"])
        functions, variables = (
            np.split(rows, np.searchsorted(rows["release"], releases[1:])) for rows in (self.functions, self.variables)
        )
        return zip(releases.tolist(), map(Alignment, functions, variables), strict=False)

    def only(self, kept: Flags, batch: JoinedReadings) -> "Alignment":
        """Some of one release's pairs of functions. A file that loses pairs keeps just the credit of the others."""
        files = batch.function_files[self.functions["scanned"]]
        functions = self.functions[kept]
        credit = np.bincount(files[kept], functions["own_credit"])[files[kept]]
        reduced = np.isin(files[kept], files[~kept])
        functions["credit"][reduced] = np.minimum(functions["credit"], credit)[reduced]
        owners = batch.variable_functions[self.variables["scanned"]]
        return Alignment(functions, self.variables[np.isin(owners, functions["scanned"])])


@dataclass(frozen=True)
class _Ties:
    """Pairs of a scanned and a registered file."""

    scanned: Indices
    registered: Indices
    shared: Floats
    credit: Floats


class Aligner:
    """Aligns scanned code with some releases, which it numbers from 0 in the order given."""

    def __init__(self, releases: Sequence[Registered], excluded: Sequence[Sequence[int]] = ()) -> None:
        """`excluded` has, for each release, the numbers of the files that the owner has since excluded."""
        self.registered = Registered.concatenate(releases)
        functions, variables = self.registered.functions, self.registered.variables
        self._index = Index(functions)
        self._files = functions["file"].astype(np.int64)
        self._releases = np.repeat(np.arange(len(releases)), np.array([len(r.functions) for r in releases], np.int64))
        self._excluded = np.zeros(len(functions), np.bool_)
        for number, files in enumerate(excluded):
            if files:
                self._excluded[self._releases == number] = np.isin(releases[number].functions["file"], files)
        self._variable_groups = _groups(variables["function"].astype(np.int64), variables)
        named = variables["function"][has_choice(variables["weights"])]
        self._with_sites = np.union1d(named, self.registered.spellings["function"]).astype(np.int64)
        self._files_with_sites = self._files[self._with_sites]

    def align(self, batch: JoinedReadings) -> Alignment:
        files = batch.function_files
        cuts = np.unique(np.searchsorted(files, files[::_FUNCTIONS_AT_ONCE])).tolist() if len(self._files) else []
        ends = [*cuts[1:], len(files)]
        parts = [self._functions(batch, start, end) for start, end in zip(cuts, ends, strict=False)]
        if len(self.registered.traits) and batch.functions["fragment"].any():
            parts = self._with_fragments(batch, parts)
        functions = np.concatenate([np.empty(0, MATCHED), *parts])
        groups = _groups(batch.variable_functions, batch.variables)
        variables = np.concatenate([np.empty(0, ALIGNED), *(self._variables(batch, groups, part) for part in parts)])
        if len(self.registered.traits) and batch.functions["compiled"].any():
            functions, variables = map(np.concatenate, zip((functions, variables), self._compiled(batch), strict=True))
        return Alignment(*(rows[np.lexsort((rows["scanned"], rows["release"]))] for rows in (functions, variables)))

    @cached_property
    def _classes(self) -> ClassAligner:
        return ClassAligner(self.registered, self._releases)

    @cached_property
    def _fragments(self) -> FragmentAligner:
        return FragmentAligner(self.registered, self._releases)

    def _compiled(self, batch: JoinedReadings) -> tuple[np.ndarray, np.ndarray]:
        """The pairs of functions and of variables in class files."""
        pairs = self._classes.functions(batch)
        pair, *variables = self._classes.variables(batch, pairs)
        return self._rows(pairs), np.rec.fromarrays([self._releases[pairs.registered[pair]], *variables], ALIGNED)

    def _with_fragments(self, batch: JoinedReadings, parts: list[np.ndarray]) -> list[np.ndarray]:
        """The pairs of functions, where a fragment takes the partner that its traits give if that has more credit."""
        rows = np.concatenate([*parts, self._rows(self._fragments.functions(batch))])
        order = np.argsort(-rows["credit"], kind="stable")
        return [rows[order[firsts(pair_keys(rows["release"], rows["scanned"])[order])]]]

    def _rows(self, pairs: FunctionPairs) -> np.ndarray:
        """Traits cannot show that a function is unchanged."""
        releases, excluded = self._releases[pairs.registered], self._excluded[pairs.registered]
        likeness = pairs.credit, pairs.own_credit, pairs.similarity, np.zeros_like(excluded)
        return np.rec.fromarrays([releases, pairs.scanned, pairs.registered, *likeness, excluded], MATCHED)

    def _functions(self, batch: JoinedReadings, start: int, end: int) -> np.ndarray:
        scanned, registered = batch.functions, self.registered.functions
        left, right = self._index.candidates(scanned[start:end])
        left += start
        similarity = Similarity.of(scanned, left, registered, right)
        close = similarity.close
        ties, tie, left, right = self._tie(batch, left[close], right[close], similarity[close])
        more = self._leftovers(batch, ties, tie, left, right)
        tie, left, right = (np.concatenate(both) for both in zip((tie, left, right), more, strict=True))
        similarity = Similarity.of(scanned, left, registered, right)
        kept = np.flatnonzero(similarity.plausible)
        kept = kept[self._partners(batch, ties.shared[tie[kept]], left[kept], right[kept], similarity[kept])]
        left, right, similarity = left[kept], right[kept], similarity[kept]
        credits = ties.credit[tie[kept]], similarity.credit(registered.take(right))
        likeness = similarity.overall, scanned["digest"][left] == registered["digest"][right]
        return np.rec.fromarrays(
            [self._releases[right], left, right, *credits, *likeness, self._excluded[right]], MATCHED
        )

    def _tie(
        self, batch: JoinedReadings, left: Indices, right: Indices, similarity: Similarity
    ) -> tuple[_Ties, Indices, Indices, Indices]:
        """From close pairs of functions: the ties, then the tie, `left` and `right` of each pair that is in one."""
        files, tie = np.unique(pair_keys(batch.function_files[left], self._files[right]), return_inverse=True)
        # A body counts once for a tie, however often either file repeats it.
        counted = np.argsort(-similarity.shared, kind="stable")
        for digests in (batch.functions["digest"][left], self.registered.functions["digest"][right]):
            counted = counted[firsts((digests + tie.astype(np.uint64))[counted])]
        shared = np.bincount(tie[counted], similarity.shared[counted], len(files))
        credits = similarity[counted].credit(self.registered.functions.take(right[counted]))
        credit = np.bincount(tie[counted], credits, len(files))
        tied = shared >= _TIE_TOKENS
        ties = _Ties(*split_keys(files[tied]), *np.array([shared[tied], credit[tied]], float))
        kept = tied[tie]
        return ties, (np.cumsum(tied) - 1)[tie[kept]], left[kept], right[kept]

    def _leftovers(
        self, batch: JoinedReadings, ties: _Ties, tie: Indices, left: Indices, right: Indices
    ) -> tuple[Indices, Indices, Indices]:
        """More pairs to compare in each tie: those of which neither end is found unchanged."""
        scanned, registered = batch.functions, self.registered.functions
        same = scanned["digest"][left] == registered["digest"][right]
        same &= scanned["signature"][left] == registered["signature"][right]
        left_ties, ones = spread(*runs(batch.function_files, ties.scanned))
        right_ties, others = spread(*runs(self._files_with_sites, ties.registered))
        others = self._with_sites[others]
        open_left = ~np.isin(pair_keys(left_ties, ones), pair_keys(tie, left)[same])
        open_right = ~np.isin(pair_keys(right_ties, others), pair_keys(tie, right)[same])
        every = np.arange(len(ties.shared))
        tie, i, j = pairings(runs(left_ties[open_left], every), runs(right_ties[open_right], every), _FUNCTION_WIDTH)
        return tie, ones[open_left][i], others[open_right][j]

    def _partners(
        self, batch: JoinedReadings, shared: Floats, left: Indices, right: Indices, similarity: Similarity
    ) -> Indices:
        """The pairs to keep. Between equal bodies, the file decides, then the name, then the order."""
        named_alike = batch.functions["signature"][left] == self.registered.functions["signature"][right]
        scores = similarity.overall + _TIE_BREAK * np.log(shared) + _TIE_BREAK * named_alike
        ends = pair_keys(self._releases[right], left)
        best = one_to_one(ends, pair_keys(batch.function_files[left], right), scores)
        # A function that was pasted twice is found twice.
        spare = np.flatnonzero(~np.isin(ends, ends[best]) & (similarity.wording >= _PASTED_WORDING))
        spare = spare[np.argsort(-scores[spare], kind="stable")]
        return np.concatenate((best, spare[firsts(ends[spare])]))

    def _variables(self, batch: JoinedReadings, groups: Indices, functions: np.ndarray) -> np.ndarray:
        functions, kinds = np.repeat(functions, 2), np.tile([0, 1], len(functions))
        pair, left, right = pairings(
            runs(groups, 2 * functions["scanned"] + kinds),
            runs(self._variable_groups, 2 * functions["registered"] + kinds),
            _VARIABLE_WIDTH,
        )
        ones, others = batch.variables.take(left), self.registered.variables.take(right)
        common = np.bitwise_count(ones["surroundings"] & others["surroundings"])
        around = common / np.maximum(np.bitwise_count(ones["surroundings"] | others["surroundings"]), 1)
        declared = ones["declaration"] == others["declaration"]
        anchored = ones["anchor"] == others["anchor"]
        distance = np.abs(
            ones["place"] / (batch.functions["length"][functions["scanned"]] + 1)[pair]
            - others["place"] / (self.registered.functions["length"][functions["registered"]] + 1)[pair]
        )
        likeness = _AROUND * around + _DECLARED * declared + _ANCHORED * anchored
        kept = np.flatnonzero(likeness >= _DECLARED)
        kept = kept[one_to_one(pair_keys(pair, left)[kept], pair_keys(pair, right)[kept], (likeness - distance)[kept])]
        return np.rec.fromarrays([functions["release"][pair[kept]], left[kept], right[kept]], ALIGNED)


def _groups(functions: Indices, variables: np.ndarray) -> Indices:
    """The groups within which variables are paired: 2f for the parameters of function f, 2f + 1 for its locals."""
    return np.asarray(2 * functions + ~variables["parameter"])
