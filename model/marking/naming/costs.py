"""What a new name costs: -ln of the chance that a reviewer has nothing to say about it, and more if it may be refused.

The chance is a logistic regression on the signs of `signs.py`, the network's among them, and the labels of `labels.py`.
A second one gives the chance that the name is refused or misleads.
`benchmarks/names/calibrate.py` fits the weights to model-labelled verdicts on the validation repositories.
"""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import compress
from operator import mul
from pathlib import Path
from typing import NamedTuple

from model.marking.naming.change import Change
from model.marking.naming.habits import Habits
from model.marking.naming.labels import (
    kind_of,
    mentions,
    place_labels,
    proposal_labels,
    setting_labels,
    setting_of,
    word_labels,
)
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
_COST_OF_REFUSAL = 20  # tuned with the budget
WEIGHTS = Path(__file__).with_name("costs.tsv")


class Odds(NamedTuple):
    """Log-odds of what a reviewer does about a name."""

    remark: float  # says anything at all
    refusal: float  # asks for another, or is misled

    @property
    def cost(self) -> float:
        refused = 1 / (1 + math.exp(-self.refusal))
        return max(0.01, round(math.log1p(math.exp(self.remark)) + _COST_OF_REFUSAL * refused, 2))


def _fitted() -> dict[str, complex]:
    """A complex number holds both weights, the remark's as its real part, so that one quick `sum` adds both up."""
    rows = (line.split("\t") for line in WEIGHTS.read_text("utf-8").splitlines()[1:])
    return {name: complex(float(remark), float(refusal)) for name, remark, refusal in rows}


_FITTED = _fitted()  # without the labels that were too rare to fit
_OF_WORDS, _IN_MEMBER, _IN_WORK = (
    [_FITTED.get(sign, 0) for sign in signs._fields] for signs in (WordSigns, MemberSigns, WorkSigns)
)


def _weighed(signs: tuple[float, ...], weights: list[complex]) -> complex:
    return sum(map(mul, compress(weights, signs), filter(None, signs)), 0j)


def _labelled(labels: Iterable[str]) -> complex:
    return sum(filter(None, map(_FITTED.get, labels)), 0j)


@lru_cache(maxsize=1 << 16)
def _weight_of_words(change: Change) -> complex:
    return _weighed(word_signs(change), _OF_WORDS) + _labelled(word_labels(change))


@lru_cache(maxsize=1 << 16)
def _weight_of_places(kind: str, is_head: bool, places: int) -> complex:
    return _labelled(place_labels(kind, is_head, places))


@lru_cache(maxsize=1 << 16)
def _weight_in_setting(word: str, setting: tuple[str, ...]) -> complex:
    return _labelled(setting_labels(word, setting))


def odds_in_member(usage: Usage, proposal: Proposal, neighbours: Neighbours) -> Odds:
    """The odds before the rest of the work is looked at."""
    total = _weighed(member_signs(usage, proposal, neighbours), _IN_MEMBER)
    total += _weight_of_words(proposal.change) + _labelled(proposal_labels(usage, proposal))
    kind, setting = kind_of(proposal.change), setting_of(usage)
    for word, is_head, places in mentions(proposal):
        total += _weight_of_places(kind, is_head, places) + _weight_in_setting(word, setting)
    return Odds(total.real, total.imag)


def odds_in_work(usage: Usage, proposal: Proposal, in_member: Odds, habits: Habits) -> Odds:
    total = complex(*in_member) + _weighed(work_signs(usage, proposal, habits), _IN_WORK)
    return Odds(total.real, total.imag)
