"""Which words and names stand for the same thing, counted from a corpus.

Everything counts repositories, not occurrences, so that one team's habit is not taken for everyone's.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations

from model.features.facts import Role, label_of
from model.features.words import Words, abbreviates, singular, split, without_digits
from model.marking.naming.usage import Hint, Usage
from model.network.training.corpus import Project

# These were set by reading the tables that they give.
_LEAST_PROJECTS = 3
_LEAST_SPELLED_OUT = 0.04  # the share of an abbreviation's uses that have the full word in their type or origin
_MOST_SIDE_BY_SIDE = 0.025  # two names that share a function more often than this are for different things
_MOST_PEERS = 12
_GENERAL_TYPES = frozenset("String Object Integer Long Double Boolean T List Set Map Collection File Path".split())

Weighted = dict[Words, int]


class Synonyms:
    def __init__(self, projects: Sequence[Project]) -> None:
        self._uses: Counter[Words] = Counter()
        self._side_by_side: Counter[tuple[Words, Words]] = Counter()
        peers: defaultdict[Hashable, Counter[Words]] = defaultdict(Counter)
        for project in projects:
            named = [(without_digits(usage.name), usage) for usage in project.usages]
            self._uses.update(name for name, _ in named)
            self._side_by_side.update(
                (name, split(label_of(hint)))
                for name, usage in named
                for hint in usage.hints
                if hint.startswith(Hint.NEIGHBOUR)
            )
            for context, name in dict.fromkeys((key, name) for name, usage in named for key in _contexts(usage)):
                peers[context][name] += 1
        self._peers = {
            context: common
            for context, names in peers.items()
            if (common := {name: count for name, count in names.most_common(_MOST_PEERS) if count > 1})
        }
        self.phrases: defaultdict[Words, Weighted] = defaultdict(dict)
        """For a word or two, those that can stand in their place."""
        for (one, other), count in (_abbreviations(projects) + self._renamed(projects) + self._swapped()).items():
            self.phrases[one][other] = self.phrases[other][one] = count

    def peers(self, usage: Usage) -> Weighted:
        """The names that other authors gave to variables in the most alike context."""
        name = without_digits(usage.name)
        for context in _contexts(usage):
            peers = self._peers.get(context, {})
            if found := {peer: count for peer, count in peers.items() if self._interchangeable(name, peer)}:
                return found
        return {}

    def _interchangeable(self, one: Words, other: Words) -> bool:
        if len(one) == len(other) == 1 and abbreviates(*sorted((one[0], other[0]), key=len)):
            return singular(one[0]) != singular(other[0])  # `i` and `index`, though a function may have both
        together = self._side_by_side[one, other] + self._side_by_side[other, one]
        return one != other and together <= _MOST_SIDE_BY_SIDE * min(self._uses[one], self._uses[other])

    def _renamed(self, projects: Sequence[Project]) -> Counter[tuple[Words, Words]]:
        """The phrases that people replaced with one another."""
        found: Counter[tuple[Words, Words]] = Counter()
        for project in projects:
            found.update(self._differences((without_digits(old), without_digits(u.name)) for old, u in project.renames))
        return Counter({pair: count for pair, count in found.items() if count >= _LEAST_PROJECTS})

    def _swapped(self) -> Counter[tuple[Words, Words]]:
        """The last words in which names differ that are otherwise equal and have the same context."""
        found: Counter[tuple[Words, Words]] = Counter()
        for names in self._peers.values():
            pairs = ((a, b) for a, b in combinations(names, 2) if len(a) > 1 and a[:-1] == b[:-1])
            found.update(self._differences(pairs))
        return Counter({pair: count for pair, count in found.items() if count >= 2 * _LEAST_PROJECTS})

    def _differences(self, pairs: Iterable[tuple[Words, Words]]) -> list[tuple[Words, Words]]:
        """What is left of each pair without the words that both start or end with."""
        found = set()
        for one, other in pairs:
            while one and other and one[0] == other[0]:
                one, other = one[1:], other[1:]
            while one and other and one[-1] == other[-1]:
                one, other = one[:-1], other[:-1]
            if 0 < len(one) <= 2 and 0 < len(other) <= 2 and self._interchangeable(one, other):
                found.add((min(one, other), max(one, other)))
        return sorted(pair for pair in found if singular(pair[0][-1]) != singular(pair[1][-1]))


def _contexts(usage: Usage) -> list[Hashable]:
    """Ever wider classes of variables that are likely to hold the same thing."""
    kind, type_, origin, *uses = usage.context
    contexts: list[Hashable] = [usage.context] if uses else []
    if origin.startswith((Role.FROM_CALL, Role.FROM_FIELD)) and len(split(label_of(origin))) > 1:
        contexts.append((type_, origin))
    if usage.type[:1].isupper() and usage.type.rstrip("[]") not in _GENERAL_TYPES:
        contexts.append((kind, type_))
    return contexts


def _abbreviations(projects: Sequence[Project]) -> Counter[tuple[Words, Words]]:
    """Pairs such as `conn` and `connection`, from variables whose type or origin spells a word of their name out."""
    uses: Counter[str] = Counter()
    spelled_out: Counter[tuple[str, str]] = Counter()
    in_projects: Counter[tuple[str, str]] = Counter()
    for project in projects:
        pairs = []
        for usage in project.usages:
            name = without_digits(usage.name)
            uses.update(name)
            around = dict.fromkeys(word for fact in usage.context[1:] for word in split(label_of(fact)))
            shorts = [short for short in name if len(short) > 1 and short not in around]
            pairs += [(a, b) for a in shorts for b in around if a[0] == b[0] and b not in name and abbreviates(a, b)]
        spelled_out.update(pairs)
        in_projects.update(list(dict.fromkeys(pairs)))
    return Counter(
        {
            ((short,), (long,)): count
            for (short, long), count in in_projects.items()
            if count >= _LEAST_PROJECTS
            and spelled_out[short, long] >= _LEAST_SPELLED_OUT * uses[short]
            and (singular(short) == short) == (singular(long) == long)
            and long.removeprefix(short) not in ("d", "ed", "r", "er", "ing", "able")
        }
    )
