"""What a transform may ask about one member of a class, to be certain that a change is safe."""

from bisect import bisect_left
from collections import Counter
from functools import cache, cached_property
from typing import cast

from tree_sitter import Node, Query, QueryCursor

from model.evaluation.attacks.tokens import tokens
from model.features.facts import Kind
from model.java import grammar as g
from model.java.grammar import child, optional_child
from model.java.program import Frozen, JavaFile, Member, Variable
from model.java.rename import taken_names

_CONSTANT_OPERATIONS = ("binary_expression", "unary_expression", "ternary_expression", "parenthesized_expression")


@cache
def _query(node_types: tuple[str, ...]) -> Query:
    return Query(g.JAVA, "[" + " ".join(f"({name})" for name in node_types) + "] @node")


def find(root: Node, *node_types: str) -> list[Node]:
    """The nodes of these types, each before those inside it."""
    found = QueryCursor(_query(node_types)).captures(root).get("node", [])
    return sorted(found, key=lambda node: (node.start_byte, -node.end_byte))


def parent(node: Node) -> Node:
    return cast(Node, node.parent)


def modifiers(declaration: Node) -> set[str]:
    """A declaration's modifier keywords, and the node types of its annotations."""
    first = declaration.children[0]
    return {part.type for part in first.children} if first.kind_id == g.MODIFIERS else set()


def declaration_of(name: Node) -> Node:
    """The node that holds the type and the modifiers of a declared name."""
    holder = parent(name)
    return parent(holder) if holder.kind_id == g.DECLARATOR else holder


class Subject:
    def __init__(self, file: JavaFile, member: Member, parameters: bool) -> None:
        """`file` was analysed with its parameters. They may be renamed only if `parameters` is set."""
        self.file = file
        self.member = member
        self.parameters = parameters
        self.text = file.source.text
        self.variables = sorted((v for f in member.functions for v in f.variables), key=lambda v: v.offsets[0])
        self.new_names: set[bytes] = set()  # those that the running transform has given
        self._last_number = 0

    def forget_new_names(self) -> None:
        """Make ready for another transform."""
        self.new_names.clear()
        self._last_number = 0

    @property
    def trusted(self) -> bool:
        """Whether the tree is javac's, and the scope of each pattern variable is known."""
        return not self.file.source.doubts(self.member.node) and not any(
            v.frozen is Frozen.DOUBT or (v.frozen is Frozen.AMBIGUOUS and v.kind is Kind.PATTERN)
            for v in self.variables
        )

    def spelling(self, node: Node) -> bytes:
        return self.text[node.start_byte : node.end_byte]

    def find(self, *node_types: str) -> list[Node]:
        return find(self.member.node, *node_types)

    def holds(self, *words: bytes) -> bool:
        """Whether the member's text holds any of these words: a quick test before a search of its tree."""
        return any(self.text.find(word, *self.member.node.byte_range) >= 0 for word in words)

    def variable(self, node: Node) -> Variable | None:
        """The variable that a node declares or certainly means."""
        return self._bindings.get(node.start_byte) if node.kind_id == g.IDENTIFIER else None

    def declared_in(self, node: Node) -> list[Variable]:
        first, last = (bisect_left(self.variables, end, key=lambda v: v.offsets[0]) for end in node.byte_range)
        return self.variables[first:last]

    def all_uses_known(self, variable: Variable) -> bool:
        """Whether the variable's offsets are all of its uses and nothing else."""
        if variable.carrier:
            return True
        if variable.frozen is Frozen.AMBIGUOUS or len(self.member.functions) > 1:
            return False
        # Only the last reason is kept, so a capture may hide a place where the name means something else.
        if variable.frozen is Frozen.CAPTURED and self.holds(b"case", b".this", b".super", b"::new"):
            return False
        return self.only_variables_spell(variable.name)

    def only_variables_spell(self, name: bytes) -> bool:
        """Whether the name, calls and selected fields aside, means a variable wherever it stands."""
        return self._bare_names[name] == self._uses[name]

    def alone_spells(self, variable: Variable) -> bool:
        """Whether nothing else in the member has the variable's name, so that its scope could grow to all of it."""
        return self.all_uses_known(variable) and self._bare_names[variable.name] == len(variable.offsets)

    def declared_name(self, node: Node) -> Node | None:
        """The name in the declaration of the variable, or of the field of this class, that a node means."""
        if variable := self.variable(node):
            return variable.node
        if node.kind_id == g.FIELD_ACCESS and child(node, g.OBJECT).kind_id == g.THIS:
            return self._fields.get(self.spelling(child(node, g.FIELD)))
        name = self.spelling(node)
        return None if name in self._uses else self._fields.get(name)

    def type_of(self, node: Node) -> bytes | None:
        """The type of a variable or field as it is written, if that is certain."""
        name = self.declared_name(node)
        if name is None or not (type_node := optional_child(declaration_of(name), g.TYPE)):
            return None
        dimensions = optional_child(parent(name), g.DIMENSIONS)
        written = self.spelling(type_node) + (self.spelling(dimensions) if dimensions else b"")
        return None if written == b"var" else written

    def may_be_constant(self, expression: Node) -> bool:
        """Whether javac may take it for a constant, which affects reachability, assignment and strings' identity."""
        pending = [expression]
        while pending:
            node = pending.pop()
            if node.type in _CONSTANT_OPERATIONS:
                pending += g.parts(node)
            elif node.kind_id in (g.CAST, g.FIELD_ACCESS):
                pending.append(child(node, g.VALUE if node.kind_id == g.CAST else g.OBJECT))
            elif node.kind_id == g.IDENTIFIER:
                name = self.declared_name(node)
                if name and declaration_of(name).type != "constant_declaration" and not is_final(name):
                    return False
            elif node.type == "null_literal" or node.type not in g.PLAIN_LITERALS + g.TEXT_LITERALS:
                return False
        return True

    def fresh(self, stem: bytes) -> bytes:
        """A name for a new variable or label."""
        while True:
            self._last_number += 1
            if self.is_free(name := b"%s%d" % (stem, self._last_number)):
                self.new_names.add(name)
                return name

    def is_free(self, name: bytes) -> bool:
        """Whether a variable may be given this name."""
        return name not in self._taken and name not in self.new_names

    @cached_property
    def has_local_types(self) -> bool:
        """Whether the member declares a type, so that a type's name may mean something else a few lines away."""
        return self.holds(b"class", b"record", b"enum", b"interface") and bool(self.find(*g.TYPE_DECLARATIONS))

    @cached_property
    def _taken(self) -> frozenset[bytes]:
        return taken_names(self.file, self.member)

    @cached_property
    def _bindings(self) -> dict[int, Variable]:
        # In a nested class an inherited field may hide a variable.
        plain = len(self.member.functions) == 1
        return {offset: v for v in self.variables if plain or v.carrier for offset in v.offsets}

    @cached_property
    def _uses(self) -> Counter[bytes]:
        start = self.member.node.start_byte
        return Counter(v.name for v in self.variables for offset in v.offsets if offset >= start)

    @cached_property
    def _bare_names(self) -> Counter[bytes]:
        spelled = tokens(self.spelling(self.member.node))
        around = zip([b"", *spelled], spelled, [*spelled[1:], b""], strict=False)
        return Counter(token for before, token, after in around if before not in (b".", b"::") and after != b"(")

    @cached_property
    def _fields(self) -> dict[bytes, Node]:
        node = self.member.node
        if len(self.member.functions) > 1 or node.child_by_field_name("type_parameters"):
            return {}
        fields = (part for part in parent(node).named_children if part.type == "field_declaration")
        names = (child(part, g.NAME) for field in fields for part in field.children_by_field_name("declarator"))
        return {self.spelling(name): name for name in names}


def is_final(name: Node) -> bool:
    return "final" in modifiers(declaration_of(name))
