"""What a new extractor learns from: each variable's own name and the best others, which should read differently."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from model.features.facts import Role
from model.features.graphs import Graphs, Vocabulary, bare
from model.marking.naming import guard
from model.marking.naming.costs import MOST_REFUSAL, odds_in_member
from model.marking.naming.proposer import Proposer
from model.marking.naming.signs import Neighbours
from model.marking.naming.usage import Usage

# Set by how many cheap options the validation repositories' variables get.
_NAMES = 6  # of a variable, its own included
_WORTH_OF_NEXT = 0.8  # of a name, against one that costs the same and ranks just before it


@dataclass(frozen=True)
class Rivals:
    usage: Usage
    worth: dict[str, float]  # of each name as an option, the variable's own first


@dataclass(frozen=True)
class SpreadingBatch:
    graphs: Graphs  # of each name of each variable
    worth: NDArray[np.float32]  # [variables, names]; 0 where a variable has no more


def rivals_of(usages: Sequence[Usage], proposer: Proposer) -> list[Rivals]:
    found, alone = [], Neighbours(Counter(), Counter())
    for usage, proposals in proposer.propose(usages).items():
        odds = {p.name: odds_in_member(usage, p, alone) for p in proposals if not guard.pads(p.change)}
        ranked = sorted((each.cost, name) for name, each in odds.items() if each.refusal <= MOST_REFUSAL)
        names = enumerate([(0.0, usage.name), *ranked][:_NAMES])
        found.append(Rivals(usage, {name: math.exp(-cost / 2) * _WORTH_OF_NEXT**rank for rank, (cost, name) in names}))
    return found


def spreading_batch(corpus: Sequence[Rivals], size: int, vocabulary: Vocabulary, rng: random.Random) -> SpreadingBatch:
    """Each name is seen in its context or in what an attack makes of that, so only the name can spread them."""
    views, worth = [], np.zeros((size, _NAMES), np.float32)
    for row, rivals in enumerate(rng.choices(corpus, k=size)):
        context, names = rivals.usage.context, [*rivals.worth, *[rivals.usage.name] * _NAMES][:_NAMES]
        stripped = bare(context)
        attacked = [context, context, stripped, stripped, [*stripped, *rng.choice(corpus).usage.context[2:]]]
        views += [[Role.NAME + name.encode(), *rng.choice(attacked)] for name in names]
        worth[row, : len(rivals.worth)] = list(rivals.worth.values())
    return SpreadingBatch(vocabulary.graphs(views), worth)
