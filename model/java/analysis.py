"""From a file's bytes to its functions and variables: the one entry for training, embedding and scanning."""

import sys
from collections.abc import Container

from tree_sitter import Node

from model.java import anchors, carriers, comments
from model.java.members import members, visit_member
from model.java.program import Identity, JavaFile, Member
from model.java.source import Source, UnreadableError, parse
from model.java.walk import Walk

MAX_NESTING = 10_000
_CALLS_PER_LEVEL = 4


def analyse(raw: bytes, parameters: bool = False, seen: Container[Identity] | None = None) -> JavaFile:
    """Analyse one file. Method parameters are among its variables only if `parameters` is set.

    A member that is among `seen` is not walked again.
    Raises `UnreadableError` for a file that is no text or is past a limit. Syntax errors are not errors.
    """
    source = parse(raw)
    argument_names = comments.argument_names(source.text) if parameters else None
    # Calls from Python to Python use no C stack, so only this limit bounds the walk's depth.
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + MAX_NESTING * _CALLS_PER_LEVEL)
    try:
        found = list(members(source.text, source.root))
        # Only in a sound file, and only for locals, does nothing outside a member bear on it.
        if seen is None or parameters or source.doubt or source.root.has_error:
            return JavaFile(source, [_member(source, node, header, argument_names) for node, header in found])
        return JavaFile(source, [_unless_seen(source, node, header, seen) for node, header in found])
    except RecursionError:
        raise UnreadableError(f"nested deeper than the limit of {MAX_NESTING:,} levels") from None
    finally:
        sys.setrecursionlimit(limit)


def _unless_seen(source: Source, node: Node, record_header: bytes, seen: Container[Identity]) -> Member:
    identity = node.kind_id, source.text[node.start_byte : node.end_byte]
    member = Member(node, [], record_header) if identity in seen else _member(source, node, record_header, None)
    member.identity = identity
    return member


def _member(source: Source, node: Node, record_header: bytes, argument_names: set[bytes] | None) -> Member:
    walk = Walk(source.text)
    visit_member(walk, node)
    member = Member(node, walk.functions, record_header)
    variables = []
    for function in member.functions:
        if argument_names is None:
            del function.variables[: function.arity]
        else:
            carriers.freeze_parameters(source.text, member, function, argument_names)
        if function.variables:
            function.variables.sort(key=lambda variable: variable.offsets[0])
            anchors.set_anchors(function)
            variables += function.variables
    if variables:
        carriers.freeze_variables(source, walk, node, variables)
    return member
