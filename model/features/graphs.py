"""Variable context graphs, as flat arrays for a whole batch. Needs no torch.

A variable's node is joined to one node for each fact about it: its kind, its type, its first value, and each
call or statement that it takes part in. Each of these nodes, the variable's included, is joined to the words
that label it. That is all that two GAT layers can see. Equal nodes are built once for the batch.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count

import numpy as np

from model.arrays import Indices
from model.features import words
from model.features.facts import Fact, Role, label_of
from model.java.program import Variable

MAX_FACTS = 12  # of one variable, besides its name; chosen by hand
MAX_WORDS = 6  # of one label; chosen by hand
UNKNOWN = 0
_CACHED_FACTS = 1 << 15  # those of several batches, in about 10 MB
_PLACES = 3  # a word stands inside a variable's name, last in it, or in another fact
MODIFIER, HEAD, CONTEXT = range(_PLACES)
_PLATFORM_TYPE = re.compile(
    rb"(?:[a-z]+|String|StringBuilder|Object|Integer|Long|Double|Boolean|Class|List|Map|Set|Iterator)(?:\[\])*"
)
_ROLES = 128  # tokens below this stand for nodes: a fact's role by its byte, a variable by its number of words


def facts_of(variable: Variable) -> list[Fact]:
    """What the extractor sees of a variable. The name comes first."""
    return [Role.NAME + variable.name, *variable.context[:MAX_FACTS]]


def bare(context: Sequence[Fact]) -> list[Fact]:
    """What is left of a variable's context when the work's own classes and methods have been renamed."""
    kind, type_ = context[:2]
    return [kind, type_ if _PLATFORM_TYPE.fullmatch(type_, 1) else Role.TYPE]


@dataclass(frozen=True)
class Graphs:
    """Two layers of edges, each grouped by target. A target's first source is itself."""

    tokens: Indices  # the distinct roles and words
    node_sources: Indices  # into `tokens`
    node_degrees: Indices  # one for each distinct node
    variable_sources: Indices  # into the nodes
    variable_degrees: Indices  # one for each variable

    def __len__(self) -> int:
        return len(self.variable_degrees)

    @staticmethod
    def concatenate(batches: Sequence["Graphs"]) -> "Graphs":
        tokens, node_sources = _distinct(np.concatenate([b.tokens[b.node_sources] for b in batches]))
        starts = np.cumsum([0, *(len(batch.node_degrees) for batch in batches[:-1])])
        return Graphs(
            tokens,
            node_sources,
            np.concatenate([batch.node_degrees for batch in batches]),
            np.concatenate([batch.variable_sources + start for batch, start in zip(batches, starts, strict=True)]),
            np.concatenate([batch.variable_degrees for batch in batches]),
        )


class Vocabulary:
    """The words that a network knows. Every other word gets the token of `UNKNOWN`."""

    def __init__(self, known: Sequence[str]) -> None:
        self.words = list(known)
        self._numbers = {word: number for number, word in enumerate(known, UNKNOWN + 1)}
        self._node = lru_cache(maxsize=_CACHED_FACTS)(self._node_tokens)

    def __reduce__(self) -> tuple[type["Vocabulary"], tuple[list[str]]]:
        return Vocabulary, (self.words,)

    @property
    def size(self) -> int:
        """The number of tokens."""
        return _ROLES + _PLACES * (len(self.words) + 1)

    def token(self, word: str, place: int) -> int:
        return _ROLES + _PLACES * self._numbers.get(word, UNKNOWN) + place

    def graphs(self, variables: Iterable[Sequence[Fact]]) -> Graphs:
        """The graphs of variables, each given as its facts."""
        variables = list(variables)
        numbers: defaultdict[Fact, int] = defaultdict(count().__next__)  # of the distinct facts, as they come
        sources = _indices(map(numbers.__getitem__, chain.from_iterable(variables)))
        nodes = list(map(self._node, numbers))
        return Graphs(
            *_distinct(_indices(chain.from_iterable(nodes))),
            _indices(map(len, nodes)),
            sources,
            _indices(map(len, variables)),
        )

    def _node_tokens(self, fact: Fact) -> tuple[int, ...]:
        label = words.split(label_of(fact))
        if fact[:1] != Role.NAME:
            label += ("array",) if fact.endswith(b"[]") else ()
            return fact[0], *[self.token(word, CONTEXT) for word in label[-MAX_WORDS:]]
        # Digits only tell `line1` from `line2`, so they are left out and the word before is the head.
        tokens = [self.token(word, MODIFIER) for word in label if not word.isdigit()][-MAX_WORDS:]
        if tokens:
            tokens[-1] += HEAD - MODIFIER
        return len(tokens), *tokens


def _indices(values: Iterable[int]) -> Indices:
    return np.fromiter(values, np.int64)


def _distinct(tokens: Indices) -> tuple[Indices, Indices]:
    """`np.unique` with the inverse, in linear time: [7, 2, 7] gives [2, 7] and [1, 0, 1]."""
    present = np.bincount(tokens) > 0
    return np.flatnonzero(present), (np.cumsum(present) - 1)[tokens]
