"""The guard. A menu holds the pieces that the decoder may write for a variable, and where each may stand.

A name is a path through the menu: perhaps a prefix; then another whole name, or pieces that cover each old word
once and in order and perhaps a suffix; and the end.
No path can lose a word that tells the variable from its neighbours.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations, product
from typing import NamedTuple

from model import words
from model.java.rename import is_legal
from model.naming import affixes, replacements
from model.naming.edits import FILLER_WORDS, WORDLIKE, Clues, Edit, Source
from model.naming.lexicon import Lexicon
from model.naming.usage import Usage
from model.words import Words

MAX_CHOICES = 48
MAX_EDITS = 2
MAX_PARTS = 4  # of an old name; a longer one's middle words stay together
MAX_STEPS = MAX_PARTS + 3
MIN_QUALITY = 0.25
_SECOND_EDIT = 0.75  # what a second edit costs beyond its own quality
_LONG = 20  # letters; a name that grows past this loses quality with each

# A last digit tells variables apart, unless it is part of a term.
_NUMBERED = re.compile(r"(.*[a-z])(?<!md|Md)(?<!sha|Sha|utf|Utf|log|Log|pow|Pow|ipv|Ipv|qrt)(_?\d|\d+_\d+)")
_SNAKE = re.compile("_[A-Za-z]")
_CALL = re.compile("(is|has|get|set)[A-Z_]")  # `isStream` for `is` would read as a question
_REDUNDANT = (FILLER_WORDS | {"result", "values"}, frozenset(("n", "num", "number", "count", "cnt")))

Path = tuple[int, ...]


class Choice(NamedTuple):
    words: Words
    source: Source
    quality: float
    earliest: int  # it may follow a choice whose `end` lies from here
    latest: int  # to here
    end: int


@dataclass(frozen=True)
class Menu:
    usage: Usage
    choices: list[Choice]  # the first is the end
    number: str  # the old name's last digit, which every name keeps or spells as an ordinal
    lexicon: Lexicon

    def name(self, path: Sequence[int]) -> str | None:
        """The name that a path spells, if it is a new one that the guard allows."""
        pieces = [word for step in path for word in self.choices[step].words]
        number = "" if self.choices[path[0]].source is Source.ORDINAL else self.number
        if _SNAKE.search(self.usage.name):
            name = "_".join(pieces).lower() + number
        else:
            name = pieces[0].lower() + "".join(piece[0].upper() + piece[1:] for piece in pieces[1:]) + number
        if name == self.usage.name or not is_legal(name.encode()) or self.quality(path) < MIN_QUALITY:
            return None
        if _CALL.match(name) and not _CALL.match(self.usage.name) and "#bool" not in self.usage.terms:
            return None
        return None if self._clashes([self.choices[step] for step in path[:-1]]) else name

    def quality(self, path: Sequence[int]) -> float:
        edits = [choice.quality for step in path if (choice := self.choices[step]).source > Source.KEPT]
        letters = sum(len(word) for step in path for word in self.choices[step].words)
        growth = max(0, letters - max(_LONG, len(self.usage.name) + 3))
        return math.prod(edits) * _SECOND_EDIT ** (len(edits) - 1) * 0.96**growth

    def paths(self) -> Iterator[Path]:
        """Every path of one edit or two, about in order of quality."""
        choices = self.choices
        kept = [step for step, choice in enumerate(choices) if choice.source is Source.KEPT]
        edits = [step for step, choice in enumerate(choices) if choice.source > Source.KEPT]
        ranked: list[tuple[float, Path]] = [(choices[step].quality, (step,)) for step in edits]
        ranked += (
            (choices[a].quality * choices[b].quality * _SECOND_EDIT, (a, b))
            for a, b in permutations(edits, 2)
            if choices[a].end <= choices[b].latest
        )
        for _, steps in sorted(ranked, reverse=True):
            rest = (k for k in kept if not any(choices[e].latest <= choices[k].latest < choices[e].end for e in steps))
            yield *sorted((*steps, *rest), key=lambda step: choices[step].latest), 0

    def _clashes(self, choices: list[Choice]) -> bool:
        """Whether there are too many edits, or a new word is a fragment or says again what another says."""
        edits = [choice for choice in choices if choice.source is not Source.KEPT]
        if len(edits) > MAX_EDITS or any(self.lexicon.alike(*two) for e in edits for two in combinations(e.words, 2)):
            return True
        if len(edits) > 1 and not all(len(word) > 2 and self.lexicon.is_word(word) for e in edits for word in e.words):
            return True
        if len(edits) > 1 and choices[0].latest == 0 and self.lexicon.parts_of_speech.get(choices[1].words[0]) == "a":
            return True  # `textCurrentChunk`
        for first, second in combinations(choices, 2):
            if first.source is not Source.KEPT or second.source is not Source.KEPT:
                for a, b in product(map(str.lower, first.words), map(str.lower, second.words)):
                    if self.lexicon.alike(a, b) or _redundant(a, b):
                        return True
        return False


def _redundant(first: str, second: str) -> bool:
    if any(first in group and second in group for group in _REDUNDANT):
        return True
    short, long = sorted((first, second), key=len)
    return len(short) >= 3 and (long.startswith(short[:5]) or long.endswith(short))


def menu_for(usage: Usage, lexicon: Lexicon) -> Menu:
    numbered = _NUMBERED.fullmatch(usage.name)
    stem, number = numbered.groups() if numbered else (usage.name, "")
    if (word := words.split(stem)[-1]) not in lexicon.parts_of_speech and WORDLIKE.fullmatch(word):
        stem, number = usage.name, ""  # `bzip2`
    pieces = tuple(words.pieces(stem))
    clues = Clues(usage, words.split(stem), lexicon)
    # Each part is a range of the old words. Part i lies between positions i + 1 and i + 2.
    starts = list(range(len(pieces))) if len(pieces) <= MAX_PARTS else [0, 1, len(pieces) - 2, len(pieces) - 1]
    parts = list(zip(starts, [*starts[1:], len(pieces)], strict=True))
    last = len(parts) + 1

    def placed(found: Iterable[Edit], start: int, end: int) -> list[Choice]:
        return [Choice(*edit, 0 if start == 1 else start, start, end) for edit in found]

    fixed = [Choice((), Source.END, 1.0, last, last + 1, last + 2)]
    whole = (edit for edit in replacements.whole_names(clues) if edit.words != clues.words)
    optional = (
        placed(affixes.prefixes(clues), 0, 1)
        + placed(whole, 1, last + 1)
        + placed(affixes.suffixes(clues), last, last + 1)
    )
    optional += placed(affixes.ordinal(clues, number), 0, 1)
    for position, (start, end) in enumerate(parts, 1):
        fixed += placed([Edit(pieces[start:end], Source.KEPT, 1.0)], position, position + 1)
        if end == start + 1:
            optional += placed(replacements.synonyms(clues, start), position, position + 1)
    distinct = {(c.words, c.latest, c.end): c for c in sorted(optional, key=lambda choice: choice.quality)}
    optional = sorted((c for c in distinct.values() if c.quality >= MIN_QUALITY), key=lambda c: -c.quality)
    return Menu(usage, (fixed + optional)[:MAX_CHOICES], number, lexicon)
