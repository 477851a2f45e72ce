"""A variable's menu: the words that the embedder can copy into a name, each with the places where it was seen.

The places are bits of one integer. The last word of the type sets one bit, the first word of the old name another,
and so on. So the network can learn to copy a word that it has never met.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from model.features.facts import Role, label_of
from model.features.graphs import Graphs, Vocabulary
from model.features.words import abbreviates, plural, singular, split
from model.marking.naming.usage import Hint, Usage

MAX_COPIED = 40
MAX_NAME_WORDS = 7

# Bits 0 to 3 count a word's place from the start of the old name, and bits 4 to 7 from its end.
_FROM_END = 4
_EXPANDS_OLD, _INITIAL_IN_OLD, _OTHER_NUMBER_OF_OLD = 1 << 8, 1 << 9, 1 << 10
_ONE_ELEMENT, _MANY_ELEMENTS, _TYPE_INITIALS = 1 << 11, 1 << 12, 1 << 13
# Each group of facts has three bits: for the last word of a label, the one before it, and any earlier one.
_GROUPS = (
    Role.TYPE,
    Hint.TYPE_ARGUMENT,
    Role.FROM_CALL,
    Role.FROM_NEW,
    Role.FROM_FIELD,
    Role.FROM_LITERAL,
    Role.ARGUMENT,
    Role.RECEIVER + Role.OWNER + Role.COPIED,
    Hint.OWNER,
    Hint.COLLECTION,
    Hint.RETURNED_BY,
    Hint.FUNCTION,
    Hint.IN_VALUE,
    Hint.NEAR_USE,
    Hint.NEIGHBOUR,
)
_FIRST_BIT = {role: 14 + 3 * number for number, group in enumerate(_GROUPS) for role in group}
PLACES = 14 + 3 * len(_GROUPS)

Menu = dict[str, int]


def places_of(*roles: bytes) -> int:
    """The bits of any word in a fact of these roles."""
    return sum({0b111 << _FIRST_BIT[role[0]] for role in roles})


def menu_for(usage: Usage, old: str) -> Menu:
    """`old` is the name to be replaced, or empty where the name is hidden."""
    menu: Menu = {}
    words = split(old)[:MAX_NAME_WORDS]
    for place, word in enumerate(words):
        menu[word] = menu.get(word, 0) | 1 << min(place, 3) | 1 << _FROM_END + min(len(words) - 1 - place, 3)
    for word in words[-2:]:
        if len(word) > 2 and word.isalpha():
            other = plural(word) if singular(word) == word else singular(word)
            menu[other] = menu.get(other, 0) | _OTHER_NUMBER_OF_OLD
    for fact in (*usage.context[1:3], *usage.hints[:3], *usage.context[3:], *usage.hints[3:]):
        for word, place in _mentions(fact):
            if word in menu:
                menu[word] |= place
            elif len(menu) < MAX_COPIED:
                menu[word] = place
    for short in words:
        if len(short) <= 5:
            letters = short if len(short) <= 4 and len(words) == 1 else short[0]
            for word in menu:
                if word[0] in letters:
                    menu[word] |= _EXPANDS_OLD if abbreviates(short, word) else _INITIAL_IN_OLD
    return menu


@lru_cache(maxsize=1 << 17)
def _mentions(fact: bytes) -> tuple[tuple[str, int], ...]:
    """A fact's last words, each with the bit for its place."""
    role, words = fact[:1], split(label_of(fact))[-5:]
    if fact[0] not in _FIRST_BIT or not words:
        return ()
    found = [(word, 1 << _FIRST_BIT[fact[0]] + min(back, 2)) for back, word in enumerate(reversed(words))]
    if role == Hint.COLLECTION:
        found.append((singular(words[-1]), _ONE_ELEMENT))
    elif role == Hint.TYPE_ARGUMENT or (role == Role.TYPE and fact.endswith(b"]")):
        found.append((plural(words[-1]), _MANY_ELEMENTS))
    elif role == Role.TYPE and len(words) > 1:
        found.append(("".join(word[0] for word in words), _TYPE_INITIALS))
    return tuple(found)


@dataclass(frozen=True)
class Menus:
    """What the embedder's network is given for a batch of variables."""

    graphs: Graphs  # of the contexts, without the names
    words: NDArray[np.int64]  # [variables, MAX_COPIED] numbers in the vocabulary; 0 for an unknown word
    places: NDArray[np.int64]  # [variables, MAX_COPIED]; 0 past the end of a menu


class MenuPacker:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.numbers = {word: number for number, word in enumerate(vocabulary.words, 1)}

    def pack(self, usages: Sequence[Usage], menus: Sequence[Menu]) -> Menus:
        filled = np.arange(MAX_COPIED) < np.array([len(menu) for menu in menus])[:, None]
        words, places = np.zeros((2, *filled.shape), np.int64)
        number = self.numbers.get
        words[filled] = [number(word, 0) for menu in menus for word in menu]
        places[filled] = [place for menu in menus for place in menu.values()]
        graphs = self.vocabulary.graphs((Role.NAME, *usage.context, *usage.hints) for usage in usages)
        return Menus(graphs, words, places)
