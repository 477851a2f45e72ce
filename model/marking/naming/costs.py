"""What a new name costs: -ln of the chance that a reviewer has nothing to say about it, and more if it may be refused.

The chance is a logistic regression on the signs of `signs.py`, the network's among them, and the labels of `labels.py`.
A second one gives the chance that the name is refused or misleads.
`benchmarks/names/calibrate.py` fits the weights to model-labelled verdicts on the validation repositories.
"""

import math
from collections.abc import Iterable
from functools import lru_cache
from operator import mul
from pathlib import Path
from typing import NamedTuple

from model.marking.naming.change import Change
from model.marking.naming.habits import Habits
from model.marking.naming.labels import Mention, mention_labels, mentions, type_label, word_labels
from model.marking.naming.proposer import Proposal
from model.marking.naming.signs import (
    MemberSigns,
    Neighbours,
    WordSigns,
    WorkSigns,
    member_signs,
    word_signs,
    work_signs,
)
from model.marking.naming.usage import Usage

MOST_REFUSAL = 0
"""A name with higher log-odds of being refused is no option. Any lower, and files of 20 carriers run short of bits."""
_COST_OF_REFUSAL = 10  # tuned with the budget
WEIGHTS = Path(__file__).with_name("costs.tsv")


class Odds(NamedTuple):
    """Log-odds of what a reviewer does about a name."""

    remark: float  # says anything at all
    refusal: float  # asks for another, or is misled

    @property
    def cost(self) -> float:
        refused = 1 / (1 + math.exp(-self.refusal))
        return max(0.01, round(math.log1p(math.exp(self.remark)) + _COST_OF_REFUSAL * refused, 2))


def _fitted() -> dict[str, Odds]:
    rows = (line.split("\t") for line in WEIGHTS.read_text("utf-8").splitlines()[1:])
    return {name: Odds(float(remark), float(refusal)) for name, remark, refusal in rows}


_FITTED = _fitted()
_NOTHING = Odds(0, 0)  # the weight of a label that was too rare to fit
_Columns = tuple[list[float], list[float]]


def _columns(signs: tuple[str, ...]) -> _Columns:
    weights = [_FITTED.get(sign, _NOTHING) for sign in signs]
    return [each.remark for each in weights], [each.refusal for each in weights]


_OF_WORDS, _IN_MEMBER, _IN_WORK = (_columns(signs._fields) for signs in (WordSigns, MemberSigns, WorkSigns))


def _weighed(signs: tuple[float, ...], columns: _Columns) -> Odds:
    return Odds(sum(map(mul, columns[0], signs)), sum(map(mul, columns[1], signs)))


def _total(parts: Iterable[Odds]) -> Odds:
    remark = refusal = 0.0
    for part in parts:
        remark += part.remark
        refusal += part.refusal
    return Odds(remark, refusal)


def _labelled(labels: Iterable[str]) -> Odds:
    return _total(_FITTED.get(label, _NOTHING) for label in labels)


@lru_cache(maxsize=1 << 16)
def _odds_of_words(change: Change) -> Odds:
    return _total((_weighed(word_signs(change), _OF_WORDS), _labelled(word_labels(change))))


@lru_cache(maxsize=1 << 12)
def _odds_of_mention(mention: Mention) -> Odds:
    return _labelled(mention_labels(mention))


def odds_in_member(usage: Usage, proposal: Proposal, neighbours: Neighbours) -> Odds:
    """The odds before the rest of the work is looked at."""
    signs = _weighed(member_signs(usage, proposal, neighbours), _IN_MEMBER)
    of_type = _FITTED.get(type_label(usage.type, proposal.change), _NOTHING)
    return _total((signs, of_type, _odds_of_words(proposal.change), *map(_odds_of_mention, mentions(proposal))))


def odds_in_work(usage: Usage, proposal: Proposal, in_member: Odds, habits: Habits) -> Odds:
    return _total((in_member, _weighed(work_signs(usage, proposal, habits), _IN_WORK)))
