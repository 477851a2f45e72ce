"""The labels that a new name earns by its very words, such as `gains head index`. `costs.py` weighs each."""

from collections.abc import Iterator

from model.marking.naming.change import Change
from model.marking.naming.menu import PLACES
from model.marking.naming.proposer import Proposal

Mention = tuple[bool, int]
"""Of a word that only the new name has: whether it is the last, and where the variable's menu has seen it."""


def word_labels(change: Change) -> list[str]:
    """What the two names alone say."""
    old, new = change.old, change.new
    gained, lost = [word for word in new if word not in old], [word for word in old if word not in new]
    return [
        *(f"gains head {word}" if word == new[-1] else f"gains {word}" for word in gained),
        *(f"loses {word}" for word in lost),
        f"swaps {' '.join(lost)} > {' '.join(gained)}",
        f"is {' '.join(new)}",
        f"words {len(old)} > {len(new)}",
    ]


def type_label(type_: str, change: Change) -> str:
    return f"head {change.new[-1]} for {type_}"


def mentions(proposal: Proposal) -> Iterator[Mention]:
    old, new = proposal.change.old, proposal.change.new
    return ((word == new[-1], places) for word, places in zip(new, proposal.places, strict=True) if word not in old)


def mention_labels(mention: Mention) -> list[str]:
    is_head, places = mention
    return [f"{'head' if is_head else 'word'} seen at {bit}" for bit in range(PLACES) if places >> bit & 1]
