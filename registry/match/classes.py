"""Matches the methods of class files to registered functions, and aligns their variables. It sees no key.

1. In each release, a class is tied to the registered file with which it shares the most traits, in functions of
   the same name and arity.
2. Its methods are paired with that file's functions of the same name and arity, the most alike first.
3. A local is paired with a variable that has its name as an option. Their order settles which, if several have.

As for source, what happens to a class depends only on it and the files that it is tied to.
"""

import numpy as np
from numpy.typing import NDArray

from model.arrays import Indices, firsts, one_to_one, pair_keys, pairings, runs, split_keys, spread
from model.features.choice import ANY_NAME
from model.features.release import Registered
from model.features.traits import CAPITALISED, KIND_MASK
from model.reading.readings import JoinedReadings
from registry.match.by_traits import FunctionPairs, paired_variables, trait_columns, worth_of_locals

# Bundles are verified by aligning them again, so these cannot change for a released format.
# They were set by hand on Apache Commons Compress and HttpClient, against Debian's jars.
_TIE_TRAITS, _TIE_SHARE = 8, 0.5  # a class is tied by so many traits, or by this share of its own
_PLAUSIBLE = 0.3  # the share of a function's traits that its method must have
_NAMES_WEIGHT = 0.5  # what the names of their variables add to two functions' similarity
_WORTH = np.array([0, 1, 2])  # of a shared trait towards `copy`, by its kind: a class's name, a name, a string
_WORTH_BY_HABIT = 2  # what unrelated functions of one name share
_FUNCTION_WIDTH = 64  # the most partners that one function is compared with


class ClassAligner:
    def __init__(self, registered: Registered, releases: Indices) -> None:
        """`releases` has the release of each registered function."""
        self._registered, self._releases = registered, releases
        self._files = registered.functions["file"].astype(np.int64)
        owners, traits = trait_columns(registered.traits[registered.traits["trait"] & KIND_MASK != CAPITALISED])
        self._traits = np.sort(pair_keys(owners, traits))
        self._trait_counts = np.bincount(owners, minlength=len(releases))
        signed = _signed(traits, registered.functions["signature"][owners])
        self._indexed, self._holders = split_keys(np.unique(pair_keys(signed, self._files[owners])))
        signatures = pair_keys(self._files, registered.functions["signature"].astype(np.int64))
        self._by_signature = np.argsort(signatures, kind="stable")
        self._signatures = signatures[self._by_signature]
        variables = registered.variables
        self._name_bits = _name_bits(variables["function"], variables["names"], len(releases))

    def functions(self, batch: JoinedReadings) -> FunctionPairs:
        owners, traits = trait_columns(batch.traits[batch.functions["compiled"][batch.traits["function"]]])
        ties = self._ties(batch.function_files[owners], _signed(traits, batch.functions["signature"][owners]))
        tie, left, right = self._candidates(batch, *ties)
        pair, rows = spread(*runs(owners, left))
        held = runs(self._traits, pair_keys(right[pair], traits[rows]))[1] > 0
        shared = np.bincount(pair, held, len(left))
        own, theirs = np.bincount(pair, minlength=len(left)), self._trait_counts[right]
        similarity = shared / np.maximum(own + theirs - shared, 1)
        locals_ = batch.variables["name"] * ~batch.variables["parameter"]
        bits = _name_bits(batch.variable_functions, locals_[:, None], len(batch.functions))[left]
        named = np.bitwise_count(bits & self._name_bits[right]) / np.maximum(np.bitwise_count(bits), 1)
        named[(bits == 0) & (self._name_bits[right] == 0)] = 1
        kept = np.flatnonzero((shared > 0) & (shared >= _PLAUSIBLE * theirs))
        scores = (similarity + _NAMES_WEIGHT * named)[kept]
        kept = kept[one_to_one(pair_keys(tie, left)[kept], pair_keys(tie, right)[kept], scores)]
        by_traits = np.bincount(pair, held * _WORTH[traits[rows] & KIND_MASK], len(left))[kept]
        tie, left, right, similarity = tie[kept], left[kept], right[kept], similarity[kept]
        worth = by_traits + worth_of_locals(batch, left, self._registered, right)
        credit = np.maximum(worth * similarity**2 - _WORTH_BY_HABIT, 0)
        credit *= self._registered.functions["substance"][right] > 0
        # Overloads that have the same traits count once.
        counted = firsts(batch.functions["digest"][left] + tie.astype(np.uint64))
        in_all = np.bincount(tie[counted], credit[counted], tie.max(initial=0) + 1)
        return FunctionPairs(left, right, in_all[tie].astype(float), credit, similarity)

    def _ties(self, classes: Indices, traits: Indices) -> tuple[Indices, Indices]:
        """Pairs of a class and a registered file, from the class of each signed trait."""
        classes, traits = split_keys(np.unique(pair_keys(classes, traits)))
        which, entries = spread(*runs(self._indexed, traits))
        pairs, shared = np.unique(pair_keys(classes[which], self._holders[entries]), return_counts=True)
        tied, files = split_keys(pairs)
        enough = np.flatnonzero(shared >= np.minimum(_TIE_TRAITS, _TIE_SHARE * runs(classes, tied)[1]))
        best = enough[np.argsort(-shared[enough], kind="stable")]
        releases = self._releases[np.searchsorted(self._files, files[best])]
        best = np.sort(best[firsts(pair_keys(tied[best], releases))])
        return tied[best], files[best]

    def _candidates(self, batch: JoinedReadings, classes: Indices, files: Indices) -> tuple[Indices, Indices, Indices]:
        """The tie, the method and the function of each pair that has one name and arity."""
        ties, methods = spread(*runs(batch.function_files, classes))
        signatures = batch.functions["signature"][methods].astype(np.int64)
        keys = pair_keys(ties, signatures)
        order = np.argsort(keys, kind="stable")
        groups = order[firsts(keys[order])]
        wanted = pair_keys(files[ties[groups]], signatures[groups])
        _, ones, others = pairings(runs(keys[order], keys[groups]), runs(self._signatures, wanted), _FUNCTION_WIDTH)
        return ties[order[ones]], methods[order[ones]], self._by_signature[others]

    def variables(self, batch: JoinedReadings, pairs: FunctionPairs) -> tuple[Indices, Indices, Indices]:
        """The pair of functions, the local and the registered variable of each pair of variables."""
        return paired_variables(batch, pairs.scanned, self._registered, pairs.registered)


def _signed(traits: Indices, signatures: NDArray[np.uint16]) -> Indices:
    """31 bits of each trait together with its function's name and arity, which unrelated code seldom shares."""
    return traits >> 1 ^ signatures


def _name_bits(owners: NDArray[np.integer], names: NDArray[np.uint16], functions: int) -> NDArray[np.uint64]:
    """For each function, one of 64 bits for each name. `names` has a row for each variable."""
    bits = np.zeros(functions, np.uint64)
    each = (names != ANY_NAME).astype(np.uint64) << (names & 63).astype(np.uint64)
    np.bitwise_or.at(bits, owners, np.bitwise_or.reduce(each, 1))
    return bits
