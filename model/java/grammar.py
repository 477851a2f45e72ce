"""The tree-sitter grammar, with the numeric ids that make a walk cheap."""

from collections.abc import Callable, Sequence
from typing import cast

import tree_sitter_java
from tree_sitter import Language, Node

JAVA = Language(tree_sitter_java.language())

# For the fields that the grammar requires: error recovery fills them with MISSING nodes.
child = cast(Callable[[Node, int], Node], Node.child_by_field_id)
optional_child = Node.child_by_field_id


def kind(name: str) -> int:
    """The id of a named node type."""
    return cast(int, JAVA.id_for_node_kind(name, True))


def _field(name: str) -> int:
    return cast(int, JAVA.field_id_for_name(name))


ALTERNATIVE = _field("alternative")
ARGUMENTS = _field("arguments")
ARRAY = _field("array")
BODY = _field("body")
CONDITION = _field("condition")
CONSEQUENCE = _field("consequence")
DIMENSIONS = _field("dimensions")
FIELD = _field("field")
INDEX = _field("index")
LEFT = _field("left")
NAME = _field("name")
OBJECT = _field("object")
OPERAND = _field("operand")
OPERATOR = _field("operator")
PARAMETERS = _field("parameters")
PATTERN = _field("pattern")
RIGHT = _field("right")
TYPE = _field("type")
VALUE = _field("value")

ARRAY_ACCESS = kind("array_access")
BINARY = kind("binary_expression")
CALL = kind("method_invocation")
CAST = kind("cast_expression")
CREATION = kind("object_creation_expression")
DECLARATOR = kind("variable_declarator")
FIELD_ACCESS = kind("field_access")
IDENTIFIER = kind("identifier")
MODIFIERS = kind("modifiers")
PARENTHESES = kind("parenthesized_expression")
SUPER = kind("super")
THIS = kind("this")

COMMENTS = ("line_comment", "block_comment")
TEXT_LITERALS = ("string_literal", "character_literal")
PLAIN_LITERALS = (
    "decimal_integer_literal",
    "hex_integer_literal",
    "octal_integer_literal",
    "binary_integer_literal",
    "decimal_floating_point_literal",
    "hex_floating_point_literal",
    "true",
    "false",
    "null_literal",
)
TYPES = (
    "type_identifier",
    "scoped_type_identifier",
    "generic_type",
    "array_type",
    "annotated_type",
    "integral_type",
    "floating_point_type",
    "boolean_type",
    "void_type",
)
TYPE_DECLARATIONS = (
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
    "annotation_type_declaration",
)


def named_children(node: Node) -> Sequence[Node]:
    """As `node.named_children`, which is slow for few, since it also makes a node of each bracket and semicolon."""
    count = node.named_child_count
    if count == 1:
        return (node.named_child(0),)
    if count == 2:
        return node.named_child(0), node.named_child(1)
    return node.named_children if count else ()


def parts(node: Node) -> list[Node]:
    """A node's named children, less comments and errors."""
    return [part for part in node.named_children if not part.is_extra]
