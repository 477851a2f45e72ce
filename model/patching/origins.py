"""Where each token of a patched file comes from: its old place, or code that was moved or copied."""

import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from model.patching.outline import Outline
from model.patching.pairs import FilePair
from model.patching.tokens import common_runs

UNCHANGED = sys.maxsize
"""The strength of a token on a line that the patch left alone."""

SURELY_COPIED = 10
"""The strength from which a likeness is taken for more than chance: about one statement. Chosen by hand."""

# All chosen by hand.
_SHORTEST_MOVE = 30  # tokens in a row from which code that moves in the original keeps its mark: a few statements
_IN_PLACE_BONUS = 8  # a token of an edited line stays with that line, unless other code matches by this much more
_MOST_PLACES = 20  # tried in one file for one seed, since tables repeat theirs thousands of times


class Origin(NamedTuple):
    pair: FilePair
    token: int  # an index into the tokens of the pair's source
    strength: int  # grows with the length of the code that matches around it


def origins_of(patched: Outline, own: FilePair, others: Sequence[FilePair], to_copy: bool) -> list[Origin | None]:
    """The best origin of each token.

    No mark may reach the original. So on the way there every match counts, one with the token's own name and
    spelling beats a longer one without, and of two equal ones the marked one wins.
    """
    origins: list[Origin | None] = [None] * len(patched.tokens)

    def rank(origin: Origin, index: int) -> tuple[bool, int, bool]:
        if to_copy or not SURELY_COPIED <= origin.strength < UNCHANGED:
            return is_unchanged(origin), origin.strength, False
        alike = origin.pair.source.written[origin.token] == patched.written[index]
        return alike, origin.strength, origin.token in origin.pair.changed_tokens

    def offer(pair: FilePair, old: int, new: int, length: int, strength: int) -> None:
        for step in range(length):
            known, offered = origins[new + step], Origin(pair, old + step, strength)
            if known is None or rank(known, new + step) < rank(offered, new + step):
                origins[new + step] = offered

    for old, new, length, whole_lines in common_runs(own.source.tokens, patched.tokens, own.source.keys, patched.keys):
        strength = UNCHANGED if whole_lines else _likeness(own.source, old, patched, new, length) + _IN_PLACE_BONUS
        offer(own, old, new, length, strength)
    changed = [index for index, origin in enumerate(origins) if not is_unchanged(origin)]
    seeds = [(index, patched.seed(index)) for index in changed]
    for pair in dict.fromkeys((own, *others)):
        for old, new, length in _copies(pair.source, patched, seeds):
            if length >= _SHORTEST_MOVE or not to_copy:
                offer(pair, old, new, length, _likeness(pair.source, old, patched, new, length))
    return origins


def is_unchanged(origin: Origin | None) -> bool:
    return origin is not None and origin.strength == UNCHANGED


def _copies(
    source: Outline, patched: Outline, seeds: list[tuple[int, tuple[bytes, ...]]]
) -> Iterator[tuple[int, int, int]]:
    """Each longest run of equal keys that starts at a seed: its start in both files, and its length."""
    reached: dict[int, int] = {}  # for each distance between the files, where its last run ended
    for new, seed in seeds:
        for old in source.seeds.get(seed, ())[:_MOST_PLACES]:
            if new < reached.get(new - old, 0):
                continue
            length, limit = len(seed), min(len(source.keys) - old, len(patched.keys) - new)
            while length < limit and source.keys[old + length] == patched.keys[new + length]:
                length += 1
            reached[new - old] = new + length
            yield old, new, length


def _likeness(source: Outline, old: int, patched: Outline, new: int, length: int) -> int:
    """How many tokens of a run are the same, names included, and follow the same spelling."""
    return sum(source.written[old + step] == patched.written[new + step] for step in range(length))
