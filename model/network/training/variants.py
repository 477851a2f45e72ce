"""Other names that a variable might have had. The embedder learns to get from these to the author's name.

So all that it learns to write is real, and a variant may be clumsy as long as it is for the same thing.
"""

import random
from collections import defaultdict
from collections.abc import Iterator

from model.features.facts import Role, label_of
from model.features.words import Words, camel_case, plural, singular, split
from model.marking.naming.guard import CONTRASTS
from model.marking.naming.usage import Hint, Usage
from model.network.training.synonyms import Synonyms, Weighted

# How often each kind of variant is drawn, where it applies.
_SYNONYM, _PEER, _REPHRASED, _FROM_LABEL, _SHORTER, _INITIALS = 4.0, 3.0, 2.0, 2.0, 1.0, 0.2
_ENOUGH = 3.0
_OTHER_CONTRAST = 0.3  # scales one that gains or loses a word such as `max`
_VERBS = frozenset("get set read find create build compute calculate parse make new to as load with add".split())
_NAMING_ROLES = (Role.TYPE, Role.FROM_NEW, Role.FROM_FIELD, Hint.COLLECTION)
_CONTAINERS = ("list", "set", "array")


def variant(usage: Usage, synonyms: Synonyms, rng: random.Random) -> str | None:
    """One at random. A variable with only weak kinds of variant often gets none."""
    found = variants(usage, synonyms)
    if rng.random() * _ENOUGH >= sum(found.values()):
        return None
    return camel_case(rng.choices(list(found), list(found.values()))[0])


def variants(usage: Usage, synonyms: Synonyms) -> dict[Words, float]:
    """Each with its weight."""
    whole = split(usage.name)
    name, number = (whole[:-1], whole[-1:]) if whole[-1].isdigit() else (whole, ())
    kinds: list[tuple[float, Weighted]] = [
        (_SYNONYM, _with_synonym(name, synonyms)),
        (_PEER, synonyms.peers(usage)),
        (_REPHRASED, dict.fromkeys(_rephrased(name, usage), 1)),
        (_FROM_LABEL, dict.fromkeys(_from_labels(name, usage), 1)),
        (_SHORTER, dict.fromkeys(_shorter(name, usage), 1)),
        (_INITIALS, {("".join(word[0] for word in name),): 1}),
    ]
    told_apart = CONTRASTS.intersection(name)
    weights: defaultdict[Words, float] = defaultdict(float)
    for weight, found in kinds:
        total = sum(found.values())
        for words, count in found.items():
            if words and words != name and words[0].isalpha():
                alike = CONTRASTS.intersection(words) == told_apart
                weights[words + number] += weight * count / total * (1 if alike else _OTHER_CONTRAST)
    return weights


def _with_synonym(name: Words, synonyms: Synonyms) -> Weighted:
    return {
        name[:start] + other + name[start + length :]: count
        for length in (1, 2)
        for start in range(len(name) - length + 1)
        for other, count in synonyms.phrases.get(name[start : start + length], {}).items()
        if len(name) == length or len(other[0]) > 1
    }


def _rephrased(name: Words, usage: Usage) -> Iterator[Words]:
    """`items` and `itemList`, `numItems` and `itemCount`, `empty` and `isEmpty`."""
    *start, head = name
    kind = "array" if usage.type.endswith("]") else "".join(split(usage.type)[-1:])
    if start and head in _CONTAINERS:
        yield *start[:-1], plural(start[-1])
    elif kind in _CONTAINERS and singular(head) != head:
        yield *start, singular(head), kind
    if start and head == "count":
        yield "num", *start[:-1], plural(start[-1])
        yield "number", "of", *start[:-1], plural(start[-1])
    elif start and name[0] in ("num", "number", "n") and singular(head) != head:
        things = name[2:-1] if name[1] == "of" else name[1:-1]
        yield *things, singular(head), "count"
        yield *(("num",) if name[0] == "number" else ("number", "of")), *things, head
    if kind == "boolean":
        yield name[1:] if name[0] in ("is", "should") else ("is", *name)


def _from_labels(name: Words, usage: Usage) -> Iterator[Words]:
    """Names made from the variable's type, its origin or its collection."""
    for fact in (*usage.context[1:], *usage.hints):
        role, label = fact[:1], split(label_of(fact))
        if not label:
            continue
        if role == Hint.COLLECTION:
            label = (*label[:-1], singular(label[-1]))
        if role in (Role.FROM_CALL, Role.ARGUMENT, Hint.RETURNED_BY, Hint.COLLECTION) and label[0] in _VERBS:
            label = label[1:]
        elif role == Hint.OWNER:
            if label_of(usage.context[2]).lower().endswith(name[-1]) and label[-1] not in name:
                yield label[-1], *name
            continue
        elif role not in _NAMING_ROLES or (role == Role.TYPE and usage.type.islower()):
            continue
        if role == Role.TYPE and fact.endswith(b"]"):
            label = (*label[:-1], plural(label[-1]))
        if label and (label[-1] == name[-1] or role != Role.ARGUMENT):
            yield from (label[start:] for start in range(max(0, len(label) - 4), len(label)))
        if role == Role.TYPE and label[-1] not in name:
            yield *name, label[-1]
        if name[0] in label[1:] and (before := label[label.index(name[0], 1) - 1]) not in name:
            yield before, *name


def _shorter(name: Words, usage: Usage) -> Iterator[Words]:
    """The name without one of its words, or with only its last. The last goes only if the type says it."""
    if len(name) > 1:
        yield from (name[:place] + name[place + 1 :] for place in range(len(name) - 1))
        yield name[-1:]
        if any(word.startswith(name[-1]) for word in split(usage.type.replace("[]", "Array"))):
            yield name[:-1]
