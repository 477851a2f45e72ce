"""Each carrier's candidates: the proposed names that its member leaves free, and that read back."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from model.features.facts import Role
from model.features.formats import SYMBOLS
from model.features.graphs import bare
from model.features.words import split, without_digits
from model.java.program import JavaFile, Member, Variable
from model.java.rename import lexers_agree, taken_names
from model.marking.naming import guard
from model.marking.naming.costs import Odds, odds_in_member
from model.marking.naming.menu import menu_for
from model.marking.naming.proposer import Proposal, Proposer, guarded
from model.marking.naming.siblings import counterpart, declared_in, leaders_in, other_letters, stem_of
from model.marking.naming.signs import Neighbours
from model.marking.naming.usage import Usage, usages_of
from model.reading.extractor import Extractor

MARGIN = 0.5
"""By how much a name's symbol must lead, in logits. Another batch moves a score by less than 0.001."""
_OWN_MARGIN = 0.01  # for a variable's own name as an option
_WORSE_THAN_PADDING = 0  # log-odds of a refusal. A padded name is dull, but true
_LENDERS = 4  # the first siblings of a family, whose proposals the others borrow
# Log-probabilities of names that the network did not write; set by judgement.
_DOUBT_OF_BORROWED, _LIKELIHOOD_OF_A_LETTER = 1, -4.0
_PADDINGS = (("the {}", "{} value", "{} val", "{} obj"), ("local {}", "my {}", "{} ref", "{} var", "{} item", "tmp {}"))


class Candidate(NamedTuple):
    name: bytes
    symbol: int
    proposal: Proposal
    odds: Odds

    @property
    def may_be_an_option(self) -> bool:
        return self.beats_padding and not guard.pads(self.proposal.change)

    @property
    def beats_padding(self) -> bool:
        return self.odds.refusal < _WORSE_THAN_PADDING


@dataclass(slots=True)
class Carrier:
    variable: Variable
    usage: Usage  # a numbered sibling's is under its stem, for which new names are sought
    taken: frozenset[bytes]
    neighbours: Neighbours
    leader: Variable | None  # the first of the siblings that it changes with, or itself. None if it may not change
    symbol: int | None = None  # that its own name reads as
    reads_clearly: bool = False  # whether its own name passes the read-back as a new one must
    candidates: list[Candidate] = field(default_factory=list)
    padded: list[tuple[bytes, int]] = field(default_factory=list)  # names and symbols, only ever for palettes

    @property
    def follows(self) -> bool:
        """Whether another sibling carries the symbol for both, so that its own may be any."""
        return self.leader not in (None, self.variable)

    def numbered(self, stem: str) -> bytes:
        """A new name, with the number that tells this variable from its siblings."""
        return stem.encode() + self.variable.name[len(self.usage.name) :]

    def names(self) -> dict[bytes, int]:
        """Its own name and each candidate that may be an option, with their symbols."""
        if self.symbol is None:
            return {}
        others = {c.name: c.symbol for c in self.candidates if c.may_be_an_option}
        return {self.variable.name: self.symbol, **others}


class CandidateFinder:
    def __init__(self, proposer: Proposer, extractor: Extractor) -> None:
        self.proposer, self.extractor = proposer, extractor

    def find(self, files: Sequence[JavaFile], palettes: bool = True) -> list[list[list[Carrier]]]:
        """For each file, the carriers of each member. They depend on nothing outside their member.

        Only for `palettes` are names padded, and sought for the siblings that the default mark leaves alone.
        """
        found = [[carriers for member in file.members if (carriers := carriers_of(file, member))] for file in files]
        carriers = [carrier for members in found for carriers in members for carrier in carriers]
        self._read_own(carriers)
        carriers = [carrier for carrier in carriers if palettes or carrier.leader]
        free = [
            (carrier, name, proposal)
            for carrier, proposals in self.proposals_for(carriers)
            for proposal in proposals
            if (name := carrier.numbered(proposal.name)) not in carrier.taken
            and (palettes or not guard.pads(proposal.change))
        ]
        for (carrier, name, proposal), symbol in zip(free, self._read_back([row[:2] for row in free]), strict=True):
            if symbol is not None and (carrier.follows or not (symbol == carrier.symbol and carrier.reads_clearly)):
                odds = odds_in_member(carrier.usage, proposal, carrier.neighbours)
                carrier.candidates.append(Candidate(name, symbol, proposal, odds))
        for paddings in _PADDINGS if palettes else ():
            self._pad([carrier for carrier in carriers if _lacks_a_symbol(carrier)], paddings)
        return found

    def proposals_for(self, carriers: Sequence[Carrier]) -> Iterator[tuple[Carrier, list[Proposal]]]:
        proposals = self.proposer.propose(carrier.usage for carrier in carriers)
        families: defaultdict[Variable, list[Carrier]] = defaultdict(list)
        for carrier in carriers:
            families[carrier.leader or carrier.variable].append(carrier)
        for family in families.values():
            for carrier in family:
                lenders = [other.usage for other in family[:_LENDERS] if other is not carrier]
                borrowed = _borrowed(carrier.usage, lenders, proposals) if lenders else []
                yield carrier, proposals[carrier.usage] + borrowed

    def _read_own(self, carriers: list[Carrier]) -> None:
        trials = [(carrier, carrier.variable.name) for carrier in carriers]
        for carrier, ((symbol, lead), stripped) in zip(carriers, self._read(trials), strict=True):
            carrier.symbol = symbol if lead >= _OWN_MARGIN else None
            carrier.reads_clearly = _agreed((symbol, lead), stripped) is not None

    def _pad(self, carriers: list[Carrier], paddings: Sequence[str]) -> None:
        """Raw mode needs a name for every symbol, even where there is no good one."""
        trials = [(carrier, name) for carrier in carriers for name in _padded(carrier, paddings)]
        for (carrier, name), symbol in zip(trials, self._read_back(trials), strict=True):
            if symbol is not None:
                carrier.padded.append((name, symbol))

    def _read_back(self, trials: Sequence[tuple[Carrier, bytes]]) -> list[int | None]:
        """The symbol that each name reads as by a margin, both in its context and with that stripped away."""
        return [_agreed(whole, stripped) for whole, stripped in self._read(trials)]

    def _read(self, trials: Sequence[tuple[Carrier, bytes]]) -> list[tuple[tuple[int, float], tuple[int, float]]]:
        """Each name's symbol and its lead, in the whole context and in the stripped one."""
        views: dict[tuple[bytes, ...], int] = {}
        numbers, last, stripped = [], None, []
        for carrier, name in trials:
            if carrier is not last:
                last, stripped = carrier, bare(carrier.usage.context)
            for context in (carrier.usage.context, stripped):
                numbers.append(views.setdefault((Role.NAME + name, *context), len(views)))
        scores, symbols = self.extractor.logits(self.extractor.weights.vocabulary.graphs(views)).topk(2)
        read = list(zip(symbols[:, 0].tolist(), (scores[:, 0] - scores[:, 1]).tolist(), strict=True))
        return [(read[whole], read[part]) for whole, part in zip(numbers[::2], numbers[1::2], strict=True)]


def _borrowed(usage: Usage, lenders: Sequence[Usage], proposals: Mapping[Usage, list[Proposal]]) -> list[Proposal]:
    """More names for a sibling, so that its family has some in common: above all the counterparts of the others'."""
    names = dict.fromkeys(other_letters(usage.name), _LIKELIHOOD_OF_A_LETTER)
    for lender in lenders:
        for proposal in proposals[lender]:
            if words := counterpart(proposal.change.new, lender.name, usage.name):
                names[words] = proposal.likelihood - _DOUBT_OF_BORROWED
    for proposal in proposals[usage]:
        names.pop(proposal.change.new, None)
    return guarded(usage, menu_for(usage, usage.name), names)


def _agreed(whole: tuple[int, float], stripped: tuple[int, float]) -> int | None:
    return whole[0] if whole[0] == stripped[0] and whole[1] >= MARGIN <= stripped[1] else None


def carriers_of(file: JavaFile, member: Member) -> list[Carrier]:
    """A member's carriers, as yet without candidates."""
    functions = [function for function in member.functions if any(v.carrier for v in function.variables)]
    if not functions or not lexers_agree(file, member):
        return []
    taken, carriers = taken_names(file, member), []
    for function in functions:
        everything = list(declared_in(function))
        leaders, declared = leaders_in(everything), {(each.name, each.type) for each in everything}
        heads = Counter(
            word for name in {name for name, _ in declared} for word in without_digits(name.decode("latin-1"))[-1:]
        )
        neighbours = Neighbours(heads, Counter(type_ for _, type_ in declared))
        for variable, usage in zip(function.variables, usages_of(function, file.source.text), strict=True):
            if variable.carrier:
                named = usage._replace(name=stem_of(variable.name).decode()) if leaders.get(variable) else usage
                carriers.append(Carrier(variable, named, taken, neighbours, leaders.get(variable, variable)))
    return carriers


def _lacks_a_symbol(carrier: Carrier) -> bool:
    symbols = {c.symbol for c in carrier.candidates if c.beats_padding} | {s for _, s in carrier.padded}
    return len(symbols | {carrier.symbol} if carrier.reads_clearly else symbols) < SYMBOLS


def _padded(carrier: Carrier, paddings: Sequence[str]) -> Iterator[bytes]:
    old = carrier.usage.name
    for padding in paddings:
        words = tuple(padding.format(" ".join(split(old))).split())
        name = guard.spell(words, old)
        whole = carrier.numbered(name)
        if len(set(words)) == len(words) and guard.can_be_written(name, words) and whole not in carrier.taken:
            yield whole
