"""The labels that a new name earns by its very words, such as `gains head index`. `costs.py` weighs each."""

from functools import lru_cache

from model.features.facts import label_of
from model.features.words import split
from model.marking.naming.change import Change
from model.marking.naming.menu import PLACES
from model.marking.naming.proposer import Proposal
from model.marking.naming.usage import Hint, Usage

Mention = tuple[str, bool, int]
"""A word that only the new name has, whether it is the last, and where the variable's menu has seen it."""


def word_labels(change: Change) -> list[str]:
    """What the two names alone say."""
    old, new = change.old, change.new
    gained, lost = [word for word in new if word not in old], [word for word in old if word not in new]
    return [
        *(f"gains head {word}" if word == new[-1] else f"gains {word}" for word in gained),
        *(f"gains {word} from {old[-1]}" for word in gained),
        *(f"loses {word}" for word in lost),
        f"swaps {' '.join(lost)} > {' '.join(gained)}",
        f"is {' '.join(new)}",
        f"words {len(old)} > {len(new)}",
        kind_of(change),
    ]


@lru_cache(maxsize=1 << 16)
def kind_of(change: Change) -> str:
    """One of a few dozen kinds of change, such as `2 letters, drops all, new head`."""
    old = f"{min(len(change.old[0]), 4)} letters" if len(change.old) == 1 else "compound"
    dropped = "all" if len(change.dropped) == len(change.old) else "some" if change.dropped else "none"
    return f"{old}, drops {dropped}, {'new' if change.new[-1] in change.added else 'old'} head"


def proposal_labels(usage: Usage, proposal: Proposal) -> tuple[str, ...]:
    band = f"likelihood {round(max(proposal.likelihood, -10) / 2) * 2}"
    return f"head {proposal.change.new[-1]} for {usage.type}", band, f"{kind_of(proposal.change)}, {band}"


def mentions(proposal: Proposal) -> list[Mention]:
    old, new = proposal.change.old, proposal.change.new
    return [(w, w == new[-1], places) for w, places in zip(new, proposal.places, strict=True) if w not in old]


def place_labels(kind: str, is_head: bool, places: int) -> list[str]:
    """Where a mentioned word was seen, in any change and in one of this kind."""
    seen = [f"seen at {bit}" for bit in range(PLACES) if places >> bit & 1] or ["seen nowhere"]
    return [f"{prefix}{'head' if is_head else 'word'} {where}" for prefix in ("", f"{kind}, ") for where in seen]


@lru_cache(maxsize=1 << 8)
def setting_of(usage: Usage) -> tuple[str, ...]:
    """What a word has to be true of: the variable's kind, type, origin, situation and the roles that it plays."""
    kind, type_, origin, *uses = usage.context
    situations = [label_of(hint) for hint in usage.hints if hint.startswith(Hint.SITUATION)]
    roles = sorted({chr(fact[0]) for fact in (origin, *uses)})
    heads = [f"{role} {''.join(split(label_of(fact))[-1:])}" for role, fact in (("type", type_), ("origin", origin))]
    return label_of(kind), *heads, *situations, *(f"role {role}" for role in roles)


def setting_labels(word: str, setting: tuple[str, ...]) -> list[str]:
    return [f"{word} with {each}" for each in setting]
