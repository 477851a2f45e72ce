"""Tells from a body's statements alone that it declares nothing, which is true of most bodies."""

from tree_sitter import Node

from model.java import grammar as g

_BLOCKS = frozenset(map(g.kind, ("block", "constructor_body")))
_IF = g.kind("if_statement")
_HOLD_EXPRESSIONS = (
    "expression_statement",
    "return_statement",
    "throw_statement",
    "assert_statement",
    "explicit_constructor_invocation",
    "parenthesized_expression",
)
_PLAIN = frozenset(map(g.kind, (*_HOLD_EXPRESSIONS, *g.COMMENTS)))


def declares_nothing(text: bytes, body: Node) -> bool:
    """True only if it is certain that the body holds no variable and no function.

    An expression can hold one only in a lambda, in a pattern, or between braces that are no statement's.
    """
    blocks, nodes = 0, [body]
    for node in nodes:
        kind = node.kind_id
        if kind in _PLAIN:
            continue
        if kind in _BLOCKS:
            blocks += 1
        elif kind != _IF:
            return False
        nodes += node.named_children
    code = text[body.start_byte : body.end_byte]
    return code.count(b"{") == blocks and code.find(b"->") < 0 and code.find(b"instanceof") < 0 and not body.has_error
