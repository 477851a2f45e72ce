"""The guard: what a new name may never do, however likely the network finds it."""

import re
from functools import lru_cache
from itertools import combinations
from pathlib import Path

from model.features.words import Words, abbreviates, camel_case, pieces, singular, split
from model.java.rename import is_legal
from model.marking.naming.change import Change

_GROUPS = [line.split() for line in (Path(__file__).parent / "contrasts.txt").read_text("utf-8").splitlines()]
CONTRASTS = frozenset(word for group in _GROUPS for spellings in group for word in spellings.split("/"))
"""Words that tell a variable from its counterpart, or carry a unit. Each line of the file sets some against each
other, and a slash joins the ways to say one of them."""
_MEANINGS = [
    {word: number for number, spellings in enumerate(group) for word in spellings.split("/")} for group in _GROUPS
]
OPPOSED = frozenset((a, b) for group in _MEANINGS for a in group for b in group if group[a] != group[b])
_ALIKE = frozenset((a, b) for group in _MEANINGS for a in group for b in group if group[a] == group[b])

_PADDING_BEFORE = frozenset("a an the my our some this that local temp tmp cur curr current test".split())
_PADDING_AFTER = frozenset(
    "arg argument data info inst instance local obj object param parameter ref reference temp thing tmp val value "
    "var variable impl".split()
)
_JOINING = frozenset("and or by as at with for the".split())  # copied from a method's name, they make no sense
_NEVER_FIRST = _JOINING | {"of", "to", "get", "set"}
_SNAKE = re.compile("_[A-Za-z]")


def spell(words: Words, old: str) -> str:
    """The words as a name in the style of the old one."""
    if _SNAKE.search(old):
        return "_".join(words)
    if old[1:].islower():
        return camel_case(words)
    capitals = {piece.lower(): piece for piece in pieces(old)[1:]}
    return words[0] + "".join(capitals.get(word, word.capitalize()) for word in words[1:])


@lru_cache(maxsize=1 << 16)
def contrasts_in(type_: str) -> Words:
    return tuple(word for word in split(type_) if word in CONTRASTS)


@lru_cache(maxsize=1 << 16)
def keeps_meaning(change: Change, in_type: Words = ()) -> bool:
    """Whether the new name keeps the old one's numbers and contrasts, and says no word twice.

    A contrast may go if the type says it too, as `OutputStream` says `out`.
    """
    old, new = change.old, change.new
    if old == new or any(word.isdigit() for word in change.added + change.dropped + change.spelled_out):
        return False
    for word in CONTRASTS.intersection(old).difference(new):
        if (len(old) > 1 or len(word) > 1) and not any((word, other) in _ALIKE for other in new + in_type):
            return False
    fresh = [word for word in new if word not in old]
    if any((before, word) in OPPOSED for before in old + in_type for word in fresh):
        return False
    if any(word in _JOINING for word in change.added) or (new[0] != old[0] and len(new) > 1 and new[0] in _NEVER_FIRST):
        return False
    return not any((a in fresh or b in fresh or a == b) and _repeats(a, b) for a, b in combinations(new, 2))


def _repeats(one: str, other: str) -> bool:
    short, long = sorted((singular(one), singular(other)), key=len)
    return short == long or (abbreviates(short, long) if len(short) <= 5 else long.startswith(short))


def can_be_written(name: str, words: Words) -> bool:
    """Whether the name compiles, is a carrier, and splits into the words that it was made of."""
    return name.isascii() and is_legal(name.encode()) and split(name) == words


@lru_cache(maxsize=1 << 16)
def pads(change: Change) -> bool:
    """Whether the new name gains a word that says nothing, as `theFile` and `fileObj` do."""
    new, added = change.new, change.added
    if len(new) == 1:
        return bool(added) and new[0] in ("temp", "tmp", "thing", "local", "var", "variable")
    if len(new) > len(change.old):
        added += change.shortened + change.spelled_out
    last = new[-2] if new[-1].isdigit() else new[-1]
    return (new[0] in added and new[0] in _PADDING_BEFORE) or (last in added and last in _PADDING_AFTER)
