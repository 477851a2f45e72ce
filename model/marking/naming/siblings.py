"""Variables whose names belong together: `left` and `right`, `pa` and `pb`, `x1` and `x2`, `i` and `j`."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from tree_sitter import Node

from model.features.facts import Kind
from model.features.tokens import erased
from model.features.words import Words, split
from model.java import grammar as g
from model.java.grammar import optional_child
from model.java.program import Function, Variable
from model.marking.naming.guard import CONTRASTS, OPPOSED

_RUNS_OF_LETTERS = ("abcdef", "ijkl", "mn", "pqr", "st", "uv", "xyz")
_NEXT_LETTERS = frozenset(pair for run in _RUNS_OF_LETTERS for pair in pairwise(run))
_ORDERS = (*map(tuple, _RUNS_OF_LETTERS), ("first", "second", "third", "fourth"))
_LARGEST_FAMILY = 64  # that changes. Matching the names of more takes long, and they would still be one site
_MOST_COMPARED = 200  # variables whose names have one frame, in one function. Any more are taken for one family

_Frame = tuple[Words, Words]
"""The words of a name before and after one that may tell it from a sibling."""


class Declared(NamedTuple):
    name: bytes
    type: bytes
    scope: tuple[int, int]
    variable: Variable | None  # none for a parameter that is not marked


def declared_in(function: Function) -> Iterator[Declared]:
    """A function's variables, with its parameters even where those are not marked."""
    for variable in function.variables:
        yield Declared(variable.name, variable.type, _scope(variable), variable)
    marked = {variable.node.start_byte for variable in function.variables}
    parameters = optional_child(function.node, g.PARAMETERS)
    for parameter in parameters.named_children if parameters else ():
        name, type_ = optional_child(parameter, g.NAME), optional_child(parameter, g.TYPE)
        if name and type_ and name.start_byte not in marked:
            yield Declared(name.text or b"", erased(type_.text or b"")[0], function.node.byte_range, None)


def leaders_in(declared: Sequence[Declared]) -> dict[Variable, Variable | None]:
    """For each variable that has a sibling, the first of its family, or None if the family must keep its names."""
    families = {number: {number} for number in range(len(declared))}
    for one, other in _sibling_pairs(declared):
        if other not in families[one]:
            small, large = sorted((families[one], families[other]), key=len)
            large |= small
            families |= dict.fromkeys(small, large)
    leaders: dict[int, Variable | None] = {}
    for number, family in families.items():
        if len(family) > 1 and number not in leaders:
            free = len(family) <= _LARGEST_FAMILY and all(_is_free(declared[each]) for each in family)
            leaders |= dict.fromkeys(family, declared[number].variable if free else None)
    return {variable: leader for number, leader in leaders.items() if (variable := declared[number].variable)}


@lru_cache(maxsize=1 << 16)
def stay_related(old: tuple[bytes, bytes], new: tuple[bytes, bytes]) -> bool:
    """Whether two new names are to each other as the old ones were: equal, siblings in one order, or unrelated."""
    if old[0] == old[1] or new[0] == new[1]:
        return old[0] == old[1] and new[0] == new[1]
    before, after = _difference(*old), _difference(*new)
    return not before or (after is not None and _direction(*before) * _direction(*after) >= 0)


def counterpart(new: Words, old: str, sibling: str) -> Words | None:
    """The name that is to `sibling` as `new` is to `old`: for `y`, `posY` if `x` becomes `posX`, and `j` if `i`."""
    if old == sibling:
        return new
    if not (difference := _difference(old.encode(), sibling.encode())):
        return None
    word, other = difference
    if word in new:
        return tuple(filter(None, (other if each == word else each for each in new)))  # `other` may be no word
    if len(new) == len(word) == len(other) == 1:
        if len(new[0]) == 2 and word in new[0]:
            return (new[0].replace(word, other),)
        if len(new[0]) == 1:
            return (chr(ord(new[0]) + ord(other) - ord(word)),)
    return None


def other_letters(name: str) -> list[Words]:
    """Names for a letter that say as little as it does, and that letters beside it can match: `ii`, or `m` for `i`."""
    run = next((run for run in _RUNS_OF_LETTERS if len(name) == 1 and name in run), "")
    if not run:
        return []
    place = run.index(name)
    return [(name * 2,), *((other[place],) for other in _RUNS_OF_LETTERS if other != run and place < len(other))]


def stem_of(name: bytes) -> bytes:
    """The name without the number that ends it."""
    return name.rstrip(b"0123456789")


def _is_free(declared: Declared) -> bool:
    return declared.variable is not None and declared.variable.carrier


def _scope(variable: Variable) -> tuple[int, int]:
    """The bytes within which a variable can have siblings.

    A single letter is used again and again, so it counts only up to its last use, or to the end of its loop.
    """
    if len(variable.name) > 1 or variable.kind is Kind.PARAMETER:
        return 0, sys.maxsize
    node: Node | None = variable.node
    for _ in range(3):
        node = node and node.parent
    in_loop = node.end_byte if node and node.type == "for_statement" else 0
    return variable.offsets[0], max(in_loop, *variable.offsets)


def _sibling_pairs(declared: Sequence[Declared]) -> Iterator[tuple[int, int]]:
    patterns: defaultdict[object, list[tuple[int, str]]] = defaultdict(list)
    for number, each in enumerate(declared):
        for frame, word in _telling_words(each.name):
            # `request` and `response`, or `e` and `f`, are a pair only if they are of one type.
            alone = word.isalpha() and (len(each.name) <= 2 or frame == ((), ()))
            patterns[frame, each.type if alone else b""].append((number, word))
    for alike in patterns.values():
        if len(alike) > _MOST_COMPARED:
            yield from pairwise(number for number, _ in alike)
            continue
        for (one, word), (other, rival) in combinations(alike, 2):
            scopes = declared[one].scope, declared[other].scope
            if _paired(word, rival) and max(start for start, _ in scopes) <= min(end for _, end in scopes):
                yield one, other


@lru_cache(maxsize=1 << 16)
def _telling_words(name: bytes) -> tuple[tuple[_Frame, str], ...]:
    """Each word that may tell this name from a sibling, in its frame."""
    text = name.decode("latin-1")
    words = split(text)
    found: list[tuple[_Frame, str]] = [((words, ()), "")]  # `line` beside `line2`
    if text == text[0] * 2:
        return (*found, ((("twice",), ()), text[0]))
    for parts in dict.fromkeys((words, tuple(text))) if len(text) == 2 else (words,):
        for place, word in enumerate(parts):
            if len(word) == 1 or word.isdigit() or word in CONTRASTS:
                found.append(((parts[:place], parts[place + 1 :]), word))
    return tuple(found)


@lru_cache(maxsize=1 << 16)
def _difference(one: bytes, other: bytes) -> tuple[str, str] | None:
    """The words that tell two names apart, if they are numbers, letters, or a word and its opposite."""
    words = dict(_telling_words(other))
    pairs = ((word, words[frame]) for frame, word in _telling_words(one) if frame in words)
    return next((pair for pair in pairs if _paired(*pair)), None)


def _direction(one: str, other: str) -> int:
    """Positive if the words count upwards, negative if downwards, and 0 if they have no order."""
    return next((order.index(other) - order.index(one) for order in _ORDERS if one in order and other in order), 0)


def _paired(one: str, other: str) -> bool:
    if one == other:
        return False
    if one.isdigit() or other.isdigit():
        return not (one.isalpha() or other.isalpha())
    return (one, other) in OPPOSED or (min(one, other), max(one, other)) in _NEXT_LETTERS
