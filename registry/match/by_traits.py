"""What `classes` and `fragments` share: both pair functions by their traits, and variables by their names."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats, Indices, one_to_one, pair_keys, pairings, runs
from model.features.release import Registered
from model.reading.readings import JoinedReadings

# Bundles are verified by aligning them again, so this cannot change for a released format. It was set by hand.
_VARIABLE_WIDTH = 128  # the most partners that one variable is compared with


@dataclass(frozen=True)
class FunctionPairs:
    scanned: Indices
    registered: Indices
    credit: Floats  # of all that their two files share
    own_credit: Floats
    similarity: Floats


def worth_of_locals(batch: JoinedReadings, methods: Indices, registered: Registered, functions: Indices) -> Floats:
    """What each pair's locals add towards `copy`: how many are paired, times their share of the method's.

    Arithmetic has few traits, and is known by these. Parameters do not count, since an interface dictates them.
    """
    is_local = ~batch.variables["parameter"]
    pair, variables, _ = paired_variables(batch, methods, registered, functions)
    paired = np.bincount(pair, is_local[variables], len(methods))
    own = np.bincount(batch.variable_functions, is_local, len(batch.functions))[methods]
    return np.asarray(paired**2 / np.maximum(own, 1))


def paired_variables(
    batch: JoinedReadings, methods: Indices, registered: Registered, functions: Indices
) -> tuple[Indices, Indices, Indices]:
    """Pair each variable with one that has its name as an option: the pair of functions, and the two variables."""
    theirs = registered.variables
    pair, left, right = pairings(
        runs(batch.variable_functions, methods), runs(theirs["function"], functions), _VARIABLE_WIDTH
    )
    fits = (theirs["names"][right] == batch.variables["name"][left, None]).any(1)
    fits &= theirs["parameter"][right] == batch.variables["parameter"][left]
    pair, left, right = pair[fits], left[fits], right[fits]
    ones, others = pair_keys(pair, left), pair_keys(pair, right)
    kept = one_to_one(ones, others, _in_order(ones, others))
    return pair[kept], left[kept], right[kept]


def trait_columns(traits: NDArray[np.void]) -> tuple[Indices, Indices]:
    return traits["function"].astype(np.int64), traits["trait"].astype(np.int64)


def _in_order(ones: Indices, others: Indices) -> Floats:
    """1 for each pair in a longest chain of pairs in which both ends ascend, and 0 for the others."""
    ends: list[int] = []  # the lowest end of a chain of each length
    order = np.lexsort((-others, ones))
    lengths = []
    for other in others[order].tolist():
        lengths.append(bisect_left(ends, other))
        ends[lengths[-1] : lengths[-1] + 1] = [other]
    chain, wanted = np.zeros(len(ones)), len(ends) - 1
    for pair, length in zip(order[::-1].tolist(), lengths[::-1], strict=True):
        if length == wanted:
            chain[pair] = 1
            wanted -= 1
    return chain
