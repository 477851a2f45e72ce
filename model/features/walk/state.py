"""The state of the one walk over a member: what is in scope, and the function being filled in.

`expressions`, `statements`, `patterns` and `members` each register visitors here for their node types.
"""

from collections.abc import Callable

from tree_sitter import Node

from model.features import tokens
from model.features.spellings import SPELLING_BITS, Spelling
from model.features.tokens import LOCAL
from model.java import lexical
from model.java.grammar import IDENTIFIER, kind, named_children
from model.java.program import Frozen, Function, Variable

_NO_PROSE = bytes.maketrans(b"\"'/", b"   ")


class Walk:
    __slots__ = (
        "bindings",
        "depth",
        "functions",
        "hidden",
        "lambdas",
        "matches",
        "misread",
        "operator",
        "scope",
        "spellings",
        "text",
        "tokens",
        "unbound",
        "variables",
        "watch",
    )

    def __init__(self, text: bytes) -> None:
        self.text = text
        self.functions: list[Function] = []
        self.tokens: list[bytes] = []
        self.variables: list[Variable] = []
        self.scope: dict[bytes, Variable] = {}
        self.hidden: list[tuple[bytes, Variable | None]] = []  # how to undo each entry into scope
        self.depth = 0  # lambdas and class bodies around the current node
        self.lambdas = 0  # lambdas and method references passed so far
        self.bindings: list[Variable] = []  # pattern variables
        self.matches: dict[int, list[Variable]] = {}  # the same, by the id of their `instanceof` node
        self.unbound: set[bytes] = set()  # names that resolved to no variable
        self.misread = False
        self.spellings: list[int] = []
        self.operator = 0  # the position of the operator of the last binary or ternary expression that ended
        # Marking sets this. It is called with each node that bears on a spelling, just before the node's own token.
        self.watch: Callable[[Node], None] | None = None

    def spelling(self, node: Node) -> bytes:
        return self.text[node.start_byte : node.end_byte]

    def create(self, node: Node, kind: bytes, type_: bytes) -> Variable:
        """A new variable, not yet in scope."""
        variable = Variable(node, self.text[node.start_byte : node.end_byte], kind, type_, self.depth)
        if outer := self.scope.get(variable.name):
            outer.frozen = variable.frozen = Frozen.CAPTURED
        if node.kind_id == IDENTIFIER:
            self.variables.append(variable)
        return variable

    def enter(self, variable: Variable) -> Variable:
        self.hidden.append((variable.name, self.scope.get(variable.name)))
        self.scope[variable.name] = variable
        return variable

    def leave(self, mark: int) -> None:
        """End the scope of all that entered since `hidden` had this length."""
        while len(self.hidden) > mark:
            name, outer = self.hidden.pop()
            if outer is None:
                self.scope.pop(name, None)
            else:
                self.scope[name] = outer

    def occur(self, variable: Variable) -> None:
        variable.positions.append(len(self.tokens))
        self.tokens.append(LOCAL)

    def note(self, spelling: Spelling) -> None:
        """Record that the next token has the explicit form of this spelling."""
        self.spellings.append(len(self.tokens) << SPELLING_BITS | spelling)

    def mention(self, names: list[bytes]) -> None:
        """Freeze the variables of these names, which stand where they may or may not mean a variable."""
        for name in names:
            self.unbound.add(name)
            if variable := self.scope.get(name):
                variable.frozen = Frozen.AMBIGUOUS

    def type(self, node: Node) -> bytes:
        """The simple name of a type. `(size) - 1` parses as a cast, so a type may hide a use."""
        simple, names = tokens.erased(self.text[node.start_byte : node.end_byte])
        if names:
            self.mention(names)
        return simple


Visitor = Callable[[Walk, Node], Variable | None]
"""Returns the variable when the node is nothing but a use of one."""


def visit_children(walk: Walk, node: Node) -> None:
    for part in named_children(node):
        VISIT[part.kind_id](walk, part)


VISIT: list[Visitor] = [visit_children] * (1 << 16)
"""The visitor of each `kind_id`, which is 65,535 for an error."""


def visits(*node_types: str) -> Callable[[Visitor], Visitor]:
    def register(visitor: Visitor) -> Visitor:
        for node_type in node_types:
            VISIT[kind(node_type)] = visitor
        return visitor

    return register


@visits("annotation", "marker_annotation", "type_arguments")
def visit_opaque(walk: Walk, node: Node) -> None:
    """Freeze every variable that the node spells, and take nothing in it for a use."""
    walk.mention(lexical.names(walk.spelling(node)))


@visits("template_expression")
def _template(walk: Walk, node: Node) -> None:
    """Freeze every variable that a string template spells, even between its quotes."""
    walk.mention(lexical.names(walk.spelling(node).translate(_NO_PROSE)))
