"""The signs by which a new name is judged. `costs.py` weighs them."""

import math
from collections import Counter
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from model.features.facts import Role, label_of
from model.features.words import Words, singular, split
from model.marking.naming.change import Change
from model.marking.naming.guard import CONTRASTS
from model.marking.naming.habits import Habits
from model.marking.naming.menu import places_of
from model.marking.naming.proposer import Proposal
from model.marking.naming.usage import Hint, Usage

_IN_TYPE = places_of(Role.TYPE, Role.FROM_NEW)
_IN_ORIGIN = places_of(Role.FROM_CALL, Role.FROM_FIELD, Hint.COLLECTION, Hint.TYPE_ARGUMENT, Hint.OWNER)
_CONTAINERS = frozenset("list set map array arr str string bytes".split())
_MASS_NOUNS = _CONTAINERS | set("data buf buffer content input output payload result collection".split())
_PLAIN_TYPES = frozenset(("", *"int long short byte char float double boolean String Object".split()))
_BLAND = frozenset("result res ret value val obj object item element elem data tmp temp".split())


class Neighbours(NamedTuple):
    """Of the variables of one function, how many end in each word and how many have each type."""

    heads: Counter[str]
    types: Counter[bytes]


class WordSigns(NamedTuple):
    """What the two names alone say."""

    one_letter: bool
    two_letters: bool
    words_shortened: int
    words_spelled_out: int
    words_dropped: int
    head_dropped: bool
    all_replaced: bool
    number_changed: bool
    clipped_words: int  # new words of three letters or fewer, or with no vowel
    container_added: bool
    bland: bool
    old_is_vague: bool
    vague_replaced: bool
    letters_past_20: int
    shrinkage: float  # the logarithm of how many times shorter it is
    growth: float  # or longer
    head_added: bool
    only_respelled: bool
    keeps_stub: bool  # a name of three letters or fewer becomes a part of the new one
    words_moved: bool
    contrast_added: bool
    ends_early: bool  # it is the old name's first words


class MemberSigns(NamedTuple):
    """What the network and the variable's function say."""

    constant: int
    likelihood: float
    added_from_type: int
    added_from_origin: int
    added_from_nearby: int
    added_from_nowhere: int
    stray_stubs: int  # added words of three letters or fewer that the context never spells
    says_only_type: bool
    ends_type: bool  # the new name is the type's last words
    ends_origin: bool  # or those of its origin
    has_head_of_type: bool
    head_from_inside_type: bool  # as `http` is, for an `HttpEntity`
    wrong_number: bool  # a plural for one thing, or a singular for many
    new_head_for_plain_type: bool
    new_pairs: int  # of neighbouring words, that neither the old name nor the type nor the origin has
    dropped_only_type: bool
    dropped_beside_rival: bool
    head_of_another: bool
    loses_head_of_plain_type: bool
    is_counter: bool
    is_caught: bool


class WorkSigns(NamedTuple):
    """What the rest of the work says. Counts are on a log scale."""

    name_used: float
    used_for_type: float
    used_for_call: float
    unused_words: int
    unused_pairs: int


def word_signs(change: Change) -> WordSigns:
    old, new = change.old, change.new
    letters, vague = sum(map(len, new)), len(old) == 1 and (len(old[0]) <= 3 or old[0] in _BLAND)
    replaced, lengthening = len(change.dropped) == len(old), math.log(letters / sum(map(len, old)))
    return WordSigns(
        one_letter=letters == 1,
        two_letters=letters == 2,
        words_shortened=len(change.shortened),
        words_spelled_out=len(change.spelled_out),
        words_dropped=0 if vague else len(change.dropped),
        head_dropped=not vague and old[-1] in change.dropped and old[-1] not in _CONTAINERS,
        all_replaced=replaced and not vague,
        number_changed=_changes_number(change),
        clipped_words=sum(len(w) <= 3 or not set(w) & set("aeiouy") for w in change.added + change.shortened),
        container_added=len(new) > 1 and new[-1] in change.added and new[-1] in _CONTAINERS,
        bland=len(new) == 1 and new[0] in _BLAND,
        old_is_vague=vague,
        vague_replaced=vague and replaced,
        letters_past_20=max(0, letters - max(20, sum(map(len, old)))),
        shrinkage=max(0, -lengthening),
        growth=max(0, lengthening),
        head_added=new[-1] in change.added and new[-1] not in _CONTAINERS,
        only_respelled=not change.added and not change.dropped,
        keeps_stub=len(old) == 1 and len(old[0]) <= 3 and old[0] in new,
        contrast_added=not CONTRASTS.isdisjoint(change.added),
        words_moved=[word for word in old if word in new] != [word for word in new if word in old],
        ends_early=new == old[: len(new)],
    )


def _changes_number(change: Change) -> bool:
    """`file` to `files`, but not `files` to `fileList`."""
    return bool(change.renumbered) and not change.added and not change.dropped


@lru_cache(maxsize=1 << 16)
def _pairs(words: Words) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(words))


@lru_cache(maxsize=1 << 16)
def _has_wrong_number(head: str, type_: str) -> bool:
    if type_.endswith(("[]", "List", "Set", "Collection")):
        return singular(head) == head and head not in _MASS_NOUNS
    return singular(head) != head and not type_.endswith(("s", "Map"))


def member_signs(usage: Usage, proposal: Proposal, neighbours: Neighbours) -> MemberSigns:
    change, type_ = proposal.change, split(usage.type)
    sources = [0, 0, 0, 0]  # added words that the type spells, the origin, another fact, or nothing
    for word, places in zip(change.new, proposal.places, strict=True):
        if word in change.added:
            sources[0 if places & _IN_TYPE else 1 if places & _IN_ORIGIN else 2 if places else 3] += 1
    lost = [word for word in change.dropped if word not in type_ and len(word) > 2 and word not in _BLAND]
    head, origin = change.new[-1], split(label_of(usage.context[2]))
    known = _pairs(change.old) | _pairs(type_) | _pairs(origin)
    return MemberSigns(
        1,
        max(proposal.likelihood, -10),
        added_from_type=sources[0],
        added_from_origin=sources[1],
        added_from_nearby=sources[2],
        added_from_nowhere=sources[3],
        stray_stubs=sum(
            len(w) <= 3 and w in change.added for w, p in zip(change.new, proposal.places, strict=True) if not p
        ),
        says_only_type=all(word in type_ for word in change.new),
        ends_type=change.new == type_[-len(change.new) :],
        ends_origin=change.new == origin[-len(change.new) :],
        has_head_of_type=type_[-1:] == (head,),
        head_from_inside_type=head != change.old[-1] and head in type_[:-1],
        wrong_number=head != change.old[-1] and _has_wrong_number(head, usage.type),
        new_head_for_plain_type=head in change.added and usage.type in _PLAIN_TYPES,
        new_pairs=len(_pairs(change.new) - known) if change.added else 0,
        dropped_only_type=bool(change.dropped) and not lost,
        dropped_beside_rival=bool(lost) and neighbours.types[usage.context[1][1:]] > 1,
        head_of_another=neighbours.heads[head] > (head == change.old[-1]) and len(change.new) == 1,
        loses_head_of_plain_type=change.old[-1] in lost and usage.type in _PLAIN_TYPES,
        is_counter=Hint.SITUATION + b"counter" in usage.hints,
        is_caught=usage.context[0] == Role.KIND + b"catch",
    )


def work_signs(usage: Usage, proposal: Proposal, habits: Habits) -> WorkSigns:
    name, origin, change = proposal.name, usage.context[2], proposal.change
    call = label_of(origin) if origin.startswith(Role.FROM_CALL) else "?"
    return WorkSigns(
        name_used=math.log1p(min(habits.names[name], 20)),
        used_for_type=math.log1p(min(habits.by_type[usage.type, name], 20)),
        used_for_call=math.log1p(min(habits.by_call[call, name], 20)),
        unused_words=sum(word not in habits.words for word in change.new if word not in change.old),
        unused_pairs=len(_pairs(change.new) - _pairs(change.old) - habits.pairs),
    )
