"""A file as the tokens that no spelling adds or removes, each with the variable or the spelling sites that it holds."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import cached_property
from typing import cast

from tree_sitter import Node

from model.features.spellings import Spelling, spelling_of
from model.java import grammar as g
from model.java.edits import Edit
from model.java.program import Member, Variable
from model.java.rename import renaming
from model.marking.spellings.find import find_spellings
from model.marking.spellings.sites import SpellingSite
from model.patching.tokens import code_and_comments
from model.reading.analysis import analyse

_SPELLING_TOKENS = frozenset(b"final this . ( ) ++ --".split())
_ANY_VARIABLE = b""
_RUN_SEED = 5
"""Copied code is found by this many tokens in a row: about one short statement. Chosen by hand."""


class Outline:
    def __init__(self, raw: bytes) -> None:
        self.file = analyse(raw, parameters=True)
        self.text = self.file.source.text
        self.code, self.comments = code_and_comments(self.text)
        self.tokens = [token for token in self.code if token.text not in _SPELLING_TOKENS]
        self.starts = [token.start for token in self.tokens]
        self.variable_at = {offset: variable for variable in self.file.variables for offset in variable.offsets}
        # What each token is in every marked copy.
        self.keys = [_ANY_VARIABLE if token.start in self.variable_at else token.text for token in self.tokens]

    def token_at(self, offset: int) -> int:
        """The index of the first token that starts at the offset or after it."""
        return bisect_left(self.starts, offset)

    def node_at(self, offset: int) -> Node:
        return cast(Node, self.file.source.root.descendant_for_byte_range(offset, offset + 1))

    def member_near(self, offset: int) -> Member | None:
        """The member that holds the offset, or else the next one, as for its Javadoc."""
        members = self.file.members
        index = bisect_right(members, offset, key=lambda member: member.node.end_byte)
        return members[index] if index < len(members) else None

    def variables_near(self, offset: int) -> list[Variable]:
        """The variables of `member_near`, or none."""
        member = self.member_near(offset)
        return variables_of(member) if member else []

    @cached_property
    def sites(self) -> dict[tuple[int, Spelling], SpellingSite]:
        """The spelling sites, by the token that each belongs to and its kind."""
        return {(self._token_of(site), spelling_of(site.code)): site for site in find_spellings(self.file)}

    @cached_property
    def written(self) -> list[bytes]:
        """Each token, after the tokens of spellings that stand right before it, as in `this.size`."""
        written, before = [], b""
        for token in self.code:
            before += token.text
            if token.text not in _SPELLING_TOKENS:
                written.append(before)
                before = b""
        return written

    @cached_property
    def seeds(self) -> dict[tuple[bytes, ...], list[int]]:
        """Where each short sequence of keys starts."""
        found = defaultdict(list)
        for index in range(len(self.keys) - _RUN_SEED + 1):
            found[self.seed(index)].append(index)
        return dict(found)

    def seed(self, index: int) -> tuple[bytes, ...]:
        return tuple(self.keys[index : index + _RUN_SEED])

    def _token_of(self, site: SpellingSite) -> int:
        """The operator for parentheses, the variable for `final`, and otherwise the first token."""
        first, last = site.edits[0], site.edits[-1]
        spelling = spelling_of(site.code)
        if spelling is Spelling.PARENTHESES:
            operation = cast(Node, self.file.source.root.descendant_for_byte_range(first.end, last.start))
            return self.token_at(g.parts(operation)[0].end_byte)
        index = self.token_at(first.start)
        return self.keys.index(_ANY_VARIABLE, index) if spelling is Spelling.FINAL else index


def variables_of(member: Member) -> list[Variable]:
    return [variable for function in member.functions for variable in function.variables]


def name_edits(names: dict[Variable, bytes]) -> list[Edit]:
    """The edits that give these variables these names, in their Javadoc too."""
    return [edit for variable, name in names.items() for edit in renaming(variable, name)]
