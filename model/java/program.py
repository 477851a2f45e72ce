"""What `analyse` returns: a `JavaFile` of members, their functions, and the variables of those."""

from dataclasses import dataclass, field
from enum import StrEnum

from tree_sitter import Node

from model.features.facts import Fact
from model.java.source import Source


class Frozen(StrEnum):
    """Why a variable must keep its name."""

    AMBIGUOUS = "its name also stands where it may or may not mean the variable"
    ANNOTATED = "it is annotated"
    BOUND = "frameworks may bind it by name"
    CAPTURED = "a lambda or nested class captures or hides it"
    COMMENTED = "a comment names it"
    LAMBDA = "it holds a lambda, whose serialized name depends on it"
    TOOL = "tools read its name"
    STYLE = "its name is not lower-case ASCII"
    DOUBT = "the parser may have misread the code around it"
    QUOTED = "an annotation's string or an interpolated string names it"
    POSITION = "a later lambda's serialized name depends on the length of the text before it"


_TESTED = frozenset((None, Frozen.STYLE, Frozen.DOUBT, Frozen.QUOTED, Frozen.POSITION))
"""Delivered marks depend on this. Format 1 renames variables that are `QUOTED` or `POSITION`, and tests them."""


class Variable:
    """One declared variable. The walk fills it in."""

    __slots__ = (
        "anchor",
        "context",
        "depth",
        "frozen",
        "kind",
        "name",
        "node",
        "offsets",
        "origin",
        "positions",
        "reassigned",
        "type",
        "uses",
        "value",
    )

    def __init__(self, node: Node, name: bytes, kind: bytes, type_: bytes, depth: int) -> None:
        self.node = node  # the name in its declaration
        self.name = name
        self.kind = kind
        self.type = type_  # without package and type arguments; empty for `var` and untyped lambdas
        self.depth = depth  # lambdas and class bodies around it
        self.offsets = [node.start_byte]  # of every spelling, the declaration first
        self.positions: list[int] = []  # of every occurrence in its function's tokens
        self.value: Node | None = None  # the first expression assigned to it
        self.reassigned = False
        self.origin: Fact = b""  # where that value comes from
        self.uses: set[Fact] = set()  # what it takes part in
        self.frozen: Frozen | None = None
        self.context: list[Fact] = []  # every fact about it but its name, once its function has been walked
        self.anchor = b""

    @property
    def line(self) -> int:
        return self.node.start_point[0] + 1

    @property
    def carrier(self) -> bool:
        """Whether it can be renamed safely."""
        return self.frozen is None

    @property
    def tested(self) -> bool:
        """Whether a scan tests it: it is a carrier, or may have been one before its name or nearby code was edited."""
        return self.frozen in _TESTED


@dataclass(slots=True)
class Function:
    """A method, constructor or initializer. Methods of its nested classes are functions of their own.

    `tokens` is its body in a canonical, name-blind form, the same for the equivalent spellings of loops,
    nested conditions, increments and declarations. A token is `$` (a variable), a name, a literal (it starts with a
    digit or a quote), an operator, or a statement boundary (it starts with `;`).
    """

    name: bytes
    node: Node
    arity: int = 0
    tokens: list[bytes] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)  # in order of declaration
    spellings: list[int] = field(default_factory=list)  # where explicit forms stand, in no order: see `Spelling`

    @property
    def start_line(self) -> int:
        return self.node.start_point[0] + 1

    @property
    def end_line(self) -> int:
        return self.node.end_point[0] + 1


Identity = tuple[int, bytes]
"""A member's kind of node and its text."""


@dataclass(slots=True)
class Member:
    """An outermost function with those nested in it: the region within which new names must be fresh."""

    node: Node
    functions: list[Function]  # none where it repeats a member that was analysed before
    record_header: bytes  # the components of the enclosing record, if any
    identity: Identity | None = None  # set where repeats are sought


@dataclass(slots=True)
class JavaFile:
    source: Source
    members: list[Member]

    @property
    def functions(self) -> list[Function]:
        return [function for member in self.members for function in member.functions]

    @property
    def variables(self) -> list[Variable]:
        return [variable for function in self.functions for variable in function.variables]
