"""Matches fragments of methods to registered functions. It sees no key.

A fragment may be a small part of its method, and it does not show which of its names are variables. So fingerprints
often miss it, and it is matched to the function that holds nearly all its uncommon names and strings. The locals
that it declares add to that.
"""

import numpy as np

from model.arrays import Indices, firsts, pair_keys, runs, split_keys, spread
from model.features.release import Registered
from model.features.traits import CLASS, KIND_MASK, STRING
from model.reading.readings import JoinedReadings
from registry.match.by_traits import FunctionPairs, trait_columns, worth_of_locals

# Bundles are verified by aligning them again, so these cannot change for a released format.
# They were set by hand on Apache Commons Compress and HttpClient.
_LEAST_WORTH = 4  # of what the two share; a name is worth 1 and a string 2, and locals give at most half
_LEAST_SHARE = 0.6  # of the fragment's worth; the rest may be variables that were declared before it
_LOCALS_BY_HABIT = 1  # what the locals of unrelated code are worth
_CREDIT_PER_WORTH = 1.4


class FragmentAligner:
    def __init__(self, registered: Registered, releases: Indices) -> None:
        """`releases` has the release of each registered function."""
        self._registered, self._functions, self._releases = registered, registered.functions, releases
        owners, traits = trait_columns(registered.traits)
        kept = (traits & KIND_MASK != CLASS) & (registered.functions["substance"][owners] > 0)
        order = np.argsort(traits[kept], kind="stable")
        self._traits, self._holders = traits[kept][order], owners[kept][order]

    def functions(self, batch: JoinedReadings) -> FunctionPairs:
        """In each release, the best partner of each fragment: of equals, the shortest."""
        owners, traits = trait_columns(batch.traits[batch.functions["fragment"][batch.traits["function"]]])
        worth = (traits & KIND_MASK != CLASS) + (traits & KIND_MASK == STRING).astype(np.int64)
        which, entries = spread(*runs(self._traits, traits))
        pairs, pair = np.unique(pair_keys(owners[which], self._holders[entries]), return_inverse=True)
        left, right = split_keys(pairs)
        shared = np.bincount(pair, worth[which], len(pairs))
        own = np.bincount(owners, worth)[left]
        near = (shared >= _LEAST_WORTH / 2) & (shared >= own * _LEAST_SHARE / 2)
        left, right = left[near], right[near]
        by_locals = np.maximum(worth_of_locals(batch, left, self._registered, right) - _LOCALS_BY_HABIT, 0)
        shared = shared[near] + by_locals
        share = shared / (own[near] + by_locals)
        kept = np.flatnonzero((shared >= _LEAST_WORTH) & (share >= _LEAST_SHARE))
        kept = kept[np.lexsort((self._functions["length"][right[kept]], -shared[kept]))]
        kept = kept[firsts(pair_keys(left[kept], self._releases[right[kept]]))]
        left, right, credit = left[kept], right[kept], _CREDIT_PER_WORTH * shared[kept]
        files = pair_keys(batch.function_files[left], self._functions["file"][right].astype(np.int64))
        _, tie = np.unique(files, return_inverse=True)
        counted = firsts(pair_keys(tie, right))  # both sides of a patch may hold the same lines
        in_all = np.bincount(tie[counted], credit[counted]).astype(float)
        return FunctionPairs(left, right, in_all[tie], credit.astype(float), share[kept])
