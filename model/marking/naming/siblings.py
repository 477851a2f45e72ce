"""Variables whose names belong together: `left` and `right`, `pa` and `pb`, `x1` and `x2`, `i` and `j`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from model.features.tokens import erased
from model.features.words import Words, split
from model.java import grammar as g
from model.java.grammar import optional_child
from model.java.program import Function
from model.marking.naming.guard import CONTRASTS, OPPOSED

Declared = tuple[bytes, bytes]
"""A variable's name and its type."""


def declared_in(function: Function) -> set[Declared]:
    """A function's variables, with its parameters even where those are not marked."""
    found = {(variable.name, variable.type) for variable in function.variables}
    parameters = optional_child(function.node, g.PARAMETERS)
    for parameter in parameters.named_children if parameters else ():
        name, type_ = optional_child(parameter, g.NAME), optional_child(parameter, g.TYPE)
        if name and type_:
            found.add((name.text or b"", erased(type_.text or b"")[0]))
    return found


def siblings(declared: Iterable[Declared]) -> set[bytes]:
    """The names that differ from another only in a number, a letter, or a word and its opposite."""
    families: defaultdict[object, dict[str, bytes]] = defaultdict(dict)
    for name, type_ in sorted(declared):
        for before, word, after in _telling_parts(name):
            # `request` and `response`, or `e` and `f`, are a pair only if they are of one type.
            alone = word.isalpha() and (len(name) <= 2 or not (before or after))
            families[before, after, type_ if alone else b""][word] = name
    return {
        name
        for family in families.values()
        if len(family) > 1
        for word, name in family.items()
        if any(_paired(word, other) for other in family)
    }


def stem_of(name: bytes) -> bytes:
    """The name without the number that ends it."""
    return name.rstrip(b"0123456789")


def numbered_stems(function: Function, declared: set[Declared]) -> set[bytes]:
    """The stems of those siblings that can change together, as `line` and `line2` can become `row` and `row2`.

    All that share the stem are carriers, and it has no sibling itself, as the `x` of `x1` has in `y1`.
    """
    names = {name for name, _ in declared}
    fixed = (names - {v.name for v in function.variables}) | {v.name for v in function.variables if not v.carrier}
    shared = {stem for stem, count in Counter(map(stem_of, names)).items() if count > 1}
    return shared and shared - set(map(stem_of, fixed)) - siblings({(stem_of(name), type_) for name, type_ in declared})


@lru_cache(maxsize=1 << 16)
def _telling_parts(name: bytes) -> tuple[tuple[Words, str, Words], ...]:
    return tuple(_cuts(name.decode("latin-1")))


def _cuts(name: str) -> Iterator[tuple[Words, str, Words]]:
    """Each word that may tell this name from a sibling, with the words before and after it."""
    words = split(name)
    yield words, "", ()  # `line` beside `line2`
    for parts in (words, tuple(name)) if len(name) == 2 else (words,):
        for place, word in enumerate(parts):
            if len(word) == 1 or word.isdigit() or word in CONTRASTS:
                yield parts[:place], word, parts[place + 1 :]


def _paired(one: str, other: str) -> bool:
    if one == other:
        return False
    if one.isdigit() or other.isdigit():
        return not (one.isalpha() or other.isalpha())
    return (one, other) in OPPOSED or (len(one) == len(other) == 1 and abs(ord(one) - ord(other)) == 1)
