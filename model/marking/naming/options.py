"""Options: for each carrier, its own name and up to three others that would pass review, each with its cost."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from model.java import grammar as g
from model.java.grammar import optional_child
from model.java.program import Variable
from model.marking.naming.candidates import Carrier
from model.marking.naming.costs import MOST_REFUSAL, odds_in_work
from model.marking.naming.habits import Habits
from model.marking.plan import Option

_HOLDS_FIELDS = frozenset(
    (*g.TYPE_DECLARATIONS, "class_body", "interface_body", "enum_body", "enum_body_declarations", "formal_parameters")
) | {"annotation_type_body", "field_declaration", "constant_declaration", "local_variable_declaration", "enum_constant"}


def options_of(
    carriers: Sequence[Carrier], habits: Habits, fields: set[bytes], was_offered: Callable[[Variable, bytes], bool]
) -> dict[Variable, dict[int, Option]]:
    """The options of a member's carriers. A name that suits two of them goes to the one that it suits better.

    Siblings that change together are one site. Its leader's option has the cost of them all, and theirs is infinite.
    A name that an earlier release offered comes first, however the work's habits have moved since.
    """
    options = {c.variable: {c.symbol: Option(c.variable.name, 0.0)} for c in carriers if c.symbol is not None}
    sites: dict[Variable, list[Carrier]] = {}
    for carrier in carriers:
        if carrier.leader:
            sites.setdefault(carrier.leader, []).append(carrier)
    offers = [offer for site in sites.values() for offer in _offers(site, habits, fields, was_offered)]
    owners: dict[bytes, bytes] = {}
    for _, cost, names, symbol, site in sorted(offers, key=lambda offer: offer[:3]):
        # Variables that have the same name now never overlap, so they may share new names too.
        renames = [(name, carrier.variable) for name, carrier in zip(names, site, strict=True)]
        if symbol not in options[site[0].variable] and all(owners.get(name, v.name) == v.name for name, v in renames):
            for name, variable in renames:
                owners[name] = variable.name
                options[variable][symbol] = Option(name, cost if variable is site[0].variable else math.inf)
    return options


class _Offer(NamedTuple):
    new: bool
    cost: float
    names: list[bytes]
    symbol: int
    site: list[Carrier]  # the leader first


def _offers(
    site: list[Carrier], habits: Habits, fields: set[bytes], was_offered: Callable[[Variable, bytes], bool]
) -> Iterator[_Offer]:
    """The new names that suit every carrier of a site, and read as the same symbol in all."""
    leader, *followers = site
    if leader.symbol is None or any(carrier.symbol != leader.symbol for carrier in followers):
        return
    suited = [{(c.proposal.name, c.symbol): c for c in carrier.candidates if c.may_be_an_option} for carrier in site]
    for (stem, symbol), first in suited[0].items():
        alike = [each[stem, symbol] for each in suited if (stem, symbol) in each]
        names = [candidate.name for candidate in alike]
        if len(alike) < len(site) or not fields.isdisjoint(names):
            continue
        kept = was_offered(leader.variable, first.name)
        if kept or habits.allows_shape(leader.usage.name, stem):
            odds = [odds_in_work(c.usage, new.proposal, new.odds, habits) for c, new in zip(site, alike, strict=True)]
            if kept or all(each.refusal <= MOST_REFUSAL for each in odds):
                yield _Offer(not kept, sum(each.cost for each in odds), names, symbol, site)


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
