"""Options: for each carrier, its own name and up to three others that would pass review, each with its cost."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from model.java import grammar as g
from model.java.grammar import optional_child
from model.java.program import Variable
from model.marking.naming.candidates import Candidate, Carrier
from model.marking.naming.costs import MOST_REFUSAL, odds_in_work
from model.marking.naming.habits import Habits
from model.marking.naming.siblings import stay_related
from model.marking.plan import Option

_HOLDS_FIELDS = frozenset(
    (*g.TYPE_DECLARATIONS, "class_body", "interface_body", "enum_body", "enum_body_declarations", "formal_parameters")
) | {"annotation_type_body", "field_declaration", "constant_declaration", "local_variable_declaration", "enum_constant"}


def options_of(
    carriers: Sequence[Carrier], habits: Habits, fields: set[bytes], was_offered: Callable[[Variable, bytes], bool]
) -> dict[Variable, dict[int, Option]]:
    """The options of a member's carriers. A name that suits two of them goes to the one that it suits better.

    Siblings that change together are one site, whose options go by the symbols of its leader. The leader's option has
    the cost of them all, and theirs is infinite.
    A name that an earlier release offered comes first, however the work's habits have moved since.
    """
    options = {c.variable: {c.symbol: _own(c, c.symbol)} for c in carriers if c.symbol is not None}
    sites: dict[Variable, list[Carrier]] = {}
    for carrier in carriers:
        if carrier.leader:
            sites.setdefault(carrier.leader, []).append(carrier)
    offers: list[_Offer] = []
    for site in sites.values():
        symbols = [carrier.symbol for carrier in site if carrier.symbol is not None]
        if len(symbols) == len(site):
            options |= {c.variable: {symbols[0]: _own(c, own)} for c, own in zip(site, symbols, strict=True)}
            offers += _offers(site, habits, fields, was_offered)
    owners: dict[bytes, bytes] = {}
    for _, cost, _, renames in sorted(offers, key=lambda offer: offer[:3]):
        leader, symbol = renames[0][0].variable, renames[0][1].symbol
        # Variables that have the same name now never overlap, so they may share new names too.
        free = all(owners.get(new.name, c.variable.name) == c.variable.name for c, new in renames)
        if free and symbol not in options[leader]:
            for carrier, new in renames:
                owners[new.name] = carrier.variable.name
                options[carrier.variable][symbol] = Option(new.name, math.inf if carrier.follows else cost, new.symbol)
    return options


def _own(carrier: Carrier, symbol: int) -> Option:
    return Option(carrier.variable.name, 0.0, symbol)


_Renames = list[tuple[Carrier, Candidate]]
"""A new name for each carrier of a site, the leader first."""


class _Offer(NamedTuple):
    new: bool
    cost: float
    name: bytes  # the leader's
    renames: _Renames


def _offers(
    site: list[Carrier], habits: Habits, fields: set[bytes], was_offered: Callable[[Variable, bytes], bool]
) -> Iterator[_Offer]:
    leader, *followers = site
    for first in leader.candidates:
        renames = _completed([(leader, first)], followers) if first.may_be_an_option else None
        if not renames or any(new.name in fields for _, new in renames):
            continue
        kept = was_offered(leader.variable, first.name)
        if kept or all(habits.allows_shape(c.usage.name, new.proposal.name) for c, new in renames):
            odds = [odds_in_work(c.usage, new.proposal, new.odds, habits) for c, new in renames]
            if kept or all(each.refusal <= MOST_REFUSAL for each in odds):
                yield _Offer(not kept, sum(each.cost for each in odds), first.name, renames)


def _completed(renames: _Renames, followers: Sequence[Carrier]) -> _Renames | None:
    """Give each follower its cheapest name that goes with those so far, if it has one. No habit of the work counts."""
    for carrier in followers:
        suited = [
            new
            for new in carrier.candidates
            if new.may_be_an_option
            and all(stay_related((c.variable.name, carrier.variable.name), (n.name, new.name)) for c, n in renames)
        ]
        if not suited:
            return None
        renames.append((carrier, min(suited, key=lambda new: new.odds.cost)))
    return renames


def field_names(root: Node) -> set[bytes]:
    """The fields and record components of a file's classes. Those of classes inside a member are spelled in it."""
    names, nodes = set(), [root]
    while nodes:
        for node in nodes.pop().named_children:
            if node.type in _HOLDS_FIELDS:
                nodes.append(node)
            elif node.type in ("variable_declarator", "formal_parameter") and (name := optional_child(node, g.NAME)):
                names.add(name.text or b"")
    return names
